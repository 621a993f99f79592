import { corrupt } from '../errors.ts';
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
    if (!(size >= 0 && at >= 0 && size <= this.bytes.length - at)) throw this.ended();
    this.at = at + size;
    return at;
  }

  take(size: number): Buffer {
    return this.bytes.subarray(this.skip(size), this.at);
  }

  byte(): number {
    if (this.at >= this.bytes.length) throw this.ended();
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
      else if (shift > 63) throw this.damaged('a number is too long');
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

  /** A whole `varint`. It is exact up to 2^53, which holds every size and count. */
  unsigned(): number {
    const low = this.varint() >>> 0;
    return this.high === 0 ? low : low + (this.high >>> 0) * 2 ** 32;
  }

  /** A whole `zigzag`, exact as far. */
  signed(): number {
    const low = this.zigzag();
    return this.high === low >> 31 ? low : (low >>> 0) + this.high * 2 ** 32;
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
    while (at > start) if (bytes[--at] !== sign) throw this.damaged('a number is too large for its type');
  }

  protected ended(): Error {
    return new EndOfBytes();
  }

  protected damaged(flaw: string): Error {
    return new Error(flaw);
  }
}

/** For a reader whose callers take only a `LochanError` for damage. */
export class ReportingCursor extends ByteCursor {
  protected override ended(): Error {
    return this.damaged('the data ends early');
  }

  protected override damaged(flaw: string): Error {
    return corrupt(flaw);
  }
}
