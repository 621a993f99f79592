// Protobuf messages, declared by their fields' numbers. Every field is optional, as in ORC's and Lance's own schemas.
import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

export interface Codec<T> {
  readonly wire: WireType;
  read(reader: BinaryReader): T;
  write(writer: BinaryWriter, value: T): unknown;
}

interface Repeated<T> {
  readonly element: Codec<T>;
}

type Members = Readonly<Record<string, readonly [id: number, codec: Codec<unknown> | Repeated<unknown>]>>;
type ValueOf<C> = C extends Codec<infer T> ? T : C extends Repeated<infer T> ? readonly T[] : never;
type Message<M extends Members> = { readonly [Name in keyof M]?: ValueOf<M[Name][1]> | undefined };
export type Decoded<C> = C extends MessageCodec<infer T> ? T : never;

export interface MessageCodec<T> extends Codec<T> {
  decode(bytes: Uint8Array): T;
  encode(value: T): Uint8Array;
}

/** Exact up to 2^53, which holds every size and count. */
export const unsigned: Codec<number> = {
  wire: WireType.Varint,
  read: (reader) => Number(reader.uint64()),
  write: (writer, value) => (value < 2 ** 32 ? writer.uint32(value) : writer.uint64(value)),
};

export const signed: Codec<bigint> = {
  wire: WireType.Varint,
  read: (reader) => BigInt(reader.sint64()),
  write: (writer, value) => writer.sint64(value),
};

export const bool: Codec<boolean> = {
  wire: WireType.Varint,
  read: (reader) => reader.bool(),
  write: (writer, value) => writer.bool(value),
};

export const double: Codec<number> = {
  wire: WireType.Bit64,
  read: (reader) => reader.double(),
  write: (writer, value) => writer.double(value),
};

export const text: Codec<string> = {
  wire: WireType.LengthDelimited,
  // A TextDecoder would drop a byte order mark from the start of a bound.
  read: (reader) => Buffer.from(reader.bytes()).toString(),
  write: (writer, value) => writer.string(value),
};

export const repeated = <T>(element: Codec<T>): Repeated<T> => ({ element });

/** Fields that are not listed are skipped. Lists of numbers are written packed, and read either way. */
export function message<M extends Members>(declared: M): MessageCodec<Message<M>> {
  const members = Object.entries(declared).map(([name, [id, codec]]) =>
    'element' in codec ? { name, id, codec: codec.element, isList: true } : { name, id, codec, isList: false },
  );
  const byId = new Map(members.map((member) => [member.id, member]));

  const readFields = (reader: BinaryReader, end: number): Message<M> => {
    const value: Record<string, unknown> = {};
    while (reader.pos < end) {
      const [id, wire] = reader.tag();
      const member = byId.get(id);
      if (!member) {
        reader.skip(wire, id);
        continue;
      }
      const { name, codec, isList } = member;
      if (isList) value[name] ??= [];
      const list = value[name] as unknown[];
      if (wire === codec.wire && isList) list.push(codec.read(reader));
      else if (wire === codec.wire) value[name] = codec.read(reader);
      else if (isList && wire === WireType.LengthDelimited) {
        for (const listEnd = endOfField(reader, end); reader.pos < listEnd; ) list.push(codec.read(reader));
      } else throw new Error(`its metadata holds the wrong type of value for '${name}'`);
    }
    if (reader.pos > end) throw new Error('its metadata ends early');
    return value as Message<M>;
  };

  const writeFields = (writer: BinaryWriter, value: Record<string, unknown>): BinaryWriter => {
    for (const { name, id, codec, isList } of members) {
      if (value[name] === undefined) continue;
      const items = isList ? (value[name] as unknown[]) : [value[name]];
      if (isList && codec.wire === WireType.Varint && items.length > 0) {
        writer.tag(id, WireType.LengthDelimited).fork();
        for (const item of items) codec.write(writer, item);
        writer.join();
      } else for (const item of items) codec.write(writer.tag(id, codec.wire), item);
    }
    return writer;
  };

  return {
    wire: WireType.LengthDelimited,
    read: (reader) => readFields(reader, endOfField(reader, reader.len)),
    write: (writer, value) => writeFields(writer.fork(), value).join(),
    decode: (bytes) => readFields(new BinaryReader(bytes), bytes.length),
    encode: (value) => writeFields(new BinaryWriter(), value).finish(),
  };
}

function endOfField(reader: BinaryReader, limit: number): number {
  const end = reader.uint32() + reader.pos;
  if (end > limit) throw new Error('its metadata ends early');
  return end;
}
