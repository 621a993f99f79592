// Reads the source as the job does, but on connections of its own, and leaves nothing behind.

import { isDeepStrictEqual } from 'node:util';
import type { CapturedTable, TableId } from '../../connectors/capture.ts';
import { mysqlCapture } from '../../connectors/mysql/capture/source.ts';
import { mysqlOptions, typeMapping } from '../../connectors/mysql/options.ts';
import { readSchemaState } from '../../connectors/mysql/schema/read.ts';
import { SchemaTracker } from '../../connectors/mysql/schema/tracker.ts';
import { capturedTable } from '../../connectors/mysql/schema/types.ts';
import { MysqlConnection } from '../../connectors/mysql/wire/connection.ts';
import { connectionSettings } from '../../connectors/mysql/wire/settings.ts';
import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import type { JobContext } from '../../sql/streams.ts';
import { IS_ROW, unionAll } from '../../table/scan/records.ts';
import { hasKind } from '../../types/errors.ts';
import type { Json } from '../../types/json.ts';
import { withoutOptions } from '../../types/options.ts';
import { keyOf, labelOf } from '../sync.ts';
import type { Pipeline } from '../yaml/pipeline.ts';
import type { Comparison, Shard } from './comparison.ts';

const { serverId, mode, copiesNewTables } = mysqlOptions;
/** Where the job starts does not matter here, and a second reader with its server id would cut it off. */
const OF_THE_JOB = [serverId, mode, copiesNewTables].map(({ key }) => key);

/** The tables that the pipeline matches now. */
export async function sourceTables(work: Work, { origin: { options }, includes }: Pipeline): Promise<CapturedTable[]> {
  const connection = await MysqlConnection.open(connectionSettings(options), work.signal);
  const state = await readSchemaState(connection, includes).finally(() => connection.close());
  const mapping = typeMapping(options);
  const onlineSchemaChanges = mysqlOptions.onlineSchemaChanges.read(options);
  const tracker = new SchemaTracker(state, { mapping, onlineSchemaChanges, adopts: () => false });
  return tracker.tables().map((table) => capturedTable(table, mapping));
}

/** Opens the source, which checks it as a job's start does, and reads nothing. Gives its tables, if it can list them. */
export async function probeSource(work: Work, pipeline: Pipeline): Promise<CapturedTable[] | undefined> {
  const { origin, environment, metadata, includes } = pipeline;
  const isMysql = origin.type === 'mysql';
  const source = isMysql ? mysqlCapture(withoutOptions(origin.options, OF_THE_JOB), { environment }) : pipeline.source;
  const job = await passingJob(work, pipeline);
  await source.open({ job, position: undefined, metadata, includes, reloads: () => false, needsOldRows: () => false });
  return isMysql ? sourceTables(work, pipeline) : undefined;
}

/** It ends with `lifetime`, and nobody resumes it. */
async function passingJob(lifetime: Work, { environment }: Pipeline): Promise<JobContext> {
  return {
    name: 'verify',
    id: environment.uuid(),
    folder: await lifetime.scratchPath(),
    durable: false,
    once: true,
    lifetime,
    stopping: lifetime.signal,
    notice() {},
  };
}

/** `rows` is a query of the sink's columns, the number of the `shard`, and a `weight`: -1 takes an earlier row back. */
type Taker = (comparison: Comparison, rows: string) => Promise<void>;

/** Reads the tables' rows, or from a position their changes, up to the present. Gives the position that it reached. */
export async function readSource(
  work: Work,
  pipeline: Pipeline,
  comparisons: readonly Comparison[],
  position: Json | undefined,
  take: Taker,
): Promise<Json> {
  const readers = new Map<string, { comparison: Comparison; shard: Shard }[]>();
  const readersOf = (table: TableId): { comparison: Comparison; shard: Shard }[] => readers.get(keyOf(table)) ?? [];
  for (const comparison of comparisons) {
    for (const shard of comparison.shards)
      readers.set(keyOf(shard.source), [...readersOf(shard.source), { comparison, shard }]);
  }
  const byKey = new Map(comparisons.map((comparison) => [comparison.key, comparison]));
  // A shard may have joined since the comparison was planned.
  const fedBy = (table: TableId): Comparison[] =>
    pipeline.includes(table) ? pipeline.destinations(table).flatMap((each) => byKey.get(keyOf(each.table)) ?? []) : [];
  const { environment, metadata } = pipeline;
  const lifetime = work.fork();
  try {
    const job = await passingJob(lifetime, pipeline);
    const reader = await mysqlCapture(withoutOptions(pipeline.origin.options, OF_THE_JOB), { environment }).open({
      job,
      position,
      metadata,
      includes: (table) => fedBy(table).length > 0,
      reloads: () => false,
      needsOldRows: () => true,
    });
    for (;;) {
      await reader.wait(work.signal);
      work.signal.throwIfAborted();
      const step = lifetime.fork();
      const batch = await reader.read(step);
      for (const event of batch.events) {
        const isExpected = position === undefined && event.kind === 'create' && !event.reload;
        if (isExpected && readers.has(keyOf(event.table))) continue;
        for (const comparison of fedBy(event.table)) spoil(comparison, event.table);
      }
      for (const { table, rows } of batch.changes) {
        for (const { comparison, shard } of readersOf(table)) {
          if (!isDeepStrictEqual(table.fields, shard.source.fields)) spoil(comparison, table);
          await unlessSpoilt(comparison, () => take(comparison, weighted(comparison, shard, rows)));
        }
      }
      await step.close();
      if (batch.ended || comparisons.every(({ spoilt }) => spoilt)) return batch.position;
      await reader.committed?.();
    }
  } finally {
    await lifetime.close();
  }
}

function spoil(comparison: Comparison, table: TableId): void {
  comparison.spoilt = `the job has not finished with a schema change of ${labelOf(table)}`;
}

/** A value that does not fit, or a table that changes under a scan, spoils one comparison and not the others. */
export async function unlessSpoilt(comparison: Comparison, task: () => Promise<unknown>): Promise<void> {
  try {
    if (!comparison.spoilt) await task();
  } catch (error) {
    if (!hasKind(error, 'invalid', 'conflict')) throw error;
    comparison.spoilt = error.message;
  }
}

function weighted({ shards }: Comparison, shard: Shard, { sql, types, changes }: Relation): string {
  const part = (rows: string, weight: number): string =>
    `SELECT *, ${shards.indexOf(shard)} AS shard, ${weight} AS weight FROM (${shard.convert({ sql: rows, types }).sql})`;
  if (!changes) return part(sql, 1);
  const where = (condition: string): string => `SELECT * EXCLUDE (kind) FROM (${sql}) WHERE ${condition}`;
  return unionAll([part(where(IS_ROW), 1), part(where(`NOT ${IS_ROW}`), -1)]);
}
