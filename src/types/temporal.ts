export const MILLIS_PER_DAY = 86_400_000;
export const NANOS_PER_MILLI = 1_000_000n;
const NANOS_PER_SECOND = 1_000_000_000n;

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  return dividend % divisor < 0n ? quotient - 1n : quotient;
}

const TWO_DIGITS = Array.from({ length: 100 }, (_, value) => String(value).padStart(2, '0'));
const twoDigits = (value: number): string => TWO_DIGITS[value]!;

/** A column holds few different days, and a Date for each of its values would cost more than all the rest. */
function remembering<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (known.size > 50_000) known.clear();
    const value = known.get(key);
    return value ?? known.set(key, compute(key)).get(key)!;
  };
}

/** `2024-02-29`. */
export const formatDate = remembering((days: number): string => {
  const date = new Date(days * MILLIS_PER_DAY);
  const year = date.getUTCFullYear();
  const yearText = (year < 0 ? '-' : '') + String(Math.abs(year)).padStart(4, '0');
  return `${yearText}-${twoDigits(date.getUTCMonth() + 1)}-${twoDigits(date.getUTCDate())}`;
});

/** `12:34:56.5`. The fraction has `digits` digits or, without that argument, no trailing zeros. */
export function formatTime(millis: number, digits?: number): string {
  return clockText(Math.floor(millis / 1000)) + fractionText((millis % 1000) * 1e6, digits);
}

/** `2024-02-29 12:34:56.5`, with the fraction as in `formatTime`. */
export function formatTimestamp(nanos: bigint, digits?: number): string {
  const rest = Number(nanos % NANOS_PER_SECOND);
  const seconds = Number(nanos / NANOS_PER_SECOND) - (rest < 0 ? 1 : 0);
  const days = Math.floor(seconds / 86_400);
  const fraction = fractionText(rest < 0 ? rest + 1e9 : rest, digits);
  return `${formatDate(days)} ${clockText(seconds - days * 86_400)}${fraction}`;
}

function clockText(seconds: number): string {
  return `${twoDigits(Math.floor(seconds / 3600))}:${twoDigits(Math.floor(seconds / 60) % 60)}:${twoDigits(seconds % 60)}`;
}

function fractionText(nanos: number, digits: number | undefined): string {
  if (digits === 0 || (digits === undefined && nanos === 0)) return '';
  // The leading 1 keeps the zeros after the point.
  let shifted = 1e9 + nanos;
  if (digits !== undefined) return `.${String(shifted).slice(1, 1 + digits)}`;
  while (shifted % 10 === 0) shifted /= 10;
  return `.${String(shifted).slice(1)}`;
}

/** The number that one to `most` digits spell; NaN for anything else. */
function numberIn(text: string, start: number, end: number, most: number): number {
  let value = end > start && end - start <= most ? 0 : Number.NaN;
  for (let i = start; i < end && value >= 0; i++) {
    const digit = text.charCodeAt(i) - 48;
    value = digit >= 0 && digit <= 9 ? value * 10 + digit : Number.NaN;
  }
  return value;
}

/** Takes a date as the number `yyyymmdd`. */
const dayOf = remembering((digits: number): number | undefined => {
  const month = (Math.floor(digits / 100) % 100) - 1;
  const date = new Date(0);
  date.setUTCFullYear(Math.floor(digits / 10_000), month, digits % 100);
  return date.getUTCMonth() === month ? date.getTime() / MILLIS_PER_DAY : undefined;
});

function daysIn(text: string, end: number): number | undefined {
  const dash = text.indexOf('-', 5);
  if (text[4] !== '-') return undefined;
  return dayOf(numberIn(text, 0, 4, 4) * 10_000 + numberIn(text, 5, dash, 2) * 100 + numberIn(text, dash + 1, end, 2));
}

/** Days since 1970 for an ISO date; undefined if there is no such day. */
export function parseDate(text: string): number | undefined {
  return daysIn(text, text.length);
}

/** Milliseconds of the day for an ISO time. */
export function parseTime(text: string): number | undefined {
  const nanos = nanosOfDay(text, 0);
  return nanos === undefined ? undefined : Math.floor(nanos / 1e6);
}

/** Nanoseconds since 1970 for an ISO date, with or without a time, and without a zone. */
export function parseTimestamp(text: string): bigint | undefined {
  const gap = Math.max(text.indexOf(' '), text.indexOf('T'));
  const days = daysIn(text, gap < 0 ? text.length : gap);
  const nanos = gap < 0 ? 0 : nanosOfDay(text, gap + 1);
  if (days === undefined || nanos === undefined) return undefined;
  return BigInt(days * 86_400) * NANOS_PER_SECOND + BigInt(nanos);
}

/** Reads `h:m[:s[.fraction]]`. */
function nanosOfDay(text: string, start: number): number | undefined {
  const { length } = text;
  const first = text.indexOf(':', start);
  const second = text.indexOf(':', first + 1);
  const point = second < 0 ? -1 : text.indexOf('.', second);
  const hours = numberIn(text, start, first, 2);
  const minutes = numberIn(text, first + 1, second < 0 ? length : second, 2);
  const seconds = second < 0 ? 0 : numberIn(text, second + 1, point < 0 ? length : point, 2);
  const fraction = point < 0 ? 0 : numberIn(text, point + 1, length, 9) * 10 ** (10 + point - length);
  if (!(hours <= 23 && minutes <= 59 && seconds <= 59 && fraction >= 0)) return undefined;
  return ((hours * 60 + minutes) * 60 + seconds) * 1e9 + fraction;
}

const FRACTION_UNITS = Array.from({ length: 10 }, (_, precision) => 10n ** BigInt(9 - precision));

/** Drops the fraction digits past `precision`. */
export function truncateTimestamp(nanos: bigint, precision: number): bigint {
  const unit = FRACTION_UNITS[precision]!;
  const rest = nanos % unit;
  return rest === 0n ? nanos : nanos - rest - (rest < 0n ? unit : 0n);
}
