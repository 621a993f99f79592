// Numbers and dates as people and spreadsheets write them, and SQL that reads them without rounding.
// The patterns serve both JavaScript and the engine.
import { engineType, quoteText } from '../../engine/sql-text.ts';
import type { ExpressionContext } from '../../expr/context.ts';
import { shareInLambdas } from '../../expr/share.ts';
import { shiftZoneSql } from '../../expr/timestamps.ts';
import { type DataType, isFloating, isNumeric, isText, isTimestamp, type TypeOf } from '../../types/data-type.ts';
import { flinkScalar, ISO_DATE, matches } from '../text/parse-value.ts';
import { bareAmountSql } from './amounts.ts';

/** What a column's texts leave open. Where it is unset, a text that would need it is no value. */
export interface Spelling {
  readonly decimal?: '.' | ',' | undefined;
  readonly dateOrder?: 'dmy' | 'mdy' | undefined;
  /** The numbers are written as amounts, with this sign or, if it is empty, without one. */
  readonly currency?: string | undefined;
}

const EXPONENT = '[eE][+-]?\\d{1,3}';
export const NOT_FINITE = '[+-]?(?:nan|inf|infinity)';
export const NULL_MARKS = ['', 'null', '\\n', 'na', 'n/a', '#n/a'];

export const groupMarks = (decimal: '.' | ','): string => `[${decimal === '.' ? ',' : '.'} \u00a0\u202f'’]`;

export function numberPattern(decimal: '.' | ','): string {
  const lakhs = decimal === '.' ? '|[1-9]\\d?(?:,\\d\\d)+,\\d{3}' : '';
  const whole = `\\d+|[1-9]\\d{0,2}(?:${groupMarks(decimal)}\\d{3})+${lakhs}`;
  return `[-+−]?(?:(?:${whole})(?:[${decimal}]\\d+)?|[${decimal}]\\d+)(?:${EXPONENT})?`;
}

export const DAY_OR_MONTH_FIRST = '(\\d\\d?)[-/.](\\d\\d?)[-/.]\\d{4}';
const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*';
/** Dates whose century is left open. */
export const SHORT_YEAR = `(?:\\d\\d?/\\d\\d?/|[0-3]\\d\\.[01]\\d\\.|\\d\\d?[ -]${MONTH}[ -])\\d\\d(?: .*)?`;
const DAYS = [
  '\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?',
  DAY_OR_MONTH_FIRST.replace(/[()]/g, ''),
  `\\d\\d?[ -]${MONTH}[ -]\\d{4}`,
  `${MONTH} \\d\\d?,? \\d{4}`,
];
const ZONE = 'z|utc|[+-](?:0\\d|1[0-8])(?::?[0-5]\\d)?';
/** Its groups are `MOMENT_PARTS`. Letter case does not matter. */
export const MOMENT = `(${DAYS.join('|')})(?:(?:,? |t)(\\d\\d?:\\d\\d)(?:(:\\d\\d)(?:\\.(\\d{1,9}))?)?( ?[ap]m)? ?(${ZONE})?)?`;
const MOMENT_PARTS = ['date', 'clock', 'seconds', 'fraction', 'half', 'zone'];

/** The text as a value of the type; NULL if it spells none, or has more digits than the type keeps. */
export function readSpelled(text: string, type: DataType, spelling: Spelling, context: ExpressionContext): string {
  if (isNumeric(type)) return readNumber(text, type, spelling);
  if (isTimestamp(type) || type.kind === 'DATE') return readMoment(text, type, spelling, context);
  if (type.kind === 'TIME') return readClock(text, type);
  if (type.kind !== 'BOOLEAN') return flinkScalar(text, type, ' ');

  return `CASE WHEN ${isWord(text, ['true', 't', 'yes', 'y', '1'])} THEN true WHEN ${isWord(text, ['false', 'f', 'no', 'n', '0'])} THEN false END`;
}

/** A fraction with no more than `digits` digits that count. */
const fraction = (digits: number): string => (digits === 0 ? '(?:\\.0+)?' : `(?:\\.\\d{1,${digits}}0*)?`);

function readClock(text: string, { precision }: TypeOf<'TIME'>): string {
  const ofDay = `\\s*(?:[01]?\\d|2[0-3]):\\d\\d(?::\\d\\d${fraction(Math.min(3, precision))})?\\s*`;
  const ofHalfDay = `try_strptime(upper(replace(${text}, ' ', '')), ['%I:%M%p', '%I:%M:%S%p'])`;
  return `CASE WHEN ${matches(text, ofDay)} THEN TRY_CAST(${text} AS TIME) ELSE CAST(${ofHalfDay} AS TIME) END`;
}

/** The number with a point for its decimal separator, and no other. */
export function plainNumber(text: string, { decimal }: Spelling): string {
  if (!decimal) return text;
  const ungrouped = `regexp_replace(replace(${text}, '−', '-'), ${quoteText(groupMarks(decimal))}, '', 'g')`;
  const pattern = `(?i)\\s*(?:${numberPattern(decimal)}|${NOT_FINITE})\\s*`;
  return `CASE WHEN ${matches(text, pattern)} THEN replace(${ungrouped}, ',', '.') END`;
}

function readNumber(text: string, type: DataType, { currency, ...spelling }: Spelling): string {
  if (currency !== undefined)
    return shareInLambdas([bareAmountSql(text, currency)], (bare) => readNumber(bare, type, spelling));
  const read = (number: string): string => {
    if (isFloating(type)) return flinkScalar(number, type, ' ');
    const cast = `TRY_CAST(${number} AS ${engineType(type)})`;
    const places = fraction(type.kind === 'DECIMAL' ? type.scale : 0);
    const unchanged = `CAST(CAST(${cast} AS VARCHAR) AS DOUBLE) = TRY_CAST(${number} AS DOUBLE)`;
    return `CASE WHEN ${matches(number, `\\s*[+-]?\\d*${places}\\s*`)} THEN ${cast}
      WHEN ${matches(number, `\\s*[+-]?[\\d.]+${EXPONENT}\\s*`)} AND ${unchanged} THEN ${cast} END`;
  };
  return spelling.decimal ? shareInLambdas([plainNumber(text, spelling)], read) : read(text);
}

type Moment = TypeOf<'DATE' | 'TIMESTAMP' | 'TIMESTAMP_LTZ'>;

function readMoment(text: string, type: Moment, { dateOrder }: Spelling, context: ExpressionContext): string {
  const precision = type.kind === 'DATE' ? 0 : type.precision;
  const clock = `[ T](?:[01]\\d|2[0-3]):\\d\\d:\\d\\d${fraction(precision)}`;
  const usual = ISO_DATE + { DATE: '', TIMESTAMP: clock, TIMESTAMP_LTZ: `${clock}(?:Z|\\+00(?::00)?)` }[type.kind];
  const days = [
    ...(dateOrder ? [dateOrder === 'dmy' ? '%d %m %Y' : '%m %d %Y'] : []),
    '%Y %m %d',
    '%d %b %Y',
    '%b %d %Y',
    '%d %B %Y',
    '%B %d %Y',
  ];
  const formats = days.flatMap((day) => [`'${day} %H:%M:%S'`, `'${day} %I:%M:%S%p'`]);
  const parts = `regexp_extract(lower(trim(${text})), ${quoteText(`^${MOMENT}$`)}, [${MOMENT_PARTS.map(quoteText)}])`;
  const other = shareInLambdas([parts], (found) => {
    const part = (name: string, absent = ''): string => `coalesce(nullif(${found}['${name}'], ''), '${absent}')`;
    const spaced = `regexp_replace(${part('date')}, '[-/., ]+', ' ', 'g')`;
    const wall = `try_strptime(${spaced} || ' ' || ${part('clock', '0:00')} || ${part('seconds', ':00')} || upper(trim(${part('half')})), [${formats}])`;
    const digits = `rtrim(${part('fraction')}, '0')`;
    const [fits, unzoned] = [`length(${digits}) <= ${precision}`, `${part('zone')} = ''`];
    if (type.kind === 'DATE')
      return `CASE WHEN ${fits} AND ${unzoned} AND CAST(${wall} AS TIME) = TIME '00:00:00' THEN CAST(${wall} AS DATE) END`;
    const value = (moment: string): string =>
      `TRY_CAST(strftime(${moment}, '%Y-%m-%d %H:%M:%S.') || rpad(${digits}, ${Math.max(1, precision)}, '0') AS ${engineType(type)})`;
    if (type.kind === 'TIMESTAMP') return `CASE WHEN ${fits} AND ${unzoned} THEN ${value(wall)} END`;
    const hhmm = `coalesce(TRY_CAST(rpad(replace(${part('zone')}, ':', ''), 5, '0') AS INTEGER), 0)`;
    const instant = `${wall} - to_minutes(${hhmm} // 100 * 60 + ${hhmm} % 100)`;
    return `CASE WHEN NOT ${fits} THEN NULL WHEN ${unzoned} THEN ${shiftZoneSql(value(wall), type, 'instant', context)} ELSE ${value(instant)} END`;
  });
  return `CASE WHEN ${matches(text, usual)} THEN TRY_CAST(${text} AS ${engineType(type)}) WHEN ${text} IS NOT NULL THEN ${other} END`;
}

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** A pattern, since the engine plans IN and list_contains too slowly for files of many columns. */
export function isAmong(text: string, texts: readonly string[] = []): string {
  return texts.length > 0 ? matches(text, texts.map(escaped).join('|')) : 'false';
}

const isWord = (text: string, words: readonly string[]): string =>
  matches(text, `(?i)\\s*(?:${words.map(escaped).join('|')})\\s*`);

/** A condition: the text stands for NULL in a column of the type. */
export function meansNull(text: string, type: DataType, nulls?: readonly string[]): string {
  return isText(type) ? isAmong(text, nulls) : `(${isAmong(text, nulls)} OR ${isWord(text, NULL_MARKS)})`;
}
