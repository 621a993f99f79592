// Thrift's compact protocol, in which Parquet stores its footer and page headers.
import { corrupt } from '../../types/errors.ts';

const Wire = {
  stop: 0,
  true: 1,
  false: 2,
  byte: 3,
  i16: 4,
  i32: 5,
  i64: 6,
  double: 7,
  binary: 8,
  list: 9,
  set: 10,
  map: 11,
  struct: 12,
} as const;
const MAX_DEPTH = 64;
const LONGEST_VARINT = 10;

export class ThriftReader {
  offset: number;

  constructor(
    private readonly bytes: Buffer,
    start = 0,
  ) {
    this.offset = start;
  }

  byte(): number {
    return this.bytes[this.advance(1)]!;
  }

  /** Exact up to 2^53, which holds every size and count. */
  varint(): number {
    let value = 0;
    for (let i = 0, weight = 1; i < LONGEST_VARINT; i++, weight *= 128) {
      const byte = this.byte();
      value += (byte & 0x7f) * weight;
      if (byte < 0x80) return value;
    }
    throw corrupt('a number is too long');
  }

  signed(): number {
    const zigzag = this.varint();
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  binary(): Buffer {
    return this.bytes.subarray(this.advance(this.varint()), this.offset);
  }

  listHeader(): { wire: number; size: number } {
    const header = this.byte();
    const size = header >> 4 === 15 ? this.varint() : header >> 4;
    if (size > this.bytes.length - this.offset) throw corrupt('a list is longer than its data');
    return { wire: header & 15, size };
  }

  /** Calls `visit` on each field of a struct, until the struct ends or `visit` returns false. */
  fields(visit: (id: number, wire: number) => boolean): void {
    for (let id = 0, header = this.byte(); header !== Wire.stop; header = this.byte()) {
      id = header >> 4 === 0 ? this.signed() : id + (header >> 4);
      if (!visit(id, header & 15)) return;
    }
  }

  /** A boolean field's value is in its header. */
  skipField(wire: number, depth = 0): void {
    if (wire !== Wire.true && wire !== Wire.false) this.skip(wire, depth);
  }

  private skip(wire: number, depth: number): void {
    if (depth > MAX_DEPTH) throw corrupt('values are nested too deeply');
    if (wire >= Wire.true && wire <= Wire.byte) this.advance(1);
    else if (wire >= Wire.i16 && wire <= Wire.i64) this.varint();
    else if (wire === Wire.double) this.advance(8);
    else if (wire === Wire.binary) this.advance(this.varint());
    else if (wire === Wire.list || wire === Wire.set) {
      const list = this.listHeader();
      for (let i = 0; i < list.size; i++) this.skip(list.wire, depth + 1);
    } else if (wire === Wire.map) {
      const size = this.varint();
      const wires = size === 0 ? 0 : this.byte();
      for (let i = 0; i < 2 * size; i++) this.skip(i % 2 === 0 ? wires >> 4 : wires & 15, depth + 1);
    } else if (wire === Wire.struct) {
      this.fields((_, field) => {
        this.skipField(field, depth + 1);
        return true;
      });
    } else throw corrupt(`${wire} is not a type of value`);
  }

  /** Returns the offset before the step. */
  private advance(length: number): number {
    if (length > this.bytes.length - this.offset) throw corrupt('the data ends early');
    this.offset += length;
    return this.offset - length;
  }
}

export interface Codec<T> {
  readonly wire: number;
  read(reader: ThriftReader, wire: number): T;
  write(output: number[], value: T): void;
}

export type Decoded<C> = C extends Codec<infer T> ? T : never;

function writeVarint(output: number[], value: number): void {
  let rest = value;
  for (; rest >= 128; rest = Math.floor(rest / 128)) output.push((rest % 128) + 128);
  output.push(rest);
}

function integer(wire: number): Codec<number> {
  return {
    wire,
    read: (reader) => reader.signed(),
    write: (output, value) => writeVarint(output, value < 0 ? -2 * value - 1 : 2 * value),
  };
}

export const i32 = integer(Wire.i32);
export const i64 = integer(Wire.i64);

export const i8: Codec<number> = {
  wire: Wire.byte,
  read: (reader) => (reader.byte() << 24) >> 24,
  write: (output, value) => void output.push(value & 0xff),
};

/** For struct fields only, where the header carries the value. */
export const bool: Codec<boolean> = { wire: Wire.true, read: (_, wire) => wire === Wire.true, write() {} };

export const binary: Codec<Buffer> = {
  wire: Wire.binary,
  read: (reader) => reader.binary(),
  write(output, value) {
    writeVarint(output, value.length);
    for (const byte of value) output.push(byte);
  },
};

export const text: Codec<string> = {
  wire: Wire.binary,
  read: (reader) => reader.binary().toString(),
  write: (output, value) => binary.write(output, Buffer.from(value)),
};

export function list<T>(element: Codec<T>): Codec<T[]> {
  return {
    wire: Wire.list,
    read(reader) {
      const { wire, size } = reader.listHeader();
      if (size > 0 && wire !== element.wire) throw corrupt('a list holds values of the wrong type');
      return Array.from({ length: size }, () => element.read(reader, wire));
    },
    write(output, values) {
      output.push((Math.min(values.length, 15) << 4) | element.wire);
      if (values.length >= 15) writeVarint(output, values.length);
      for (const value of values) element.write(output, value);
    },
  };
}

type Members = Readonly<Record<string, readonly [id: number, codec: Codec<unknown>]>>;
type Struct<Required extends Members, Optional extends Members> = {
  -readonly [Name in keyof Required]: Decoded<Required[Name][1]>;
} & { -readonly [Name in keyof Optional]?: Decoded<Optional[Name][1]> | undefined };

/** Fields that are not listed are skipped. With `stopEarly`, reading ends at the last required one. */
export function struct<Required extends Members, Optional extends Members>(
  required: Required,
  optional: Optional,
  { stopEarly = false } = {},
): Codec<Struct<Required, Optional>> {
  const members = Object.entries({ ...required, ...optional } as Members)
    .map(([name, [id, codec]]) => ({ name, id, codec }))
    .sort((left, right) => left.id - right.id);
  const byId = new Map(members.map((member) => [member.id, member]));
  const requiredNames = Object.keys(required);
  return {
    wire: Wire.struct,
    read(reader) {
      const value: Record<string, unknown> = {};
      const missing = (): string | undefined => requiredNames.find((name) => value[name] === undefined);
      reader.fields((id, wire) => {
        const member = byId.get(id);
        if (member?.codec.wire === (wire === Wire.false ? Wire.true : wire)) {
          value[member.name] = member.codec.read(reader, wire);
        } else reader.skipField(wire);
        return !stopEarly || missing() !== undefined;
      });
      if (missing() !== undefined) throw corrupt(`the field ${missing()} is missing`);
      return value as Struct<Required, Optional>;
    },
    write(output, value) {
      let previous = 0;
      for (const { name, id, codec } of members) {
        const field = (value as Record<string, unknown>)[name];
        if (field === undefined) continue;
        const wire = field === false ? Wire.false : codec.wire;
        const step = id - previous;
        output.push(step <= 15 ? (step << 4) | wire : wire);
        if (step > 15) i32.write(output, id);
        codec.write(output, field);
        previous = id;
      }
      output.push(Wire.stop);
    },
  };
}

export function decode<T>(codec: Codec<T>, reader: ThriftReader): T {
  return codec.read(reader, codec.wire);
}

export function encode<T>(codec: Codec<T>, value: T): Buffer {
  const output: number[] = [];
  codec.write(output, value);
  return Buffer.from(output);
}
