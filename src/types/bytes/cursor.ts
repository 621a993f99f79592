import { viewOf } from './views.ts';

/** Thrown where the bytes end before a value does. */
export class EndOfBytes extends Error {
  constructor() {
    super('it ends too early');
  }
}

/** Reads bytes from the start. Damage throws a plain error. */
export class ByteCursor {
  /** The upper half of the number that `varint` or `zigzag` gave last. */
  high = 0;
  private ownView: DataView | undefined;

  constructor(
    readonly bytes: Buffer,
    public at = 0,
  ) {}

  get view(): DataView {
    this.ownView ??= viewOf(this.bytes);
    return this.ownView;
  }

  get remaining(): number {
    return this.bytes.length - this.at;
  }

  /** Steps over `size` bytes, and returns where they start. */
  skip(size: number): number {
    const { at } = this;
    if (size < 0 || size > this.bytes.length - at) throw new EndOfBytes();
    this.at = at + size;
    return at;
  }

  take(size: number): Buffer {
    return this.bytes.subarray(this.skip(size), this.at);
  }

  byte(): number {
    if (this.at >= this.bytes.length) throw new EndOfBytes();
    return this.bytes[this.at++]!;
  }

  /** The lower half of an unsigned number in groups of 7 bits. */
  varint(): number {
    let byte = this.byte();
    let low = byte & 0x7f;
    let high = 0;
    for (let shift = 7; byte > 0x7f; shift += 7) {
      byte = this.byte();
      if (shift < 32) low |= (byte & 0x7f) << shift;
      if (shift === 28) high = (byte & 0x7f) >> 4;
      else if (shift > 63) throw new Error('a number is too long');
      else if (shift > 28) high |= (byte & 0x7f) << (shift - 32);
    }
    this.high = high;
    return low;
  }

  /** The lower half of a signed number whose sign is its lowest bit. */
  zigzag(): number {
    const low = this.varint();
    const { high } = this;
    const sign = -(low & 1);
    this.high = (high >>> 1) ^ sign;
    return ((low >>> 1) | (high << 31)) ^ sign;
  }

  littleEndian(): number {
    const { bytes } = this;
    const at = this.skip(4);
    return bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24);
  }

  /** Reads a signed number of `size` bytes, highest first, into `width` words from `first` on. */
  bigEndian(size: number, words: Int32Array, first: number, width: number): void {
    const { bytes } = this;
    const start = this.skip(size);
    const sign = size > 0 && bytes[start]! > 0x7f ? 0xff : 0;
    let at = start + size;
    for (let i = 0; i < width; i++) {
      let word = 0;
      for (let shift = 0; shift < 32; shift += 8) word |= (at > start ? bytes[--at]! : sign) << shift;
      words[first + i] = word;
    }
    while (at > start) if (bytes[--at] !== sign) throw new Error('a number is too large for its type');
  }
}
