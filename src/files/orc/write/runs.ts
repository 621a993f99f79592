// Streams of bytes, booleans and integers in run lengths. No run outlasts a call, so a row group starts with a run.
import type { ByteSink } from '../../../types/bytes/sink.ts';
import { MAX_RUN, numberAt, RUN_WIDTHS, RunKind } from '../words.ts';
import { type PackedStream, Stream } from './stream.ts';

const MIN_REPEAT = 3;
const MAX_REPEAT = 127 + MIN_REPEAT;
const MAX_LITERALS = 128;

export class ByteStream extends Stream {
  override mark(...bits: number[]): void {
    super.mark(0, ...bits);
  }

  /** Takes the lowest byte of each. */
  write(values: Uint8Array | Int32Array): void {
    const { sink } = this;
    const repeatsAt = (at: number): boolean => values[at] === values[at + 1] && values[at] === values[at + 2];
    for (let start = 0, end = 1; start < values.length; start = end++) {
      if (repeatsAt(start)) {
        while (end - start < MAX_REPEAT && values[end] === values[start]) end++;
        sink.byte(end - start - MIN_REPEAT);
        sink.byte(values[start]!);
      } else {
        while (end - start < MAX_LITERALS && end < values.length && !repeatsAt(end)) end++;
        sink.byte(start - end);
        for (let i = start; i < end; i++) sink.byte(values[i]!);
      }
    }
    this.spill();
  }
}

export class BitStream extends ByteStream {
  /** The start of a byte. */
  private pending = 0;
  private pendingBits = 0;

  override mark(): void {
    super.mark(this.pendingBits);
  }

  /** Each value is 0 or 1. */
  override write(values: Uint8Array | Int32Array): void {
    const bytes = new Uint8Array((this.pendingBits + values.length) >> 3);
    let { pending, pendingBits } = this;
    for (let i = 0, at = 0; i < values.length; i++) {
      pending = (pending << 1) | values[i]!;
      if (++pendingBits < 8) continue;
      bytes[at++] = pending;
      pending = pendingBits = 0;
    }
    this.pending = pending;
    this.pendingBits = pendingBits;
    super.write(bytes);
  }

  writeOnes(count: number): void {
    const ones = (length: number): Uint8Array => new Uint8Array(length).fill(1);
    const leading = Math.min(count, -this.pendingBits & 7);
    this.write(ones(leading));
    super.write(new Uint8Array((count - leading) >> 3).fill(0xff));
    this.write(ones((count - leading) & 7));
  }

  override finish(): Promise<PackedStream> {
    this.write(new Uint8Array(-this.pendingBits & 7));
    return super.finish();
  }
}

/** The values of the run at hand as they are packed, in pairs of words. */
const packing = new Int32Array(2 * MAX_RUN);
/** A double holds the difference of two values whose high words are smaller. */
const EXACT_HIGH = 2 ** 19;
const MAX_STEP = 2 ** 31 - 1;

export class IntegerStream extends Stream {
  override mark(): void {
    super.mark(0);
  }

  write(values: Int32Array, words: number, signed: boolean): void {
    for (let at = 0; at < values.length; at += MAX_RUN * words) {
      const run = values.subarray(at, at + MAX_RUN * words);
      if (!writeSteps(this.sink, run, words, signed)) writeDirect(this.sink, run, words, signed);
    }
    this.spill();
  }
}

/** False, with nothing written, unless the values only rise, only fall or all are equal. */
function writeSteps(sink: ByteSink, values: Int32Array, words: number, signed: boolean): boolean {
  const count = values.length / words;
  if (count < MIN_REPEAT) return false;
  let previous = words === 1 ? values[0]! : numberAt(values, 0);
  const first = (words === 1 ? values[1]! : numberAt(values, 1)) - previous;
  let allBits = 0;
  let even = true;
  for (let i = 0; i < count; i++) {
    if (words === 2 && Math.abs(values[2 * i + 1]!) >= EXACT_HIGH) return false;
    const value = words === 1 ? values[i]! : numberAt(values, i);
    const step = i === 0 ? first : value - previous;
    const size = first < 0 ? -step : step;
    // The first step's sign is the direction, so none can follow a step of 0.
    if (size < 0 || size > MAX_STEP || (first === 0 && size !== 0)) return false;
    if (step !== first) even = false;
    packing[2 * i] = size;
    allBits |= size;
    previous = value;
  }
  // The code for one bit means that all steps are equal.
  const width = even ? 1 : Math.max(2, alignedWidth(allBits, 0));
  writeHeader(sink, RunKind.delta, width, count);
  const high = words === 1 ? values[0]! >> 31 : values[1]!;
  if (signed) sink.zigzag(values[0]!, high);
  else sink.varint(values[0]!, high);
  sink.zigzag(first | 0);
  if (!even) pack(sink, 2, count, width);
  return true;
}

function writeDirect(sink: ByteSink, values: Int32Array, words: number, signed: boolean): void {
  const count = values.length / words;
  let lowBits = 0;
  let highBits = 0;
  for (let i = 0; i < count; i++) {
    let low = values[i * words]!;
    let high = words === 1 ? low >> 31 : values[2 * i + 1]!;
    if (signed) {
      const sign = high >> 31;
      high = ((high << 1) | (low >>> 31)) ^ sign;
      low = (low << 1) ^ sign;
    }
    packing[2 * i] = low;
    packing[2 * i + 1] = high;
    lowBits |= low;
    highBits |= high;
  }
  const width = alignedWidth(lowBits, highBits);
  writeHeader(sink, RunKind.direct, width, count);
  pack(sink, 0, count, width);
}

/** Values that keep to the bytes are quicker to read, and compress better. */
function alignedWidth(lowBits: number, highBits: number): number {
  const bits = highBits === 0 ? 32 - Math.clz32(lowBits) : 64 - Math.clz32(highBits);
  return bits > 4 ? (bits + 7) & ~7 : bits > 2 ? 4 : Math.max(1, bits);
}

function writeHeader(sink: ByteSink, kind: number, width: number, count: number): void {
  sink.byte((kind << 6) | (RUN_WIDTHS.indexOf(width) << 1) | ((count - 1) >> 8));
  sink.byte(count - 1);
}

function pack(sink: ByteSink, from: number, to: number, width: number): void {
  sink.reserve(((to - from) * width + 7) >> 3);
  const { bytes } = sink;
  let at = sink.length;
  if (width < 8) {
    for (let i = from; i < to; ) {
      let byte = 0;
      for (let shift = 8 - width; shift >= 0 && i < to; shift -= width) byte |= packing[2 * i++]! << shift;
      bytes[at++] = byte;
    }
  } else {
    for (let i = from; i < to; i++) {
      let shift = width - 8;
      for (; shift >= 32; shift -= 8) bytes[at++] = packing[2 * i + 1]! >> (shift - 32);
      for (const low = packing[2 * i]!; shift >= 0; shift -= 8) bytes[at++] = low >> shift;
    }
  }
  sink.length = at;
}
