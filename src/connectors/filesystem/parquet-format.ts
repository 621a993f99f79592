import { column } from '../../engine/relation.ts';
import { engineType, literal, quoteText, raise, selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { canAssign, partsAgree } from '../../expr/cast-rules.ts';
import { MAX_PRECISION } from '../../expr/numbers.ts';
import type { LocalFile } from '../../files/file-format.ts';
import { fileFormat } from '../../files/formats.ts';
import { type SchemaNode, schemaColumns } from '../../files/parquet/file-schema.ts';
import { readFooter } from '../../files/parquet/footer.ts';
import { footerSchemaCodec } from '../../files/parquet/metadata.ts';
import { parquetFields } from '../../files/parquet/read.ts';
import { METADATA } from '../../files/parquet/variant/layout.ts';
import {
  type DataType,
  type Field,
  isBinary,
  isFloating,
  isNested,
  isNumeric,
  isText,
  typeName,
  types,
  withNullable,
} from '../../types/data-type.ts';
import { corrupt, invalid, messageOf, unsupported } from '../../types/errors.ts';
import { option, optionTypes } from '../../types/options.ts';
import { withoutEffect } from '../known-options.ts';
import type { Format } from './format.ts';

export const parquetFormatOptions = {
  compression: option(optionTypes.choice('snappy', 'zstd', 'gzip', 'lz4', 'uncompressed'), {
    key: 'parquet.compression',
    default: 'snappy',
    description: 'How files are compressed.',
  }),
  ...withoutEffect(
    ...[
      'batch-size',
      'block.size',
      'enable.dictionary',
      'page.size',
      'timestamp.time.unit',
      'utc-timezone',
      'write.int64.timestamp',
    ].map((key) => `parquet.${key}`),
  ),
};

const FILE_BYTES = 2 ** 30;
const READER_ERROR = /parquet|thrift|protocol|compress|page|dictionary|buffer|encoding/i;

/** Files that follow each other and have the same columns. */
interface Run {
  readonly stored: readonly Field[];
  readonly first: number;
  readonly files: LocalFile[];
}

/** A query of the fields, found by name, and of `file`. A value that its field cannot hold fails it with file and row. */
export async function readParquetFiles(
  work: Work,
  files: readonly LocalFile[],
  fields: readonly Field[],
): Promise<string> {
  const runs: Run[] = [];
  for (const [first, file] of files.entries()) {
    const stored = await parquetFields(file);
    if (JSON.stringify(stored) === JSON.stringify(runs.at(-1)?.stored)) runs.at(-1)!.files.push(file);
    else runs.push({ stored, first, files: [file] });
  }
  work.explainFailures(async (error) => {
    if (error.cause === undefined || !READER_ERROR.test(error.message)) return undefined;
    for (const file of files) {
      const { sql } = await fileFormat('parquet').read(work, [file], await parquetFields(file));
      const failure = await work.run(`SELECT max(hash(COLUMNS(*))) FROM (${sql})`).catch(messageOf);
      if (failure !== undefined && !work.signal.aborted)
        return corrupt(`cannot read the Parquet file ${file.path}: ${failure}`);
    }
    return undefined;
  });
  return (await Promise.all(runs.map((run) => readRun(work, run, fields)))).join(' UNION ALL ');
}

async function readRun(work: Work, { stored, first, files }: Run, fields: readonly Field[]): Promise<string> {
  await refuseWideDecimals(files[0]!, fields);
  const read = fields.map(({ name, type }) => {
    const from = stored.find((field) => field.name === name)?.type ?? type;
    if (isNumeric(from) && isNumeric(type) && !isFloating(type)) return { name, type: from };
    if (fits(from, type)) return { name, type };
    throw invalid(
      `${files[0]!.path}: column '${name}' holds ${typeName(from)}, which cannot be read as ${typeName(type)}`,
    );
  });
  const paths = literal(
    files.map((file) => file.path),
    types.array(types.string),
  );
  const fail = (problem: string): string => raise(`${paths}[file + 1] || ', row ' || (pos + 1) || ': ' || ${problem}`);
  const values = fields.map(({ name, type }, i) => {
    let value = column(i);
    if (engineType(read[i]!.type) !== engineType(type)) {
      const cast = `TRY_CAST(${value} AS ${engineType(type)})`;
      const problem = `${quoteText(`column '${name}': `)} || ${value} || ' is not a valid ${typeName(withNullable(type, true))}'`;
      const exact = `TRY_CAST(${cast} AS ${engineType(read[i]!.type)}) = ${value}`;
      value = `CASE WHEN ${exact} THEN ${cast} WHEN ${value} IS NOT NULL THEN ${fail(problem)} END`;
    }
    return type.nullable
      ? value
      : `coalesce(${value}, ${fail(quoteText(`column '${name}' is NOT NULL, but has no value`))})`;
  });
  const { sql } = await fileFormat('parquet').read(work, files, read);
  return `SELECT ${selectList(values)}, file + ${first} AS file FROM (${sql})`;
}

/** The engine would read them as doubles, with other digits. */
async function refuseWideDecimals({ path }: LocalFile, fields: readonly Field[]): Promise<void> {
  const isWide = ({ element, children }: SchemaNode): boolean =>
    (element.precision ?? 0) > MAX_PRECISION || children.some(isWide);
  const wide = schemaColumns(readFooter(path, footerSchemaCodec).schema, path).find(
    (node) => isWide(node) && fields.some(({ name }) => name === node.element.name),
  );
  if (wide)
    throw unsupported(`${path}: column '${wide.element.name}': a decimal of more than ${MAX_PRECISION} digits`, {
      remedy: 'leave that column out',
    });
}

/** Whether the reader's conversion keeps the values. */
function fits(from: DataType, to: DataType): boolean {
  if (to.kind === 'VARIANT' && from.kind === 'ROW') return from.fields.some(({ name }) => name === METADATA);
  if (from.kind === 'ROW' && to.kind === 'ROW') {
    return to.fields.every(({ name, type }) =>
      fits(from.fields.find((field) => field.name === name)?.type ?? type, type),
    );
  }
  if (from.kind === 'MAP' && to.kind === 'MULTISET') return fits(from.key, to.element);
  if (isNested(from) || isNested(to)) return partsAgree(from, to, fits);
  if (to.kind === 'DECIMAL')
    return isNumeric(from) && !isFloating(from) && (from.kind !== 'DECIMAL' || from.scale <= to.scale);
  if (isText(to)) return isText(from);
  if (isBinary(to)) return isBinary(from);
  if (isFloating(to)) return isNumeric(from);
  return canAssign(from, to) && (from.kind !== 'TIMESTAMP' || (to.kind !== 'DATE' && to.kind !== 'TIME'));
}

export const parquetFormat: Format = {
  options: parquetFormatOptions,
  suffix: 'parquet',

  read: (work, { files, fields, columns }) =>
    readParquetFiles(
      work,
      files,
      columns.map((position) => fields[position]!),
    ),

  async write(work, { sql }, fields, folder, options) {
    const settings = { 'file.compression': parquetFormatOptions.compression.read(options) };
    const files = await fileFormat('parquet').write(work, {
      sql,
      fields,
      folder,
      targetSize: FILE_BYTES,
      options: settings,
    });
    return { paths: files.map((file) => file.path), rowCount: files.reduce((sum, file) => sum + file.rowCount, 0) };
  },
};
