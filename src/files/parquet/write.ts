import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { OutOfMemory } from '../../engine/engine-error.ts';
import { column } from '../../engine/relation.ts';
import { quoteText, selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { allDone } from '../../types/all-done.ts';
import { types } from '../../types/data-type.ts';
import { invariant } from '../../types/errors.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import { compressionOf, compressionOptions } from '../compression.ts';
import type { WriteRequest, WrittenFile } from '../file-format.ts';
import { containsType, holdsVariants } from './convert-sql.ts';
import { finishFile } from './finish.ts';
import { isNanosecond } from './int96.ts';
import { type LaidOut, storedSql } from './layout.ts';
import { DICTIONARY_ENTRIES, LEAST_ROW_GROUP_ROWS, PAGE_BYTES, usualGroupRows } from './sizes.ts';

const SHRINKING = 8;
const FILES_FINISHED_AT_ONCE = 8;
/** Otherwise the engine writes a large group in several flushes, each sorted on its own. */
const ONE_FLUSH = `SET SESSION partitioned_write_flush_threshold = ${2 ** 48};`;

const COMPRESSIONS = ['zstd', 'snappy', 'gzip', 'lz4', 'none', 'uncompressed'] as const;

export const parquetOptions = {
  parquetCompression: option(optionTypes.choice(...COMPRESSIONS), {
    key: 'parquet.compression',
    description: 'How new Parquet files are compressed, in place of `file.compression`.',
  }),
};

export const parquetCompression = (options: Options): string =>
  parquetOptions.parquetCompression.read(options) ?? compressionOf('Parquet', COMPRESSIONS, options);

let writes = 0;

/** The engine cannot spill a row group, and only the attempt tells how wide the rows are. Wide ones get smaller groups. */
export async function writeParquet(work: Work, given: WriteRequest): Promise<WrittenFile[]> {
  const request = holdsVariants(given.fields)
    ? await (await import('./variant/write.ts')).withVariantsLaidOut(work, given)
    : given;
  const target = join(request.folder, `rows-${process.pid}-${writes++}`);
  for (
    let groupRows = usualGroupRows(request.targetSize, request.rowCount);
    ;
    groupRows = Math.max(LEAST_ROW_GROUP_ROWS, Math.ceil(groupRows / SHRINKING))
  ) {
    try {
      return await writeGroups(work, request, target, groupRows);
    } catch (error) {
      if (!(error instanceof OutOfMemory) || groupRows === LEAST_ROW_GROUP_ROWS) throw error;
      await rm(target, { recursive: true, force: true });
    }
  }
}

async function writeGroups(work: Work, request: LaidOut, target: string, groupRows: number): Promise<WrittenFile[]> {
  const { fields, grouped, orderBy = [], targetSize, twins = [] } = request;
  const zstdLevel = Math.min(22, compressionOptions.zstdLevel.read(request.options));
  const settings = writerSettings(request, zstdLevel, groupRows);
  const selected = [selectList(fields.map((field, i) => storedSql(column(i), field.type))), ...twins];
  if (grouped) {
    // The engine sorts only by what it writes. Finishing drops the columns that are not fields.
    selected.push(...orderBy.filter((name) => !fields.some((_, i) => column(i) === name)), 'grp');
    settings.push('partition_by (grp)', ...(orderBy.length > 0 ? [`order_by (${orderBy.join(', ')})`] : []));
  }
  if (request.tally) selected.push(`CASE WHEN ${request.tally} THEN true END AS tally`);
  const [[, paths]] = (await work.rows(
    `${grouped ? ONE_FLUSH : ''} COPY (SELECT ${selected.join(', ')} FROM (${request.sql})) TO ${quoteText(target)} (${settings.join(', ')})`,
    [types.bigint, types.array(types.string)],
    { frugal: groupRows < usualGroupRows(request.targetSize, request.rowCount), width: fields.length },
  )) as [[bigint, string[]]];
  const written = paths
    .map((path) => ({ path, group: grouped ? Number(/grp=(-?\d+)[^=]*$/.exec(path)![1]) : 0 }))
    .sort((left, right) => left.group - right.group);
  invariant(
    orderBy.length === 0 || new Set(written.map(({ group }) => group)).size === written.length,
    'the engine writes each ordered group to one file',
  );
  const finish = { fields, targetSize, zstdLevel, tallies: request.tally !== undefined, signal: work.signal };
  const limit = pLimit(FILES_FINISHED_AT_ONCE);
  return (await allDone(written.map(({ path, group }) => limit(finishFile, path, group, finish)))).flat();
}

function writerSettings({ fields, options }: WriteRequest, zstdLevel: number, groupRows: number): string[] {
  const asked = parquetCompression(options).replace('none', 'uncompressed');
  // Nanosecond columns are re-encoded outside the engine, where zstd is the only codec.
  const reEncoded = fields.some((field) => containsType(field.type, isNanosecond));
  const codec = reEncoded && asked !== 'uncompressed' ? 'zstd' : asked;
  return [
    'format parquet',
    // Java misreads the encodings of version 2.
    'parquet_version v1',
    `compression ${codec}`,
    ...(codec === 'zstd' ? [`compression_level ${zstdLevel}`] : []),
    `row_group_size ${groupRows}`,
    `data_page_size_limit ${PAGE_BYTES}`,
    `dictionary_size_limit ${DICTIONARY_ENTRIES}`,
    'write_bloom_filter false',
    'return_files',
  ];
}
