export const MILLIS_PER_DAY = 86_400_000;
export const NANOS_PER_MILLI = 1_000_000n;
const NANOS_PER_SECOND = 1_000_000_000n;
const NANOS_PER_DAY = 86_400n * NANOS_PER_SECOND;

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

/** Reads the parts of a date or a time from left to right. Each is NaN if it is not there. */
class Parts {
  at = 0;

  constructor(private readonly text: string) {}

  get isAtEnd(): boolean {
    return this.at === this.text.length;
  }

  number(least: number, most: number): number {
    const { text, at: start } = this;
    let [value, at] = [0, start];
    for (const end = Math.min(text.length, start + most); at < end; at++) {
      const digit = text.charCodeAt(at) - 48;
      if (digit < 0 || digit > 9) break;
      value = value * 10 + digit;
    }
    this.at = at;
    return at - start < least ? Number.NaN : value;
  }

  /** Steps over the mark, if it comes next. */
  takes(mark: string): boolean {
    if (this.isAtEnd || this.text.charCodeAt(this.at) !== mark.charCodeAt(0)) return false;
    this.at++;
    return true;
  }

  after(mark: string): number {
    return this.takes(mark) ? this.number(1, 2) : Number.NaN;
  }

  days(): number | undefined {
    return dayOf(this.number(4, 4) * 10_000 + this.after('-') * 100 + this.after('-'));
  }

  /** Reads `h:m[:s[.fraction]]`, up to the end of the text. */
  nanosOfDay(): number | undefined {
    const hours = this.number(1, 2);
    const minutes = this.after(':');
    const seconds = this.isAtEnd ? 0 : this.after(':');
    let fraction = 0;
    if (this.takes('.')) {
      const start = this.at;
      fraction = this.number(1, 9) * NANOS_PER_UNIT[this.at - start]!;
    }
    if (!(hours <= 23 && minutes <= 59 && seconds <= 59 && fraction >= 0 && this.isAtEnd)) return undefined;
    return ((hours * 60 + minutes) * 60 + seconds) * 1e9 + fraction;
  }
}

/** By the digits of a fraction. */
const NANOS_PER_UNIT = Array.from({ length: 10 }, (_, digits) => 10 ** (9 - digits));

/** Takes a date as the number `yyyymmdd`. */
const dayOf = remembering((digits: number): number | undefined => {
  const month = (Math.floor(digits / 100) % 100) - 1;
  const date = new Date(0);
  date.setUTCFullYear(Math.floor(digits / 10_000), month, digits % 100);
  return date.getUTCMonth() === month ? date.getTime() / MILLIS_PER_DAY : undefined;
});

/** Days since 1970 for an ISO date; undefined if there is no such day. */
export function parseDate(text: string): number | undefined {
  const parts = new Parts(text);
  const days = parts.days();
  return parts.isAtEnd ? days : undefined;
}

/** Milliseconds of the day for an ISO time. */
export function parseTime(text: string): number | undefined {
  const nanos = new Parts(text).nanosOfDay();
  return nanos === undefined ? undefined : Math.floor(nanos / 1e6);
}

/** Nanoseconds since 1970 for an ISO date, with or without a time, and without a zone. */
export function parseTimestamp(text: string): bigint | undefined {
  const parts = new Parts(text);
  const days = parts.days();
  const nanos = parts.isAtEnd ? 0 : parts.takes(' ') || parts.takes('T') ? parts.nanosOfDay() : undefined;
  if (days === undefined || nanos === undefined) return undefined;
  return BigInt(days) * NANOS_PER_DAY + BigInt(nanos);
}

const FRACTION_UNITS = NANOS_PER_UNIT.map(BigInt);

/** Drops the fraction digits past `precision`. */
export function truncateTimestamp(nanos: bigint, precision: number): bigint {
  const unit = FRACTION_UNITS[precision]!;
  const rest = nanos % unit;
  return rest === 0n ? nanos : nanos - rest - (rest < 0n ? unit : 0n);
}
