import type { Field } from '../../types/data-type.ts';
import type { DecodedBatch, Decoder, Part } from '../columns/codec.ts';
import { type Column, type FixedColumn, nullColumn } from '../columns/column.ts';
import type { LocalFile, ReadHints } from '../file-format.ts';
import { mosaicOptions } from './format.ts';
import type { Leaf } from './layout.ts';
import { type LeafReader, readPage, readWhole } from './leaf-reader.ts';
import { type BucketPlan, fetchGroup, type GroupPlan, select } from './projection.ts';
import { decodeStats, type RowGroup, readTail, type Tail, unpack } from './tail.ts';
import { storedSize } from './values.ts';

const BATCH_ROWS = 131_072;
const BATCH_BYTES = 32 * 2 ** 20;
/** Fewer rows than this are not worth a row group of the engine's, however wide they are. */
const LEAST_BATCH_ROWS = 2048;
/** A guess, for values that state their own size. */
const STRING_BYTES = 32;
/** Constants take no room, so a damaged count could ask for any number of them. */
const MAX_BATCH_ELEMENTS = 2 ** 27;

export const mosaicDecoder: Decoder<GroupPlan> = { title: 'Mosaic', parts, decode };

async function* parts(file: LocalFile, fields: readonly Field[], hints: ReadHints): AsyncIterable<Part<GroupPlan>> {
  const tail = await readTail(file);
  const selections = select(tail.schema, fields);
  const groups = wantedGroups(tail, fields, hints);
  const groupsAhead = mosaicOptions.groupsAhead.read(hints.options ?? {});
  const rowBytes = fields.reduce((sum, { type }) => sum + (storedSize(type) || STRING_BYTES), 0);
  const rowsAhead = mosaicOptions.bytesAhead.read(hints.options ?? {}) / rowBytes;
  const fetching: Promise<Part<GroupPlan>>[] = [];
  for (let current = 0; current < groups.length; current++) {
    let rows = 0;
    for (const [ahead, { group, position }] of groups.slice(current, current + groupsAhead + 1).entries()) {
      if (ahead > 0) rows += group.rowCount;
      if (rows > rowsAhead) break;
      fetching[ahead] ??= fetchGroup(file, group, selections, { position, isCompressed: tail.isCompressed });
      // A failure is reported when its turn comes, which it may never do.
      fetching[ahead].catch(() => undefined);
    }
    yield await fetching.shift()!;
  }
}

function wantedGroups(
  { schema, rowGroups }: Tail,
  fields: readonly Field[],
  { wants }: ReadHints,
): { group: RowGroup; position: number }[] {
  const isWanted = ({ stats, rowCount }: RowGroup): boolean => {
    if (!wants || stats.size === 0) return true;
    const known = fields.map(({ name }) => {
      const position = schema.positions.get(name) ?? -1;
      return stats.has(position) ? decodeStats(stats.get(position)!, schema.types[position]!) : undefined;
    });
    return wants(known, rowCount);
  };
  let end = 0;
  return rowGroups.flatMap((group) => {
    end += group.rowCount;
    return isWanted(group) ? [{ group, position: end - group.rowCount }] : [];
  });
}

function* decode({ plan, bytes }: Part<GroupPlan>, fields: readonly Field[]): Iterable<DecodedBatch> {
  const { rowCount, position } = plan;
  const sources = fields.map(
    ({ type }) =>
      (length: number) =>
        nullColumn(type, length),
  );
  const buffers = bytes.values();
  let size = 0;
  for (const bucket of plan.buckets) {
    const readers = readersOf(bucket, plan, buffers);
    for (const { field, leaf } of bucket.wanted) {
      sources[field] = (length) => nextColumn(bucket.leaves, readers, leaf, length);
      size += readers[leaf]!.decodedSize;
    }
  }
  const batchRows = Math.min(BATCH_ROWS, Math.max(LEAST_BATCH_ROWS, Math.floor((rowCount * BATCH_BYTES) / (size + 1))));
  for (let start = 0; start < rowCount; start += batchRows) {
    const length = Math.min(batchRows, rowCount - start);
    yield { position: position + start, length, columns: sources.map((next) => next(length)) };
  }
}

/** By leaf, for those that are wanted at least. */
function readersOf(bucket: BucketPlan, { isCompressed, rowCount }: GroupPlan, buffers: Iterator<Buffer>): LeafReader[] {
  const { leaves, rawSize, columnCount } = bucket;
  if (rawSize > 0) return readWhole(unpack(buffers.next().value, rawSize, isCompressed), leaves, columnCount, rowCount);
  const readers: LeafReader[] = [];
  for (const { leaf, length } of bucket.pages)
    readers[leaf] = readPage(buffers.next().value, leaves[leaf]!.type, length);
  return readers;
}

function nextColumn(leaves: readonly Leaf[], readers: readonly LeafReader[], leaf: number, slots: number): Column {
  const column = readers[leaf]!.next(slots);
  if (leaves[leaf]!.children.length === 0) return column;
  const { length, count, present, words: sizes } = column as FixedColumn;
  const offsets = new Int32Array(count + 1);
  for (let i = 0; i < count; i++) {
    if (sizes[i]! < 0 || offsets[i]! + sizes[i]! > MAX_BATCH_ELEMENTS)
      throw new Error('a list has an impossible length');
    offsets[i + 1] = offsets[i]! + sizes[i]!;
  }
  const children = leaves[leaf]!.children.map((child) => nextColumn(leaves, readers, child, offsets[count]!));
  return { kind: 'list', length, count, present, offsets, children };
}
