// The streams that hold a column's values in one stripe, apart from where its NULLs are.

import type { ByteSink } from '../../../types/bytes/sink.ts';
import { bytesOf } from '../../../types/bytes/views.ts';
import type { DataType, TypeOf } from '../../../types/data-type.ts';
import { type Column, type FixedColumn, type ListColumn, nanosPerTick, wordsPerValue } from '../../columns/column.ts';
import { type ColumnEncoding, Encoding, StreamKind } from '../metadata.ts';
import { orcKindOf } from '../schema.ts';
import { type Clock, clockOf, encodeTimestamps } from '../timestamps.ts';
import { lengthsOf } from '../words.ts';
import { BitStream, ByteStream, IntegerStream } from './runs.ts';
import { type Packer, Stream } from './stream.ts';
import { StringWriter } from './strings.ts';

export interface ValueWriter {
  /** The bytes so far, before compression. */
  readonly size: number;
  startGroup(): void;
  add(column: Column): void;
  /** The streams come in the order of their positions in an index. */
  finish(): { encoding: ColumnEncoding; streams: readonly (readonly [StreamKind, Stream])[] };
}

export interface Encoders {
  readonly packer: Packer;
  readonly instantClock: Clock;
}

export function valueWriter(type: DataType, { packer, instantClock }: Encoders): ValueWriter {
  const kind = orcKindOf(type);
  const width = wordsPerValue(type);
  switch (kind) {
    case 'struct':
      return direct(Encoding.direct, [], () => {});
    case 'list':
    case 'map': {
      const lengths = new IntegerStream(packer);
      return direct(Encoding.directV2, [[StreamKind.length, lengths]], ({ offsets }: ListColumn) =>
        lengths.write(lengthsOf(offsets), 1, false),
      );
    }
    case 'string':
    case 'varchar':
    case 'char':
    case 'binary':
      return new StringWriter(packer, kind !== 'binary');
    case 'boolean':
    case 'byte': {
      const data = kind === 'byte' ? new ByteStream(packer) : new BitStream(packer);
      return fixed(Encoding.direct, [data], (words) => data.write(words));
    }
    case 'float':
    case 'double': {
      const data = new Stream(packer);
      return fixed(Encoding.direct, [data], (words) => {
        data.sink.append(bytesOf(words));
        data.spill();
      });
    }
    case 'decimal': {
      const [data, scales] = [new Stream(packer), new IntegerStream(packer)];
      return fixed(Encoding.directV2, [data, scales], (words) => {
        writeDecimals(data.sink, words, width);
        data.spill();
        scales.write(new Int32Array(words.length / width).fill((type as TypeOf<'DECIMAL'>).scale), 1, true);
      });
    }
    case 'timestamp':
    case 'instant': {
      const [data, fractions] = [new IntegerStream(packer), new IntegerStream(packer)];
      const clock = kind === 'instant' ? instantClock : clockOf('UTC', kind);
      return fixed(Encoding.directV2, [data, fractions], (words) => {
        const { seconds, nanos } = encodeTimestamps(words, clock, nanosPerTick(type));
        data.write(seconds, 2, true);
        fractions.write(nanos, 2, false);
      });
    }
    default: {
      const data = new IntegerStream(packer);
      return fixed(Encoding.directV2, [data], (words) => data.write(words, width, true));
    }
  }
}

function fixed(encoding: number, streams: readonly Stream[], add: (words: Int32Array) => void): ValueWriter {
  return direct(
    encoding,
    streams.map((stream, i) => [i === 0 ? StreamKind.data : StreamKind.secondary, stream]),
    ({ words }: FixedColumn) => add(words),
  );
}

function direct<Kind extends Column>(
  encoding: number,
  streams: readonly (readonly [StreamKind, Stream])[],
  add: (column: Kind) => void,
): ValueWriter {
  return {
    get size() {
      return streams.reduce((sum, [, stream]) => sum + stream.length, 0);
    },
    startGroup() {
      for (const [, stream] of streams) stream.mark();
    },
    add,
    finish: () => ({ encoding: { kind: encoding }, streams }),
  };
}

const zigzagged = new Int32Array(4);

function writeDecimals(sink: ByteSink, words: Int32Array, width: number): void {
  for (let at = 0; at < words.length; at += width) {
    const sign = words[at + 1]! >> 31;
    if (width === 2 || (words[at + 2] === sign && words[at + 3] === sign)) sink.zigzag(words[at]!, words[at + 1]!);
    else writeWideDecimal(sink, words, at);
  }
}

function writeWideDecimal(sink: ByteSink, words: Int32Array, at: number): void {
  const sign = words[at + 3]! >> 31;
  for (let i = 0; i < 4; i++) zigzagged[i] = ((words[at + i]! << 1) | (i > 0 ? words[at + i - 1]! >>> 31 : 0)) ^ sign;
  while ((zigzagged[2]! | zigzagged[3]!) !== 0) {
    sink.byte(zigzagged[0]! | 0x80);
    for (let i = 0; i < 4; i++) zigzagged[i] = (zigzagged[i]! >>> 7) | (i < 3 ? zigzagged[i + 1]! << 25 : 0);
  }
  sink.varint(zigzagged[0]!, zigzagged[1]!);
}
