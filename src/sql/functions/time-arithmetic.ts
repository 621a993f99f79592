// Moving dates and times by intervals, and measuring between them.
import { addMonths, floorMod } from '../../expr/calendar.ts';
import { castSql } from '../../expr/cast.ts';
import { floorModSql, wrapIntegerSql } from '../../expr/numbers.ts';
import { share } from '../../expr/share.ts';
import {
  addMillisSql,
  epochMillisSql,
  MICROSECONDS,
  microsecondsSql,
  type TimestampType,
} from '../../expr/timestamps.ts';
import { type DataType, isInterval, isTimestamp, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { MILLIS_PER_DAY } from '../../types/temporal.ts';
import { millisOf, nanosOf } from '../../types/time-zone.ts';
import type { ScalarCall } from './call.ts';
import {
  ANY,
  BIGINT,
  type Invocation,
  keyword,
  mismatch,
  only,
  parameterTypes,
  type ScalarFunction,
  sharedType,
  translate,
} from './definition.ts';

const MONTHS_IN = { YEAR: 12, QUARTER: 3, MONTH: 1 } as const;
export const MILLIS_IN = {
  WEEK: 7 * MILLIS_PER_DAY,
  DAY: MILLIS_PER_DAY,
  HOUR: 3_600_000,
  MINUTE: 60_000,
  SECOND: 1000,
  MILLISECOND: 1,
} as const;

export const isTimePoint = (type: DataType): boolean =>
  isTimestamp(type) || type.kind === 'DATE' || type.kind === 'TIME';
export const TIME_POINT = only(isTimePoint);

/** About the farthest from 1970 that the engine's timestamps reach. */
const MAX_YEARS = 250_000;

function shift(time: Datum, type: DataType, amount: number, inMonths: boolean): Datum {
  if (Math.abs(amount) > MAX_YEARS * (inMonths ? 12 : 365 * MILLIS_PER_DAY)) throw invalid('the interval is too long');
  if (type.kind === 'TIME') return inMonths ? time : floorMod((time as number) + amount, MILLIS_PER_DAY);
  if (type.kind === 'DATE')
    return inMonths ? addMonths(time as number, amount) : (time as number) + Math.trunc(amount / MILLIS_PER_DAY);
  const days = Math.floor(millisOf(time as bigint) / MILLIS_PER_DAY);
  return (time as bigint) + nanosOf(inMonths ? (addMonths(days, amount) - days) * MILLIS_PER_DAY : amount);
}

function shiftSql(time: string, type: DataType, amount: string, inMonths: boolean): string {
  const months = `to_months(CAST(${amount} AS INTEGER))`;
  if (type.kind === 'DATE')
    return inMonths
      ? `CAST(${time} + ${months} AS DATE)`
      : `(${time} + CAST(${amount} // ${MILLIS_PER_DAY} AS INTEGER))`;
  if (!isTimestamp(type))
    return `(${time} + to_microseconds(${inMonths ? `${amount} * 0` : `${amount} % ${MILLIS_PER_DAY} * 1000`}))`;
  if (!inMonths) return addMillisSql(time, type, amount);
  if (type.precision <= 6) return `(${time} + ${months})`;
  const coarse = microsecondsSql(time, type);
  return addMillisSql(time, type, `epoch_ms(${coarse} + ${months}) - epoch_ms(${coarse})`);
}

/** `time + interval`, `interval + time` or `time - interval`. */
export function shiftTime(operator: '+' | '-', call: Invocation): ScalarCall {
  const at = isInterval(call.args[0]!.type) ? 1 : 0;
  const [type, interval] = [call.args[at]!.type, call.args[1 - at]!.type];
  if (!isTimePoint(type) || (at === 1 && operator === '-')) throw mismatch(call);
  const inMonths = interval.kind === 'INTERVAL_MONTHS';
  const direction = operator === '+' ? 1 : -1;
  return translate(
    call,
    call.args.map((arg) => arg.type),
    {
      returns: type,
      evaluate: (...values: Datum[]) => shift(values[at]!, type, direction * Number(values[1 - at]), inMonths),
      sql: (args) => shiftSql(args[at]!, type, `(${operator}${args[1 - at]})`, inMonths),
    },
  );
}

const UNITS = [...Object.keys(MONTHS_IN), ...Object.keys(MILLIS_IN)];

/** The unit that the call's first argument names, as a number of months or of milliseconds. */
function unitOf(call: Invocation): { inMonths: boolean; size: number } {
  const unit = keyword(call, 0, UNITS);
  const sizes: Record<string, number> = { ...MONTHS_IN, ...MILLIS_IN };
  return { inMonths: unit in MONTHS_IN, size: sizes[unit]! };
}

function timestampAdd(call: Invocation): ScalarCall {
  const parameters = parameterTypes(call, { takes: [ANY, BIGINT, TIME_POINT] });
  const { inMonths, size } = unitOf(call);
  let type = parameters[2]!;
  if (type.kind === 'DATE' && !inMonths && size < MILLIS_PER_DAY) type = types.timestamp(6);
  if (isTimestamp(type) && size === 1 && !inMonths) type = { ...type, precision: Math.max(type.precision, 3) };
  return translate(call, [parameters[0]!, types.bigint, type], {
    returns: type,
    evaluate: (_: string, count: bigint, time: Datum) => shift(time, type, Number(count) * size, inMonths),
    sql: ([, count, time]) => shiftSql(time!, type, `(${count} * ${size})`, inMonths),
  });
}

function timestampDiff(call: Invocation): ScalarCall {
  const parameters = parameterTypes(call, { takes: [ANY, TIME_POINT, TIME_POINT] });
  const { inMonths, size } = unitOf(call);
  const [, first, second] = parameters as [DataType, DataType, DataType];
  if ((first.kind === 'TIMESTAMP_LTZ') !== (second.kind === 'TIMESTAMP_LTZ')) throw mismatch(call);
  const millisSql = (sql: string, type: DataType): string => {
    if (isTimestamp(type)) return epochMillisSql(sql, type);
    return epochMillisSql(castSql(sql, type, MICROSECONDS, { ...call.context, mode: 'cast' }), {
      ...MICROSECONDS,
      precision: 3,
    } as TimestampType);
  };
  return translate(call, parameters, {
    returns: types.int,
    sql([, from, to]) {
      const ends = [millisSql(from!, first), millisSql(to!, second)];
      return wrapIntegerSql(
        `(${inMonths ? share(ends, monthsBetweenSql) : `(${ends[1]} - ${ends[0]})`} // ${size})`,
        types.int,
      );
    },
  });
}

/** Whole months between the dates, less one if that lands on the last date at a later time of day. */
function monthsBetweenSql(fromMillis: string, toMillis: string): string {
  const dates = [fromMillis, toMillis].map((millis) => `CAST(make_timestamp_ms(${millis}) AS DATE)`);
  const earlierInDay = `(${floorModSql(toMillis, MILLIS_PER_DAY)} < ${floorModSql(fromMillis, MILLIS_PER_DAY)})`;
  const forward = (from: string, to: string): string => {
    const months = `date_diff('month', ${from}, ${to})`;
    return `(${months} - CAST(${from} + to_months(${months}) > ${to} AS INTEGER))`;
  };
  return share([...dates, earlierInDay], (from, to, earlier) => {
    const whole = `CASE WHEN ${from} <= ${to} THEN ${forward(from, to)} ELSE -${forward(to, from)} END`;
    return share([whole, from, to, earlier], (months, start, end, short) => {
      return `(${months} - CAST(${short} AND ${start} + to_months(${months}) = ${end} AS INTEGER))`;
    });
  });
}

function overlaps(call: Invocation): ScalarCall {
  const end = only((type) => isTimePoint(type) || isInterval(type));
  const given = parameterTypes(call, { takes: [TIME_POINT, end, TIME_POINT, end] });
  const type = sharedType(
    call,
    call.args.filter((arg) => !isInterval(arg.type)),
  );
  return translate(
    call,
    given.map((part) => (isInterval(part) ? part : type)),
    {
      returns: types.boolean,
      sql(args) {
        const [first, second] = [0, 2].map((at) => {
          const [start, length] = [args[at]!, given[at + 1]!];
          const finish = isInterval(length)
            ? shiftSql(start, type, args[at + 1]!, length.kind === 'INTERVAL_MONTHS')
            : args[at + 1]!;
          const ordered = (low: string, high: string): string =>
            `CASE WHEN ${start} <= ${finish} THEN ${low} ELSE ${high} END`;
          return { low: ordered(start, finish), high: ordered(finish, start) };
        });
        return `(${first!.high} >= ${second!.low} AND ${second!.high} >= ${first!.low})`;
      },
    },
  );
}

export const TIME_ARITHMETIC: readonly ScalarFunction[] = [
  {
    syntax: 'TIMESTAMPADD(unit, count, time)',
    description: 'Adds `count` of a unit from MILLISECOND to YEAR. A day that the new month lacks becomes its last.',
    resolve: timestampAdd,
  },
  {
    syntax: 'TIMESTAMPDIFF(unit, from, to)',
    description: 'The number of whole units from one date or timestamp to another, as an INT.',
    resolve: timestampDiff,
  },
  {
    syntax: '(start1, end1) OVERLAPS (start2, end2)',
    names: ['OVERLAPS'],
    description: 'Whether two periods share a moment, their ends included. An end may be given as an interval.',
    resolve: overlaps,
  },
];
