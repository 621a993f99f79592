// Paimon keeps some times without a zone and compares them with the clock of the machine it runs on.
// A wall-clock time is held as the milliseconds since 1970 that it would be in UTC.

import type { OptionType } from '../../types/options.ts';
import { parseTimestamp } from '../../types/temporal.ts';
import { millisOf } from '../../types/time-zone.ts';

const offsetAt = (instant: number): number => -60_000 * new Date(instant).getTimezoneOffset();

export function wallClockAt(instant: number): number {
  return instant + offsetAt(instant);
}

export function instantOf(wallClock: number): number {
  return wallClock - offsetAt(wallClock - offsetAt(wallClock));
}

/** A time on this machine's clock, read as the instant in milliseconds. */
export const localTime: OptionType<number> = {
  expected: "a time such as '2025-01-31 23:59:00'",
  parse(text) {
    const nanos = parseTimestamp(text.trim());
    return nanos === undefined ? undefined : instantOf(millisOf(nanos));
  },
};
