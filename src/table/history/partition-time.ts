import { parseByPattern } from '../../expr/date-parse.ts';
import { splitPattern } from '../../expr/date-pattern.ts';
import { partitionText } from '../../format/partition-path.ts';
import { invalid } from '../../types/errors.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import { parseTimestamp } from '../../types/temporal.ts';
import { millisOf } from '../../types/time-zone.ts';
import type { Partition } from '../log/partition.ts';
import type { Table } from '../table.ts';

export const partitionTimeOptions = {
  pattern: option(optionTypes.text, {
    key: 'partition.timestamp-pattern',
    description:
      "Builds a partition's time from its columns, as in `$day $hour:00:00`. By default it is the first column.",
  }),
  formatter: option(optionTypes.text, {
    key: 'partition.timestamp-formatter',
    description: 'How that time is written, as in `yyyyMMdd`. By default it is a date, with or without a time of day.',
  }),
};

const AS_CAST: Options = { 'partition.legacy-name': 'false' };

export function valueTexts(table: Table, { values }: Partition): string[] {
  const naming = { ...table.options, ...AS_CAST };
  return table.typesOf(table.partitionKey).map((type, i) => partitionText(values[i]!, type, naming));
}

/** Gives the wall-clock time that a partition's values stand for; undefined if they are no time. */
export function partitionTimeReader(table: Table): (partition: Partition) => number | undefined {
  const read = timeReader(table.options, table.schema.partitionKeys);
  return (partition) => (partition.values.includes(null) ? undefined : read(valueTexts(table, partition)));
}

/** Throws if the options cannot read a time from these columns. */
export function timeReader(
  options: Options,
  keys: readonly string[],
): (texts: readonly string[]) => number | undefined {
  const parts = patternParts(partitionTimeOptions.pattern.read(options), keys);
  const formatter = partitionTimeOptions.formatter.read(options);
  const parse = formatter === undefined ? parseIso : parserFor(formatter);
  return (texts) => parse(parts.map((part) => (typeof part === 'number' ? texts[part] : part)).join(''));
}

function parseIso(text: string): number | undefined {
  const nanos = parseTimestamp(text);
  return nanos === undefined ? undefined : millisOf(nanos);
}

export function readsWholeDate(formatter: string): boolean {
  const letters = splitPattern(formatter, 'modern').map((part) => (part.kind === 'field' ? part.letter : ''));
  const has = (choices: RegExp): boolean => choices.test(letters.join(''));
  return has(/[yu]/) && (has(/D/) || (has(/[ML]/) && has(/d/)));
}

/** As in Java, a pattern that lacks a part of the date reads no time. Filling in 1970 would expire everything. */
function parserFor(formatter: string): (text: string) => number | undefined {
  if (!readsWholeDate(formatter)) return () => undefined;
  // Compiles the pattern, which refuses unknown letters.
  parseByPattern('', formatter);
  return (text) => parseByPattern(text, formatter);
}

/** Literal text, and positions among the partition columns. Of two columns that fit, the longer name is meant. */
function patternParts(pattern: string | undefined, keys: readonly string[]): (string | number)[] {
  if (pattern === undefined) return [0];
  const longestFirst = [...keys].sort((left, right) => right.length - left.length);
  const [start = '', ...references] = pattern.split('$');
  return [
    start,
    ...references.flatMap((text) => {
      const key = longestFirst.find((name) => text.startsWith(name));
      if (key !== undefined) return [keys.indexOf(key), text.slice(key.length)];
      throw invalid(
        `'${partitionTimeOptions.pattern.key}' has '$${text}', but the partition columns are ${keys.join(', ')}`,
      );
    }),
  ];
}
