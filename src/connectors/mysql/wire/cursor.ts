import { ReportingCursor } from '../../../types/bytes/cursor.ts';

/** Reads the little-endian fields of a packet or an event, one after another. */
export class Cursor extends ReportingCursor {
  /** Exact up to 2^53. */
  uint(size: number): number {
    const start = this.skip(size);
    let value = 0;
    for (let i = size - 1; i >= 0; i--) value = value * 256 + this.bytes[start + i]!;
    return value;
  }

  /** The protocol's length-encoded integer. */
  packed(): number {
    const first = this.uint(1);
    return first < 0xfc ? first : this.uint(first === 0xfc ? 2 : first === 0xfd ? 3 : 8);
  }

  text(length: number): string {
    return this.bytes.toString('utf8', this.skip(length), this.at);
  }

  /** Bytes that follow their packed length. */
  sized(): Buffer {
    return this.take(this.packed());
  }
}

export function littleEndian(value: number, size: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes.subarray(0, size);
}
