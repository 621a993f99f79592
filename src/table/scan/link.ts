import { groupBy } from '../../types/group-by.ts';
import type { Partition } from '../log/partition.ts';
import type { Table } from '../table.ts';

/** Marks a bucket that a chain table reads as part of another partition, together with buckets of other partitions. */
export interface BucketLink {
  /** The branch that holds its files, whose schema ids they name. */
  readonly table: Table;
  /** The partition that its rows show. */
  readonly partition: Partition;
  /** Sequence numbers count within a bucket, so records of a higher rank come after all those of a lower. */
  readonly rank: number;
  /** Equal for the buckets that merge with one another. */
  readonly unit: string;
}

export interface Linked {
  readonly link?: BucketLink | undefined;
}

/** Above any sequence number. */
export const RANK_STRIDE = 2n ** 44n;

/** The buckets in sets that merge. One without a link is alone. */
export function mergeUnits<Bucket extends Linked>(buckets: readonly Bucket[]): Bucket[][] {
  return [...groupBy(buckets, (bucket) => bucket.link?.unit ?? bucket).values()];
}
