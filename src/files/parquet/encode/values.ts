// The values of one chunk, as the words that their held column has for them.
import { packBits } from '../../../types/bytes/bits.ts';
import { bytesOf, viewOf } from '../../../types/bytes/views.ts';
import { isFloating } from '../../../types/data-type.ts';
import { extremeIntegers, floatBounds } from '../../columns/statistics.ts';
import type { HeldColumn } from '../../held/column.ts';
import { type HeldStrings, inOrder, LONG_VALUE, MIXER } from '../../held/strings.ts';
import { bigEndianDecimals } from '../../spool/pages.ts';
import { DICTIONARY_ENTRIES, PAGE_BYTES } from '../sizes.ts';

const MOST_SCRATCH_WORDS = 2 ** 18;

/** Memory that every chunk uses in turn, as fresh pages cost more than what is done with them. */
class Scratch {
  private words = new Int32Array();

  /** What it gives is valid until the next call. */
  take(length: number): Int32Array {
    if (length > MOST_SCRATCH_WORDS) return new Int32Array(length);
    if (length > this.words.length) this.words = new Int32Array(Math.min(MOST_SCRATCH_WORDS, length * 2));
    return this.words.subarray(0, length);
  }
}

const [gathered, indexed, hashed, plain] = [new Scratch(), new Scratch(), new Scratch(), new Scratch()];

/** Valid until the next call. */
export function gather({ words, width }: HeldColumn, slots: Int32Array): Int32Array {
  const values = gathered.take(slots.length * width);
  if (width === 1) {
    for (let i = 0; i < slots.length; i++) values[i] = words[slots[i]!]!;
    return values;
  }
  if (width === 2) {
    for (let i = 0; i < slots.length; i++) {
      const from = slots[i]! << 1;
      values[i << 1] = words[from]!;
      values[(i << 1) + 1] = words[from + 1]!;
    }
    return values;
  }
  for (let at = 0; at < values.length; at++) values[at] = words[slots[at >> 2]! * 4 + (at & 3)]!;
  return values;
}

export interface Dictionary {
  readonly entries: Int32Array;
  /** Valid until the next dictionary is made. Not needed for a single entry. */
  readonly indexes: Int32Array;
}

/** Undefined if too many of the values differ. */
export function dictionaryOf({ width }: HeldColumn, values: Int32Array): Dictionary | undefined {
  const count = values.length / width;
  const most = Math.min(DICTIONARY_ENTRIES, count >> 1);
  if (most === 0) return undefined;
  const shift = Math.clz32(most) - 2;
  // Each slot has an entry's index plus one.
  const slots = hashed.take(2 ** (32 - shift)).fill(0);
  const indexes = indexed.take(count);
  const entries = new Int32Array(most * width);
  let size = 0;
  for (let i = 0, at = 0; i < count; i++, at += width) {
    let hash = values[at]!;
    for (let word = 1; word < width; word++) hash = Math.imul(hash, MIXER) ^ values[at + word]!;
    let slot = Math.imul(hash, MIXER) >>> shift;
    let index = slots[slot]! - 1;
    for (; index >= 0; index = slots[slot]! - 1) {
      let word = 0;
      while (word < width && entries[index * width + word] === values[at + word]) word++;
      if (word === width) break;
      slot = (slot + 1) & (slots.length - 1);
    }
    if (index < 0) {
      if (size === most) return undefined;
      index = size++;
      slots[slot] = size;
      for (let word = 0; word < width; word++) entries[index * width + word] = values[at + word]!;
    }
    indexes[i] = index;
  }
  return { entries: entries.subarray(0, size * width), indexes };
}

/** How many of the values from `first` on fill a page in the plain encoding. */
export function plainPageCount({ strings, width }: HeldColumn, values: Int32Array, first: number): number {
  if (!strings) return Math.min(values.length / width - first, PAGE_BYTES / (4 * width));
  const { words } = strings;
  let end = first;
  for (let size = 0; end < values.length && size < PAGE_BYTES; end++) size += 4 + words[values[end]!]!;
  return end - first;
}

/** Valid until the next call. */
export function plainBytes({ strings, width, type }: HeldColumn, values: Int32Array): Uint8Array {
  if (strings) return plainStrings(strings, values);
  if (type.kind === 'BOOLEAN') return packBits(values, 1);
  return width === 4 ? bigEndianDecimals(values) : bytesOf(values);
}

function plainStrings({ words }: HeldStrings, ids: Int32Array): Uint8Array {
  let size = 0;
  for (let i = 0; i < ids.length; i++) size += 4 + words[ids[i]!]!;
  // A value's padding is written too, and the next value covers it.
  const bytes = bytesOf(plain.take((size >> 2) + 2));
  const view = viewOf(bytes);
  for (let i = 0, at = 0; i < ids.length; i++) {
    const id = ids[i]!;
    const length = 4 + words[id]!;
    if (length >= LONG_VALUE) bytes.set(new Uint8Array(words.buffer, id * 4, length), at);
    else for (let done = 0, from = id; done < length; done += 4) view.setInt32(at + done, words[from++]!, true);
    at += length;
  }
  return bytes.subarray(0, size);
}

/** One value, as statistics hold it. */
export function boundAt(column: HeldColumn, values: Int32Array, index: number): Buffer {
  const { strings, width } = column;
  if (strings) return Buffer.from(strings.bytesAt(values[index]!));
  return Buffer.from(plainBytes(column, values.subarray(index * width, (index + 1) * width)));
}

/** None if there is no value, or one is NaN. */
export function boundsOf(column: HeldColumn, values: Int32Array): [min: Buffer, max: Buffer] | [] {
  const { strings, width, type } = column;
  const held = { words: values, count: values.length / width };
  if (held.count === 0) return [];
  if (isFloating(type)) {
    const { min, max } = floatBounds(held, type);
    const floats = width === 1 ? Float32Array : Float64Array;
    return Number.isNaN(max) ? [] : [bytesOf(floats.of(min)), bytesOf(floats.of(max))];
  }
  const [low, high] = strings ? extremeStrings(strings, values) : extremeIntegers(held, width);
  return [boundAt(column, values, low), boundAt(column, values, high)];
}

function extremeStrings(strings: HeldStrings, ids: Int32Array): [number, number] {
  const { words } = strings;
  // These reads do not wait for each other, and they settle nearly every comparison.
  const heads = hashed.take(ids.length);
  for (let i = 0; i < ids.length; i++) heads[i] = ids[i] === 0 ? 0 : words[ids[i]! + 1]!;
  let low = 0;
  let high = 0;
  for (let i = 1; i < ids.length; i++) {
    const head = inOrder(heads[i]!) >>> 0;
    if (head > inOrder(heads[low]!) >>> 0 && head < inOrder(heads[high]!) >>> 0) continue;
    if (strings.isBelow(ids[high]!, ids[i]!)) high = i;
    else if (strings.isBelow(ids[i]!, ids[low]!)) low = i;
  }
  return [low, high];
}
