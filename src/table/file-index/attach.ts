import { writeFile } from 'node:fs/promises';
import type { Work } from '../../engine/work.ts';
import type { FileFormat, WrittenFile } from '../../files/file-format.ts';
import { INDEX_SUFFIX } from '../../format/file-index/container.ts';
import type { DataFile } from '../../format/manifest.ts';
import type { Table } from '../table.ts';
import { fieldsIn } from '../tracking/row-ids.ts';
import { buildFileIndexes } from './build.ts';
import { fileIndexOptions, wantedIndexes } from './options.ts';

export interface IndexedFile {
  readonly file: DataFile;
  /** Local paths: the data file's, and then those of its extra files. */
  readonly localFiles: readonly string[];
}

/** Gives a new data file the indexes that the table asks for, in its manifest entry or in a file beside it. */
export async function attachIndexes(
  work: Work,
  table: Table,
  format: FileFormat,
  written: WrittenFile,
  file: DataFile,
): Promise<IndexedFile> {
  const wanted = wantedIndexes(fieldsIn(file, table.fields), table.options);
  if (wanted.length === 0) return { file, localFiles: [written.path] };
  const reading = work.fork();
  const bytes = await buildFileIndexes(
    reading,
    table.options,
    wanted,
    file.rowCount,
    async ({ field }) => (await format.read(reading, [written], [field], { options: table.options })).sql,
  ).finally(() => reading.close());
  if (bytes.length <= fileIndexOptions.embedBelow.read(table.options)) {
    return { file: { ...file, embeddedIndex: bytes }, localFiles: [written.path] };
  }
  const localIndex = written.path + INDEX_SUFFIX;
  await writeFile(localIndex, bytes, { flag: 'wx' });
  return { file: { ...file, extraFiles: [file.name + INDEX_SUFFIX] }, localFiles: [written.path, localIndex] };
}
