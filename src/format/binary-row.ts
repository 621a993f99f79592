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
  const row = stored.subarray(4);
  return (field, type) =>
    decoding(subject, () => {
      const arity = stored.readInt32BE(0);
      if (field >= arity) throw new Error(`it has only ${arity} fields`);
      const isNull = row.readUInt8((field + 8) >> 3) & (1 << (field & 7));
      return isNull ? null : readSlot(row, headerSize(arity) + field * 8, type);
    });
}

function readSlot(row: Buffer, slot: number, type: DataType): Datum {
  switch (type.kind) {
    case 'BOOLEAN':
      return row.readUInt8(slot) !== 0;
    case 'TINYINT':
      return row.readInt8(slot);
    case 'SMALLINT':
      return row.readInt16LE(slot);
    case 'INT':
    case 'DATE':
    case 'TIME':
      return row.readInt32LE(slot);
    case 'BIGINT':
      return row.readBigInt64LE(slot);
    case 'FLOAT':
      return row.readFloatLE(slot);
    case 'DOUBLE':
      return row.readDoubleLE(slot);
    case 'CHAR':
    case 'VARCHAR':
      return readBytes(row, slot).toString();
    case 'BINARY':
    case 'VARBINARY':
    case 'VARIANT':
      return new Uint8Array(readBytes(row, slot));
    case 'DECIMAL': {
      if (isCompact(type)) return row.readBigInt64LE(slot);
      const digits = readBytes(row, slot);
      return BigInt.asIntN(digits.length * 8, BigInt(`0x${digits.toString('hex')}`));
    }
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
      if (isCompact(type)) return row.readBigInt64LE(slot) * NANOS_PER_MILLI;
      return row.readBigInt64LE(row.readUInt32LE(slot + 4)) * NANOS_PER_MILLI + BigInt(row.readInt32LE(slot));
    default:
      throw unsupported(`a key or partition column of type ${type.kind}`);
  }
}

function readBytes(row: Buffer, slot: number): Buffer {
  const mark = row.readUInt8(slot + 7);
  const [start, length] = mark & 0x80 ? [slot, mark & 0x7f] : [row.readUInt32LE(slot + 4), row.readUInt32LE(slot)];
  if (start + length > row.length) throw new Error('a value reaches past the end');
  return row.subarray(start, start + length);
}
