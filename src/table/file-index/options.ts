import { fitsBitmap } from '../../format/file-index/bitmap.ts';
import { fitsBloomFilter } from '../../format/file-index/bloom-filter.ts';
import type { TableSchema } from '../../format/schema.ts';
import { bareTypeName, type DataType, type Field, isText } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { type Option, type Options, type OptionType, option, optionTypes } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';

const { boolean, choice, integer, names, size } = optionTypes;

const probability: OptionType<number> = {
  expected: 'a number between 0 and 1',
  parse: (text) => (Number(text) > 0 && Number(text) < 1 ? Number(text) : undefined),
};

export const fileIndexOptions = {
  bloomColumns: option(names, {
    key: 'file-index.bloom-filter.columns',
    default: '',
    description: 'The columns that get a [Bloom filter](../store/file-indexes.md) for each new data file.',
  }),
  bloomItems: option(integer(1), {
    key: 'file-index.bloom-filter.<column>.items',
    description: "The distinct values that a filter is sized for. By default it follows the file's rows.",
  }),
  bloomFalsePositives: option(probability, {
    key: 'file-index.bloom-filter.<column>.fpp',
    default: '0.1',
    description: 'The share of absent values that a filter admits when it is full.',
  }),
  bitmapColumns: option(names, {
    key: 'file-index.bitmap.columns',
    default: '',
    description: 'The columns that get a [bitmap index](../store/file-indexes.md) for each new data file.',
  }),
  bitmapVersion: option(choice('1', '2'), {
    key: 'file-index.bitmap.<column>.version',
    default: '2',
    description: 'The format of a bitmap index. Version 2 finds a value without reading all the others.',
  }),
  bitmapBlockSize: option(size, {
    key: 'file-index.bitmap.<column>.index-block-size',
    default: '16 kb',
    description: 'The size of the blocks in which version 2 lists the values.',
  }),
  embedBelow: option(size, {
    key: 'file-index.in-manifest-threshold',
    default: '500 b',
    description: "A data file's indexes lie in the manifest up to this size, and otherwise in a file beside it.",
  }),
  readEnabled: option(boolean, {
    key: 'file-index.read.enabled',
    default: 'true',
    description: 'Queries skip the files that their indexes rule out.',
  }),
};

const KINDS = [
  { kind: 'bloom-filter', columns: fileIndexOptions.bloomColumns, fits: fitsBloomFilter },
  { kind: 'bitmap', columns: fileIndexOptions.bitmapColumns, fits: fitsBitmap },
] as const;

export type IndexKind = (typeof KINDS)[number]['kind'];

/** An index that the options ask for. */
export interface WantedIndex {
  readonly kind: IndexKind;
  /** A column's name, or `column[key]` for the values that a map has under one key. */
  readonly name: string;
  readonly field: Field;
  readonly mapKey: string | undefined;
  /** Of the values that are indexed. */
  readonly type: DataType;
}

/** Another writer may have stored options that ask for the impossible. Indexes are optional, so those are passed over. */
export function wantedIndexes(fields: readonly Field[], options: Options): WantedIndex[] {
  return resolveAll(fields, options).filter((index) => typeof index !== 'string');
}

export function validateFileIndexes({ fields, options }: TableSchema): void {
  const problem = resolveAll(fields, options).find((index) => typeof index === 'string');
  if (problem !== undefined) throw invalid(problem);
}

/** The keys of a map share the settings that they do not have themselves. */
export function settingOf<T>(setting: Option<T>, options: Options, { name, field }: WantedIndex): T {
  return setting.read(options, setting.isSet(options, name) ? name : field.name);
}

/** Each index, or why there cannot be one. */
function resolveAll(fields: readonly Field[], options: Options): (WantedIndex | string)[] {
  return KINDS.flatMap(({ kind, columns, fits }) =>
    [...new Set(columns.read(options))].map((name) => {
      const [, column = name, mapKey] = /^([^[]*)\[(.*)\]$/s.exec(name) ?? [];
      const field = fields.find((candidate) => candidate.name === column);
      const problem = (reason: string): string =>
        `the option '${columns.key}' names '${name}', ${reason}; change or RESET the option`;
      if (!field) {
        const suggestion = didYouMean(
          column,
          fields.map((other) => other.name),
        );
        return problem('which the table would not have') + suggestion;
      }
      const type = mapKey === undefined ? field.type : valuesByText(field.type);
      if (!type) return problem(`but '${column}' is no MAP with string keys`);
      return fits(type)
        ? { kind, name, field, mapKey, type }
        : problem(`but this index cannot hold ${bareTypeName(type)}`);
    }),
  );
}

const valuesByText = (type: DataType): DataType | undefined =>
  type.kind === 'MAP' && isText(type.key) ? type.value : undefined;
