import { type DataFile, fileIdentity, type ManifestEntry } from '../../format/manifest.ts';
import { corrupt } from '../../types/errors.ts';
import type { Table } from '../table.ts';
import { decodePartition, type Partition, partitionKeyOf } from './partition.ts';

export class LiveBucket {
  private readonly byIdentity = new Map<string, DataFile>();
  private listed: readonly DataFile[] | undefined;

  constructor(public totalBuckets: number) {}

  get size(): number {
    return this.byIdentity.size;
  }

  /** In creation order. The array never changes afterwards. */
  get files(): readonly DataFile[] {
    this.listed ??= [...this.byIdentity.values()];
    return this.listed;
  }

  has(file: DataFile): boolean {
    return this.byIdentity.has(fileIdentity(file));
  }

  apply({ kind, file, totalBuckets }: ManifestEntry): void {
    this.listed = undefined;
    if (kind === 'delete') {
      this.byIdentity.delete(fileIdentity(file));
    } else {
      this.byIdentity.set(fileIdentity(file), file);
      this.totalBuckets = totalBuckets;
    }
  }
}

export interface LivePartition {
  readonly partition: Partition;
  /** None is empty. */
  readonly buckets: Map<number, LiveBucket>;
}

/** Live files by partition and bucket, changed in place so that a commit costs only its own entries. */
export class FileSet {
  /** By key, in creation order. None is empty. */
  readonly partitions = new Map<string, LivePartition>();
  fileCount = 0;

  /** Applies the entries of one manifest or of one commit. */
  apply(table: Table, entries: readonly ManifestEntry[]): void {
    const shrunk = new Set<LivePartition>();
    for (const entry of entries) {
      const live = this.partitionFor(table, entry.partition);
      if (!live.buckets.has(entry.bucket)) live.buckets.set(entry.bucket, new LiveBucket(entry.totalBuckets));
      const bucket = live.buckets.get(entry.bucket)!;
      const before = bucket.size;
      bucket.apply(entry);
      if (entry.kind === 'add' && bucket.size === before) {
        throw corrupt(`the manifests of ${table.path} add ${entry.file.name} twice; roll the table back`);
      }
      this.fileCount += bucket.size - before;
      if (entry.kind === 'delete') shrunk.add(live);
    }
    // Only now, so that a partition keeps its place when its files are replaced.
    for (const { partition, buckets } of shrunk) {
      for (const [number, bucket] of buckets) if (bucket.size === 0) buckets.delete(number);
      if (buckets.size === 0) this.partitions.delete(partition.key);
    }
  }

  bucketOf(entry: { readonly partition: Uint8Array; readonly bucket: number }): LiveBucket | undefined {
    return this.partitions.get(partitionKeyOf(entry.partition))?.buckets.get(entry.bucket);
  }

  private partitionFor(table: Table, bytes: Uint8Array): LivePartition {
    const key = partitionKeyOf(bytes);
    let live = this.partitions.get(key);
    if (!live) {
      live = { partition: decodePartition(table, bytes), buckets: new Map() };
      this.partitions.set(key, live);
    }
    return live;
  }
}
