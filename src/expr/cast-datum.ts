// CAST in JavaScript. This is the definition: the engine's SQL serves only for the values on which it agrees.

import { holdsNanos } from '../engine/sql-text.ts';
import {
  bareTypeName,
  childTypes,
  type DataType,
  isBinary,
  isFloating,
  isInteger,
  isNested,
  isText,
  isTimestamp,
  type TypeOf,
  types,
} from '../types/data-type.ts';
import { compareDatums, type Datum } from '../types/datum.ts';
import { formatDecimal, parseDecimal, powerOfTen, rescale } from '../types/decimal.ts';
import { invalid, LochanError } from '../types/errors.ts';
import { MILLIS_PER_DAY, truncateTimestamp } from '../types/temporal.ts';
import { checkTimeZone, millisOf, nanosOf, toInstant, toWallTime } from '../types/time-zone.ts';
import { variantJson } from '../types/variant/print-json.ts';
import { floorMod } from './calendar.ts';
import { isIdentityCast } from './cast-rules.ts';
import { fromVariant, toVariant } from './cast-variant.ts';
import { comparisonType } from './coercion.ts';
import type { ExpressionContext } from './context.ts';
import { asDecimal, bitsOf, fitDecimal, integerRange, wrapInteger } from './numbers.ts';
import { printText } from './print-text.ts';
import { readText } from './read-text.ts';

type Zoned = Pick<ExpressionContext, 'timeZone'>;

/** CAST for a pair of types that `canCast` allows. */
export function castDatum(value: Datum, from: DataType, to: DataType, context: Zoned): Datum {
  if (value === null || isIdentityCast(from, to)) return value;
  if (from.kind === 'VARIANT') return castVariant(to, 'cast', context, value as Uint8Array);
  if (to.kind === 'VARIANT') return toVariant(value, from);
  if (isText(to)) return fitText(printText(value, from, checkTimeZone(context.timeZone)), to);
  if (isBinary(to)) return fitBytes(typeof value === 'string' ? Buffer.from(value) : (value as Uint8Array), to);
  if (isNested(to)) return castNested(value as Datum[], from, to, context);
  if (isText(from)) {
    const read = readText(value as string, to);
    if (read === undefined) throw cannotCast(`'${abbreviate(value as string)}'`, to);
    return to.kind === 'TIMESTAMP_LTZ' ? toInstant(read as bigint, checkTimeZone(context.timeZone)) : read;
  }
  if (isTimestamp(to) || isTimestamp(from)) return castTemporal(value, from, to, context);
  if (to.kind === 'BOOLEAN') return Number(value) !== 0;
  return isFloating(from) ? castFloating(value as number, to) : castExact(BigInt(value as bigint), from, to);
}

/** TRY_CAST: NULL where CAST fails. */
export function tryCastDatum(value: Datum, from: DataType, to: DataType, context: Zoned): Datum {
  // Throwing for each bad row would be slow.
  const isRead = typeof value === 'string' && !isText(to) && !isBinary(to) && to.kind !== 'VARIANT';
  if (isRead && readText(value, to) === undefined) return null;
  try {
    return castDatum(value, from, to, context);
  } catch (error) {
    if (error instanceof LochanError) return null;
    throw error;
  }
}

/** CAST or TRY_CAST of the variant in some of the bytes. */
export function castVariant(
  to: DataType,
  mode: 'cast' | 'try',
  context: Zoned,
  bytes: Uint8Array,
  start = 0,
  length = bytes.length,
): Datum {
  const value = fromVariant(
    to,
    (scalar, from, type) => tryCastDatum(scalar, from, type, context),
    bytes,
    start,
    length,
  );
  if (value !== undefined || mode === 'try') return value ?? null;
  throw cannotCast(`the VARIANT ${abbreviate(variantJson(bytes, start, length))}`, to);
}

function cannotCast(what: string, to: DataType): LochanError {
  return invalid(`cannot cast ${what} to ${bareTypeName(to)}; TRY_CAST gives NULL for such values`);
}

function abbreviate(text: string): string {
  return text.length > 100 ? `${text.slice(0, 100)}…` : text;
}

export function fitText(text: string, type: TypeOf<'CHAR' | 'VARCHAR'>): string {
  if (type.kind === 'VARCHAR' && text.length <= type.length) return text;
  const characters = Array.from(text).slice(0, type.length);
  return characters.join('') + (type.kind === 'CHAR' ? ' '.repeat(type.length - characters.length) : '');
}

function fitBytes(bytes: Uint8Array, type: TypeOf<'BINARY' | 'VARBINARY'>): Uint8Array {
  const fitted = new Uint8Array(type.kind === 'BINARY' ? type.length : Math.min(bytes.length, type.length));
  fitted.set(bytes.subarray(0, fitted.length));
  return fitted;
}

function castNested(value: Datum[], from: DataType, to: DataType, context: Zoned): Datum {
  const [sources, targets] = [childTypes(from), childTypes(to)];
  const castPart = (part: Datum, i: number): Datum => castDatum(part, sources[i]!, targets[i]!, context);
  if (to.kind === 'ARRAY') return value.map((element) => castPart(element, 0));
  if (to.kind === 'ROW') return value.map(castPart);
  return mapOf(value.map((entry) => (entry as Datum[]).map(castPart)));
}

/** A MAP's value from its entries, of which the last wins for each key. */
export function mapOf(entries: readonly (readonly Datum[])[]): Datum {
  if (entries.some(([key]) => key === null))
    throw invalid('a MAP cannot have NULL as a key; filter such entries out, or give the key a value with COALESCE');
  return [...new Map(entries.map((entry) => [identityOf(entry[0]!), entry])).values()];
}

function identityOf(value: Datum): unknown {
  if (typeof value !== 'object') return value;
  return JSON.stringify(value, (_, part) => (typeof part === 'bigint' || typeof part === 'number' ? `${part}` : part));
}

function castTemporal(value: Datum, from: DataType, to: DataType, context: Zoned): Datum {
  const zone = checkTimeZone(context.timeZone);
  if (from.kind === to.kind && isTimestamp(to)) return truncateTimestamp(value as bigint, to.precision);
  let wall = isTimestamp(from)
    ? (value as bigint)
    : nanosOf(Number(value) * (from.kind === 'DATE' ? MILLIS_PER_DAY : 1));
  if (from.kind === 'TIMESTAMP_LTZ') wall = toWallTime(wall, zone);
  if (isTimestamp(to)) return truncateTimestamp(to.kind === 'TIMESTAMP' ? wall : toInstant(wall, zone), to.precision);
  return to.kind === 'DATE' ? Math.floor(millisOf(wall) / MILLIS_PER_DAY) : floorMod(millisOf(wall), MILLIS_PER_DAY);
}

function castFloating(value: number, to: DataType): Datum {
  if (isFloating(to)) return to.kind === 'FLOAT' ? Math.fround(value) : value;
  if (to.kind === 'DECIMAL') {
    if (!Number.isFinite(value)) throw cannotCast(String(value), to);
    return parseDecimal(String(value), to.precision, to.scale) ?? null;
  }
  // Java stops at the limits of INT or BIGINT, and only then wraps into a smaller type.
  const [min, max] = integerRange(bitsOf(to) === 64 ? to : types.int);
  return wrapInteger(value >= max ? max : value <= min ? min : BigInt(Math.trunc(value) || 0), to);
}

function castExact(unscaled: bigint, from: DataType, to: DataType): Datum {
  const scale = from.kind === 'DECIMAL' ? from.scale : 0;
  if (to.kind === 'DECIMAL') return fitDecimal(rescale(unscaled, scale, to.scale), to);
  if (isFloating(to)) return castFloating(Number(formatDecimal(unscaled, scale)), to);
  return wrapInteger(unscaled / powerOfTen(scale), to);
}

/**
 * A constant as a value of a column's type, if comparing the two in that type gives what SQL's comparison gives.
 * Otherwise, and for NULL, undefined.
 */
export function exactDatum(value: Datum, from: DataType, column: DataType, context: Zoned): Datum | undefined {
  const common = comparisonType(column, from);
  if (!common || isNested(common) || !keepsOrder(column, common)) return undefined;
  const compared = tryCastDatum(value, from, common, context);
  if (compared === null || !fitsEngine(compared, column)) return undefined;
  if (isIdentityCast(column, common)) return compared;
  const narrowed = tryCastDatum(compared, common, column, context);
  const restored = castDatum(narrowed, column, common, context);
  return compareDatums(restored, compared) === 0 && !Number.isNaN(compared) ? narrowed : undefined;
}

/** Widening `from` to `to` never makes two values equal or changes their order. */
function keepsOrder(from: DataType, to: DataType): boolean {
  if (isText(from)) return isText(to);
  if (isFloating(to)) return isFloating(from) || (isInteger(from) && bitsOf(from) < (to.kind === 'FLOAT' ? 32 : 64));
  if (to.kind === 'DECIMAL') return to.scale >= asDecimal(from).scale;
  return !isTimestamp(to) || from.kind === to.kind;
}

/** False for a time outside the range of the engine's nanosecond timestamps, if the type needs those. */
export function fitsEngine(value: Datum, type: DataType): boolean {
  return !isTimestamp(type) || !holdsNanos(type) || Math.abs(Number(value)) < 9.22e18;
}
