// Rows as the codecs see them: one set of typed arrays for each column, in which a NULL takes no room.

import { holdsNanos } from '../../engine/sql-text.ts';
import { childTypes, type DataType, isBinary, isText, isTimestamp } from '../../types/data-type.ts';

interface Slots {
  /** The slots, NULL or not. */
  readonly length: number;
  /** The slots that are not NULL. Only these have values, lists or fields. */
  readonly count: number;
  /** One byte for each slot: 1 if it has a value, 0 if it is NULL. May be null if there is no NULL. */
  readonly present: Uint8Array | null;
}

/**
 * Values of `wordsPerValue` 32-bit words each, lowest word first, so that no BigInt is needed.
 *
 * - One word: BOOLEAN (0 or 1), TINYINT, SMALLINT, INT, DATE (days), TIME (milliseconds), and the bits of a FLOAT.
 * - Two: BIGINT, the bits of a DOUBLE, the digits of a DECIMAL of up to 18, and timestamps, which count microseconds
 *   up to precision 6 and nanoseconds above.
 * - Four: the digits of a larger DECIMAL.
 */
export interface FixedColumn extends Slots {
  readonly kind: 'fixed';
  readonly words: Int32Array;
}

/** Value `i` lies from `offsets[i]` to `offsets[i + 1]` in `bytes`. The first offset need not be 0. */
export interface ByteStrings {
  readonly offsets: Int32Array;
  readonly bytes: Uint8Array;
}

/** Text in UTF-8, or binary values. */
export interface BytesColumn extends Slots, ByteStrings {
  readonly kind: 'bytes';
}

/** Text or binary values as indexes. Decoders may give these, and encoders never get one. */
export interface DictionaryColumn extends Slots {
  readonly kind: 'dictionary';
  readonly indexes: Int32Array;
  /** Give the same object in every batch that shares it. */
  readonly dictionary: ByteStrings;
}

/** An ARRAY has one child, and a MAP or MULTISET its keys and its values. */
export interface ListColumn extends Slots {
  readonly kind: 'list';
  /** List `i` has the children's slots from `offsets[i]` to `offsets[i + 1]`. They start at 0 and use every slot. */
  readonly offsets: Int32Array;
  readonly children: readonly Column[];
}

export interface RowColumn extends Slots {
  readonly kind: 'row';
  /** Each field has `count` slots. */
  readonly children: readonly Column[];
}

export type Column = FixedColumn | BytesColumn | DictionaryColumn | ListColumn | RowColumn;

export interface ColumnBatch {
  readonly length: number;
  readonly columns: readonly Column[];
}

export function columnKind(type: DataType): Exclude<Column['kind'], 'dictionary'> {
  if (isText(type) || isBinary(type)) return 'bytes';
  if (type.kind === 'ARRAY' || type.kind === 'MAP' || type.kind === 'MULTISET') return 'list';
  return type.kind === 'ROW' ? 'row' : 'fixed';
}

export function wordsPerValue(type: DataType): 1 | 2 | 4 {
  if (type.kind === 'DECIMAL') return type.precision <= 18 ? 2 : 4;
  return type.kind === 'BIGINT' || type.kind === 'DOUBLE' || isTimestamp(type) ? 2 : 1;
}

/** The nanoseconds in each unit that a column of timestamps counts. */
export const nanosPerTick = (type: DataType): 1 | 1000 => (isTimestamp(type) && holdsNanos(type) ? 1 : 1000);

/** How many of the slots from `start` to `end` have a value. */
export function countPresent(present: Uint8Array | null, start: number, end: number): number {
  if (present === null) return end - start;
  let count = 0;
  for (let slot = start; slot < end; slot++) count += present[slot]!;
  return count;
}

/** What a field that a file lacks reads as. */
export function nullColumn(type: DataType, length: number): Column {
  const slots = { length, count: 0, present: new Uint8Array(length) };
  const children = childTypes(type).map((child) => nullColumn(child, 0));
  const kind = columnKind(type);
  if (kind === 'fixed') return { kind, ...slots, words: new Int32Array() };
  if (kind === 'bytes') return { kind, ...slots, offsets: new Int32Array(1), bytes: new Uint8Array() };
  return kind === 'row' ? { kind, ...slots, children } : { kind, ...slots, offsets: new Int32Array(1), children };
}
