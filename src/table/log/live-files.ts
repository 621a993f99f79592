import { ALWAYS, type Predicate, restrictTo } from '../../expr/predicate.ts';
import type { DataFile, EntryKind, IndexFile, ManifestEntry } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { unsupported } from '../../types/errors.ts';
import type { Linked } from '../scan/link.ts';
import type { Table } from '../table.ts';
import type { FileSet } from './file-set.ts';
import { type LiveIndexes, liveIndexes } from './live-indexes.ts';
import { type Selection, withLiveFiles } from './live-state.ts';
import { readManifestList, readManifests } from './manifests.ts';
import { decodePartition, type Partition, partitionMatches, partitionOf } from './partition.ts';

export { type Partition, partitionOf };

export interface BucketFiles extends Linked {
  readonly partition: Partition;
  readonly bucket: number;
  readonly totalBuckets: number;
  /** In creation order. There may be none, as a hash index outlives its bucket's rows. */
  readonly files: readonly DataFile[];
  readonly indexes: readonly IndexFile[];
}

/**
 * The buckets of the partitions that may match a filter, in creation order, or of the given partitions, in their
 * order. Within a partition, bucket numbers rise.
 */
export async function liveBuckets(
  table: Table,
  snapshot: Snapshot | undefined,
  selection: Selection = ALWAYS,
): Promise<BucketFiles[]> {
  const indexes = await liveIndexes(table, snapshot);
  return withLiveFiles(table, snapshot, selection, (files) => {
    const partitions = 'kind' in selection ? matching(table, files, indexes, selection) : selection;
    return partitions.flatMap((partition) => {
      const withFiles = files.partitions.get(partition.key)?.buckets;
      const withIndexes = indexes.get(partition.key)?.buckets;
      const numbers = [...new Set([...(withFiles?.keys() ?? []), ...(withIndexes?.keys() ?? [])])];
      return numbers
        .sort((left, right) => left - right)
        .map((bucket) => ({
          partition,
          bucket,
          totalBuckets: withFiles?.get(bucket)?.totalBuckets ?? table.bucketCount,
          files: withFiles?.get(bucket)?.files ?? [],
          indexes: withIndexes?.get(bucket) ?? [],
        }));
    });
  });
}

function matching(table: Table, files: FileSet, indexes: LiveIndexes, filter: Predicate): Partition[] {
  const partitions = Array.from(files.partitions.values(), (live) => live.partition);
  for (const [key, { bytes }] of indexes)
    if (!files.partitions.has(key)) partitions.push(decodePartition(table, bytes));
  const onPartitions = restrictTo(filter, table.partitionKey);
  return partitions.filter((partition) => partitionMatches(table, partition, onPartitions));
}

export function entryOf(
  kind: EntryKind,
  { partition, bucket, totalBuckets }: Pick<BucketFiles, 'partition' | 'bucket' | 'totalBuckets'>,
  file: DataFile,
): ManifestEntry {
  return { kind, partition: partition.bytes, bucket, totalBuckets, file };
}

/** The files that this one commit added and deleted. */
export async function deltaEntries(table: Table, snapshot: Snapshot): Promise<ManifestEntry[]> {
  return readManifests(table, await readManifestList(table, snapshot, 'delta'));
}

export async function changelogEntries(table: Table, snapshot: Snapshot): Promise<ManifestEntry[]> {
  const entries = await readManifests(table, await readManifestList(table, snapshot, 'changelog'));
  if (entries.some(({ file }) => file.name.startsWith('compacted-changelog-'))) {
    throw unsupported(`the changelog of table ${table.name}, which was written with 'precommit-compact',`, {
      remedy: 'stream the table with Paimon itself, or turn that option off and start later',
    });
  }
  return entries;
}
