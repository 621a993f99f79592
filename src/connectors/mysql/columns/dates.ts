// MySQL's dates and times, from their fields into columns.

import type { PlainColumn } from '../../../files/spool/plain-column.ts';
import { invalid } from '../../../types/errors.ts';
import type { Cell } from './cell.ts';

type DateCell = Pick<Cell, 'nullable' | 'onEpoch'>;

const SECONDS_PER_DAY = 86_400;
const MONTH_LENGTHS = [0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
/** From 1 March of the year -400, which keeps every step positive, to 1970. */
const DAYS_TO_EPOCH = 865_565;

/** Days since 1970. Undefined if the month or the day is zero, which MySQL allows for "no date". */
export function daysOf(year: number, month: number, day: number, isKey = false): number | undefined {
  if (month === 0 || day === 0) {
    // All such dates become one, and so would their rows.
    if (!isKey || year + month + day === 0) return undefined;
    throw invalid(`the key ${dateText(year, month, day)} is not a day of the calendar; give its row another key`);
  }
  if (day > 28 || month > 12) requireDay(year, month, day);
  // Years that start in March have their leap day last.
  const years = year + (month > 2 ? 400 : 399);
  const daysInYear = (((153 * (month > 2 ? month - 3 : month + 9) + 2) / 5) | 0) + day - 1;
  return years * 365 + (years >> 2) - ((years / 100) | 0) + ((years / 400) | 0) + daysInYear - DAYS_TO_EPOCH;
}

function requireDay(year: number, month: number, day: number): void {
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  if (day <= (month === 2 && !leap ? 28 : (MONTH_LENGTHS[month] ?? 0))) return;
  throw invalid(`${dateText(year, month, day)} is not a day of the calendar`);
}

/** A zero date is NULL where the column allows that, and otherwise the start of 1970. */
export function putZeroDate(column: PlainColumn, row: number, nullable: boolean): void {
  if (nullable) column.nulls.push(row);
  else if (column.width === 4) column.int32(0);
  else column.halves(0, 0);
}

export function putDate(column: PlainColumn, row: number, cell: DateCell, days: number | undefined): void {
  if (!days) cell.onEpoch?.(days === undefined);
  if (days === undefined) putZeroDate(column, row, cell.nullable);
  else column.int32(days);
}

export function putDatetime(
  column: PlainColumn,
  row: number,
  cell: DateCell,
  days: number | undefined,
  seconds: number,
  micros: number,
): void {
  if (days === undefined || (days === 0 && seconds + micros === 0)) cell.onEpoch?.(days === undefined);
  if (days === undefined) putZeroDate(column, row, cell.nullable);
  else column.micros(days * SECONDS_PER_DAY + seconds, micros);
}

/** MySQL's TIME is a span of up to 838 hours either way. Paimon's is a time of day. */
export function putTime(column: PlainColumn, negative: boolean, seconds: number, micros: number): void {
  if (negative || seconds >= SECONDS_PER_DAY) {
    throw invalid(`${negative ? '-' : ''}${clockText(seconds)} is not a time of day, which is all that TIME can hold`);
  }
  column.micros(seconds, micros);
}

/** The seconds in the bit fields that the server packs a clock into. */
export function clockSeconds(packed: number): number {
  return (packed >> 12) * 3600 + ((packed >> 6) & 63) * 60 + (packed & 63);
}

export const padded = (value: number, digits: number): string => String(value).padStart(digits, '0');

export function dateText(year: number, month: number, day: number): string {
  return `${padded(year, 4)}-${padded(month, 2)}-${padded(day, 2)}`;
}

export function clockText(seconds: number): string {
  return [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60]
    .map((part) => padded(part, 2))
    .join(':');
}
