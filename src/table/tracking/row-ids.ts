// A row's id is its file's first row id plus its position, unless the file stores it in a column.
import type { ColumnRange } from '../../expr/predicate.ts';
import type { DataFile } from '../../format/manifest.ts';
import { type Field, types } from '../../types/data-type.ts';
import type { Table } from '../table.ts';

export const ROW_ID_FIELD: Field = { name: '_ROW_ID', id: 2147483642, type: types.bigint };
/** The snapshot that wrote the row last. A file stores NULL there for the snapshot that adds that file. */
const ROW_VERSION_FIELD: Field = { name: '_SEQUENCE_NUMBER', id: 2147483646, type: types.bigint };
export const TRACKING_FIELDS = [ROW_ID_FIELD, ROW_VERSION_FIELD];

/** The table with `_ROW_ID` and `_SEQUENCE_NUMBER` after its own fields. Every read works on it, filters included. */
export function withRowIds(table: Table): Table {
  if (rowIdColumn(table) >= 0) return table;
  return table.withSchema({ ...table.schema, fields: [...table.fields, ...TRACKING_FIELDS] });
}

/** -1 unless the table comes from `withRowIds`. */
export const rowIdColumn = (table: Table): number => table.fields.indexOf(ROW_ID_FIELD);

export const isTracking = (table: Table, position: number): boolean =>
  TRACKING_FIELDS.includes(table.fields[position]!);

export const storesRowIds = ({ writeColumns, firstRowId }: DataFile): boolean =>
  firstRowId === undefined || writeColumns?.includes(ROW_ID_FIELD.name) === true;

export function rowIdRangeOf(file: DataFile): ColumnRange | undefined {
  if (storesRowIds(file)) return undefined;
  const min = BigInt(file.firstRowId!);
  return { min, max: min + BigInt(file.rowCount - 1), mayHaveNulls: false, mayHaveValues: true };
}

/** The fields that a file holds, given those of its schema. */
export function fieldsIn({ writeColumns }: DataFile, fields: readonly Field[]): readonly Field[] {
  if (!writeColumns) return fields;
  const names = new Set(writeColumns);
  return fields.filter(({ name }) => names.has(name));
}
