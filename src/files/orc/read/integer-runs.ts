// Both versions of ORC's run lengths for integers. A run is decoded into low and high words, with wrapping arithmetic.
import { MAX_RUN, RUN_WIDTHS, RunKind } from '../words.ts';
import type { Input } from './input.ts';

/** A header, a base, 512 values of 64 bits and 31 patches. */
export const MAX_RUN_BYTES = 4 + 20 + 8 * (MAX_RUN + 31);
const MIN_REPEAT = 3;
const LONGEST_VARINT = 10;
/** From about here on, a call into the runtime beats a loop. */
const LONG_RUN = 32;

export interface IntegerFormat {
  readonly signed: boolean;
  /** Of each value that is given. With one word, the high half is dropped. */
  readonly words: 1 | 2;
  readonly version: 1 | 2;
}

const patchLow = new Int32Array(32);
const patchHigh = new Int32Array(32);

export class IntegerRuns {
  private readonly low = new Int32Array(MAX_RUN);
  private readonly high = new Int32Array(MAX_RUN);
  private length = 0;
  private used = 0;

  constructor(
    private readonly input: Input,
    private readonly format: IntegerFormat,
  ) {}

  read(count: number): Int32Array {
    const { low, high } = this;
    const wide = this.format.words === 2;
    const values = new Int32Array(wide ? 2 * count : count);
    for (let filled = 0; filled < count; ) {
      if (this.used === this.length) this.nextRun();
      const start = this.used;
      this.used = Math.min(this.length, start + count - filled);
      if (wide) interleave(low, high, start, this.used, values, 2 * filled);
      else if (this.used - start > LONG_RUN) values.set(low.subarray(start, this.used), filled);
      else for (let i = start; i < this.used; i++) values[filled + i - start] = low[i]!;
      filled += this.used - start;
    }
    return values;
  }

  private nextRun(): void {
    const { input } = this;
    input.want(MAX_RUN_BYTES);
    const { bytes, at } = input;
    if (at >= bytes.length) input.moveTo(at + 1);
    this.used = 0;
    input.moveTo(this.format.version === 1 ? this.oldRun(bytes, at) : this.run(bytes, at));
  }

  /** These methods return where the run ends. */
  private oldRun(bytes: Buffer, start: number): number {
    const header = bytes[start]!;
    if (header < 128) {
      this.length = header + MIN_REPEAT;
      const end = this.varint(bytes, start + 2, 0, this.format.signed);
      const step = (bytes[start + 1]! << 24) >> 24;
      this.fillSteps(step, step >> 31, this.length);
      return end;
    }
    this.length = 256 - header;
    let at = start + 1;
    for (let i = 0; i < this.length; i++) at = this.varint(bytes, at, i, this.format.signed);
    return at;
  }

  private run(bytes: Buffer, start: number): number {
    const { low, high } = this;
    const header = bytes[start]!;
    const kind = header >> 6;
    if (kind === RunKind.repeat) {
      this.length = (header & 7) + MIN_REPEAT;
      const end = unpack(bytes, start + 1, 8 * (((header >> 3) & 7) + 1), low, high, 0, 1);
      if (this.format.signed) unzigzag(low, high, 0, 1);
      this.fillSteps(0, 0, this.length);
      return end;
    }
    const code = (header >> 1) & 31;
    this.length = (((header & 1) << 8) | bytes[start + 1]!) + 1;
    if (kind === RunKind.delta) return this.deltas(bytes, start + 2, code);
    if (kind === RunKind.patched) return this.patched(bytes, start + 2, RUN_WIDTHS[code]!);
    const end = unpack(bytes, start + 2, RUN_WIDTHS[code]!, low, high, 0, this.length);
    if (this.format.signed) unzigzag(low, high, 0, this.length);
    return end;
  }

  /** The first value and the first step, and then, unless all steps are equal, the sizes of the others. */
  private deltas(bytes: Buffer, start: number, code: number): number {
    const { low, high, length } = this;
    const afterStep = this.varint(bytes, this.varint(bytes, start, 0, this.format.signed), 1, true);
    const falling = high[1]! < 0;
    this.fillSteps(low[1]!, high[1]!, code === 0 ? length : 2);
    if (code === 0 || length < 2) return afterStep;
    const end = unpack(bytes, afterStep, RUN_WIDTHS[code]!, low, high, 2, length);
    for (let i = 2; i < length; i++) {
      const before = low[i - 1]! >>> 0;
      const step = low[i]! >>> 0;
      const sum = falling ? before - step : before + step;
      low[i] = sum;
      high[i] = falling ? high[i - 1]! - high[i]! - (sum < 0 ? 1 : 0) : high[i - 1]! + high[i]! + carryOf(sum);
    }
    return end;
  }

  /** Offsets from a base, of which a few get their high bits from a list of patches. */
  private patched(bytes: Buffer, start: number, width: number): number {
    const { low, high, length } = this;
    const baseBits = 8 * ((bytes[start]! >> 5) + 1);
    const patchBits = RUN_WIDTHS[bytes[start]! & 31]!;
    const gapBits = (bytes[start + 1]! >> 5) + 1;
    const entryBits = RUN_WIDTHS.find((bits) => bits >= patchBits + gapBits);
    if (entryBits === undefined) throw new Error('a run of integers has patches of over 64 bits');
    const patchCount = bytes[start + 1]! & 31;

    const afterBase = unpack(bytes, start + 2, baseBits, patchLow, patchHigh, 0, 1);
    // The base has a sign bit and a magnitude.
    const stored = bigintAt(patchLow, patchHigh, 0);
    const magnitude = BigInt.asUintN(baseBits - 1, stored);
    const base = magnitude === stored ? magnitude : -magnitude;

    const afterValues = unpack(bytes, afterBase, width, low, high, 0, length);
    const end = unpack(bytes, afterValues, entryBits, patchLow, patchHigh, 0, patchCount);
    for (let i = 0, index = 0; i < patchCount; i++) {
      if (entryBits < 32 && patchBits + width <= 32) {
        index += patchLow[i]! >> patchBits;
        low[index]! |= (patchLow[i]! & ((1 << patchBits) - 1)) << width;
      } else {
        const entry = bigintAt(patchLow, patchHigh, i);
        const bits = BigInt.asUintN(patchBits, entry) << BigInt(width);
        index += Number(entry >> BigInt(patchBits));
        low[index]! |= lowOf(bits);
        high[index]! |= lowOf(bits >> 32n);
      }
      if (index >= length) throw new Error('a run of integers has a patch outside it');
    }
    const baseLow = lowOf(base) >>> 0;
    const baseHigh = lowOf(base >> 32n);
    for (let i = 0; i < length; i++) {
      const sum = (low[i]! >>> 0) + baseLow;
      low[i] = sum;
      high[i] = high[i]! + baseHigh + carryOf(sum);
    }
    return end;
  }

  /** Continues from the first value in equal steps. */
  private fillSteps(stepLow: number, stepHigh: number, length: number): void {
    const { low, high } = this;
    let valueLow = low[0]!;
    let valueHigh = high[0]!;
    if ((stepLow | stepHigh) === 0 && length > LONG_RUN) {
      low.fill(valueLow, 1, length);
      high.fill(valueHigh, 1, length);
      return;
    }
    for (let i = 1; i < length; i++) {
      const next = (valueLow + stepLow) | 0;
      valueHigh = (valueHigh + stepHigh + (next >>> 0 < valueLow >>> 0 ? 1 : 0)) | 0;
      valueLow = next;
      low[i] = valueLow;
      high[i] = valueHigh;
    }
  }

  private varint(bytes: Buffer, start: number, index: number, signed: boolean): number {
    let low = 0;
    let high = 0;
    for (let i = 0; i < LONGEST_VARINT; i++) {
      const byte = bytes[start + i]! | 0;
      const bits = byte & 127;
      if (i < 5) low |= bits << (7 * i);
      if (i >= 4) high |= i === 4 ? bits >> 4 : bits << (7 * i - 32);
      if (byte >= 128) continue;
      this.low[index] = low;
      this.high[index] = high;
      if (signed) unzigzag(this.low, this.high, index, index + 1);
      return start + i + 1;
    }
    throw new Error('an integer has over 64 bits');
  }
}

const carryOf = (sum: number): number => (sum > 0xffff_ffff ? 1 : 0);
const lowOf = (value: bigint): number => Number(BigInt.asIntN(32, value));
const bigintAt = (low: Int32Array, high: Int32Array, index: number): bigint =>
  (BigInt(high[index]! >>> 0) << 32n) | BigInt(low[index]! >>> 0);

function interleave(
  low: Int32Array,
  high: Int32Array,
  from: number,
  to: number,
  pairs: Int32Array,
  start: number,
): void {
  for (let i = from, at = start; i < to; i++, at += 2) {
    pairs[at] = low[i]!;
    pairs[at + 1] = high[i]!;
  }
}

function unzigzag(low: Int32Array, high: Int32Array, from: number, to: number): void {
  for (let i = from; i < to; i++) {
    const sign = -(low[i]! & 1);
    low[i] = ((low[i]! >>> 1) | (high[i]! << 31)) ^ sign;
    high[i] = (high[i]! >>> 1) ^ sign;
  }
}

/** Reads values of `width` bits, highest bit first, and returns where they end. */
function unpack(
  bytes: Buffer,
  start: number,
  width: number,
  low: Int32Array,
  high: Int32Array,
  from: number,
  to: number,
): number {
  const end = start + (((to - from) * width + 7) >> 3);
  if (end > bytes.length) return end;
  let at = start;
  if (width > 32) {
    for (let i = from; i < to; i++, at += 4) {
      let upper = 0;
      for (let bits = width; bits > 32; bits -= 8) upper = (upper << 8) | bytes[at++]!;
      high[i] = upper;
      low[i] = (bytes[at]! << 24) | (bytes[at + 1]! << 16) | (bytes[at + 2]! << 8) | bytes[at + 3]!;
    }
    return end;
  }
  high.fill(0, from, to);
  if (width === 8) for (let i = from; i < to; i++) low[i] = bytes[at++]!;
  else if (width === 16) for (let i = from; i < to; i++, at += 2) low[i] = (bytes[at]! << 8) | bytes[at + 1]!;
  else if (width === 24) {
    for (let i = from; i < to; i++, at += 3) low[i] = (bytes[at]! << 16) | (bytes[at + 1]! << 8) | bytes[at + 2]!;
  } else unpackBits(bytes, at, width, low, from, to);
  return end;
}

function unpackBits(bytes: Buffer, start: number, width: number, low: Int32Array, from: number, to: number): void {
  let at = start;
  let pending = 0;
  let bits = 0;
  for (let i = from; i < to; i++) {
    let value = pending;
    for (; bits + 8 <= width; bits += 8) value = (value << 8) | bytes[at++]!;
    if (bits < width) {
      const byte = bytes[at++]!;
      const spare = bits + 8 - width;
      low[i] = (value << (8 - spare)) | (byte >> spare);
      pending = byte & ((1 << spare) - 1);
      bits = spare;
    } else {
      bits -= width;
      low[i] = value >>> bits;
      pending = value & ((1 << bits) - 1);
    }
  }
}
