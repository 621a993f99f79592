// A stable radix sort, 32 bits of the key at a time. Only the rows that tie so far are asked for their next 32.
import type { HeldColumn } from './column.ts';
import type { HeldRows } from './hold.ts';
import type { Memory } from './memory.ts';
import { inOrder } from './strings.ts';

const SIGN = 1 << 31;
const MOST_INSERTED = 40;
const MOST_BITS = 12;
const places = new Int32Array(2 ** MOST_BITS);

export interface Sorted {
  /** The rows' indexes. */
  readonly order: Int32Array;
  /** By place in the order: 1 if the row has the same key as the one before. Null if none has. */
  readonly repeats: Uint8Array | null;
}

/** Sorts by the key, then by the tie-breaks. Their columns hold integers or strings, and no NULL. */
export function sortRows(
  { length, memory }: HeldRows,
  key: readonly HeldColumn[],
  tieBreaks: readonly HeldColumn[],
): Sorted {
  const columns = [...key, ...tieBreaks];
  const sorter = new Sorter(memory, length);
  const { order, digits } = sorter;
  let repeats: Uint8Array | null = null;
  /** Four numbers for each stretch of rows that tie: its start and end, and the column and depth that come next. */
  const pending = length > 1 ? [0, length, 0, 0] : [];
  while (pending.length > 0) {
    const depth = pending.pop()!;
    const index = pending.pop()!;
    const to = pending.pop()!;
    const from = pending.pop()!;
    if (index === key.length && depth === 0) {
      repeats ??= new Uint8Array(length);
      repeats.fill(1, from + 1, to);
    }
    const column = columns[index];
    if (!column) continue;
    const isLast = (column.strings ? stringDigits : numberDigits)(column, depth, sorter, from, to);
    sorter.sort(from, to);
    for (let start = from, end = from + 1; start < to; start = end++) {
      while (end < to && digits[end] === digits[start]) end++;
      if (end - start > 1) pending.push(start, end, isLast ? index + 1 : index, isLast ? 0 : depth + 1);
    }
  }
  return { order, repeats };
}

/** Each sets the digits of a stretch, and tells whether they are the column's last. */
function numberDigits(column: HeldColumn, depth: number, { order, digits }: Sorter, from: number, to: number): boolean {
  const { words, width } = column;
  const word = width - 1 - depth;
  const flip = depth === 0 ? 0 : SIGN;
  for (let i = from; i < to; i++) digits[i] = words[order[i]! * width + word]! ^ flip;
  return word === 0;
}

/** Strings count as padded with zeros, and their lengths decide in the end. */
function stringDigits(column: HeldColumn, depth: number, { order, digits }: Sorter, from: number, to: number): boolean {
  const ids = column.words;
  const { words } = column.strings!;
  let isLast = true;
  for (let i = from; i < to; i++) {
    const id = ids[order[i]!]!;
    const reaches = words[id]! > depth * 4;
    digits[i] = (reaches ? inOrder(words[id + 1 + depth]!) : 0) ^ SIGN;
    if (reaches) isLast = false;
  }
  if (isLast) for (let i = from; i < to; i++) digits[i] = words[ids[order[i]!]!]!;
  return isLast;
}

/** Sorts stretches of `order` by the signed `digits` that lie beside them. */
class Sorter {
  readonly order: Int32Array;
  readonly digits: Int32Array;
  private readonly spareOrder: Int32Array;
  private readonly spareDigits: Int32Array;

  constructor(memory: Memory, length: number) {
    this.order = memory.words(length).subarray(0, length);
    this.digits = memory.words(length);
    this.spareOrder = memory.words(length);
    this.spareDigits = memory.words(length);
    for (let i = 0; i < length; i++) this.order[i] = i;
  }

  sort(from: number, to: number): void {
    if (to - from <= MOST_INSERTED) this.insert(from, to);
    else this.sortByBits(from, to);
  }

  private sortByBits(from: number, to: number): void {
    const { order, digits, spareOrder, spareDigits } = this;
    let isSorted = true;
    let varying = 0;
    for (let i = from + 1; i < to; i++) {
      varying |= digits[i]! ^ digits[i - 1]!;
      if (digits[i]! < digits[i - 1]!) isSorted = false;
    }
    if (isSorted) return;
    const [lowest, end] = [31 - Math.clz32(varying & -varying), 32 - Math.clz32(varying)];
    const passes = Math.ceil((end - lowest) / Math.min(MOST_BITS, 32 - Math.clz32(to - from)));
    const bits = Math.ceil((end - lowest) / passes);
    for (let pass = 0; pass < passes; pass++) {
      if (pass % 2 === 0) this.scatter(order, digits, spareOrder, spareDigits, from, to, lowest + pass * bits, bits);
      else this.scatter(spareOrder, spareDigits, order, digits, from, to, lowest + pass * bits, bits);
    }
    if (passes % 2 === 0) return;
    order.set(spareOrder.subarray(from, to), from);
    digits.set(spareDigits.subarray(from, to), from);
  }

  private insert(from: number, to: number): void {
    const { order, digits } = this;
    for (let i = from + 1; i < to; i++) {
      const row = order[i]!;
      const digit = digits[i]!;
      let at = i;
      for (; at > from && digits[at - 1]! > digit; at--) {
        order[at] = order[at - 1]!;
        digits[at] = digits[at - 1]!;
      }
      order[at] = row;
      digits[at] = digit;
    }
  }

  private scatter(
    order: Int32Array,
    digits: Int32Array,
    nextOrder: Int32Array,
    nextDigits: Int32Array,
    from: number,
    to: number,
    shift: number,
    bits: number,
  ): void {
    const mask = (1 << bits) - 1;
    places.fill(0, 0, mask + 1);
    for (let i = from; i < to; i++) places[((digits[i]! ^ SIGN) >>> shift) & mask]!++;
    for (let value = 0, place = from; value <= mask; value++) {
      const count = places[value]!;
      places[value] = place;
      place += count;
    }
    for (let i = from; i < to; i++) {
      const digit = digits[i]!;
      const place = places[((digit ^ SIGN) >>> shift) & mask]!++;
      nextOrder[place] = order[i]!;
      nextDigits[place] = digit;
    }
  }
}
