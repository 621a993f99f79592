// Java's DataInput and DataOutput, in which file indexes are written.

import { ByteCursor } from '../../types/bytes/cursor.ts';
import { ByteSink } from '../../types/bytes/sink.ts';

/** Every read throws if the bytes end too early. */
export class Input extends ByteCursor {
  /** A signed integer of up to 6 bytes. */
  int(width = 4): number {
    return this.bytes.readIntBE(this.skip(width), width);
  }

  long(): bigint {
    return this.bytes.readBigInt64BE(this.skip(8));
  }

  /** The number of things that follow, each of which takes at least a byte. */
  count(): number {
    const count = this.int();
    if (count < 0 || count > this.remaining) throw new Error(`it cannot hold ${count} entries`);
    return count;
  }

  /** Modified UTF-8: each UTF-16 unit is encoded by itself, and U+0000 takes two bytes. */
  text(): string {
    const bytes = this.take(this.int(2) & 0xffff);
    let text = '';
    for (let i = 0; i < bytes.length; ) {
      const first = bytes[i++]!;
      let unit = first < 0x80 ? first : first & 0x1f;
      for (let more = first < 0x80 ? 0 : first < 0xe0 ? 1 : 2; more > 0; more--)
        unit = (unit << 6) | (bytes[i++]! & 0x3f);
      text += String.fromCharCode(unit);
    }
    return text;
  }
}

export class Output extends ByteSink {
  /** A signed integer of up to 6 bytes. */
  int(value: number, width = 4): this {
    const start = this.extend(width);
    this.bytes.writeIntBE(value, start, width);
    return this;
  }

  long(value: bigint): this {
    const start = this.extend(8);
    this.bytes.writeBigInt64BE(value, start);
    return this;
  }

  raw(bytes: Uint8Array): this {
    this.append(bytes);
    return this;
  }

  /** See `Input.text`. */
  text(text: string): this {
    const bytes = text.split('').flatMap((character) => {
      const unit = character.charCodeAt(0);
      if (unit > 0 && unit < 0x80) return unit;
      const last = 0x80 | (unit & 0x3f);
      return unit < 0x800 ? [0xc0 | (unit >> 6), last] : [0xe0 | (unit >> 12), 0x80 | ((unit >> 6) & 0x3f), last];
    });
    return this.int((bytes.length << 16) >> 16, 2).raw(Uint8Array.from(bytes));
  }

  patchInt(position: number, value: number): void {
    this.bytes.writeInt32BE(value, position);
  }
}
