// Small files are sorted and encoded on this thread, from one plain query in place of several intricate ones.
import { column } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import type { HeldFormat } from '../../files/file-format.ts';
import type { HeldColumn } from '../../files/held/column.ts';
import { type HeldRows, holdRows } from '../../files/held/hold.ts';
import { type Sorted, sortRows } from '../../files/held/sort.ts';
import { type DataType, isFloating, isNested, types } from '../../types/data-type.ts';
import { groupField } from '../scan/records.ts';
import type { Table } from '../table.ts';
import type { FileStyle } from './formats.ts';

/**
 * The engine takes milliseconds to start a query or a file, but then less for each row, and it has all threads. Files
 * of this many rows are left to it.
 */
export const LARGE_FILE_ROWS = 20_000;
/** A sort holds the thread. */
const MOST_ROWS = 8_000_000;

/** In the order of their groups, their keys and their tie-break, and otherwise as they came. */
export interface HeldRecords extends Sorted, Pick<HeldRows, 'memory' | 'release'> {
  readonly format: HeldFormat;
  /** By their names in the query. */
  readonly columns: ReadonlyMap<string, HeldColumn>;
}

export interface HoldRequest {
  readonly records: string;
  /** An estimate. */
  readonly rowCount: number;
  /** The fields to hold. The group field is among them unless all records have one group. */
  readonly fields: readonly number[];
  readonly keepsSequence: boolean;
  readonly tieBreak: 'seq' | 'kind' | undefined;
}

/** The form in which to hold so many records for so many files of those styles. Undefined if the engine must write them. */
export async function heldFormatOf(
  table: Table,
  styles: readonly FileStyle[],
  rowCount: number,
  fileCount = 1,
): Promise<HeldFormat | undefined> {
  const isSortable = (type: DataType): boolean => !isFloating(type) && !isNested(type);
  const isSmall = rowCount < Math.min(MOST_ROWS, fileCount * LARGE_FILE_ROWS);
  if (!isSmall || !table.typesOf(table.trimmedKey).every(isSortable)) return undefined;
  const [first, ...others] = await Promise.all(
    styles.map(({ format, options }) => format.held?.(table.fields, options)),
  );
  return others.every((other) => other === first) ? first : undefined;
}

/** Undefined if they are too large. */
export async function holdRecords(
  work: Work,
  table: Table,
  format: HeldFormat,
  { records, rowCount, fields, keepsSequence, tieBreak }: HoldRequest,
): Promise<HeldRecords | undefined> {
  const wanted = new Map(fields.map((position) => [column(position), table.fields[position]?.type ?? types.int]));
  if (table.primaryKey.length > 0) wanted.set('kind', types.tinyint);
  if (keepsSequence || tieBreak === 'seq') wanted.set('seq', types.bigint);
  const stored = [...wanted].map(([name, type]) => format.stored(name, type));
  const sql = `SELECT ${selectList(stored.map((value) => value.sql))} FROM (${records})`;
  const rows = await holdRows(work, { sql, types: stored.map(({ type }) => type) }, rowCount);
  if (!rows) return undefined;
  const columns = new Map([...wanted.keys()].map((name, i) => [name, rows.columns[i]!]));
  const key = [groupField(table), ...table.trimmedKey].flatMap((position) => columns.get(column(position)) ?? []);
  return { ...rows, ...sortRows(rows, key, tieBreak ? [columns.get(tieBreak)!] : []), format, columns };
}
