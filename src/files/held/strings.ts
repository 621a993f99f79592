import { MAX_INLINE, type Vector } from '../../engine/vector.ts';
import { bytesOf, viewOf } from '../../types/bytes/views.ts';
import type { Memory } from './memory.ts';

/** Repeated values are recognised until there are this many different ones. */
const MOST_SHARED = 4096;
/** From here on, a call into the runtime copies faster than a loop. */
export const LONG_VALUE = 192;
const MOST_PROJECTED_WORDS = 2 ** 24;
/** Spreads a word over the high bits of a hash. */
export const MIXER = 0x9e3779b1 | 0;

/**
 * The strings or binary values of a column. Each is a word with its length, and then its bytes padded with zeros to
 * whole words. A value's id is the index of its first word. While there are few values, equal ones share an id.
 */
export class HeldStrings {
  words: Int32Array;
  /** The words in use. The first is the empty value. */
  used = 1;
  private shared: Int32Array | null;
  private sharedCount = 0;

  constructor(
    private readonly memory: Memory,
    private readonly expected: number,
  ) {
    this.words = memory.words(Math.min(expected, MOST_SHARED) * 4);
    this.words[0] = 0;
    this.shared = memory.words(2 * Math.min(MOST_SHARED, expected)).fill(0);
  }

  /** Puts the ids of the vector's values into `ids`, from `first` on. */
  append(vector: Vector, ids: Int32Array, first: number): void {
    const headers = vector.view(Int32Array);
    const hasNulls = vector.hasNulls();
    let [needed, hasLong] = [0, false];
    for (let row = 0; row < vector.length; row++) {
      const length = hasNulls && vector.isNull(row) ? 0 : headers[row * 4]!;
      needed += 4 + (length >> 2);
      if (length > MAX_INLINE) hasLong = true;
    }
    this.reserve(needed, first + vector.length);
    const { words } = this;
    for (let row = 0; row < vector.length; row++) {
      const length = hasNulls && vector.isNull(row) ? 0 : headers[row * 4]!;
      if (length > MAX_INLINE) continue;
      // The engine holds a short value in just this form.
      for (let i = 0, at = this.used; i < 4; i++) words[at + i] = headers[row * 4 + i]!;
      ids[first + row] = length === 0 ? 0 : this.keep();
    }
    if (hasLong) this.appendLong(vector, ids, first);
  }

  bytesAt(id: number): Buffer {
    return bytesOf(this.words).subarray(id * 4 + 4, id * 4 + 4 + this.words[id]!);
  }

  /** In the order of their bytes. */
  isBelow(left: number, right: number): boolean {
    const { words } = this;
    const count = (Math.min(words[left]!, words[right]!) + 3) >> 2;
    for (let i = 1; i <= count; i++) {
      if (words[left + i] !== words[right + i])
        return inOrder(words[left + i]!) >>> 0 < inOrder(words[right + i]!) >>> 0;
    }
    return words[left]! < words[right]!;
  }

  private appendLong(vector: Vector, ids: Int32Array, first: number): void {
    const { words } = this;
    let buffer: Buffer | undefined;
    let view!: DataView;
    vector.forEachBytes((row, source, start, length) => {
      if (length <= MAX_INLINE) return;
      if (source !== buffer) [buffer, view] = [source, viewOf(source)];
      let at = this.used;
      words[at++] = length;
      if (length >= LONG_VALUE) {
        words[at + (length >> 2)] = 0;
        new Uint8Array(words.buffer, at * 4).set(new Uint8Array(source.buffer, source.byteOffset + start, length));
      } else {
        for (let i = 0; i + 4 <= length; i += 4) words[at++] = view.getInt32(start + i, true);
        if ((length & 3) !== 0) words[at] = view.getInt32(start + length - 4, true) >>> (32 - 8 * (length & 3));
      }
      ids[first + row] = this.keep();
    });
  }

  /** The id of the value that has been put after the words in use. */
  private keep(): number {
    const id = this.used;
    const end = id + 1 + ((this.words[id]! + 3) >> 2);
    const earlier = this.shared === null ? 0 : this.share(this.shared, id, end);
    if (earlier !== 0) return earlier;
    this.used = end;
    return id;
  }

  /** The id of an earlier value that equals the new one, or else 0. */
  private share(shared: Int32Array, id: number, end: number): number {
    const { words } = this;
    let hash = 0;
    for (let at = id; at < end; at++) hash = Math.imul(hash ^ (hash >>> 15) ^ words[at]!, MIXER);
    const mask = shared.length - 1;
    let slot = hash >>> Math.clz32(mask);
    for (; shared[slot] !== 0; slot = (slot + 1) & mask) {
      const other = shared[slot]!;
      let i = 0;
      while (id + i < end && words[id + i] === words[other + i]) i++;
      if (id + i === end) return other;
    }
    shared[slot] = id;
    if (++this.sharedCount * 2 > mask) this.shared = null;
    return 0;
  }

  /** Once values are no longer shared, those of `rows` rows tell how much room all will take. */
  private reserve(more: number, rows: number): void {
    const least = this.used + more;
    if (least <= this.words.length) return;
    const projected = this.shared ? 0 : Math.min(MOST_PROJECTED_WORDS, (least * this.expected) / rows);
    this.words = this.memory.grown(this.words, this.used, Math.max(least, projected));
  }
}

/** Four bytes with the first as the highest, so that they compare as an unsigned number. */
export const inOrder = (word: number): number =>
  (word << 24) | ((word & 0xff00) << 8) | ((word >>> 8) & 0xff00) | (word >>> 24);
