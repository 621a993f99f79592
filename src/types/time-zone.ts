import { LRUCache } from 'lru-cache';
import { invalid } from './errors.ts';
import { floorDivide, MILLIS_PER_DAY, NANOS_PER_MILLI } from './temporal.ts';

/** Offsets from UTC. All times and offsets are in milliseconds. */
export interface TimeZone {
  /** Set if the offset never changes. */
  readonly fixedOffset: number | undefined;
  offsetAt(instant: number): number;
}

const OFFSET_NAME = /^(?:UTC|GMT|UT|Z|(?:UTC|GMT|UT)?([+-])(\d\d?)(?::?([0-5]\d)(?::?([0-5]\d))?)?)$/;
const MAX_OFFSET = 18 * 3_600_000;
const LAST_DATE = 8.64e15;

/** The offset that `+08:00`, `GMT-3` or `Z` stands for. */
export function parseOffset(text: string): number | undefined {
  const match = OFFSET_NAME.exec(text);
  if (!match) return undefined;
  const size = ((Number(match[2] ?? 0) * 60 + Number(match[3] ?? 0)) * 60 + Number(match[4] ?? 0)) * 1000;
  if (size > MAX_OFFSET) return undefined;
  return match[1] === '-' ? 0 - size : size;
}

const zones = new LRUCache<string, { zone: TimeZone | undefined }>({
  max: 1000,
  memoMethod: (name) => ({ zone: loadZone(name) }),
});

export function findTimeZone(name: string): TimeZone | undefined {
  return zones.memo(name).zone;
}

/** The zone of that name; an error if there is none. */
export function checkTimeZone(name: string): TimeZone {
  const zone = findTimeZone(name);
  if (zone) return zone;
  throw invalid(`unknown time zone '${name}'; use a name such as 'Asia/Shanghai', or an offset such as 'GMT+08:00'`);
}

function loadZone(name: string): TimeZone | undefined {
  const fixedOffset = parseOffset(name);
  if (fixedOffset !== undefined) return { fixedOffset, offsetAt: () => fixedOffset };
  try {
    return regionZone(new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' }));
  } catch {
    return undefined;
  }
}

/** The offsets within one stretch of time, which is too short for two changes. */
interface Stretch {
  readonly before: number;
  readonly change: number;
  readonly after: number;
}

const STRETCH = 4 * MILLIS_PER_DAY;

function regionZone(format: Intl.DateTimeFormat): TimeZone {
  const lookUp = (instant: number): number => {
    const text = format.format(Math.max(-LAST_DATE, Math.min(instant, LAST_DATE)));
    return parseOffset(text.slice(text.indexOf('GMT')))!;
  };
  const survey = (index: number): Stretch => {
    let [low, high] = [index * STRETCH, (index + 1) * STRETCH];
    const [before, after] = [lookUp(low), lookUp(high)];
    while (before !== after && high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (lookUp(middle) === before) low = middle;
      else high = middle;
    }
    return { before, change: high, after };
  };
  // Intl takes microseconds for each answer.
  const stretches = new LRUCache<number, Stretch>({ maxSize: 20_000, sizeCalculation: () => 1, memoMethod: survey });
  return {
    fixedOffset: undefined,
    offsetAt(instant) {
      const index = Math.floor(instant / STRETCH);
      const stretch = stretches.peek(index) ?? stretches.memo(index);
      return instant < stretch.change ? stretch.before : stretch.after;
    },
  };
}

/** A time that the clocks skip has the earlier offset. One that they repeat has the offset that `repeated` names. */
export function offsetOfWallTime(zone: TimeZone, wall: number, repeated: 'earlier' | 'later' = 'earlier'): number {
  const earlier = zone.offsetAt(wall - MILLIS_PER_DAY);
  const later = zone.offsetAt(wall + MILLIS_PER_DAY);
  if (earlier === later || zone.offsetAt(wall - later) !== later) return earlier;
  return repeated === 'earlier' && zone.offsetAt(wall - earlier) === earlier ? earlier : later;
}

export const millisOf = (nanos: bigint): number => Number(floorDivide(nanos, NANOS_PER_MILLI));
export const nanosOf = (millis: number): bigint => BigInt(millis) * NANOS_PER_MILLI;

/** What the zone's clocks show at an instant, both in nanoseconds. */
export function toWallTime(instant: bigint, zone: TimeZone): bigint {
  return instant + nanosOf(zone.offsetAt(millisOf(instant)));
}

export function toInstant(wall: bigint, zone: TimeZone): bigint {
  return wall - nanosOf(offsetOfWallTime(zone, millisOf(wall)));
}

let machineZone: string | undefined;

/** Asking loads ICU, which is too slow for statements that need no zone. */
export function machineTimeZone(): string {
  machineZone ??= new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC';
  return machineZone;
}
