import { createRequire } from 'node:module';
import { crc32, inflateRawSync } from 'node:zlib';
import type * as Zstd from '@toondepauw/node-zstd';
import type * as Snappy from 'snappy';

// Each library loads when a file first needs it.
const require = createRequire(import.meta.url);
const zstd = (): typeof Zstd => require('@toondepauw/node-zstd');

let encoder: Zstd.Encoder | undefined;
let decoder: Zstd.Decoder | undefined;

export const WRITTEN_CODEC = 'zstandard';

export function compressBlock(block: Buffer): Buffer {
  encoder ??= new (zstd().Encoder)(1);
  return encoder.encodeSync(block);
}

/** By the names in an Avro file's header. */
export const BLOCK_DECODERS: ReadonlyMap<string, (block: Buffer) => Buffer> = new Map([
  ['null', (block: Buffer): Buffer => block],
  ['deflate', (block: Buffer): Buffer => inflateRawSync(block)],
  ['bzip2', (block: Buffer): Buffer => require('seek-bzip').decode(block)],
  ['snappy', unsnappy],
  [WRITTEN_CODEC, unzstd],
]);

export function unzstd(block: Buffer): Buffer {
  decoder ??= new (zstd().Decoder)();
  return decoder.decodeSync(block);
}

function unsnappy(block: Buffer): Buffer {
  const plain = (require('snappy') as typeof Snappy).uncompressSync(block.subarray(0, -4)) as Buffer;
  if (crc32(plain) !== block.readUInt32BE(block.length - 4)) throw new Error('a block fails its checksum');
  return plain;
}
