// What commits did to a table's rows, at a cost that follows what they wrote.

import type { Work } from '../../engine/work.ts';
import { ALWAYS, type Predicate, restrictTo } from '../../expr/predicate.ts';
import type { ManifestEntry } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { readAhead } from '../../storage/read-ahead.ts';
import { deletionVectorOptions, hidesLevel0 } from '../compact/options.ts';
import { deltaEntries } from '../log/live-files.ts';
import { bucketKeyOf, type Partition, partitionMatches, placeOf } from '../log/partition.ts';
import { groupedEngine } from '../scan/merged.ts';
import { allFields, type PlacedFile, rowCountOf } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { withoutColumnUpdates } from '../tracking/new-rows.ts';
import { commitDifferences, type Difference, differencesBetween } from './differences.ts';
import { changedRows } from './row-changes.ts';
import { addedFiles, recordsOf } from './stored.ts';

/** The part of a table whose changes are wanted. */
export interface Extent {
  /** Rising positions, among them those of the primary key. A change to other fields alone gives nothing. */
  readonly fields: readonly number[];
  /** Partitions that fail it are left out. */
  readonly filter: Predicate;
}

/** What one commit did, as `changedRows` gives it; undefined if nothing. */
export async function commitChanges(
  work: Work,
  table: Table,
  snapshot: Snapshot,
  extent: Extent = { fields: allFields(table), filter: ALWAYS },
): Promise<string | undefined> {
  if (snapshot.commitKind === 'ANALYZE') return undefined;
  const { fields, filter } = extent;
  const appended = await appendedFiles(table, snapshot, filter);
  if (appended) return recordsOf(work, table, appended, fields);
  const compacts = snapshot.commitKind === 'COMPACT' && isRoutine(table, snapshot);
  const keyed = table.primaryKey.length > 0;
  if (compacts) {
    const previous = await table.snapshots.find(snapshot.id - 1);
    if (previous && keyed) return spanChanges(work, table, previous, [snapshot], extent);
    if (!previous && !(keyed && hidesLevel0(table.options))) return undefined;
  }
  const differences = await commitDifferences(table, snapshot, filter);
  // Spark's DELETE and UPDATE remove files in what they call a compaction.
  if (compacts && differences.every(keepsRowCount)) return undefined;
  return changedRows(work, table, differences, { fields });
}

/** For a table without a primary key, the files of new rows; undefined if the commit may have removed any row. */
export async function appendedFiles(
  table: Table,
  snapshot: Snapshot,
  filter: Predicate,
): Promise<PlacedFile[] | undefined> {
  if (table.primaryKey.length > 0 || deletionVectorOptions.enabled.read(table.options)) return undefined;
  const entries = await deltaEntries(table, snapshot);
  if (snapshot.commitKind !== 'COMPACT') {
    const added = (await withoutColumnUpdates(table, snapshot, entries)).filter(({ kind }) => kind === 'add');
    return added.length === entries.length ? addedFiles(table, entries, filter) : undefined;
  }
  const growth = entries.reduce((sum, { kind, file }) => sum + (kind === 'add' ? file.rowCount : -file.rowCount), 0);
  return growth === 0 ? [] : undefined;
}

/** It writes records or merges them, so the keys that it can change are known from its files. */
export function isRoutine(table: Table, { commitKind }: Snapshot): boolean {
  return commitKind === 'COMPACT' ? !('record-level.expire-time' in table.options) : commitKind !== 'OVERWRITE';
}

/** The net effect on a primary-key table of the routine commits that follow `from`; undefined if nothing. */
export async function spanChanges(
  work: Work,
  table: Table,
  from: Snapshot | undefined,
  commits: readonly Snapshot[],
  { fields, filter }: Extent,
): Promise<string | undefined> {
  const onPartitions = restrictTo(filter, table.partitionKey);
  const suspects = new Map<string, Map<string, PlacedFile>>();
  const partitions = new Map<string, Partition>();
  const suspectsOf = async (one: Snapshot): Promise<ManifestEntry[]> =>
    suspectsIn(table, one, await deltaEntries(table, one));
  for await (const entries of readAhead(table.context.store, commits, suspectsOf)) {
    for (const entry of entries) {
      const bucket = placeOf(table, entry);
      if (!partitionMatches(table, bucket.partition, onPartitions)) continue;
      partitions.set(bucket.partition.key, bucket.partition);
      const key = bucketKeyOf(entry);
      suspects.set(key, (suspects.get(key) ?? new Map()).set(entry.file.name, { bucket, file: entry.file }));
    }
  }
  if (suspects.size === 0) return undefined;
  const differences = await differencesBetween(table, from, commits.at(-1)!, [...partitions.values()]);
  return changedRows(work, table, differences, {
    fields,
    suspects({ after: { bucket }, group }) {
      const files = suspects.get(bucketKeyOf({ partition: bucket.partition.bytes, bucket: bucket.bucket }));
      return Array.from(files?.values() ?? [], (placed) => ({ ...placed, group }));
    },
  });
}

/** The files that hold every key whose row the commit may have changed. */
function suspectsIn(table: Table, { commitKind }: Snapshot, entries: readonly ManifestEntry[]): ManifestEntry[] {
  // There, rows are first seen when they leave level 0.
  const hides = hidesLevel0(table.options);
  if (commitKind !== 'COMPACT') return entries.filter(({ file }) => !hides || file.level > 0);
  const removed = entries.filter(({ kind }) => kind !== 'add');
  if (hides) return removed.filter(({ file }) => file.level === 0);
  if (groupedEngine(table).keepsWholeRecords) return [];
  // Merging some of a key's records ahead of the others can change the result, but only where two records meet.
  const oldest = new Map<string, number>();
  for (const entry of removed)
    oldest.set(bucketKeyOf(entry), Math.max(oldest.get(bucketKeyOf(entry)) ?? 1, entry.file.level));
  return removed.filter((entry) => entry.file.level < oldest.get(bucketKeyOf(entry))!);
}

function keepsRowCount({ removed, added, marked }: Difference): boolean {
  const live = (files: readonly PlacedFile[]): number =>
    files.reduce((count, { deleted }) => count - (deleted?.length ?? 0), rowCountOf(files));
  return marked.length === 0 && live(removed) === live(added);
}
