export const MILLIS_PER_DAY = 86_400_000;
export const NANOS_PER_MILLI = 1_000_000n;
const NANOS_PER_SECOND = 1_000_000_000n;

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  return dividend % divisor < 0n ? quotient - 1n : quotient;
}

const twoDigits = (value: number): string => (value < 10 ? `0${value}` : `${value}`);

/** `2024-02-29`. */
export function formatDate(days: number): string {
  const date = new Date(days * MILLIS_PER_DAY);
  const year = date.getUTCFullYear();
  const yearText = (year < 0 ? '-' : '') + String(Math.abs(year)).padStart(4, '0');
  return `${yearText}-${twoDigits(date.getUTCMonth() + 1)}-${twoDigits(date.getUTCDate())}`;
}

/** `12:34:56.5`. The fraction has `digits` digits or, without that argument, no trailing zeros. */
export function formatTime(millis: number, digits?: number): string {
  return clockText(Math.floor(millis / 1000)) + fractionText((millis % 1000) * 1e6, digits);
}

/** `2024-02-29 12:34:56.5`, with the fraction as in `formatTime`. */
export function formatTimestamp(nanos: bigint, digits?: number): string {
  const wholeSeconds = floorDivide(nanos, NANOS_PER_SECOND);
  const seconds = Number(wholeSeconds);
  const days = Math.floor(seconds / 86_400);
  const fraction = fractionText(Number(nanos - wholeSeconds * NANOS_PER_SECOND), digits);
  return `${formatDate(days)} ${clockText(seconds - days * 86_400)}${fraction}`;
}

function clockText(seconds: number): string {
  return `${twoDigits(Math.floor(seconds / 3600))}:${twoDigits(Math.floor(seconds / 60) % 60)}:${twoDigits(seconds % 60)}`;
}

function fractionText(nanos: number, digits: number | undefined): string {
  if (digits === 0 || (digits === undefined && nanos === 0)) return '';
  const all = String(nanos).padStart(9, '0');
  return `.${digits === undefined ? all.replace(/0+$/, '') : all.slice(0, digits)}`;
}

const DATE_TEXT = /^(\d{4})-(\d\d?)-(\d\d?)$/;
const CLOCK_TEXT = /^(\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{1,9}))?)?$/;
const TIMESTAMP_TEXT = /^([\d-]+)(?:[ T]([\d:.]+))?$/;

/** Days since 1970 for an ISO date; undefined if there is no such day. */
export function parseDate(text: string): number | undefined {
  const match = DATE_TEXT.exec(text);
  if (!match) return undefined;
  const month = Number(match[2]) - 1;
  const date = new Date(0);
  date.setUTCFullYear(Number(match[1]), month, Number(match[3]));
  return date.getUTCMonth() === month ? date.getTime() / MILLIS_PER_DAY : undefined;
}

/** Milliseconds of the day for an ISO time. */
export function parseTime(text: string): number | undefined {
  const nanos = nanosOfDay(text);
  return nanos === undefined ? undefined : Math.floor(nanos / 1e6);
}

/** Nanoseconds since 1970 for an ISO date, with or without a time, and without a zone. */
export function parseTimestamp(text: string): bigint | undefined {
  const [, date = '', clock] = TIMESTAMP_TEXT.exec(text) ?? [];
  const days = parseDate(date);
  const nanos = clock === undefined ? 0 : nanosOfDay(clock);
  if (days === undefined || nanos === undefined) return undefined;
  return BigInt(days * 86_400) * NANOS_PER_SECOND + BigInt(nanos);
}

function nanosOfDay(text: string): number | undefined {
  const match = CLOCK_TEXT.exec(text);
  if (!match) return undefined;
  const [hours, minutes, seconds] = [Number(match[1]), Number(match[2]), Number(match[3] ?? 0)];
  if (hours > 23 || minutes > 59 || seconds > 59) return undefined;
  return ((hours * 60 + minutes) * 60 + seconds) * 1e9 + Number((match[4] ?? '').padEnd(9, '0'));
}

/** Drops the fraction digits past `precision`. */
export function truncateTimestamp(nanos: bigint, precision: number): bigint {
  const unit = 10n ** BigInt(9 - precision);
  return floorDivide(nanos, unit) * unit;
}
