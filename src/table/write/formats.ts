// Which format and compression a new file gets.

import { anyCompression, compressionOptions } from '../../files/compression.ts';
import type { FileFormat } from '../../files/file-format.ts';
import { FORMATS, fileFormat, findFormat } from '../../files/formats.ts';
import { orcFormat } from '../../files/orc/format.ts';
import { holdsInstants, orcOptions } from '../../files/orc/options.ts';
import type { TableSchema } from '../../format/schema.ts';
import { bareTypeName, type DataType, entryTypes, isVariant } from '../../types/data-type.ts';
import { invalid, messageOf } from '../../types/errors.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { Table } from '../table.ts';

/** A table may be declared with any format that Paimon has; reading and writing refuse those that Lochan lacks. */
const PAIMON_FORMATS = ['parquet', 'orc', 'avro', 'csv', 'json', 'lance', 'mosaic', 'vortex', 'row'];
const IMPLEMENTED = FORMATS.map(({ name }) => name);
const DECLARABLE = [...new Set([...PAIMON_FORMATS, ...IMPLEMENTED])];

const { byLevel, text } = optionTypes;

export const formatOptions = {
  format: option(text, {
    key: 'file.format',
    default: 'parquet',
    description: `The [format](../store/file-formats.md) of new data files: ${IMPLEMENTED.slice(0, -1).join(', ')} or ${IMPLEMENTED.at(-1)}.`,
  }),
  formatByLevel: option(byLevel(optionTypes.choice(...DECLARABLE), 'formats', '0:avro,5:orc'), {
    key: 'file.format.per.level',
    description: 'The format for the files of some levels of a primary-key table.',
  }),
  compressionByLevel: option(byLevel(anyCompression, 'compressions', '0:lz4,1:zstd'), {
    key: 'file.compression.per.level',
    description: 'The compression for the files of some levels of a primary-key table.',
  }),
  changelogFormat: option(text, {
    key: 'changelog-file.format',
    description: 'The format of changelog files, if not that of data files.',
  }),
  changelogCompression: option(anyCompression, {
    key: 'changelog-file.compression',
    description: 'The compression of changelog files, if not that of data files.',
  }),
};

export interface FileStyle {
  /** Equal for equal styles. */
  readonly label: string;
  readonly format: FileFormat;
  /** The table's, with the compression of these files as `file.compression`. */
  readonly options: Options;
}

export function fileStyle(table: Table, level: number, changelog = false): FileStyle {
  const { name, compression, options } = chosen(table.options, table.primaryKey.length > 0 ? level : -1, changelog);
  return { label: `${name} ${compression}`, format: fileFormat(name), options };
}

/** A file can move between the two levels without being rewritten. */
export const keepsFormat = (table: Table, from: number, to: number): boolean =>
  fileStyle(table, from).format === fileStyle(table, to).format;

interface Choice {
  readonly name: string;
  /** Set if it is not the table's own. */
  readonly compression: string | undefined;
  readonly options: Options;
}

/** No option names the level -1. */
function chosen(options: Options, level: number, changelog: boolean): Choice {
  const { format, formatByLevel, changelogFormat, compressionByLevel, changelogCompression } = formatOptions;
  const name =
    (changelog && changelogFormat.read(options)) || (formatByLevel.read(options)?.get(level) ?? format.read(options));
  const compression = (changelog && changelogCompression.read(options)) || compressionByLevel.read(options)?.get(level);
  return {
    name,
    compression,
    options: compression ? { ...options, [compressionOptions.compression.key]: compression } : options,
  };
}

function allStyles({ options, primaryKeys }: TableSchema): Choice[] {
  const usual = chosen(options, -1, false);
  if (primaryKeys.length === 0) return [usual];
  const levels = [formatOptions.formatByLevel, formatOptions.compressionByLevel].flatMap((named) => [
    ...(named.read(options)?.keys() ?? []),
  ]);
  return [usual, ...levels.map((level) => chosen(options, level, false)), chosen(options, 0, true)];
}

export const usesOrc = ({ schema, options }: Pick<Table, 'schema' | 'options'>): boolean =>
  allStyles({ ...schema, options }).some(({ name }) => findFormat(name) === orcFormat);

/** What a new table stores unless it says otherwise, so that engines in any time zone agree on its ORC files. */
export function formatDefaults(schema: TableSchema): Options {
  return usesOrc({ schema, options: schema.options }) && holdsInstants(schema.fields)
    ? { [orcOptions.legacyInstants.key]: 'false' }
    : {};
}

/**
 * Refuses a table for which some file could not be written: a column's type or a compression that its format lacks.
 * What another engine stored in the schema `before` is not the fault of a change.
 */
export function requireFittingFormats(schema: TableSchema, before?: TableSchema): void {
  const misfit = misfitOf(schema);
  if (misfit && (!before || messageOf(misfit) !== messageOf(misfitOf(before)))) throw misfit;
}

function misfitOf(schema: TableSchema): unknown {
  try {
    return void checkFormats(schema);
  } catch (error) {
    return error;
  }
}

function checkFormats(schema: TableSchema): void {
  const { fields, options } = schema;
  const { format, changelogFormat } = formatOptions;
  for (const named of [format, changelogFormat]) {
    const name = named.read(options) || 'parquet';
    if (DECLARABLE.includes(name.toLowerCase())) continue;
    throw invalid(`unknown '${named.key}' '${name}'${didYouMean(name, DECLARABLE) || "; use 'parquet'"}`);
  }
  const styles = allStyles(schema);
  for (const used of new Set(styles.map(({ name }) => findFormat(name)))) {
    if (used) for (const { name, type } of fields) requireHeld(used, name, type);
  }
  for (const style of styles) findFormat(style.name)?.checkOptions?.(style.options, fields);
}

function requireHeld(format: FileFormat, column: string, type: DataType): void {
  const reason = isVariant(type) && !format.holdsVariants ? 'only Parquet has variants' : format.cannotHold?.(type);
  if (reason !== undefined) {
    const problem = `the file format '${format.name}' cannot hold the ${bareTypeName(type)} of column '${column}'`;
    throw invalid(`${problem}: ${reason}; choose another type or another format`);
  }
  if (type.kind === 'ARRAY') requireHeld(format, column, type.element);
  if (type.kind === 'MAP' || type.kind === 'MULTISET')
    for (const side of entryTypes(type)) requireHeld(format, column, side);
  if (type.kind === 'ROW') for (const field of type.fields) requireHeld(format, `${column}.${field.name}`, field.type);
}
