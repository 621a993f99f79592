// Which bytes of a row group hold the fields that are wanted.
import type { ByteRange } from '../../storage/file-store.ts';
import { ByteCursor } from '../../types/bytes/cursor.ts';
import { type Field, typeName } from '../../types/data-type.ts';
import type { Part } from '../columns/codec.ts';
import type { LocalFile } from '../file-format.ts';
import { readBytes } from '../read-bytes.ts';
import { type Leaf, leavesOf } from './layout.ts';
import { bucketOf, bucketStart, type Schema, sameValues } from './schema.ts';
import type { Bucket, RowGroup } from './tail.ts';

/** A bucket that holds some of the fields. */
export interface Selection {
  readonly bucket: number;
  readonly leaves: readonly Leaf[];
  /** The leaves that are whole columns. */
  readonly columnCount: number;
  readonly wanted: { readonly field: number; readonly leaf: number }[];
}

interface Page {
  readonly leaf: number;
  readonly length: number;
}

export interface BucketPlan extends Selection {
  /** As in `Bucket`. A bucket that is one block takes one of the part's buffers, and otherwise each page takes one. */
  readonly rawSize: number;
  readonly pages: readonly Page[];
}

export interface GroupPlan {
  readonly position: number;
  readonly rowCount: number;
  readonly isCompressed: boolean;
  readonly buckets: readonly BucketPlan[];
}

/** Pages this near each other are read together. */
const MAX_GAP = 2 ** 14;

/** A type that does not fit throws a plain error. */
export function select({ positions, types, bucketCount }: Schema, fields: readonly Field[]): Selection[] {
  const selections = new Map<number, Selection>();
  for (const [field, { name, type }] of fields.entries()) {
    const position = positions.get(name);
    if (position === undefined) continue;
    if (!sameValues(types[position]!, type)) {
      throw new Error(`column '${name}' holds ${typeName(types[position]!)}, not ${typeName(type)}`);
    }
    const bucket = bucketOf(position, types.length, bucketCount);
    const [start, end] = [bucket, bucket + 1].map((index) => bucketStart(index, types.length, bucketCount)) as [
      number,
      number,
    ];
    if (!selections.has(bucket)) {
      selections.set(bucket, {
        bucket,
        leaves: leavesOf(types.slice(start, end)),
        columnCount: end - start,
        wanted: [],
      });
    }
    selections.get(bucket)!.wanted.push({ field, leaf: position - start });
  }
  return [...selections.values()].sort((left, right) => left.bucket - right.bucket);
}

/** Takes one round trip for the buckets that are one block or wholly wanted, and two for the pages of the others. */
export async function fetchGroup(
  file: LocalFile,
  group: RowGroup,
  selections: readonly Selection[],
  place: Pick<GroupPlan, 'position' | 'isCompressed'>,
): Promise<Part<GroupPlan>> {
  const stored = selections.flatMap((selection) => {
    const bucket = group.buckets.get(selection.bucket);
    return bucket && bucket.length > 0 ? [{ selection, bucket }] : [];
  });
  const heads = await readNearby(
    file,
    stored.map(({ selection, bucket }) => headOf(selection, bucket)),
  );
  const pages = stored.map(({ selection, bucket }, i) =>
    bucket.rawSize > 0 ? [] : pagesOf(selection, bucket, heads[i]!),
  );
  const isWhole = (i: number): boolean => heads[i]!.length === stored[i]!.bucket.length;
  const fetched = (await readNearby(file, pages.filter((_, i) => !isWhole(i)).flat())).values();
  const bytes = stored.flatMap(({ bucket }, i) =>
    bucket.rawSize > 0
      ? [heads[i]!]
      : pages[i]!.map((page) => (isWhole(i) ? within(heads[i]!, bucket, page) : fetched.next().value!)),
  );
  const buckets = stored.map(({ selection, bucket }, i) => ({
    ...selection,
    rawSize: bucket.rawSize,
    pages: pages[i]!.map(({ leaf, slots }) => ({ leaf, length: slots ?? group.rowCount })),
  }));
  return { plan: { ...place, rowCount: group.rowCount, buckets }, bytes };
}

/** What is read of a bucket first: all of it, or only the directory of its pages. */
function headOf({ leaves, columnCount, wanted }: Selection, bucket: Bucket): ByteRange {
  if (bucket.rawSize > 0 || wanted.length * 2 > columnCount || bucket.length <= MAX_GAP) return bucket;
  const parts = leaves.length - columnCount;
  return { offset: bucket.offset, length: (parts > 0 ? 2 + 4 * parts : 0) + 4 * leaves.length };
}

/** The wanted pages, in the order of the file. Only the parts of an ARRAY or a MAP state their `slots`. */
function pagesOf(
  { leaves, columnCount, wanted }: Selection,
  bucket: Bucket,
  head: Buffer,
): (ByteRange & { leaf: number; slots: number | undefined })[] {
  const cursor = new ByteCursor(head);
  // The number of parts, which the schema tells too.
  if (leaves.length > columnCount) cursor.skip(2);
  const slots = leaves.map((_, leaf) => (leaf < columnCount ? undefined : cursor.littleEndian() >>> 0));
  let offset = bucket.offset + cursor.at + 4 * leaves.length;
  const pages = leaves.map((_, leaf) => {
    const length = cursor.littleEndian() >>> 0;
    offset += length;
    return { leaf, slots: slots[leaf], offset: offset - length, length };
  });
  if (offset !== bucket.offset + bucket.length) throw new Error("a bucket's pages do not add up to its size");
  const withParts = (leaf: number): number[] => [leaf, ...leaves[leaf]!.children.flatMap(withParts)];
  const needed = new Set(wanted.flatMap(({ leaf }) => withParts(leaf)));
  return pages.filter(({ leaf }) => needed.has(leaf));
}

const within = (bytes: Buffer, whole: ByteRange, { offset, length }: ByteRange): Buffer =>
  bytes.subarray(offset - whole.offset, offset - whole.offset + length);

/** Like `readBytes`, with one read for each run of ranges that lie close together. */
async function readNearby(file: LocalFile, ranges: readonly ByteRange[]): Promise<Buffer[]> {
  const runs: { offset: number; length: number }[] = [];
  const runOf = ranges.map(({ offset, length }) => {
    const last = runs.at(-1);
    const gap = last ? offset - last.offset - last.length : -1;
    if (last && gap >= 0 && gap <= MAX_GAP) last.length += gap + length;
    else runs.push({ offset, length });
    return runs.length - 1;
  });
  const bytes = runs.length === 0 ? [] : await readBytes(file, runs);
  return ranges.map((range, i) => within(bytes[runOf[i]!]!, runs[runOf[i]!]!, range));
}
