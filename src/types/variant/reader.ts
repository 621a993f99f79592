import { asBuffer } from '../bytes/views.ts';
import { type DataType, types } from '../data-type.ts';
import type { Datum } from '../datum.ts';
import { unsupported } from '../errors.ts';
import { DictionaryReader } from './dictionary.ts';
import { Basic, MOST_DIGITS, malformed, Primitive, readUnsigned, type VariantPath } from './encoding.ts';

/** What `member` and `follow` give where there is no value. */
export const MISSING = -1;

const PREFIXED = -1;

/** By `Primitive`: the bytes after the first, and the type. A decimal's scale is its own. */
const PRIMITIVES: readonly (readonly [size: number, type: DataType])[] = [
  [0, types.null],
  [0, types.boolean],
  [0, types.boolean],
  [1, types.bigint],
  [2, types.bigint],
  [4, types.bigint],
  [8, types.bigint],
  [8, types.double],
  [5, types.decimal(MOST_DIGITS, 0)],
  [9, types.decimal(MOST_DIGITS, 0)],
  [17, types.decimal(MOST_DIGITS, 0)],
  [4, types.date],
  [8, types.timestampLtz(6)],
  [8, types.timestamp(6)],
  [4, types.float],
  [PREFIXED, types.bytes],
  [PREFIXED, types.string],
  [8, types.time(3)],
  [8, types.timestampLtz(9)],
  [8, types.timestamp(9)],
  [16, types.string],
];
const DECIMALS = Array.from({ length: MOST_DIGITS + 1 }, (_, scale) => types.decimal(MOST_DIGITS, scale));

/** Reads one variant after another in place. A value is known by its position in `bytes`, and is checked when it is reached. */
export class VariantReader {
  readonly dictionary = new DictionaryReader();
  bytes: Buffer = Buffer.alloc(0);
  /** Where the outermost value ends. */
  end = 0;

  /** Opens metadata with its value, and gives the value. */
  open(variant: Uint8Array, start = 0, length = variant.length): number {
    const bytes = asBuffer(variant);
    const at = this.dictionary.load(bytes, start, start + length);
    return this.openValue(bytes, at, start + length - at);
  }

  /** Opens a value whose metadata `dictionary` has loaded. */
  openValue(bytes: Buffer, start: number, length: number): number {
    this.bytes = bytes;
    this.end = start + length;
    return this.checked(start);
  }

  isObject(at: number): boolean {
    return (this.bytes[at]! & 3) === Basic.object;
  }

  isArray(at: number): boolean {
    return (this.bytes[at]! & 3) === Basic.array;
  }

  isScalar(at: number): boolean {
    return (this.bytes[at]! & 3) < Basic.object;
  }

  /** Of an object's members or an array's elements. */
  count(at: number): number {
    return readUnsigned(this.bytes, at + 1, countWidth(this.bytes[at]!));
  }

  /** The number in the metadata of an object's key. */
  keyId(at: number, index: number): number {
    const head = this.bytes[at]!;
    return readUnsigned(this.bytes, at + 1 + countWidth(head) + index * idWidth(head), idWidth(head));
  }

  key(at: number, index: number): string {
    return this.dictionary.key(this.keyId(at, index));
  }

  /** A member's value or an element. */
  child(at: number, index: number): number {
    return this.checked(this.childStart(at, index));
  }

  /** Not every writer sorts the keys. */
  member(at: number, key: string): number {
    if (!this.isObject(at)) return MISSING;
    for (let i = 0, count = this.count(at); i < count; i++) if (this.key(at, i) === key) return this.child(at, i);
    return MISSING;
  }

  follow(from: number, path: VariantPath): number {
    let at = from;
    for (let i = 0; i < path.length && at !== MISSING; i++) {
      const step = path[i]!;
      if (typeof step === 'string') at = this.member(at, step);
      else at = this.isArray(at) && step >= 0 && step < this.count(at) ? this.child(at, step) : MISSING;
    }
    return at;
  }

  endOf(at: number): number {
    const head = this.bytes[at]!;
    if ((head & 3) === Basic.shortString) return at + 1 + (head >> 2);
    if ((head & 3) !== Basic.primitive) return this.childStart(at, this.count(at));
    const size = PRIMITIVES[head >> 2]?.[0];
    if (size === undefined)
      throw unsupported(`the type ${head >> 2} inside a VARIANT`, {
        remedy: 'read this column with the program that wrote it',
      });
    return at + 1 + (size === PREFIXED ? 4 + readUnsigned(this.bytes, at + 1, 4) : size);
  }

  /** A scalar's `Primitive`. A short string counts as a string. */
  primitive(at: number): number {
    const head = this.bytes[at]!;
    return (head & 3) === Basic.shortString ? Primitive.string : head >> 2;
  }

  /** Where the bytes of a string or a binary value start. */
  contentStart(at: number): number {
    return at + ((this.bytes[at]! & 3) === Basic.shortString ? 1 : 5);
  }

  /** A scalar's type. */
  type(at: number): DataType {
    const { 1: type } = PRIMITIVES[this.primitive(at)]!;
    const exact = type.kind === 'DECIMAL' ? DECIMALS[this.bytes[at + 1]!] : type;
    if (!exact) throw malformed(`a decimal has more than ${MOST_DIGITS} places`);
    return exact;
  }

  /** An integer, or a decimal's unscaled value. It is a number if it is stored in up to 32 bits. */
  unscaled(at: number): number | bigint {
    const { bytes } = this;
    switch (bytes[at]! >> 2) {
      case Primitive.int8:
        return (bytes[at + 1]! << 24) >> 24;
      case Primitive.int16:
        return bytes.readInt16LE(at + 1);
      case Primitive.int32:
        return bytes.readInt32LE(at + 1);
      case Primitive.int64:
        return bytes.readBigInt64LE(at + 1);
      case Primitive.decimal4:
        return bytes.readInt32LE(at + 2);
      case Primitive.decimal8:
        return bytes.readBigInt64LE(at + 2);
      default:
        return (bytes.readBigInt64LE(at + 10) << 64n) | bytes.readBigUInt64LE(at + 2);
    }
  }

  /** A scalar as a value of its `type`. */
  datum(at: number): Datum {
    const { bytes } = this;
    switch (this.primitive(at)) {
      case Primitive.null:
        return null;
      case Primitive.true:
        return true;
      case Primitive.false:
        return false;
      case Primitive.string:
        return bytes.toString('utf8', this.contentStart(at), this.endOf(at));
      case Primitive.binary:
        return new Uint8Array(bytes.subarray(this.contentStart(at), this.endOf(at)));
      case Primitive.double:
        return bytes.readDoubleLE(at + 1);
      case Primitive.float:
        return bytes.readFloatLE(at + 1);
      case Primitive.date:
        return bytes.readInt32LE(at + 1);
      case Primitive.time:
        return Number(bytes.readBigInt64LE(at + 1) / 1000n);
      case Primitive.instant:
      case Primitive.timestamp:
        return bytes.readBigInt64LE(at + 1) * 1000n;
      case Primitive.nanoInstant:
      case Primitive.nanoTimestamp:
        return bytes.readBigInt64LE(at + 1);
      case Primitive.uuid:
        return bytes.toString('hex', at + 1, at + 17).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
      default:
        return BigInt(this.unscaled(at));
    }
  }

  private childStart(at: number, index: number): number {
    const head = this.bytes[at]!;
    const count = this.count(at);
    const width = ((head >> 2) & 3) + 1;
    const offsets = at + 1 + countWidth(head) + count * idWidth(head);
    return offsets + (count + 1) * width + readUnsigned(this.bytes, offsets + index * width, width);
  }

  /** A header that is itself cut short may give NaN. */
  private checked(at: number): number {
    if (!(at < this.end && this.endOf(at) <= this.end)) throw malformed('a value is cut short');
    return at;
  }
}

const countWidth = (head: number): number => (head & ((head & 3) === Basic.object ? 0x40 : 0x10) ? 4 : 1);
const idWidth = (head: number): number => ((head & 3) === Basic.object ? ((head >> 4) & 3) + 1 : 0);
