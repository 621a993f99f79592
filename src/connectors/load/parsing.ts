import { quoteText } from '../../engine/sql-text.ts';
import { type DataType, isNumeric, isTimestamp } from '../../types/data-type.ts';
import { matches, type Parsing } from '../text/parse-value.ts';
import type { Guess } from './guess.ts';
import type { Reading } from './incoming.ts';
import { type Leaf, meansNull } from './settle.ts';
import { DAY_OR_MONTH_FIRST, readSpelled } from './spelling.ts';

/** Reads each leaf as it was settled. */
export function settledParsing(
  leaves: readonly Leaf[],
  guesses: readonly Guess[],
  { options, context }: Reading,
): Parsing {
  const spellings = new Map(leaves.map((leaf, i) => [leaf.name, guesses[i]!.spelling]));
  return {
    scalar(text, { name, type }) {
      const value = readSpelled(text, type, spellings.get(name) ?? {}, context);
      return options.nulls?.length
        ? `CASE WHEN ${text} NOT IN (${options.nulls.map(quoteText)}) THEN ${value} END`
        : value;
    },
    meansNull: (text, type) => meansNull(text, type, options.nulls),
    hint(text, { type }) {
      const cases = hintsFor(type).map(
        ([pattern, hint]) => `WHEN ${matches(text, pattern)} THEN ${quoteText(`; ${hint}`)}`,
      );
      return `CASE ${cases.join(' ')} WHEN true THEN '' END`;
    },
  };
}

function hintsFor(type: DataType): [pattern: string, hint: string][] {
  const widen = 'the column would round or overflow, so widen it with ALTER TABLE … MODIFY';
  if (isTimestamp(type) || type.kind === 'DATE') {
    return [
      [`${DAY_OR_MONTH_FIRST}.*`, 'say with --date-order whether the day or the month is first'],
      ['.*:\\d\\d\\.\\d+', widen],
    ];
  }
  return isNumeric(type)
    ? [
        ['[-+]?\\d*\\.?\\d+', widen],
        ['[-+]?[\\d.,]+', 'say with --decimal-separator how it is written'],
      ]
    : [];
}
