// Which of a table's columns a record's key holds, which its value, and in what formats.
import type { Field } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import type { OptionGroup, Options } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { ConnectorTable } from '../connector.ts';
import { checkOptions } from '../known-options.ts';
import { withoutProperties } from './client/properties.ts';
import { MESSAGE_FORMATS, type MessageFormat } from './formats.ts';
import { messageOptions, scanOptions, sinkOptions, type TopicChoice, topicChoice, topicOptions } from './options.ts';

/** A record's key or its value. */
export interface Part {
  readonly format: MessageFormat;
  /** The format's, without `key.` or `value.` before their names. */
  readonly options: Options;
  /** Under the names that they have in the record. */
  readonly fields: readonly Field[];
  /** Where each of them is in the table's fields. */
  readonly positions: readonly number[];
}

export interface Layout {
  readonly topics: TopicChoice;
  /** A record replaces the row of its key, or deletes it if it has no value. */
  readonly upserts: boolean;
  readonly key: Part | undefined;
  readonly value: Part;
}

export function formatNamed<Format>(name: string, formats: ReadonlyMap<string, Format>): Format {
  const format = formats.get(name);
  if (format) return format;
  const suggestion = didYouMean(name, formats.keys());
  throw suggestion
    ? invalid(`unknown format '${name}'${suggestion}`)
    : unsupported(`the format '${name}' here`, { remedy: `use one of ${[...formats.keys()].join(', ')}` });
}

/** A format's options under any of the prefixes: their declarations, and their values by their own names. */
export function formatOptions(
  declared: OptionGroup,
  options: Options,
  prefixes: readonly string[],
): [OptionGroup, Options] {
  const named = prefixes.flatMap((prefix) => Object.values(declared).map((one) => [prefix + one.key, one] as const));
  const values = Object.fromEntries(named.flatMap(([key, one]) => (key in options ? [[one.key, options[key]!]] : [])));
  return [Object.fromEntries(named.map(([key, one]) => [key, { ...one, key, read: () => one.read(values) }])), values];
}

export function layoutOf(table: ConnectorTable): Layout {
  const { options } = table;
  const owner = `table ${table.name}`;
  const upserts = options.connector === 'upsert-kafka';
  const [keyName, valueName] = [messageOptions.keyFormat.read(options), messageOptions.valueFormat.read(options)];
  if (valueName === undefined) throw invalid(`${owner} needs the option '${upserts ? 'value.' : ''}format'`);
  if ('format' in options && 'value.format' in options) throw invalid("'format' and 'value.format' exclude each other");

  const groups: OptionGroup[] = [topicOptions, messageOptions, scanOptions, sinkOptions];
  const partOf = (name: string, prefixes: string[], positions: number[], skipped = ''): Part => {
    const format = formatNamed(name, MESSAGE_FORMATS);
    const [declared, values] = formatOptions(format.options, options, prefixes);
    groups.push(declared);
    const fields = positions.map((at) => ({
      ...table.fields[at]!,
      name: table.fields[at]!.name.slice(skipped.length),
    }));
    return { format, options: values, fields, positions };
  };
  const keys = keyPositions(table, upserts);
  const exceptKey = messageOptions.valueFields.read(options) === 'EXCEPT_KEY';
  const others = table.fields.map((_, i) => i).filter((at) => !(exceptKey && keys.includes(at)));
  const key =
    keyName === undefined ? undefined : partOf(keyName, ['key.'], keys, messageOptions.keyPrefix.read(options));
  const value = partOf(valueName, ['', 'value.'], others);
  checkOptions({ ...table, options: withoutProperties(options, owner) }, groups);

  if (key?.format.changes) throw invalid(`'key.format' cannot be '${keyName}', which holds changes`);
  if (upserts && value.format.changes) {
    throw invalid(
      `'upsert-kafka' cannot take the format '${valueName}', which holds changes; use 'connector' = 'kafka'`,
    );
  }
  if (!upserts && !value.format.changes && table.primaryKey.length > 0) {
    throw invalid(
      `${owner} cannot keep a PRIMARY KEY with the format '${valueName}'; use 'connector' = 'upsert-kafka'`,
    );
  }
  return { topics: topicChoice(options, owner), upserts, key, value };
}

function keyPositions({ name: table, fields, primaryKey, options }: ConnectorTable, upserts: boolean): number[] {
  const { keyFormat, keyFields, keyPrefix, valueFields } = messageOptions;
  if (upserts && (primaryKey.length === 0 || !keyFormat.isSet(options) || keyFields.isSet(options))) {
    throw invalid(
      `table ${table}: 'upsert-kafka' needs a PRIMARY KEY and '${keyFormat.key}', and takes no '${keyFields.key}'`,
    );
  }
  const names = upserts ? primaryKey : (keyFields.read(options) ?? []);
  if (keyFormat.isSet(options) !== names.length > 0) {
    throw invalid(`table ${table} needs both '${keyFormat.key}' and '${keyFields.key}', or neither`);
  }
  const prefix = keyPrefix.read(options) ?? '';
  if (prefix !== '' && (valueFields.read(options) === 'ALL' || !names.every((name) => name.startsWith(prefix)))) {
    throw invalid(
      `'${keyPrefix.key}' must start the name of each key column, and needs '${valueFields.key}' = 'EXCEPT_KEY'`,
    );
  }
  const known = fields.map(({ name }) => name);
  return names.map((name) => {
    if (known.includes(name)) return known.indexOf(name);
    throw invalid(`'${keyFields.key}' names '${name}', which is no physical column${didYouMean(name, known)}`);
  });
}
