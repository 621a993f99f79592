// The files that snapshots need, as absolute paths. Missing metadata throws `MissingMetadata`.

import type { IndexEntry, ManifestEntry } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { readAhead } from '../../storage/read-ahead.ts';
import { deltaEntries, liveBuckets } from '../log/live-files.ts';
import { indexEntries, manifestsOf, readManifestList, readManifests } from '../log/manifests.ts';
import { placeOf } from '../log/partition.ts';
import type { Table } from '../table.ts';

/** All that a snapshot needs: its metadata, indexes, live data files and changelog. */
export async function referencedFiles(table: Table, snapshot: Snapshot): Promise<Set<string>> {
  const buckets = await liveBuckets(table, snapshot);
  const data = buckets.flatMap((bucket) =>
    bucket.files.flatMap((file) => table.paths.dataFileWithExtras(bucket, file)),
  );
  return new Set([
    ...(await manifestFiles(table, snapshot)),
    ...(await indexFiles(table, snapshot)),
    ...(await changelogFiles(table, snapshot)),
    ...data,
  ]);
}

/** The base and delta lists with their manifests, the index manifest and the statistics. */
export async function manifestFiles(table: Table, snapshot: Snapshot): Promise<string[]> {
  const { baseManifestList, deltaManifestList, indexManifest = [], statistics } = snapshot;
  const manifests = (await manifestsOf(table, snapshot)).map(({ name }) => name);
  const paths = manifests
    .concat(baseManifestList, deltaManifestList, indexManifest)
    .map((name) => table.paths.manifest(name));
  return statistics === undefined ? paths : [...paths, table.paths.statistics(statistics)];
}

/** Brings a remote snapshot's manifests into memory, so that a walk through the history need not wait for each. */
export async function preload(table: Table, snapshot: Snapshot | undefined): Promise<void> {
  if (!snapshot || !table.context.store.remote) return;
  // The walk meets any failure again, and knows what to make of it.
  await Promise.allSettled([
    readManifestList(table, snapshot, 'base'),
    deltaEntries(table, snapshot),
    indexEntries(table, snapshot),
    changelogFiles(table, snapshot),
  ]);
}

/** In order, with their manifests at hand. Their live files are best asked for in turn, as each builds on the last. */
export function preloaded(table: Table, snapshots: Iterable<Snapshot>): AsyncIterable<Snapshot> {
  return readAhead(table.context.store, snapshots, (snapshot) => preload(table, snapshot).then(() => snapshot));
}

/** Like `preloaded`, by id. Those that have gone are undefined. */
export function walkSnapshots(table: Table, ids: Iterable<number>): AsyncIterable<Snapshot | undefined> {
  return readAhead(table.context.store, ids, async (id) => {
    const snapshot = await table.snapshots.find(id);
    await preload(table, snapshot);
    return snapshot;
  });
}

export async function indexFiles(table: Table, snapshot: Snapshot): Promise<string[]> {
  return (await indexEntries(table, snapshot)).map((entry) => indexPath(table, entry));
}

export function indexPath(table: Table, entry: IndexEntry): string {
  return table.paths.indexFile(placeOf(table, entry), entry.file);
}

/** Empty if they are gone: Java's expiry takes a snapshot's changelog even when a tag keeps the snapshot. */
export async function changelogFiles(table: Table, snapshot: Snapshot): Promise<string[]> {
  const list = snapshot.changelogManifestList;
  if (list === undefined || !(await table.context.store.status(table.paths.manifest(list)))) return [];
  const manifests = await readManifestList(table, snapshot, 'changelog');
  const files = (await readManifests(table, manifests)).flatMap((entry) => entryFiles(table, entry));
  return [...files, ...[...manifests.map(({ name }) => name), list].map((name) => table.paths.manifest(name))];
}

export function entryFiles(table: Table, entry: ManifestEntry): string[] {
  return table.paths.dataFileWithExtras(placeOf(table, entry), entry.file);
}
