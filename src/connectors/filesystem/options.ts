import type { Field } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { type OptionType, option, optionTypes } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { ConnectorTable } from '../connector.ts';
import { JSON_FORMATS } from '../json/formats.ts';
import { checkOptions, withoutEffect } from '../known-options.ts';
import { csvFormat } from './csv-format.ts';
import { localPathOf } from './folder.ts';
import type { Format } from './format.ts';
import { jsonLines } from './json-format.ts';
import { parquetFormat } from './parquet-format.ts';

const FORMATS: ReadonlyMap<string, Format> = new Map([
  ['csv', csvFormat],
  ...JSON_FORMATS.map((format) => [format.name, jsonLines(format)] as const),
  ['parquet', parquetFormat],
]);

const pattern: OptionType<RegExp> = {
  expected: 'a regular expression',
  parse(text) {
    try {
      return new RegExp(`^(?:${text})$`);
    } catch {
      return undefined;
    }
  },
};

export const filesystemOptions = {
  path: option(optionTypes.text, { key: 'path', description: 'A local file or folder. Required.' }),
  format: option(optionTypes.text, {
    key: 'format',
    description: `One of ${[...FORMATS.keys()].join(', ')}. Required.`,
  }),
  nullName: option(optionTypes.text, {
    key: 'partition.default-name',
    default: '__DEFAULT_PARTITION__',
    description: 'The folder name for a partition value that is NULL or blank.',
  }),
  pattern: option(pattern, {
    key: 'source.path.regex-pattern',
    description: 'Only files whose whole absolute path matches are read.',
  }),
  monitorInterval: option(optionTypes.duration, {
    key: 'source.monitor-interval',
    description: 'In streaming mode the folder is listed again at this pace, and each new file is read once.',
  }),
  commitPolicy: option(optionTypes.choice('success-file'), {
    key: 'sink.partition-commit.policy.kind',
    description: 'Marks each partition that was written with an empty file.',
  }),
  successFile: option<string>(
    {
      expected: 'a file name that starts with _ or .',
      parse: (text) => (/^(_|\.[^.])[^/\0]*$/.test(text) ? text : undefined),
    },
    { key: 'sink.partition-commit.success-file.name', default: '_SUCCESS', description: 'The name of that file.' },
  ),
  ...withoutEffect(
    'auto-compaction',
    'compaction.file-size',
    'compaction.parallelism',
    'partition.time-extractor.kind',
    'partition.time-extractor.timestamp-formatter',
    'partition.time-extractor.timestamp-pattern',
    'sink.parallelism',
    'sink.partition-commit.delay',
    'sink.partition-commit.trigger',
    'sink.partition-commit.watermark-time-zone',
    'sink.rolling-policy.check-interval',
    'sink.rolling-policy.file-size',
    'sink.rolling-policy.inactivity-interval',
    'sink.rolling-policy.rollover-interval',
    'sink.shuffle-by-partition.enable',
    'source.report-statistics',
  ),
};

/** Where a table's columns are kept. Both lists hold positions in the table's fields. */
export interface Layout {
  readonly root: string;
  readonly format: Format;
  /** In the names of folders. */
  readonly keys: readonly number[];
  readonly keyFields: readonly Field[];
  /** In the files. */
  readonly stored: readonly number[];
  readonly storedFields: readonly Field[];
}

export function layoutOf(table: ConnectorTable): Layout {
  const { fields, options } = table;
  const [path, name] = [filesystemOptions.path, filesystemOptions.format].map((required) => {
    const value = required.read(options);
    if (value === undefined) throw invalid(`table ${table.name} needs the option '${required.key}'`);
    return value;
  }) as [string, string];
  const format = FORMATS.get(name);
  if (!format) {
    const suggestion = didYouMean(name, FORMATS.keys());
    throw suggestion
      ? invalid(`unknown format '${name}'${suggestion}`)
      : unsupported(`the format '${name}'`, { remedy: `use one of ${[...FORMATS.keys()].join(', ')}` });
  }
  checkOptions(table, [filesystemOptions, format.options]);
  const keys = table.partitionKeys.map((key) => fields.findIndex((field) => field.name === key));
  const stored = fields.map((_, i) => i).filter((position) => !keys.includes(position));
  if (stored.length === 0) throw invalid(`table ${table.name} needs a column that is no partition key`);
  const pick = (positions: number[]): Field[] => positions.map((position) => fields[position]!);
  return { root: localPathOf(path), format, keys, keyFields: pick(keys), stored, storedFields: pick(stored) };
}
