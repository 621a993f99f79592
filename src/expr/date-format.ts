import { LRUCache } from 'lru-cache';
import { invalid, unsupported } from '../types/errors.ts';
import { MILLIS_PER_DAY } from '../types/temporal.ts';
import { millisOf, nanosOf } from '../types/time-zone.ts';
import { civilDate, dayNumber, weekday } from './calendar.ts';
import { DAY_NAMES, type Dialect, MONTH_NAMES, splitPattern } from './date-pattern.ts';

interface Moment {
  readonly days: number;
  readonly year: number;
  readonly month: number;
  readonly day: number;
  readonly hour: number;
  readonly nanoOfDay: number;
  /** From UTC, in milliseconds. */
  readonly offset: number;
}

type Printer = (moment: Moment) => string;

const cache = (dialect: Dialect): LRUCache<string, Printer[]> =>
  new LRUCache({
    max: 200,
    memoMethod: (pattern) =>
      splitPattern(pattern, dialect).map((part) => {
        if (part.kind === 'field') return printer(part.letter, part.width, dialect);
        return () => (part.kind === 'text' ? part.text : '');
      }),
  });

const printers = { modern: cache('modern'), legacy: cache('legacy') };

/** Prints a wall time, given in nanoseconds, in US English. */
export function formatByPattern(wall: bigint, pattern: string, dialect: Dialect, offset = 0): string {
  const days = Math.floor(millisOf(wall) / MILLIS_PER_DAY);
  const [year, month, day] = civilDate(days);
  const nanoOfDay = Number(wall - nanosOf(days) * BigInt(MILLIS_PER_DAY));
  const moment = { days, year, month, day, hour: Math.floor(nanoOfDay / 3.6e12), nanoOfDay, offset };
  let text = '';
  for (const print of printers[dialect].memo(pattern)) text += print(moment);
  return text;
}

/** Weeks start on Sunday, and the first is the one with the period's first day. */
const weekSince = (first: number, days: number): number => Math.floor((days - first + weekday(first)) / 7) + 1;
const weekYear = ({ days }: Moment): number => civilDate(days + 6 - weekday(days))[0];

const NUMBERS: Readonly<Record<string, (moment: Moment) => number>> = {
  y: ({ year }) => (year > 0 ? year : 1 - year),
  u: ({ year }) => year,
  Y: weekYear,
  Q: ({ month }) => Math.ceil(month / 3),
  M: ({ month }) => month,
  w: (moment) => weekSince(dayNumber(weekYear(moment), 1, 1), moment.days),
  W: ({ days, day }) => weekSince(days - day + 1, days),
  D: ({ days, year }) => days - dayNumber(year, 1, 0),
  d: ({ day }) => day,
  F: ({ day }) => Math.ceil(day / 7),
  e: ({ days }) => weekday(days) + 1,
  H: ({ hour }) => hour,
  k: ({ hour }) => hour || 24,
  K: ({ hour }) => hour % 12,
  h: ({ hour }) => hour % 12 || 12,
  m: ({ nanoOfDay }) => Math.floor(nanoOfDay / 6e10) % 60,
  s: ({ nanoOfDay }) => Math.floor(nanoOfDay / 1e9) % 60,
  A: ({ nanoOfDay }) => Math.floor(nanoOfDay / 1e6),
  n: ({ nanoOfDay }) => nanoOfDay % 1e9,
  N: ({ nanoOfDay }) => nanoOfDay,
};

const SAME_AS: Readonly<Record<string, string>> = { L: 'M', q: 'Q', c: 'e' };

const padded = (value: number, width: number): string =>
  (value < 0 ? '-' : '') + String(Math.abs(value)).padStart(width, '0');

function printer(given: string, width: number, dialect: Dialect): Printer {
  const letter = SAME_AS[given] ?? given;
  const legacy = dialect === 'legacy';
  const name = (word: string): string => (width < 4 ? word.slice(0, 3) : width === 4 || legacy ? word : word[0]!);
  if (letter === 'M' && width > 2) return ({ month }) => name(MONTH_NAMES[month - 1]!);
  if (letter === 'E' || (letter === 'e' && width > 2)) return ({ days }) => name(DAY_NAMES[weekday(days)]!);
  if (letter === 'Q' && width === 3) return (moment) => `Q${NUMBERS.Q!(moment)}`;
  if (letter === 'Q' && width === 4)
    return (moment) => `${['1st', '2nd', '3rd', '4th'][NUMBERS.Q!(moment) - 1]} quarter`;
  if (letter === 'a') return ({ hour }) => (hour < 12 ? 'AM' : 'PM');
  if (letter === 'G') {
    const eras = legacy || width < 4 ? ['BC', 'AD'] : ['Before Christ', 'Anno Domini'];
    return ({ year }) => eras[Number(year > 0)]!;
  }
  if (letter === 'S' && legacy) return (moment) => padded(NUMBERS.A!(moment) % 1000, width);
  if (letter === 'S') return (moment) => padded(NUMBERS.n!(moment), 9).slice(0, width);
  if (letter === 'u' && legacy) return ({ days }) => padded(weekday(days) || 7, width);
  const number = NUMBERS[letter];
  if (number && 'yuY'.includes(letter) && width === 2) return (moment) => padded(Math.abs(number(moment)) % 100, 2);
  if (number) return (moment) => padded(number(moment), width);
  if (!legacy) throw invalid(`a timestamp has no time zone to print for the pattern letter ${letter}`);
  if (letter === 'z')
    throw unsupported("printing a time zone's name by the pattern letter z", { remedy: 'Z and X print its offset' });
  return ({ offset }) => {
    if (letter === 'X' && offset === 0) return 'Z';
    const minutes = Math.floor(Math.abs(offset) / 60_000);
    const rest =
      letter === 'X' && width === 1 ? '' : (letter === 'X' && width === 3 ? ':' : '') + padded(minutes % 60, 2);
    return (offset < 0 ? '-' : '+') + padded(Math.floor(minutes / 60), 2) + rest;
  };
}
