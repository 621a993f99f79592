// Java's date patterns. It has two dialects, and Flink's functions use both.
import { invalid } from '../types/errors.ts';

/** `modern` is DateTimeFormatter, which is strict. `legacy` is SimpleDateFormat, which is lenient. */
export type Dialect = 'modern' | 'legacy';

export type PatternPart =
  | { readonly kind: 'field'; readonly letter: string; readonly width: number }
  | { readonly kind: 'text'; readonly text: string }
  /** The brackets around an optional section. */
  | { readonly kind: 'open' | 'close' };

const LETTERS: Readonly<Record<Dialect, string>> = {
  modern: 'GuyDMLdQqYwWEecFahKkHmsSAnNVvzOXxZ',
  legacy: 'GyYMLwWDdFEuaHkKhmsSzZX',
};

export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');
export const DAY_NAMES = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

export function splitPattern(pattern: string, dialect: Dialect): PatternPart[] {
  const refuse = (reason: string): never => {
    throw invalid(`the date pattern '${pattern}' ${reason}`);
  };
  let depth = 0;
  const parts = Array.from(
    pattern.matchAll(/([a-zA-Z])\1*|'((?:[^']|'')*)'|./gsu),
    ([token, letter, quoted]): PatternPart => {
      if (letter) {
        if (!LETTERS[dialect].includes(letter))
          refuse(`has the unknown letter ${letter}; put plain text in single quotes`);
        return { kind: 'field', letter, width: token.length };
      }
      if (quoted !== undefined) return { kind: 'text', text: quoted.replaceAll("''", "'") || "'" };
      if (token === "'") refuse('has an unclosed quote');
      if (dialect === 'legacy' || !'[]{}#'.includes(token)) return { kind: 'text', text: token };
      if (token !== '[' && (token !== ']' || depth === 0))
        refuse(`has the reserved character ${token}; put it in single quotes`);
      depth += token === '[' ? 1 : -1;
      return { kind: token === '[' ? 'open' : 'close' };
    },
  );
  return [...parts, ...Array.from({ length: depth }, (): PatternPart => ({ kind: 'close' }))];
}

const STRFTIME: Readonly<Record<string, string>> = {
  yyyy: '%Y',
  yy: '%y',
  M: '%-m',
  MM: '%m',
  MMM: '%b',
  MMMM: '%B',
  d: '%-d',
  dd: '%d',
  D: '%-j',
  DDD: '%j',
  E: '%a',
  EE: '%a',
  EEE: '%a',
  EEEE: '%A',
  a: '%p',
  H: '%-H',
  HH: '%H',
  h: '%-I',
  hh: '%I',
  m: '%-M',
  mm: '%M',
  s: '%-S',
  ss: '%S',
  SSS: '%g',
};

/** The engine's format that prints what the pattern does, if there is one. */
export function engineFormat(pattern: string, dialect: Dialect): string | undefined {
  const pieces = splitPattern(pattern, dialect).map((part) => {
    if (part.kind === 'field') return STRFTIME[part.letter.repeat(part.width)];
    return part.kind === 'text' ? part.text.replaceAll('%', '%%') : '';
  });
  return pieces.includes(undefined) ? undefined : pieces.join('') || undefined;
}
