// The schema block: the columns in the order of their names, each name as what it adds to the one before.

import { ByteCursor } from '../../types/bytes/cursor.ts';
import { ByteSink } from '../../types/bytes/sink.ts';
import { type DataType, type Field, isTimestamp, type TypeKind, types } from '../../types/data-type.ts';
import { readCount } from './values.ts';

export interface Schema {
  readonly bucketCount: number;
  /** In the order of the names. */
  readonly types: readonly DataType[];
  readonly positions: ReadonlyMap<string, number>;
}

/** The types without parameters, by their ids. */
const PLAIN_TYPES: Readonly<Record<number, DataType>> = {
  ...[types.boolean, types.tinyint, types.smallint, types.int, types.bigint, types.float, types.double, types.date],
  10: types.string,
  13: types.bytes,
};
const TYPE_IDS: Readonly<Partial<Record<TypeKind, number>>> = {
  ...Object.fromEntries(Object.entries(PLAIN_TYPES).map(([id, { kind }]) => [kind, Number(id)])),
  ...{ CHAR: 10, BINARY: 13, DECIMAL: 14, TIME: 15, TIMESTAMP: 16, TIMESTAMP_LTZ: 17, ARRAY: 18, MAP: 19 },
};
const SIZED_IDS: Readonly<Record<number, DataType>> = {
  8: types.string,
  9: types.string,
  11: types.bytes,
  12: types.bytes,
};

const NameCoding = { plain: 0, pairs: 1 } as const;
/** Under `pairs`, the bytes from here on each stand for two others. */
const FIRST_PAIR = 128;
const MAX_NAME_BYTES = 2 ** 16;
const MAX_TOTAL_NAME_BYTES = 2 ** 26;
const MAX_DEPTH = 100;
const ZONE = Buffer.from('UTC');

/** The first sorted position of a bucket's columns. */
export const bucketStart = (bucket: number, columns: number, buckets: number): number =>
  Math.ceil((bucket * columns) / buckets);

export const bucketOf = (position: number, columns: number, buckets: number): number =>
  Math.floor((position * buckets) / columns);

/** Damage throws a plain error. */
export function decodeSchema(bytes: Buffer): Schema {
  const cursor = new ByteCursor(bytes);
  const [columnCount, bucketCount] = [readCount(cursor), readCount(cursor)];
  if (bucketCount === 0) throw new Error('it has no buckets');
  const spellings = cursor.byte() === NameCoding.pairs ? readSpellings(cursor) : undefined;
  const positions = new Map<string, number>();
  const columnTypes: DataType[] = [];
  const coded = new ByteSink();
  for (let position = 0, total = 0; position < columnCount; position++) {
    const [shared, added] = [readCount(cursor), readCount(cursor)];
    if (shared > coded.length) throw new Error("a column's name is malformed");
    coded.length = shared;
    coded.append(bytes, cursor.skip(added), added);
    const name = spellings ? spell(coded.view(), spellings) : coded.bytes.toString('utf8', 0, coded.length);
    total += name.length;
    if (total > MAX_TOTAL_NAME_BYTES) throw new Error("its columns' names are too long");
    positions.set(name, position);
    columnTypes.push(readType(cursor, 0));
  }
  return { bucketCount, types: columnTypes, positions };
}

/** What each byte of a name stands for. */
function readSpellings(cursor: ByteCursor): string[] {
  const spellings = Array.from({ length: FIRST_PAIR }, (_, code) => String.fromCharCode(code));
  for (let pairs = readCount(cursor); pairs > 0; pairs--) spellings.push(spell(cursor.take(2), spellings));
  return spellings;
}

function spell(tokens: Uint8Array, spellings: readonly string[]): string {
  let name = '';
  for (const token of tokens) {
    if (token >= spellings.length || name.length > MAX_NAME_BYTES) throw new Error("a column's name is malformed");
    name += spellings[token];
  }
  return name;
}

function readType(cursor: ByteCursor, depth: number): DataType {
  if (depth > MAX_DEPTH) throw new Error('its schema is nested too deeply');
  const id = cursor.byte();
  const skipText = (): number => cursor.skip(readCount(cursor));
  const child = (): DataType => {
    skipText();
    return readType(cursor, depth + 1);
  };
  // Whether it may be NULL.
  cursor.byte();
  if (PLAIN_TYPES[id]) return PLAIN_TYPES[id];
  if (id === TYPE_IDS.ARRAY) return types.array(child());
  if (id === TYPE_IDS.MAP) {
    skipText();
    return types.map(child(), child());
  }
  const size = readCount(cursor);
  if (SIZED_IDS[id]) return SIZED_IDS[id];
  if (id === TYPE_IDS.DECIMAL) return types.decimal(size, readCount(cursor));
  if (id === TYPE_IDS.TIME) return types.time(size);
  if (id === TYPE_IDS.TIMESTAMP) return types.timestamp(size);
  if (id !== TYPE_IDS.TIMESTAMP_LTZ) throw new Error(`${id} is not a type`);
  skipText();
  return types.timestampLtz(size);
}

/** Whether values stored as one type are those of the other, as a column has them. */
export function sameValues(stored: DataType, wanted: DataType): boolean {
  if (isTimestamp(stored) && isTimestamp(wanted)) return stored.precision > 6 === wanted.precision > 6;
  if (stored.kind === 'DECIMAL' && wanted.kind === 'DECIMAL') {
    return stored.scale === wanted.scale && stored.precision > 18 === wanted.precision > 18;
  }
  if (stored.kind === 'ARRAY' && wanted.kind === 'ARRAY') return sameValues(stored.element, wanted.element);
  if (stored.kind === 'MAP' && wanted.kind === 'MAP') {
    return sameValues(stored.key, wanted.key) && sameValues(stored.value, wanted.value);
  }
  return TYPE_IDS[stored.kind] === TYPE_IDS[wanted.kind];
}

/** The fields' indexes, in the order of their names' bytes. */
export function sortedByName(fields: readonly Field[]): number[] {
  const names = fields.map(({ name }) => Buffer.from(name));
  return [...fields.keys()].sort((left, right) => Buffer.compare(names[left]!, names[right]!));
}

export function encodeSchema(fields: readonly Field[], sorted: readonly number[], bucketCount: number): Buffer {
  const sink = new ByteSink();
  sink.varint(fields.length);
  sink.varint(bucketCount);
  sink.byte(NameCoding.plain);
  let previous = Buffer.alloc(0);
  const positions = new Int32Array(fields.length);
  for (const [position, index] of sorted.entries()) {
    const name = Buffer.from(fields[index]!.name);
    let shared = 0;
    while (shared < name.length && name[shared] === previous[shared]) shared++;
    sink.varint(shared);
    sink.varint(name.length - shared);
    sink.append(name.subarray(shared));
    writeType(sink, fields[index]!.type);
    positions[index] = position;
    previous = name;
  }
  for (const [index, position] of positions.entries()) sink.zigzag(position - (positions[index - 1] ?? 0));
  return sink.view();
}

function writeType(sink: ByteSink, type: DataType): void {
  sink.byte(TYPE_IDS[type.kind]!);
  sink.byte(Number(type.nullable));
  if (type.kind === 'DECIMAL') for (const digits of [type.precision, type.scale]) sink.varint(digits);
  if (type.kind === 'TIME') sink.varint(3);
  if (isTimestamp(type)) sink.varint(Math.max(3, Math.ceil(type.precision / 3) * 3));
  if (type.kind === 'TIMESTAMP_LTZ') sink.append(Buffer.from([ZONE.length, ...ZONE]));
}
