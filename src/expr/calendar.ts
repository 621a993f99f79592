// The proleptic Gregorian calendar, over days since 1970. Months count from 1.
import { MILLIS_PER_DAY } from '../types/temporal.ts';

const DAYS_PER_400_YEARS = 146_097;

/** A month or day outside its range carries over. */
export function dayNumber(year: number, month: number, day: number): number {
  // Date.UTC reads the years 0 to 99 as 1900 to 1999, so count from a cycle that it reads plainly.
  const cycles = Math.floor(year / 400) - 5;
  return Date.UTC(year - cycles * 400, month - 1, day) / MILLIS_PER_DAY + cycles * DAYS_PER_400_YEARS;
}

export function daysInMonth(year: number, month: number): number {
  return dayNumber(year, month + 1, 1) - dayNumber(year, month, 1);
}

export function civilDate(days: number): [year: number, month: number, day: number] {
  const cycles = Math.floor(days / DAYS_PER_400_YEARS);
  const date = new Date((days - cycles * DAYS_PER_400_YEARS) * MILLIS_PER_DAY);
  return [date.getUTCFullYear() + cycles * 400, date.getUTCMonth() + 1, date.getUTCDate()];
}

export function floorMod(value: number, divisor: number): number {
  return ((value % divisor) + divisor) % divisor;
}

/** 0 for Sunday. */
export function weekday(days: number): number {
  return floorMod(days + 4, 7);
}

/** A day that the new month lacks becomes its last. */
export function addMonths(days: number, months: number): number {
  const [year, month, day] = civilDate(days);
  return dayNumber(year, month + months, Math.min(day, daysInMonth(year, month + months)));
}
