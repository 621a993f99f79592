// Formats whose messages are JSON objects, whether a file holds them as lines or a topic as records.
import { RETRACTS } from '../../table/merge/records.ts';
import { type DataType, type Field, isTimestamp, types } from '../../types/data-type.ts';
import type { RowKind } from '../../types/datum.ts';
import { type Option, type OptionGroup, type Options, option, optionTypes } from '../../types/options.ts';
import { withoutEffect } from '../known-options.ts';
import { exactLines, type JsonParsing, jsonRows, jsonValue } from '../text/json-values.ts';
import { flinkScalar, mendOrIgnore, withoutMissing } from '../text/parse-value.ts';
import { printObject } from '../text/print-value.ts';

/** Something that a message says besides its rows. */
export interface MessageFact {
  readonly type: DataType;
  /** An expression over the message in `line`. */
  sql(options: Options): string;
}

export interface JsonFormat {
  readonly name: string;
  readonly options: SharedOptions & OptionGroup;
  /** By the keys of metadata columns. */
  readonly facts?: ReadonlyMap<string, MessageFact>;
  /** Whether a key that a row lacks is an error. */
  requiresKeys?(options: Options): boolean;
  /** For a format of changes: each record once for each of its rows, which takes the place of `line`, with its `kind`. */
  images?(records: string, options: Options): string;
  /** The message for a row. `retracts` is a condition. */
  wrap(row: string, retracts: string, options: Options): string;
}

export type SharedOptions = Readonly<{
  lenient: Option<boolean>;
  timestamps: Option<'SQL' | 'ISO-8601'>;
  omitNulls: Option<boolean>;
}>;

export function sharedOptions(format: string): SharedOptions {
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

const separatorOf = (declared: SharedOptions, options: Options): string =>
  declared.timestamps.read(options) === 'SQL' ? ' ' : 'T';

function parsingOf(format: JsonFormat, options: Options): JsonParsing {
  const declared = format.options;
  const separator = separatorOf(declared, options);
  const other = separator === ' ' ? 'T' : ' ';
  const remedy = `; set ''${declared.timestamps.key}'' = ''${other === 'T' ? 'ISO-8601' : 'SQL'}''`;
  const mend = mendOrIgnore(declared.lenient.key);
  return {
    lenient: declared.lenient.read(options),
    requireKeys: format.requiresKeys?.(options) ?? false,
    scalar: (text, { type }) => flinkScalar(text, type, separator),
    hint: (text, { type }) =>
      isTimestamp(type)
        ? `CASE WHEN ${flinkScalar(text, type, other)} IS NULL THEN ${mend} ELSE '${remedy}' END`
        : mend,
  };
}

/** From records with a message in `line`: the fields as `c0`, `c1`, …, the columns `kept`, and `kind` for changes. */
export function decodeMessages(
  format: JsonFormat,
  records: string,
  fields: readonly Field[],
  options: Options,
  kept: string,
): string {
  const parsing = parsingOf(format, options);
  const exact = exactLines(records, fields);
  const rows = format.images
    ? jsonRows(format.images(exact, options), fields, parsing, `${kept}, kind`)
    : jsonRows(exact, fields, parsing, kept);
  return withoutMissing(rows, fields, parsing);
}

/** The message for a row of these values. With `changes`, the row has a `kind`. */
export function encodeMessage(
  format: JsonFormat,
  values: readonly string[],
  fields: readonly Field[],
  options: Options,
  changes: boolean,
): string {
  const separator = separatorOf(format.options, options);
  const printing = { separator, instantSeparator: separator, omitNulls: format.options.omitNulls.read(options) };
  return format.wrap(printObject(values, fields, printing), changes ? RETRACTS : 'false', options);
}

export const image = (kind: RowKind, json: string): string => `{kind: ${kind}::TINYINT, line: ${json}}`;

/** The result of `JsonFormat.images`, from a list of `image`s over `parts`, which the records have as a column. */
export function unnestImages(records: string, images: string): string {
  const unnested = `SELECT * EXCLUDE (line, parts), unnest(${images}) AS image FROM (${records})`;
  return `SELECT * EXCLUDE (image), image.line AS line, image.kind AS kind FROM (${unnested})`;
}

/** A fact that is NULL if the message lacks it. */
export function fact(type: DataType, text: (options: Options) => string): MessageFact {
  const parsing: JsonParsing = { lenient: true, scalar: (part, field) => flinkScalar(part, field.type, ' ') };
  return { type, sql: (options) => jsonValue(text(options), { name: '', type }, parsing) };
}

/** A time that is given in milliseconds since 1970. */
export function timeFact(text: (options: Options) => string): MessageFact {
  return { type: types.timestampLtz(3), sql: (options) => `TRY(make_timestamp_ms(CAST(${text(options)} AS BIGINT)))` };
}
