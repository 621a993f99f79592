// The one place where text and values enter the engine's SQL.
import { bytesOf } from '../types/bytes/views.ts';
import { type DataType, entryTypes, type TypeOf } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { formatDecimal } from '../types/decimal.ts';
import { type ErrorKind, invalid } from '../types/errors.ts';
import { floorDivide, formatDate, formatTime, formatTimestamp } from '../types/temporal.ts';
import { column, member, type Relation } from './relation.ts';

export function quoteText(text: string): string {
  // The engine's parser stops at U+0000.
  if (text.includes('\0')) return `decode(${quoteBytes(Buffer.from(text))})`;
  return `'${text.replaceAll("'", "''")}'`;
}

function quoteBytes(bytes: Uint8Array): string {
  return `unhex('${bytesOf(bytes).toString('hex')}')`;
}

/** Starts the message of an error that Lochan's own SQL raises, so that it reaches the user as written. */
export const RAISED = 'lochan:';

/** An expression that fails the query when it is evaluated. `message` is an expression too. */
export function raise(message: string, kind: ErrorKind = 'invalid'): string {
  return `error('${RAISED}${kind}:' || ${message})`;
}

/** Timestamps finer than microseconds are held in 64 bits of nanoseconds, which reach from 1677 to 2262. */
export function holdsNanos(type: TypeOf<'TIMESTAMP' | 'TIMESTAMP_LTZ'>): boolean {
  return type.precision > 6;
}

/** How the engine holds a type. TIMESTAMP_LTZ is its instant in UTC, and an interval a count of its unit. */
export function engineType(type: DataType): string {
  switch (type.kind) {
    case 'INT':
    case 'NULL':
    case 'INTERVAL_MONTHS':
      return 'INTEGER';
    case 'INTERVAL_MILLIS':
      return 'BIGINT';
    case 'DECIMAL':
      return `DECIMAL(${type.precision},${type.scale})`;
    case 'CHAR':
    case 'VARCHAR':
      return 'VARCHAR';
    case 'BINARY':
    case 'VARBINARY':
    case 'VARIANT':
      return 'BLOB';
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
      return holdsNanos(type) ? 'TIMESTAMP_NS' : 'TIMESTAMP';
    case 'ARRAY':
      return `${engineType(type.element)}[]`;
    case 'MAP':
    case 'MULTISET':
      return `MAP(${entryTypes(type).map(engineType).join(',')})`;
    case 'ROW':
      return `STRUCT(${type.fields.map((field, i) => `${member(i)} ${engineType(field.type)}`).join(',')})`;
    default:
      return type.kind;
  }
}

/** A timestamp as the count of microseconds or nanoseconds that the engine holds. */
export function timestampTicks(nanos: bigint, type: TypeOf<'TIMESTAMP' | 'TIMESTAMP_LTZ'>): bigint {
  if (!holdsNanos(type)) return floorDivide(nanos, 1000n);
  if (nanos > -9223286400000000000n && nanos < 2n ** 63n - 1n) return nanos;
  throw invalid(`${formatTimestamp(nanos)} is outside 1677 to 2262, the range of timestamps with a precision above 6`);
}

/** A constant of exactly `engineType(type)`. */
export function literal(value: Datum, type: DataType): string {
  return `CAST(${value === null ? 'NULL' : untypedLiteral(value, type)} AS ${engineType(type)})`;
}

function untypedLiteral(value: NonNullable<Datum>, type: DataType): string {
  switch (type.kind) {
    case 'CHAR':
    case 'VARCHAR':
      return quoteText(value as string);
    case 'BINARY':
    case 'VARBINARY':
    case 'VARIANT':
      return quoteBytes(value as Uint8Array);
    case 'DECIMAL':
      return `'${formatDecimal(value as bigint, type.scale)}'`;
    case 'DATE':
      return `'${formatDate(value as number)}'`;
    case 'TIME':
      return `'${formatTime(value as number)}'`;
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
      return `make_timestamp${holdsNanos(type) ? '_ns' : ''}(${timestampTicks(value as bigint, type)})`;
    case 'ARRAY':
      return `[${(value as Datum[]).map((element) => literal(element, type.element)).join(',')}]`;
    case 'MAP':
    case 'MULTISET': {
      const sides = entryTypes(type).map((side, i) =>
        (value as Datum[][]).map((entry) => literal(entry[i]!, side)).join(','),
      );
      return `map([${sides[0]}],[${sides[1]}])`;
    }
    case 'ROW':
      return `{${type.fields.map((field, i) => `${member(i)}:${literal((value as Datum[])[i]!, field.type)}`).join(',')}}`;
    default:
      return quoteText(Object.is(value, -0) ? '-0.0' : String(value));
  }
}

/** `a AS c0, b AS c1`. A query needs a column, so no expressions give a placeholder. */
export function selectList(expressions: readonly string[]): string {
  return expressions.map((expression, i) => `${expression} AS ${column(i)}`).join(', ') || 'NULL AS nothing';
}

export function emptyRelation(types: readonly DataType[]): Relation {
  return { sql: `SELECT ${selectList(types.map((type) => literal(null, type)))} WHERE false`, types };
}
