import { copyBytes } from '../bytes/views.ts';
import type { DataType } from '../data-type.ts';
import type { Datum } from '../datum.ts';
import { invalid } from '../errors.ts';
import { floorDivide } from '../temporal.ts';
import { Basic, LONGEST_SHORT_STRING, MOST_BYTES, Primitive, writeUnsigned } from './encoding.ts';
import type { VariantReader } from './reader.ts';

const FIRST_CAPACITY = 1024;

export function requireSize(size: number): void {
  if (size > MOST_BYTES) throw invalid(`a VARIANT may take at most ${MOST_BYTES / 2 ** 20} MB`);
}

/** Encodes scalars one after another, each in its shortest form. */
export class ScalarEncoder {
  bytes = Buffer.allocUnsafe(FIRST_CAPACITY);
  length = 0;

  clear(): void {
    this.length = 0;
    if (this.bytes.length > 2 ** 20) this.bytes = Buffer.allocUnsafe(FIRST_CAPACITY);
  }

  /** Starts a primitive with room for `size` more bytes, and gives their position. */
  primitive(type: number, size = 0): number {
    return this.start((type << 2) | Basic.primitive, size);
  }

  /** An integer or a decimal. 1.50 is 1.5 and 2.0 is 2, so a typed column of any scale gives back what it was given. */
  exact(value: number | bigint, places = 0): void {
    if (typeof value === 'bigint' && (value > 2 ** 31 || value < -(2 ** 31))) {
      this.wide(value, places);
      return;
    }
    let unscaled = Number(value);
    let scale = places;
    for (; scale > 0 && unscaled % 10 === 0; scale--) unscaled /= 10;
    if (scale === 0 && (unscaled | 0) === unscaled) {
      const rank = (unscaled << 24) >> 24 === unscaled ? 0 : (unscaled << 16) >> 16 === unscaled ? 1 : 2;
      const at = this.primitive(Primitive.int8 + rank, 1 << rank);
      writeUnsigned(this.bytes, at, 1 << rank, unscaled);
    } else if (scale <= 9 && Math.abs(unscaled) < 1e9) {
      const at = this.primitive(Primitive.decimal4, 5);
      this.bytes[at] = scale;
      writeUnsigned(this.bytes, at + 1, 4, unscaled);
    } else this.long(BigInt(unscaled), scale);
  }

  double(value: number): void {
    const at = this.primitive(Primitive.double, 8);
    this.bytes.writeDoubleLE(value, at);
  }

  utf8(source: Buffer, start: number, length: number): void {
    const at = this.startString(length);
    copyBytes(source, start, length, this.bytes, at);
  }

  text(value: string): void {
    const at = this.startString(Buffer.byteLength(value));
    this.bytes.write(value, at);
  }

  /** A value of any type that is not nested. */
  datum(value: Datum, type: DataType): void {
    if (value === null) this.primitive(Primitive.null);
    else if (typeof value === 'boolean') this.primitive(value ? Primitive.true : Primitive.false);
    else if (typeof value === 'string') this.text(value);
    else if (value instanceof Uint8Array) {
      const at = this.startSized(Primitive.binary, value.length);
      this.bytes.set(value, at);
    } else this.number(value as number | bigint, type);
  }

  copy(reader: VariantReader, at: number): void {
    const { bytes } = reader;
    const primitive = reader.primitive(at);
    if (primitive === Primitive.string) {
      this.utf8(bytes, reader.contentStart(at), reader.endOf(at) - reader.contentStart(at));
      return;
    }
    const type = reader.type(at);
    if (type.kind === 'BIGINT') this.exact(reader.unscaled(at));
    else if (type.kind === 'DECIMAL') this.exact(reader.unscaled(at), type.scale);
    else {
      const size = reader.endOf(at) - at - 1;
      const to = this.primitive(primitive, size);
      copyBytes(bytes, at + 1, size, this.bytes, to);
    }
  }

  private number(value: number | bigint, type: DataType): void {
    if (type.kind === 'DOUBLE') this.double(value as number);
    else if (type.kind === 'FLOAT' || type.kind === 'DATE') {
      const at = this.primitive(type.kind === 'DATE' ? Primitive.date : Primitive.float, 4);
      if (type.kind === 'DATE') this.bytes.writeInt32LE(value as number, at);
      else this.bytes.writeFloatLE(value as number, at);
    } else if (type.kind === 'TIMESTAMP' || type.kind === 'TIMESTAMP_LTZ') {
      const nanos = value as bigint;
      const micros = floorDivide(nanos, 1000n);
      const isWall = type.kind === 'TIMESTAMP';
      if (micros * 1000n === nanos) this.int64(isWall ? Primitive.timestamp : Primitive.instant, micros);
      else this.int64(isWall ? Primitive.nanoTimestamp : Primitive.nanoInstant, nanos);
    } else if (type.kind === 'TIME') this.int64(Primitive.time, BigInt(value) * 1000n);
    else this.exact(value, type.kind === 'DECIMAL' ? type.scale : 0);
  }

  private wide(value: bigint, places: number): void {
    let [unscaled, scale] = [value, places];
    for (; scale > 0 && unscaled % 10n === 0n; scale--) unscaled /= 10n;
    if (unscaled <= 2 ** 31 && unscaled >= -(2 ** 31)) this.exact(unscaled, scale);
    else this.long(unscaled, scale);
  }

  /** A number without trailing zeros that needs more than 32 bits. */
  private long(unscaled: bigint, scale: number): void {
    if (scale === 0 && BigInt.asIntN(64, unscaled) === unscaled) {
      this.int64(Primitive.int64, unscaled);
      return;
    }
    const isNarrow = scale <= 18 && unscaled < 1e18 && unscaled > -1e18;
    const at = isNarrow ? this.primitive(Primitive.decimal8, 9) : this.primitive(Primitive.decimal16, 17);
    this.bytes[at] = scale;
    this.bytes.writeBigInt64LE(BigInt.asIntN(64, unscaled), at + 1);
    if (!isNarrow) this.bytes.writeBigInt64LE(unscaled >> 64n, at + 9);
  }

  private int64(type: number, value: bigint): void {
    const at = this.primitive(type, 8);
    this.bytes.writeBigInt64LE(value, at);
  }

  private startString(length: number): number {
    return length <= LONGEST_SHORT_STRING
      ? this.start((length << 2) | Basic.shortString, length)
      : this.startSized(Primitive.string, length);
  }

  private startSized(type: number, length: number): number {
    const at = this.primitive(type, 4 + length);
    return writeUnsigned(this.bytes, at, 4, length);
  }

  private start(head: number, size: number): number {
    const at = this.length;
    this.length += 1 + size;
    if (this.length > this.bytes.length) {
      requireSize(this.length);
      this.bytes = Buffer.concat([this.bytes.subarray(0, at)], 2 * this.length);
    }
    this.bytes[at] = head;
    return at + 1;
  }
}
