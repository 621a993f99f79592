// Timestamps in the engine's SQL. Its own conversions round to nearest, and drop nanoseconds, where Flink's do neither.
import { holdsNanos } from '../engine/sql-text.ts';
import { type TypeOf, types } from '../types/data-type.ts';
import { checkTimeZone, offsetOfWallTime } from '../types/time-zone.ts';
import type { ExpressionContext } from './context.ts';
import { floorModSql } from './numbers.ts';
import { share } from './share.ts';

export type TimestampType = TypeOf<'TIMESTAMP' | 'TIMESTAMP_LTZ'>;

export const MICROSECONDS = types.timestamp(6) as TimestampType;

/** The count of microseconds or nanoseconds that the engine holds. */
export function ticksSql(sql: string, type: TimestampType): string {
  return `${holdsNanos(type) ? 'epoch_ns' : 'epoch_us'}(${sql})`;
}

function fromTicksSql(ticks: string, type: TimestampType): string {
  return `${holdsNanos(type) ? 'make_timestamp_ns' : 'make_timestamp'}(${ticks})`;
}

function floorTicksSql(sql: string, type: TimestampType, unit: number): string {
  return share([ticksSql(sql, type)], (ticks) => `(${ticks} - ${floorModSql(ticks, unit)})`);
}

/** Changes the precision, dropping the digits that `to` lacks. */
export function withPrecisionSql(sql: string, from: TimestampType, to: TimestampType): string {
  if (to.precision >= from.precision) return holdsNanos(to) === holdsNanos(from) ? sql : `CAST(${sql} AS TIMESTAMP_NS)`;
  const ticks = floorTicksSql(sql, from, 10 ** ((holdsNanos(from) ? 9 : 6) - to.precision));
  return fromTicksSql(holdsNanos(from) === holdsNanos(to) ? ticks : `${ticks} // 1000`, to);
}

/** As the engine's plain TIMESTAMP, which its date functions take. */
export function microsecondsSql(sql: string, type: TimestampType): string {
  return withPrecisionSql(sql, type, MICROSECONDS);
}

/** Milliseconds since 1970, rounded down. */
export function epochMillisSql(sql: string, type: TimestampType): string {
  if (type.precision <= 3) return `(epoch_us(${sql}) // 1000)`;
  const unit = holdsNanos(type) ? 1e6 : 1e3;
  return `(${floorTicksSql(sql, type, unit)} // ${unit})`;
}

export function addMillisSql(sql: string, type: TimestampType, millis: string): string {
  return fromTicksSql(`${ticksSql(sql, type)} + CAST(${millis} AS BIGINT) * ${holdsNanos(type) ? 1e6 : 1e3}`, type);
}

/** Moves an instant to what the session's clocks show, or such a wall time to its instant. */
export function shiftZoneSql(
  sql: string,
  type: TimestampType,
  to: 'wall' | 'instant',
  context: ExpressionContext,
): string {
  const zone = checkTimeZone(context.timeZone);
  const shiftAt = (millis: number): number => (to === 'wall' ? zone.offsetAt(millis) : -offsetOfWallTime(zone, millis));
  if (zone.fixedOffset !== undefined) return zone.fixedOffset === 0 ? sql : addMillisSql(sql, type, `${shiftAt(0)}`);
  // The engine's own zones resolve a repeated hour the other way.
  const shift = context.function({
    key: `shift to ${to} in ${context.timeZone}`,
    parameters: [types.double],
    returns: types.int,
    compute([times], length) {
      const millis = times!.view(Float64Array);
      const shifts = new Int32Array(length);
      for (let row = 0; row < length; row++) if (!times!.isNull(row)) shifts[row] = shiftAt(millis[row]!);
      return shifts;
    },
  });
  return share([sql], (time) => addMillisSql(time, type, `${shift}(CAST(${epochMillisSql(time, type)} AS DOUBLE))`));
}

/** A timestamp of either kind as the session's clocks show it. */
export function wallTimeSql(sql: string, type: TimestampType, context: ExpressionContext): string {
  return type.kind === 'TIMESTAMP' ? sql : shiftZoneSql(sql, type, 'wall', context);
}
