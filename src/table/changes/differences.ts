// Which files differ between two snapshots, bucket by bucket.

import { ALWAYS, type Predicate } from '../../expr/predicate.ts';
import type { DataFile, ManifestEntry } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { invalid } from '../../types/errors.ts';
import { deletionVectorOptions, hidesLevel0 } from '../compact/options.ts';
import { type BucketFiles, deltaEntries, liveBuckets, type Partition } from '../log/live-files.ts';
import { indexChanges } from '../log/live-indexes.ts';
import { bucketKeyOf, decodePartition, partitionKeyOf, partitionMatches } from '../log/partition.ts';
import { placeFiles, vectorIndexesOf } from '../scan/deletion-vectors.ts';
import type { PlacedFile } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { partsOf } from '../tracking/ranges.ts';

/** A bucket at one snapshot, with only the files that a batch read sees. */
export interface Side {
  readonly bucket: BucketFiles;
  readonly files: readonly PlacedFile[];
}

/** A bucket in which something differs. */
export interface Difference {
  /** Its position in the list of differences, which its files have as their group. */
  readonly group: number;
  readonly before: Side;
  readonly after: Side;
  readonly removed: readonly PlacedFile[];
  readonly added: readonly PlacedFile[];
  /** Files on both sides, each with the positions that only its later deletion vector marks. */
  readonly marked: readonly { readonly placed: PlacedFile; readonly positions: Uint32Array }[];
}

export async function differencesBetween(
  table: Table,
  from: Snapshot | undefined,
  to: Snapshot,
  selection: Predicate | Partition[],
): Promise<Difference[]> {
  const before = await liveBuckets(table, from, selection);
  return compare(table, before, await liveBuckets(table, to, selection));
}

/** Between a snapshot and the one before it. The cost follows the partitions that the commit touched. */
export async function commitDifferences(
  table: Table,
  snapshot: Snapshot,
  filter: Predicate = ALWAYS,
): Promise<Difference[]> {
  const entries = await deltaEntries(table, snapshot);
  const previous = await table.snapshots.find(snapshot.id - 1);
  const reindexed =
    previous && deletionVectorOptions.enabled.read(table.options)
      ? (await indexChanges(table, previous, snapshot)).filter(({ file }) => file.vectors)
      : [];
  const touched = new Map([...entries, ...reindexed].map(({ partition }) => [partitionKeyOf(partition), partition]));
  const partitions = Array.from(touched.values(), (bytes) => decodePartition(table, bytes)).filter((partition) =>
    partitionMatches(table, partition, filter),
  );
  const onlyAdds =
    snapshot.commitKind === 'APPEND' && reindexed.length === 0 && entries.every(({ kind }) => kind === 'add');
  if (onlyAdds) {
    const after = await liveBuckets(table, snapshot, partitions);
    return compare(table, without(after, entries), after);
  }
  if (!previous && snapshot.id > 1) {
    throw invalid(
      `the changes of snapshot ${snapshot.id} of table ${table.name} cannot be read, as the snapshot before it has expired; start later, or from the table's rows`,
    );
  }
  return differencesBetween(table, previous, snapshot, partitions);
}

function without(buckets: readonly BucketFiles[], entries: readonly ManifestEntry[]): BucketFiles[] {
  const names = new Set(entries.map(({ file }) => file.name));
  return buckets.map((bucket) => ({ ...bucket, files: bucket.files.filter(({ name }) => !names.has(name)) }));
}

async function compare(
  table: Table,
  before: readonly BucketFiles[],
  after: readonly BucketFiles[],
): Promise<Difference[]> {
  const keyOf = ({ partition, bucket }: BucketFiles): string => bucketKeyOf({ partition: partition.bytes, bucket });
  const emptied = (bucket: BucketFiles): BucketFiles => ({ ...bucket, files: [], indexes: [] });
  const pairs = new Map(before.map((bucket) => [keyOf(bucket), [bucket, emptied(bucket)] as const]));
  for (const bucket of after) pairs.set(keyOf(bucket), [pairs.get(keyOf(bucket))?.[0] ?? emptied(bucket), bucket]);
  const isSeen =
    table.primaryKey.length > 0 && hidesLevel0(table.options) ? (file: DataFile) => file.level > 0 : () => true;
  const contents = (bucket: BucketFiles): string =>
    [...bucket.files.filter(isSeen), ...vectorIndexesOf(bucket)]
      .map(({ name }) => name)
      .sort()
      .join('/');
  const differing = [...pairs.values()].filter(([old, current]) => contents(old) !== contents(current));
  return Promise.all(
    differing.map(async ([old, current], group): Promise<Difference> => {
      const sideOf = async (all: BucketFiles): Promise<Side> => {
        const bucket = { ...all, files: all.files.filter(isSeen) };
        return { bucket, files: await placeFiles(table, bucket, group) };
      };
      const [before, after] = await Promise.all([sideOf(old), sideOf(current)]);
      const [was, is] = [before, after].map(({ files }) => new Map(files.map((placed) => [nameOf(placed), placed])));
      return {
        group,
        before,
        after,
        removed: before.files.filter((placed) => !is!.has(nameOf(placed))),
        added: after.files.filter((placed) => !was!.has(nameOf(placed))),
        marked: before.files.flatMap((placed) => {
          const positions = newlyMarked(placed.deleted, is!.get(nameOf(placed))?.deleted);
          return positions.length > 0 ? [{ placed, positions }] : [];
        }),
      };
    }),
  );
}

/** A range that gains a file of columns counts as another. */
const nameOf = (placed: PlacedFile): string =>
  partsOf(placed)
    .map(({ name }) => name)
    .join('/');

/** Both rise, and a mark is never taken back. */
function newlyMarked(before: Uint32Array = new Uint32Array(), after = before): Uint32Array {
  if (before.length === after.length) return new Uint32Array();
  let next = 0;
  return after.filter((position) => {
    const known = position === before[next];
    if (known) next++;
    return !known;
  });
}
