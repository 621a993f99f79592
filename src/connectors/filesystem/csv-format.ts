import { column, member } from '../../engine/relation.ts';
import { quoteText, selectList } from '../../engine/sql-text.ts';
import { shareInLambdas, transformList } from '../../expr/share.ts';
import { childTypes, type DataType, type Field, isNested, typeName } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { type Options, type OptionType, option, optionTypes } from '../../types/options.ts';
import { withoutEffect } from '../known-options.ts';
import { ABSENT_FIELD, csvField, csvInput } from '../text/csv-input.ts';
import type { CsvSyntax } from '../text/csv-records.ts';
import { checked, flinkScalar, mendOrIgnore, type Parsing, withoutMissing } from '../text/parse-value.ts';
import { printCsvLine, printValue } from '../text/print-value.ts';
import { decodeText } from '../text/text-input.ts';
import { type Format, type ReadRequest, textFiles, writeLines } from './format.ts';

export const csvCharacter: OptionType<string> = {
  expected: "one character, or an escape such as '\\t' or '\\u0001'",
  parse(text) {
    const code = /^\\u([\da-f]{4})$/i.exec(text)?.[1];
    const character = code ? String.fromCharCode(Number.parseInt(code, 16)) : text === '\\t' ? '\t' : text;
    return /^[^\r\n\0]$/.test(character) ? character : undefined;
  },
};

const flag = (key: string, description: string) => option(optionTypes.boolean, { key, default: 'false', description });

export const csvOptions = {
  delimiter: option(csvCharacter, { key: 'csv.field-delimiter', default: ',', description: 'What separates fields.' }),
  quote: option(csvCharacter, { key: 'csv.quote-character', default: '"', description: 'What encloses a field.' }),
  noQuote: flag('csv.disable-quote-character', 'Quotes are ordinary characters.'),
  escape: option(csvCharacter, { key: 'csv.escape-character', description: 'Takes the next character literally.' }),
  comments: flag('csv.allow-comments', 'Lines that start with `#` are skipped.'),
  lenient: flag('csv.ignore-parse-errors', 'Bad or missing fields become NULL, and malformed lines are skipped.'),
  elementDelimiter: option(csvCharacter, {
    key: 'csv.array-element-delimiter',
    default: ';',
    description: 'What separates the parts of an ARRAY or a ROW.',
  }),
  nullText: option(optionTypes.text, {
    key: 'csv.null-literal',
    description: 'The text that stands for NULL. Without it, an empty field is an empty string, and no number.',
  }),
  ...withoutEffect('csv.write-bigdecimal-in-scientific-notation'),
};

export function syntaxOf(options: Options): CsvSyntax {
  const { delimiter, quote, noQuote, escape: escaper, comments } = csvOptions;
  if (noQuote.read(options) && quote.isSet(options))
    throw invalid(`'${quote.key}' and '${noQuote.key}' exclude each other`);
  const syntax = {
    delimiter: delimiter.read(options),
    quote: noQuote.read(options) ? undefined : quote.read(options),
    escape: escaper.read(options),
    comments: comments.read(options),
  };
  if (syntax.delimiter === syntax.quote || syntax.delimiter === syntax.escape) {
    throw invalid(`'${delimiter.key}' must differ from the quote and escape characters`);
  }
  if (syntax.quote !== undefined && syntax.quote > '\x7f')
    throw unsupported(`a '${quote.key}' outside ASCII`, { remedy: 'replace it in the file with one such as "' });
  return syntax;
}

export function requireFlat({ name, type }: Field): void {
  if (type.kind === 'MAP' || type.kind === 'MULTISET' || childTypes(type).some(isNested)) {
    throw invalid(`column '${name}': CSV cannot hold ${typeName(type)}; use the format 'json' or 'parquet'`);
  }
}

function parseField(text: string, field: Field, parsing: Parsing, options: Options): string {
  const { name, type } = field;
  if (!isNested(type)) return checked(text, parsing.scalar(text, field), field, parsing);
  const nullText = csvOptions.nullText.read(options);
  const part = (item: string, inner: Field): string =>
    parseField(nullText === undefined ? item : `nullif(${item}, ${quoteText(nullText)})`, inner, parsing, options);
  const parts = `string_split(${text}, ${quoteText(csvOptions.elementDelimiter.read(options))})`;
  if (type.kind === 'ARRAY') {
    const elements = transformList(parts, (item) => part(item, { name: `${name}[]`, type: type.element }));
    return checked(text, `CASE WHEN ${text} = '' THEN [] ELSE ${elements} END`, field, parsing);
  }
  const fields = type.kind === 'ROW' ? type.fields : [];
  const row = shareInLambdas([parts], (items) => {
    const members = fields.map(
      (inner, i) => `${member(i)}: ${part(`${items}[${i + 1}]`, { ...inner, name: `${name}.${inner.name}` })}`,
    );
    return `{${members}}`;
  });
  return checked(text, `CASE WHEN len(${parts}) = ${fields.length} THEN ${row} END`, field, parsing);
}

function printField(value: string, type: DataType, options: Options): string {
  const delimiter = quoteText(csvOptions.elementDelimiter.read(options));
  const part = (item: string, inner: DataType): string =>
    `coalesce(${printField(item, inner, options)}, ${quoteText(csvOptions.nullText.read(options) ?? '')})`;
  if (type.kind === 'ARRAY')
    return `array_to_string(${transformList(value, (item) => part(item, type.element))}, ${delimiter})`;
  if (type.kind !== 'ROW') return printValue(value, type, { separator: ' ', instantSeparator: ' ' });
  const members = type.fields.map((field, i) => part(`${value}.${member(i)}`, field.type));
  return `CASE WHEN ${value} IS NOT NULL THEN concat_ws(${delimiter}, ${members}) END`;
}

/** A query of the wanted fields and the columns `kept`. `cell` gives a field's text in a record, by its position. */
export function csvRows(
  records: string,
  { fields, columns, options }: Omit<ReadRequest, 'files'>,
  cell: (position: number) => string,
  kept: string,
): string {
  const nullText = csvOptions.nullText.read(options);
  const parsing: Parsing = {
    lenient: csvOptions.lenient.read(options),
    scalar: (text, { type }) => flinkScalar(text, type, ' '),
    hint: (text, { name }) => `CASE WHEN ${text} = '' THEN '; set ''csv.null-literal'' = '''' to read it as NULL'
      WHEN lower(trim(${text})) = ${quoteText(name.toLowerCase())} THEN '; to load a file with a header, use lochan load'
      ELSE ${mendOrIgnore(csvOptions.lenient.key)} END`,
  };
  const texts = columns.map((position) => {
    const text = nullText === undefined ? cell(position) : `nullif(${cell(position)}, ${quoteText(nullText)})`;
    return `${text} AS ${csvField(position)}, `;
  });
  const values = columns.map((position) => parseField(csvField(position), fields[position]!, parsing, options));
  return withoutMissing(
    `SELECT ${selectList(values)}, ${kept} FROM (SELECT ${texts.join('')} record, ${kept} FROM (${records}))`,
    columns.map((position) => fields[position]!),
    parsing,
  );
}

export function csvLine(values: readonly string[], fields: readonly Field[], options: Options): string {
  fields.forEach(requireFlat);
  const cells = fields.map(({ type }, i) => ({ text: printField(values[i]!, type, options), type }));
  return printCsvLine(cells, { ...syntaxOf(options), nullText: csvOptions.nullText.read(options) ?? '' });
}

export const csvFormat: Format = {
  options: csvOptions,
  suffix: 'csv',

  async read(work, request) {
    const { files, fields, options } = request;
    fields.forEach(requireFlat);
    const lenient = csvOptions.lenient.read(options);
    const input = await csvInput(work, await textFiles(work, files), {
      ...syntaxOf(options),
      delimiterOption: `'${csvOptions.delimiter.key}'`,
      width: fields.length,
      lenient,
    });
    const cell = (position: number): string => {
      const text = `coalesce(${csvField(position)}, '')`;
      return lenient ? `nullif(${text}, ${quoteText(ABSENT_FIELD)})` : text;
    };
    return decodeText(work, input, (records) => csvRows(records, request, cell, 'file'));
  },

  write: (work, rows, fields, folder, options) =>
    writeLines(
      work,
      rows,
      csvLine(
        fields.map((_, i) => column(i)),
        fields,
        options,
      ),
      folder,
    ),
};
