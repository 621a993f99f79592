import { type DataType, type Field, MAX_LENGTH, types, withNullable } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { Cursor } from './cursor.ts';
import { enforce, limits } from './limits.ts';
import { intervalType } from './literals.ts';

export function dataType(cursor: Cursor): DataType {
  let type = withNullability(cursor, cursor.nested(bareType));
  for (let depth = 1; cursor.sees('ARRAY') || cursor.sees('MULTISET'); depth++) {
    enforce(limits.nesting, depth, cursor.at);
    type = withNullability(cursor, (cursor.advance().key === 'ARRAY' ? types.array : types.multiset)(type));
  }
  return type;
}

function withNullability(cursor: Cursor, type: DataType): DataType {
  if (cursor.accept('NOT', 'NULL')) return withNullable(type, false);
  cursor.accept('NULL');
  return type;
}

function bareType(cursor: Cursor): DataType {
  const { token, at } = cursor;
  if (token.kind !== 'word') throw cursor.expected('a type');
  if (Object.hasOwn(TYPES, token.key)) return TYPES[cursor.advance().key]!(cursor);
  if (/^(RAW)$/.test(token.key))
    throw unsupported(`the type ${token.key}`, { position: at, remedy: 'keep such values as BYTES' });
  const meant = FOREIGN_TYPES.find(([names]) => names.test(token.key))?.[1];
  const advice = meant ? `; use ${meant}` : didYouMean(token.text, Object.keys(TYPES));
  throw invalid(`there is no type '${token.text}'${advice}`, { position: at });
}

/** Other databases' types, and what holds their values here. */
const FOREIGN_TYPES: readonly (readonly [RegExp, string])[] = [
  [/^((TINY|MEDIUM|LONG)?TEXT|VARCHAR2|NVARCHAR|UUID|ENUM)$/, 'STRING'],
  [/^JSONB?$/, 'VARIANT or STRING'],
  [/^DATETIME$/, 'TIMESTAMP'],
  [/^TIMESTAMPTZ$/, 'TIMESTAMP_LTZ'],
  [/^(LONG|(BIG)?SERIAL)$/, 'BIGINT'],
  [/^BOOL$/, 'BOOLEAN'],
  [/^NUMBER$/, 'DECIMAL or DOUBLE'],
  [/^BYTEA$/, 'BYTES'],
  [/^STRUCT$/, 'ROW'],
];

function bounded(cursor: Cursor, what: string, least: number, most: number): number {
  const { at } = cursor;
  const value = Number(cursor.wholeNumber());
  if (value < least || value > most) throw invalid(`${what} must be from ${least} to ${most}`, { position: at });
  return value;
}

function length(cursor: Cursor, absent: number): number {
  return cursor.sees('(') ? cursor.parenthesized(() => bounded(cursor, 'a length', 1, MAX_LENGTH)) : absent;
}

function precision(cursor: Cursor, absent: number): number {
  return cursor.sees('(') ? cursor.parenthesized(() => bounded(cursor, 'a precision', 0, 9)) : absent;
}

function decimal(cursor: Cursor): DataType {
  if (!cursor.sees('(')) return types.decimal(10, 0);
  return cursor.parenthesized(() => {
    const digits = bounded(cursor, "a decimal's precision", 1, 38);
    return types.decimal(digits, cursor.accept(',') ? bounded(cursor, "this decimal's scale", 0, digits) : 0);
  });
}

function character(cursor: Cursor): DataType {
  return cursor.accept('VARYING') ? types.varchar(length(cursor, MAX_LENGTH)) : types.char(length(cursor, 1));
}

function isLocalZoned(cursor: Cursor): boolean {
  cursor.refuse(['WITH', 'TIME', 'ZONE'], 'a type WITH TIME ZONE', 'TIMESTAMP_LTZ holds an instant');
  return !cursor.accept('WITHOUT', 'TIME', 'ZONE') && cursor.accept('WITH', 'LOCAL', 'TIME', 'ZONE');
}

function angled<T>(cursor: Cursor, inner: (cursor: Cursor) => T): T {
  cursor.expect('<');
  const result = inner(cursor);
  cursor.expect('>');
  return result;
}

function rowFields(cursor: Cursor): Field[] {
  const names = new Set<string>();
  return cursor.list((): Field => {
    const { name, at } = cursor.anyIdentifier();
    if (names.has(name)) throw invalid(`the ROW has two fields named '${name}'`, { position: at });
    names.add(name);
    const type = dataType(cursor);
    const described = cursor.accept('COMMENT') || cursor.token.kind === 'string';
    return described ? { name, type, description: cursor.string() } : { name, type };
  });
}

const TYPES: Readonly<Record<string, (cursor: Cursor) => DataType>> = {
  BOOLEAN: () => types.boolean,
  TINYINT: () => types.tinyint,
  SMALLINT: () => types.smallint,
  INT: () => types.int,
  INTEGER: () => types.int,
  BIGINT: () => types.bigint,
  FLOAT: () => types.float,
  REAL: () => types.float,
  DOUBLE(cursor) {
    cursor.accept('PRECISION');
    return types.double;
  },
  DECIMAL: decimal,
  DEC: decimal,
  NUMERIC: decimal,
  STRING: () => types.string,
  CHAR: character,
  CHARACTER: character,
  VARCHAR: (cursor) => types.varchar(length(cursor, MAX_LENGTH)),
  BLOB: () => types.blob,
  BYTES: () => types.bytes,
  BINARY: (cursor) => (cursor.accept('VARYING') ? types.varbinary : types.binary)(length(cursor, 1)),
  VARBINARY: (cursor) => types.varbinary(length(cursor, MAX_LENGTH)),
  DATE: () => types.date,
  TIME(cursor) {
    // Flink 1.20 reads every TIME as TIME(0), whose values still hold milliseconds.
    precision(cursor, 0);
    cursor.refuse(['WITH', 'LOCAL'], 'TIME WITH LOCAL TIME ZONE', 'use TIME or TIMESTAMP_LTZ');
    isLocalZoned(cursor);
    return types.time(0);
  },
  TIMESTAMP(cursor) {
    const digits = precision(cursor, 6);
    return (isLocalZoned(cursor) ? types.timestampLtz : types.timestamp)(digits);
  },
  TIMESTAMP_LTZ: (cursor) => types.timestampLtz(precision(cursor, 6)),
  INTERVAL: intervalType,
  VARIANT: () => types.variant,
  ARRAY: (cursor) => types.array(angled(cursor, dataType)),
  VECTOR: (cursor) =>
    angled(cursor, () => {
      const element = dataType(cursor);
      cursor.expect(',');
      return types.vector(element, bounded(cursor, "a vector's dimension", 1, MAX_LENGTH));
    }),
  MULTISET: (cursor) => types.multiset(angled(cursor, dataType)),
  MAP: (cursor) =>
    angled(cursor, () => {
      const key = dataType(cursor);
      cursor.expect(',');
      return types.map(key, dataType(cursor));
    }),
  ROW: (cursor) => types.row(cursor.sees('(') ? cursor.parenthesized(rowFields) : angled(cursor, rowFields)),
};
