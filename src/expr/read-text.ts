// Text to values, by the rules of Flink's CAST.
import { type DataType, isInteger, isTimestamp } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { parseDecimal } from '../types/decimal.ts';
import { MILLIS_PER_DAY, truncateTimestamp } from '../types/temporal.ts';
import { nanosOf } from '../types/time-zone.ts';
import { dayNumber, daysInMonth } from './calendar.ts';
import { integerRange, wrapInteger } from './numbers.ts';

/** Undefined if the text is no value of the type. A timestamp of either kind comes back as a wall time. */
export function readText(text: string, type: DataType): Datum | undefined {
  if (isInteger(type)) return readInteger(text, type);
  if (isTimestamp(type)) return readTimestamp(text, type.precision);
  switch (type.kind) {
    case 'BOOLEAN':
      return BOOLEANS.get(text.toLowerCase());
    case 'DECIMAL':
      return parseDecimal(trimControls(text), type.precision, type.scale);
    case 'DOUBLE':
      return readDouble(text);
    case 'FLOAT': {
      const value = readDouble(text);
      return value === undefined ? undefined : Math.fround(value);
    }
    case 'DATE':
      return readDate(text);
    case 'TIME':
      return readTime(text);
    default:
      return undefined;
  }
}

const BOOLEANS = new Map([
  ...['t', 'true', 'y', 'yes', '1'].map((word) => [word, true] as const),
  ...['f', 'false', 'n', 'no', '0'].map((word) => [word, false] as const),
]);

/** Java's `trim`, which takes spaces and control characters. */
export function trimControls(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && text.charCodeAt(start) <= 32) start++;
  while (start < end && text.charCodeAt(end - 1) <= 32) end--;
  return text.slice(start, end);
}

function readInteger(text: string, type: DataType): Datum | undefined {
  const match = /^ *([+-]?)(?=[\d.])(\d*)(?:\.\d*)? *$/.exec(text);
  if (!match) return undefined;
  const value = BigInt(`${match[1]}0${match[2]}`);
  const [min, max] = integerRange(type);
  return value < min || value > max ? undefined : wrapInteger(value, type);
}

const DECIMAL_FLOAT = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)[fFdD]?$|^([+-]?(?:NaN|Infinity))$/;
const HEX_FLOAT = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)[fd]?$/i;

export function readDouble(text: string): number | undefined {
  const trimmed = trimControls(text);
  const decimal = DECIMAL_FLOAT.exec(trimmed);
  if (decimal) return Number(decimal[1] ?? decimal[2]);
  const [, sign, whole, fraction = '', exponent] = HEX_FLOAT.exec(trimmed) ?? [];
  if (whole === undefined) return undefined;
  return Number(`${sign}1`) * Number(`0x${whole}${fraction}`) * 2 ** (Number(exponent) - 4 * fraction.length);
}

/** The month and the day may be missing, and whatever follows a space is ignored. */
export function readDate(text: string): number | undefined {
  const space = text.indexOf(' ');
  const parts = (space > 0 ? text.slice(0, space) : text).split('-').map(trimControls);
  if (parts.length > 3 || !parts.every((part) => /^\d+$/.test(part))) return undefined;
  const [year = 0, month = 1, day = 1] = parts.map(Number);
  const exists = year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
  return exists ? dayNumber(year, month, day) : undefined;
}

const TIME_TEXT = /^ *(\d+) *(?:: *(\d+) *(?:: *(\d+) *(?:\.([^+-]*))?)?)?(?:([+-]) *(\d+) *(?:: *(\d+) *)?)?$/;

function readTime(text: string): number | undefined {
  const match = TIME_TEXT.exec(text);
  if (!match) return undefined;
  const part = (index: number): number => Number(match[index] ?? 0);
  const offset = (match[5] === '-' ? -1 : 1) * (part(6) * 60 + part(7));
  const fraction = Number((match[4] ?? '').replace(/\D/g, '0').padEnd(4, '0').slice(0, 4));
  const millis = ((part(1) * 60 + part(2) + offset) * 60 + part(3)) * 1000 + Math.round(fraction / 10);
  return millis >= 0 && millis < MILLIS_PER_DAY ? millis : undefined;
}

const TIMESTAMP_TEXT = /^(\d{4})-(\d\d?)-(\d\d?)(?: (\d\d?):(\d\d?):(\d\d?)(?:\.(\d{0,9}))?)?$/;

/** As in Java, a day up to 31 that the month lacks becomes its last, and 24:00:00 is the next midnight. */
function readTimestamp(text: string, precision: number): bigint | undefined {
  const match = TIMESTAMP_TEXT.exec(text);
  if (!match) return undefined;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match.slice(1, 7).map((n) => Number(n ?? 0));
  const nanos = ((hour * 60 + minute) * 60 + second) * 1e9 + Number((match[7] ?? '').padEnd(9, '0'));
  if (year < 1 || month < 1 || month > 12 || day < 1 || day > 31 || minute > 59 || second > 59) return undefined;
  if (nanos > MILLIS_PER_DAY * 1e6) return undefined;
  const days = dayNumber(year, month, Math.min(day, daysInMonth(year, month)));
  return truncateTimestamp(nanosOf(days * MILLIS_PER_DAY) + BigInt(nanos), precision);
}
