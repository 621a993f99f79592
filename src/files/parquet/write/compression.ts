import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { type Options, option, optionTypes } from '../../../types/options.ts';

export const parquetOptions = {
  compression: option(optionTypes.choice('zstd', 'snappy', 'gzip', 'lz4', 'none', 'uncompressed'), {
    key: 'file.compression',
    aliases: ['parquet.compression'],
    default: 'zstd',
    description: 'How new data files are compressed.',
  }),
  zstdLevel: option(optionTypes.integer(), {
    key: 'file.compression.zstd-level',
    default: '1',
    description: 'From 1, the fastest, to 22, the smallest.',
  }),
};

export interface Compression {
  /** Parquet's number for the codec. */
  readonly codec: number;
  /** Works on another thread. The result shares no memory with `page`. */
  compress(page: Buffer): Promise<Buffer>;
}

/** Handing a smaller page to another thread takes longer than compressing it. */
const LEAST_HANDED_BYTES = 8192;

export async function compressionOf(options: Options): Promise<Compression> {
  switch (parquetOptions.compression.read(options)) {
    case 'zstd': {
      const { Encoder } = await import('@toondepauw/node-zstd');
      const encoder = new Encoder(Math.min(22, parquetOptions.zstdLevel.read(options)));
      return {
        codec: 6,
        compress: async (page) => (page.length < LEAST_HANDED_BYTES ? encoder.encodeSync(page) : encoder.encode(page)),
      };
    }
    case 'snappy':
      return { codec: 1, compress: (await import('snappy')).compress };
    case 'gzip':
      return { codec: 2, compress: promisify(gzip) };
    case 'lz4': {
      const { compress } = await import('lz4-napi');
      // The library puts the page's length in front of the raw block.
      return { codec: 7, compress: async (page) => (await compress(page)).subarray(4) };
    }
    default:
      return { codec: 0, compress: async (page) => Buffer.from(page) };
  }
}
