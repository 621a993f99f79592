// A stable radix sort of row ids. A key is read as a sequence of unsigned words that order as the key does; the rows
// are sorted by the first word, then each stretch of ties by the next.
import { isFloating } from '../../types/data-type.ts';
import type { Column } from './column.ts';

const MAX_DIGIT_BITS = 12;
const INSERTION_SORTED_ROWS = 48;
const SIGN = 1 << 31;

/** Sorts `ids` in place by scalar columns without NULLs. Returns a 1 for each row whose key is that of the row before. */
export function sortRows(ids: Int32Array, keys: readonly Column[]): Uint8Array {
  const repeats = new Uint8Array(ids.length);
  const sorter = new WordSorter(ids);
  // Four numbers for each stretch still to be sorted: its start and end, a column, and a word of that column.
  const pending = ids.length > 1 ? [0, ids.length, 0, 0] : [];
  while (pending.length > 0) {
    const index = pending.pop()!;
    const position = pending.pop()!;
    const end = pending.pop()!;
    const start = pending.pop()!;
    if (position === keys.length) {
      repeats.fill(1, start + 1, end);
      continue;
    }
    const column = keys[position]!;
    const isLast = readWords(column, index, ids, sorter.words, start, end);
    const ties = sorter.sort(start, end) ? tiesIn(sorter.words, start, end) : [start, end];
    for (let i = 0; i < ties.length; i += 2) {
      pending.push(ties[i]!, ties[i + 1]!, isLast ? position + 1 : position, isLast ? 0 : index + 1);
    }
  }
  return repeats;
}

/** The start and end of each stretch of equal words. */
function tiesIn(words: Uint32Array, start: number, end: number): number[] {
  const ties: number[] = [];
  for (let first = start, next = start + 1; first < end; first = next++) {
    while (next < end && words[next] === words[first]) next++;
    if (next - first > 1) ties.push(first, next);
  }
  return ties;
}

/** Reads word number `index` of each row's value. Returns whether it is the last. */
function readWords(
  column: Column,
  index: number,
  ids: Int32Array,
  words: Uint32Array,
  start: number,
  end: number,
): boolean {
  const { values, strings } = column;
  if (strings) {
    let more = false;
    for (let i = start; i < end; i++) {
      const address = values.word(ids[i]!, 0);
      words[i] = strings.orderWord(address, index);
      more ||= strings.lengthOf(address) > index * 4;
    }
    // Values that differ only in trailing zeros are told apart by their lengths.
    if (!more) for (let i = start; i < end; i++) words[i] = strings.lengthOf(values.word(ids[i]!, 0));
    return !more;
  }
  const top = values.width - 1;
  const sign = index === 0 ? SIGN : 0;
  if (isFloating(column.type)) {
    for (let i = start; i < end; i++) {
      const high = values.word(ids[i]!, top);
      const word = values.word(ids[i]!, top - index);
      const isZero = (high & ~SIGN) === 0 && (top === 0 || values.word(ids[i]!, 0) === 0);
      words[i] = isZero ? sign : high < 0 ? ~word : word ^ sign;
    }
  } else {
    for (let i = start; i < end; i++) words[i] = values.word(ids[i]!, top - index) ^ sign;
  }
  return index === top;
}

class WordSorter {
  readonly words: Uint32Array;
  private spareWords = new Uint32Array();
  private spareIds = new Int32Array();
  private readonly counts = new Int32Array(2 ** MAX_DIGIT_BITS);

  constructor(private readonly ids: Int32Array) {
    this.words = new Uint32Array(ids.length);
  }

  /** Sorts a stretch of the ids by their words, and the words too. False if those are all the same. */
  sort(start: number, end: number): boolean {
    const { words } = this;
    let varying = 0;
    let ordered = true;
    for (let i = start + 1; i < end; i++) {
      varying |= words[i]! ^ words[start]!;
      if (words[i]! < words[i - 1]!) ordered = false;
    }
    if (ordered) return varying !== 0;
    if (end - start <= INSERTION_SORTED_ROWS) this.insertionSort(start, end);
    else this.radixSort(words.subarray(start, end), this.ids.subarray(start, end), varying);
    return true;
  }

  private insertionSort(start: number, end: number): void {
    const { words, ids } = this;
    for (let i = start + 1; i < end; i++) {
      const word = words[i]!;
      const id = ids[i]!;
      let at = i;
      for (; at > start && words[at - 1]! > word; at--) {
        words[at] = words[at - 1]!;
        ids[at] = ids[at - 1]!;
      }
      words[at] = word;
      ids[at] = id;
    }
  }

  private radixSort(words: Uint32Array, ids: Int32Array, varying: number): void {
    const { length } = ids;
    if (this.spareIds.length < length)
      [this.spareWords, this.spareIds] = [new Uint32Array(length), new Int32Array(length)];
    const lowest = 31 - Math.clz32(varying & -varying);
    const span = 32 - Math.clz32(varying) - lowest;
    const bits = Math.ceil(span / Math.ceil(span / Math.min(MAX_DIGIT_BITS, 31 - Math.clz32(length))));
    let from = { words, ids };
    let to: typeof from = { words: this.spareWords.subarray(0, length), ids: this.spareIds.subarray(0, length) };
    for (let shift = lowest; shift < lowest + span; shift += bits) {
      distribute(from.words, from.ids, to.words, to.ids, this.counts.subarray(0, 1 << bits), shift);
      [from, to] = [to, from];
    }
    if (from.ids === ids) return;
    words.set(from.words);
    ids.set(from.ids);
  }
}

function distribute(
  words: Uint32Array,
  ids: Int32Array,
  toWords: Uint32Array,
  toIds: Int32Array,
  counts: Int32Array,
  shift: number,
): void {
  const mask = counts.length - 1;
  counts.fill(0);
  for (let i = 0; i < words.length; i++) counts[(words[i]! >>> shift) & mask]!++;
  for (let digit = 0, next = 0; digit <= mask; digit++) {
    const count = counts[digit]!;
    counts[digit] = next;
    next += count;
  }
  for (let i = 0; i < words.length; i++) {
    const at = counts[(words[i]! >>> shift) & mask]!++;
    toWords[at] = words[i]!;
    toIds[at] = ids[i]!;
  }
}
