import type { ManifestEntry } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { liveBuckets } from '../log/live-files.ts';
import type { Table } from '../table.ts';
import { splitsColumns } from './options.ts';
import { endOf } from './ranges.ts';

/** Those of a commit's entries that do not add columns to earlier rows, which Paimon does in what it calls an append. */
export async function withoutColumnUpdates(
  table: Table,
  snapshot: Snapshot,
  entries: readonly ManifestEntry[],
): Promise<readonly ManifestEntry[]> {
  if (!splitsColumns(table)) return entries;
  const first = await firstNewRowId(table, snapshot, entries);
  return entries.filter(({ kind, file }) => kind !== 'add' || file.firstRowId! >= first);
}

async function firstNewRowId(table: Table, snapshot: Snapshot, entries: readonly ManifestEntry[]): Promise<number> {
  const previous = await table.snapshots.find(snapshot.id - 1);
  if (previous) return Number(previous.nextRowId ?? 0);
  const added = new Set(entries.map(({ file }) => file.name));
  const files = (await liveBuckets(table, snapshot)).flatMap((bucket) => bucket.files);
  return files.reduce((end, file) => (added.has(file.name) ? end : Math.max(end, endOf(file))), 0);
}
