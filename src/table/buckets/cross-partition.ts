import { column } from '../../engine/relation.ts';
import type { Staged, Work } from '../../engine/work.ts';
import { types } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import type { BucketFiles } from '../log/live-files.ts';
import { placeFiles } from '../scan/deletion-vectors.ts';
import { findRecords } from '../scan/find-records.ts';
import { groupedEngine, mergeFound } from '../scan/merged.ts';
import { allFields, columnList, groupField, IS_ROW, valueAt } from '../scan/records.ts';
import type { Table } from '../table.ts';

/**
 * Where the primary key lacks a partition column, a key may already live in any bucket. Returns the changes in order
 * of `seq`, each in the partition that must take it, with the key's present bucket in `bucket`, or NULL if the key is
 * new there.
 */
export async function followKeys(
  work: Work,
  table: Table,
  changes: Staged,
  live: readonly BucketFiles[],
): Promise<string> {
  const engine = groupedEngine(table);
  const key = columnList(table.primaryKey);
  const movable = table.partitionKey.filter((position) => !table.primaryKey.includes(position));
  const partition = (from: string): string => `row(${movable.map((position) => `${from}.${column(position)}`)})`;
  const stays = `${partition('home')} IS NOT DISTINCT FROM ${partition('change')}`;
  const arrivals = `(SELECT *, rowid AS seq FROM ${changes.table})`;
  // The key, the partition, and whatever orders the key's records.
  const identifying = engine.fieldsNeeded([]).filter((position) => position !== groupField(table));
  const homes = (await findHomes(work, table, changes, live)).table;
  const select = (from: (position: number) => string, rest: string): string =>
    `SELECT ${allFields(table).map((position) => `${from(position)} AS ${column(position)}`)}, ${rest}`;
  const own = (position: number): string => `change.${column(position)}`;

  if (!engine.keepsWholeRecords || engine.picks === 'first') {
    // The partition in which a key first appeared keeps it.
    const firsts = `SELECT ${key}, ${movable.map((p) => `arg_min_null(${column(p)}, seq) AS ${column(p)}`)} FROM ${arrivals} GROUP BY ALL`;
    const kept = (position: number): string =>
      movable.includes(position)
        ? `if(home.bucket IS NULL, earliest.${column(position)}, home.${column(position)})`
        : own(position);
    return `${select(kept, 'change.kind, change.seq, home.bucket')}
      FROM ${arrivals} AS change JOIN (${firsts}) AS earliest USING (${key}) LEFT JOIN ${homes} AS home USING (${key})`;
  }

  // A key moves to the partition of its last change, and what came before that move is void.
  const lasts = await work.stage({
    sql: `SELECT * FROM ${arrivals} WHERE seq IN (SELECT max(seq) FROM ${arrivals} GROUP BY ${key})`,
    types: [],
  });
  const sinceMove =
    lasts.rowCount === changes.rowCount
      ? lasts.table
      : `(SELECT change.* FROM ${arrivals} AS change ANTI JOIN (
           SELECT ${table.primaryKey.map(own)}, change.seq FROM ${arrivals} AS change JOIN ${lasts.table} AS home USING (${key}) WHERE NOT (${stays})
         ) AS void ON ${table.primaryKey.map((p) => `${own(p)} = void.${column(p)}`).join(' AND ')} AND change.seq <= void.seq)`;
  const old = (position: number): string =>
    identifying.includes(position) ? `home.${column(position)}` : own(position);
  return `${select(own, `change.kind, change.seq, if(${stays}, home.bucket, NULL) AS bucket`)}
    FROM ${sinceMove} AS change LEFT JOIN ${homes} AS home USING (${key})
    UNION ALL ${select(old, `${RowKind.delete}::TINYINT, -1, home.bucket`)}
    FROM ${lasts.table} AS change JOIN ${homes} AS home USING (${key}) WHERE NOT (${stays})`;
}

/** For each key that has a row: its identifying fields and its `bucket`. */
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
