import { isAscii } from 'node:buffer';
import { type DataType, entryTypes, isNested, types } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { duckdb, type NativeChunk, type NativeVector } from './native.ts';
import { holdsNanos } from './sql-text.ts';

/** A string or binary value takes 16 bytes: its length, then up to 12 bytes inline or else a prefix and a pointer. */
const STRING_WIDTH = 16;
const MAX_INLINE = 12;
/** Less than a memory page, so that the bytes between two values this close are readable too. */
const MAX_GAP = 1024;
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
  private readonly validity: Uint8Array | null;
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
    const inline = Buffer.from(words.buffer, words.byteOffset, words.byteLength);
    for (const { start, end, bytes, base } of this.spans()) {
      for (let row = start; row < end; row++) {
        if (this.isNull(row)) continue;
        const length = words[row * 4]!;
        if (length <= MAX_INLINE) visit(row, inline, row * STRING_WIDTH + 4, length);
        else visit(row, bytes, (words[row * 4 + 2]! - base) | 0, length);
      }
    }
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
        return this.convert(this.view(Uint8Array), (value) => value !== 0);
      case 'TINYINT':
        return this.copy(this.view(Int8Array));
      case 'SMALLINT':
        return this.copy(this.view(Int16Array));
      case 'INT':
      case 'DATE':
      case 'NULL':
      case 'INTERVAL_MONTHS':
        return this.copy(this.view(Int32Array));
      case 'BIGINT':
      case 'INTERVAL_MILLIS':
        return this.copy(this.view(BigInt64Array));
      case 'FLOAT':
        return this.copy(this.view(Float32Array));
      case 'DOUBLE':
        return this.copy(this.view(Float64Array));
      case 'TIME':
        return this.convert(this.view(BigInt64Array), (micros) => Number(micros / 1000n));
      case 'TIMESTAMP':
      case 'TIMESTAMP_LTZ': {
        const ticks = this.view(BigInt64Array);
        return holdsNanos(type) ? this.copy(ticks) : this.convert(ticks, (micros) => micros * 1000n);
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
      default: {
        const elements = this.children()[0]!.values();
        const spans = this.view(Uint32Array);
        return this.build((row) => elements.slice(spans[row * 4]!, spans[row * 4]! + spans[row * 4 + 2]!));
      }
    }
  }

  private decimals(): Datum[] {
    const width = valueWidth(this.type);
    if (width < 8) return this.convert(width === 2 ? this.view(Int16Array) : this.view(Int32Array), BigInt);
    const words = this.view(BigInt64Array);
    if (width === 8) return this.copy(words);
    return this.build((row) => (words[row * 2 + 1]! << 64n) | BigInt.asUintN(64, words[row * 2]!));
  }

  private texts(): Datum[] {
    const values = new Array<Datum>(this.length).fill(null);
    // Cutting one decoded string is several times faster than decoding each value.
    const decoded = new Map<Buffer, string | undefined>();
    this.forEachBytes((row, bytes, start, length) => {
      if (!decoded.has(bytes)) decoded.set(bytes, isAscii(bytes) ? bytes.toString('latin1') : undefined);
      values[row] = decoded.get(bytes)?.slice(start, start + length) ?? bytes.toString('utf8', start, start + length);
    });
    return values;
  }

  private copy(raw: ArrayLike<Datum>): Datum[] {
    return this.build((row) => raw[row]!);
  }

  private convert<T>(raw: ArrayLike<T>, toDatum: (value: T) => Datum): Datum[] {
    return this.build((row) => toDatum(raw[row]!));
  }

  private build(valueAt: (row: number) => Datum): Datum[] {
    const values = new Array<Datum>(this.length);
    for (let row = 0; row < values.length; row++) values[row] = this.isNull(row) ? null : valueAt(row);
    return values;
  }
}

export function vectorsOf(chunk: NativeChunk, columnTypes: readonly DataType[]): Vector[] {
  const length = duckdb.data_chunk_get_size(chunk);
  return columnTypes.map((type, i) => new Vector(duckdb.data_chunk_get_vector(chunk, i), type, length, chunk));
}
