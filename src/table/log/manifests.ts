// Reads manifests and their lists. Their names are never reused, so a cache by path cannot go stale.
import { decodeIndexManifest } from '../../format/index-manifest-codec.ts';
import type { IndexEntry, ManifestEntry, ManifestFile } from '../../format/manifest.ts';
import { decodeManifest, decodeManifestList } from '../../format/manifest-codec.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { readAhead } from '../../storage/read-ahead.ts';
import { allDone } from '../../types/all-done.ts';
import { corrupt, LochanError } from '../../types/errors.ts';
import type { Table } from '../table.ts';
import { storeCache } from './caches.ts';

/** Expiry or a rollback may have just taken the file, so callers that can start again look for this. */
export class MissingMetadata extends LochanError {
  constructor(path: string) {
    super('corrupt', `${path} is missing; unless its snapshot has just expired, restore it from a backup`);
  }
}

const decoded = storeCache<readonly unknown[]>(30_000, (records) => records.length);

/** Spares a reader of this process from decoding what it has just written. */
export function rememberRecords(table: Table, name: string, records: readonly unknown[]): void {
  decoded(table).set(table.paths.manifest(name), records);
}

async function readRecords<T>(
  table: Table,
  name: string,
  size: number | undefined,
  decode: (bytes: Uint8Array, path: string) => T[],
): Promise<readonly T[]> {
  const path = table.paths.manifest(name);
  const known = decoded(table).get(path);
  if (known) return known as readonly T[];
  const bytes = await table.context.store.read(path);
  if (!bytes) throw new MissingMetadata(path);
  // An Avro file that is cut between blocks is well-formed.
  if (bytes.length < (size ?? 0)) {
    throw corrupt(`${path} is damaged: it has ${bytes.length} of ${size} bytes; restore it from a backup`);
  }
  const records = decode(bytes, path);
  rememberRecords(table, name, records);
  return records;
}

type ListKind = 'base' | 'delta' | 'changelog';

export async function readManifestList(
  table: Table,
  snapshot: Snapshot,
  kind: ListKind,
): Promise<readonly ManifestFile[]> {
  const name = snapshot[`${kind}ManifestList`];
  return name === undefined ? [] : readRecords(table, name, snapshot[`${kind}ManifestListSize`], decodeManifestList);
}

/** The manifests that together give the snapshot's live files, oldest first. */
export async function manifestsOf(table: Table, snapshot: Snapshot | undefined): Promise<ManifestFile[]> {
  if (!snapshot) return [];
  return (
    await allDone([readManifestList(table, snapshot, 'base'), readManifestList(table, snapshot, 'delta')])
  ).flat();
}

export function readManifest(table: Table, manifest: ManifestFile): Promise<readonly ManifestEntry[]> {
  return readRecords(table, manifest.name, manifest.size, decodeManifest);
}

export function eachManifest(
  table: Table,
  manifests: readonly ManifestFile[],
): AsyncIterable<readonly ManifestEntry[]> {
  return readAhead(table.context.store, manifests, (manifest) => readManifest(table, manifest));
}

export async function readManifests(table: Table, manifests: readonly ManifestFile[]): Promise<ManifestEntry[]> {
  const lists: (readonly ManifestEntry[])[] = [];
  for await (const entries of eachManifest(table, manifests)) lists.push(entries);
  return lists.flat();
}

export function entryCount(manifests: readonly ManifestFile[]): number {
  return manifests.reduce((sum, manifest) => sum + manifest.addedFiles + manifest.deletedFiles, 0);
}

const NO_INDEXES: readonly IndexEntry[] = [];

/** All live index files. */
export async function indexEntries(table: Table, snapshot: Snapshot | undefined): Promise<readonly IndexEntry[]> {
  const name = snapshot?.indexManifest;
  return name === undefined ? NO_INDEXES : readRecords(table, name, undefined, decodeIndexManifest);
}
