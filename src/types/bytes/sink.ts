import { copyBytes, copyViewed, viewOf } from './views.ts';

const FIRST_CAPACITY = 256;
const LONGEST_VARINT = 10;

/** Bytes that grow at their end. */
export class ByteSink {
  /** Replaced when it grows. */
  bytes: Buffer;
  length = 0;
  private ownView: DataView | undefined;

  constructor(capacity = FIRST_CAPACITY) {
    this.bytes = Buffer.allocUnsafe(capacity);
  }

  /** Makes room for `size` more bytes. */
  reserve(size: number): void {
    if (this.length + size > this.bytes.length) this.grow(size);
  }

  /** Adds `size` bytes for the caller to fill, and returns where they start. */
  extend(size: number): number {
    this.reserve(size);
    this.length += size;
    return this.length - size;
  }

  byte(value: number): void {
    this.reserve(1);
    this.bytes[this.length++] = value;
  }

  append(source: Uint8Array, start = 0, length = source.length): void {
    this.reserve(length);
    copyBytes(source, start, length, this.bytes, this.length);
    this.length += length;
  }

  /** Faster than `append` for many short values of one source. */
  appendViewed(source: DataView, start: number, length: number): void {
    this.reserve(length);
    this.ownView ??= viewOf(this.bytes);
    copyViewed(source, start, length, this.ownView, this.length);
    this.length += length;
  }

  /** An unsigned number of two 32-bit halves, in groups of 7 bits from the lowest. */
  varint(low: number, high = 0): void {
    this.reserve(LONGEST_VARINT);
    const { bytes } = this;
    let at = this.length;
    let rest = low;
    for (let upper = high; upper !== 0 || rest >>> 7 !== 0; upper >>>= 7) {
      bytes[at++] = rest | 0x80;
      rest = (rest >>> 7) | (upper << 25);
    }
    bytes[at] = rest;
    this.length = at + 1;
  }

  /** A signed number, with its sign moved to the lowest bit. */
  zigzag(low: number, high = low >> 31): void {
    const sign = high >> 31;
    this.varint((low << 1) ^ sign, ((high << 1) | (low >>> 31)) ^ sign);
  }

  /** A `varint` of up to 2^53. */
  unsigned(value: number): void {
    this.varint(value | 0, Math.floor(value / 2 ** 32) | 0);
  }

  /** A `zigzag` of up to 2^53 in size. */
  signed(value: number): void {
    this.zigzag(value | 0, Math.floor(value / 2 ** 32) | 0);
  }

  littleEndian(word: number): void {
    this.reserve(4);
    const { bytes, length } = this;
    bytes[length] = word;
    bytes[length + 1] = word >> 8;
    bytes[length + 2] = word >> 16;
    bytes[length + 3] = word >> 24;
    this.length = length + 4;
  }

  /** The lowest `size` bytes of the number whose words start at `first`, highest byte first. */
  bigEndian(words: Int32Array, first: number, size: number): void {
    this.reserve(size);
    for (let i = size - 1; i >= 0; i--) this.bytes[this.length++] = words[first + (i >> 2)]! >> ((i & 3) * 8);
  }

  /** What was written, in the same memory. */
  view(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  private grow(size: number): void {
    const bytes = Buffer.allocUnsafe(Math.max(this.length + size, this.bytes.length * 2));
    bytes.set(this.view());
    this.bytes = bytes;
    this.ownView = undefined;
  }
}

/** The fewest bytes that hold a number of `width` words with its sign, as Java's `BigInteger` has them. */
export function signedSize(words: Int32Array, first: number, width: number): number {
  const sign = words[first + width - 1]! >> 31;
  let top = width - 1;
  while (top > 0 && words[first + top] === sign) top--;
  return top * 4 + ((32 - Math.clz32(words[first + top]! ^ sign)) >> 3) + 1;
}
