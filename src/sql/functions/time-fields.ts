// The current time, and the fields of a time.
import { holdsNanos } from '../../engine/sql-text.ts';
import { castDatum } from '../../expr/cast-datum.ts';
import { floorModSql } from '../../expr/numbers.ts';
import { share } from '../../expr/share.ts';
import {
  addMillisSql,
  epochMillisSql,
  MICROSECONDS,
  microsecondsSql,
  ticksSql,
  wallTimeSql,
  withPrecisionSql,
} from '../../expr/timestamps.ts';
import { bareTypeName, type DataType, isInterval, isTimestamp, types, withNullable } from '../../types/data-type.ts';
import { invalid, type LochanError } from '../../types/errors.ts';
import { MILLIS_PER_DAY } from '../../types/temporal.ts';
import { nanosOf } from '../../types/time-zone.ts';
import type { ScalarCall } from './call.ts';
import {
  ANY,
  type Invocation,
  keyword,
  only,
  parameterTypes,
  type ScalarFunction,
  timeCall,
  translate,
} from './definition.ts';
import { isTimePoint, MILLIS_IN, TIME_POINT } from './time-arithmetic.ts';

function now(syntax: string, description: string, type: DataType): ScalarFunction {
  const resolve = (call: Invocation): ScalarCall => {
    parameterTypes(call, { takes: [] });
    return timeCall(call.context, withNullable(type, false), (millis) =>
      castDatum(nanosOf(millis), types.timestampLtz(3), type, call.context),
    );
  };
  return { syntax, description, resolve };
}

/** The engine's functions for the fields of a date. */
const DATE_FIELDS: Readonly<Record<string, string>> = {
  MILLENNIUM: 'millennium',
  CENTURY: 'century',
  DECADE: 'decade',
  YEAR: 'year',
  ISOYEAR: 'isoyear',
  QUARTER: 'quarter',
  MONTH: 'month',
  WEEK: 'week',
  DAY: 'day',
  DOY: 'dayofyear',
  DOW: '1 + dayofweek',
  ISODOW: 'isodow',
};

/** The nanoseconds in each field of the clock, and in the field above it. */
const CLOCK_FIELDS: Readonly<Record<string, readonly [size: number, period: number]>> = {
  HOUR: [3.6e12, 8.64e13],
  MINUTE: [6e10, 3.6e12],
  SECOND: [1e9, 6e10],
  MILLISECOND: [1e6, 1e9],
  MICROSECOND: [1e3, 1e9],
  NANOSECOND: [1, 1e9],
};

const FIELDS = [...Object.keys(DATE_FIELDS), ...Object.keys(CLOCK_FIELDS), 'EPOCH'];

const lacks = (type: DataType, unit: string): LochanError => invalid(`${bareTypeName(type)} has no ${unit}`);

function intervalFieldSql(unit: string, type: DataType): (count: string) => string {
  const clock = CLOCK_FIELDS[unit];
  if (type.kind === 'INTERVAL_MILLIS') {
    if (unit === 'DAY') return (millis) => `${millis} // ${MILLIS_PER_DAY}`;
    if (clock) return (millis) => `${millis} % ${clock[1] / 1e6} * 1000000 // ${clock[0]}`;
    throw lacks(type, unit);
  }
  if (unit === 'MONTH') return (months) => `${months} % 12`;
  if (unit === 'QUARTER') return (months) => `(${months} % 12 - 1) // 3 + 1`;
  const size = { YEAR: 12, DECADE: 120, CENTURY: 1200, MILLENNIUM: 12_000 }[unit];
  if (!size) throw lacks(type, unit);
  return (months) => `${months} // ${size}`;
}

function fieldSql(unit: string, type: DataType, call: Invocation): (time: string) => string {
  if (isInterval(type)) return intervalFieldSql(unit, type);
  const wall = (time: string): string => (isTimestamp(type) ? wallTimeSql(time, type, call.context) : time);
  const coarseWall = (time: string): string => (isTimestamp(type) ? microsecondsSql(wall(time), type) : time);
  const clock = CLOCK_FIELDS[unit];
  if (clock) {
    if (type.kind === 'DATE') return (date) => `epoch_us(${date}) & 0`;
    if (clock[0] >= 1e9) return (time) => `${unit}(${coarseWall(time)})`;
    const tick = isTimestamp(type) && holdsNanos(type) ? 1 : 1000;
    const ticks = (time: string): string => ticksSql(wall(time), isTimestamp(type) ? type : MICROSECONDS);
    return (time) => `${floorModSql(ticks(time), clock[1] / tick)} * ${tick} // ${clock[0]}`;
  }
  if (type.kind === 'TIME') throw lacks(type, unit);
  if (unit === 'EPOCH')
    return (time) => `${epochMillisSql(wall(time), isTimestamp(type) ? type : MICROSECONDS)} // 1000`;
  return (time) => `${DATE_FIELDS[unit]}(${coarseWall(time)})`;
}

/** The field of the call's last argument. */
function extract(call: Invocation, unit: string, leading: 0 | 1): ScalarCall {
  const source = only((type) => isTimePoint(type) || isInterval(type));
  const parameters = parameterTypes(call, { takes: leading ? [ANY, source] : [source] });
  const field = fieldSql(unit, parameters[leading]!, call);
  return translate(call, parameters, {
    returns: types.bigint,
    sql: (args) => `CAST(${field(args[leading]!)} AS BIGINT)`,
  });
}

function shorthand(name: string, unit: string, description: string): ScalarFunction {
  return { syntax: `${name}(time)`, description, resolve: (call) => extract(call, unit, 0) };
}

const MONTHS_IN_PERIOD: Readonly<Record<string, number>> = {
  MILLENNIUM: 12_000,
  CENTURY: 1200,
  DECADE: 120,
  YEAR: 12,
  QUARTER: 3,
  MONTH: 1,
};

/** Flink's weeks start on Sunday here, and its centuries with the year 1. */
function roundDateSql(date: string, unit: string, up: boolean): string {
  if (unit === 'WEEK')
    return `(${date} ${up ? `+ CAST((7 - dayofweek(${date})) % 7` : `- CAST(dayofweek(${date})`} AS INTEGER))`;
  const months = MONTHS_IN_PERIOD[unit]!;
  const years = months / 12;
  const start =
    years > 10
      ? `make_date((year(${date}) - 1) // ${years} * ${years} + 1, 1, 1)`
      : `CAST(date_trunc('${unit}', ${date}) AS DATE)`;
  if (!up) return start;
  const next = `CAST(${start} + to_months(${months}) AS DATE)`;
  if (years > 1) return next;
  return `CASE WHEN ${unit === 'MONTH' ? 'day' : 'dayofyear'}(${date}) = 1 THEN ${date} ELSE ${next} END`;
}

/** FLOOR or CEIL of a time to a unit. */
export function roundTime(call: Invocation, up: boolean): ScalarCall {
  const parameters = parameterTypes(call, { takes: [TIME_POINT, ANY] });
  const type = parameters[0]!;
  const unit = keyword(call, 1, [...Object.keys(MONTHS_IN_PERIOD), ...Object.keys(MILLIS_IN)]);
  const size = unit === 'WEEK' ? undefined : (MILLIS_IN as Record<string, number>)[unit];
  if (type.kind === 'TIME' && (size ?? MILLIS_PER_DAY) >= MILLIS_PER_DAY) throw lacks(type, unit);
  /** The signed distance from a count of milliseconds to the multiple of `size` that it rounds to. */
  const distance = (millis: string): string =>
    up ? floorModSql(`(-${millis})`, size!) : `-${floorModSql(millis, size!)}`;
  return translate(call, parameters, {
    returns: type,
    sql([time = '']) {
      if (type.kind === 'DATE')
        return size === undefined ? roundDateSql(time, unit, up) : unit === 'DAY' && up ? `(${time} + 1)` : time;
      if (!isTimestamp(type)) return `(${time} + to_milliseconds(${distance(`(epoch_us(${time}) // 1000)`)}))`;
      const coarse = { ...type, precision: Math.min(type.precision, 3) };
      const truncated = withPrecisionSql(time, type, coarse);
      const rounded = share([truncated, wallTimeSql(truncated, coarse, call.context), time], (instant, wall, exact) => {
        const millis = epochMillisSql(wall, coarse);
        if (size === 1 && up)
          return addMillisSql(instant, coarse, `${exact} > ${withPrecisionSql(instant, coarse, type)}`);
        const move =
          size === undefined
            ? `epoch_ms(${roundDateSql(`CAST(${wall} AS DATE)`, unit, up)}) - ${millis}`
            : distance(millis);
        return addMillisSql(instant, coarse, move);
      });
      return withPrecisionSql(rounded, coarse, type);
    },
  });
}

export const TIME_FIELDS: readonly ScalarFunction[] = [
  now('CURRENT_DATE', "The date in the session's zone when the statement began.", types.date),
  {
    ...now('CURRENT_TIME, LOCALTIME', "The time of day in the session's zone when the statement began.", types.time(0)),
    names: ['CURRENT_TIME', 'LOCALTIME'],
  },
  now('LOCALTIMESTAMP', "The TIMESTAMP(3) in the session's zone when the statement began.", types.timestamp(3)),
  now('CURRENT_TIMESTAMP', 'The instant when the statement began, a TIMESTAMP_LTZ(3).', types.timestampLtz(3)),
  now('NOW(), CURRENT_ROW_TIMESTAMP(), PROCTIME()', 'The same as CURRENT_TIMESTAMP.', types.timestampLtz(3)),
  {
    syntax: 'EXTRACT(field FROM time)',
    description: `A field of a date, time, timestamp or interval: ${FIELDS.join(', ')}.`,
    resolve: (call) => extract(call, keyword(call, 0, FIELDS), 1),
  },
  shorthand('YEAR', 'YEAR', 'The year.'),
  shorthand('QUARTER', 'QUARTER', 'The quarter, from 1 to 4.'),
  shorthand('MONTH', 'MONTH', 'The month, from 1 to 12.'),
  shorthand('WEEK', 'WEEK', 'The ISO week, from 1 to 53.'),
  shorthand('DAYOFYEAR', 'DOY', 'The day of the year, from 1.'),
  shorthand('DAYOFMONTH', 'DAY', 'The day of the month, from 1.'),
  shorthand('DAYOFWEEK', 'DOW', 'The day of the week, from 1 for Sunday to 7.'),
  shorthand('HOUR', 'HOUR', 'The hour, from 0 to 23.'),
  shorthand('MINUTE', 'MINUTE', 'The minute.'),
  shorthand('SECOND', 'SECOND', 'The whole second.'),
];
