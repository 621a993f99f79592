import pLimit from 'p-limit';
import { column } from '../../engine/relation.ts';
import { valueWidth } from '../../engine/vector.ts';
import type { Work } from '../../engine/work.ts';
import { buffersOf, capacityOf, GIVEN_GROUPS } from '../../files/buffer/row-buffer.ts';
import { sortRows } from '../../files/buffer/sort.ts';
import type { DataFile } from '../../format/manifest.ts';
import { types } from '../../types/data-type.ts';
import { allFields, columnList, groupField } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { BucketWriter, type Destination, type Purpose } from './bucket-writer.ts';
import { allDone, type Draft } from './draft.ts';

export interface Target extends Destination {
  /** An estimate. A target with 0 is skipped. */
  readonly rowCount: number;
}

export interface FileRequest {
  readonly purpose: Exclude<Purpose, 'write'>;
  /** By group. */
  readonly targets: readonly Target[];
  /**
   * The records of some groups, with all fields and the group field, as one query or as several for rising ranges of
   * keys. An append table's keep their order.
   */
  records(groups: readonly number[]): Iterable<string> | AsyncIterable<string>;
  /** Large groups come in several queries. */
  readonly sliced?: boolean;
}

/** Smaller groups share a query. */
const BATCH_ROWS = 500_000;
/** What a buffer holds for each record besides its fields. */
const RECORD_BYTES = 40;

/** Writes each group's records as one sorted run of durable files in its bucket. Returns the files by group. */
export async function writeDataFiles(draft: Draft, request: FileRequest): Promise<DataFile[][]> {
  const { work, table } = draft;
  const { targets, purpose } = request;
  const keyed = table.primaryKey.length > 0;
  const fields = allFields(table);
  const buffersFor = (groups: readonly number[]): number =>
    request.sliced ? 0 : groups.reduce((sum, group) => sum + targets[group]!.rowCount, 0) / rowsPerBuffer(work, table);
  // A changelog has two records for an updated key, and their kinds put the old one first.
  const order = [...table.trimmedKey, ...(purpose === 'changelog' ? [fields.length] : [])];
  const batches = batchesOf(targets);
  // While one batch is encoded, the engine reads the next.
  const limit = pLimit(batches.every((groups) => buffersFor(groups) < 0.25) ? 2 : 1);

  const selected = `${columnList(fields)}${keyed ? ', kind, seq' : ''}, ${column(groupField(table))}`;
  const stored = [...table.typesOf(fields), ...(keyed ? [types.tinyint, types.bigint] : [])];
  const writeQuery = async (writer: BucketWriter, records: string, large: boolean): Promise<void> => {
    const sql = `SELECT ${selected} FROM (${records})`;
    const largeSql = keyed ? `${sql} ORDER BY ${[stored.length, ...order].map((position) => position + 1)}` : sql;
    const buffers = buffersOf(work, { sql, types: stored }, { tagging: GIVEN_GROUPS, largeSql, large });
    for await (const { rows, ids, streamed } of buffers) {
      if (!streamed || !keyed) sortRows(ids, [rows.groups, ...order.map((position) => rows.columns[position]!)]);
      rows.arrange(ids);
      await writer.write(rows, ids);
    }
  };
  const writeBatch = async (writer: BucketWriter, groups: readonly number[]): Promise<void> => {
    for await (const records of request.records(groups)) await writeQuery(writer, records, buffersFor(groups) > 1);
  };
  return BucketWriter.use(draft, purpose, async (writer) => {
    await allDone(batches.map((groups) => limit(writeBatch, writer, groups)));
    return writer.adopt(targets);
  });
}

/** At best: long strings and nested values take more room. */
export function rowsPerBuffer(work: Work, table: Table): number {
  return capacityOf(work) / table.fields.reduce((sum, { type }) => sum + valueWidth(type), RECORD_BYTES);
}

/** For `FileRequest.records`, where one query holds the records of all groups. */
export function ofGroups(table: Table, records: string, groups: readonly number[]): string {
  return `SELECT * FROM (${records}) WHERE ${column(groupField(table))} BETWEEN ${groups[0]} AND ${groups.at(-1)}`;
}

/** Neighbouring groups, in rising order. */
function batchesOf(targets: readonly Target[]): number[][] {
  const batches: number[][] = [];
  let rows = Number.POSITIVE_INFINITY;
  for (const [group, { rowCount }] of targets.entries()) {
    if (rowCount === 0) continue;
    if (rows + rowCount > BATCH_ROWS) {
      batches.push([]);
      rows = 0;
    }
    batches.at(-1)!.push(group);
    rows += rowCount;
  }
  return batches;
}
