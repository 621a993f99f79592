// The statements that read or write rows, when a script runs on a cluster. Each is compiled here first, so that its
// mistakes get Lochan's messages. What only changes a catalog or the session runs here as ever.
import { FlinkJob } from '../../cluster/flink-job.ts';
import { Following } from '../../cluster/following.ts';
import { Gateway } from '../../cluster/gateway.ts';
import { batchReader } from '../../cluster/results.ts';
import { ExpressionWriter } from '../../cluster/sql/expressions.ts';
import { flinkName, notOnCluster } from '../../cluster/sql/text.ts';
import { requireKnownToJava } from '../../cluster/tables.ts';
import { type Insertion as ClusterInsertion, Translation } from '../../cluster/translation.ts';
import type { Batch } from '../../engine/relation.ts';
import type { Departure, Submission } from '../../jobs/hand-over.ts';
import { compileQuery } from '../../sql/compile.ts';
import { type CompiledStream, compileStream } from '../../sql/compile-stream.ts';
import type { Modification, Query, StatementOf } from '../../sql/parse/ast.ts';
import { partsOfModification } from '../../sql/parse/children.ts';
import { operatorsOf } from '../../sql/plan/traverse.ts';
import type { Table } from '../../table/table.ts';
import { backquote, type Field } from '../../types/data-type.ts';
import { checkTimeZone } from '../../types/time-zone.ts';
import { DONE, type Outcome, type Piece } from '../outcome.ts';
import type { Run } from '../run.ts';
import type { Destination, Insertion, Writes } from '../writes.ts';
import { catalogDeclaration, clusterSettings, clusterTable, newTable, translationContext } from './context.ts';
import { isRehearsed } from './drafts.ts';

export async function translateQuery(
  run: Run,
  query: Query,
): Promise<{ submission: Submission; fields: readonly Field[]; ends: boolean }> {
  const stream = run.streaming ? await compileStream(run.work, [{ query }], run) : undefined;
  const { fields } = stream?.outputs[0] ?? (await compileQuery(run.work, query, run));
  const shown =
    stream && operatorsOf(stream.plans[0]!).every(({ kind }) => /^(scan|settle|watermark|filter|project)$/.test(kind));
  const submission = new Translation(await translationContext(run, [query])).query(query, shown);
  return { submission, fields, ends: stream?.bounded ?? true };
}

export async function clusterQuery(run: Run, query: Query): Promise<Outcome> {
  const { submission, fields, ends } = await translateQuery(run, query);
  const toBatch = batchReader(fields, run.streaming, checkTimeZone(run.timeZone));
  if (!ends && run.script.jobOptions.once) throw notOnCluster('--once', 'query in batch mode');
  if (isRehearsed(run.script)) {
    run.script.plan(submission);
    return DONE;
  }
  const { work, session } = run;
  const types = fields.map(({ type }) => type);
  const batches = async function* (): AsyncIterable<Batch> {
    for await (const rows of submit(run, submission)) if (rows.length > 0) yield toBatch(rows);
  };
  if (!run.streaming) return { kind: 'relation', fields, relation: await work.load(types, batches()) };
  const pieces = async function* (): AsyncIterable<Piece> {
    for await (const batch of batches()) {
      const step = session.engine.begin({ signal: work.signal });
      try {
        yield { work: step, relation: await step.load(types, [batch], { changes: true }) };
      } finally {
        await step.close();
      }
    }
  };
  return { kind: 'stream', fields, ends, pieces };
}

/** INSERTs that end by themselves. */
export async function clusterInserts(
  run: Run,
  inserts: readonly Insertion[],
  destinations: readonly Destination[],
): Promise<Writes> {
  const context = await translationContext(
    run,
    inserts.map(({ query }) => query),
  );
  const submission = new Translation(context).inserts(await insertionsOf(run, inserts, destinations));
  return writes(run, submission, submission.statement);
}

export async function clusterModification(run: Run, statement: Modification): Promise<Writes> {
  const target = await clusterTable(run, run.session.qualify(statement.target.name), statement.target.options);
  const context = await translationContext(run, partsOfModification(statement));
  const { trial, ...submission } = new Translation(context).modification(statement, target);
  return writes(run, submission, trial);
}

/** For a procedure that rewrites data files. Paimon's has the same name and parameters. */
export async function clusterCall(
  run: Run,
  statement: StatementOf<'call'>,
  targets: readonly Table[],
): Promise<Outcome> {
  for (const table of targets) requireKnownToJava(table);
  const { catalog, database, name } = run.session.qualify(statement.procedure);
  const { text } = new ExpressionWriter();
  const operands = statement.arguments.map(
    (given) => (given.name ? `${backquote(given.name)} => ` : '') + text(given.value),
  );
  return writes(run, {
    settings: { ...clusterSettings(run), 'execution.runtime-mode': 'batch' },
    declarations: [await catalogDeclaration(run.session, catalog)],
    statement: `CALL ${flinkName([catalog, database, name.toLowerCase()])}(${operands.join(', ')})`,
  }).run();
}

/** How streaming INSERTs go to the cluster and come back. */
export async function followingOf(
  run: Run,
  inserts: readonly Insertion[],
  destinations: readonly Destination[],
  compiled: CompiledStream,
  departure: Departure,
): Promise<Following> {
  const context = await translationContext(
    run,
    inserts.map(({ query }) => query),
  );
  return new Following(context, await insertionsOf(run, inserts, destinations), compiled, departure);
}

function insertionsOf(
  run: Run,
  inserts: readonly Insertion[],
  destinations: readonly Destination[],
): Promise<ClusterInsertion[]> {
  return Promise.all(
    inserts.map(async (insert, i) => {
      const { name, created } = destinations[i]!;
      const into = await (created ? newTable(run, name, created) : clusterTable(run, name, insert.target.options));
      return { ...insert, into };
    }),
  );
}

/** Flink does not count the rows that it writes. `trial` is what it plans in a rehearsal. */
function writes(run: Run, submission: Submission, trial?: string): Writes {
  return {
    explain: async () => submission.statement,
    async run() {
      if (!isRehearsed(run.script)) for await (const _ of submit(run, submission));
      else if (trial) run.script.plan({ ...submission, statement: trial });
      return DONE;
    },
  };
}

function submit({ session, script, work }: Run, submission: Submission): ReturnType<FlinkJob['run']> {
  const gateway = new Gateway(script.jobOptions.on!, session.tableContext.environment);
  return new FlinkJob(gateway).run(submission, work.signal);
}
