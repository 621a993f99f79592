import { column } from '../../engine/relation.ts';
import type { Staged, Work } from '../../engine/work.ts';
import { types } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import type { BucketFiles } from '../log/live-files.ts';
import { mergeOptions } from '../merge/options.ts';
import { placeFiles } from '../scan/deletion-vectors.ts';
import { findRecords } from '../scan/find-records.ts';
import { groupedEngine, mergeFound } from '../scan/merged.ts';
import { allFields, columnList, groupField, IS_ROW, valueAt } from '../scan/records.ts';
import type { Table } from '../table.ts';

/**
 * Where the primary key lacks a partition column, a key may already live in any bucket. Returns the changes with their
 * order in `seq`, each in the partition that must take it, with the key's present bucket in `bucket`, or NULL if the key is
 * new there.
 */
export async function followKeys(
  work: Work,
  table: Table,
  changes: Staged,
  live: readonly BucketFiles[],
): Promise<string> {
  const key = columnList(table.primaryKey);
  const movable = table.partitionKey.filter((position) => !table.primaryKey.includes(position));
  const partitionOf = (from: string): string => `row(${movable.map((position) => `${from}.${column(position)}`)})`;
  const differ = (left: string, right: string): string => `${partitionOf(left)} IS DISTINCT FROM ${partitionOf(right)}`;
  const select = (partitionValue: (name: string) => string, rest: string): string => {
    const value = (position: number): string =>
      movable.includes(position) ? partitionValue(column(position)) : `change.${column(position)}`;
    return `SELECT ${allFields(table).map((position) => `${value(position)} AS ${column(position)}`)}, ${rest}`;
  };
  const homes = (await findHomes(work, table, changes, live)).table;
  const arrivals = `(SELECT *, rowid AS seq FROM ${changes.table})`;
  const [[distinct]] = (await work.rows(`SELECT count(*) FROM (SELECT DISTINCT ${key} FROM ${changes.table})`, [
    types.bigint,
  ])) as [[bigint]];
  // Most writes bring each key once, which saves a join or two.
  const repeats = Number(distinct) < changes.rowCount;
  const oneForEachKey = (pick: 'min' | 'max'): string =>
    repeats
      ? `(SELECT * FROM ${arrivals} WHERE seq IN (SELECT ${pick}(seq) FROM ${arrivals} GROUP BY ${key}))`
      : arrivals;

  if (mergeOptions.engine.read(table.options) !== 'deduplicate') {
    // The partition in which a key first appeared keeps it.
    const earliest = repeats ? 'earliest' : 'change';
    return `${select((name) => `if(home.bucket IS NULL, ${earliest}.${name}, home.${name})`, 'change.kind, change.seq, home.bucket')}
      FROM ${arrivals} AS change ${repeats ? `JOIN ${oneForEachKey('min')} AS earliest USING (${key})` : ''}
      LEFT JOIN ${homes} AS home USING (${key})`;
  }

  // A key moves to the partition of its last change, and what came before that move is void.
  const lasts = oneForEachKey('max');
  const sameKey = table.primaryKey.map((position) => `change.${column(position)} = astray.${column(position)}`);
  const astray = `SELECT change.* FROM ${arrivals} AS change JOIN ${lasts} AS latest USING (${key}) WHERE ${differ('change', 'latest')}`;
  const sinceMove = repeats
    ? `(SELECT change.* FROM ${arrivals} AS change ANTI JOIN (${astray}) AS astray ON ${sameKey.join(' AND ')} AND change.seq <= astray.seq)`
    : arrivals;
  const moves = differ('change', 'home');
  return `${select((name) => `change.${name}`, `change.kind, change.seq, if(${moves}, NULL, home.bucket) AS bucket`)}
    FROM ${sinceMove} AS change LEFT JOIN ${homes} AS home USING (${key})
    UNION ALL ${select((name) => `home.${name}`, `${RowKind.delete}::TINYINT, -1, home.bucket`)}
    FROM ${lasts} AS change JOIN ${homes} AS home USING (${key}) WHERE ${moves}`;
}

/** For each key that has a row: its partition and its `bucket`. */
async function findHomes(work: Work, table: Table, changes: Staged, live: readonly BucketFiles[]): Promise<Staged> {
  const fields = groupedEngine(table).fieldsNeeded([]);
  const files = (await Promise.all(live.map((bucket, group) => placeFiles(table, bucket, group)))).flat();
  const keys = { sql: changes.sql, fields: table.primaryKey, count: changes.rowCount };
  const rows = await mergeFound(work, table, files, await findRecords(work, table, files, keys, fields), fields);
  const bucket = valueAt(
    column(groupField(table)),
    live.map((files) => files.bucket),
    types.int,
  );
  return work.stage({ sql: `SELECT *, ${bucket} AS bucket FROM (${rows}) WHERE ${IS_ROW}`, types: [] });
}
