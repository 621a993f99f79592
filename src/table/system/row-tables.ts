// The system tables that show the table's own rows.
import { column } from '../../engine/relation.ts';
import { quoteText, selectList } from '../../engine/sql-text.ts';
import { ALWAYS, type Predicate, restrictTo } from '../../expr/predicate.ts';
import { type DataType, types, withNullable } from '../../types/data-type.ts';
import { ROW_KIND_NAMES } from '../../types/datum.ts';
import { scanRowsOrChanges } from '../changes/incremental.ts';
import type { Table } from '../table.ts';
import type { SystemTable } from './listing.ts';

export function readOptimizedTable(table: Table): SystemTable {
  return { fields: table.fields, scan: (work, read) => scanRowsOrChanges(work, table, read, { topLevelOnly: true }) };
}

export function auditLogTable(table: Table): SystemTable {
  const dataColumns = table.fields.map((_, position) => position + 1);
  return withRowKind(table, {
    type: (type) => type,
    sql: (value) => value,
    filter: (filter) => shiftLeft(restrictTo(filter, dataColumns)),
  });
}

/** Each column holds an update's old and new value. A batch read has one value in each. */
export function binlogTable(table: Table): SystemTable {
  return withRowKind(table, {
    type: (type) => types.array(withNullable(type, true)),
    sql: (value) => `[${value}]`,
    filter: () => ALWAYS,
  });
}

interface ColumnForm {
  type(type: DataType): DataType;
  sql(value: string): string;
  /** What a filter on the system table implies for the table's own columns. */
  filter(filter: Predicate): Predicate;
}

const KIND_NAME = `[${ROW_KIND_NAMES.map(quoteText).join(', ')}][kind + 1]`;

function withRowKind(table: Table, form: ColumnForm): SystemTable {
  const fields = [
    { name: 'rowkind', type: types.string },
    ...table.fields.map((field) => ({ ...field, type: form.type(field.type) })),
  ];
  return {
    fields,
    async scan(work, read) {
      const columns = read.columns.flatMap((position) => (position === 0 ? [] : position - 1));
      const records = await scanRowsOrChanges(
        work,
        table,
        { columns, filter: form.filter(read.filter) },
        { keepRetractions: true },
      );
      const values = read.columns.map((position) =>
        position === 0 ? KIND_NAME : form.sql(`records.${column(columns.indexOf(position - 1))}`),
      );
      return {
        sql: `SELECT ${selectList(values)} FROM (${records.sql}) AS records`,
        types: read.columns.map((position) => fields[position]!.type),
      };
    },
  };
}

function shiftLeft(predicate: Predicate): Predicate {
  return 'parts' in predicate
    ? { ...predicate, parts: predicate.parts.map(shiftLeft) }
    : { ...predicate, column: predicate.column - 1 };
}
