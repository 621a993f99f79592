import { unsupported } from '../types/errors.ts';
import { avroFormat } from './avro/format.ts';
import type { FileFormat } from './file-format.ts';
import { lanceFormat } from './lance/format.ts';
import { mosaicFormat } from './mosaic/format.ts';
import { orcFormat } from './orc/format.ts';
import { boundsFloats } from './parquet/fetch.ts';
import { readParquet } from './parquet/read.ts';
import { checkShreddingSchema } from './parquet/variant/options.ts';
import { parquetCompression, writeParquet } from './parquet/write.ts';

// The other codecs load when a file first needs them.
const FORMATS: readonly FileFormat[] = [
  {
    name: 'parquet',
    holdsVariants: true,
    checkOptions(options, fields) {
      parquetCompression(options);
      checkShreddingSchema(options, fields);
    },
    boundsFloats,
    read: readParquet,
    write: writeParquet,
  },
  orcFormat,
  avroFormat,
  lanceFormat,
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
