// In a compressed file, everything but the postscript is a series of chunks that are compressed one by one.
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { deflateRaw, inflateRawSync } from 'node:zlib';
import type * as Lz4 from 'lz4-napi';
import type * as Snappy from 'snappy';
import { unsnappy, unzstd, zstdCompressor } from '../../format/avro-codecs.ts';
import { unlzo } from './lzo.ts';
import type { Compression } from './options.ts';

// Each library loads when a file first needs it.
const require = createRequire(import.meta.url);
const lz4 = (): typeof Lz4 => require('lz4-napi');

/** In the order of their numbers. */
export const COMPRESSION_KINDS: readonly Compression[] = ['none', 'zlib', 'snappy', 'lzo', 'lz4', 'zstd'];

/** It holds twice the chunk's length, plus 1 if the chunk is stored as it is. */
export const CHUNK_HEADER = 3;
export const MAX_CHUNK_SIZE = 2 ** 23;

export interface Packing {
  readonly compression: Compression;
  /** The most that a chunk unpacks to. */
  readonly chunkSize: number;
}

/** The library's blocks start with their size, or with a limit to it. */
const LZ4_PREFIX = 4;

export function unpackChunk(chunk: Buffer, { compression, chunkSize }: Packing): Buffer {
  switch (compression) {
    case 'zstd':
      // Only the number of a frame's blocks is known beforehand, and writers may make them small.
      return unzstd(chunk);
    case 'zlib':
      return inflateRawSync(chunk, { maxOutputLength: chunkSize });
    case 'snappy':
      return unsnappy(chunk, chunkSize);
    case 'lz4': {
      const sized = Buffer.concat([Buffer.alloc(LZ4_PREFIX), chunk]);
      sized.writeUInt32LE(chunkSize);
      return lz4().uncompressSync(sized);
    }
    case 'lzo':
      return unlzo(chunk, chunkSize);
    case 'none':
      return chunk;
  }
}

export type WrittenCompression = Exclude<Compression, 'none' | 'lzo'>;
export type Compressor = (chunk: Buffer) => Promise<Buffer> | Buffer;

export function compressor(compression: WrittenCompression, zstdLevel: number): Compressor {
  switch (compression) {
    case 'zstd':
      return zstdCompressor(zstdLevel);
    case 'zlib':
      return (chunk) => promisify(deflateRaw)(chunk, { level: 3 });
    case 'snappy':
      return (chunk) => (require('snappy') as typeof Snappy).compressSync(chunk);
    case 'lz4':
      return (chunk) => lz4().compressSync(chunk).subarray(LZ4_PREFIX);
  }
}
