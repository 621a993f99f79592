// How a record's key or value holds a row.
import { engineType, quoteText } from '../../engine/sql-text.ts';
import { valueWidth } from '../../engine/vector.ts';
import { transformList } from '../../expr/share.ts';
import { type Field, isBinary, isInteger, isText, typeName } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import type { OptionGroup } from '../../types/options.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import { csvLine, csvOptions, csvRows, requireFlat, syntaxOf } from '../filesystem/csv-format.ts';
import { decodeMessages, encodeMessage, type JsonFormat, type MessageFact } from '../json/format.ts';
import { JSON_FORMATS } from '../json/formats.ts';
import { holdsObject } from '../text/json-input.ts';
import { checked } from '../text/parse-value.ts';
import { excerpt, fault } from '../text/text-input.ts';

export interface Decoding {
  readonly fields: readonly Field[];
  /** The positions of the fields that are wanted. */
  readonly columns: readonly number[];
  readonly options: Options;
  /** Columns of the records to pass on. */
  readonly kept: readonly string[];
  /** More to pass on, by column name. */
  readonly facts?: ReadonlyMap<string, MessageFact> | undefined;
}

export interface MessageFormat {
  readonly options: OptionGroup;
  readonly changes?: boolean;
  readonly facts?: ReadonlyMap<string, MessageFact> | undefined;
  /** A record without a value is a row too. */
  readonly readsNull?: boolean;
  /** The wanted fields as `c0`, `c1`, …, with `kind` for changes, from records with `bytes`. NULL bytes give NULLs. */
  decode(records: string, decoding: Decoding): string;
  /** A BLOB. With `changes`, the row has a `kind`. */
  encode(values: readonly string[], fields: readonly Field[], options: Options, changes: boolean): string;
}

const BYTE_ORDER_MARK = '\ufeff';

/** The records with the text of their `bytes` in `line`. */
function asLines(records: string, lenient: boolean): string {
  const texts = `SELECT *, TRY(decode(bytes)) AS line FROM (${records})`;
  const lines = `SELECT * REPLACE (if(starts_with(line, '${BYTE_ORDER_MARK}'), line[2:], line) AS line) FROM (${texts})`;
  const otherwise = lenient ? 'false' : fault("'it is not UTF-8 text; is the format right?'");
  return `SELECT * FROM (${lines}) WHERE CASE WHEN line IS NOT NULL OR bytes IS NULL THEN true ELSE ${otherwise} END`;
}

/** Like `asLines`, for JSON objects. Where `validate` is false, a malformed one may fail later. */
export function asObjects(records: string, lenient: boolean, validate: boolean | string): string {
  return `SELECT * FROM (${asLines(records, lenient)}) WHERE CASE WHEN line IS NULL THEN bytes IS NULL ELSE ${holdsObject(lenient, validate)} END`;
}

function jsonMessages(format: JsonFormat): MessageFormat {
  return {
    options: format.options,
    changes: format.images !== undefined,
    facts: format.facts,
    decode(records, { fields, columns, options, kept, facts = new Map() }) {
      const objects = asObjects(records, format.options.lenient.read(options), columns.length === 0 || 'careful');
      const told = [...facts].map(([name, fact]) => `, ${fact.sql(options)} AS ${name}`).join('');
      const wanted = columns.map((position) => fields[position]!);
      const passed = [...kept, ...facts.keys()].join();
      return decodeMessages(format, `SELECT *${told} FROM (${objects})`, wanted, options, passed);
    },
    encode: (...row) => `encode(${encodeMessage(format, ...row)})`,
  };
}

const csv: MessageFormat = {
  options: csvOptions,
  decode(records, decoding) {
    const { fields, options, kept } = decoding;
    fields.forEach(requireFlat);
    const { delimiter, quote, escape: escaper, comments } = syntaxOf(options);
    if (escaper !== undefined)
      throw unsupported(`reading Kafka with '${csvOptions.escape.key}'`, {
        remedy: 'leave the option out, and double the quotes within fields',
      });
    const lenient = csvOptions.lenient.read(options);
    const text = `rtrim(line, ${quoteText('\r\n')})`;
    const cells = `SELECT *, ${splitCsv(text, delimiter, quote)} AS cells FROM (${asLines(records, lenient)})`;
    const problem = `'expected ${fields.length} fields, but found ' || ${excerpt('line')}`;
    const whole = `CASE WHEN line IS NULL THEN true WHEN ${comments} AND starts_with(line, '#') THEN false
      WHEN ${lenient} OR len(cells) = ${fields.length} THEN true ELSE ${fault(problem)} END`;
    return csvRows(`SELECT * FROM (${cells}) WHERE ${whole}`, decoding, (at) => `cells[${at + 1}]`, kept.join());
  },
  encode: (values, fields, options) => `encode(${csvLine(values, fields, options)})`,
};

/** A list of the fields' texts, which is empty if a quote is never closed. */
function splitCsv(line: string, delimiter: string, quote: string | undefined): string {
  const plain = `string_split(${line}, ${quoteText(delimiter)})`;
  if (quote === undefined) return plain;
  const [d, q] = [delimiter, quote].map((character) => `\\x{${character.codePointAt(0)!.toString(16)}}`);
  const field = `(${q}(?:[^${q}]|${q}${q})*${q}|[^${d}${q}][^${d}]*|)${d}`;
  const closed = `${line} || ${quoteText(delimiter)}`;
  const unquoted = (cell: string): string =>
    `CASE WHEN starts_with(${cell}, ${quoteText(quote)}) THEN replace(${cell}[2:-2], ${quoteText(quote + quote)}, ${quoteText(quote)}) ELSE ${cell} END`;
  return `CASE WHEN NOT contains(${line}, ${quoteText(quote)}) THEN ${plain}
    WHEN NOT regexp_full_match(${closed}, '(?:${field})*') THEN []
    ELSE ${transformList(`regexp_extract_all(${closed}, '${field}', 1)`, unquoted)} END`;
}

export const rawOptions = {
  charset: option(optionTypes.choice('UTF-8'), { key: 'raw.charset', default: 'UTF-8', description: 'Of a string.' }),
  endianness: option(optionTypes.choice('big-endian'), {
    key: 'raw.endianness',
    default: 'big-endian',
    description: 'Of an integer.',
  }),
};

function onlyField(fields: readonly Field[]): Field {
  const [field] = fields;
  if (!field || fields.length > 1)
    throw invalid(`the format 'raw' holds one column, not ${fields.length}; declare only one, or use 'json' or 'csv'`);
  if (isText(field.type) || isBinary(field.type) || isInteger(field.type)) return field;
  throw unsupported(`${typeName(field.type)} in the format 'raw'`, {
    remedy: 'declare the column STRING, BYTES or an integer',
  });
}

const raw: MessageFormat = {
  options: rawOptions,
  readsNull: true,
  decode(records, { fields, kept }) {
    const field = onlyField(fields);
    const { type } = field;
    const integer = (): string =>
      `CASE WHEN octet_length(bytes) = ${valueWidth(type)} THEN CAST(CAST(bytes AS BIT) AS ${engineType(type)}) END`;
    const parsed = isText(type) ? 'TRY(decode(bytes))' : isBinary(type) ? 'bytes' : integer();
    const value = checked('CAST(bytes AS VARCHAR)', parsed, field, { scalar: () => parsed });
    return `SELECT ${value} AS c0, ${kept} FROM (${records})`;
  },
  encode([value], fields) {
    const { type } = onlyField(fields);
    return isText(type) ? `encode(${value})` : isBinary(type) ? value! : `CAST(CAST(${value} AS BIT) AS BLOB)`;
  },
};

export const MESSAGE_FORMATS: ReadonlyMap<string, MessageFormat> = new Map([
  ...JSON_FORMATS.map((format) => [format.name, jsonMessages(format)] as const),
  ['csv', csv],
  ['raw', raw],
]);
