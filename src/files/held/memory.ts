// Held rows reuse their memory. Fresh memory costs a page fault for each 4 kB, and a full garbage collection for each
// 64 MB, which together take longer than sorting and encoding it.
import { LRUCache } from 'lru-cache';
import { forgetAfter } from '../../types/idle-cache.ts';

const SMALLEST = 2 ** 8;
const MOST_IDLE_BYTES = 2 ** 26;

/** By size, which is a power of two. */
const idle = new LRUCache<number, ArrayBuffer[]>({ max: 32, ...forgetAfter(5000) });

/** Arrays that last until `release`. Their first content is arbitrary. */
export class Memory {
  private readonly taken = new Set<ArrayBuffer>();

  /** Of at least that length. */
  words(length: number): Int32Array {
    const size = 2 ** Math.ceil(Math.log2(Math.max(SMALLEST, length * 4)));
    const buffer = idle.get(size)?.pop() ?? new ArrayBuffer(size);
    this.taken.add(buffer);
    return new Int32Array(buffer);
  }

  /** A longer array in place of one from `words`, whose first `used` words it has. */
  grown(words: Int32Array, used: number, length: number): Int32Array {
    const longer = this.words(length);
    longer.set(words.subarray(0, used));
    this.release([words.buffer as ArrayBuffer]);
    return longer;
  }

  release(buffers: Iterable<ArrayBuffer> = this.taken): void {
    let room = MOST_IDLE_BYTES;
    idle.forEach((list, size) => {
      room -= list.length * size;
    });
    for (const buffer of buffers) {
      if (!this.taken.delete(buffer) || buffer.byteLength > room) continue;
      room -= buffer.byteLength;
      const list = idle.get(buffer.byteLength);
      if (list) list.push(buffer);
      else idle.set(buffer.byteLength, [buffer]);
    }
  }
}
