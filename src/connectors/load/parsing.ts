import { quoteText } from '../../engine/sql-text.ts';
import { type DataType, isNumeric, isTimestamp } from '../../types/data-type.ts';
import { matches, type Parsing, unlessCanonical } from '../text/parse-value.ts';
import { WITH_CURRENCY } from './amounts.ts';
import { type Guess, wouldLose } from './guess.ts';
import type { Reading } from './incoming.ts';
import type { Leaf } from './settle.ts';
import { DAY_OR_MONTH_FIRST, isAmong, meansNull, readSpelled, SHORT_YEAR } from './spelling.ts';

/** Reads each leaf as it was settled. */
export function settledParsing(
  leaves: readonly Leaf[],
  guesses: readonly Guess[],
  { options, context, care }: Reading,
): Parsing {
  const settled = new Map(
    leaves.map((leaf, i) => [leaf.name, { ...guesses[i]!, isUnproven: !leaf.type && care === 'hopeful' }]),
  );
  return {
    scalar(text, { name, type }) {
      const guess = settled.get(name) ?? { type, spelling: {}, isUnproven: false };
      let value = readSpelled(text, type, guess.spelling, context);
      const loses = guess.isUnproven ? wouldLose(text, guess) : 'false';
      if (loses !== 'false') value = `CASE WHEN NOT (${loses}) THEN ${value} END`;
      if (guess.spelling.decimal !== ',') value = unlessCanonical(text, type, value);
      return options.nulls?.length ? `CASE WHEN NOT ${isAmong(text, options.nulls)} THEN ${value} END` : value;
    },
    meansNull: (text, type) => meansNull(text, type, options.nulls),
    hint(text, { type }) {
      const cases = hintsFor(type).map(
        ([pattern, hint]) => `WHEN ${matches(text, pattern)} THEN ${quoteText(`; ${hint}`)}`,
      );
      return `CASE ${cases.join(' ')} WHEN true THEN '; mend it, or name it with --null if it stands for no value' END`;
    },
  };
}

function hintsFor(type: DataType): [pattern: string, hint: string][] {
  const widen = 'the column would round or overflow, so widen it with ALTER TABLE … MODIFY';
  if (isTimestamp(type) || type.kind === 'DATE') {
    return [
      [`${DAY_OR_MONTH_FIRST}.*`, 'say with --date-order whether the day or the month is first'],
      ['.*:\\d\\d\\.\\d+', widen],
      [`(?i)${SHORT_YEAR}`, 'it does not name its century, so save the file with years of four digits'],
      [
        '\\d{5}(?:[.,]\\d+)?',
        "if it is a spreadsheet's count of days, format the column as dates and save the file again",
      ],
    ];
  }
  return isNumeric(type)
    ? [
        ['[-+]?\\d*\\.?\\d+', widen],
        ['[-+]?[\\d.,]+', 'say with --decimal-separator how it is written'],
        [WITH_CURRENCY, 'a column of numbers takes amounts in one currency, with one decimal separator'],
        ['.*%\\s*', '12% could mean 12 or 0.12, so format the column as numbers and save the file again'],
      ]
    : [];
}
