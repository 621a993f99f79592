import { encodeDeletionVectors } from '../../format/deletion-vector.ts';
import { type DataFile, fileIdentity, type IndexEntry, IndexType, type ManifestEntry } from '../../format/manifest.ts';
import { allDone } from '../../types/all-done.ts';
import { deletionVectorOptions } from '../compact/options.ts';
import { type BucketFiles, entryOf } from '../log/live-files.ts';
import { rememberVectors, vectorIndexesOf } from '../scan/deletion-vectors.ts';
import type { PlacedFile } from '../scan/records.ts';
import { partsOf } from '../tracking/ranges.ts';
import type { Draft } from './draft.ts';

/** All files of one bucket, as they are and as they are to be. */
export interface Revision {
  readonly bucket: BucketFiles;
  readonly before: readonly PlacedFile[];
  after: readonly PlacedFile[];
}

/** The entries that carry out the revisions. Writes the deletion vectors of the buckets in which they have changed. */
export async function entriesOf(
  draft: Draft,
  revisions: readonly Revision[],
): Promise<{ files: ManifestEntry[]; indexes: IndexEntry[] }> {
  const indexes = await allDone(revisions.map((revision) => vectorEntries(draft, revision)));
  return { files: revisions.flatMap(fileEntries), indexes: indexes.flat() };
}

function fileEntries({ bucket, before, after }: Revision): ManifestEntry[] {
  const onlyIn = (files: readonly PlacedFile[], others: readonly PlacedFile[]): DataFile[] => {
    const known = new Set(others.flatMap(partsOf).map(fileIdentity));
    return files.flatMap(partsOf).filter((file) => !known.has(fileIdentity(file)));
  };
  return [
    ...onlyIn(before, after).map((file) => entryOf('delete', bucket, file)),
    ...onlyIn(after, before).map((file) => entryOf('add', bucket, file)),
  ];
}

async function vectorEntries(draft: Draft, { bucket, before, after }: Revision): Promise<IndexEntry[]> {
  const vectorsOf = (files: readonly PlacedFile[]): Map<string, Uint32Array> =>
    new Map(files.flatMap(({ file, deleted }) => (deleted ? [[file.name, deleted]] : [])));
  const [old, vectors] = [vectorsOf(before), vectorsOf(after)];
  if (old.size === vectors.size && [...vectors].every(([name, deleted]) => old.get(name) === deleted)) return [];
  const place = { partition: bucket.partition.bytes, bucket: bucket.bucket };
  const entries = vectorIndexesOf(bucket).map((file): IndexEntry => ({ kind: 'delete', ...place, file }));
  if (vectors.size === 0) return entries;
  const { table } = draft;
  const encoded = await encodeDeletionVectors(vectors, deletionVectorOptions.bitmap64.read(table.options) ? 64 : 32);
  const details = { type: IndexType.deletionVectors, rowCount: vectors.size, vectors: encoded.vectors };
  const file = await draft.writeIndex(bucket, encoded.bytes, details);
  rememberVectors(table.paths.indexFile(bucket, file), vectors);
  return [...entries, { kind: 'add', ...place, file }];
}
