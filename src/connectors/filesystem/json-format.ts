// The formats `json` and `debezium-json`, which wraps each row of JSON in a change event.
import { column } from '../../engine/relation.ts';
import { type Field, isTimestamp } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { type Option, type Options, option, optionTypes } from '../../types/options.ts';
import { withoutEffect } from '../known-options.ts';
import { jsonInput } from '../text/json-input.ts';
import { exactLines, type JsonParsing, jsonMembers, jsonRows } from '../text/json-values.ts';
import { flinkScalar, withoutMissing } from '../text/parse-value.ts';
import { printObject } from '../text/print-value.ts';
import { decodeText, excerpt, fault } from '../text/text-input.ts';
import { type Format, textFiles, writeLines } from './format.ts';

interface SharedOptions {
  readonly lenient: Option<boolean>;
  readonly timestamps: Option<'SQL' | 'ISO-8601'>;
  readonly omitNulls: Option<boolean>;
}

function sharedOptions(format: string): SharedOptions {
  return {
    lenient: option(optionTypes.boolean, {
      key: `${format}.ignore-parse-errors`,
      default: 'false',
      description: 'Bad values become NULL, and malformed lines are skipped.',
    }),
    timestamps: option(optionTypes.choice('SQL', 'ISO-8601'), {
      key: `${format}.timestamp-format.standard`,
      default: 'SQL',
      description: 'Whether a space or a `T` stands between date and time.',
    }),
    omitNulls: option(optionTypes.boolean, {
      key: `${format}.encode.ignore-null-fields`,
      default: 'false',
      description: 'NULL fields are not written.',
    }),
    ...withoutEffect(
      ...[
        'map-null-key.mode',
        'map-null-key.literal',
        'encode.decimal-as-plain-number',
        'decode.json-parser.enabled',
      ].map((key) => `${format}.${key}`),
    ),
  };
}

export const jsonOptions = {
  ...sharedOptions('json'),
  requireKeys: option(optionTypes.boolean, {
    key: 'json.fail-on-missing-field',
    default: 'false',
    description: 'A missing key is an error, not NULL.',
  }),
};

export const debeziumOptions = {
  ...sharedOptions('debezium-json'),
  wrapped: option(optionTypes.boolean, {
    key: 'debezium-json.schema-include',
    default: 'false',
    description: 'Each event is the `payload` of a message that also has a `schema`.',
  }),
};

const separatorOf = (declared: SharedOptions, options: Options): string =>
  declared.timestamps.read(options) === 'SQL' ? ' ' : 'T';

function parsingOf(declared: SharedOptions, options: Options): JsonParsing {
  const separator = separatorOf(declared, options);
  const other = separator === ' ' ? 'T' : ' ';
  const remedy = `; set ''${declared.timestamps.key}'' = ''${other === 'T' ? 'ISO-8601' : 'SQL'}''`;
  return {
    lenient: declared.lenient.read(options),
    scalar: (text, { type }) => flinkScalar(text, type, separator),
    hint: (text, { type }) =>
      isTimestamp(type) ? `CASE WHEN ${flinkScalar(text, type, other)} IS NULL THEN '' ELSE '${remedy}' END` : "''",
  };
}

function printRow(fields: readonly Field[], declared: SharedOptions, options: Options): string {
  const separator = separatorOf(declared, options);
  const printing = { separator, instantSeparator: separator, omitNulls: declared.omitNulls.read(options) };
  return printObject(
    fields.map((_, i) => column(i)),
    fields,
    printing,
  );
}

export const jsonFormat: Format = {
  options: jsonOptions,
  suffix: 'json',

  async read(work, { files, fields, columns, options }) {
    const parsing = { ...parsingOf(jsonOptions, options), requireKeys: jsonOptions.requireKeys.read(options) };
    if (parsing.lenient && parsing.requireKeys) {
      throw invalid(`'${jsonOptions.lenient.key}' and '${jsonOptions.requireKeys.key}' exclude each other`);
    }
    const wanted = columns.map((position) => fields[position]!);
    const input = jsonInput(work, await textFiles(work, files), {
      lenient: parsing.lenient,
      validate: wanted.length === 0,
    });
    return decodeText(work, input, (records) =>
      withoutMissing(jsonRows(exactLines(records, wanted), wanted, parsing, 'file'), wanted, parsing),
    );
  },

  write: (work, rows, fields, folder, options) =>
    writeLines(work, rows, printRow(fields, jsonOptions, options), folder),
};

/** One record for each row image of each event, with the image in `line`. */
function rowImages(records: string, options: Options): string {
  const wrapped = debeziumOptions.wrapped.read(options);
  const event = wrapped ? `${jsonMembers('line', ['payload'])}[1]` : 'line';
  const parts = `SELECT ${jsonMembers(event, ['op', 'before', 'after', 'payload'])} AS parts, file, record FROM (${records})`;
  const [op, before, after] = ['parts[1]', 'parts[2]', 'parts[3]'];
  const image = (kind: RowKind, json: string): string => `{kind: ${kind}::TINYINT, line: ${json}}`;
  const present = (json: string): string => `starts_with(${json}, '{')`;
  const problem = `CASE
    WHEN ${op} IS NULL THEN 'the event has no "op"' || CASE WHEN ${wrapped} OR parts[4] IS NOT NULL
      THEN '; set ''${debeziumOptions.wrapped.key}'' = ''${!wrapped}''' ELSE '' END
    WHEN ${op} NOT IN ('c', 'r', 'u', 'd') THEN 'the event has the unknown "op" ' || ${excerpt(op)}
    WHEN ${op} IN ('c', 'r') OR ${present(before)} THEN 'the event has no "after"'
    ELSE 'the event has no "before"; PostgreSQL sends it only under REPLICA IDENTITY FULL' END`;
  const images = `CASE
    WHEN ${op} IN ('c', 'r') AND ${present(after)} THEN [${image(RowKind.insert, after)}]
    WHEN ${op} = 'u' AND ${present(before)} AND ${present(after)}
      THEN [${image(RowKind.updateBefore, before)}, ${image(RowKind.updateAfter, after)}]
    WHEN ${op} = 'd' AND ${present(before)} THEN [${image(RowKind.delete, before)}]
    ELSE ${debeziumOptions.lenient.read(options) ? '[]' : fault(problem)} END`;
  return `SELECT image.line AS line, image.kind AS kind, file, record FROM (SELECT unnest(${images}) AS image, file, record FROM (${parts}))`;
}

export const debeziumFormat: Format = {
  options: debeziumOptions,
  suffix: 'json',
  changes: true,

  async read(work, { files, fields, columns, options }) {
    const parsing = parsingOf(debeziumOptions, options);
    const wanted = columns.map((position) => fields[position]!);
    const input = jsonInput(work, await textFiles(work, files), { lenient: parsing.lenient });
    return decodeText(work, input, (records) =>
      withoutMissing(
        jsonRows(rowImages(exactLines(records, wanted), options), wanted, parsing, 'file, kind'),
        wanted,
        parsing,
      ),
    );
  },

  write(work, rows, fields, folder, options) {
    if (debeziumOptions.wrapped.read(options)) throw invalid(`'${debeziumOptions.wrapped.key}' is for reading only`);
    const row = printRow(fields, debeziumOptions, options);
    const retracts = rows.changes ? `kind IN (${RowKind.updateBefore}, ${RowKind.delete})` : 'false';
    const line = `CASE WHEN ${retracts} THEN '{"before":' || ${row} || ',"after":null,"op":"d"}'
      ELSE '{"before":null,"after":' || ${row} || ',"op":"c"}' END`;
    return writeLines(work, rows, line, folder);
  },
};
