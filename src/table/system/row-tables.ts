// The system tables that show the table's own rows.

import { column, type Relation } from '../../engine/relation.ts';
import { quoteText, selectList } from '../../engine/sql-text.ts';
import { ALWAYS, mapColumns, restrictTo } from '../../expr/predicate.ts';
import { type Field, types, withNullable } from '../../types/data-type.ts';
import { ROW_KIND_NAMES, RowKind } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { scanRowsOrChanges } from '../changes/incremental.ts';
import { startModeOf } from '../history/start-options.ts';
import type { TableRead } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import { tracksRows } from '../tracking/options.ts';
import { TRACKING_FIELDS, withRowIds } from '../tracking/row-ids.ts';
import type { SystemTable } from './listing.ts';

const ROW_KIND: Field = { name: 'rowkind', type: types.string };
const KIND_NAME = `[${ROW_KIND_NAMES.map(quoteText).join(', ')}][kind + 1]`;
const RECORDS = { keepRetractions: true };

export function readOptimizedTable(table: Table): SystemTable {
  return { fields: table.fields, scan: (work, read) => scanRowsOrChanges(work, table, read, { topLevelOnly: true }) };
}

export function rowTrackingTable(table: Table): SystemTable {
  if (!tracksRows(table))
    throw invalid(`table ${table.name} has no row ids; it was created without 'row-tracking.enabled' = 'true'`);
  const tracking = TRACKING_FIELDS.map((field) => ({ ...field, type: withNullable(field.type, false) }));
  return {
    fields: [...table.fields, ...tracking],
    scan: (work, read) => scanRowsOrChanges(work, withRowIds(table), read),
  };
}

/** A system table that shows the table's records with their kinds. */
export interface ChangeLog {
  readonly fields: readonly Field[];
  /** What a read of it needs of the table. */
  recordsFor(read: TableRead): TableRead;
  /** From a query of those columns and `kind`. */
  rowsOf(records: string, read: TableRead): Relation;
}

export function changeLog(table: Table, name: 'audit_log' | 'binlog'): ChangeLog {
  return name === 'binlog' ? binlog(table, table.primaryKey) : auditLog(table);
}

export const auditLogTable = (table: Table): SystemTable => scanning(table, auditLog(table));

/** Only a span of changes can hold both rows of an update. */
export const binlogTable = (table: Table): SystemTable =>
  scanning(table, binlog(table, startModeOf(table.options) === 'incremental' ? table.primaryKey : []));

function scanning(table: Table, { fields, recordsFor, rowsOf }: ChangeLog): SystemTable {
  return {
    fields,
    scan: async (work, read) => rowsOf((await scanRowsOrChanges(work, table, recordsFor(read), RECORDS)).sql, read),
  };
}

function auditLog(table: Table): ChangeLog {
  const fields = [ROW_KIND, ...table.fields];
  const dataPositions = table.fields.map((_, position) => position + 1);
  return {
    fields,
    recordsFor: (read) => ({
      columns: dataColumns(read),
      filter: mapColumns(restrictTo(read.filter, dataPositions), (position) => position - 1),
    }),
    rowsOf: (records, read) => project(fields, read, records, (value) => value),
  };
}

/** Each column is an array: of an update's old and new value, paired by `key`, or else of the one value. */
function binlog(table: Table, key: readonly number[]): ChangeLog {
  const arrays = table.fields.map((field) => ({ ...field, type: types.array(withNullable(field.type, true)) }));
  const fields = [ROW_KIND, ...arrays];
  return {
    fields,
    recordsFor: (read) => ({ columns: [...dataColumns(read), ...key], filter: ALWAYS }),
    rowsOf: (records, read) =>
      key.length === 0
        ? project(fields, read, records, (value) => `[${value}]`)
        : project(fields, read, pairUpdates(records, dataColumns(read).length, key.length), (value) => value),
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
