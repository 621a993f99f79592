import pLimit from 'p-limit';
import { column } from '../../engine/relation.ts';
import { valueWidth } from '../../engine/vector.ts';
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
  /** The records of some groups, with all fields and the group field. An append table's keep their order. */
  records(groups: readonly number[]): string | Promise<string>;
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
  const rowBytes = table.fields.reduce((sum, { type }) => sum + valueWidth(type), RECORD_BYTES);
  const buffersFor = (groups: readonly number[]): number =>
    (groups.reduce((sum, group) => sum + targets[group]!.rowCount, 0) * rowBytes) / capacityOf(work);
  // A changelog has two records for an updated key, and their kinds put the old one first.
  const order = [...table.trimmedKey, ...(purpose === 'changelog' ? [fields.length] : [])];
  const batches = batchesOf(targets);
  // While one batch is encoded, the engine reads the next.
  const limit = pLimit(batches.every((groups) => buffersFor(groups) < 0.25) ? 2 : 1);

  const writeBatch = async (writer: BucketWriter, groups: readonly number[]): Promise<void> => {
    const selected = `${columnList(fields)}${keyed ? ', kind, seq' : ''}, ${column(groupField(table))}`;
    const sql = `SELECT ${selected} FROM (${await request.records(groups)})`;
    const relation = { sql, types: [...table.typesOf(fields), ...(keyed ? [types.tinyint, types.bigint] : [])] };
    const largeSql = keyed
      ? `${sql} ORDER BY ${[relation.types.length, ...order].map((position) => position + 1)}`
      : sql;
    const large = buffersFor(groups) > 1;
    for await (const { rows, ids, streamed } of buffersOf(work, relation, { tagging: GIVEN_GROUPS, largeSql, large })) {
      if (!streamed || !keyed) sortRows(ids, [rows.groups, ...order.map((position) => rows.columns[position]!)]);
      rows.arrange(ids);
      await writer.write(rows, ids);
    }
  };
  return BucketWriter.use(draft, purpose, async (writer) => {
    await allDone(batches.map((groups) => limit(writeBatch, writer, groups)));
    return writer.adopt(targets);
  });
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
