import type { Field } from '../../types/data-type.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import { compressionOf } from '../compression.ts';
import { containsType } from '../parquet/convert-sql.ts';

const COMPRESSIONS = ['zstd', 'zlib', 'snappy', 'lz4', 'lzo', 'none'] as const;
export type Compression = (typeof COMPRESSIONS)[number];

export const orcOptions = {
  orcCompression: option(optionTypes.choice(...COMPRESSIONS), {
    key: 'orc.compress',
    description: 'How new ORC files are compressed, in place of `file.compression`.',
  }),
  orcZstdLevel: option(optionTypes.integer(), {
    key: 'orc.compression.zstd.level',
    description: 'For ORC files, in place of `file.compression.zstd-level`.',
  }),
  stripeSize: option(optionTypes.size, {
    key: 'orc.stripe.size',
    default: '16 mb',
    description: 'How much of an ORC file is held in memory before it is written as a stripe.',
  }),
  groupRows: option(optionTypes.integer(0), {
    key: 'orc.row.index.stride',
    default: '10000',
    description:
      'The rows of an ORC file that a query can skip as one. At least 1,000 are taken, and 0 means no index.',
  }),
  legacyInstants: option(optionTypes.boolean, {
    key: 'orc.timestamp-ltz.legacy.type',
    default: 'true',
    description:
      "ORC files hold TIMESTAMP_LTZ shifted by the writer's [time zone](../store/file-formats.md#time-zones).",
  }),
};

export const orcCompression = (options: Options): Compression =>
  orcOptions.orcCompression.read(options) ?? compressionOf('ORC', COMPRESSIONS, options);

export const holdsInstants = (fields: readonly Field[]): boolean =>
  fields.some(({ type }) => containsType(type, ({ kind }) => kind === 'TIMESTAMP_LTZ'));
