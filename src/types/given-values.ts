/// <reference lib="es2024.string" />
// The values that the library's users give, checked and turned into `Datum`s without loss.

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
import { parseDecimal } from './decimal.ts';
import { invalid } from './errors.ts';
import { didYouMean } from './suggest.ts';
import {
  MILLIS_PER_DAY,
  NANOS_PER_MILLI,
  parseDate,
  parseTime,
  parseTimestamp,
  truncateTimestamp,
} from './temporal.ts';
import { variantOfValue } from './variant/from-value.ts';

/** Throws an `invalid` error that says what was expected; the caller adds the place. */
export type ToDatum = (value: unknown) => Datum;

/** Turns objects into one array per field. `before` counts the rows of earlier batches, for messages. */
export type ColumnMaker = (rows: readonly unknown[], before: number) => Datum[][];

export function columnMaker(fields: readonly Field[], others: 'refused' | 'ignored' = 'refused'): ColumnMaker {
  const converters = fields.map((field) => datumConverter(field.type));
  const read = recordReader(fields, others);
  return (rows, before) => {
    const columns = fields.map(() => new Array<Datum>(rows.length));
    const given = new Array<unknown>(fields.length);
    let [i, position] = [0, -1];
    try {
      for (; i < rows.length; i++) {
        position = -1;
        if (!isRecord(rows[i])) throw invalid(`expected an object, not ${show(rows[i])}`);
        read(rows[i] as Record<string, unknown>, given);
        for (position = 0; position < given.length; position++)
          columns[position]![i] = converters[position]!(given[position]);
      }
      return columns;
    } catch (cause) {
      const place = position < 0 ? '' : `, column '${fields[position]!.name}'`;
      throw invalid(`row ${before + i + 1}${place}: ${(cause as Error).message}`, { cause });
    }
  };
}

/** Lists an object's values by field. Unless other properties are refused, a misspelt one would be stored as NULL. */
function recordReader(
  fields: readonly Field[],
  others: 'refused' | 'ignored',
): (record: Record<string, unknown>, values: unknown[]) => void {
  const names = fields.map((field) => field.name);
  const positions = new Map(names.map((name, position) => [name, position]));
  const isInherited = names.map((name) => name in Object.prototype);
  return (record, values) => {
    let inOrder = 0;
    // Within this loop, reading the property that it is at costs next to nothing.
    if (others === 'refused') {
      for (const key in record) {
        if (key === names[inOrder]) values[inOrder++] = record[key];
        else if (!positions.has(key))
          throw invalid(`unknown column '${key}'${didYouMean(key, names) || `; expected ${names.join(', ')}`}`);
      }
    }
    for (let i = inOrder; i < names.length; i++)
      values[i] = isInherited[i] && !Object.hasOwn(record, names[i]!) ? null : record[names[i]!];
  };
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !(Symbol.iterator in value) && !(value instanceof Date);
}

/** Embeddings come as typed arrays. */
function isList(value: unknown): value is ArrayLike<unknown> & Iterable<unknown> {
  return Array.isArray(value) || value instanceof Float32Array || value instanceof Float64Array;
}

function mapList(list: ArrayLike<unknown>, convert: ToDatum): Datum[] {
  const datums = new Array<Datum>(list.length);
  for (let i = 0; i < datums.length; i++) datums[i] = convert(list[i]);
  return datums;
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
        (value) => (fits(value) ? mapList(value, element) : undefined),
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
    const pairs: [Datum, Datum][] = [];
    let areKeysAsGiven = true;
    const add = (member: unknown, given: unknown): void => {
      const key = toKey(given);
      areKeysAsGiven &&= key === given && typeof key !== 'object';
      pairs.push([key, toValue(member)]);
    };
    if (value instanceof Map) value.forEach(add);
    else if (isRecord(value)) for (const key of Object.keys(value)) add(value[key], key);
    else return undefined;
    if (!areKeysAsGiven && new Set(pairs.map(([key]) => identityOf(key))).size < pairs.length)
      throw invalid(`two keys of ${show(value)} are the same ${typeName(keyType)}`);
    return pairs;
  };
}

function identityOf(key: Datum): unknown {
  return typeof key === 'object' ? inspect(key, { depth: null, maxArrayLength: null, maxStringLength: null }) : key;
}

function members(fields: readonly Field[]): Reading[1] {
  const converters = fields.map((field) => datumConverter(field.type));
  const read = recordReader(fields, 'refused');
  return (value) => {
    if (!isRecord(value)) return undefined;
    const values = new Array<Datum>(fields.length);
    read(value, values);
    for (let i = 0; i < values.length; i++) values[i] = converters[i]!(values[i]);
    return values;
  };
}
