// MySQL's date patterns, such as `%Y-%m-%d`, as Java's.
import { unsupported } from '../../types/errors.ts';

const LETTERS: Readonly<Record<string, string>> = {
  Y: 'yyyy',
  y: 'yy',
  m: 'MM',
  c: 'M',
  M: 'MMMM',
  b: 'MMM',
  d: 'dd',
  e: 'd',
  j: 'DDD',
  W: 'EEEE',
  a: 'EEE',
  H: 'HH',
  k: 'H',
  h: 'hh',
  I: 'hh',
  l: 'h',
  p: 'a',
  i: 'mm',
  s: 'ss',
  S: 'ss',
  f: 'SSSSSS',
  T: 'HH:mm:ss',
  r: 'hh:mm:ss a',
};

export const isPercentPattern = (pattern: unknown): pattern is string =>
  typeof pattern === 'string' && /%[a-zA-Z]/.test(pattern);

export const hasTimeOfDay = (pattern: string): boolean => /%[HkhIlpisSfTr]/.test(pattern.replaceAll('%%', ''));

export function javaPattern(pattern: string): string {
  let written = '';
  for (const [piece, specifier] of pattern.matchAll(/%([a-zA-Z])|(?:[^%]|%[^a-zA-Z]|%$)+/g)) {
    if (specifier === undefined) {
      const text = piece.replace(/%(.)/gs, '$1');
      written += /^'+$/.test(text) ? text.repeat(2) : `'${text.replaceAll("'", "''")}'`;
      continue;
    }
    const letters = LETTERS[specifier];
    // Java would read two fields of one letter as a single wider one.
    if (!letters || written.endsWith(letters[0]!))
      throw unsupported(`${piece} in the date pattern '${pattern}'`, {
        remedy: "write the pattern in Java's letters, such as 'yyyy-MM-dd'",
      });
    written += letters;
  }
  return written;
}
