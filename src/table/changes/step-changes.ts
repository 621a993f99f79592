// The changes that some commits give a stream, in the form that its reader needs.

import type { Work } from '../../engine/work.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import { types } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { hidesLevel0 } from '../compact/options.ts';
import { mergeEngineOf } from '../merge/engines.ts';
import { mergeOptions } from '../merge/options.ts';
import { IS_ROW, type PlacedFile, unionAll } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { appendedFiles, commitChanges, isRoutine, spanChanges } from './commit-changes.ts';
import type { FollowedRead } from './followed-read.ts';
import { changeColumns, overwriteOption, recordsOf, storedChanges, storedFiles, storedFormOf } from './stored.ts';

export interface ChangeForm {
  /**
   * - `stored`: the records that Paimon's own streams read.
   * - `upserts`: each key's new row or its deletion, in order.
   * - `exact`: the true changes, with old rows.
   * - `inserts`: new rows. A commit that takes any away fails the stream.
   */
  readonly records: 'stored' | 'upserts' | 'exact' | 'inserts';
  /** The rows are only shown, so overwrites are treated as in Flink, and no two commits are netted. */
  readonly shown: boolean;
}

/** Each record that is written is its key's whole row from then on. */
export function storesUpserts(table: Table): boolean {
  const { options } = table;
  return (
    table.primaryKey.length > 0 &&
    mergeEngineOf(table).picks === 'last' &&
    table.bucketMode !== 'cross-partition' &&
    !hidesLevel0(options) &&
    !mergeOptions.ignoreDelete.read(options) &&
    !('record-level.expire-time' in options)
  );
}

/** A job follows overwrites unless it is told otherwise, and always if it must take back what it has seen. */
export function skipsOverwrites(table: Table, { records, shown }: ChangeForm): boolean {
  const option = overwriteOption(table);
  return !option.read(table.options) && (shown || (records !== 'exact' && option.isSet(table.options)));
}

/**
 * A query with the fields of the read's extent and `kind`; undefined if nothing changed. The commits follow `previous`,
 * and are routine ones unless there is only one.
 */
export async function stepChanges(
  work: Work,
  followed: FollowedRead,
  form: ChangeForm,
  previous: Snapshot | undefined,
  commits: readonly Snapshot[],
): Promise<string | undefined> {
  const { table, extent } = followed;
  const { fields, filter } = extent;
  const { records } = form;
  const first = commits[0]!;
  const keyed = table.primaryKey.length > 0;
  const routine = isRoutine(table, first);
  if (first.commitKind === 'OVERWRITE') {
    if (skipsOverwrites(table, form)) return undefined;
    const asInPaimon = overwriteOption(table).read(table.options) && (records === 'stored' || !keyed);
    if (asInPaimon) return storedChanges(work, table, first, extent);
  }
  const asStored = records === 'stored' || (!keyed && skipsOverwrites(table, form));
  if (routine && (asStored || (records === 'upserts' && storesUpserts(table)))) {
    const stored = records === 'stored' ? storedFormOf(table) : 'delta';
    const files = await Promise.all(commits.map((snapshot) => storedFiles(table, snapshot, stored, filter)));
    const sql = await recordsOf(work, table, files.flat(), fields);
    // A -U that is stored as a key's last record deletes its row.
    const kind = `CAST(if(kind = ${RowKind.updateBefore}, ${RowKind.delete}, kind) AS TINYINT)`;
    return sql && records === 'upserts' ? `SELECT * REPLACE (${kind} AS kind) FROM (${sql})` : sql;
  }

  const checked = async (sql: string | undefined, snapshot: Snapshot): Promise<string | undefined> =>
    sql && records === 'inserts' ? onlyInserts(work, table, sql, snapshot) : sql;
  if (keyed && routine && (previous || first.id === 1))
    return withoutOldRows(await spanChanges(work, table, previous, commits, extent), form);
  const parts: (string | undefined)[] = [];
  let files: PlacedFile[] = [];
  const additions = await overlapped(table.context.store, commits, (one) => appendedFiles(table, one, filter));
  for (const [i, snapshot] of commits.entries()) {
    const appended = additions[i];
    if (appended) files = files.concat(appended);
    else {
      parts.push(await recordsOf(work, table, files, fields));
      parts.push(await checked(await commitChanges(work, table, snapshot, extent), snapshot));
      files = [];
    }
  }
  parts.push(await recordsOf(work, table, files, fields));
  const found = parts.flatMap((part) => (part ? `SELECT ${changeColumns(fields)} FROM (${part})` : []));
  return found.length > 0 ? withoutOldRows(unionAll(found), form) : undefined;
}

function withoutOldRows(sql: string | undefined, { records }: ChangeForm): string | undefined {
  return sql && records === 'upserts' ? `SELECT * FROM (${sql}) WHERE kind <> ${RowKind.updateBefore}` : sql;
}

async function onlyInserts(work: Work, table: Table, changes: string, snapshot: Snapshot): Promise<string> {
  const { sql } = await work.stage({ sql: changes, types: [] });
  const [[removed]] = (await work.rows(`SELECT count(*) FROM (${sql}) WHERE NOT ${IS_ROW}`, [types.bigint])) as [
    [bigint],
  ];
  if (removed === 0n) return sql;
  throw invalid(
    `snapshot ${snapshot.id} of table ${table.name} removes ${removed === 1n ? 'a row' : `${removed} rows`}, but the job reads the table as inserts and cannot take rows back; empty the job's sinks and run it with --fresh, or set '${overwriteOption(table).key}' = 'false' on the table to pass over such commits`,
  );
}
