// Parquet's binary encoding of variants: the metadata, which lists the keys, and a value, which names keys by number.
//
// Inside Lochan a VARIANT is the two in one run of bytes, in the one form that `VariantBuilder` gives. Equal values thus
// have equal bytes, whichever file they came from, and grouping, joins and retractions need to know nothing of variants.
import { corrupt, invalid, type LochanError } from '../errors.ts';

/** The low two bits of a value's first byte. */
export const Basic = { primitive: 0, shortString: 1, object: 2, array: 3 } as const;

/** The other six bits of a primitive's first byte. */
export const Primitive = {
  null: 0,
  true: 1,
  false: 2,
  int8: 3,
  int16: 4,
  int32: 5,
  int64: 6,
  double: 7,
  decimal4: 8,
  decimal8: 9,
  decimal16: 10,
  date: 11,
  instant: 12,
  timestamp: 13,
  float: 14,
  binary: 15,
  string: 16,
  time: 17,
  nanoInstant: 18,
  nanoTimestamp: 19,
  uuid: 20,
} as const;

export const VERSION = 1;
export const LONGEST_SHORT_STRING = 63;
export const MOST_DIGITS = 38;

/** Paimon's limits, the first through its JSON parser. */
const MOST_DEPTH = 1000;
export const MOST_BYTES = 128 * 2 ** 20;

/** Keys of objects, and positions in arrays from 0. */
export type VariantPath = readonly (string | number)[];

export const malformed = (what: string): LochanError => corrupt(`a stored VARIANT is malformed: ${what}`);

export function requireDepth(depth: number): void {
  if (depth > MOST_DEPTH) throw invalid(`a VARIANT may nest at most ${MOST_DEPTH} levels deep`);
}

export function readUnsigned(bytes: Uint8Array, at: number, width: number): number {
  if (width === 1) return bytes[at]!;
  const low = bytes[at]! | (bytes[at + 1]! << 8);
  return width === 2 ? low : low + (bytes[at + 2]! << 16) + (width === 3 ? 0 : bytes[at + 3]! * 2 ** 24);
}

/** Returns the position after the number. */
export function writeUnsigned(bytes: Uint8Array, at: number, width: number, value: number): number {
  for (let i = 0; i < width; i++) bytes[at + i] = value >>> (8 * i);
  return at + width;
}

export const widthOf = (value: number): number => (value < 2 ** 8 ? 1 : value < 2 ** 16 ? 2 : value < 2 ** 24 ? 3 : 4);
