// CAST in the engine's SQL.
import { mapBytes } from '../engine/byte-values.ts';
import { member } from '../engine/relation.ts';
import { engineType, holdsNanos, literal } from '../engine/sql-text.ts';
import {
  childTypes,
  type DataType,
  isBinary,
  isFloating,
  isNested,
  isText,
  isTimestamp,
  MAX_LENGTH,
  type TypeOf,
  typeName,
  types,
} from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { castDatum, castVariant, tryCastDatum } from './cast-datum.ts';
import { isIdentityCast } from './cast-rules.ts';
import type { ExpressionContext } from './context.ts';
import { alwaysFits, asDecimal, bitsOf, integerRange, MAX_PRECISION, wholeDigits, wrapIntegerSql } from './numbers.ts';
import { fallibleCall, scripted } from './scripted.ts';
import { share, transformList, unlessNull } from './share.ts';
import {
  MICROSECONDS,
  microsecondsSql,
  shiftZoneSql,
  type TimestampType,
  wallTimeSql,
  withPrecisionSql,
} from './timestamps.ts';

export interface CastContext extends ExpressionContext {
  /** `try` gives NULL where `cast` fails. */
  readonly mode: 'cast' | 'try';
}

/** CAST for a pair of types that `canCast` allows. `sql` and the result are operands, needing no parentheses. */
export function castSql(sql: string, from: DataType, to: DataType, context: CastContext): string {
  if (isIdentityCast(from, to)) return sql;
  if (from.kind === 'NULL') return literal(null, to);
  if (from.kind === 'VARIANT') return fromVariantSql(sql, to, context);
  if (to.kind === 'VARIANT') return inScript(sql, from, to, context);
  if (isText(to)) return fitTextSql(toTextSql(sql, from, context), from, to);
  if (isNested(to)) return castNestedSql(sql, from, to, context);
  if (isBinary(to)) {
    const plain = isText(from) && to.kind === 'VARBINARY' && from.length * 4 <= to.length;
    return plain || (isText(from) && to.length === MAX_LENGTH) ? `encode(${sql})` : inScript(sql, from, to, context);
  }
  if (isText(from)) return fromTextSql(sql, from, to, context);
  if (isTimestamp(from) || isTimestamp(to)) return castTemporalSql(sql, from, to, context);
  if (from.kind === 'BOOLEAN') return castSql(`CAST(${sql} AS TINYINT)`, types.tinyint, to, context);
  if (to.kind === 'BOOLEAN') return `(${sql} <> 0)`;
  return isFloating(from) ? castFloatingSql(sql, from, to, context) : castExactSql(sql, from, to);
}

/** The engine's own cast, for values that are known to fit. */
export function engineCast(sql: string, to: DataType): string {
  return `CAST(${sql} AS ${engineType(to)})`;
}

function inScript(sql: string, from: DataType, to: DataType, { mode, ...context }: CastContext): string {
  const cast = mode === 'try' ? tryCastDatum : castDatum;
  const zoned = { timeZone: context.timeZone };
  const evaluate = (value: Datum): Datum => cast(value, from, to, zoned);
  const fallible = mode === 'cast' && !isText(to) && !isBinary(to);
  return scripted(context, { key: mode, parameters: [from], returns: to, fallible, evaluate }, [sql]);
}

function fromVariantSql(sql: string, to: DataType, { mode, timeZone, ...context }: CastContext): string {
  const zoned = { timeZone };
  const name = context.function({
    key: JSON.stringify(['variant', mode, timeZone, typeName(to)]),
    parameters: [types.variant],
    returns: to,
    compute: ([variants]) =>
      mapBytes(variants!, (bytes, start, length) => castVariant(to, mode, zoned, bytes, start, length)),
  });
  return mode === 'cast' ? fallibleCall(`${name}(${sql})`) : `${name}(${sql})`;
}

/** `usual` converts the usual values in the engine and gives NULL for the others, which are left to JavaScript. */
function mostlyNative(
  sql: string,
  from: DataType,
  to: DataType,
  context: CastContext,
  usual: (value: string) => string,
): string {
  return share(
    [sql],
    (value) => `coalesce(${usual(value)}, ${unlessNull([value], inScript(value, from, to, context))})`,
  );
}

function fitTextSql(text: string, from: DataType, to: TypeOf<'CHAR' | 'VARCHAR'>): string {
  if (to.length === MAX_LENGTH || (isText(from) && isIdentityCast(from, to))) return text;
  return to.kind === 'CHAR' ? `rpad(${text}, ${to.length}, ' ')` : `left(${text}, ${to.length})`;
}

function toTextSql(sql: string, from: DataType, context: CastContext): string {
  switch (from.kind) {
    case 'CHAR':
    case 'VARCHAR':
      return sql;
    case 'BOOLEAN':
      return `upper(CAST(${sql} AS VARCHAR))`;
    case 'TINYINT':
    case 'SMALLINT':
    case 'INT':
    case 'BIGINT':
      return `CAST(${sql} AS VARCHAR)`;
    case 'DECIMAL':
      // Without a whole digit the engine prints '.5'.
      if (from.scale === MAX_PRECISION) return inScript(sql, from, types.string, context);
      return `CAST(${wholeDigits(from) > 0 ? sql : engineCast(sql, types.decimal(from.scale + 1, from.scale))} AS VARCHAR)`;
    case 'FLOAT':
    case 'DOUBLE':
      return mostlyNative(sql, from, types.string, context, (x) => {
        return `CASE WHEN abs(${x}) >= 0.0011 AND abs(${x}) < 1e7 OR ${x} = 0 THEN CAST(${x} AS VARCHAR) END`;
      });
    case 'BINARY':
    case 'VARBINARY':
      return inScript(sql, from, types.string, context);
    case 'DATE':
      return `strftime(${sql}, '%Y-%m-%d')`;
    case 'TIME':
      return `left(CAST(${sql} AS VARCHAR), 8)`;
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ': {
      const [fraction, digits] = from.precision === 0 ? ['', 0] : holdsNanos(from) ? ['.%n', 9] : ['.%f', 6];
      const text = `strftime(${wallTimeSql(sql, from, context)}, '%Y-%m-%d %H:%M:%S${fraction}')`;
      return digits === from.precision ? text : `left(${text}, ${from.precision - digits})`;
    }
    default:
      return inScript(sql, from, types.string, context);
  }
}

const DATE_SHAPE = '[1-9]\\d{3}-\\d\\d-\\d\\d';

/** The text that the engine reads as Flink does, if it reads it at all. */
function usualShape(type: DataType): string {
  if (isTimestamp(type)) {
    const fraction = type.precision === 0 ? '' : `(\\.\\d{1,${type.precision}})?`;
    return `${DATE_SHAPE}( [0-2]\\d:[0-5]\\d:[0-5]\\d${fraction})?`;
  }
  if (type.kind === 'DATE') return `${DATE_SHAPE}( .*)?`;
  if (type.kind === 'TIME') return '([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d';
  if (type.kind === 'BOOLEAN') return 'true|false|TRUE|FALSE|0|1';
  if (isFloating(type)) return '-?\\d+(\\.\\d+)?([eE]-?\\d\\d?)?';
  return type.kind === 'DECIMAL' && type.scale > 0 ? `-?\\d+(\\.\\d{1,${type.scale}})?` : '-?\\d+';
}

/** Flink reads a date from this part of a text, whatever follows. */
export const beforeSpaceSql = (text: string): string => `split_part(${text}, ' ', 1)`;

function fromTextSql(sql: string, from: DataType, to: DataType, context: CastContext): string {
  if (to.kind === 'TIMESTAMP_LTZ') {
    return shiftZoneSql(fromTextSql(sql, from, types.timestamp(to.precision), context), to, 'instant', context);
  }
  return mostlyNative(sql, from, to, context, (text) => {
    const read = to.kind === 'DATE' ? beforeSpaceSql(text) : text;
    return `CASE WHEN regexp_full_match(${text}, '${usualShape(to)}') THEN TRY_CAST(${read} AS ${engineType(to)}) END`;
  });
}

function castTemporalSql(sql: string, from: DataType, to: DataType, context: CastContext): string {
  if (!isTimestamp(from)) {
    const wall = from.kind === 'DATE' ? `CAST(${sql} AS TIMESTAMP)` : `(DATE '1970-01-01' + ${sql})`;
    return castTemporalSql(wall, { ...MICROSECONDS, precision: from.kind === 'DATE' ? 0 : 3 }, to, context);
  }
  if (isTimestamp(to)) {
    const resized = withPrecisionSql(sql, from, to);
    return from.kind === to.kind
      ? resized
      : shiftZoneSql(resized, to, to.kind === 'TIMESTAMP' ? 'wall' : 'instant', context);
  }
  const wall = wallTimeSql(sql, from, context);
  const millis: TimestampType = { ...from, precision: 3 };
  return engineCast(to.kind === 'DATE' ? microsecondsSql(wall, from) : withPrecisionSql(wall, from, millis), to);
}

function castFloatingSql(sql: string, from: DataType, to: DataType, context: CastContext): string {
  if (to.kind === 'DOUBLE') return engineCast(sql, to);
  if (to.kind === 'FLOAT') {
    return share([sql], (x) => `coalesce(TRY_CAST(${x} AS FLOAT), CAST(${x} * CAST('inf' AS DOUBLE) AS FLOAT))`);
  }
  if (to.kind === 'DECIMAL') {
    // Java rounds the digits that it would print, not the binary value.
    return mostlyNative(sql, from, to, context, (x) => {
      const digits = `CAST(CAST(${x} AS DOUBLE) AS VARCHAR)`;
      return `CASE WHEN abs(${x}) BETWEEN 1e-3 AND 1e15 OR ${x} = 0 THEN TRY_CAST(${digits} AS ${engineType(to)}) END`;
    });
  }
  const limited = bitsOf(to) === 64 ? to : types.int;
  const [min, max] = integerRange(limited);
  const whole = share([sql], (x) => {
    const limit = `CASE WHEN isnan(${x}) THEN 0 WHEN ${x} > 0 THEN ${max} WHEN ${x} < 0 THEN ${min} END`;
    return `coalesce(TRY_CAST(trunc(CAST(${x} AS DOUBLE)) AS ${engineType(limited)}), ${engineCast(limit, limited)})`;
  });
  return castSql(whole, limited, to, context);
}

function castExactSql(sql: string, from: DataType, to: DataType): string {
  if (isFloating(to))
    return engineCast(from.kind === 'DECIMAL' && to.kind === 'FLOAT' ? engineCast(sql, types.double) : sql, to);
  if (to.kind === 'DECIMAL') return `${alwaysFits(asDecimal(from), to) ? '' : 'TRY_'}${engineCast(sql, to)}`;
  if (from.kind !== 'DECIMAL') return bitsOf(from) <= bitsOf(to) ? engineCast(sql, to) : wrapIntegerSql(sql, to);
  const whole = from.scale === 0 ? sql : `trunc(${sql})`;
  if (wholeDigits(from) < asDecimal(to).precision) return engineCast(whole, to);
  return wrapIntegerSql(`CAST(${whole} AS ${wholeDigits(from) <= 18 ? 'BIGINT' : 'HUGEINT'})`, to);
}

function castNestedSql(sql: string, from: DataType, to: DataType, context: CastContext): string {
  const [sources, targets] = [childTypes(from), childTypes(to)];
  // One bad part makes the whole of a TRY_CAST NULL, and keys that change may become equal.
  const changesKeys = to.kind !== 'ARRAY' && to.kind !== 'ROW' && !isIdentityCast(sources[0]!, targets[0]!);
  if (context.mode === 'try' || changesKeys) return inScript(sql, from, to, context);
  return rebuildSql(sql, to, (part, i) => castSql(part(i), sources[i]!, targets[i]!, context));
}

/** A nested value of type `to`. Its part `i` is made by `convert`, which can reach each part of the old value. */
export function rebuildSql(
  sql: string,
  to: DataType,
  convert: (oldPart: (index: number) => string, index: number) => string,
): string {
  if (to.kind === 'ARRAY') return transformList(sql, (element) => convert(() => element, 0));
  if (to.kind === 'ROW') {
    return share([sql], (row) => {
      const fields = to.fields.map((_, i) => `${member(i)}: ${convert((old) => `(${row}).${member(old)}`, i)}`);
      return unlessNull([row], `{${fields.join(', ')}}`);
    });
  }
  const entries = transformList(`map_entries(${sql})`, (entry) => {
    const side = (index: number): string => `struct_extract(${entry}, '${index === 0 ? 'key' : 'value'}')`;
    return `{k: ${convert(side, 0)}, v: ${convert(side, 1)}}`;
  });
  return `map_from_entries(${entries})`;
}
