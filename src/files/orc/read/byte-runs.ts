import type { Input } from './input.ts';

const MIN_REPEAT = 3;
const LONGEST_RUN = 1 + 128;

/** Runs of one repeated byte, and of literal bytes. */
export class ByteRuns {
  private left = 0;
  /** Undefined among literals. */
  private repeated: number | undefined;

  constructor(private readonly input: Input) {}

  read(count: number): Uint8Array {
    const { input } = this;
    const values = new Uint8Array(count);
    for (let filled = 0; filled < count; ) {
      if (this.left === 0) this.startRun();
      const end = Math.min(count, filled + this.left);
      this.left -= end - filled;
      if (this.repeated === undefined) {
        let { at } = input;
        for (const { bytes } = input; filled < end; ) values[filled++] = bytes[at++]!;
        input.moveTo(at);
      } else values.fill(this.repeated, filled, end);
      filled = end;
    }
    return values;
  }

  private startRun(): void {
    const { input } = this;
    input.want(LONGEST_RUN);
    const header = input.bytes[input.at]!;
    const repeats = header < 128;
    this.left = repeats ? header + MIN_REPEAT : 256 - header;
    this.repeated = repeats ? input.bytes[input.at + 1] : undefined;
    input.moveTo(input.at + (repeats ? 2 : 1));
  }
}

/** Booleans, eight to a byte, highest bit first. */
export class BitRuns {
  private byte = 0;
  private bitsLeft = 0;

  constructor(private readonly runs: ByteRuns) {}

  /** One byte, 0 or 1, for each. */
  read(count: number): Uint8Array {
    const values = new Uint8Array(count);
    const packed = this.runs.read(Math.max(0, Math.ceil((count - this.bitsLeft) / 8)));
    let { byte, bitsLeft } = this;
    for (let i = 0, next = 0; i < count; i++) {
      if (bitsLeft === 0) {
        byte = packed[next++]!;
        bitsLeft = 8;
      }
      values[i] = (byte >> --bitsLeft) & 1;
    }
    this.byte = byte;
    this.bitsLeft = bitsLeft;
    return values;
  }
}
