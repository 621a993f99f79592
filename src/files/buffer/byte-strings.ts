import { MAX_INLINE, type Span, type Vector } from '../../engine/vector.ts';
import { PAGE_BYTES, PAGE_SHIFT, returnPage, takePage } from './pages.ts';

const WORD_SHIFT = PAGE_SHIFT - 2;
const WORD_MASK = (1 << WORD_SHIFT) - 1;
const KNOWN_SLOTS = 2 ** 15;
/** After a vector of mostly new values, this many go by without a search for repeats. */
const VECTORS_UNSEARCHED = 15;
const MIN_MOVED_BYTES = 2 ** 24;

/**
 * The strings or binary values of a column. Each is stored as its length and then its bytes, padded with zeros to
 * whole words, and is known by its address. Repeated values share one address as far as that is cheap.
 */
export class ByteStrings {
  byteLength = 0;
  /** As if no value were shared. */
  plainLength = 0;
  private readonly pages: Int32Array[] = [];
  private used = 0;
  /** Open addressing; a slot holds an address plus one. */
  private known = new Int32Array(0);
  private knownCount = 0;
  private unsearched = 0;

  /** Stores the vector's values, and returns their addresses. */
  append(vector: Vector): Int32Array {
    const addresses = new Int32Array(vector.length);
    const searches = this.unsearched-- <= 0;
    if (searches) this.makeRoom(vector.length);
    const before = this.knownCount;
    const words = vector.view(Int32Array);
    for (const span of vector.spans()) this.appendSpan(vector, words, span, searches, addresses);
    const mostlyNew = this.knownCount - before > (vector.length * 7) / 8 && this.knownCount >= KNOWN_SLOTS / 8;
    if (searches && mostlyNew) this.unsearched = VECTORS_UNSEARCHED;
    return addresses;
  }

  pageOf(address: number): Int32Array {
    return this.pages[address >>> WORD_SHIFT]!;
  }

  /** Where in its page the value's length is; the bytes follow. */
  offsetOf(address: number): number {
    return address & WORD_MASK;
  }

  lengthOf(address: number): number {
    return this.pageOf(address)[address & WORD_MASK]!;
  }

  /** Four of the value's bytes as a big-endian number, with zeros past its end. */
  orderWord(address: number, index: number): number {
    const page = this.pageOf(address);
    const at = address & WORD_MASK;
    if (index * 4 >= page[at]!) return 0;
    const word = page[at + 1 + index]!;
    return ((word << 24) | ((word & 0xff00) << 8) | ((word >>> 8) & 0xff00) | (word >>> 24)) >>> 0;
  }

  compare(left: number, right: number): number {
    const [leftLength, rightLength] = [this.lengthOf(left), this.lengthOf(right)];
    for (let index = 0; index * 4 < Math.min(leftLength, rightLength); index++) {
      const order = this.orderWord(left, index) - this.orderWord(right, index);
      if (order !== 0) return order;
    }
    return leftLength - rightLength;
  }

  copyOf(address: number): Buffer {
    return Buffer.from(
      new Uint8Array(this.pageOf(address).buffer, (this.offsetOf(address) + 1) * 4, this.lengthOf(address)),
    );
  }

  /** Whether scattered values would miss the cache. Shared ones must go on sharing, so they stay too. */
  get isWorthMoving(): boolean {
    return this.byteLength >= Math.max(MIN_MOVED_BYTES, this.plainLength);
  }

  /** Stores the values anew, so that those moved to one block of ids lie side by side. -1 is no value's address. */
  move(addresses: Int32Array, moved: Int32Array, blockShift: number): void {
    const old = this.pages.splice(0);
    const blocks = (moved.length >>> blockShift) + 1;
    const numbers = new Int32Array(blocks);
    const used = new Int32Array(blocks).fill(PAGE_BYTES);
    for (let id = 0; id < moved.length; id++) {
      const address = addresses[id]!;
      if (address < 0) continue;
      const from = old[address >>> WORD_SHIFT]!;
      const start = address & WORD_MASK;
      const size = 1 + ((from[start]! + 3) >>> 2);
      const block = moved[id]! >>> blockShift;
      if ((used[block]! + size) * 4 > PAGE_BYTES) {
        numbers[block] = this.pages.push(new Int32Array(takePage(size * 4))) - 1;
        used[block] = 0;
      }
      const to = this.pages[numbers[block]!]!;
      const at = used[block]!;
      for (let word = 0; word < size; word++) to[at + word] = from[start + word]!;
      addresses[id] = (numbers[block]! << WORD_SHIFT) + at;
      used[block] = at + size;
    }
    for (const page of old) returnPage(page.buffer);
    [this.used, this.known] = [PAGE_BYTES, new Int32Array()];
  }

  release(): void {
    for (const page of this.pages.splice(0)) returnPage(page.buffer);
  }

  private appendSpan(vector: Vector, words: Int32Array, span: Span, searches: boolean, addresses: Int32Array): void {
    const { bytes, end, base } = span;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const hasNulls = vector.hasNulls();
    let [plain, stored] = [0, 0];
    for (let row = span.start; row < end; row++) {
      if (hasNulls && vector.isNull(row)) {
        addresses[row] = -1;
        continue;
      }
      const length = words[row * 4]!;
      const size = 1 + ((length + 3) >>> 2);
      const page = this.pageWithRoom(Math.max(size, 4));
      const at = this.used;
      page[at] = length;
      if (length <= MAX_INLINE) {
        // The engine pads these with zeros too.
        page[at + 1] = words[row * 4 + 1]!;
        page[at + 2] = words[row * 4 + 2]!;
        page[at + 3] = words[row * 4 + 3]!;
      } else {
        const from = (words[row * 4 + 2]! - base) | 0;
        for (let word = 1; word < size - 1; word++) page[at + word] = view.getInt32(from + word * 4 - 4, true);
        page[at + size - 1] = view.getInt32(from + length - 4, true) >>> ((-length & 3) << 3);
      }
      const address = ((this.pages.length - 1) << WORD_SHIFT) + at;
      const first = searches ? this.firstAddressOf(address, page, size) : address;
      addresses[row] = first;
      plain += length;
      if (first !== address) continue;
      this.used += size;
      stored += size;
    }
    this.plainLength += plain;
    this.byteLength += stored * 4;
  }

  private pageWithRoom(words: number): Int32Array {
    // An outsize page holds one value only, as addresses reach no further than a usual page.
    if (this.pages.length === 0 || (this.used + words) * 4 > PAGE_BYTES) {
      this.pages.push(new Int32Array(takePage(words * 4)));
      this.used = 0;
    }
    return this.pages[this.pages.length - 1]!;
  }

  private makeRoom(count: number): void {
    if ((this.knownCount + count) * 2 <= this.known.length) return;
    const slots =
      count < 256 && this.known.length === 0 ? 1024 : Math.max(KNOWN_SLOTS, 2 ** Math.ceil(Math.log2(count * 2)));
    this.known = this.known.length === slots ? this.known.fill(0) : new Int32Array(slots);
    this.knownCount = 0;
  }

  private firstAddressOf(address: number, page: Int32Array, words: number): number {
    const { known } = this;
    const mask = known.length - 1;
    const at = address & WORD_MASK;
    let hash = 0;
    for (let word = 0; word < words; word++) hash = Math.imul(hash ^ page[at + word]! ^ (hash >>> 15), 0x9e3779b1);
    for (let slot = (hash ^ (hash >>> 16)) & mask; ; slot = (slot + 1) & mask) {
      const other = known[slot]! - 1;
      if (other < 0) {
        known[slot] = address + 1;
        this.knownCount++;
        return address;
      }
      const otherPage = this.pageOf(other);
      const otherAt = other & WORD_MASK;
      let same = 0;
      while (same < words && otherPage[otherAt + same] === page[at + same]) same++;
      if (same === words) return other;
    }
  }
}
