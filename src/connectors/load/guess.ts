// From some of a column's texts to the ways in which the column could be read.

import { type DataType, isNumeric, isTimestamp, types } from '../../types/data-type.ts';
import { DOUBLE_DIGITS } from '../../types/floating.ts';
import { CLOCK, matches } from '../text/parse-value.ts';
import { bareAmount, currencyOf } from './amounts.ts';
import {
  DAY_OR_MONTH_FIRST,
  groupMarks,
  MOMENT,
  meansNull,
  NOT_FINITE,
  numberPattern,
  plainNumber,
  type Spelling,
} from './spelling.ts';

export interface Guess {
  readonly type: DataType;
  readonly spelling: Spelling;
  /** No value was seen. */
  readonly empty?: boolean;
}

const whole = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`, 'i');

const NUMBERS = {
  '.': whole(`${numberPattern('.')}|${NOT_FINITE}`),
  ',': whole(`${numberPattern(',')}|${NOT_FINITE}`),
};
const GROUPS = { '.': new RegExp(groupMarks('.'), 'g'), ',': new RegExp(groupMarks(','), 'g') };
/** Postcodes, telephone numbers and codes such as 12E3, which would not come back as they were written. */
const CODE = '\\s*(?:\\+.*|-?0\\d.*|\\d+[eE]\\d+\\s*)';
const IS_CODE = whole(CODE);
const IS_MOMENT = whole(MOMENT);
const IS_CLOCK = whole(CLOCK);
const TWO_SMALL_PARTS = new RegExp(`^${DAY_OR_MONTH_FIRST}`);

export const FAMILIES = {
  numbers: (text: string): boolean => NUMBERS['.'].test(text) || NUMBERS[','].test(text),
  dates: (text: string): boolean => IS_MOMENT.test(text),
  'true or false': (text: string): boolean => /^(true|false)$/i.test(text),
};

/** The label of a row that sums the others. */
export const TOTAL = /^(grand |sub ?)?(totals?|sum):?$/i;

const MAX_DIGITS = 38;

/** Longer fractions come from measurements, whose next file will have yet another length. */
const DECIMAL_PLACES = 6;
const LEAST_PLACES = 2;
/** A decimal of up to 18 digits is fast; one that is nearly full gets room to grow. */
const [NARROW_DIGITS, HEADROOM] = [18, 3];

const plain = (text: string, decimal: '.' | ','): string =>
  text.replace('−', '-').replace(GROUPS[decimal], '').replace(',', '.');

/** The spellings under which the texts are values of such a type: two if they are ambiguous. */
function spellingsOf(texts: readonly string[], type: DataType, given: Spelling): Spelling[] {
  if (isNumeric(type) && !given.decimal) {
    const numbers = texts.filter(FAMILIES.numbers);
    const point = numbers.some((text) => plain(text, '.') !== text) ? { decimal: '.' as const } : {};
    const decisive = numbers.find((text) => NUMBERS['.'].test(text) !== NUMBERS[','].test(text));
    if (decisive !== undefined) return [NUMBERS['.'].test(decisive) ? point : { decimal: ',' }];
    return numbers.some((text) => /[.,]/.test(text)) ? [point, { decimal: ',' }] : [point];
  }
  if ((isTimestamp(type) || type.kind === 'DATE') && !given.dateOrder) {
    const pairs = texts.map((text) => TWO_SMALL_PARTS.exec(text)).filter((pair) => pair !== null);
    const decisive = pairs.find((pair) => Number(pair[1]) > 12 !== Number(pair[2]) > 12);
    if (decisive) return [{ dateOrder: Number(decisive[1]) > 12 ? 'dmy' : 'mdy' }];
    return pairs.length === 0 ? [{}] : [{ dateOrder: 'dmy' }, { dateOrder: 'mdy' }];
  }
  return [given];
}

/** As `spellingsOf`, for a column whose type is given. Its numbers may be amounts. */
export function declaredSpellingsOf(texts: readonly string[], type: DataType, given: Spelling): Spelling[] {
  const currency = currencyOf(texts);
  const bare = isNumeric(type) ? texts.map((text) => bareAmount(text, currency)) : texts;
  if (!bare.some((text, i) => text !== texts[i] && FAMILIES.numbers(text))) return spellingsOf(texts, type, given);
  return spellingsOf(bare, type, given).map((spelling) => ({ ...spelling, currency }));
}

/** The types other than STRING that hold all of the texts without loss. */
export function guessesOf(texts: readonly string[], given: Spelling, mayBeNumbers: boolean): Guess[] {
  if (texts.every(FAMILIES.dates)) {
    const type = momentType(texts);
    return type ? spellingsOf(texts, type, given).map((spelling) => ({ type, spelling })) : [];
  }
  if (texts.every((text) => text.length === 8 && IS_CLOCK.test(text))) return [{ type: types.time(0), spelling: {} }];
  if (!mayBeNumbers) return [];
  if (texts.every(FAMILIES['true or false'])) return [{ type: types.boolean, spelling: {} }];
  if (texts.some((text) => IS_CODE.test(text))) return [];
  return spellingsOf(texts, types.double, given).flatMap((spelling) => {
    const { decimal = '.' } = spelling;
    if (!texts.every((text) => NUMBERS[decimal].test(text))) return [];
    // 555 123 456 and 192.168.100.200 are no numbers unless a fraction or the user says so.
    const unproven = !given.decimal && !texts.some((text) => text.includes(',') || text.includes(decimal));
    if (unproven && texts.some((text) => /\d\D\d{3}\D\d|\d[^\d.eE]\d/.test(text))) return [];
    const type = numberType(texts.map((text) => plain(text, decimal)));
    return type ? [{ type, spelling }] : [];
  });
}

function momentType(texts: readonly string[]): DataType | undefined {
  const parts = texts.map((text) => IS_MOMENT.exec(text)!);
  if (parts.every(([, , clock]) => !clock)) return types.date;
  const precision = parts.some(([, , , , fraction = '']) => /^\d{6}0*[1-9]/.test(fraction)) ? 9 : 6;
  const zoned = parts.filter(([, , , , , , zone]) => zone).length;
  return zoned === 0 ? types.timestamp(precision) : zoned === parts.length ? types.timestampLtz(precision) : undefined;
}

const SIGNIFICANT = '[eE].*|\\D';
const significant = (text: string): string => text.replace(new RegExp(SIGNIFICANT, 'g'), '').replace(/^0+|0+$/g, '');

function numberType(numbers: readonly string[]): DataType | undefined {
  let [digits, places] = [1, 0];
  let finite = true;
  for (const number of numbers) {
    const [, before, after = '', exponent = '0'] = /^-?(\d*)(?:\.(\d+))?(?:e(.+))?$/i.exec(number) ?? [];
    if (before === undefined) finite = false;
    else
      [digits, places] = [
        Math.max(digits, before.length + Number(exponent)),
        Math.max(places, after.length - Number(exponent)),
      ];
  }
  const isLong = (number: string): boolean =>
    /^-?\d+$/.test(number) && BigInt.asIntN(64, BigInt(number)) === BigInt(number);
  if (finite && places === 0 && (digits <= NARROW_DIGITS || numbers.every(isLong))) return types.bigint;
  const scale = places === 0 ? 0 : Math.max(LEAST_PLACES, places);
  const precision = digits + scale + HEADROOM <= NARROW_DIGITS ? NARROW_DIGITS : MAX_DIGITS;
  const decimal = finite && digits + scale <= MAX_DIGITS ? types.decimal(precision, scale) : undefined;
  if (decimal && places <= DECIMAL_PLACES) return decimal;
  return numbers.every((number) => significant(number) === significant(String(Number(number))))
    ? types.double
    : decimal;
}

/** A condition: the engine can read the text as the guess says, but `guessesOf` would not have guessed so. */
export function wouldLose(text: string, { type, spelling, empty }: Guess): string {
  if (empty) return `NOT ${meansNull(text, types.null)}`;
  if (type.kind === 'BOOLEAN') return `lower(trim(${text})) NOT IN ('true', 'false')`;
  if (type.kind === 'TIMESTAMP_LTZ')
    return `NOT (ends_with(${text}, 'Z') OR ${matches(text, '(?i).*:.*(z|utc|[+-][\\d:]+)\\s*')})`;
  if (!isNumeric(type)) return 'false';
  const isCode = `CASE WHEN ${text} < '1' OR contains(${text}, 'E') OR contains(${text}, 'e') THEN ${matches(text, CODE)} ELSE false END`;
  if (type.kind !== 'DOUBLE') return isCode;
  const number = plainNumber(text, spelling);
  const printed = `CAST(TRY_CAST(${number} AS DOUBLE) AS VARCHAR)`;
  const digits = (of: string): string => `trim(regexp_replace(${of}, '${SIGNIFICANT}', '', 'g'), '0')`;
  const short = `strlen(${text}) <= ${DOUBLE_DIGITS} AND NOT contains(lower(${text}), 'e')`;
  return `${isCode} OR CASE WHEN ${short} OR ${printed} = ${text} THEN false ELSE ${digits(printed)} <> ${digits(number)} END`;
}
