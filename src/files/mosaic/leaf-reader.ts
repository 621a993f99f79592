// One column of scalars in one row group, from either form of bucket.

import { unpackBits } from '../../types/bytes/bits.ts';
import { ByteCursor } from '../../types/bytes/cursor.ts';
import type { DataType } from '../../types/data-type.ts';
import { type Column, countPresent, nullColumn, wordsPerValue } from '../columns/column.ts';
import { takeWords } from '../columns/reshape.ts';
import { Encoding, indexWidth, type Leaf } from './layout.ts';
import { unpack } from './tail.ts';
import { readCount, readValues, skipValues, storedSize, type Values } from './values.ts';

/** An index is unpacked through 32 bits. */
const MAX_ENTRIES = 2 ** 24;
const NO_BYTES: Buffer = Buffer.alloc(0);

/** Its parts are found one after another, and then it gives its slots in order. */
export class LeafReader {
  private entries = 0;
  private entryBytes = NO_BYTES;
  private dictionary: Values | undefined;
  /** One bit for each slot, set where it is NULL. */
  private nulls: Buffer | undefined;
  private data = new ByteCursor(NO_BYTES);
  private slot = 0;
  private value = 0;

  constructor(
    private readonly type: DataType,
    private readonly length: number,
    readonly encoding: number,
    private readonly hasNulls: boolean,
  ) {
    if (encoding > Encoding.allNull) throw new Error(`${encoding} is not an encoding`);
  }

  /** About what its slots take once decoded. */
  get decodedSize(): number {
    const repeated = this.entries === 0 ? 0 : storedSize(this.type) || 4;
    return this.data.bytes.length + this.length * (1 + repeated);
  }

  findEntries(cursor: ByteCursor): void {
    if (this.encoding !== Encoding.constant && this.encoding !== Encoding.dictionary) return;
    this.entries = this.encoding === Encoding.constant ? 1 : readCount(cursor);
    if (this.entries > MAX_ENTRIES) throw new Error('a dictionary is too large');
    const start = cursor.at;
    skipValues(cursor, this.type, this.entries);
    this.entryBytes = cursor.bytes.subarray(start, cursor.at);
  }

  findNulls(cursor: ByteCursor): void {
    if (this.hasNulls && this.encoding !== Encoding.allNull) this.nulls = cursor.take(Math.ceil(this.length / 8));
  }

  findData(cursor: ByteCursor): void {
    if (this.encoding === Encoding.allNull) return;
    const count = this.length - (this.nulls ? bitsSet(this.nulls, this.length) : 0);
    const start = cursor.at;
    if (this.encoding === Encoding.plain) skipValues(cursor, this.type, count);
    else cursor.skip(Math.ceil((count * indexWidth(this.entries)) / 8));
    this.data = new ByteCursor(cursor.bytes.subarray(start, cursor.at));
  }

  next(length: number): Column {
    const { type } = this;
    if (this.slot + length > this.length) throw new Error('lists have more elements than are stored');
    const present = this.nulls ? presence(this.nulls, this.slot, length) : null;
    this.slot += length;
    if (this.encoding === Encoding.allNull) return nullColumn(type, length);
    const slots = { length, count: countPresent(present, 0, length), present };
    if (this.encoding === Encoding.plain) return { ...readValues(this.data, type, slots.count), ...slots };
    this.dictionary ??= readValues(new ByteCursor(this.entryBytes), type, this.entries);
    const indexes = unpackBits(this.data.bytes, indexWidth(this.entries), this.value, slots.count);
    this.value += slots.count;
    for (let i = 0; i < indexes.length; i++)
      if (indexes[i]! >= this.entries) throw new Error('a value is not in its dictionary');
    if (this.dictionary.kind === 'bytes') return { kind: 'dictionary', ...slots, indexes, dictionary: this.dictionary };
    return { kind: 'fixed', ...slots, words: takeWords(this.dictionary.words, wordsPerValue(type), indexes) };
  }
}

function bitsSet(bitmap: Buffer, length: number): number {
  let count = 0;
  for (let i = 0; i < bitmap.length; i++) {
    for (let bits = i < length >> 3 ? bitmap[i]! : bitmap[i]! & ((1 << (length & 7)) - 1); bits !== 0; bits &= bits - 1)
      count++;
  }
  return count;
}

function presence(nulls: Buffer, first: number, length: number): Uint8Array {
  const present = new Uint8Array(length);
  for (let i = 0, slot = first; i < length; i++, slot++) present[i] = (~nulls[slot >> 3]! >> (slot & 7)) & 1;
  return present;
}

/** A column's own page in a paged bucket. One that is all NULL has no bytes. */
export function readPage(page: Buffer, type: DataType, length: number): LeafReader {
  if (page.length === 0) return new LeafReader(type, length, Encoding.allNull, false);
  const packed = new ByteCursor(page);
  const rawSize = readCount(packed);
  const cursor = new ByteCursor(unpack(page.subarray(packed.at), rawSize));
  const reader = new LeafReader(type, length, cursor.byte(), (cursor.byte() & 1) === 1);
  reader.findEntries(cursor);
  reader.findNulls(cursor);
  reader.findData(cursor);
  return reader;
}

/** A bucket that is one block, in which each kind of part is listed for all the columns before the next kind. */
export function readWhole(raw: Buffer, leaves: readonly Leaf[], columnCount: number, rowCount: number): LeafReader[] {
  const cursor = new ByteCursor(raw);
  const hasParts = leaves.length > columnCount;
  if (hasParts && (readCount(cursor) !== columnCount || readCount(cursor) !== leaves.length - columnCount)) {
    throw new Error('a bucket does not have the columns of its schema');
  }
  const lengths = leaves.map((_, i) => (i < columnCount ? rowCount : readCount(cursor)));
  const flags = (width: number): Int32Array =>
    unpackBits(cursor.take(Math.ceil((leaves.length * width) / 8)), width, 0, leaves.length);
  const [encodings, hasNulls] = [flags(2), flags(1)];
  const readers = leaves.map(({ type }, i) => new LeafReader(type, lengths[i]!, encodings[i]!, hasNulls[i] === 1));
  for (const encoding of [Encoding.constant, Encoding.dictionary]) {
    for (const reader of readers) if (reader.encoding === encoding) reader.findEntries(cursor);
  }
  for (const reader of readers) reader.findNulls(cursor);
  for (const reader of readers) reader.findData(cursor);
  if (cursor.remaining > 0) throw new Error('a bucket does not hold what it claims');
  return readers;
}
