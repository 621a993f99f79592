import { asBuffer } from '../types/bytes/views.ts';
import type { DataType } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { unsupported } from '../types/errors.ts';
import { NANOS_PER_MILLI } from '../types/temporal.ts';
import { decoding } from './damage.ts';
import { headerSize, isCompact, RowWriter } from './row-writer.ts';

export { RowWriter };

/** A row of no fields, as manifests store it. */
export const EMPTY_ROW: Uint8Array = Buffer.alloc(12);

/** The row as manifests store it, with its field count in front. */
export function encodeRow(values: readonly Datum[], types: readonly DataType[]): Uint8Array {
  return new RowWriter(types).setRow(values).toBytes();
}

export function hashRow(values: readonly Datum[], types: readonly DataType[]): number {
  return new RowWriter(types).setRow(values).hash();
}

export function bucketOfHash(hash: number, buckets: number): number {
  // Without the `| 0` a remainder of -0 would make this floating-point arithmetic.
  return Math.abs((hash % buckets) | 0);
}

export type BucketFunction = 'default' | 'mod';

/** The fixed bucket of a bucket key. `mod` takes one INT or BIGINT, and puts NULL where it puts 0. */
export function bucketOf(
  values: readonly Datum[],
  types: readonly DataType[],
  buckets: number,
  bucketFunction: BucketFunction = 'default',
): number {
  if (bucketFunction === 'default') return bucketOfHash(hashRow(values, types), buckets);
  const remainder = Number(BigInt((values[0] ?? 0) as number | bigint) % BigInt(buckets));
  return (remainder + buckets) % buckets;
}

/** Reads a row as manifests store it. `subject` names it if it is damaged. */
export function decodeRow(bytes: Uint8Array, types: readonly DataType[], subject = 'a row in a manifest'): Datum[] {
  const read = rowReader(bytes, subject);
  return types.map((type, i) => read(i, type));
}

/** Reads single fields of a row as manifests store it. */
export function rowReader(bytes: Uint8Array, subject: string): (field: number, type: DataType) => Datum {
  const stored = asBuffer(bytes);
  return (field, type) =>
    decoding(subject, () => {
      const arity = stored.readInt32BE(0);
      if (field >= arity) throw new Error(`it has only ${arity} fields`);
      return readField(stored, 4, arity, field, type);
    });
}

/** One field of the row that starts at `start`, past its field count. Damage throws a plain error. */
export function readField(bytes: Buffer, start: number, arity: number, field: number, type: DataType): Datum {
  if (bytes.readUInt8(start + ((field + 8) >> 3)) & (1 << (field & 7))) return null;
  const slot = start + headerSize(arity) + field * 8;
  switch (type.kind) {
    case 'BOOLEAN':
      return bytes.readUInt8(slot) !== 0;
    case 'TINYINT':
      return bytes.readInt8(slot);
    case 'SMALLINT':
      return bytes.readInt16LE(slot);
    case 'INT':
    case 'DATE':
    case 'TIME':
      return bytes.readInt32LE(slot);
    case 'BIGINT':
      return readLong(bytes, slot);
    case 'FLOAT':
      return bytes.readFloatLE(slot);
    case 'DOUBLE':
      return bytes.readDoubleLE(slot);
    case 'CHAR':
    case 'VARCHAR':
      return bytes.toString('utf8', ...placeOf(bytes, start, slot));
    case 'BINARY':
    case 'VARBINARY':
    case 'VARIANT':
      return new Uint8Array(bytes.subarray(...placeOf(bytes, start, slot)));
    case 'DECIMAL': {
      if (isCompact(type)) return readLong(bytes, slot);
      const digits = bytes.toString('hex', ...placeOf(bytes, start, slot));
      return BigInt.asIntN(digits.length * 4, BigInt(`0x${digits}`));
    }
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
      if (isCompact(type)) return readLong(bytes, slot) * NANOS_PER_MILLI;
      return readLong(bytes, start + bytes.readUInt32LE(slot + 4)) * NANOS_PER_MILLI + BigInt(bytes.readInt32LE(slot));
    default:
      throw unsupported(`a key or partition column of type ${type.kind}`, {
        remedy: 'choose a column of a plain type',
      });
  }
}

const LONG = new DataView(new ArrayBuffer(8));

/** `Buffer`'s own method makes four bigints to get one. */
function readLong(bytes: Buffer, at: number): bigint {
  LONG.setInt32(0, bytes.readInt32LE(at), true);
  LONG.setInt32(4, bytes.readInt32LE(at + 4), true);
  return LONG.getBigInt64(0, true);
}

/** Where the value of variable length that has this slot starts and ends. */
function placeOf(bytes: Buffer, row: number, slot: number): [start: number, end: number] {
  const mark = bytes.readUInt8(slot + 7);
  const start = mark & 0x80 ? slot : row + bytes.readUInt32LE(slot + 4);
  const end = start + (mark & 0x80 ? mark & 0x7f : bytes.readUInt32LE(slot));
  if (end > bytes.length) throw new Error('a value reaches past the end');
  return [start, end];
}
