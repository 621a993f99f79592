/// <reference lib="es2024.string" />
// Values as the library's users give and get them, to and from `Datum`, without loss.

import { inspect } from 'node:util';
import {
  bareTypeName,
  type DataType,
  entryTypes,
  type Field,
  type TypeOf,
  typeName,
  withNullable,
} from './data-type.ts';
import type { Datum } from './datum.ts';
import { formatDecimal, parseDecimal } from './decimal.ts';
import { invalid } from './errors.ts';
import { didYouMean } from './suggest.ts';
import {
  formatDate,
  formatTime,
  formatTimestamp,
  MILLIS_PER_DAY,
  NANOS_PER_MILLI,
  parseDate,
  parseTime,
  parseTimestamp,
  truncateTimestamp,
} from './temporal.ts';
import { variantOfValue } from './variant/from-value.ts';
import { variantJson } from './variant/print-json.ts';

/**
 * BIGINT is a bigint and the other integers and floats are numbers. Decimals, dates, times and timestamps are text with
 * all their digits; a TIMESTAMP_LTZ is ISO 8601 in UTC. A MAP or MULTISET is a `Map`, and a ROW an object. A VARIANT is JSON text.
 */
export type Value = null | boolean | number | bigint | string | Uint8Array | Value[] | Map<Value, Value> | Row;

export interface Row {
  [column: string]: Value;
}

export type ToValue = (datum: Datum) => Value;
/** Throws an `invalid` error that says what was expected; the caller adds the place. */
export type ToDatum = (value: unknown) => Datum;

const same: ToValue = (datum) => datum as Value;

export function valueConverter(type: DataType): ToValue {
  const convert = nonNullValueConverter(type);
  return convert === same ? same : (datum) => (datum === null ? null : convert(datum));
}

function nonNullValueConverter(type: DataType): ToValue {
  switch (type.kind) {
    case 'DECIMAL':
      return (datum) => formatDecimal(datum as bigint, type.scale);
    case 'DATE':
      return (datum) => formatDate(datum as number);
    case 'TIME':
      return (datum) => formatTime(datum as number);
    case 'TIMESTAMP':
      return (datum) => formatTimestamp(datum as bigint);
    case 'TIMESTAMP_LTZ':
      return (datum) => `${formatTimestamp(datum as bigint).replace(' ', 'T')}Z`;
    case 'VARIANT':
      return (datum) => variantJson(datum as Uint8Array);
    case 'ARRAY': {
      const element = valueConverter(type.element);
      return element === same ? same : (datum) => (datum as Datum[]).map(element);
    }
    case 'MAP':
    case 'MULTISET': {
      const [key, value] = entryTypes(type).map(valueConverter) as [ToValue, ToValue];
      return (datum) => new Map((datum as [Datum, Datum][]).map((entry) => [key(entry[0]), value(entry[1])]));
    }
    case 'ROW': {
      const members = type.fields.map((field) => [field.name, valueConverter(field.type)] as const);
      return (datum) => Object.fromEntries(members.map(([name, member], i) => [name, member((datum as Datum[])[i]!)]));
    }
    default:
      return same;
  }
}

/** Turns a batch's columns into one object per row. */
export function rowMaker(fields: readonly Field[]): (columns: readonly (readonly Datum[])[], length: number) => Row[] {
  const converters = fields.map((field) => valueConverter(field.type));
  const names = fields.map((field) => field.name);
  // Copies of one object share their shape, and have even `__proto__` as a plain property.
  const blank: Row = Object.fromEntries(names.map((name) => [name, null]));
  return (columns, length) => {
    const rows = new Array<Row>(length);
    for (let i = 0; i < length; i++) rows[i] = { ...blank };
    names.forEach((name, position) => {
      const [column, convert] = [columns[position]!, converters[position]!];
      for (let i = 0; i < length; i++) rows[i]![name] = convert(column[i]!);
    });
    return rows;
  };
}

/** Turns objects into one array per field. `before` counts the rows of earlier batches, for messages. */
export function columnMaker(fields: readonly Field[]): (rows: readonly unknown[], before: number) => Datum[][] {
  const converters = fields.map((field) => datumConverter(field.type));
  const requireRecord = recordCheck(fields);
  return (rows, before) => {
    let i = 0;
    let place = '';
    try {
      for (; i < rows.length; i++) requireRecord(rows[i]);
      return fields.map(({ name }, position) => {
        place = `, column '${name}'`;
        const convert = converters[position]!;
        const inherited = name in Object.prototype;
        const column = new Array<Datum>(rows.length);
        for (i = 0; i < rows.length; i++) {
          const row = rows[i] as Record<string, unknown>;
          column[i] = convert(inherited && !Object.hasOwn(row, name) ? null : row[name]);
        }
        return column;
      });
    } catch (cause) {
      throw invalid(`row ${before + i + 1}${place}: ${(cause as Error).message}`, { cause });
    }
  };
}

/** A misspelt property would otherwise be stored as NULL. */
function recordCheck(fields: readonly Field[]): (value: unknown) => void {
  const names = fields.map((field) => field.name);
  return (value) => {
    if (!isRecord(value)) throw invalid(`expected an object, not ${show(value)}`);
    let position = 0;
    for (const key in value) {
      if (key !== names[position++] && !names.includes(key)) {
        throw invalid(`unknown column '${key}'${didYouMean(key, names) || `; expected ${names.join(', ')}`}`);
      }
    }
  };
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !(Symbol.iterator in value) && !(value instanceof Date);
}

/** Embeddings come as typed arrays. */
function isList(value: unknown): value is ArrayLike<unknown> & Iterable<unknown> {
  return Array.isArray(value) || value instanceof Float32Array || value instanceof Float64Array;
}

const show = (value: unknown): string => inspect(value, { maxStringLength: 60, maxArrayLength: 5, depth: 1 });

export function datumConverter(type: DataType): ToDatum {
  const [expected, convert] = reading(type);
  return (value) => {
    if (value === null || value === undefined) {
      if (type.nullable) return null;
      throw invalid('a value is required, as the type is NOT NULL');
    }
    const datum = convert(value);
    if (datum !== undefined) return datum;
    throw invalid(`${bareTypeName(type)} takes ${expected}, not ${show(value)}`);
  };
}

type Reading = readonly [expected: string, convert: (value: unknown) => Datum | undefined];

function reading(type: DataType): Reading {
  switch (type.kind) {
    case 'NULL':
      return ['null', () => undefined];
    case 'BOOLEAN':
      return ['true or false', (value) => (typeof value === 'boolean' ? value : undefined)];
    case 'TINYINT':
      return smallInteger(8);
    case 'SMALLINT':
      return smallInteger(16);
    case 'INT':
    case 'INTERVAL_MONTHS':
      return smallInteger(32);
    case 'BIGINT':
    case 'INTERVAL_MILLIS':
      return ['a bigint of 64 bits, or a safe integer', bigInteger];
    case 'FLOAT':
      return ['a number within its range', float];
    case 'DOUBLE':
      return ['a number', (value) => (typeof value === 'number' ? value : undefined)];
    case 'DECIMAL':
      return [
        `a number or its text, with at most ${type.precision - type.scale} digits before the point`,
        (value) => (typeof value === 'object' ? undefined : parseDecimal(String(value), type.precision, type.scale)),
      ];
    case 'CHAR':
    case 'VARCHAR':
      return [
        'a well-formed string',
        (value) => (typeof value === 'string' && value.isWellFormed() ? value : undefined),
      ];
    case 'BINARY':
    case 'VARBINARY':
      return ['a Uint8Array', (value) => (value instanceof Uint8Array ? value : undefined)];
    case 'DATE':
      return ["a Date or text such as '2024-02-29'", date];
    case 'TIME':
      return ["text such as '12:34:56'", (value) => (typeof value === 'string' ? parseTime(value) : undefined)];
    case 'TIMESTAMP':
      return ["a Date or text such as '2024-02-29 12:34:56.5'", timestamp(type, parseTimestamp)];
    case 'TIMESTAMP_LTZ':
      return ["a Date or text with a zone, such as '2024-02-29T12:34:56.5Z'", timestamp(type, parseInstant)];
    case 'VARIANT':
      return ['JSON text or a value', variantOfValue];
    case 'ARRAY': {
      const element = datumConverter(type.element);
      const { dimension } = type;
      const fits = (value: unknown): value is ArrayLike<unknown> =>
        isList(value) && (dimension === undefined || value.length === dimension);
      return [
        dimension === undefined ? 'an array' : `an array of ${dimension} elements`,
        (value) => (fits(value) ? Array.from(value, element) : undefined),
      ];
    }
    case 'MAP':
    case 'MULTISET':
      return ['a Map or an object', entries(type)];
    case 'ROW':
      return ['an object', members(type.fields)];
  }
}

function smallInteger(bits: number): Reading {
  const limit = 2 ** (bits - 1);
  return [
    `a whole number from ${-limit} to ${limit - 1}`,
    (value) => {
      const number = (typeof value === 'bigint' ? Number(value) : value) as number;
      return Number.isInteger(number) && number >= -limit && number < limit ? number | 0 : undefined;
    },
  ];
}

function bigInteger(value: unknown): bigint | undefined {
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? value : undefined;
  if (typeof value === 'string') return /^-?\d+$/.test(value) ? bigInteger(BigInt(value)) : undefined;
  return Number.isSafeInteger(value) ? BigInt(value as number) : undefined;
}

function float(value: unknown): number | undefined {
  if (typeof value !== 'number') return undefined;
  return Number.isFinite(Math.fround(value)) === Number.isFinite(value) ? Math.fround(value) : undefined;
}

function millisOf(value: unknown): number | undefined {
  return value instanceof Date && !Number.isNaN(value.getTime()) ? value.getTime() : undefined;
}

function date(value: unknown): number | undefined {
  if (typeof value === 'string') return parseDate(value);
  const millis = millisOf(value);
  return millis === undefined ? undefined : Math.floor(millis / MILLIS_PER_DAY);
}

function timestamp(
  type: TypeOf<'TIMESTAMP' | 'TIMESTAMP_LTZ'>,
  parse: (text: string) => bigint | undefined,
): Reading[1] {
  return (value) => {
    const millis = millisOf(value);
    if (millis !== undefined && type.precision >= 3) return BigInt(millis) * NANOS_PER_MILLI;
    const nanos =
      typeof value === 'string' ? parse(value) : millis === undefined ? undefined : BigInt(millis) * NANOS_PER_MILLI;
    return nanos === undefined ? undefined : truncateTimestamp(nanos, type.precision);
  };
}

function parseInstant(text: string): bigint | undefined {
  const [, local = '', sign, hours = 0, minutes = 0] = /^(.+?)(?:Z|([+-])([01]\d):([0-5]\d))$/.exec(text) ?? [];
  const nanos = parseTimestamp(local);
  const offset = BigInt((Number(hours) * 60 + Number(minutes)) * 60_000) * NANOS_PER_MILLI;
  return nanos === undefined ? undefined : sign === '-' ? nanos + offset : nanos - offset;
}

function entries(type: TypeOf<'MAP' | 'MULTISET'>): Reading[1] {
  const [keyType, valueType] = entryTypes(type);
  const [toKey, toValue] = [datumConverter(withNullable(keyType, false)), datumConverter(valueType)];
  return (value) => {
    const pairs = value instanceof Map ? [...value] : isRecord(value) ? Object.entries(value) : undefined;
    const converted = pairs?.map((pair) => [toKey(pair[0]), toValue(pair[1])]);
    if (converted && new Set(converted.map(([key]) => identityOf(key!))).size < converted.length) {
      throw invalid(`two keys of ${show(value)} are the same ${typeName(keyType)}`);
    }
    return converted;
  };
}

function identityOf(key: Datum): unknown {
  return typeof key === 'object' ? inspect(key, { depth: null, maxArrayLength: null, maxStringLength: null }) : key;
}

function members(fields: readonly Field[]): Reading[1] {
  const converters = fields.map((field) => datumConverter(field.type));
  const requireRecord = recordCheck(fields);
  return (value) => {
    if (!isRecord(value)) return undefined;
    requireRecord(value);
    return fields.map(({ name }, i) => converters[i]!(Object.hasOwn(value, name) ? value[name] : null));
  };
}
