// ORC holds a timestamp as seconds since 2015 began in the writer's zone, and nanoseconds without their trailing zeros.
import { unsupported } from '../../types/errors.ts';
import { MILLIS_PER_DAY } from '../../types/temporal.ts';
import { findTimeZone, offsetOfWallTime, type TimeZone } from '../../types/time-zone.ts';
import { numberAt, setNumber, WORD } from './words.ts';

/** In Lochan's files, the zone by which their TIMESTAMP_LTZ values are shifted. */
export const INSTANT_ZONE_KEY = 'lochan.timestamp-ltz.zone';

const EPOCH = Date.UTC(2015, 0, 1) / 1000;
const NANOS_PER_SECOND = 1e9;
const NANOS_PER_MILLI = 1e6;
/** By the three bits that count the zeros. */
const ZERO_FACTORS = [1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];
const FIRST_RULE = Date.UTC(1900, 0, 1);

/** How a column's stored seconds become the values of the table. */
export interface Clock {
  /** The instant from which they count, in seconds. */
  readonly epoch: number;
  /** A value is what this zone's clocks show at the stored instant. */
  readonly zone: TimeZone;
}

/** The epoch of ORC's type for instants is the same in every zone. */
export function clockOf(zoneName: string, kind: 'timestamp' | 'instant'): Clock {
  const zone = javaZone(zoneName);
  return { zone, epoch: kind === 'instant' ? EPOCH : EPOCH - offsetOfWallTime(zone, EPOCH * 1000) / 1000 };
}

/** The zones of `java.util` know no history before 1900, and take today's standard time for it. */
function javaZone(name: string): TimeZone {
  const zone = findTimeZone(name);
  if (!zone) throw unsupported(`an ORC file that was written in the unknown time zone '${name}'`);
  if (zone.fixedOffset !== undefined) return zone;
  const standard = Math.min(...[0, 6].map((month) => zone.offsetAt(Date.UTC(2100, month, 1))));
  return { fixedOffset: undefined, offsetAt: (instant) => (instant < FIRST_RULE ? standard : zone.offsetAt(instant)) };
}

/** All three arrays hold pairs of words. The result counts units of `tickNanos`, and replaces `seconds`. */
export function decodeTimestamps(seconds: Int32Array, nanos: Int32Array, clock: Clock, tickNanos: number): Int32Array {
  const { epoch, zone } = clock;
  const ticksPerSecond = NANOS_PER_SECOND / tickNanos;
  for (let i = 0; 2 * i < seconds.length; i++) {
    const stored = nanos[2 * i]!;
    let fraction = Math.imul((stored >>> 3) | (nanos[2 * i + 1]! << 29), ZERO_FACTORS[stored & 7]!);
    let second = numberAt(seconds, i) + epoch;
    // Before 1970, Java rounds the seconds towards zero, though only by the milliseconds.
    if (second < 0 && fraction >= NANOS_PER_MILLI) second--;
    const marked = fraction >= NANOS_PER_SECOND;
    if (marked || fraction < 0) {
      const carried = Math.floor(fraction / NANOS_PER_SECOND);
      second += carried;
      fraction -= carried * NANOS_PER_SECOND;
    }
    second += (zone.fixedOffset ?? zone.offsetAt(second * 1000 - (marked ? MILLIS_PER_DAY : 0))) / 1000;
    const ticks = (fraction / tickNanos) | 0;
    // The low word is exact by wrapping, and tells which way the rounded whole was off.
    const low = (Math.imul(second, ticksPerSecond) + ticks) >>> 0;
    const high = Math.round((second * ticksPerSecond + ticks - low) / WORD);
    if (high !== (high | 0)) throw outOfRange(tickNanos);
    seconds[2 * i] = low;
    seconds[2 * i + 1] = high;
  }
  return seconds;
}

function outOfRange(tickNanos: number): Error {
  if (tickNanos > 1) return new Error('a timestamp lies beyond any calendar');
  return unsupported('a timestamp with nanoseconds outside the years 1678 to 2261');
}

/**
 * Gives pairs of words. Java's encoding cannot hold a fraction of the last second of 1969, nor a time that the zone's
 * clocks skip. Such a value gets a fraction below 0 or of over a second, which Java reads no worse than its own.
 */
export function encodeTimestamps(
  ticks: Int32Array,
  { epoch, zone }: Clock,
  tickNanos: number,
): { seconds: Int32Array; nanos: Int32Array } {
  const ticksPerSecond = NANOS_PER_SECOND / tickNanos;
  const seconds = new Int32Array(ticks.length);
  const nanos = new Int32Array(ticks.length);
  for (let i = 0; 2 * i < ticks.length; i++) {
    let second = Math.floor(numberAt(ticks, i) / ticksPerSecond);
    let rest = (ticks[2 * i]! - Math.imul(second, ticksPerSecond)) | 0;
    const carried = rest < 0 ? -1 : rest >= ticksPerSecond ? 1 : 0;
    second += carried;
    rest -= carried * ticksPerSecond;

    let fraction = rest * tickNanos;
    const offset = zone.fixedOffset ?? offsetOfWallTime(zone, second * 1000);
    second -= offset / 1000;
    const skipped = zone.fixedOffset === undefined && zone.offsetAt(second * 1000) !== offset;
    const inLastSecond = second === -1 && fraction >= NANOS_PER_MILLI;
    if (inLastSecond && fraction % NANOS_PER_MILLI === 0) {
      second = 0;
      fraction -= NANOS_PER_SECOND;
    } else if (inLastSecond || skipped) {
      if (second > 0) second--;
      fraction += NANOS_PER_SECOND;
    } else if (second < 0 && fraction >= NANOS_PER_MILLI) second++;
    setNumber(seconds, i, second - epoch);

    let digits = fraction | 0;
    let zeros = 0;
    if (digits !== 0 && digits % 100 === 0) {
      digits = (digits / 100) | 0;
      for (zeros = 1; zeros < 7 && digits % 10 === 0; zeros++) digits = (digits / 10) | 0;
    }
    nanos[2 * i] = (digits << 3) | zeros;
    nanos[2 * i + 1] = digits >> 29;
  }
  return { seconds, nanos };
}
