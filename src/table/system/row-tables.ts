// The system tables that show the table's own rows.
import { column, type Relation } from '../../engine/relation.ts';
import { quoteText, selectList } from '../../engine/sql-text.ts';
import { ALWAYS, type Predicate, restrictTo } from '../../expr/predicate.ts';
import { type Field, types, withNullable } from '../../types/data-type.ts';
import { ROW_KIND_NAMES, RowKind } from '../../types/datum.ts';
import { scanRowsOrChanges } from '../changes/incremental.ts';
import { startModeOf } from '../history/start-options.ts';
import type { TableRead } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import type { SystemTable } from './listing.ts';

const ROW_KIND: Field = { name: 'rowkind', type: types.string };
const KIND_NAME = `[${ROW_KIND_NAMES.map(quoteText).join(', ')}][kind + 1]`;
const RECORDS = { keepRetractions: true };

export function readOptimizedTable(table: Table): SystemTable {
  return { fields: table.fields, scan: (work, read) => scanRowsOrChanges(work, table, read, { topLevelOnly: true }) };
}

export function auditLogTable(table: Table): SystemTable {
  const fields = [ROW_KIND, ...table.fields];
  const dataPositions = table.fields.map((_, position) => position + 1);
  return {
    fields,
    async scan(work, read) {
      const filter = shiftLeft(restrictTo(read.filter, dataPositions));
      const { sql } = await scanRowsOrChanges(work, table, { columns: dataColumns(read), filter }, RECORDS);
      return project(fields, read, sql, (value) => value);
    },
  };
}

/** Each column is an array: of an update's old and new value, or else of the one value. */
export function binlogTable(table: Table): SystemTable {
  const arrays = table.fields.map((field) => ({ ...field, type: types.array(withNullable(field.type, true)) }));
  const fields = [ROW_KIND, ...arrays];
  return {
    fields,
    async scan(work, read) {
      const shown = dataColumns(read);
      const key = startModeOf(table.options) === 'incremental' ? table.primaryKey : [];
      const { sql } = await scanRowsOrChanges(work, table, { columns: [...shown, ...key], filter: ALWAYS }, RECORDS);
      if (key.length === 0) return project(fields, read, sql, (value) => `[${value}]`);
      return project(fields, read, pairUpdates(sql, shown.length, key.length), (value) => value);
    },
  };
}

/** Folds each `-U` into the `+U` that follows it. The records have `width` columns to show, and then their key. */
function pairUpdates(records: string, width: number, keyWidth: number): string {
  const key = Array.from({ length: keyWidth }, (_, i) => `r.${column(width + i)}`);
  const closesPair = `r.kind = ${RowKind.updateAfter} AND lag(r.kind) OVER life = ${RowKind.updateBefore}`;
  const opensPair = `r.kind = ${RowKind.updateBefore} AND lead(r.kind) OVER life IS NOT DISTINCT FROM ${RowKind.updateAfter}`;
  const values = Array.from({ length: width }, (_, i) => `r.${column(i)}`).map(
    (value) => `CASE WHEN ${closesPair} THEN [lag(${value}) OVER life, ${value}] ELSE [${value}] END`,
  );
  return `SELECT ${selectList(values)}, r.kind
    FROM (SELECT *, row_number() OVER () AS arrival FROM (${records})) AS r
    WINDOW life AS (PARTITION BY ${key.join(', ')} ORDER BY arrival)
    QUALIFY NOT (${opensPair}) ORDER BY arrival`;
}

/** The positions in the table's own fields that a read asks for. */
function dataColumns(read: TableRead): number[] {
  return read.columns.flatMap((position) => (position === 0 ? [] : position - 1));
}

function project(
  fields: readonly Field[],
  read: TableRead,
  records: string,
  wrap: (value: string) => string,
): Relation {
  const columns = dataColumns(read);
  const values = read.columns.map((position) =>
    position === 0 ? KIND_NAME : wrap(`records.${column(columns.indexOf(position - 1))}`),
  );
  return {
    sql: `SELECT ${selectList(values)} FROM (${records}) AS records`,
    types: read.columns.map((position) => fields[position]!.type),
  };
}

function shiftLeft(predicate: Predicate): Predicate {
  return 'parts' in predicate
    ? { ...predicate, parts: predicate.parts.map(shiftLeft) }
    : { ...predicate, column: predicate.column - 1 };
}
