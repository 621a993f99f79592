// Values as Mosaic stores them, in plain data, dictionaries and statistics alike: big-endian, or after their length.

import type { ByteCursor } from '../../types/bytes/cursor.ts';
import { type ByteSink, signedSize } from '../../types/bytes/sink.ts';
import { bytesOf, copyViewed, viewOf } from '../../types/bytes/views.ts';
import { type DataType, isTimestamp } from '../../types/data-type.ts';
import { type BytesColumn, columnKind, type FixedColumn, nanosPerTick, wordsPerValue } from '../columns/column.ts';
import { addToTicks, divideTicks, multiplyTicks } from '../columns/ticks.ts';

export type Values = FixedColumn | BytesColumn;

const NANOS_PER_MILLI = 1e6;
/** Milliseconds, and then the nanoseconds of the last one. */
const NANOSECOND_SIZE = 12;

/** The bytes of each value, or 0 if each states its own. */
export function storedSize(type: DataType): number {
  if (columnKind(type) === 'bytes' || wordsPerValue(type) === 4) return 0;
  if (type.kind === 'BOOLEAN' || type.kind === 'TINYINT') return 1;
  if (type.kind === 'SMALLINT') return 2;
  return isTimestamp(type) && nanosPerTick(type) === 1 ? NANOSECOND_SIZE : wordsPerValue(type) * 4;
}

const inMillis = (type: DataType): boolean => isTimestamp(type) && type.precision <= 3;

/** A count or a size. */
export function readCount(cursor: ByteCursor): number {
  const count = cursor.varint();
  if (cursor.high !== 0 || count < 0) throw new Error('it states an impossible length');
  return count;
}

export function skipValues(cursor: ByteCursor, type: DataType, count: number): void {
  const size = storedSize(type);
  if (size > 0) cursor.skip(size * count);
  else for (let i = 0; i < count; i++) cursor.skip(readCount(cursor));
}

/** The next values, as a column without NULLs. */
export function readValues(cursor: ByteCursor, type: DataType, count: number): Values {
  if (count > cursor.remaining) throw new Error('it claims more values than it has bytes');
  const slots = { length: count, count, present: null };
  if (columnKind(type) === 'bytes') return { kind: 'bytes', ...slots, ...readStrings(cursor, count) };
  const size = storedSize(type);
  const words = size === 0 ? readLargeDecimals(cursor, count) : fixedWords(cursor.take(size * count), size, count);
  if (inMillis(type)) multiplyTicks(words, 1000);
  return { kind: 'fixed', ...slots, words };
}

function readStrings(cursor: ByteCursor, count: number): Pick<BytesColumn, 'offsets' | 'bytes'> {
  const offsets = new Int32Array(count + 1);
  const starts = new Int32Array(count);
  for (let i = 0; i < count; i++) {
    const size = readCount(cursor);
    starts[i] = cursor.skip(size);
    offsets[i + 1] = offsets[i]! + size;
  }
  const bytes = Buffer.allocUnsafe(offsets[count]!);
  const [source, target] = [cursor.view, viewOf(bytes)];
  for (let i = 0; i < count; i++) copyViewed(source, starts[i]!, offsets[i + 1]! - offsets[i]!, target, offsets[i]!);
  return { offsets, bytes };
}

function readLargeDecimals(cursor: ByteCursor, count: number): Int32Array {
  const words = new Int32Array(count * 4);
  for (let i = 0; i < count; i++) cursor.bigEndian(readCount(cursor), words, i * 4, 4);
  return words;
}

function fixedWords(stored: Buffer, size: number, count: number): Int32Array {
  const swapped = new Uint8Array(stored);
  const bytes = bytesOf(swapped);
  if (size === 1) return new Int32Array(new Int8Array(swapped.buffer));
  if (size === 2) return new Int32Array(new Int16Array(bytes.swap16().buffer));
  const words = new Int32Array((size === 8 ? bytes.swap64() : bytes.swap32()).buffer);
  if (size !== NANOSECOND_SIZE) return words;
  const ticks = new Int32Array(count * 2);
  const nanos = new Int32Array(count);
  for (let i = 0; i < count; i++) {
    ticks[i * 2] = words[i * 3 + 1]!;
    ticks[i * 2 + 1] = words[i * 3]!;
    nanos[i] = words[i * 3 + 2]!;
  }
  multiplyTicks(ticks, NANOS_PER_MILLI);
  addToTicks(ticks, nanos);
  return ticks;
}

export function writeValues(sink: ByteSink, values: Values, type: DataType): void {
  if (values.kind === 'bytes') {
    const { offsets, count } = values;
    const bytes = viewOf(values.bytes);
    for (let i = 0; i < count; i++) {
      const size = offsets[i + 1]! - offsets[i]!;
      sink.varint(size);
      sink.appendViewed(bytes, offsets[i]!, size);
    }
    return;
  }
  const size = storedSize(type);
  if (size > 0) {
    sink.append(fixedBytes(inMillis(type) ? divideTicks(values.words, 1000) : values.words, size));
    return;
  }
  for (let first = 0; first < values.words.length; first += 4) {
    const length = signedSize(values.words, first, 4);
    sink.varint(length);
    sink.bigEndian(values.words, first, length);
  }
}

function fixedBytes(words: Int32Array, size: number): Uint8Array {
  if (size === 1) return new Uint8Array(words);
  if (size === 2) return bytesOf(new Int16Array(words)).swap16();
  if (size === 4) return bytesOf(words.slice()).swap32();
  if (size === 8) return bytesOf(words.slice()).swap64();
  const nanos = new Int32Array(words.length / 2);
  const millis = divideTicks(words, NANOS_PER_MILLI, nanos);
  const stored = new Int32Array(nanos.length * 3);
  for (let i = 0; i < nanos.length; i++) {
    stored[i * 3] = millis[i * 2 + 1]!;
    stored[i * 3 + 1] = millis[i * 2]!;
    stored[i * 3 + 2] = nanos[i]!;
  }
  return bytesOf(stored).swap32();
}
