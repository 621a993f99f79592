// SQL that turns values into the text of CSV and JSON. NULL stays NULL unless said otherwise.

import { member } from '../../engine/relation.ts';
import { holdsNanos, quoteText, raise } from '../../engine/sql-text.ts';
import { variantJsonSql } from '../../engine/variant-text.ts';
import type { Work } from '../../engine/work.ts';
import { transformList } from '../../expr/share.ts';
import {
  type DataType,
  entryTypes,
  type Field,
  isBinary,
  isFloating,
  isInteger,
  isNested,
  isText,
  isTimestamp,
  isVariant,
  types,
} from '../../types/data-type.ts';

export interface Printing {
  /** What stands between the date and the time of a TIMESTAMP, and of a TIMESTAMP_LTZ. */
  readonly separator: string;
  readonly instantSeparator: string;
  /** Decimals are JSON strings, so that no reader takes them for doubles. */
  readonly quoteDecimals?: boolean;
  /** An object leaves out its NULL members. */
  readonly omitNulls?: boolean;
}

/** Nested values come as JSON. */
export function printValue(value: string, type: DataType, printing: Printing): string {
  const text = `CAST(${value} AS VARCHAR)`;
  // The engine calls the year 0 "1 BC".
  const dated =
    isTimestamp(type) && holdsNanos(type)
      ? text
      : `CASE WHEN ${value} < DATE '0001-01-01' THEN '0000' || replace(${text}[5:], ' (BC)', '') ELSE ${text} END`;
  const separated = (separator: string): string =>
    separator === ' ' ? dated : `replace(${dated}, ' ', '${separator}')`;
  switch (type.kind) {
    case 'FLOAT':
    case 'DOUBLE':
      return `CASE WHEN isfinite(${value}) THEN ${text} WHEN isnan(${value}) THEN 'NaN'
        WHEN ${value} > 0 THEN 'Infinity' WHEN ${value} < 0 THEN '-Infinity' END`;
    case 'DECIMAL':
      return type.scale < type.precision ? text : `regexp_replace(${text}, '^(-?)\\.', '\\10.')`;
    case 'BINARY':
    case 'VARBINARY':
      return `to_base64(${value})`;
    case 'VARIANT':
      return variantJsonSql(value);
    case 'DATE':
      return dated;
    case 'TIMESTAMP':
      return separated(printing.separator);
    case 'TIMESTAMP_LTZ':
      return `(${separated(printing.instantSeparator)} || 'Z')`;
    case 'ARRAY':
    case 'MAP':
    case 'MULTISET':
    case 'ROW':
      return printJson(value, type, printing);
    default:
      return text;
  }
}

/** A JSON object of the values, named after the fields. It is never NULL. */
export function printObject(values: readonly string[], fields: readonly Field[], printing: Printing): string {
  const members = fields.map((field, i) => {
    const json = printJson(values[i]!, field.type, printing);
    const key = `${JSON.stringify(field.name)}:`;
    return printing.omitNulls
      ? `${quoteText(key)} || ${json}`
      : `${quoteText(i ? `,${key}` : key)}, coalesce(${json}, 'null')`;
  });
  return `concat('{', ${printing.omitNulls ? `concat_ws(',', ${members})` : members.join() || "''"}, '}')`;
}

const jsonString = (text: string): string => `CAST(to_json(${text}) AS VARCHAR)`;

export function printJson(value: string, type: DataType, printing: Printing): string {
  const part = (inner: string, innerType: DataType): string =>
    `coalesce(${printJson(inner, innerType, printing)}, 'null')`;
  const joined = (list: string, each: (item: string) => string): string =>
    `array_to_string(${transformList(list, each)}, ',')`;
  switch (type.kind) {
    case 'ARRAY':
      return `('[' || ${joined(value, (item) => part(item, type.element))} || ']')`;
    case 'MAP':
    case 'MULTISET': {
      const [key, element] = entryTypes(type);
      const entry = (item: string): string =>
        `${jsonString(printValue(`${item}['key']`, key, printing))} || ':' || ${part(`${item}['value']`, element)}`;
      return `('{' || ${joined(`map_entries(${value})`, entry)} || '}')`;
    }
    case 'ROW': {
      const members = type.fields.map((_, i) => `${value}['${member(i)}']`);
      return `CASE WHEN ${value} IS NOT NULL THEN ${printObject(members, type.fields, printing)} END`;
    }
    default: {
      const text = printValue(value, type, printing);
      const quoted = `('"' || ${text} || '"')`;
      if (isText(type)) return jsonString(value);
      if (isVariant(type)) return text;
      if (isFloating(type)) return `CASE WHEN isfinite(${value}) THEN ${text} ELSE ${quoted} END`;
      return isInteger(type) || type.kind === 'BOOLEAN' || (type.kind === 'DECIMAL' && !printing.quoteDecimals)
        ? text
        : quoted;
    }
  }
}

export interface CsvPrinting {
  readonly delimiter: string;
  readonly quote: string | undefined;
  readonly escape?: string | undefined;
  readonly nullText: string;
}

/** A line of CSV, without its end, from values of these types that are already text. */
export function printCsvLine(cells: readonly { text: string; type: DataType }[], printing: CsvPrinting): string {
  const { delimiter, quote, escape: escaper, nullText } = printing;
  const special = `\r\n${delimiter}${quote ?? ''}${escaper ?? ''}`;
  const characters = special.replace(/[\\\]^[-]/g, '\\$&');
  const spell = (text: string): string => {
    if (quote === undefined && escaper !== undefined) {
      return `regexp_replace(${text}, ${quoteText(`[${characters}]`)}, ${quoteText(`${escaper.replace('\\', '\\\\')}\\0`)}, 'g')`;
    }
    const needsQuotes = `regexp_matches(${text}, ${quoteText(`[${characters}]${quote === undefined ? '' : '|^#|^$'}`)})`;
    if (quote === undefined) {
      const failure = raise(`'the value ''' || left(${text}, 80) || ''' needs quotes, which are disabled'`);
      return `CASE WHEN ${needsQuotes} THEN ${failure} ELSE ${text} END`;
    }
    const doubled = (inner: string, character: string): string =>
      `replace(${inner}, ${quoteText(character)}, ${quoteText(character + character)})`;
    const inner = doubled(escaper === undefined || escaper === quote ? text : doubled(text, escaper), quote);
    return `CASE WHEN ${needsQuotes} THEN ${quoteText(quote)} || ${inner} || ${quoteText(quote)} ELSE ${text} END`;
  };
  // Numbers, truth values and times have only these characters, and need no look.
  const mayNeedCare = (type: DataType): boolean =>
    [isText, isBinary, isNested, isVariant].some((is) => is(type)) || /[A-Za-z\d+\-.: ]/.test(special);
  const fields = cells.map(
    ({ text, type }) => `coalesce(${mayNeedCare(type) ? spell(text) : text}, ${quoteText(nullText)})`,
  );
  return `concat_ws(${quoteText(delimiter)}, ${fields})`;
}

/** Writes a query's one column of text to a file, a row a line, and returns the number of lines. */
export async function copyLines(work: Work, query: string, path: string): Promise<number> {
  const copy = `COPY (${query}) TO ${quoteText(path)} (FORMAT csv, HEADER false, QUOTE '', ESCAPE '')`;
  return Number((await work.rows(copy, [types.bigint]))[0]![0]);
}
