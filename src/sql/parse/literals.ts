import { type DataType, types, withNullable } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid, type Position } from '../../types/errors.ts';
import { MILLIS_PER_DAY, parseDate, parseTime, parseTimestamp } from '../../types/temporal.ts';
import type { ExpressionOf } from './ast.ts';
import { type Cursor, isNumberText } from './cursor.ts';

type Literal = ExpressionOf<'literal'>;

const INT = withNullable(types.int, false);
const BIGINT = withNullable(types.bigint, false);

export function literalAt(at: Position, value: Datum, type: DataType): Literal {
  return { kind: 'literal', at, value, type: withNullable(type, value === null) };
}

export function textLiteral(at: Position, text: string): Literal {
  const length = /[\ud800-\udbff]/.test(text) ? [...text].length : text.length;
  return { kind: 'literal', at, value: text, type: { kind: 'CHAR', length, nullable: false } };
}

export function numberLiteral(at: Position, text: string): Literal {
  if (/^-?\d{1,9}$/.test(text)) return { kind: 'literal', at, value: Number(text) | 0, type: INT };
  const outOfRange = (): Error => invalid(`the number ${text.slice(0, 60)} is out of range`, { position: at });
  if (/e/i.test(text)) {
    if (!Number.isFinite(Number(text))) throw outOfRange();
    return literalAt(at, Number(text) + 0, types.double);
  }
  const [whole = '', fraction = ''] = text.replace('-', '').split('.');
  const precision = whole.length + fraction.length;
  if ((whole.replace(/^0+/, '') + fraction).length > 38) throw outOfRange();
  const value = BigInt(whole + fraction) * (text.startsWith('-') ? -1n : 1n);
  if (fraction === '' && BigInt.asIntN(32, value) === value) return literalAt(at, Number(value), INT);
  if (fraction === '' && BigInt.asIntN(64, value) === value) return literalAt(at, value, BIGINT);
  return literalAt(at, value, types.decimal(Math.min(precision, 38), fraction.length));
}

/** The literal that comes next, if one does. */
export function acceptLiteral(cursor: Cursor): Literal | undefined {
  const { token } = cursor;
  switch (token.kind) {
    case 'number':
      return numberLiteral(cursor.at, cursor.advance().text);
    case 'string':
      return textLiteral(cursor.at, continuedString(cursor));
    case 'parameter':
      return { kind: 'literal', at: cursor.at, ...cursor.parameter() };
    case 'variable': {
      if (cursor.peek(1).key === '.') return undefined;
      const { at } = cursor;
      const text = cursor.textOf(cursor.advance());
      return isNumberText(text) ? numberLiteral(at, text) : textLiteral(at, text);
    }
    case 'word':
      return keywordLiteral(cursor);
    default:
      return undefined;
  }
}

/** Strings on consecutive lines are one string. */
function continuedString(cursor: Cursor): string {
  let token = cursor.advance();
  let text = cursor.textOf(token);
  while (cursor.token.kind === 'string' && cursor.token.line > token.line) {
    token = cursor.advance();
    text += cursor.textOf(token);
  }
  return text;
}

function keywordLiteral(cursor: Cursor): Literal | undefined {
  const { token, at } = cursor;
  const { key } = token;
  if (key === 'NULL' || key === 'TRUE' || key === 'FALSE' || key === 'UNKNOWN') {
    cursor.advance();
    if (key === 'NULL') return literalAt(at, null, types.null);
    return literalAt(at, key === 'UNKNOWN' ? null : key === 'TRUE', types.boolean);
  }
  const next = cursor.peek(1);
  if (key === 'U' && next.key === '&' && cursor.accept('U', '&')) return textLiteral(at, unicodeString(cursor));
  if (next.kind !== 'string' && next.kind !== 'variable' && next.kind !== 'parameter') return undefined;
  if (key === 'DATE' || key === 'TIME' || key === 'TIMESTAMP') {
    cursor.advance();
    return temporalLiteral(at, key, cursor.string().trim());
  }
  if (next.kind !== 'string' || next.start !== token.end || !/^(X|N|_UTF8|_UTF16|_LATIN1)$/.test(key)) return undefined;
  cursor.advance();
  const text = continuedString(cursor);
  if (key !== 'X') return textLiteral(at, text);
  if (text.length % 2 === 1 || /[^\da-f]/i.test(text)) {
    throw invalid('a binary literal needs pairs of hexadecimal digits', { position: at });
  }
  return literalAt(at, Buffer.from(text, 'hex'), types.binary(text.length / 2));
}

function unicodeString(cursor: Cursor): string {
  const { at } = cursor;
  const text = cursor.string();
  const marker = cursor.accept('UESCAPE') ? cursor.string() : '\\';
  if (!/^[^\da-f+"'\s]$/i.test(marker)) throw invalid('UESCAPE needs one character that is no digit', { position: at });
  const code = `\\u${marker.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const escapes = new RegExp(`${code}(${code}|[\\da-f]{4}|\\+(?:0[\\da-f]|10)[\\da-f]{4})?`, 'gi');
  return text.replace(escapes, (_, digits: string | undefined) => {
    if (digits === undefined) throw invalid('a Unicode escape needs four hexadecimal digits', { position: at });
    return digits === marker ? marker : String.fromCodePoint(Number.parseInt(digits, 16));
  });
}

const TEMPORAL_FORMS = { DATE: 'yyyy-MM-dd', TIME: 'HH:mm:ss', TIMESTAMP: 'yyyy-MM-dd HH:mm:ss' } as const;

function temporalLiteral(at: Position, kind: keyof typeof TEMPORAL_FORMS, text: string): Literal {
  const value = kind === 'DATE' ? parseDate(text) : kind === 'TIME' ? parseTime(text) : parseTimestamp(text);
  if (value === undefined) {
    throw invalid(`'${text}' is no ${kind}; write it as '${TEMPORAL_FORMS[kind]}'`, { position: at });
  }
  const digits = text.split('.')[1]?.length ?? 0;
  return literalAt(at, value, kind === 'DATE' ? types.date : kind === 'TIME' ? types.time(0) : types.timestamp(digits));
}

/** Each unit's size in months or milliseconds, and what stands before it in a compound interval. */
const UNITS = {
  YEAR: { months: true, size: 12, after: '' },
  MONTH: { months: true, size: 1, after: '-' },
  DAY: { months: false, size: MILLIS_PER_DAY, after: '' },
  HOUR: { months: false, size: 3_600_000, after: ' ' },
  MINUTE: { months: false, size: 60_000, after: ':' },
  SECOND: { months: false, size: 1000, after: ':' },
  QUARTER: { months: true, size: 3, after: '' },
  WEEK: { months: false, size: 7 * MILLIS_PER_DAY, after: '' },
} as const;

type Unit = keyof typeof UNITS;
const UNIT_NAMES = Object.keys(UNITS) as Unit[];

function seesIntervalUnit(cursor: Cursor): boolean {
  return Object.hasOwn(UNITS, cursor.token.key.replace(/S$/, ''));
}

function intervalUnit(cursor: Cursor): Unit {
  const unit = seesIntervalUnit(cursor)
    ? (cursor.advance().key.replace(/S$/, '') as Unit)
    : cursor.oneOf(...UNIT_NAMES);
  if (cursor.sees('(')) cursor.tuple(() => cursor.wholeNumber());
  return unit;
}

/** `DAY` or `DAY TO SECOND`, as the units that it spans. */
function intervalUnits(cursor: Cursor): Unit[] {
  const { at } = cursor;
  const first = intervalUnit(cursor);
  if (!cursor.accept('TO')) return [first];
  const last = intervalUnit(cursor);
  const units = UNIT_NAMES.slice(UNIT_NAMES.indexOf(first), UNIT_NAMES.indexOf(last) + 1);
  if (units.length > 1 && units.slice(1).every((unit) => UNITS[unit].after !== '')) return units;
  throw invalid(`there is no interval from ${first} to ${last}`, { position: at });
}

export function intervalType(cursor: Cursor): DataType {
  return UNITS[intervalUnits(cursor)[0]!].months ? types.intervalMonths : types.intervalMillis;
}

/** Reads the units that follow an interval's text. */
export function intervalLiteral(cursor: Cursor, at: Position, text: string, negated: boolean): Literal {
  const units = intervalUnits(cursor);
  const fields = units.map((unit, i) => (i === 0 ? '(\\d{1,10})' : `${UNITS[unit].after}(\\d\\d?)`)).join('');
  const match = new RegExp(`^([+-]?)${fields}${units.at(-1) === 'SECOND' ? '(?:\\.(\\d+))?' : ''}$`).exec(text.trim());
  const malformed = (): Error =>
    invalid(`'${text}' is no interval of ${units.length === 1 ? units[0] : `${units[0]} TO ${units.at(-1)}`}`, {
      position: at,
    });
  if (!match) throw malformed();
  let size = BigInt((match[units.length + 2] ?? '').padEnd(3, '0').slice(0, 3));
  units.forEach((unit, i) => {
    const amount = BigInt(match[i + 2]!) * BigInt(UNITS[unit].size);
    if (i > 0 && amount >= UNITS[units[i - 1]!].size) throw malformed();
    size += amount;
  });
  const value = (match[1] === '-') === negated ? size : -size;
  if (!UNITS[units[0]!].months) return literalAt(at, value, types.intervalMillis);
  if (BigInt.asIntN(32, value) !== value) throw malformed();
  return literalAt(at, Number(value), types.intervalMonths);
}
