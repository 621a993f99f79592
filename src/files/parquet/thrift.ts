// Thrift's compact protocol, in which Parquet stores its footer and page headers.

import { ReportingCursor } from '../../types/bytes/cursor.ts';
import { ByteSink } from '../../types/bytes/sink.ts';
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

export class ThriftReader extends ReportingCursor {
  binary(): Buffer {
    return this.take(this.unsigned());
  }

  listHeader(): { wire: number; size: number } {
    const header = this.byte();
    const size = header >> 4 === 15 ? this.unsigned() : header >> 4;
    if (size > this.remaining) throw corrupt('a list is longer than its data');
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
    if (wire !== Wire.true && wire !== Wire.false) this.skipValue(wire, depth);
  }

  private skipValue(wire: number, depth: number): void {
    if (depth > MAX_DEPTH) throw corrupt('values are nested too deeply');
    if (wire >= Wire.true && wire <= Wire.byte) this.skip(1);
    else if (wire >= Wire.i16 && wire <= Wire.i64) this.unsigned();
    else if (wire === Wire.double) this.skip(8);
    else if (wire === Wire.binary) this.skip(this.unsigned());
    else if (wire === Wire.list || wire === Wire.set) {
      const list = this.listHeader();
      for (let i = 0; i < list.size; i++) this.skipValue(list.wire, depth + 1);
    } else if (wire === Wire.map) {
      const size = this.unsigned();
      const wires = size === 0 ? 0 : this.byte();
      for (let i = 0; i < 2 * size; i++) this.skipValue(i % 2 === 0 ? wires >> 4 : wires & 15, depth + 1);
    } else if (wire === Wire.struct) {
      this.fields((_, field) => {
        this.skipField(field, depth + 1);
        return true;
      });
    } else throw corrupt(`${wire} is not a type of value`);
  }
}

export interface Codec<T> {
  readonly wire: number;
  read(reader: ThriftReader, wire: number): T;
  write(output: ByteSink, value: T): void;
}

export type Decoded<C> = C extends Codec<infer T> ? T : never;

function integer(wire: number): Codec<number> {
  return {
    wire,
    read: (reader) => reader.signed(),
    write: (output, value) => output.signed(value),
  };
}

export const i32 = integer(Wire.i32);
export const i64 = integer(Wire.i64);

export const i8: Codec<number> = {
  wire: Wire.byte,
  read: (reader) => (reader.byte() << 24) >> 24,
  write: (output, value) => output.byte(value),
};

/** For struct fields only, where the header carries the value. */
export const bool: Codec<boolean> = { wire: Wire.true, read: (_, wire) => wire === Wire.true, write() {} };

export const binary: Codec<Buffer> = {
  wire: Wire.binary,
  read: (reader) => reader.binary(),
  write(output, value) {
    output.unsigned(value.length);
    output.append(value);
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
      output.byte((Math.min(values.length, 15) << 4) | element.wire);
      if (values.length >= 15) output.unsigned(values.length);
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
        output.byte(step <= 15 ? (step << 4) | wire : wire);
        if (step > 15) i32.write(output, id);
        codec.write(output, field);
        previous = id;
      }
      output.byte(Wire.stop);
    },
  };
}

export function decode<T>(codec: Codec<T>, reader: ThriftReader): T {
  return codec.read(reader, codec.wire);
}

export function encode<T>(codec: Codec<T>, value: T): Buffer {
  const output = new ByteSink();
  codec.write(output, value);
  return output.view();
}
