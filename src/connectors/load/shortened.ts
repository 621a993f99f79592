// A spreadsheet saves 123456789012 as it shows it: 1.23457E+11. Its digits are gone, and two such ids become one.
import { quoteText } from '../../engine/sql-text.ts';
import { type Field, isFloating, isNumeric } from '../../types/data-type.ts';
import { matches } from '../text/parse-value.ts';
import { excerpt, fault } from '../text/text-input.ts';
import { isAmong } from './spelling.ts';

/** Spreadsheets write shorter numbers in full, and no id is longer than a parcel's. */
const [LEAST_DIGITS, MOST_DIGITS] = [12, 22];

/** Its exponent stands for digits that it does not have. */
const SHORTENED = Array.from({ length: MOST_DIGITS - LEAST_DIGITS + 1 }, (_, i) => LEAST_DIGITS + i - 1)
  .map((exponent) => `\\d{0,${exponent - 1}}E\\+0?${exponent}`)
  .join('|');

/** `value`, or a fault if its text is a shortened number that would be stored as an exact one, or in a key. */
export function unlessShortened(
  text: string,
  value: string,
  { name, type }: Field,
  isKey: boolean,
  nulls: readonly string[] | undefined,
): string {
  if (!isKey && (!isNumeric(type) || isFloating(type))) return value;
  const otherwise = isKey ? '' : ', or make it DOUBLE with --type if rounded values will do';
  const problem = ` is how a spreadsheet shortens a long number; format the column as text or as numbers without decimals and save the original again${otherwise}`;
  const isShortened = `${matches(text, `\\s*-?[1-9][.,]?(?:${SHORTENED})\\s*`)} AND NOT ${isAmong(text, nulls)}`;
  const failure = fault(`${quoteText(`column '${name}': `)} || ${excerpt(text)} || ${quoteText(problem)}`);
  return `CASE WHEN CASE WHEN contains(${text}, '+') THEN ${isShortened} END THEN ${failure} ELSE ${value} END`;
}
