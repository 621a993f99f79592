// Amounts as accountants write them: $1,200.00, (7.25), 7.25- and a dash for nothing. Only a column that is declared as a
// number reads them, and only in one currency, since its sign is dropped.
import { quoteText } from '../../engine/sql-text.ts';

/** Text, since a bundler may respell a regular expression's `source` with escapes that the engine lacks. */
const CURRENCY = '[$€£¥₹₩]';
const GAP = '[ \u00a0\u202f]{0,20}';

/** Each pattern with what replaces it. They serve both JavaScript and the engine. */
function rewrites(currency: string): [pattern: string, replacement: string][] {
  const sign = `${GAP}[${currency}]${GAP}`;
  const unsigned: [string, string][] = [
    [`^(?:${sign}-|-${sign})$`, '0'],
    [`^([-+−(]?)${sign}|${sign}([-)]?)$`, '$1$2'],
  ];
  return [...(currency ? unsigned : []), ['^\\((.+)\\)$|^(.+)-$', '-$1$2']];
}

/** The first sign among the texts; empty if they have none. */
export function currencyOf(texts: readonly string[]): string {
  const sign = new RegExp(CURRENCY);
  return texts.find((text) => sign.test(text))?.match(sign)?.[0] ?? '';
}

/** The amount without its currency, and with a leading minus if it is negative. */
export function bareAmount(text: string, currency: string): string {
  return rewrites(currency).reduce((bare, [pattern, by]) => bare.replace(new RegExp(pattern), by), text);
}

export function bareAmountSql(text: string, currency: string): string {
  return rewrites(currency).reduce(
    (bare, [pattern, by]) => `regexp_replace(${bare}, ${quoteText(pattern)}, ${quoteText(by.replaceAll('$', '\\'))})`,
    `trim(${text})`,
  );
}

export const WITH_CURRENCY = `.*\\d.*${CURRENCY}.*|.*${CURRENCY}.*\\d.*`;
