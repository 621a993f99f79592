// Java's DataInput and DataOutput, in which file indexes are written.

/** Every read throws if the bytes end too early. */
export class Input {
  constructor(
    private readonly source: Buffer,
    public position = 0,
  ) {}

  /** A signed integer of up to 6 bytes. */
  int(width = 4): number {
    return this.source.readIntBE(this.advance(width), width);
  }

  long(): bigint {
    return this.source.readBigInt64BE(this.advance(8));
  }

  /** The number of things that follow, each of which takes at least a byte. */
  count(): number {
    const count = this.int();
    if (count < 0 || count > this.source.length - this.position) throw new Error(`it cannot hold ${count} entries`);
    return count;
  }

  bytes(length: number): Buffer {
    const start = this.advance(length);
    return this.source.subarray(start, start + length);
  }

  /** Modified UTF-8: each UTF-16 unit is encoded by itself, and U+0000 takes two bytes. */
  text(): string {
    const bytes = this.bytes(this.int(2) & 0xffff);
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

  private advance(length: number): number {
    const start = this.position;
    if (start < 0 || length < 0 || start + length > this.source.length) throw new Error('it points outside its bytes');
    this.position += length;
    return start;
  }
}

export class Output {
  length = 0;
  private buffer = Buffer.allocUnsafe(256);

  /** A signed integer of up to 6 bytes. */
  int(value: number, width = 4): this {
    const start = this.reserve(width);
    this.buffer.writeIntBE(value, start, width);
    return this;
  }

  long(value: bigint): this {
    const start = this.reserve(8);
    this.buffer.writeBigInt64BE(value, start);
    return this;
  }

  bytes(bytes: Uint8Array): this {
    const start = this.reserve(bytes.length);
    this.buffer.set(bytes, start);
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
    return this.int((bytes.length << 16) >> 16, 2).bytes(Uint8Array.from(bytes));
  }

  patchInt(position: number, value: number): void {
    this.buffer.writeInt32BE(value, position);
  }

  written(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  private reserve(length: number): number {
    const start = this.length;
    if (start + length > this.buffer.length) this.buffer = Buffer.concat([this.written()], 2 * start + length);
    this.length += length;
    return start;
  }
}
