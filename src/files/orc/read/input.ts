import { requireWithin, unpackLimit } from '../../../format/unpack-limit.ts';
import { CHUNK_HEADER, type Packing, unpackChunk } from '../chunks.ts';

const NO_BYTES = Buffer.alloc(0);

const endsEarly = (): Error => new Error('a stream ends early');

/** One stream's bytes, unpacked a chunk at a time. Decoders read `bytes` from `at` on, and then call `moveTo`. */
export class Input {
  bytes: Buffer = NO_BYTES;
  at = 0;
  private nextChunk = 0;

  constructor(
    private readonly packed: Buffer,
    private readonly packing: Packing,
  ) {
    if (packing.compression !== 'none') return;
    this.bytes = packed;
    this.nextChunk = packed.length;
  }

  /** Puts the next `count` bytes side by side, or as many as are left. */
  want(count: number): void {
    while (this.bytes.length - this.at < count && this.nextChunk < this.packed.length) {
      const rest = this.bytes.subarray(this.at);
      this.bytes = rest.length === 0 ? this.unpackNext() : Buffer.concat([rest, this.unpackNext()]);
      this.at = 0;
    }
  }

  /** Reading past the end gives zeros, so one check after a run does for all its values. */
  moveTo(at: number): void {
    if (at > this.bytes.length) throw endsEarly();
    this.at = at;
  }

  /** May share the stream's own memory. */
  take(count: number): Buffer {
    if (count <= this.bytes.length - this.at) {
      this.at += count;
      return this.bytes.subarray(this.at - count, this.at);
    }
    // The pieces come first, so that a false length takes no memory.
    const pieces = [this.bytes.subarray(this.at)];
    for (let missing = count - pieces[0]!.length; missing > 0; missing -= this.at) {
      if (this.nextChunk >= this.packed.length) throw endsEarly();
      this.bytes = this.unpackNext();
      this.at = Math.min(missing, this.bytes.length);
      pieces.push(this.bytes.subarray(0, this.at));
    }
    return Buffer.concat(pieces, count);
  }

  /** All of a piece of metadata. */
  whole(): Buffer {
    const pieces = [this.bytes];
    for (let size = 0; this.nextChunk < this.packed.length; ) {
      pieces.push(this.unpackNext());
      size += pieces.at(-1)!.length;
      requireWithin(size, unpackLimit(this.packed.length));
    }
    return Buffer.concat(pieces);
  }

  private unpackNext(): Buffer {
    const start = this.nextChunk + CHUNK_HEADER;
    if (start > this.packed.length) throw endsEarly();
    const header = this.packed.readUIntLE(this.nextChunk, CHUNK_HEADER);
    this.nextChunk = start + (header >> 1);
    if (this.nextChunk > this.packed.length) throw endsEarly();
    const chunk = this.packed.subarray(start, this.nextChunk);
    return header & 1 ? chunk : unpackChunk(chunk, this.packing);
  }
}
