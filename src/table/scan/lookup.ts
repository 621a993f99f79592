import { column, type Relation } from '../../engine/relation.ts';
import { emptyRelation, selectList } from '../../engine/sql-text.ts';
import type { Staged, Work } from '../../engine/work.ts';
import { allOf, type Predicate } from '../../expr/predicate.ts';
import { types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import type { BucketFiles } from '../log/live-files.ts';
import { partitionMatches } from '../log/partition.ts';
import type { Table } from '../table.ts';
import { placeFiles } from './deletion-vectors.ts';
import { findRecords, type KeySet } from './find-records.ts';
import { groupedEngine, mergeFound } from './merged.ts';
import { bucketPruner, MAX_BUCKET_KEYS } from './prune.ts';
import { columnList, IS_ROW } from './records.ts';
import { scanBuckets, type TableRead } from './scan.ts';

/** At least the rows of the buckets whose fields `keys` hold one of the probe's rows, reading only what can have them. */
export async function rowsWithKeys(
  work: Work,
  table: Table,
  all: readonly BucketFiles[],
  read: TableRead,
  keys: readonly number[],
  probe: Relation,
): Promise<Relation> {
  if (keys.length === 0) return scanBuckets(work, table, all, read);
  const known = keys.map((position) => `${column(position)} IS NOT NULL`).join(' AND ');
  const distinct = await work.stage({
    sql: `SELECT DISTINCT * FROM (${probe.sql}) AS probe(${columnList(keys)}) WHERE ${known}`,
    types: probe.types,
  });
  if (distinct.rowCount === 0) return emptyRelation(table.typesOf(read.columns));
  const { listed, ranges } = await filtersOf(work, distinct, keys);
  const buckets = all
    .filter(bucketPruner(table, listed))
    .filter(({ partition }) => partitionMatches(table, partition, listed));
  if (table.primaryKey.length > 0 && table.trimmedKey.every((position) => keys.includes(position))) {
    const fields = [...table.trimmedKey, ...table.partitionKey.filter((position) => keys.includes(position))];
    return findRows(work, table, buckets, { sql: distinct.sql, fields, count: distinct.rowCount }, read.columns);
  }
  const fields = [...new Set([...read.columns, ...keys])];
  const scan = await scanBuckets(work, table, buckets, { columns: fields, filter: allOf([read.filter, ranges]) });
  return {
    sql: `${selectFound(read.columns)} FROM (${scan.sql}) AS found(${columnList(fields)}) SEMI JOIN ${distinct.table} USING (${columnList(keys)})`,
    types: table.typesOf(read.columns),
  };
}

/** Two conditions that all the keys meet: one with each column's values where they are few, and one with its range. */
async function filtersOf(
  work: Work,
  keys: Staged,
  positions: readonly number[],
): Promise<Record<'listed' | 'ranges', Predicate>> {
  const facts = positions
    .map(column)
    .map(
      (name) =>
        `min(${name}), max(${name}), (SELECT list(${name}) FROM (SELECT DISTINCT ${name} FROM ${keys.table} LIMIT ${MAX_BUCKET_KEYS + 1}))`,
    );
  const [row] = await work.rows(
    `SELECT ${facts.join(', ')} FROM ${keys.table}`,
    keys.types.flatMap((type) => [type, type, types.array(type)]),
  );
  const ranges = allOf(positions.flatMap((position, i) => between(position, row![3 * i]!, row![3 * i + 1]!)));
  const lists = positions.flatMap((position, i): Predicate[] => {
    const values = row![3 * i + 2] as Datum[];
    return values.length > MAX_BUCKET_KEYS ? [] : [{ kind: 'in', column: position, values }];
  });
  return { listed: allOf([ranges, ...lists]), ranges };
}

export const between = (position: number, least: Datum, greatest: Datum): Predicate[] => [
  { kind: 'compare', column: position, operator: '>=', value: least },
  { kind: 'compare', column: position, operator: '<=', value: greatest },
];

const selectFound = (columns: readonly number[]): string =>
  `SELECT ${selectList(columns.map((position) => `found.${column(position)}`))}`;

async function findRows(
  work: Work,
  table: Table,
  buckets: readonly BucketFiles[],
  wanted: KeySet,
  columns: readonly number[],
): Promise<Relation> {
  const files = (await Promise.all(buckets.map((bucket, group) => placeFiles(table, bucket, group)))).flat();
  const fields = groupedEngine(table).fieldsNeeded(columns);
  const rows = await mergeFound(work, table, files, await findRecords(work, table, files, wanted, fields), fields);
  return { sql: `${selectFound(columns)} FROM (${rows}) AS found WHERE ${IS_ROW}`, types: table.typesOf(columns) };
}
