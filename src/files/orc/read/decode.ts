// From the streams of a part of a stripe to columns. Like those, ORC's streams hold nothing for a NULL.

import { bytesOf, copyBytes } from '../../../types/bytes/views.ts';
import type { DataType, Field, TypeOf } from '../../../types/data-type.ts';
import { childTypes } from '../../../types/data-type.ts';
import type { DecodedBatch, Part } from '../../columns/codec.ts';
import {
  type ByteStrings,
  type Column,
  countPresent,
  nanosPerTick,
  nullColumn,
  wordsPerValue,
} from '../../columns/column.ts';
import { StreamKind } from '../metadata.ts';
import { clockOf, decodeTimestamps } from '../timestamps.ts';
import { MAX_RUN, setNumber } from '../words.ts';
import { BitRuns, ByteRuns } from './byte-runs.ts';
import { readDecimals } from './decimals.ts';
import { Input } from './input.ts';
import { IntegerRuns } from './integer-runs.ts';
import type { ColumnPlan, PartPlan } from './plan.ts';

/** Batches are sized to be far smaller. Runs compress so well that a stream's size sets no useful limit. */
const MAX_BATCH_ELEMENTS = 2 ** 26;
const MAX_BATCH_BYTES = 2 ** 31 - 1;
const SPACE = 0x20;

type ColumnReader = (length: number) => Column;
type WithoutSlots<C> = C extends Column ? Omit<C, 'length' | 'count' | 'present'> : never;
/** Gives so many values that are not NULL. */
type ValueReader = (count: number) => WithoutSlots<Column>;

export function* decodePart(part: Part<PartPlan>, fields: readonly Field[]): Iterable<DecodedBatch> {
  const { position, rowCount, batchRows, columns } = part.plan;
  const readers = fields.map(({ type }, i) => columnReader(part, columns[i], type));
  for (let done = 0; done < rowCount; done += batchRows) {
    const length = Math.min(batchRows, rowCount - done);
    yield { position: position + done, length, columns: readers.map((read) => read(length)) };
  }
}

/** Opens a column's streams at the part's first row. */
class Streams {
  constructor(
    readonly part: Part<PartPlan>,
    readonly column: ColumnPlan,
  ) {}

  raw(kind: StreamKind): Input {
    const stream = this.column.streams[kind];
    const input = new Input(stream ? this.part.bytes[stream.bytes]! : Buffer.alloc(0), this.part.plan.packing);
    input.take(stream?.skip[0] ?? 0);
    return input;
  }

  bytes(kind: StreamKind): ByteRuns {
    return this.skipping(new ByteRuns(this.raw(kind)), kind, 1);
  }

  bits(kind: StreamKind): BitRuns {
    return this.skipping(new BitRuns(this.bytes(kind)), kind, 2);
  }

  integers(kind: StreamKind, signed: boolean, words: 1 | 2 = 1): IntegerRuns {
    return this.skipping(new IntegerRuns(this.raw(kind), { signed, words, version: this.column.runVersion }), kind, 1);
  }

  private skipping<Runs extends { read(count: number): unknown }>(runs: Runs, kind: StreamKind, level: number): Runs {
    const count = this.column.streams[kind]?.skip[level] ?? 0;
    if (count > 2 * MAX_RUN) throw new Error('its index points outside a run');
    runs.read(count);
    return runs;
  }
}

function columnReader(part: Part<PartPlan>, plan: ColumnPlan | undefined, type: DataType): ColumnReader {
  if (!plan) return (length) => nullColumn(type, length);
  const streams = new Streams(part, plan);
  const presence = plan.streams[StreamKind.present] && streams.bits(StreamKind.present);
  const readValues = valueReader(streams, type);
  return (length) => {
    const present = presence?.read(length) ?? null;
    const count = countPresent(present, 0, length);
    return { ...readValues(count), length, count, present: count < length ? present : null };
  };
}

function valueReader(streams: Streams, type: DataType): ValueReader {
  const { part, column } = streams;
  const children = childTypes(type).map((child, i) => columnReader(part, column.children[i], child));
  switch (column.kind) {
    case 'struct':
      return (count) => ({ kind: 'row', children: children.map((read) => read(count)) });
    case 'list':
    case 'map': {
      const lengths = streams.integers(StreamKind.length, false);
      return (count) => {
        const offsets = offsetsOf(lengths.read(count), MAX_BATCH_ELEMENTS);
        return { kind: 'list', offsets, children: children.map((read) => read(offsets[count]!)) };
      };
    }
    case 'string':
    case 'varchar':
    case 'char':
    case 'binary':
      return stringReader(streams);
    default: {
      const readWords = wordReader(streams, type);
      return (count) => ({ kind: 'fixed', words: readWords(count) });
    }
  }
}

function wordReader(streams: Streams, type: DataType): (count: number) => Int32Array {
  const { kind } = streams.column;
  const words = wordsPerValue(type);
  switch (kind) {
    case 'boolean': {
      const bits = streams.bits(StreamKind.data);
      return (count) => new Int32Array(bits.read(count));
    }
    case 'byte': {
      const bytes = streams.bytes(StreamKind.data);
      return (count) => widened(new Int8Array(bytes.read(count).buffer), words);
    }
    case 'float':
    case 'double': {
      const input = streams.raw(StreamKind.data);
      return (count) => {
        const values = new Int32Array(count * words);
        bytesOf(values).set(input.take(values.byteLength));
        return values;
      };
    }
    case 'decimal': {
      const digits = streams.raw(StreamKind.data);
      const scales = streams.integers(StreamKind.secondary, true);
      return (count) => readDecimals(digits, scales.read(count), (type as TypeOf<'DECIMAL'>).scale, words);
    }
    case 'timestamp':
    case 'instant': {
      const seconds = streams.integers(StreamKind.data, true, 2);
      const nanos = streams.integers(StreamKind.secondary, false, 2);
      const clock = clockOf(streams.part.plan.zones[kind], kind);
      return (count) => decodeTimestamps(seconds.read(count), nanos.read(count), clock, nanosPerTick(type));
    }
    default: {
      const integers = streams.integers(StreamKind.data, true, words === 1 ? 1 : 2);
      return (count) => integers.read(count);
    }
  }
}

function widened(bytes: Int8Array, words: number): Int32Array {
  if (words === 1) return new Int32Array(bytes);
  const pairs = new Int32Array(2 * bytes.length);
  for (let i = 0; i < bytes.length; i++) setNumber(pairs, i, bytes[i]!);
  return pairs;
}

function stringReader(streams: Streams): ValueReader {
  const { kind, dictionarySize } = streams.column;
  const lengths = streams.integers(StreamKind.length, false);
  const input = streams.raw(dictionarySize === undefined ? StreamKind.data : StreamKind.dictionary);
  const readStrings = (count: number): ByteStrings => {
    const offsets = offsetsOf(lengths.read(count), MAX_BATCH_BYTES);
    const strings = { offsets, bytes: input.take(offsets[count]!) };
    return kind === 'char' ? withoutPadding(strings) : strings;
  };
  if (dictionarySize === undefined) return (count) => ({ kind: 'bytes', ...readStrings(count) });

  if (dictionarySize > MAX_BATCH_ELEMENTS) throw new Error('a dictionary has an impossible size');
  const dictionary = readStrings(dictionarySize);
  const references = streams.integers(StreamKind.data, false);
  return (count) => {
    const indexes = references.read(count);
    for (let i = 0; i < count; i++) {
      if (indexes[i]! >>> 0 >= dictionarySize) throw new Error('a value is missing from its dictionary');
    }
    return { kind: 'dictionary', indexes, dictionary };
  };
}

function offsetsOf(lengths: Int32Array, limit: number): Int32Array {
  const offsets = new Int32Array(lengths.length + 1);
  let end = 0;
  for (let i = 0; i < lengths.length; i++) {
    end += lengths[i]! >>> 0;
    offsets[i + 1] = end;
  }
  if (end > limit) throw new Error('its values have impossible lengths');
  return offsets;
}

/** A CHAR is stored with spaces up to its length, and read without any. */
function withoutPadding({ offsets, bytes }: ByteStrings): ByteStrings {
  const trimmed = { offsets: new Int32Array(offsets.length), bytes: new Uint8Array(bytes.length) };
  for (let i = 0; i + 1 < offsets.length; i++) {
    const start = offsets[i]!;
    let end = offsets[i + 1]!;
    while (end > start && bytes[end - 1] === SPACE) end--;
    copyBytes(bytes, start, end - start, trimmed.bytes, trimmed.offsets[i]!);
    trimmed.offsets[i + 1] = trimmed.offsets[i]! + end - start;
  }
  return trimmed;
}
