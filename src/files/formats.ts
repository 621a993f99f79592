import { unsupported } from '../types/errors.ts';
import type { FileFormat } from './file-format.ts';
import { readParquet } from './parquet/read.ts';
import { writeParquet } from './parquet/write.ts';

const FORMATS: readonly FileFormat[] = [{ name: 'parquet', read: readParquet, write: writeParquet }];

/** The format that a value of `file.format`, or a data file's suffix, names. */
export function fileFormat(name: string): FileFormat {
  const format = FORMATS.find((candidate) => candidate.name === name.toLowerCase());
  if (!format) throw unsupported(`the file format '${name}'`);
  return format;
}
