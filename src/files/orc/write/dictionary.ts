import { ByteSink } from '../../../types/bytes/sink.ts';
import type { ByteStrings } from '../../columns/column.ts';

const FIRST_SLOTS = 64;

/** Numbers the different strings that it is given, up to a limit. */
export class Dictionary {
  private readonly bytes = new ByteSink();
  private readonly offsets = [0];
  /** For each hash, one more than the index of an entry. At most half are taken. */
  private slots = new Int32Array(FIRST_SLOTS);

  constructor(
    private readonly maxCount: number,
    private readonly maxBytes: number,
  ) {}

  get count(): number {
    return this.offsets.length - 1;
  }

  get byteCount(): number {
    return this.bytes.length;
  }

  entries(): ByteStrings {
    return { offsets: Int32Array.from(this.offsets), bytes: this.bytes.view() };
  }

  /** Undefined once they do not fit. */
  indexesOf({ offsets, bytes }: ByteStrings): Int32Array | undefined {
    const indexes = new Int32Array(offsets.length - 1);
    for (let i = 0; i < indexes.length; i++) {
      const start = offsets[i]!;
      const end = offsets[i + 1]!;
      const slot = this.slotOf(bytes, start, end);
      const known = this.slots[slot]!;
      indexes[i] = known === 0 ? this.count : known - 1;
      if (known !== 0) continue;
      if (this.count === this.maxCount || this.byteCount + end - start > this.maxBytes) return undefined;
      this.bytes.append(bytes, start, end - start);
      this.slots[slot] = this.offsets.push(this.byteCount) - 1;
      if (2 * this.count > this.slots.length) this.grow();
    }
    return indexes;
  }

  /** Where the string is, or would go. */
  private slotOf(source: Uint8Array, start: number, end: number): number {
    const { slots, offsets } = this;
    const own = this.bytes.bytes;
    let hash = end - start;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ source[at]!, 0x9e3779b1);
    for (let slot = hash >>> (Math.clz32(slots.length) + 1); ; slot = (slot + 1) & (slots.length - 1)) {
      const entry = slots[slot]!;
      if (entry === 0) return slot;
      let other = offsets[entry - 1]!;
      if (offsets[entry]! - other !== end - start) continue;
      let at = start;
      while (at < end && source[at] === own[other++]) at++;
      if (at === end) return slot;
    }
  }

  private grow(): void {
    const { offsets } = this;
    this.slots = new Int32Array(4 * this.slots.length);
    for (let entry = 1; entry < offsets.length; entry++) {
      this.slots[this.slotOf(this.bytes.bytes, offsets[entry - 1]!, offsets[entry]!)] = entry;
    }
  }
}
