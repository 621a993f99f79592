import { batchOf, column, type Relation } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { allOf, anyOf, holds, type Predicate } from '../../expr/predicate.ts';
import { compareDatums, type Datum } from '../../types/datum.ts';
import type { Table } from '../table.ts';
import { placeFiles } from './deletion-vectors.ts';
import { findRecords } from './find-records.ts';
import { groupedEngine, mergeFound } from './merged.ts';
import { scanOptions } from './options.ts';
import { bucketPruner } from './prune.ts';
import { columnList, IS_ROW } from './records.ts';
import { scanTable, visibleBuckets } from './scan.ts';

/** Past this many keys a filter gives each column's range instead of its values. */
const MAX_LISTED_KEYS = 32;

/** The rows of the given keys, in no order. Each key lists its values in the order of the primary key. */
export async function lookupKeys(
  work: Work,
  table: Table,
  keys: readonly (readonly Datum[])[],
  columns: readonly number[],
): Promise<Relation> {
  const { primaryKey } = table;
  const filter = filterOf(table, keys);
  const loaded = await work.load(table.typesOf(primaryKey), [batchOf(keys, primaryKey.length)]);
  const wanted = {
    sql: `SELECT * FROM ${loaded.table} AS wanted(${columnList(primaryKey)})`,
    fields: primaryKey,
    count: keys.length,
  };
  const select = `SELECT ${selectList(columns.map((position) => `found.${column(position)}`))}`;
  const types = table.typesOf(columns);
  if (scanOptions.fallbackBranch.isSet(table.options)) {
    const fields = [...new Set([...columns, ...primaryKey])];
    const rows = `(${(await scanTable(work, table, { columns: fields, filter })).sql}) AS found(${columnList(fields)})`;
    return { sql: `${select} FROM ${rows} SEMI JOIN (${wanted.sql}) USING (${columnList(primaryKey)})`, types };
  }
  const buckets = (await visibleBuckets(work, table, filter)).filter(bucketPruner(table, filter));
  const files = (await Promise.all(buckets.map((bucket, group) => placeFiles(table, bucket, group)))).flat();
  const fields = groupedEngine(table).fieldsNeeded(columns);
  const rows = await mergeFound(work, table, files, await findRecords(work, table, files, wanted, fields), fields);
  return { sql: `${select} FROM (${rows}) AS found WHERE ${IS_ROW}`, types };
}

/** A condition that all the keys meet. */
function filterOf({ primaryKey }: Table, keys: readonly (readonly Datum[])[]): Predicate {
  if (keys.length <= MAX_LISTED_KEYS) {
    return anyOf(keys.map((key) => allOf(primaryKey.map((position, i) => holds(position, key[i]!)))));
  }
  return allOf(
    primaryKey.flatMap((position, i): Predicate[] => {
      const extreme = (sign: number): Datum =>
        keys.reduce((best, key) => (sign * compareDatums(key[i]!, best) > 0 ? key[i]! : best), keys[0]![i]!);
      return [
        { kind: 'compare', column: position, operator: '>=', value: extreme(-1) },
        { kind: 'compare', column: position, operator: '<=', value: extreme(1) },
      ];
    }),
  );
}
