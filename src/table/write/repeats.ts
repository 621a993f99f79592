// A data file holds each key once, so the records of a key that a write repeats are merged first.
import type { Work } from '../../engine/work.ts';
import { compareRows } from '../../types/datum.ts';
import type { Placement } from '../buckets/placement.ts';
import { repeatsIntegerKey } from '../scan/integer-keys.ts';
import { keyRangeOf } from '../scan/key-ranges.ts';
import { groupedEngine } from '../scan/merged.ts';
import {
  allFields,
  columnList,
  groupedKey,
  groupField,
  IS_ROW,
  type PlacedFile,
  plainRecords,
  readRecords,
  unionAll,
} from '../scan/records.ts';
import type { Table } from '../table.ts';

/** Up to here, merging every key is quicker than first finding those that need it. */
const ALWAYS_MERGED_ROWS = 10_000;
/** Up to here the keys fit the cache, and searching them all for repeats is quick. */
const ALWAYS_SEARCHED_ROWS = 500_000;
const KEYS_PER_SAMPLE = 16;

export interface Run {
  readonly records: string;
  /** They are in key order already. */
  readonly sorted?: boolean;
  /** Only a sample says that no key repeats; `repeatsKey` must confirm it once they are written. */
  readonly guessed?: boolean;
}

/**
 * Checking sorted files for a repeated key costs a fifth of what looking for one beforehand does, so with `mayGuess`
 * the records are taken to have none if a sample has none.
 */
export async function oneRecordPerKey(
  work: Work,
  table: Table,
  { records, groups }: Placement,
  mayGuess: boolean,
): Promise<Run> {
  const fields = [...allFields(table), groupField(table)];
  const count = groups.reduce((sum, { rowCount }) => sum + rowCount, 0);
  const plain = (rows: string): string => plainRecords(rows, fields);
  const merge = (rows: string, retractions: boolean): string =>
    groupedEngine(table).merge(plain(rows), fields, { work, count, retractions });
  if (count === 1) return { records, sorted: true };
  if (count <= ALWAYS_MERGED_ROWS) return { records: merge(records, true) };

  const key = columnList(groupedKey(table));
  const repeatedIn = (rows: string): string => `SELECT ${key} FROM (${rows}) GROUP BY ALL HAVING count(*) > 1`;
  const sample = `SELECT * FROM (${records}) WHERE hash(${columnList(table.trimmedKey)}) % ${KEYS_PER_SAMPLE} = 0`;
  // The first query ends at the first key out of order, so it costs next to nothing on unsorted rows.
  if (!(await hasRows(work, followers(table, records, '<=')))) return { records, sorted: true };
  if (mayGuess && count > ALWAYS_SEARCHED_ROWS && !(await hasRows(work, repeatedIn(sample))))
    return { records, guessed: true };

  const repeated = await work.stage({ sql: repeatedIn(records), types: [] });
  if (repeated.rowCount === 0) return { records };
  const join = (type: string): string => `SELECT * FROM (${records}) ${type} JOIN ${repeated.table} USING (${key})`;
  const retractions = await hasRows(work, `SELECT * FROM (${records}) WHERE NOT ${IS_ROW}`);
  const merged = await work.stage({ sql: merge(join('SEMI'), retractions), types: [] });
  return { records: unionAll([plain(join('ANTI')), plain(merged.sql)]) };
}

/** Whether the sorted files of some group hold a key twice. */
export async function repeatsKey(
  work: Work,
  table: Table,
  groups: readonly (readonly PlacedFile[])[],
): Promise<boolean> {
  const meet = (files: readonly PlacedFile[]): boolean =>
    files
      .slice(1)
      .some(({ file }, i) => compareRows(keyRangeOf(table, files[i]!.file).last, keyRangeOf(table, file).first) === 0);
  if (groups.some(meet)) return true;
  const known = await repeatsIntegerKey(work, table, groups.flat());
  if (known !== undefined) return known;
  const records = await readRecords(work, table, groups.flat(), table.trimmedKey);
  return hasRows(work, `SELECT * FROM (${followers(table, records, '=')}) WHERE pos > 0`);
}

async function hasRows(work: Work, query: string): Promise<boolean> {
  return (await work.rows(`SELECT 1 FROM (${query}) LIMIT 1`, [])).length > 0;
}

/** The records whose key compares so with that of the record before. */
function followers(table: Table, records: string, operator: '=' | '<='): string {
  const key = table.trimmedKey.length === 1 ? columnList(table.trimmedKey) : `row(${columnList(table.trimmedKey)})`;
  const pairs = `SELECT *, ${key} AS own, lag(${key}) OVER () AS previous FROM (${records})`;
  return `SELECT * FROM (${pairs}) WHERE previous IS NOT NULL AND own ${operator} previous`;
}
