// Kafka's record batch, version 2.
import { gunzipSync } from 'node:zlib';
import { compressionsAlgorithms, crc32c } from '@platformatic/kafka';
import { compressSync } from 'snappy';
import { compressBlock, unsnappy, unzstd } from '../../../format/avro-codecs.ts';
import { unpackLimit } from '../../../format/unpack-limit.ts';

/** Where each field of the header starts. */
export const AT = {
  baseOffset: 0,
  length: 8,
  leaderEpoch: 12,
  magic: 16,
  checksum: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  baseTime: 27,
  maxTime: 35,
  producer: 43,
  producerEpoch: 51,
  sequence: 53,
  count: 57,
  records: 61,
} as const;

export const MAGIC = 2;
export const FLAG = { codec: 0x07, appendTime: 0x08, transactional: 0x10, control: 0x20 } as const;

interface Codec {
  readonly name: string;
  compressSync(bytes: Buffer): Buffer;
  decompressSync(bytes: Buffer): Buffer;
}

const SNAPPY_STREAM = Buffer.from('\x82SNAPPY\0', 'latin1');
const SNAPPY_HEADER_BYTES = 16;

/** Java writes a header and then blocks, each after its size. Other clients write one bare block. */
function unsnappyBlocks(bytes: Buffer): Buffer {
  if (!bytes.subarray(0, SNAPPY_STREAM.length).equals(SNAPPY_STREAM)) return unsnappy(bytes);
  const blocks: Buffer[] = [];
  for (let at = SNAPPY_HEADER_BYTES; at < bytes.length; at += 4 + bytes.readUInt32BE(at)) {
    blocks.push(unsnappy(bytes.subarray(at + 4, at + 4 + bytes.readUInt32BE(at))));
  }
  return Buffer.concat(blocks);
}

/** By their numbers in a batch's attributes. */
export const CODECS: readonly Codec[] = [
  { ...compressionsAlgorithms.none, name: 'none' },
  {
    ...compressionsAlgorithms.gzip,
    name: 'gzip',
    decompressSync: (bytes) => gunzipSync(bytes, { maxOutputLength: unpackLimit(bytes.length) }),
  },
  { name: 'snappy', compressSync: (bytes) => compressSync(bytes), decompressSync: unsnappyBlocks },
  { ...compressionsAlgorithms.lz4, name: 'lz4' },
  // The library needs Node 22 for zstd.
  { name: 'zstd', compressSync: compressBlock, decompressSync: unzstd },
];

export const checksumOf = (batch: Buffer): number => crc32c(batch.subarray(AT.attributes)) >>> 0;

/** The bytes of the batch that starts at `at`, header included. */
export const batchSize = (bytes: Buffer, at = 0): number => AT.leaderEpoch + bytes.readInt32BE(at + AT.length);
