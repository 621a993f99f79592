import { LRUCache } from 'lru-cache';
import { unsupported } from '../types/errors.ts';
import { MILLIS_PER_DAY } from '../types/temporal.ts';
import { offsetOfWallTime, parseOffset, type TimeZone } from '../types/time-zone.ts';
import { dayNumber, daysInMonth, weekday } from './calendar.ts';
import { DAY_NAMES, type Dialect, MONTH_NAMES, type PatternPart, splitPattern } from './date-pattern.ts';

/** By pattern letter. `S` is in milliseconds, `a` is 1 for PM, and `Z` is an offset in milliseconds. */
type Fields = Partial<Record<string, number>>;

interface Reader {
  readonly letter: string;
  /** A regular expression without groups. */
  readonly shape: string;
  read(text: string): number | undefined;
}

const cache = (dialect: Dialect): LRUCache<string, (text: string) => Fields | undefined> =>
  new LRUCache({ max: 200, memoMethod: (pattern) => compile(pattern, dialect) });

const parsers = { modern: cache('modern'), legacy: cache('legacy') };

function compile(pattern: string, dialect: Dialect): (text: string) => Fields | undefined {
  const parts = splitPattern(pattern, dialect);
  const readers: Reader[] = [];
  const pieces = parts.map((part, i) => {
    if (part.kind === 'text') return part.text.replace(/[^\w\s]/g, '\\$&');
    if (part.kind !== 'field') return part.kind === 'open' ? '(?:' : ')?';
    readers.push(reader(part.letter, part.width, dialect, isNumber(parts[i + 1])));
    return `${dialect === 'legacy' ? '[ \\t]*' : ''}(${readers.at(-1)!.shape})`;
  });
  // The legacy dialect ignores whatever follows the last field.
  const shape = dialect === 'legacy' ? new RegExp(`^${pieces.join('')}`, 'i') : new RegExp(`^${pieces.join('')}$`);
  return (text) => {
    const match = shape.exec(text);
    if (!match) return undefined;
    const fields: Fields = {};
    for (const [i, { letter, read }] of readers.entries())
      if (match[i + 1] !== undefined) fields[letter] = read(match[i + 1]!);
    return fields;
  };
}

function isNumber(part: PatternPart | undefined): boolean {
  return part?.kind === 'field' && !'GEazZX'.includes(part.letter) && !('ML'.includes(part.letter) && part.width > 2);
}

function reader(letter: string, width: number, dialect: Dialect, beforeNumber: boolean): Reader {
  const legacy = dialect === 'legacy';
  const named = (as: string, words: readonly string[], first: number): Reader => {
    const short = words.map((word) => word.slice(0, 3));
    const accepted = legacy ? [...words, ...short] : width >= 4 ? words : short;
    const read = (text: string): number =>
      first + short.findIndex((word) => word.toLowerCase() === text.slice(0, 3).toLowerCase());
    return { letter: as, shape: accepted.join('|'), read };
  };
  if ('ML'.includes(letter) && width > 2) return named('M', MONTH_NAMES, 1);
  if (letter === 'E') return named('E', DAY_NAMES, 0);
  if (letter === 'a') return named('a', ['AM', 'PM'], 0);
  if ('zZXxO'.includes(letter))
    return {
      letter: 'Z',
      shape: '(?:GMT|UTC)?[+-]\\d\\d?(?::?\\d\\d)?|Z|GMT|UTC',
      read: (text) => parseOffset(text.toUpperCase()),
    };
  if (letter === 'V') return { letter, shape: '[\\w/+:-]+', read: () => 0 };
  if (!'yuYMLdDHkKhmsSn'.includes(letter) || (legacy && letter === 'u'))
    throw unsupported(`reading a date by the pattern letter ${letter}`, {
      remedy: 'cut that part from the text and the pattern',
    });
  let shape = width === 1 && letter !== 'S' ? '\\d+' : `\\d{${width}}`;
  if (legacy) shape = beforeNumber ? `[-\\d]\\d{${width - 1}}(?<=\\d)|-?\\d{1,${width}}(?!\\d)` : '-?\\d+';
  const read = (text: string): number => {
    if (letter === 'n') return Math.floor(Number(text) / 1e6);
    if (letter === 'S' && !legacy) return Number(text.padEnd(3, '0').slice(0, 3));
    if (!'yuY'.includes(letter) || width > 2 || (legacy ? text.length !== 2 : width !== 2)) return Number(text);
    // Java's legacy window for two digits moves with the clock; this one does not.
    return Number(text) + (legacy && Number(text) >= 50 ? 1900 : 2000);
  };
  return { letter: { u: 'y', L: 'M', n: 'S' }[letter] ?? letter, shape, read };
}

/** As Java's DateTimeFormatter: the wall time in milliseconds, or undefined. Missing fields are those of 1970-01-01. */
export function parseByPattern(text: string, pattern: string): number | undefined {
  const fields = parsers.modern.memo(pattern)(text);
  if (!fields) return undefined;
  const { y: year = 1970, M: month = 1, d: day = 1, m: minute = 0, s: second = 0, S: milli = 0, k, a } = fields;
  const halfDay = fields.h ?? fields.K;
  const hour =
    fields.H ??
    (k === undefined ? undefined : k === 24 ? 0 : k) ??
    (halfDay === undefined || a === undefined ? 0 : (halfDay % 12) + a * 12);
  const time = ((hour * 60 + minute) * 60 + second) * 1000 + milli;
  const dateFits = year >= 1 && year < 200_000 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
  if (!dateFits || minute > 59 || second > 59 || (halfDay ?? 0) > 12 || time > MILLIS_PER_DAY) return undefined;
  const days = dayNumber(
    year,
    month,
    fields.d === undefined ? (fields.D ?? 1) : Math.min(day, daysInMonth(year, month)),
  );
  if (days < dayNumber(year, 1, 1) || days >= dayNumber(year + 1, 1, 1)) return undefined;
  if (fields.E !== undefined && fields.y !== undefined && fields.d !== undefined && fields.E !== weekday(days))
    return undefined;
  return days * MILLIS_PER_DAY + time;
}

/** As Java's SimpleDateFormat, in which a field past its range carries over: the instant in milliseconds, or undefined. */
export function parseLeniently(text: string, pattern: string, zone: TimeZone): number | undefined {
  const fields = parsers.legacy.memo(pattern)(text);
  if (!fields) return undefined;
  const {
    y: year = 1970,
    M: month = 1,
    d: day = fields.D ?? 1,
    m: minute = 0,
    s: second = 0,
    S: milli = 0,
    k,
    h,
  } = fields;
  const hour = fields.H ?? (k === 24 ? 0 : k) ?? ((h === 12 ? 0 : h) ?? fields.K ?? 0) + (fields.a ?? 0) * 12;
  // A week-based year without a week means the Sunday that starts its first week.
  const first = fields.Y === undefined ? undefined : dayNumber(fields.Y, 1, 1);
  const days = first === undefined ? dayNumber(year, month, day) : first - weekday(first) + (fields.E ?? 0);
  const wall = days * MILLIS_PER_DAY + ((hour * 60 + minute) * 60 + second) * 1000 + milli;
  return Math.abs(wall) < 8e15 ? wall - (fields.Z ?? offsetOfWallTime(zone, wall, 'later')) : undefined;
}
