// Values in Parquet's PLAIN encoding, from the words in which a column holds them.
import { microsToMillis } from '../../../engine/words.ts';
import { floorDivide } from '../../../types/temporal.ts';
import type { ByteStrings } from '../../buffer/byte-strings.ts';
import type { Column } from '../../buffer/column.ts';
import { Physical } from '../metadata.ts';
import type { Storage } from './schema.ts';

const NANOS_PER_DAY = 86_400_000_000_000n;
const JULIAN_DAY_OF_1970 = 2_440_588;
/** No value of a fixed width takes more. */
const MAX_VALUE_BYTES = 16;

/** Enough room for the values. */
export function maxPlainLength({ strings, values }: Column, words: Int32Array): number {
  if (!strings) return values.width === 4 ? (words.length / 4) * MAX_VALUE_BYTES : words.length * 6;
  // Strings are copied by whole words, so the last may spill.
  let length = 4;
  for (let i = 0; i < words.length; i++) length += 4 + strings.lengthOf(words[i]!);
  return length;
}

/** Returns the offset after the last value. */
export function writePlain(
  column: Column,
  storage: Storage,
  words: Int32Array,
  target: Uint8Array,
  offset: number,
): number {
  const { type, strings } = column;
  const view = new DataView(target.buffer, target.byteOffset, target.length);
  if (strings) return writeStrings(strings, words, view, offset);
  if (storage.type === Physical.boolean) return writeBits(words, target, offset);
  if (storage.type === Physical.int96) return writeInt96(words, view, offset);
  if (storage.type === Physical.fixed) return writeBigEndian(words, storage.typeLength!, target, offset);
  if (type.kind === 'TIME' || storage.logical?.timestamp?.unit.millis) {
    const width = type.kind === 'TIME' ? 4 : 8;
    const millis = new Int32Array(2);
    for (let i = 0; i < words.length / 2; i++) {
      microsToMillis(words[i * 2]!, words[i * 2 + 1]!, millis);
      view.setInt32(offset + i * width, millis[0]!, true);
      if (width === 8) view.setInt32(offset + i * width + 4, millis[1]!, true);
    }
    return offset + (words.length / 2) * width;
  }
  target.set(new Uint8Array(words.buffer, words.byteOffset, words.byteLength), offset);
  return offset + words.byteLength;
}

function writeStrings(strings: ByteStrings, addresses: Int32Array, view: DataView, offset: number): number {
  let at = offset;
  for (let i = 0; i < addresses.length; i++) {
    const page = strings.pageOf(addresses[i]!);
    const start = strings.offsetOf(addresses[i]!);
    const length = 4 + page[start]!;
    for (let word = 0; word * 4 < length; word++) view.setInt32(at + word * 4, page[start + word]!, true);
    at += length;
  }
  return at;
}

function writeBits(words: Int32Array, target: Uint8Array, offset: number): number {
  const end = offset + Math.ceil(words.length / 8);
  target.fill(0, offset, end);
  for (let i = 0; i < words.length; i++) if (words[i] !== 0) target[offset + (i >> 3)]! |= 1 << (i & 7);
  return end;
}

/** The nanoseconds of the day, then the Julian day. */
function writeInt96(words: Int32Array, view: DataView, offset: number): number {
  let at = offset;
  for (const nanos of new BigInt64Array(words.buffer, words.byteOffset, words.length / 2)) {
    const day = floorDivide(nanos, NANOS_PER_DAY);
    view.setBigInt64(at, nanos - day * NANOS_PER_DAY, true);
    view.setInt32(at + 8, Number(day) + JULIAN_DAY_OF_1970, true);
    at += 12;
  }
  return at;
}

/** The lowest `length` bytes of each 128-bit value, highest first. */
function writeBigEndian(words: Int32Array, length: number, target: Uint8Array, offset: number): number {
  const bytes = new Uint8Array(words.buffer, words.byteOffset, words.byteLength);
  let at = offset;
  for (let start = 0; start < bytes.length; start += 16) {
    for (let byte = length - 1; byte >= 0; byte--) target[at++] = bytes[start + byte]!;
  }
  return at;
}
