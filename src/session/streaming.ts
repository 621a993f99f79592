// Statements in streaming mode: a query gives its changes as they come, and INSERTs become a job.

import { mkdir } from 'node:fs/promises';
import type { Following } from '../cluster/following.ts';
import { column, type Relation } from '../engine/relation.ts';
import type { Work } from '../engine/work.ts';
import type { Flow, Output } from '../jobs/flow.ts';
import type { Departure } from '../jobs/hand-over.ts';
import { type CompiledStream, compileStream } from '../sql/compile-stream.ts';
import type { Target } from '../sql/context.ts';
import type { Query } from '../sql/parse/ast.ts';
import type { Delivery, JobContext } from '../sql/streams.ts';
import { unionAll, withKind } from '../table/scan/records.ts';
import { RowKind } from '../types/datum.ts';
import { unsupported } from '../types/errors.ts';
import { sleepUnlessAborted } from '../types/waiting.ts';
import { launch } from './launch.ts';
import type { Outcome, Piece } from './outcome.ts';
import { beginRun, type Run } from './run.ts';
import { nameText } from './session.ts';
import { sourcesOf } from './sources.ts';
import type { Destination, Insertion, Writes } from './writes.ts';

/** A query that has caught up rests this long between steps, so that a trickle of rows does not take a core. */
const QUERY_REST_MILLIS = 50;

export async function streamQuery(run: Run, query: Query): Promise<Outcome> {
  const compiled = await compileStream(run.work, [{ query }], run);
  const ends = compiled.bounded || (run.script.jobOptions.once ?? false);
  return { kind: 'stream', fields: compiled.outputs[0]!.fields, ends, pieces: () => follow(run, compiled) };
}

export async function explainStreamQuery(run: Run, query: Query): Promise<string> {
  return (await compileStream(run.work, [{ query }], run)).explain().join('\n');
}

/** A step is acknowledged to its sources when the next piece is asked for. */
async function* follow({ session, script, work: statement }: Run, compiled: CompiledStream): AsyncIterable<Piece> {
  const { engine } = session;
  const { environment } = session.tableContext;
  const { once = false, onNotice } = script.jobOptions;
  statement.signal.throwIfAborted();
  const lifetime = engine.begin({ signal: statement.signal });
  const { signal } = lifetime;
  try {
    const job: JobContext = {
      name: 'query',
      id: environment.uuid(),
      folder: await lifetime.scratchPath(),
      durable: false,
      once,
      lifetime,
      stopping: signal,
      notice: (level, message) => onNotice?.({ level, message }),
    };
    await mkdir(job.folder);
    const reader = await compiled.open(job, environment, undefined);
    for (let ended = false; !ended; ) {
      await reader.wait(signal);
      signal.throwIfAborted();
      const work = engine.begin({ signal });
      let behind = false;
      try {
        const batch = await reader.read(work);
        const [delivery] = batch.deliveries;
        ({ ended, behind } = batch);
        yield { work, relation: delivery && withKinds(delivery.rows) };
        await reader.committed?.();
      } finally {
        await work.close();
      }
      if (!ended && !behind && !once) await sleepUnlessAborted(environment, QUERY_REST_MILLIS, signal);
    }
  } finally {
    await lifetime.close();
  }
}

function withKinds(rows: Relation): Relation {
  return rows.changes ? rows : { ...rows, sql: withKind(rows.sql, RowKind.insert), changes: true };
}

/** One job, in which the INSERTs share their sources. */
export async function prepareJob(
  run: Run,
  inserts: readonly Insertion[],
  destinations: readonly Destination[],
): Promise<Writes> {
  const statements = inserts.map((insert, i) => {
    const { name, target, sink } = destinations[i]!;
    if (!sink.stream)
      throw unsupported(`a streaming INSERT into ${nameText(name)}`, {
        position: insert.target.at,
        remedy: "SET 'execution.runtime-mode' = 'batch'",
      });
    return { ...insert, into: { target, sink: sink.stream } };
  });
  const compiled = await compileStream(run.work, statements, run);
  const names = destinations.map(({ name }) => nameText(name));
  const later = laterRun(run);
  const spellings = inserts.map(({ target }, i) => JSON.stringify([names[i], target.options]));
  // INSERTs into one table share its sink, and so its commits.
  const sinkIds = spellings.map((spelling, i) => `${names[i]}#${spellings.indexOf(spelling)}`);
  const following = async (work: Work, departure: Departure): Promise<Following> =>
    (await import('./on-cluster/statements.ts')).followingOf(
      { ...later, work },
      inserts,
      destinations,
      compiled,
      departure,
    );
  return {
    explain: async () =>
      run.script.jobOptions.on !== undefined
        ? (await (await following(run.work, { id: 'JOB' })).plan()).statement
        : compiled
            .explain()
            .map((plan, i) => `Insert into ${names[i]}\n${plan}`)
            .join('\n'),
    async run() {
      const sources = await sourcesOf(
        run,
        inserts.map(({ query }) => query),
      );
      return launch(run, {
        defaultName: [...new Set(names)].join('+'),
        bounded: compiled.bounded,
        fingerprint: JSON.stringify([
          compiled.fingerprint,
          [...new Set(sources.flatMap(({ identity }) => identity ?? []))].sort(),
          await Promise.all(destinations.map(async ({ identity }, i) => [names[i], await identity()])),
        ]),
        sink: async (id) => statements[sinkIds.indexOf(id)]!.into.sink.open(),
        onCluster: async (work, departure) => (await following(work, departure)).plan(),
        fromCluster: async (work, departure) => (await following(work, departure)).comeHome(),
        async start(job, position): Promise<Flow> {
          const reader = await compiled.open(job, run.session.tableContext.environment, position);
          return {
            wait: (signal) => reader.wait(signal),
            committed: async () => reader.committed?.(),
            async read(work: Work) {
              const { deliveries, ...standing } = await reader.read(work);
              return { ...standing, outputs: outputsOf(sinkIds, destinations, deliveries) };
            },
          };
        },
      });
    },
  };
}

/** The script goes on with other settings and temporary tables, while its job may be translated again. */
function laterRun({ session, work, script }: Run): Run {
  const frozen = session.fork({}, { catalogs: session.catalogs });
  frozen.continueFrom(session);
  return beginRun(frozen, work, script);
}

function outputsOf(
  sinkIds: readonly string[],
  destinations: readonly Destination[],
  deliveries: readonly (Delivery | undefined)[],
): Output[] {
  return [...new Set(sinkIds)].flatMap((sink) => {
    const parts = deliveries.flatMap((delivery, i) => (delivery && sinkIds[i] === sink ? delivery : []));
    const { name, target } = destinations[sinkIds.indexOf(sink)]!;
    const table = nameText(name);
    if (parts.length < 2) return parts.map((delivery) => ({ ...delivery, sink, table }));
    const changes = parts.some(({ rows }) => rows.changes);
    const queries = parts.map(({ rows }) => (changes ? withKinds(rows) : rows).sql);
    const sql = changes && target.primaryKey.length > 0 ? leaversFirst(queries, target) : unionAll(queries);
    const watermarks = parts.flatMap(({ watermark }) => watermark ?? []);
    return {
      sink,
      table,
      rows: { sql, types: parts[0]!.rows.types, changes },
      rowCount: parts.reduce((sum, { rowCount = 0 }) => sum + rowCount, 0),
      watermark: watermarks.length === parts.length ? Math.min(...watermarks) : undefined,
    };
  });
}

/** A row may leave one INSERT's result for another's in one step, and its deletion must then not come last. */
function leaversFirst(queries: readonly string[], { fields, primaryKey }: Target): string {
  const key = fields.flatMap(({ name }, i) => (primaryKey.includes(name) ? column(i) : []));
  const stays = `arg_max(kind, place) OVER (PARTITION BY ${key}) IN (${RowKind.insert}, ${RowKind.updateAfter})`;
  const parts = queries.map(
    (sql, i) =>
      `SELECT *, ${stays} AS stays, ${i} AS part FROM (SELECT *, row_number() OVER () AS place FROM (${sql}))`,
  );
  return `SELECT * EXCLUDE (stays, part, place) FROM (${unionAll(parts)}) ORDER BY stays, part, place`;
}
