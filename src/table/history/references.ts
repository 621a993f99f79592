// The files that snapshots need, as absolute paths. Missing metadata throws `MissingMetadata`.
import type { IndexEntry, ManifestEntry } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { liveBuckets } from '../log/live-files.ts';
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
