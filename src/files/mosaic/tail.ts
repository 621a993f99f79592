// The end of a file: the schema block, the index of the row groups, and a footer that says where those are.
import { LRUCache } from 'lru-cache';
import { unzstd } from '../../format/avro-codecs.ts';
import type { ColumnStats } from '../../format/stats.ts';
import type { ByteRange } from '../../storage/file-store.ts';
import { ByteCursor } from '../../types/bytes/cursor.ts';
import { ByteSink } from '../../types/bytes/sink.ts';
import { type DataType, isFloating, isNested } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import { forgetAfter } from '../../types/idle-cache.ts';
import { valueAt } from '../columns/statistics.ts';
import type { LocalFile } from '../file-format.ts';
import { readBytes } from '../read-bytes.ts';
import { decodeSchema, type Schema } from './schema.ts';
import { readCount, readValues, skipValues } from './values.ts';

export interface Bucket extends ByteRange {
  /** What it unpacks to as one block, or 0 if each column has a page of its own. */
  readonly rawSize: number;
}

export interface StoredStats {
  readonly nullCount: number;
  /** The lowest value and the highest, or nothing if all are NULL. */
  readonly bounds: Buffer;
}

export interface RowGroup {
  readonly rowCount: number;
  /** A bucket without data is absent. */
  readonly buckets: ReadonlyMap<number, Bucket>;
  /** By the columns' sorted positions. */
  readonly stats: ReadonlyMap<number, StoredStats>;
}

export interface Tail {
  readonly schema: Schema;
  readonly isCompressed: boolean;
  readonly rowGroups: readonly RowGroup[];
}

const MAGIC = Buffer.from('MOSA');
const VERSION = 1;
const Compression = { none: 0, zstd: 1 } as const;
const Footer = {
  index: 0,
  schema: 8,
  buckets: 16,
  rowGroups: 20,
  compression: 24,
  version: 25,
  magic: 28,
  size: 32,
} as const;
const FIRST_READ_BYTES = 2 ** 16;

/** The files of a table mostly have the same block, and thousands of names take milliseconds to spell out. */
const schemas = new LRUCache<string, Schema>({
  maxSize: 200_000,
  sizeCalculation: ({ types }) => types.length + 1,
  ...forgetAfter(60_000),
});
const tails = new LRUCache<string, Tail>({
  maxSize: 200_000,
  sizeCalculation: ({ rowGroups }) => rowGroups.reduce((sum, { buckets, stats }) => sum + buckets.size + stats.size, 1),
  ...forgetAfter(60_000),
});

/** A block of a known size. */
export function unpack(block: Buffer, rawSize: number, isCompressed = true): Buffer {
  const raw = isCompressed ? unzstd(block) : block;
  if (raw.length !== rawSize) throw new Error('a block does not have the size that it claims');
  return raw;
}

/** Damage throws a plain error. */
export async function readTail(file: LocalFile): Promise<Tail> {
  const tail = tails.get(file.path) ?? (await decodeTail(file));
  if (file.immutable) tails.set(file.path, tail);
  return tail;
}

async function decodeTail(file: LocalFile): Promise<Tail> {
  const from = async (offset: number): Promise<Buffer> =>
    (await readBytes(file, [{ offset, length: file.size - offset }]))[0]!;
  const last = await from(Math.max(0, file.size - FIRST_READ_BYTES));
  const footer = last.subarray(-Footer.size);
  if (!footer.subarray(Footer.magic).equals(MAGIC)) throw new Error('it is cut short, or is not Mosaic');
  const [version, compression] = [footer[Footer.version]!, footer[Footer.compression]!];
  if (version !== VERSION) throw unsupported(`version ${version} of the Mosaic file ${file.path}`);
  if (compression > Compression.zstd)
    throw unsupported(`the compression ${compression} of the Mosaic file ${file.path}`);
  const schemaOffset = Number(footer.readBigUInt64BE(Footer.schema));
  const size = file.size - schemaOffset;
  if (size < Footer.size) throw new Error('it points outside its own bytes');
  const cursor = new ByteCursor(
    (size <= last.length ? last.subarray(-size) : await from(schemaOffset)).subarray(0, -Footer.size),
  );
  const isCompressed = compression === Compression.zstd;
  const schema = schemaOf(cursor.take(Number(footer.readBigUInt64BE(Footer.index)) - schemaOffset), isCompressed);
  const rowGroups: RowGroup[] = [];
  while (rowGroups.length < footer.readUInt32BE(Footer.rowGroups)) rowGroups.push(readRowGroup(cursor, schema));
  if (cursor.remaining > 0) throw new Error('it has more row groups than it claims');
  return { schema, isCompressed, rowGroups };
}

function schemaOf(block: Buffer, isCompressed: boolean): Schema {
  const key = `${isCompressed} ${block.toString('latin1')}`;
  const schema = schemas.get(key) ?? decodeSchema(unpack(block.subarray(4), block.readUInt32BE(), isCompressed));
  schemas.set(key, schema);
  return schema;
}

function readRowGroup(cursor: ByteCursor, schema: Schema): RowGroup {
  const rowCount = readCount(cursor);
  const buckets = new Map<number, Bucket>();
  for (let left = readCount(cursor); left > 0; left--) {
    const bucket = readCount(cursor);
    const offset = Number(cursor.bytes.readBigUInt64BE(cursor.skip(8)));
    if (bucket >= schema.bucketCount || buckets.has(bucket)) throw new Error('it lists a bucket that it cannot have');
    buckets.set(bucket, { offset, length: readCount(cursor), rawSize: readCount(cursor) });
  }
  const stats = new Map<number, StoredStats>();
  for (let left = readCount(cursor); left > 0; left--) {
    const [position, nullCount, start] = [readCount(cursor), readCount(cursor), cursor.at];
    const type = schema.types[position];
    if (!type || isNested(type) || nullCount > rowCount) throw new Error('its statistics are malformed');
    skipValues(cursor, type, nullCount < rowCount ? 2 : 0);
    stats.set(position, { nullCount, bounds: cursor.bytes.subarray(start, cursor.at) });
  }
  return { rowCount, buckets, stats };
}

export function decodeStats({ nullCount, bounds }: StoredStats, type: DataType): ColumnStats {
  // Other writers leave NaN out of the bounds.
  if (bounds.length === 0 || isFloating(type)) return { min: null, max: null, nullCount };
  const values = readValues(new ByteCursor(bounds), type, 2);
  return { min: valueAt(values, type, 0), max: valueAt(values, type, 1), nullCount };
}

/** All that follows the last row group, which ends at `offset`. */
export function encodeTail(
  offset: number,
  schema: { readonly rawSize: number; readonly block: Buffer; readonly bucketCount: number },
  rowGroups: readonly RowGroup[],
): Buffer {
  const sink = new ByteSink();
  const bigEndian = (value: number, size: number): void =>
    sink.bigEndian(Int32Array.of(value, value / 2 ** 32), 0, size);
  bigEndian(schema.rawSize, 4);
  sink.append(schema.block);
  const indexOffset = offset + sink.length;
  for (const { rowCount, buckets, stats } of rowGroups) {
    sink.varint(rowCount);
    sink.varint(buckets.size);
    for (const [index, bucket] of buckets) {
      sink.varint(index);
      bigEndian(bucket.offset, 8);
      sink.varint(bucket.length);
      sink.varint(bucket.rawSize);
    }
    sink.varint(stats.size);
    for (const [position, { nullCount, bounds }] of stats) {
      sink.varint(position);
      sink.varint(nullCount);
      sink.append(bounds);
    }
  }
  bigEndian(indexOffset, 8);
  bigEndian(offset, 8);
  bigEndian(schema.bucketCount, 4);
  bigEndian(rowGroups.length, 4);
  sink.append(Buffer.from([Compression.zstd, VERSION, 0, 0, ...MAGIC]));
  return sink.view();
}
