// Nested values as bytes, for files that only this process reads. V8's own serializer costs microseconds a call.
import { ByteCursor } from '../../types/bytes/cursor.ts';
import { ByteSink } from '../../types/bytes/sink.ts';
import { asBuffer } from '../../types/bytes/views.ts';
import type { Datum } from '../../types/datum.ts';

const Tag = { null: 0, false: 1, true: 2, integer: 3, double: 4, bigint: 5, digits: 6, text: 7, bytes: 8, list: 9 };
const SAFE = BigInt(Number.MAX_SAFE_INTEGER);

/** Gives a function whose bytes last until its next call. */
export function datumPacker(): (value: Datum) => Uint8Array {
  const sink = new ByteSink();
  return (value) => {
    sink.length = 0;
    pack(value, sink);
    return sink.view();
  };
}

export const unpackDatum = (bytes: Uint8Array): Datum => unpack(new ByteCursor(asBuffer(bytes)));

function pack(value: Datum, sink: ByteSink): void {
  if (value === null || typeof value === 'boolean') sink.byte(value === null ? Tag.null : value ? Tag.true : Tag.false);
  else if (typeof value === 'string') packText(Tag.text, value, sink);
  else if (typeof value === 'bigint' && (value > SAFE || value < -SAFE)) packText(Tag.digits, String(value), sink);
  else if (typeof value === 'bigint' || (typeof value === 'number' && Object.is(value, value | 0))) {
    sink.byte(typeof value === 'bigint' ? Tag.bigint : Tag.integer);
    sink.signed(Number(value));
  } else if (typeof value === 'number') {
    sink.byte(Tag.double);
    const at = sink.extend(8);
    sink.bytes.writeDoubleLE(value, at);
  } else {
    sink.byte(value instanceof Uint8Array ? Tag.bytes : Tag.list);
    sink.unsigned(value.length);
    if (value instanceof Uint8Array) sink.append(value);
    else for (const element of value) pack(element, sink);
  }
}

function packText(tag: number, text: string, sink: ByteSink): void {
  const size = Buffer.byteLength(text);
  sink.byte(tag);
  sink.unsigned(size);
  const at = sink.extend(size);
  sink.bytes.write(text, at);
}

function unpack(cursor: ByteCursor): Datum {
  const tag = cursor.byte();
  switch (tag) {
    case Tag.integer:
      return cursor.signed();
    case Tag.bigint:
      return BigInt(cursor.signed());
    case Tag.double:
      return cursor.bytes.readDoubleLE(cursor.skip(8));
    case Tag.text:
    case Tag.digits: {
      const text = cursor.bytes.toString('utf8', cursor.skip(cursor.unsigned()), cursor.at);
      return tag === Tag.text ? text : BigInt(text);
    }
    case Tag.bytes:
      return new Uint8Array(cursor.take(cursor.unsigned()));
    case Tag.list: {
      const list = new Array<Datum>(cursor.unsigned());
      for (let i = 0; i < list.length; i++) list[i] = unpack(cursor);
      return list;
    }
    default:
      return tag === Tag.null ? null : tag === Tag.true;
  }
}
