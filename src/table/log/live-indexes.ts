import type { IndexEntry, IndexFile } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import type { Table } from '../table.ts';
import { indexEntries } from './manifests.ts';
import { partitionKeyOf } from './partition.ts';

export interface PartitionIndexes {
  readonly bytes: Uint8Array;
  readonly buckets: Map<number, IndexFile[]>;
}

/** By partition key. */
export type LiveIndexes = ReadonlyMap<string, PartitionIndexes>;

const grouped = new WeakMap<readonly IndexEntry[], LiveIndexes>();

export async function liveIndexes(table: Table, snapshot: Snapshot | undefined): Promise<LiveIndexes> {
  const entries = await indexEntries(table, snapshot);
  if (!grouped.has(entries)) grouped.set(entries, group(entries));
  return grouped.get(entries)!;
}

export function indexesAt(indexes: LiveIndexes, place: Pick<IndexEntry, 'partition' | 'bucket'>): readonly IndexFile[] {
  return indexes.get(partitionKeyOf(place.partition))?.buckets.get(place.bucket) ?? [];
}

/** The deletes and adds that lead from one snapshot's index files to another's. */
export async function indexChanges(table: Table, from: Snapshot | undefined, to: Snapshot): Promise<IndexEntry[]> {
  if (from?.indexManifest === to.indexManifest) return [];
  const [before, after] = [await indexEntries(table, from), await indexEntries(table, to)];
  const onlyIn = (these: readonly IndexEntry[], those: readonly IndexEntry[]): IndexEntry[] => {
    const names = new Set(those.map(({ file }) => file.name));
    return these.filter(({ file }) => !names.has(file.name));
  };
  return [
    ...onlyIn(before, after).map((entry): IndexEntry => ({ ...entry, kind: 'delete' })),
    ...onlyIn(after, before),
  ];
}

function group(entries: readonly IndexEntry[]): LiveIndexes {
  const partitions = new Map<string, PartitionIndexes>();
  for (const { kind, partition, bucket, file } of entries) {
    if (kind !== 'add') continue;
    const key = partitionKeyOf(partition);
    if (!partitions.has(key)) partitions.set(key, { bytes: partition, buckets: new Map() });
    const { buckets } = partitions.get(key)!;
    if (!buckets.has(bucket)) buckets.set(bucket, []);
    buckets.get(bucket)!.push(file);
  }
  return partitions;
}
