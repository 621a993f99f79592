import { createRequire } from 'node:module';
import { crc32, inflateRawSync } from 'node:zlib';
import type * as Zstd from '@toondepauw/node-zstd';
import type * as Snappy from 'snappy';
import { requireWithin, snappySize, unpackLimit, zstdBound } from './unpack-limit.ts';

// Each library loads when a file first needs it.
const require = createRequire(import.meta.url);
const zstd = (): typeof Zstd => require('@toondepauw/node-zstd');

let encoder: Zstd.Encoder | undefined;
let decoder: Zstd.Decoder | undefined;

const HIGHEST_ZSTD_LEVEL = 22;
const SMALL_BLOCK_BYTES = 2 ** 13;

export const WRITTEN_CODEC = 'zstandard';
/** The marker between blocks only has to be unlikely in them. */
export const SYNC = Buffer.from('9f4c6f6368616ee2d10b57a8c3741ebd', 'hex');

export function compressBlock(block: Buffer): Buffer {
  encoder ??= new (zstd().Encoder)(1);
  return encoder.encodeSync(block);
}

/** Compresses on another thread, unless the trip would cost more than the work. */
export function zstdCompressor(level: number): (block: Buffer) => Promise<Buffer> {
  const own = new (zstd().Encoder)(Math.min(HIGHEST_ZSTD_LEVEL, level));
  return async (block) => (block.length < SMALL_BLOCK_BYTES ? own.encodeSync(block) : own.encode(block));
}

type BlockDecoder = (block: Buffer, limit: number) => Buffer;

/** By the names in an Avro file's header. Each throws rather than give more than `limit` bytes. */
export const BLOCK_DECODERS: ReadonlyMap<string, BlockDecoder> = new Map<string, BlockDecoder>([
  ['null', (block) => block],
  ['deflate', (block, limit) => inflateRawSync(block, { maxOutputLength: limit })],
  ['bzip2', unbzip2],
  ['snappy', unsnappyChecked],
  [WRITTEN_CODEC, unzstd],
]);

export function unzstd(block: Buffer, limit = unpackLimit(block.length)): Buffer {
  requireWithin(zstdBound(block), limit);
  decoder ??= new (zstd().Decoder)();
  return decoder.decodeSync(block);
}

export function unsnappy(block: Buffer, limit = unpackLimit(block.length)): Buffer {
  requireWithin(snappySize(block), limit);
  return (require('snappy') as typeof Snappy).uncompressSync(block) as Buffer;
}

function unsnappyChecked(block: Buffer, limit: number): Buffer {
  const plain = unsnappy(block.subarray(0, -4), limit);
  if (crc32(plain) !== block.readUInt32BE(block.length - 4)) throw new Error('a block fails its checksum');
  return plain;
}

function unbzip2(block: Buffer, limit: number): Buffer {
  let plain = Buffer.allocUnsafe(2 ** 16);
  let length = 0;
  const writeByte = (byte: number): void => {
    if (length === plain.length) {
      requireWithin(2 * length, limit);
      plain = Buffer.concat([plain], 2 * length);
    }
    plain[length++] = byte;
  };
  require('seek-bzip').decode(block, { writeByte });
  return plain.subarray(0, length);
}
