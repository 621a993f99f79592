import { viewOf } from '../../types/bytes/views.ts';

const FIRST_CAPACITY = 512;
/** Below this, a loop is faster than a call into the runtime. */
const SHORT_COPY = 96;
const EMPTY: Buffer = Buffer.alloc(0);
const EMPTY_VIEW = viewOf(EMPTY);

/** One column's values in Parquet's plain encoding, where a NULL takes no room and bytes follow their length. */
export class PlainColumn {
  bytes = EMPTY;
  view = EMPTY_VIEW;
  length = 0;
  /** The rows that are NULL, in order. */
  nulls: number[] = [];
  private capacity = 0;

  /** `width` is the size of each value, or 0 if they differ. */
  constructor(readonly width: number) {}

  get values(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  /** Adds room for a value, and returns its offset. */
  extend(size: number): number {
    const at = this.length;
    if (at + size > this.capacity) this.grow(at + size);
    this.length = at + size;
    return at;
  }

  int32(value: number): void {
    const at = this.extend(4);
    this.view.setInt32(at, value, true);
  }

  halves(low: number, high: number): void {
    const at = this.extend(8);
    this.view.setInt32(at, low, true);
    this.view.setInt32(at + 4, high, true);
  }

  /** `value` is at most 2^53 in size. */
  int64(value: number): void {
    this.halves(value | 0, Math.floor(value / 2 ** 32) | 0);
  }

  double(value: number): void {
    const at = this.extend(8);
    this.view.setFloat64(at, value, true);
  }

  /** Microseconds pass 2^53 outside the years 1685 to 2255, so the high half is found from a 64th of them. */
  micros(seconds: number, micros: number): void {
    const high = Math.floor((seconds * 15_625 + (micros >> 6)) / 2 ** 26);
    this.halves((Math.imul(seconds, 1e6) + micros) | 0, high | 0);
  }

  /** The widest decimals are big-endian. `high` is at most 2^53 in size. */
  int128(low: number, high: number): void {
    const at = this.extend(16);
    const sign = high < 0 ? -1 : 0;
    this.view.setInt32(at, sign);
    this.view.setInt32(at + 4, sign);
    this.view.setInt32(at + 8, high);
    this.view.setInt32(at + 12, low);
  }

  /** A decimal's digits as one number, of at most 2^53 in size. */
  decimal(digits: number): void {
    if (this.width === 4) this.int32(digits);
    else if (this.width === 8) this.int64(digits);
    else this.int128(digits | 0, Math.floor(digits / 2 ** 32));
  }

  largeDecimal(digits: bigint): void {
    const at = this.extend(this.width);
    if (this.width === 16) {
      this.view.setBigInt64(at, digits >> 64n);
      this.view.setBigInt64(at + 8, digits);
    } else if (this.width === 8) this.view.setBigInt64(at, digits, true);
    else this.view.setInt32(at, Number(digits), true);
  }

  /** Throws if `source` ends before the value does. */
  copy(source: DataView, start: number, size: number): void {
    if (size > SHORT_COPY) {
      if (start + size > source.byteLength) throw new RangeError('a value is longer than its row');
      this.blob(new Uint8Array(source.buffer, source.byteOffset + start, size));
      return;
    }
    const at = this.extend(4 + size) + 4;
    const { view } = this;
    view.setInt32(at - 4, size, true);
    let i = 0;
    for (; i + 4 <= size; i += 4) view.setInt32(at + i, source.getInt32(start + i, true), true);
    for (; i < size; i++) view.setUint8(at + i, source.getUint8(start + i));
  }

  /** Pads with zeros up to `size`. */
  blob(value: Uint8Array, size = value.length): void {
    const at = this.extend(4 + size) + 4;
    this.view.setInt32(at - 4, size, true);
    this.bytes.set(value, at);
    if (size > value.length) this.bytes.fill(0, at + value.length, at + size);
  }

  text(value: string): void {
    const size = Buffer.byteLength(value);
    const at = this.extend(4 + size);
    this.view.setInt32(at, size, true);
    this.bytes.write(value, at + 4);
  }

  /** Removes the rows from `row` on, and returns them as a column of their own. */
  split(row: number): PlainColumn {
    const rest = new PlainColumn(this.width);
    const kept = this.nulls.findLastIndex((nullRow) => nullRow < row) + 1;
    rest.nulls = this.nulls.splice(kept).map((nullRow) => nullRow - row);
    let at = (row - kept) * this.width;
    if (this.width === 0) for (let i = kept; i < row; i++) at += 4 + this.view.getInt32(at, true);
    rest.fill(this.values.subarray(at));
    this.length = at;
    return rest;
  }

  /** Adds values that are encoded already. */
  fill(values: Uint8Array): void {
    const at = this.extend(values.length);
    this.bytes.set(values, at);
  }

  clear(): void {
    this.length = 0;
    this.nulls = [];
  }

  private grow(needed: number): void {
    const bytes = Buffer.allocUnsafe(Math.max(needed, FIRST_CAPACITY, this.capacity * 2));
    bytes.set(this.values);
    this.bytes = bytes;
    this.capacity = bytes.length;
    this.view = viewOf(bytes);
  }
}
