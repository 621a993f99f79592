// Parquet's encodings, in the forms that leave a column's arrays as they are.

import { isAscii, isUtf8 } from 'node:buffer';
import { packBits } from '../../types/bytes/bits.ts';
import { bytesOf, copyBytes, sizeOf } from '../../types/bytes/views.ts';
import { type DataType, isText } from '../../types/data-type.ts';
import { MILLIS_PER_DAY } from '../../types/temporal.ts';
import {
  type ByteStrings,
  type BytesColumn,
  type DictionaryColumn,
  type FixedColumn,
  wordsPerValue,
} from '../columns/column.ts';
import { withoutDictionary } from '../columns/reshape.ts';
import { pageHeaderCodec } from '../parquet/metadata.ts';
import { encode } from '../parquet/thrift.ts';

export const Encoding = { plain: 0, firstDictionary: 2, runs: 3, deltas: 5, lengthsFirst: 6, dictionary: 8 } as const;
export const PageType = { data: 0, dictionary: 2 } as const;
const DELTAS_PER_BLOCK = 128;

export interface EncodedValues {
  readonly encoding: number;
  readonly parts: readonly Uint8Array[];
  /** A whole page, with its header. */
  readonly dictionary?: readonly Uint8Array[];
}

export function dataPage(valueCount: number, encoding: number, body: readonly Uint8Array[]): Uint8Array[] {
  const size = sizeOf(body);
  const data = { valueCount, encoding, definitionEncoding: Encoding.runs, repetitionEncoding: Encoding.runs };
  return [encode(pageHeaderCodec, { type: PageType.data, rawSize: size, size, data }), ...body];
}

function varint(value: number): number[] {
  return value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
}

/** What precedes `count` levels that are packed into `size` bytes. */
export function packedLevelsHeader(count: number, size: number): Buffer {
  return withSize(varint(Math.ceil(count / 8) * 2 + 1), size);
}

/** The levels of a column that is not nested and has no NULL. */
export const allDefined = (count: number): Buffer => withSize([...varint(count * 2), 1], 0);

function withSize(run: readonly number[], following: number): Buffer {
  const bytes = Buffer.from([0, 0, 0, 0, ...run]);
  bytes.writeUInt32LE(run.length + following);
  return bytes;
}

export function encodeLevels(levels: Uint8Array, highest: number): Uint8Array[] {
  const packed = packBits(levels, 32 - Math.clz32(highest), Math.ceil(levels.length / 8) * 8);
  return [packedLevelsHeader(levels.length, packed.length), packed];
}

/** `count` integers from `first`, each `step` above the last, in a few bytes. */
export function encodeSeries(first: number, step: number, count: number): EncodedValues {
  const block = Math.ceil(count / DELTAS_PER_BLOCK) * DELTAS_PER_BLOCK;
  const bytes = [...varint(block), 1, ...varint(count), ...varint(first * 2), ...(count > 1 ? [step * 2, 0] : [])];
  return { encoding: Encoding.deltas, parts: [Buffer.from(bytes)] };
}

/** Throws a plain error if the column contradicts itself, as one from a damaged file may. */
export function encodeValues(column: FixedColumn | BytesColumn | DictionaryColumn, type: DataType): EncodedValues {
  if (column.count === 0) return { encoding: Encoding.plain, parts: [] };
  if (column.kind === 'fixed') return { encoding: Encoding.plain, parts: [plainWords(column, type)] };
  if (column.kind === 'dictionary') return encodeIndexes(column, type);
  const offsets = column.offsets.subarray(0, column.count + 1);
  if (offsets.length <= column.count) throw new Error('a column has too few values');
  const bytes = checkedBytes({ offsets, bytes: column.bytes }, type);
  return { encoding: Encoding.lengthsFirst, parts: [...encodeLengths(offsets), bytes] };
}

function plainWords({ words, count }: FixedColumn, type: DataType): Uint8Array {
  const width = wordsPerValue(type);
  if (words.length < count * width) throw new Error('a column has too few values');
  const values = words.subarray(0, count * width);
  if (type.kind === 'BOOLEAN') return packBits(values, 1);
  if (type.kind === 'TIME' && values.some((millis) => millis >>> 0 >= MILLIS_PER_DAY))
    throw new Error('a TIME lies outside the day');
  return width < 4 ? bytesOf(values) : bigEndianDecimals(values);
}

/** From four words each. */
export function bigEndianDecimals(values: Int32Array): Uint8Array {
  const reversed = new Int32Array(values.length);
  for (let i = 0; i < values.length; i++) reversed[i] = values[i ^ 3]!;
  return bytesOf(reversed).swap32();
}

/** The stretch of bytes that the strings take. */
function checkedBytes({ offsets, bytes }: ByteStrings, type: DataType): Uint8Array {
  const [start, end] = [offsets[0]!, offsets.at(-1)!];
  let falls = start;
  for (let i = 1; i < offsets.length; i++) falls |= offsets[i]! | (offsets[i]! - offsets[i - 1]!);
  if (falls < 0 || end > bytes.length) throw new Error('a string lies outside its column');
  const used = bytes.subarray(start, end);
  if (!isText(type) || isAscii(used)) return used;
  let isWhole = isUtf8(used);
  for (let i = 1; isWhole && offsets[i]! < end; i++) isWhole = (bytes[offsets[i]!]! & 0xc0) !== 0x80;
  if (!isWhole) throw new Error('a string is not UTF-8');
  return used;
}

/** One block of differences, each of which takes a byte if all of them fit in one. */
function encodeLengths(offsets: Int32Array): Uint8Array[] {
  const count = offsets.length - 1;
  const block = Math.ceil(count / DELTAS_PER_BLOCK) * DELTAS_PER_BLOCK;
  const header = [...varint(block), 1, ...varint(count), ...varint((offsets[1]! - offsets[0]!) * 2)];
  if (count === 1) return [Buffer.from(header)];
  const deltas = new Int32Array(block);
  let least = 0;
  let most = 0;
  for (let i = 0; i < count - 1; i++) {
    const delta = offsets[i + 2]! - offsets[i + 1]! - (offsets[i + 1]! - offsets[i]!);
    deltas[i] = delta;
    if (delta < least) least = delta;
    if (delta > most) most = delta;
  }
  for (let i = 0; i < count - 1; i++) deltas[i]! -= least;
  const packed = most - least < 256 ? new Uint8Array(deltas) : deltas;
  header.push(...varint(least === 0 ? 0 : -2 * least - 1), packed.BYTES_PER_ELEMENT * 8);
  return [Buffer.from(header), bytesOf(packed)];
}

const dictionaryPages = new WeakMap<ByteStrings, Uint8Array[]>();

function encodeIndexes(column: DictionaryColumn, type: DataType): EncodedValues {
  const { dictionary, count } = column;
  const entries = dictionary.offsets.length - 1;
  const indexes = column.indexes.subarray(0, count);
  if (indexes.length < count) throw new Error('a column has too few values');
  for (let i = 0; i < count; i++) if (indexes[i]! >>> 0 >= entries) throw new Error('a value is not in its dictionary');
  // Each batch repeats the dictionary, which pays only if that is the smaller.
  if (entries > count) return encodeValues(withoutDictionary(column), type);
  if (!dictionaryPages.has(dictionary)) dictionaryPages.set(dictionary, dictionaryPage(dictionary, type));
  const groups = Math.ceil(count / 8);
  const packed = new (entries <= 2 ** 8 ? Uint8Array : entries <= 2 ** 16 ? Uint16Array : Int32Array)(groups * 8);
  packed.set(indexes);
  const header = Buffer.from([packed.BYTES_PER_ELEMENT * 8, ...varint(groups * 2 + 1)]);
  return {
    encoding: Encoding.dictionary,
    parts: [header, bytesOf(packed)],
    dictionary: dictionaryPages.get(dictionary)!,
  };
}

function dictionaryPage(dictionary: ByteStrings, type: DataType): Uint8Array[] {
  const { offsets, bytes } = dictionary;
  const valueCount = offsets.length - 1;
  const size = checkedBytes(dictionary, type).length + 4 * valueCount;
  const body = Buffer.allocUnsafe(size);
  for (let i = 0, at = 0; i < valueCount; i++) {
    const length = offsets[i + 1]! - offsets[i]!;
    at = body.writeInt32LE(length, at);
    copyBytes(bytes, offsets[i]!, length, body, at);
    at += length;
  }
  const header = {
    type: PageType.dictionary,
    rawSize: size,
    size,
    dictionary: { valueCount, encoding: Encoding.plain },
  };
  return [encode(pageHeaderCodec, header), body];
}
