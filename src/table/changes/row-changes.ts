// The true changes of any table: how the rows that a batch read sees differ from one snapshot to another.

import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { RowKind } from '../../types/datum.ts';
import { contentFields, withContent, withDescriptors } from '../blob/content.ts';
import { findRecords, type KeySet } from '../scan/find-records.ts';
import { inverted, maskOf } from '../scan/masks.ts';
import { groupedEngine, mergedRecords, mergeFound, mergeSections } from '../scan/merged.ts';
import {
  allFields,
  columnList,
  groupedKey,
  IS_ROW,
  type PlacedFile,
  readRecords,
  unionAll,
  withKind,
} from '../scan/records.ts';
import { inWriteOrder } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import type { Difference } from './differences.ts';

interface Comparison {
  /** The fields to compare and to give, in rising order and with the primary key; by default all. */
  readonly fields?: readonly number[];
  /** The files that hold every key whose row may differ, if that is fewer than the files that differ. */
  readonly suspects?: (difference: Difference) => readonly PlacedFile[];
  /** A new or changed row has the kind that it is stored with, not +I or +U. */
  readonly storedKinds?: boolean;
}

/**
 * A query with the fields and `kind`; undefined if no row can differ. With a primary key, a changed row gives -U and
 * then +U. Without one, the rows that are gone come first, as -D.
 */
export async function changedRows(
  work: Work,
  table: Table,
  all: readonly Difference[],
  comparison: Comparison = {},
): Promise<string | undefined> {
  const { suspects, storedKinds, fields = allFields(table) } = comparison;
  const differences = suspects ? all.filter((difference) => suspects(difference).length > 0) : all;
  if (differences.length === 0) return undefined;
  if (table.primaryKey.length === 0) {
    // Equal descriptors tell that a blob is unchanged, without reading it.
    const changes = await appendChanges(work, withDescriptors(table), differences);
    const files = differences.flatMap(({ removed, added, marked }) => [
      ...removed,
      ...added,
      ...marked.map(({ placed }) => placed),
    ]);
    return withContent(work, table, files, changes, contentFields(table, fields));
  }
  const needed = groupedEngine(table).fieldsNeeded(fields);
  const wasEmpty = differences.every(({ before }) => before.files.length === 0);
  const sharesFiles = differences.some(({ before, removed }) => removed.length < before.files.length);
  const keys =
    sharesFiles || (suspects && !wasEmpty) ? await suspectKeys(work, table, differences, suspects) : undefined;
  const rowsAt = async (side: 'before' | 'after'): Promise<string> => {
    const buckets = differences.map((difference) => difference[side].files);
    const files = buckets.flat();
    const records = keys
      ? await mergeFound(work, table, files, await findRecords(work, table, files, keys, needed), needed)
      : await mergedRecords(
          work,
          table,
          buckets.flatMap((bucket) => (bucket.length > 0 ? mergeSections(table, bucket) : [])),
          fields,
        );
    return `SELECT ${columnList(fields)}, kind FROM (${records}) WHERE ${IS_ROW}`;
  };
  if (wasEmpty && !storedKinds)
    return withKind(`SELECT ${columnList(fields)} FROM (${await rowsAt('after')})`, RowKind.insert);
  return images(table, fields, await rowsAt('before'), await rowsAt('after'), storedKinds);
}

async function suspectKeys(
  work: Work,
  table: Table,
  differences: readonly Difference[],
  suspects: Comparison['suspects'],
): Promise<KeySet> {
  const fields = groupedKey(table);
  const files = differences.flatMap(suspects ?? (({ removed, added }) => [...removed, ...added]));
  const parts = [await readRecords(work, table, files, fields)];
  if (!suspects) parts.push(...(await markedRecords(work, table, differences, fields)));
  const sql = `SELECT DISTINCT ${columnList(fields)} FROM (${unionAll(parts)})`;
  const staged = await work.stage({ sql, types: [] });
  return { sql: staged.sql, fields, count: staged.rowCount };
}

/** A query for the records that deletion vectors have newly marked, if there are any. */
async function markedRecords(
  work: Work,
  table: Table,
  differences: readonly Difference[],
  fields: readonly number[],
): Promise<string[]> {
  const marked = differences.flatMap((difference) => difference.marked);
  if (marked.length === 0) return [];
  const files = marked.map(({ placed, positions }) => ({
    ...placed,
    deleted: undefined,
    hidden: inverted(maskOf(placed.file.rowCount, positions, undefined)!),
  }));
  return [await readRecords(work, table, files, fields)];
}

/** A row that moves to another partition keeps its primary key, so it shows as an update. */
function images(table: Table, fields: readonly number[], before: string, after: string, storedKinds = false): string {
  const names = fields.map(column);
  const sameKey = table.primaryKey.map(column).map((name) => `earlier.${name} = later.${name}`);
  const differs = names.map((name) => `earlier.${name} IS DISTINCT FROM later.${name}`);
  const values = names.map((name) => `CASE WHEN is_later THEN later.${name} ELSE earlier.${name} END AS ${name}`);
  const laterKind = storedKinds ? 'later.kind' : `if(earlier.kind IS NULL, ${RowKind.insert}, ${RowKind.updateAfter})`;
  const earlierKind = `if(later.kind IS NULL, ${RowKind.delete}, ${RowKind.updateBefore})`;
  const order = table.primaryKey.map((position) => `${fields.indexOf(position) + 1}`);
  return `SELECT ${values.join(', ')}, CAST(if(is_later, ${laterKind}, ${earlierKind}) AS TINYINT) AS kind
    FROM (${before}) AS earlier FULL JOIN (${after}) AS later ON ${sameKey.join(' AND ')}, (VALUES (false), (true)) AS image(is_later)
    WHERE (${differs.join(' OR ')}) AND if(is_later, later.kind, earlier.kind) IS NOT NULL
    ORDER BY ${order.join(', ')}, is_later`;
}

/** Always with all fields, as only they tell a row from another. */
async function appendChanges(work: Work, table: Table, differences: readonly Difference[]): Promise<string> {
  const fields = allFields(table);
  const rows = (records: string): string => `SELECT ${columnList(fields)} FROM (${records})`;
  const removed = differences.flatMap((difference) => difference.removed);
  const come = rows(
    await readRecords(
      work,
      table,
      differences.flatMap(({ added }) => inWriteOrder(added)),
      fields,
    ),
  );
  const goneParts = await markedRecords(work, table, differences, fields);
  if (removed.length > 0) goneParts.push(await readRecords(work, table, removed, fields));
  if (goneParts.length === 0) return withKind(come, RowKind.insert);
  const gone = rows(unionAll(goneParts));
  // A rewritten file holds its unchanged rows again.
  const net = unionAll([
    withKind(`(${gone}) EXCEPT ALL (${come})`, RowKind.delete),
    withKind(`(${come}) EXCEPT ALL (${gone})`, RowKind.insert),
  ]);
  return `SELECT * FROM (${net}) ORDER BY kind DESC`;
}
