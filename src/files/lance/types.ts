// Paimon's types as Lance names them, which is after Arrow, and their fixed-width values in both directions.

import { bytesOf } from '../../types/bytes/views.ts';
import { type DataType, isBinary, isText, isTimestamp } from '../../types/data-type.ts';
import { nanosPerTick, wordsPerValue } from '../columns/column.ts';
import { takeWords } from '../columns/reshape.ts';
import { divideTicks, multiplyTicks } from '../columns/ticks.ts';

const PLAIN: Partial<Record<DataType['kind'], readonly [name: string, bits: number]>> = {
  BOOLEAN: ['bool', 1],
  TINYINT: ['int8', 8],
  SMALLINT: ['int16', 16],
  INT: ['int32', 32],
  BIGINT: ['int64', 64],
  FLOAT: ['float', 32],
  DOUBLE: ['double', 64],
  DATE: ['date32:day', 32],
  TIME: ['time32:ms', 32],
};

const UNITS = ['s', 'ms', 'us', 'ns'];
const nanosPerUnit = (unit: string): number => 1000 ** (3 - UNITS.indexOf(unit));

/** The name that Java gives the type. */
export function logicalType(type: DataType): string {
  if (isText(type)) return 'string';
  if (isBinary(type)) return 'binary';
  if (isTimestamp(type))
    return `timestamp:${UNITS[Math.ceil(type.precision / 3)]}:${type.kind === 'TIMESTAMP' ? '-' : 'UTC'}`;
  if (type.kind === 'DECIMAL') return `decimal:128:${type.precision}:${type.scale}`;
  if (type.kind === 'ARRAY') return type.element.kind === 'ROW' ? 'list.struct' : 'list';
  return type.kind === 'ROW' ? 'struct' : PLAIN[type.kind]![0];
}

/** Whether values that a file stores under that name can be read as the type. */
export function readsAs(stored: string, type: DataType): boolean {
  if (isTimestamp(type)) return /^timestamp:(s|ms|us|ns):/.test(stored);
  if (isBinary(type) && stored.startsWith('fixed_size_binary:')) return true;
  return stored.replace(/^large_/, '') === logicalType(type);
}

/** Of a type whose values have one width. */
export function bitsOf(type: DataType): number {
  return type.kind === 'DECIMAL' ? 128 : (PLAIN[type.kind]?.[1] ?? 64);
}

/** The bytes that a value takes, where a BOOLEAN has one. */
const widthOf = (type: DataType): number => Math.ceil(bitsOf(type) / 8);

/** The words of a column, from the values in the slots given, or in all. `raw` is aligned, and may be overwritten. */
export function wordsOf(raw: Uint8Array, slots: Int32Array | undefined, stored: string, type: DataType): Int32Array {
  const width = widthOf(type);
  const Values = width === 1 ? Int8Array : width === 2 ? Int16Array : Int32Array;
  const view = new Values(raw.buffer as ArrayBuffer, raw.byteOffset, raw.length / Values.BYTES_PER_ELEMENT);
  const all = view instanceof Int32Array ? view : new Int32Array(view);
  const words = slots ? takeWords(all, Math.ceil(width / 4), slots) : all;
  if (isTimestamp(type)) return rescaled(words, nanosPerUnit(stored.split(':')[1]!), nanosPerTick(type));
  if (type.kind !== 'DECIMAL' || wordsPerValue(type) === 4) return words;
  const narrow = new Int32Array(words.length / 2);
  for (let i = 0; i < narrow.length; i++) narrow[i] = words[(i >> 1) * 4 + (i & 1)]!;
  return narrow;
}

/** The opposite of `wordsOf`, with zeros in the slots that are NULL. */
export function rawOf(columnWords: Int32Array, present: Uint8Array, type: DataType): Uint8Array {
  const words = isTimestamp(type)
    ? rescaled(columnWords.slice(), nanosPerTick(type), nanosPerUnit(logicalType(type).split(':')[1]!))
    : columnWords;
  const width = widthOf(type);
  const [from, to] = [wordsPerValue(type), Math.ceil(width / 4)];
  if (width === from * 4 && words.length === present.length * from) return bytesOf(words);
  const raw = new (width === 1 ? Int8Array : width === 2 ? Int16Array : Int32Array)(present.length * to);
  for (let slot = 0, at = 0; slot < present.length; slot++) {
    if (present[slot] === 0) continue;
    for (let i = 0; i < to; i++) raw[slot * to + i] = i < from ? words[at++]! : words[at - 1]! >> 31;
  }
  return bytesOf(raw);
}

/** Counts of one unit as counts of another, both given in nanoseconds. It may overwrite `words`. */
function rescaled(words: Int32Array, from: number, to: number): Int32Array {
  if (from < to) return divideTicks(words, to / from);
  for (let unit = from; unit > to; unit /= 1000) multiplyTicks(words, 1000);
  return words;
}
