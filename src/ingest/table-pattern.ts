// Flink CDC's patterns for tables. They are Java's regular expressions, except that `.` separates the database from the
// table and `\.` matches any character.
import type { TableId } from '../connectors/capture.ts';
import { compileRegex, type Regex } from '../sql/functions/java-regex.ts';
import { invalid } from '../types/errors.ts';
import { labelOf } from './sync.ts';

/** Splits at each `separator` that is not escaped, nor within a class or a count such as `{1,2}`. */
function split(text: string, separator: ',' | '.'): string[] {
  const parts = [''];
  for (const [piece] of text.matchAll(/\\.|\[(?:\\.|[^\]\\])*\]|\{\d*,\d*\}|./gs)) {
    if (piece === separator) parts.push('');
    else parts[parts.length - 1] += piece;
  }
  return parts.map((part) => part.trim());
}

const unescaped = (part: string): string => part.replace(/\\(.)/gs, (pair, char) => (char === '.' ? char : pair));

/** A pattern that the whole of a name must match. */
export function wholeNameRegex(source: string, written = source): Regex {
  const regex = compileRegex(source) && compileRegex(`^(?:${source})$`);
  if (regex) return regex;
  throw invalid(`'${written}' is not a valid pattern; it is a regular expression, in which * repeats what precedes it`);
}

function patternsOf(list: string): string[] {
  const patterns = split(list, ',').filter((pattern) => pattern !== '');
  if (patterns.length === 0) throw invalid(String.raw`a pattern for tables is needed, such as shop.\.*`);
  return patterns;
}

/** Patterns separated by commas, as in `tables` and a transform's `source-table`. Letter case does not count. */
export function tableMatcher(list: string): (table: TableId) => boolean {
  const patterns = patternsOf(list).map((pattern) => {
    const parts = split(pattern, '.');
    if (parts.length !== 2 || parts.includes('') || parts[1]!.startsWith('*')) {
      throw invalid(
        String.raw`'${pattern}' must have the form database.table, where \. matches any character: shop.\.* is every table of shop`,
      );
    }
    return parts.map((part) => wholeNameRegex(`(?i)${unescaped(part)}`, pattern).script) as [RegExp, RegExp];
  });
  return ({ database, name }) =>
    patterns.some(([left, right]) => database.search(left) === 0 && name.search(right) === 0);
}

/** A route's `source-table`, which is matched against `database.table` as a whole. It gives the groups of a match. */
export function routeMatcher(list: string): { groupCount: number; match(table: TableId): string[] | undefined } {
  const alternatives = patternsOf(list).map((pattern) => split(pattern, '.').map(unescaped).join('\\.'));
  if (alternatives.some((pattern) => /^[\w$-]+\\\.\*$/.test(pattern))) {
    throw invalid(String.raw`'${list}' matches no table; every table of a database is written shop.\.*`);
  }
  const { script, groups } = wholeNameRegex(alternatives.join('|'), list);
  return {
    groupCount: groups.length - 1,
    match(table) {
      const [found] = labelOf(table).matchAll(script);
      return found && groups.map(({ index }) => found[index] ?? '');
    },
  };
}
