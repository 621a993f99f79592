import { isAscii } from 'node:buffer';
import { bytesOf, copyViewed, viewOf } from '../types/bytes/views.ts';
import { type DataType, entryTypes, isBinary, isNested, isText, isVariant, types } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { duckdb, type NativeChunk, type NativeVector } from './native.ts';
import { holdsNanos } from './sql-text.ts';

/** A string or binary value takes 16 bytes: its length, then up to 12 bytes inline or else a prefix and a pointer. */
export const STRING_WIDTH = 16;
export const MAX_INLINE = 12;
/** Less than a memory page, so that the bytes between two values this close are readable too. */
const MAX_GAP = 1024;
/** A value that is cut from a string keeps all of it alive. */
const MOST_CUT_BYTES = 2 ** 20;
/** Well within the longest string. */
const MOST_INLINE_BYTES = 2 ** 28;
const POINTER = new BigUint64Array(1);
const NO_BYTES = Buffer.alloc(0);

/** The bytes that each value takes in its vector. */
export function valueWidth(type: DataType): number {
  switch (type.kind) {
    case 'BOOLEAN':
    case 'TINYINT':
      return 1;
    case 'SMALLINT':
      return 2;
    case 'INT':
    case 'FLOAT':
    case 'DATE':
    case 'NULL':
    case 'INTERVAL_MONTHS':
      return 4;
    case 'BIGINT':
    case 'DOUBLE':
    case 'TIME':
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
    case 'INTERVAL_MILLIS':
      return 8;
    case 'DECIMAL':
      return type.precision <= 4 ? 2 : type.precision <= 9 ? 4 : type.precision <= 18 ? 8 : 16;
    default:
      return STRING_WIDTH;
  }
}

/** The engine holds a map as a list of key and value pairs. */
export function listElement(type: DataType & { kind: 'ARRAY' | 'MAP' | 'MULTISET' }): DataType {
  return type.kind === 'ARRAY' ? type.element : types.row(entryTypes(type).map((side) => ({ name: '', type: side })));
}

interface ArrayClass<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
}

/** Rows of a vector of strings or binary values, and the memory that holds those too long to be inline. */
interface Span {
  readonly start: number;
  readonly end: number;
  readonly bytes: Buffer;
  /** The low half of the memory's address. A value starts at the low half of its pointer minus this. */
  readonly base: number;
}

export type BytesVisitor = (row: number, bytes: Buffer, start: number, length: number) => void;

/** One column of a chunk, read in place from the engine's memory. It is valid until the next chunk is asked for. */
export class Vector {
  /** A bit for each row, clear for NULL. Absent if there is no NULL. */
  readonly validity: Uint8Array | null;
  private data: Uint8Array | undefined;

  constructor(
    private readonly native: NativeVector,
    readonly type: DataType,
    readonly length: number,
    /** Owns the memory, which would go if the chunk were collected. */
    private readonly chunk: NativeChunk,
  ) {
    this.validity = length === 0 ? null : duckdb.vector_get_validity(native, Math.ceil(length / 64) * 8);
  }

  hasNulls(): boolean {
    const { validity, length } = this;
    if (validity === null) return false;
    for (let i = 0; i < length >> 3; i++) if (validity[i] !== 0xff) return true;
    for (let row = length & ~7; row < length; row++) if (this.isNull(row)) return true;
    return false;
  }

  isNull(row: number): boolean {
    return this.validity !== null && (this.validity[row >> 3]! & (1 << (row & 7))) === 0;
  }

  /** The raw values. Those of NULL rows are arbitrary. */
  view<T>(arrayClass: ArrayClass<T>): T {
    const size = this.length * valueWidth(this.type);
    this.data ??= size === 0 ? new Uint8Array() : duckdb.vector_get_data(this.native, size);
    const { data } = this;
    return new arrayClass(data.buffer as ArrayBuffer, data.byteOffset, size / arrayClass.BYTES_PER_ELEMENT);
  }

  /** About the memory that the values take, with all that they point to. */
  byteSize(): number {
    let size = this.length * valueWidth(this.type);
    if (isNested(this.type)) return this.children().reduce((sum, child) => sum + child.byteSize(), size);
    if (!isText(this.type) && !isBinary(this.type) && !isVariant(this.type)) return size;
    const words = this.view(Uint32Array);
    for (let row = 0; row < this.length; row++)
      if (words[row * 4]! > MAX_INLINE && !this.isNull(row)) size += words[row * 4]!;
    return size;
  }

  /** Neighbouring values lie in one allocation as a rule, and one call for all of them is much the cheaper. */
  private spans(): Span[] {
    const words = this.view(Uint32Array);
    const spans: Span[] = [];
    for (let start = 0, end = 0; start < this.length; start = end) {
      let low = 0;
      let high = 0;
      for (; end < this.length; end++) {
        const length = words[end * 4]!;
        if (length <= MAX_INLINE || this.isNull(end)) continue;
        const at = words[end * 4 + 2]! + words[end * 4 + 3]! * 2 ** 32;
        if (high === 0) low = high = at;
        else if (at > high + MAX_GAP || at + length < low - MAX_GAP) break;
        if (at < low) low = at;
        if (at + length > high) high = at + length;
      }
      POINTER[0] = BigInt(low);
      const bytes = high === 0 ? NO_BYTES : (duckdb.get_data_from_pointer(POINTER.buffer, 0, high - low) as Buffer);
      spans.push({ start, end, bytes, base: low | 0 });
    }
    return spans;
  }

  /** Visits the strings or binary values that are not NULL, in order, without copying them. */
  forEachBytes(visit: BytesVisitor): void {
    const words = this.view(Int32Array);
    const inline = bytesOf(words);
    for (const { start, end, bytes, base } of this.spans()) {
      for (let row = start; row < end; row++) {
        if (this.isNull(row)) continue;
        const length = words[row * 4]!;
        if (length <= MAX_INLINE) visit(row, inline, row * STRING_WIDTH + 4, length);
        else visit(row, bytes, (words[row * 4 + 2]! - base) | 0, length);
      }
    }
  }

  /** A copy of the strings or binary values, end to end, and where each starts. Undefined if they have 2 GB. */
  packedBytes(): { offsets: Int32Array; bytes: Uint8Array } | undefined {
    const words = this.view(Int32Array);
    const offsets = new Int32Array(this.length + 1);
    let size = 0;
    for (let row = 0; row < this.length; offsets[++row] = size) if (!this.isNull(row)) size += words[row * 4]!;
    if (size >= 2 ** 31 - MAX_INLINE) return undefined;
    // An inline value is copied as three whole words, in order, so that the next value overwrites what is too much.
    const packed = new Uint8Array(size + MAX_INLINE);
    const into = viewOf(packed);
    for (const { start, end, bytes, base } of this.spans()) {
      const source = viewOf(bytes);
      for (let row = start; row < end; ) {
        const at = offsets[row]!;
        if (offsets[row + 1]! - at <= MAX_INLINE) {
          for (let word = 0; word < 3; word++) into.setInt32(at + word * 4, words[row * 4 + 1 + word]!, true);
          row++;
          continue;
        }
        // Long values that follow one another in memory take one copy.
        const from = words[row * 4 + 2]!;
        do row++;
        while (
          row < end &&
          offsets[row + 1]! - offsets[row]! > MAX_INLINE &&
          words[row * 4 + 2] === from + offsets[row]! - at
        );
        copyViewed(source, (from - base) | 0, offsets[row]! - at, into, at);
      }
    }
    return { offsets, bytes: packed.subarray(0, size) };
  }

  /** A row's fields, or all the elements of a list or map. A list's raw value is a 64-bit offset and length. */
  children(): Vector[] {
    const { type, native, chunk, length } = this;
    if (type.kind === 'ROW') {
      return type.fields.map(
        (field, i) => new Vector(duckdb.struct_vector_get_child(native, i), field.type, length, chunk),
      );
    }
    if (!isNested(type)) return [];
    const count = length === 0 ? 0 : duckdb.list_vector_get_size(native);
    return [new Vector(duckdb.list_vector_get_child(native), listElement(type), count, chunk)];
  }

  values(): Datum[] {
    const { type } = this;
    switch (type.kind) {
      case 'BOOLEAN':
        return this.withNulls(integersOf(new Int32Array(this.view(Uint8Array))).map(Boolean));
      case 'TINYINT':
        return this.withNulls(integersOf(new Int32Array(this.view(Int8Array))));
      case 'SMALLINT':
        return this.withNulls(integersOf(new Int32Array(this.view(Int16Array))));
      case 'INT':
      case 'DATE':
      case 'NULL':
      case 'INTERVAL_MONTHS':
        return this.withNulls(integersOf(this.view(Int32Array)));
      case 'BIGINT':
      case 'INTERVAL_MILLIS':
        return this.withNulls(bigintsOf(this.view(BigInt64Array)));
      case 'FLOAT':
        return this.withNulls(doublesOf(new Float64Array(this.view(Float32Array))));
      case 'DOUBLE':
        return this.withNulls(doublesOf(this.view(Float64Array)));
      case 'TIME': {
        const micros = this.view(BigInt64Array);
        return this.build((row) => Number(micros[row]! / 1000n));
      }
      case 'TIMESTAMP':
      case 'TIMESTAMP_LTZ': {
        const ticks = this.view(BigInt64Array);
        return holdsNanos(type) ? this.withNulls(bigintsOf(ticks)) : this.build((row) => ticks[row]! * 1000n);
      }
      case 'DECIMAL':
        return this.decimals();
      case 'CHAR':
      case 'VARCHAR':
        return this.texts();
      case 'BINARY':
      case 'VARIANT':
      case 'VARBINARY': {
        const values = new Array<Datum>(this.length).fill(null);
        this.forEachBytes((row, bytes, start, length) => {
          values[row] = new Uint8Array(bytes.subarray(start, start + length));
        });
        return values;
      }
      case 'ROW': {
        const members = this.children().map((member) => member.values());
        return this.build((row) => members.map((values) => values[row]!));
      }
      default:
        return this.lists(this.children()[0]!.values());
    }
  }

  /** Gives each list of this vector its part of all the elements. */
  lists<T>(elements: readonly T[]): (T[] | null)[] {
    const spans = this.view(Uint32Array);
    return this.build((row) => elements.slice(spans[row * 4]!, spans[row * 4]! + spans[row * 4 + 2]!));
  }

  /** Puts NULL where this vector has it. */
  withNulls<T>(values: (T | null)[]): (T | null)[] {
    if (this.hasNulls()) for (let row = 0; row < values.length; row++) if (this.isNull(row)) values[row] = null;
    return values;
  }

  build<T>(valueAt: (row: number) => T): (T | null)[] {
    const values = new Array<T | null>(this.length);
    for (let row = 0; row < values.length; row++) values[row] = this.isNull(row) ? null : valueAt(row);
    return values;
  }

  private decimals(): Datum[] {
    const width = valueWidth(this.type);
    if (width < 8) {
      const units = width === 2 ? this.view(Int16Array) : this.view(Int32Array);
      return this.build((row) => BigInt(units[row]!));
    }
    const words = this.view(BigInt64Array);
    if (width === 8) return this.withNulls(bigintsOf(words));
    return this.build((row) => (words[row * 2 + 1]! << 64n) | BigInt.asUintN(64, words[row * 2]!));
  }

  /** Cutting one decoded string is several times faster than decoding each value. */
  private texts(): Datum[] {
    const values = new Array<Datum>(this.length);
    const words = this.view(Int32Array);
    const inline = bytesOf(words);
    let inlineText: string | undefined;
    for (const { start, end, bytes, base } of this.spans()) {
      const text = bytes.length <= MOST_CUT_BYTES && isAscii(bytes) ? bytes.toString('latin1') : undefined;
      for (let row = start; row < end; row++) {
        const length = words[row * 4]!;
        if (this.isNull(row)) values[row] = null;
        else if (length > MAX_INLINE) {
          const at = (words[row * 4 + 2]! - base) | 0;
          values[row] = text === undefined ? bytes.toString('utf8', at, at + length) : text.slice(at, at + length);
        } else {
          const at = row * STRING_WIDTH + 4;
          const bits = words[row * 4 + 1]! | words[row * 4 + 2]! | words[row * 4 + 3]!;
          const isPlain = (bits & 0x80808080) === 0 && inline.length <= MOST_INLINE_BYTES;
          if (isPlain) inlineText ??= inline.toString('latin1');
          values[row] = isPlain ? inlineText!.slice(at, at + length) : inline.toString('utf8', at, at + length);
        }
      }
    }
    return values;
  }
}

// One loop for each class of array, as a shared one would be several times slower.

function integersOf(raw: Int32Array): number[] {
  const values = new Array<number>(raw.length);
  for (let i = 0; i < raw.length; i++) values[i] = raw[i]!;
  return values;
}

function doublesOf(raw: Float64Array): number[] {
  const values = new Array<number>(raw.length);
  for (let i = 0; i < raw.length; i++) values[i] = raw[i]!;
  return values;
}

function bigintsOf(raw: BigInt64Array): bigint[] {
  const values = new Array<bigint>(raw.length);
  for (let i = 0; i < raw.length; i++) values[i] = raw[i]!;
  return values;
}

export function vectorsOf(chunk: NativeChunk, columnTypes: readonly DataType[]): Vector[] {
  const length = duckdb.data_chunk_get_size(chunk);
  return columnTypes.map((type, i) => new Vector(duckdb.data_chunk_get_vector(chunk, i), type, length, chunk));
}
