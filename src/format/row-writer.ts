import type { DataType } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { unsupported } from '../types/errors.ts';
import { floorDivide, NANOS_PER_MILLI } from '../types/temporal.ts';

/** The bytes of the row kind and the null bits. */
export function headerSize(arity: number): number {
  return ((arity + 71) >> 6) << 3;
}

/** The words that a value always takes in the variable part, even when it is NULL. */
function reservedWords(type: DataType): number {
  if (type.kind === 'DECIMAL') return type.precision > 18 ? 4 : 0;
  return (type.kind === 'TIMESTAMP' || type.kind === 'TIMESTAMP_LTZ') && type.precision > 3 ? 2 : 0;
}

/** Whether a decimal or a timestamp fits its slot. */
export function isCompact(type: DataType): boolean {
  return reservedWords(type) === 0;
}

const scratch = new DataView(new ArrayBuffer(16));

/**
 * Builds Paimon's binary rows one after another in the same memory: `reset`, then set every field once, in rising
 * order. All but `setDatum` and `toBytes` allocate nothing.
 */
export class RowWriter {
  private words: Int32Array;
  private bytes: Uint8Array;
  private readonly headerWords: number;
  private readonly fixedWords: number;
  private readonly reserved: Uint8Array;
  /** The row's length in words. */
  private end: number;

  constructor(private readonly types: readonly DataType[]) {
    this.headerWords = headerSize(types.length) >> 2;
    this.fixedWords = this.headerWords + types.length * 2;
    this.end = this.fixedWords;
    this.reserved = Uint8Array.from(types, reservedWords);
    this.words = new Int32Array(this.fixedWords + 8);
    this.bytes = new Uint8Array(this.words.buffer);
  }

  reset(): void {
    for (let i = 0; i < this.headerWords; i++) this.words[i] = 0;
    this.end = this.fixedWords;
  }

  setNull(field: number): void {
    this.bytes[(field + 8) >> 3]! |= 1 << (field & 7);
    const reserved = this.reserved[field]!;
    const start = reserved === 0 ? 0 : this.extend(reserved);
    if (reserved !== 0) this.words.fill(0, start, this.end);
    this.setWords(field, 0, start * 4);
  }

  setInt8(field: number, value: number): void {
    this.setWords(field, value & 0xff, 0);
  }

  setInt16(field: number, value: number): void {
    this.setWords(field, value & 0xffff, 0);
  }

  setInt32(field: number, value: number): void {
    this.setWords(field, value, 0);
  }

  /** The two halves of an 8-byte slot. */
  setWords(field: number, low: number, high: number): void {
    const slot = this.headerWords + field * 2;
    this.words[slot] = low;
    this.words[slot + 1] = high;
  }

  /** A string's UTF-8, or a binary value. */
  setBytes(field: number, source: Uint8Array, start: number, length: number): void {
    let target: number;
    if (length < 8) {
      this.setWords(field, 0, (0x80 | length) << 24);
      target = this.headerWords * 4 + field * 8;
    } else {
      target = this.extend(((length + 7) >> 3) << 1) * 4;
      this.words[this.end - 1] = 0;
      this.words[this.end - 2] = 0;
      this.setWords(field, length, target);
    }
    const { bytes } = this;
    for (let i = 0; i < length; i++) bytes[target + i] = source[start + i]!;
  }

  /** A timestamp of a precision above 3: the halves of its epoch milliseconds, and the nanoseconds beyond them. */
  setFineTimestamp(field: number, millisLow: number, millisHigh: number, nanos: number): void {
    const start = this.extend(2);
    this.words[start] = millisLow;
    this.words[start + 1] = millisHigh;
    this.setWords(field, nanos, start * 4);
  }

  setDatum(field: number, value: Datum): void {
    const type = this.types[field]!;
    if (value === null) {
      this.setNull(field);
      return;
    }
    switch (type.kind) {
      case 'BOOLEAN':
      case 'TINYINT':
        this.setInt8(field, Number(value));
        break;
      case 'SMALLINT':
        this.setInt16(field, value as number);
        break;
      case 'INT':
      case 'DATE':
      case 'TIME':
        this.setInt32(field, value as number);
        break;
      case 'BIGINT':
        this.setLong(field, value as bigint);
        break;
      case 'FLOAT':
        scratch.setFloat32(0, value as number);
        this.setInt32(field, Number.isNaN(value) ? 0x7fc00000 : scratch.getInt32(0));
        break;
      case 'DOUBLE':
        scratch.setFloat64(0, value as number);
        if (Number.isNaN(value)) this.setWords(field, 0, 0x7ff80000);
        else this.setWords(field, scratch.getInt32(4), scratch.getInt32(0));
        break;
      case 'CHAR':
      case 'VARCHAR':
      case 'BINARY':
      case 'VARIANT':
      case 'VARBINARY': {
        const bytes = typeof value === 'string' ? Buffer.from(value) : (value as Uint8Array);
        this.setBytes(field, bytes, 0, bytes.length);
        break;
      }
      case 'DECIMAL':
        if (isCompact(type)) this.setLong(field, value as bigint);
        else this.setWideDecimal(field, value as bigint);
        break;
      case 'TIMESTAMP':
      case 'TIMESTAMP_LTZ':
        this.setTimestamp(field, value as bigint);
        break;
      default:
        throw unsupported(`a key or partition column of type ${type.kind}`, {
          remedy: 'choose a column of a plain type',
        });
    }
  }

  setRow(values: readonly Datum[]): this {
    this.reset();
    for (let field = 0; field < this.types.length; field++) this.setDatum(field, values[field]!);
    return this;
  }

  /** MurmurHash3 (x86, 32 bits, seed 42) of the row. */
  hash(): number {
    const { words, end } = this;
    let hash = 42;
    for (let i = 0; i < end; i++) {
      const word = Math.imul(words[i]!, 0xcc9e2d51);
      hash ^= Math.imul((word << 15) | (word >>> 17), 0x1b873593);
      hash = (Math.imul((hash << 13) | (hash >>> 19), 5) + (0xe6546b64 | 0)) | 0;
    }
    hash ^= end << 2;
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    return hash ^ (hash >>> 16);
  }

  /** The length of the row with its field count in front. */
  get byteLength(): number {
    return 4 + this.end * 4;
  }

  copyTo(target: DataView, offset: number): void {
    target.setInt32(offset, this.types.length);
    for (let i = 0; i < this.end; i++) target.setInt32(offset + 4 + i * 4, this.words[i]!, true);
  }

  /** A copy of the row with its field count in front. */
  toBytes(): Uint8Array {
    // Caches keep these for long, and each slice of Node's pool would keep 8 kB alive.
    const stored = Buffer.allocUnsafeSlow(this.byteLength);
    this.copyTo(new DataView(stored.buffer), stored.byteOffset);
    return stored;
  }

  private setLong(field: number, value: bigint): void {
    scratch.setBigInt64(0, value);
    this.setWords(field, scratch.getInt32(4), scratch.getInt32(0));
  }

  private setTimestamp(field: number, nanos: bigint): void {
    const millis = floorDivide(nanos, NANOS_PER_MILLI);
    scratch.setBigInt64(0, millis);
    const [low, high] = [scratch.getInt32(4), scratch.getInt32(0)];
    if (this.reserved[field] === 0) this.setWords(field, low, high);
    else this.setFineTimestamp(field, low, high, Number(nanos - millis * NANOS_PER_MILLI));
  }

  /** The shortest big-endian two's complement, then zeros. */
  private setWideDecimal(field: number, unscaled: bigint): void {
    scratch.setBigInt64(0, unscaled >> 64n);
    scratch.setBigInt64(8, unscaled);
    let first = 0;
    while (first < 15 && scratch.getInt8(first) === scratch.getInt8(first + 1) >> 7) first++;
    const target = this.extend(4) * 4;
    for (let i = 0; i < 16; i++) this.bytes[target + i] = first + i < 16 ? scratch.getUint8(first + i) : 0;
    this.setWords(field, 16 - first, target);
  }

  /** Adds words to the variable part, and returns where they start. */
  private extend(count: number): number {
    const start = this.end;
    this.end += count;
    if (this.end > this.words.length) {
      const larger = new Int32Array(this.end * 2);
      larger.set(this.words);
      this.words = larger;
      this.bytes = new Uint8Array(larger.buffer);
    }
    return start;
  }
}
