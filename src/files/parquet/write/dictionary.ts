/** A larger dictionary costs more time than it saves space. */
const MAX_ENTRIES = 8192;
const SLOT_BITS = 15;

export interface Dictionary {
  /** The distinct values. */
  readonly words: Int32Array;
  readonly indexes: Uint16Array;
}

// Shared by all calls: a dictionary is valid until the next is made.
const slots = new Uint16Array(2 ** SLOT_BITS);
const entries = new Int32Array(MAX_ENTRIES * 2);
let indexes = new Uint16Array();

/** For a column with one value only, whose `words` it takes. */
export function uniformDictionary(words: Int32Array, count: number): Dictionary {
  if (indexes.length < count) indexes = new Uint16Array(count);
  return { words, indexes: indexes.subarray(0, count).fill(0) };
}

/** For values of `width` words each. Undefined if too few of them repeat, or they are wider than two words. */
export function dictionaryOf(words: Int32Array, width: number): Dictionary | undefined {
  const count = words.length / width;
  const limit = Math.min(MAX_ENTRIES, count >> 1);
  if (limit === 0 || width > 2) return undefined;
  if (indexes.length < count) indexes = new Uint16Array(count);
  const slotBits = Math.min(SLOT_BITS, 34 - Math.clz32(limit));
  const mask = (1 << slotBits) - 1;
  slots.fill(0, 0, mask + 1);
  let size = 0;
  const last = width - 1;
  for (let i = 0, at = 0; i < count; i++, at += width) {
    const low = words[at]!;
    const high = words[at + last]!;
    let slot = Math.imul(low + Math.imul(high, 0x85ebca6b), 0x9e3779b1) >>> (32 - slotBits);
    let entry = slots[slot]! - 1;
    while (entry >= 0 && (entries[entry << last] !== low || entries[(entry << last) + last] !== high)) {
      slot = (slot + 1) & mask;
      entry = slots[slot]! - 1;
    }
    if (entry < 0) {
      if (size === limit) return undefined;
      entry = size++;
      entries[entry << last] = low;
      entries[(entry << last) + last] = high;
      slots[slot] = size;
    }
    indexes[i] = entry;
  }
  return { words: entries.subarray(0, size * width), indexes: indexes.subarray(0, count) };
}
