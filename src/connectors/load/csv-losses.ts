// Fields of CSV that can be read, but would lose digits or rows without a sign. Each stops the load.
import { quoteText } from '../../engine/sql-text.ts';
import { type Field, isFloating, isNumeric, isText } from '../../types/data-type.ts';
import type { CsvLayout } from '../text/csv-input.ts';
import { matches } from '../text/parse-value.ts';
import { excerpt, fault } from '../text/text-input.ts';
import type { FileOptions } from './incoming.ts';
import { isAmong } from './spelling.ts';

export interface Loss {
  /** Only a text with this character gets the slower test. */
  readonly mark: string;
  test(text: string): string;
  readonly problem: string;
}

/** Spreadsheets write shorter numbers in full, and no id is longer than a parcel's. */
const [LEAST_DIGITS, MOST_DIGITS] = [12, 22];

/** As in 1.23457E+11, the exponent stands for digits that are not there. */
const SHORTENED = Array.from({ length: MOST_DIGITS - LEAST_DIGITS + 1 }, (_, i) => LEAST_DIGITS + i - 1)
  .map((exponent) => `\\d{0,${exponent - 1}}E\\+0?${exponent}`)
  .join('|');

const shortened = (otherwise: string): Loss => ({
  mark: '+',
  test: (text) => matches(text, `\\s*-?[1-9][.,]?(?:${SHORTENED})\\s*`),
  problem: `is how a spreadsheet shortens a long number; format the column as text or as numbers without decimals and save the original again${otherwise}`,
});

/** Google Sheets and MySQL's client quote nothing between tabs, so two stray quotes make one field of several rows. */
const swallowedRows = (width: number): Loss => ({
  mark: '\t',
  test: (text) => `len(string_split(${text}, chr(9))) >= ${width} AND ${matches(text, '(?s).*[\\r\\n].*')}`,
  problem:
    'is in quotes, and looks like several rows; give --no-quotes if quotes are ordinary characters, or else --delimiter tab',
});

export function lossesOf({ type }: Field, isKey: boolean, layout: CsvLayout, options: FileOptions): Loss[] {
  const losses: Loss[] = [];
  if (isKey) losses.push(shortened(''));
  else if (isNumeric(type) && !isFloating(type))
    losses.push(shortened(', or make it DOUBLE with --type if rounded values will do'));
  if (isText(type) && layout.delimiter === '\t' && layout.quote && options.delimiter === undefined)
    losses.push(swallowedRows(layout.width));
  return losses;
}

/** `value`, or a fault if its text has one of the losses. */
export function unlessLost(
  text: string,
  value: string,
  name: string,
  losses: readonly Loss[],
  { nulls }: FileOptions,
): string {
  const cases = losses.map(({ mark, test, problem }) => {
    const isLost = `${test(text)} AND NOT ${isAmong(text, nulls)}`;
    const message = `${quoteText(`column '${name}': `)} || ${excerpt(text)} || ${quoteText(` ${problem}`)}`;
    return `WHEN CASE WHEN contains(${text}, ${quoteText(mark)}) THEN ${isLost} END THEN ${fault(message)}`;
  });
  return cases.length > 0 ? `CASE ${cases.join(' ')} ELSE ${value} END` : value;
}
