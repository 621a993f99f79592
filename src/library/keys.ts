// Rows that the library's callers name by their primary keys.
import { column, rowsOf } from '../engine/relation.ts';
import { literal } from '../engine/sql-text.ts';
import type { Work } from '../engine/work.ts';
import { allOf, type Predicate } from '../expr/predicate.ts';
import { getRows } from '../table/scan/get-rows.ts';
import { allFields } from '../table/scan/records.ts';
import type { Table } from '../table/table.ts';
import { modifyTable } from '../table/write/modify.ts';
import { isFloating, types } from '../types/data-type.ts';
import { type Datum, RowKind } from '../types/datum.ts';
import { invalid } from '../types/errors.ts';
import { columnMaker } from '../types/given-values.ts';
import { type Row, rowMaker } from '../types/values.ts';
import { inputBatches, type RowInput } from './row-input.ts';

/** One array for each column of the primary key. Other properties are ignored. */
function keyColumns(table: Table, keys: readonly unknown[], before: number): Datum[][] {
  const names = table.schema.primaryKeys;
  if (names.length === 0) throw invalid(`table ${table.name} has no primary key to find rows by; use a WHERE in SQL`);
  return columnMaker(
    table.primaryKey.map((position) => table.fields[position]!),
    'ignored',
  )(keys, before);
}

/** The row of each key, in the order of the keys. */
export async function getByKeys(work: Work, table: Table, keys: readonly unknown[]): Promise<(Row | undefined)[]> {
  if (!Array.isArray(keys)) throw invalid('getMany takes an array of keys; get takes one');
  const wanted = rowsOf({ length: keys.length, columns: keyColumns(table, keys, 0) });
  if (keys.length === 0) return [];
  const { rows, places } = await getRows(work, table, wanted);
  const present = rows.filter((row) => row !== undefined);
  const objects = rowMaker(table.fields)(
    places.map((place) => present.map((row) => row[place]!)),
    present.length,
  );
  let next = 0;
  return rows.map((row) => row && objects[next++]);
}

/** As DELETE does, it retracts the rows as they are stored, which is what sequence fields and changelogs need. */
export async function deleteKeys(work: Work, table: Table, keys: RowInput<unknown>): Promise<number> {
  keyColumns(table, [], 0);
  const keyTypes = table.typesOf(table.primaryKey);
  const wanted = await work.load(
    keyTypes,
    inputBatches(keys, (rows, before) => keyColumns(table, rows, before)),
  );
  if (wanted.rowCount === 0) return 0;
  const extremes = keyTypes.map((_, i) => `min(${column(i)}), max(${column(i)})`).join(', ');
  const [bounds] = await work.rows(
    `SELECT ${extremes} FROM ${wanted.table}`,
    keyTypes.flatMap((type) => [type, type]),
  );
  const filter = allOf(
    table.primaryKey.flatMap((position, i): Predicate[] =>
      isFloating(keyTypes[i]!)
        ? []
        : [
            { kind: 'compare', column: position, operator: '>=', value: bounds![2 * i]! },
            { kind: 'compare', column: position, operator: '<=', value: bounds![2 * i + 1]! },
          ],
    ),
  );
  const sameKey = table.primaryKey
    .map((position, i) => `stored.${column(position)} = wanted.${column(i)}`)
    .join(' AND ');
  return modifyTable(work, table, 'DELETE', async (current) => {
    const stored = await current.scan(work, { columns: [...allFields(table), table.fields.length], filter });
    const kind = literal(RowKind.delete, types.tinyint);
    const sql = `SELECT stored.*, ${kind} AS kind FROM (${stored.sql}) AS stored SEMI JOIN ${wanted.table} AS wanted ON ${sameKey}`;
    return { sql, types: stored.types, changes: true };
  });
}
