import { unsupported } from '../types/errors.ts';
import { avroFormat } from './avro/format.ts';
import { compressionOf } from './compression.ts';
import type { FileFormat } from './file-format.ts';
import { mosaicFormat } from './mosaic/format.ts';
import { readParquet } from './parquet/read.ts';
import { writeParquet } from './parquet/write.ts';

const PARQUET_COMPRESSIONS = ['zstd', 'snappy', 'gzip', 'lz4', 'none', 'uncompressed'];

// The other codecs load when a file first needs them.
const FORMATS: readonly FileFormat[] = [
  {
    name: 'parquet',
    checkOptions: (options) => void compressionOf('Parquet', PARQUET_COMPRESSIONS, options),
    read: readParquet,
    write: writeParquet,
  },
  avroFormat,
  mosaicFormat,
];

/** The format that a value of `file.format`, or a data file's suffix, names. */
export const findFormat = (name: string): FileFormat | undefined =>
  FORMATS.find((candidate) => candidate.name === name.toLowerCase());

export function fileFormat(name: string): FileFormat {
  const format = findFormat(name);
  if (!format) throw unsupported(`the file format '${name}'`);
  return format;
}
