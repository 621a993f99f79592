// Whether what has happened since a change was worked out bears on it.

import type { IndexEntry, ManifestEntry } from '../../format/manifest.ts';
import type { TableSchema } from '../../format/schema.ts';
import { type CommitKind, type Snapshot, sameSnapshot } from '../../format/snapshot.ts';
import { readAhead } from '../../storage/read-ahead.ts';
import { typeName } from '../../types/data-type.ts';
import { invalid, type LochanError } from '../../types/errors.ts';
import { deltaEntries } from '../log/live-files.ts';
import { indexChanges } from '../log/live-indexes.ts';
import { isInLog } from '../log/live-state.ts';
import { decodePartition, partitionKeyOf, partitionMatches } from '../log/partition.ts';
import { idsBetween } from '../log/snapshot-log.ts';
import { outdatedShards } from '../search/shards.ts';
import { type Table, wasDropped } from '../table.ts';
import { type Change, type Conflict, TOKEN_PROPERTY } from './change.ts';

/** The snapshot that an earlier try of a change with an identity made. Throws if the history cannot tell. */
export async function findOwnCommit(
  table: Table,
  { base, identity }: Pick<Change, 'base' | 'identity'>,
  latest: Snapshot | undefined,
): Promise<Snapshot | undefined> {
  if (!identity || sameSnapshot(base, latest) || (await wasDropped(table))) return undefined;
  const newestFirst = [...idsBetween((base?.id ?? 0) + 1, latest?.id ?? 0)].reverse();
  for await (const snapshot of readAhead(table.context.store, newestFirst, (id) => table.snapshots.find(id))) {
    if (!snapshot) throw historyLost(table);
    if (snapshot.properties?.[TOKEN_PROPERTY] === identity.token) return snapshot;
  }
  if (base && !(await isInLog(table, base))) throw historyLost(table);
  return undefined;
}

function historyLost(table: Table): LochanError {
  return invalid(
    `cannot tell whether the job's last commit reached table ${table.name}: the snapshots of that time were expired, rolled back or dropped; empty the table and run the job with --fresh`,
  );
}

export function findReadConflict(
  table: Table,
  { base, read }: Pick<Change, 'base' | 'read'>,
  latest: Snapshot | undefined,
): Promise<Conflict | undefined> {
  const wasRead = read && ((partition: Uint8Array) => partitionMatches(table, decodePartition(table, partition), read));
  return findChangeSince(table, base, latest, ['APPEND', 'OVERWRITE'], wasRead && inAny(wasRead));
}

/** A write finds its keys' dynamic buckets in the hash index, which an overwrite starts anew. */
export function findPlacementConflict(
  table: Table,
  change: Change,
  latest: Snapshot | undefined,
): Promise<Conflict | undefined> {
  const isPlaced = change.kind === 'APPEND' && table.bucketMode === 'dynamic';
  const written = new Set(isPlaced ? change.files.map(({ partition }) => partitionKeyOf(partition)) : []);
  const wasWritten = (partition: Uint8Array): boolean => written.has(partitionKeyOf(partition));
  return findChangeSince(table, change.base, latest, ['OVERWRITE'], isPlaced ? inAny(wasWritten) : undefined);
}

/** A new global index holds old values if its column has been updated since. Other writes leave it right. */
export function findIndexedUpdate(
  table: Table,
  { base, indexes = [] }: Change,
  latest: Snapshot | undefined,
): Promise<Conflict | undefined> {
  const outdates: Matters = (files) => outdatedShards(table, files, indexes).length > 0;
  const builds = indexes.some(({ kind, file }) => kind === 'add' && file.global);
  return findChangeSince(table, base, latest, ['APPEND', 'OVERWRITE'], builds ? outdates : undefined);
}

type Matters = (files: readonly ManifestEntry[], indexes: readonly IndexEntry[]) => boolean;

/** A global index changes no row. */
function inAny(test: (partition: Uint8Array) => boolean): Matters {
  return (files, indexes) =>
    [...files, ...indexes.filter(({ file }) => !file.global)].some(({ partition }) => test(partition));
}

async function findChangeSince(
  table: Table,
  base: Snapshot | undefined,
  latest: Snapshot | undefined,
  kinds: readonly CommitKind[],
  matters: Matters | undefined,
): Promise<Conflict | undefined> {
  if (!matters || sameSnapshot(base, latest)) return undefined;
  const unknown: Conflict = { reason: 'read', message: 'the snapshot that was read has expired or been rolled back' };
  if (!latest || (base && !(await isInLog(table, base)))) return unknown;

  let previous = base;
  const ids = idsBetween((base?.id ?? 0) + 1, latest.id);
  for await (const next of readAhead(table.context.store, ids, (id) => table.snapshots.find(id))) {
    if (!next) return unknown;
    if (kinds.includes(next.commitKind)) {
      if (matters(await deltaEntries(table, next), await indexChanges(table, previous, next)))
        return { reason: 'read', message: `snapshot ${next.id} changed rows that were read` };
    }
    previous = next;
  }
  return undefined;
}

/** The options by which files are placed or understood. Most can change only while a table is empty. */
const LAYOUT_OPTIONS = [
  'bucket',
  'bucket-key',
  'bucket-function.type',
  'merge-engine',
  'sequence.field',
  'deletion-vectors.enabled',
  'row-tracking.enabled',
  'data-evolution.enabled',
  'partition.default-name',
  'partition.legacy-name',
  'data-file.path-directory',
  'index-file-in-data-file-dir',
];

/** `newest` is undefined if the table is gone. */
export async function findSchemaConflict(
  table: Table,
  { files }: Change,
  newest: TableSchema | undefined,
): Promise<Conflict | undefined> {
  const { schema } = table;
  const stored = newest?.id === schema.id ? newest : await table.schemas.find(schema.id);
  if (!newest || stored?.timeMillis !== schema.timeMillis) {
    return { reason: 'schema', message: 'the table has been dropped or replaced' };
  }
  if (newest.id === schema.id) return undefined;
  if (files.some(({ file }) => file.schemaId > schema.id) && files.some(({ kind }) => kind === 'add')) {
    return { reason: 'schema', message: 'it rewrites rows that have newer columns' };
  }
  if (keyLayout(newest) !== keyLayout(schema)) return { reason: 'schema', message: 'the key columns have changed' };
  const changed = LAYOUT_OPTIONS.find((key) => newest.options[key] !== schema.options[key]);
  return changed === undefined ? undefined : { reason: 'schema', message: `the option '${changed}' has changed` };
}

function keyLayout({ fields, primaryKeys, partitionKeys, options }: TableSchema): string {
  const describe = (name: string): string => {
    const field = fields.find((candidate) => candidate.name === name.trim());
    return field ? `${field.id} ${typeName(field.type)}` : name;
  };
  const keys = [primaryKeys, partitionKeys, options['bucket-key']?.split(',') ?? []];
  return JSON.stringify([partitionKeys, keys.map((names) => names.map(describe))]);
}
