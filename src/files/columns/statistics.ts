import type { ColumnStats } from '../../format/stats.ts';
import { bytesOf } from '../../types/bytes/views.ts';
import { type DataType, isFloating, isText, isTimestamp } from '../../types/data-type.ts';
import { compareDatums, type Datum } from '../../types/datum.ts';
import { type BytesColumn, type Column, columnKind, type FixedColumn, nanosPerTick, wordsPerValue } from './column.ts';
import { withoutDictionary } from './reshape.ts';

/**
 * A column's bounds and NULLs. The bounds are null if it is nested or has no value. As in Java, NaN is the highest
 * number, and -0.0 lies below 0.0, which is assumed of any zero.
 */
export function statsOf(column: Column, type: DataType): ColumnStats {
  const nullCount = column.length - column.count;
  if (column.count === 0 || column.kind === 'list' || column.kind === 'row') return { min: null, max: null, nullCount };
  if (column.kind === 'dictionary') return statsOf(withoutDictionary(column), type);
  if (column.kind === 'fixed' && isFloating(type)) return { ...floatBounds(column, type), nullCount };
  const [low, high] = column.kind === 'bytes' ? extremeStrings(column) : extremeIntegers(column, wordsPerValue(type));
  return { min: valueAt(column, type, low), max: valueAt(column, type, high), nullCount, exact: true };
}

/** The statistics of two sets of rows together, where both come from `statsOf`. */
export function mergeStats(left: ColumnStats, right: ColumnStats): ColumnStats {
  const nullCount = left.nullCount! + right.nullCount!;
  if (left.min === null || right.min === null) return { ...(left.min === null ? right : left), nullCount };
  const min = Number.isNaN(left.min) || compareDatums(right.min, left.min) < 0 ? right.min : left.min;
  const max = Number.isNaN(right.max) || compareDatums(right.max, left.max) > 0 ? right.max : left.max;
  return { ...left, min, max, nullCount };
}

/** The value with that index among those that are not NULL. */
export function valueAt(column: FixedColumn | BytesColumn, type: DataType, index: number): Datum {
  if (column.kind === 'bytes') {
    const bytes = bytesOf(column.bytes).subarray(column.offsets[index]!, column.offsets[index + 1]!);
    return isText(type) ? bytes.toString() : new Uint8Array(bytes);
  }
  const width = wordsPerValue(type);
  const { words } = column;
  if (isFloating(type)) return floatsOf(words.slice(index * width, (index + 1) * width), type)[0]!;
  if (width === 1) return type.kind === 'BOOLEAN' ? words[index] !== 0 : words[index]!;
  let value = BigInt(words[(index + 1) * width - 1]!);
  for (let word = width - 2; word >= 0; word--) value = (value << 32n) | BigInt(words[index * width + word]! >>> 0);
  return type.kind === 'BIGINT' || type.kind === 'DECIMAL' ? value : value * BigInt(nanosPerTick(type));
}

/** The reverse of `valueAt`, for a few values that are not NULL, such as bounds. */
export function columnOfValues(values: readonly Datum[], type: DataType): FixedColumn | BytesColumn {
  const slots = { length: values.length, count: values.length, present: null };
  if (columnKind(type) === 'bytes') {
    const strings = values.map((value) => Buffer.from(value as string));
    const offsets = new Int32Array(values.length + 1);
    for (const [i, { length }] of strings.entries()) offsets[i + 1] = offsets[i]! + length;
    return { kind: 'bytes', ...slots, offsets, bytes: Buffer.concat(strings) };
  }
  const width = wordsPerValue(type);
  const words = new Int32Array(values.length * width);
  if (isFloating(type)) {
    floatsOf(words, type).set(values as number[]);
    return { kind: 'fixed', ...slots, words };
  }
  const unit = isTimestamp(type) ? BigInt(nanosPerTick(type)) : 1n;
  for (let at = 0; at < words.length; at++) {
    const value = BigInt(values[Math.floor(at / width)] as bigint) / unit;
    words[at] = Number(BigInt.asIntN(32, value >> BigInt(32 * (at % width))));
  }
  return { kind: 'fixed', ...slots, words };
}

type Words = Pick<FixedColumn, 'words' | 'count'>;

function floatsOf(words: Int32Array, type: DataType): Float32Array | Float64Array {
  if (type.kind === 'FLOAT') return new Float32Array(words.buffer, words.byteOffset, words.length);
  const aligned = words.byteOffset % 8 === 0 ? words : words.slice();
  return new Float64Array(aligned.buffer, aligned.byteOffset, aligned.length / 2);
}

export function floatBounds({ words, count }: Words, type: DataType): { min: number; max: number } {
  const values = floatsOf(words, type);
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  let nans = 0;
  for (let i = 0; i < count; i++) {
    const value = values[i]!;
    if (value < min) min = value;
    if (value > max) max = value;
    if (Number.isNaN(value)) nans++;
  }
  return { min: nans === count ? Number.NaN : min === 0 ? -0 : min, max: nans > 0 ? Number.NaN : max === 0 ? 0 : max };
}

/** The indexes of the lowest value and the highest. */
export function extremeIntegers({ words, count }: Words, width: number): [number, number] {
  let low = 0;
  let high = 0;
  for (let at = width; at < count * width; at += width) {
    if (isBelow(words, high, at, width)) high = at;
    else if (isBelow(words, at, low, width)) low = at;
  }
  return [low / width, high / width];
}

function isBelow(words: Int32Array, left: number, right: number, width: number): boolean {
  let word = width - 1;
  if (words[left + word] !== words[right + word]) return words[left + word]! < words[right + word]!;
  while (--word >= 0) {
    if (words[left + word] !== words[right + word]) return words[left + word]! >>> 0 < words[right + word]! >>> 0;
  }
  return false;
}

function extremeStrings({ offsets, bytes, count }: BytesColumn): [number, number] {
  let low = 0;
  let high = 0;
  for (let i = 1; i < count; i++) {
    if (sortsBefore(bytes, offsets, high, i)) high = i;
    else if (sortsBefore(bytes, offsets, i, low)) low = i;
  }
  return [low, high];
}

function sortsBefore(bytes: Uint8Array, offsets: Int32Array, left: number, right: number): boolean {
  let at = offsets[left]!;
  let other = offsets[right]!;
  const end = offsets[left + 1]!;
  const otherEnd = offsets[right + 1]!;
  for (; at < end && other < otherEnd; at++, other++) if (bytes[at] !== bytes[other]) return bytes[at]! < bytes[other]!;
  return other < otherEnd;
}
