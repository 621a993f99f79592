import { unsupported } from '../types/errors.ts';
import { COLUMN_FORMATS } from './column-formats.ts';
import type { FileFormat } from './file-format.ts';
import { boundsFloats, rangesRead } from './parquet/fetch.ts';
import { readParquet } from './parquet/read.ts';
import { checkShreddingSchema } from './parquet/variant/options.ts';
import { parquetCompression, parquetOptions, writeParquet } from './parquet/write.ts';

export const FORMATS: readonly FileFormat[] = [
  {
    name: 'parquet',
    options: parquetOptions,
    holdsVariants: true,
    checkOptions(options, fields) {
      parquetCompression(options);
      checkShreddingSchema(options, fields);
    },
    boundsFloats,
    rangesRead,
    read: readParquet,
    write: writeParquet,
    held: async (...args) => (await import('./parquet/encode/format.ts')).heldParquet(...args),
  },
  ...COLUMN_FORMATS,
];

/** The format that a value of `file.format`, or a data file's suffix, names. */
export const findFormat = (name: string): FileFormat | undefined =>
  FORMATS.find((candidate) => candidate.name === name.toLowerCase());

export function fileFormat(name: string): FileFormat {
  const format = findFormat(name);
  if (!format)
    throw unsupported(`the file format '${name}'`, {
      remedy: `use one of ${FORMATS.map((known) => known.name).join(', ')}`,
    });
  return format;
}
