import { PAGE_SHIFT, returnPage, takePage } from './pages.ts';

const WORD_SHIFT = PAGE_SHIFT - 2;
const WORDS_PER_PAGE = 1 << WORD_SHIFT;
const WORD_MASK = WORDS_PER_PAGE - 1;

/** A list of values of 1, 2 or 4 words each, which grows without moving. A value's id is its position. */
export class PagedWords {
  /** All values are one and the same word, as row kinds mostly are. */
  isUniform: boolean;
  private pages: Int32Array[] = [];
  /** The same pages, to move 64 bits at a time. */
  private longPages: BigInt64Array[] = [];
  private used = 0;

  constructor(readonly width: number) {
    this.isUniform = width === 1;
  }

  get byteLength(): number {
    return this.used * 4;
  }

  append(words: Int32Array): void {
    for (let done = 0; done < words.length; ) {
      const offset = this.used & WORD_MASK;
      if (offset === 0) this.addPage();
      const count = Math.min(words.length - done, WORDS_PER_PAGE - offset);
      this.pages.at(-1)!.set(words.subarray(done, done + count), offset);
      done += count;
      this.used += count;
    }
    this.isUniform &&= words.length === 0 || allEqual(words, this.pages[0]![0]!);
  }

  word(id: number, index: number): number {
    const at = id * this.width + index;
    return this.pages[at >>> WORD_SHIFT]![at & WORD_MASK]!;
  }

  /** A copy of all the words. */
  toArray(): Int32Array {
    const words = new Int32Array(this.used);
    this.copy(0, words);
    return words;
  }

  /** A copy of the values of `ids`. */
  pick(ids: Int32Array): Int32Array {
    const words = new Int32Array(ids.length * this.width);
    this.gather(ids, words);
    return words;
  }

  /** Fills `target`, which starts at a multiple of 8 bytes, with the values of `ids`. */
  gather(ids: Int32Array, target: Int32Array): void {
    const { width } = this;
    if (ids.length === 0) return;
    if (this.isUniform) target.fill(this.word(0, 0));
    else if (isConsecutive(ids)) this.copy(ids[0]! * width, target);
    else if (width === 1) gatherWords(this.pages, ids, target);
    else
      gatherLongs(
        this.longPages,
        ids,
        width / 2,
        new BigInt64Array(target.buffer, target.byteOffset, target.length / 2),
      );
  }

  /** Gives the value of each id the id `moved[id]`. */
  move(moved: Int32Array): void {
    if (this.isUniform) return;
    const { width, pages, longPages } = this;
    [this.pages, this.longPages] = [[], []];
    while (this.pages.length < pages.length) this.addPage();
    for (const [number, page] of pages.entries()) {
      const ids = moved.subarray((number * WORDS_PER_PAGE) / width, ((number + 1) * WORDS_PER_PAGE) / width);
      if (width === 1) scatterWords(page, ids, this.pages);
      else scatterLongs(longPages[number]!, ids, width / 2, this.longPages);
      returnPage(page.buffer);
    }
  }

  clear(): void {
    for (const page of this.pages) returnPage(page.buffer);
    [this.pages, this.longPages, this.used, this.isUniform] = [[], [], 0, this.width === 1];
  }

  private addPage(): void {
    const page = takePage();
    this.pages.push(new Int32Array(page));
    this.longPages.push(new BigInt64Array(page));
  }

  private copy(first: number, target: Int32Array): void {
    for (let done = 0; done < target.length; ) {
      const offset = (first + done) & WORD_MASK;
      const part = this.pages[(first + done) >>> WORD_SHIFT]!.subarray(offset, offset + target.length - done);
      target.set(part, done);
      done += part.length;
    }
  }
}

// Each loop has a function and array types of its own, or the compiler would make it several times slower.

function allEqual(words: Int32Array, word: number): boolean {
  for (let i = 0; i < words.length; i++) if (words[i] !== word) return false;
  return true;
}

const consecutive = new WeakMap<Int32Array, boolean>();

/** Remembered, since every column of a row group asks about the same ids. */
function isConsecutive(ids: Int32Array): boolean {
  if (ids.at(-1)! - ids[0]! !== ids.length - 1) return false;
  if (!consecutive.has(ids)) {
    let end = 1;
    while (end < ids.length && ids[end]! > ids[end - 1]!) end++;
    consecutive.set(ids, end === ids.length);
  }
  return consecutive.get(ids)!;
}

function gatherWords(pages: readonly Int32Array[], ids: Int32Array, target: Int32Array): void {
  for (let i = 0; i < ids.length; i++) {
    const at = ids[i]!;
    target[i] = pages[at >>> WORD_SHIFT]![at & WORD_MASK]!;
  }
}

function gatherLongs(pages: readonly BigInt64Array[], ids: Int32Array, longs: number, target: BigInt64Array): void {
  for (let part = 0; part < longs; part++) {
    for (let i = 0; i < ids.length; i++) {
      const at = (Math.imul(ids[i]!, longs) + part) | 0;
      target[(Math.imul(i, longs) + part) | 0] = pages[at >>> (WORD_SHIFT - 1)]![at & (WORD_MASK >> 1)]!;
    }
  }
}

function scatterWords(values: Int32Array, ids: Int32Array, pages: readonly Int32Array[]): void {
  for (let i = 0; i < ids.length; i++) {
    const at = ids[i]!;
    pages[at >>> WORD_SHIFT]![at & WORD_MASK] = values[i]!;
  }
}

function scatterLongs(values: BigInt64Array, ids: Int32Array, longs: number, pages: readonly BigInt64Array[]): void {
  for (let part = 0; part < longs; part++) {
    for (let i = 0; i < ids.length; i++) {
      const at = (Math.imul(ids[i]!, longs) + part) | 0;
      pages[at >>> (WORD_SHIFT - 1)]![at & (WORD_MASK >> 1)] = values[(Math.imul(i, longs) + part) | 0]!;
    }
  }
}
