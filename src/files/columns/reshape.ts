// Columns from parts of other columns.

import { copyBytes } from '../../types/bytes/views.ts';
import type { DataType } from '../../types/data-type.ts';
import { childTypes } from '../../types/data-type.ts';
import {
  type ByteStrings,
  type BytesColumn,
  type Column,
  type ColumnBatch,
  countPresent,
  type DictionaryColumn,
  wordsPerValue,
} from './column.ts';

/** The slots from `start` to `end`, in the same memory. */
export function sliceColumn(column: Column, type: DataType, start: number, end: number): Column {
  if (start === 0 && end === column.length) return column;
  const first = countPresent(column.present, 0, start);
  const count = countPresent(column.present, start, end);
  const length = end - start;
  const present = count === length ? null : column.present!.subarray(start, end);
  const last = first + count;
  const children = (of: readonly Column[], from: number, to: number): Column[] =>
    childTypes(type).map((child, i) => sliceColumn(of[i]!, child, from, to));
  switch (column.kind) {
    case 'fixed': {
      const width = wordsPerValue(type);
      return { kind: 'fixed', length, count, present, words: column.words.subarray(first * width, last * width) };
    }
    case 'bytes':
      return { ...column, length, count, present, offsets: column.offsets.subarray(first, last + 1) };
    case 'dictionary':
      return { ...column, length, count, present, indexes: column.indexes.subarray(first, last) };
    case 'row':
      return { kind: 'row', length, count, present, children: children(column.children, first, last) };
    case 'list': {
      const [from, to] = [column.offsets[first]!, column.offsets[last]!];
      const offsets = column.offsets.subarray(first, last + 1).map((offset) => offset - from);
      return { kind: 'list', length, count, present, offsets, children: children(column.children, from, to) };
    }
  }
}

export function sliceBatch(batch: ColumnBatch, types: readonly DataType[], start: number, end: number): ColumnBatch {
  return { length: end - start, columns: batch.columns.map((column, i) => sliceColumn(column, types[i]!, start, end)) };
}

/** The given slots, in that order. */
export function takeSlots(column: Column, type: DataType, slots: Int32Array): Column {
  if (isRun(slots)) return sliceColumn(column, type, slots[0] ?? 0, (slots[0] ?? 0) + slots.length);
  const { present, values } = valuesAt(column, slots);
  const taken = { length: slots.length, count: values.length, present };
  const children = (of: readonly Column[], at: Int32Array): Column[] =>
    childTypes(type).map((child, i) => takeSlots(of[i]!, child, at));
  switch (column.kind) {
    case 'fixed':
      return { kind: 'fixed', ...taken, words: takeWords(column.words, wordsPerValue(type), values) };
    case 'bytes':
      return { kind: 'bytes', ...taken, ...takeStrings(column, values) };
    case 'dictionary':
      return { ...column, ...taken, indexes: takeWords(column.indexes, 1, values) };
    case 'row':
      return { kind: 'row', ...taken, children: children(column.children, values) };
    case 'list': {
      const offsets = takeOffsets(column.offsets, values);
      const elements = spannedSlots(takeWords(column.offsets, 1, values), offsets);
      return { kind: 'list', ...taken, offsets, children: children(column.children, elements) };
    }
  }
}

function isRun(slots: Int32Array): boolean {
  for (let i = 1; i < slots.length; i++) if (slots[i] !== slots[0]! + i) return false;
  return true;
}

/** Which of the slots are not NULL, and the indexes of their values. */
function valuesAt(column: Column, slots: Int32Array): { present: Uint8Array | null; values: Int32Array } {
  const all = column.present;
  if (all === null) return { present: null, values: slots };
  const ranks = new Int32Array(column.length);
  for (let slot = 1; slot < ranks.length; slot++) ranks[slot] = ranks[slot - 1]! + all[slot - 1]!;
  const present = new Uint8Array(slots.length);
  const values = new Int32Array(slots.length);
  let count = 0;
  for (let i = 0; i < slots.length; i++) {
    present[i] = all[slots[i]!]!;
    if (present[i]) values[count++] = ranks[slots[i]!]!;
  }
  return { present, values: values.subarray(0, count) };
}

/** Every slot of lists that begin at `starts`, and have the sizes that `offsets` gives. */
export function spannedSlots(starts: Int32Array, offsets: Int32Array): Int32Array {
  const slots = new Int32Array(offsets.at(-1)!);
  for (let i = 0; i + 1 < offsets.length; i++) {
    for (let at = offsets[i]!, slot = starts[i]!; at < offsets[i + 1]!; ) slots[at++] = slot++;
  }
  return slots;
}

export function takeWords(words: Int32Array, width: number, indexes: Int32Array): Int32Array {
  const taken = new Int32Array(indexes.length * width);
  for (let word = 0; word < width; word++) {
    for (let i = 0; i < indexes.length; i++) taken[i * width + word] = words[indexes[i]! * width + word]!;
  }
  return taken;
}

function takeOffsets(offsets: Int32Array, indexes: Int32Array): Int32Array {
  const taken = new Int32Array(indexes.length + 1);
  let end = 0;
  for (let i = 0; i < indexes.length; i++) {
    end += offsets[indexes[i]! + 1]! - offsets[indexes[i]!]!;
    taken[i + 1] = end;
  }
  if (end !== taken.at(-1)) throw new RangeError('a column of one batch takes more than 2 GB');
  return taken;
}

export function takeStrings(strings: ByteStrings, indexes: Int32Array): ByteStrings {
  const offsets = takeOffsets(strings.offsets, indexes);
  const bytes = new Uint8Array(offsets.at(-1)!);
  for (let i = 0; i < indexes.length; i++) {
    copyBytes(strings.bytes, strings.offsets[indexes[i]!]!, offsets[i + 1]! - offsets[i]!, bytes, offsets[i]!);
  }
  return { offsets, bytes };
}

export function withoutDictionary({ length, count, present, indexes, dictionary }: DictionaryColumn): BytesColumn {
  return { kind: 'bytes', length, count, present, ...takeStrings(dictionary, indexes.subarray(0, count)) };
}
