// Gives one column of one row group the smallest of Mosaic's encodings.

import { packBits } from '../../types/bytes/bits.ts';
import { ByteCursor } from '../../types/bytes/cursor.ts';
import { ByteSink } from '../../types/bytes/sink.ts';
import type { DataType } from '../../types/data-type.ts';
import { Encoding, indexWidth } from './layout.ts';
import { readCount, storedSize, type Values, writeValues } from './values.ts';

/** Each part is empty where the encoding has none. */
export interface EncodedLeaf {
  readonly encoding: number;
  /** The constant, or the dictionary with its size. */
  readonly entries: Uint8Array;
  readonly nulls: Uint8Array;
  readonly data: Uint8Array;
}

const MAX_ENTRIES = 255;
const MAX_DICTIONARY_BYTES = 2 ** 15;
const HASH_BITS = 10;
const NONE = new Uint8Array();

/** What values take in memory. */
export const memoryOf = (values: Values): number =>
  (values.present?.length ?? 0) +
  (values.kind === 'fixed'
    ? values.words.byteLength
    : values.offsets[values.count]! - values.offsets[0]! + 4 * values.count);

export function encodeLeaf(pieces: readonly Values[], type: DataType, rowCount: number): EncodedLeaf {
  const count = pieces.reduce((sum, piece) => sum + piece.count, 0);
  if (count === 0) return { encoding: Encoding.allNull, entries: NONE, nulls: NONE, data: NONE };
  const nulls = count === rowCount ? NONE : nullBits(pieces, rowCount);
  const sink = new ByteSink(pieces.reduce((sum, piece) => sum + memoryOf(piece), 0));
  for (const piece of pieces) writeValues(sink, piece, type);
  const data = sink.view();
  const plain = { encoding: Encoding.plain, entries: NONE, nulls, data };
  const found = distinctValues(data, storedSize(type), count);
  if (!found) return plain;
  const { values, indexes } = found;
  if (values.length === 1) return { encoding: Encoding.constant, entries: values[0]!, nulls, data: NONE };
  const entries = new ByteSink();
  entries.varint(values.length);
  for (const value of values) entries.append(value);
  const packed = packBits(indexes, indexWidth(values.length));
  if (entries.length + packed.length >= data.length) return plain;
  return { encoding: Encoding.dictionary, entries: entries.view(), nulls, data: packed };
}

function nullBits(pieces: readonly Values[], rowCount: number): Uint8Array {
  const isNull = new Uint8Array(rowCount);
  let at = 0;
  for (const { present, length } of pieces) {
    if (present) for (let i = 0; i < length; i++) isNull[at + i] = present[i]! ^ 1;
    at += length;
  }
  return packBits(isNull, 1);
}

/** For each hash, one more than the index of an entry. */
const table = new Uint8Array(2 ** HASH_BITS);
const entryStarts = new Int32Array(MAX_ENTRIES);
const entryEnds = new Int32Array(MAX_ENTRIES);

/** The different stored values and which of them each one is, unless they are too many for a dictionary. */
function distinctValues(
  data: Buffer,
  size: number,
  count: number,
): { values: Buffer[]; indexes: Uint8Array } | undefined {
  const cursor = new ByteCursor(data);
  const indexes = new Uint8Array(count);
  let entries = 0;
  let total = 0;
  table.fill(0);
  for (let i = 0; i < count; i++) {
    const start = cursor.at;
    cursor.skip(size || readCount(cursor));
    const end = cursor.at;
    let slot = hashOf(data, start, end);
    while (table[slot] !== 0 && !isEntry(data, start, end, table[slot]! - 1)) slot = (slot + 1) % table.length;
    if (table[slot] === 0) {
      total += end - start;
      if (entries === MAX_ENTRIES || (entries > 0 && total > MAX_DICTIONARY_BYTES)) return undefined;
      entryStarts[entries] = start;
      entryEnds[entries] = end;
      table[slot] = ++entries;
    }
    indexes[i] = table[slot]! - 1;
  }
  return { values: Array.from({ length: entries }, (_, i) => data.subarray(entryStarts[i], entryEnds[i])), indexes };
}

function hashOf(data: Buffer, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash + data[at]!, 0x9e3779b1);
  return hash >>> (32 - HASH_BITS);
}

function isEntry(data: Buffer, start: number, end: number, entry: number): boolean {
  const shift = entryStarts[entry]! - start;
  if (entryEnds[entry]! - end !== shift) return false;
  for (let at = start; at < end; at++) if (data[at] !== data[at + shift]) return false;
  return true;
}
