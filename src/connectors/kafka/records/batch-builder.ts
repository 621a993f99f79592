import { AT, CODECS, checksumOf, FLAG, MAGIC } from './batch.ts';

/** Bytes that stay where they are. A length of -1 is NULL. */
export interface Slice {
  bytes: Buffer;
  start: number;
  length: number;
}

export type Header = readonly [name: string, value: Uint8Array | null];

export const NO_HEADERS: Buffer = Buffer.of(0);
const MAX_VARINT_BYTES = 10;

/** Varints are zigzag-encoded. Arithmetic keeps times exact beyond 32 bits. */
const zigzag = (value: number): number => (value < 0 ? -2 * value - 1 : 2 * value);

function varintSize(value: number): number {
  let size = 1;
  for (let rest = zigzag(value); rest >= 128; rest = Math.floor(rest / 128)) size++;
  return size;
}

function writeVarint(bytes: Buffer, start: number, value: number): number {
  let [at, rest] = [start, zigzag(value)];
  for (; rest >= 128; rest = Math.floor(rest / 128)) bytes[at++] = (rest & 127) | 128;
  bytes[at] = rest;
  return at + 1;
}

const sliceSize = ({ length }: Slice): number => varintSize(length) + Math.max(0, length);

function writeSlice(target: Buffer, start: number, { bytes, start: from, length }: Slice): number {
  const at = writeVarint(target, start, length);
  return length > 0 ? at + bytes.copy(target, at, from, from + length) : at;
}

export function encodeHeaders(headers: readonly Header[]): Buffer {
  const slices = headers.flat().map((part): Slice => {
    const bytes = Buffer.from(part ?? '');
    return { bytes, start: 0, length: part === null ? -1 : bytes.length };
  });
  const encoded = Buffer.alloc(slices.reduce((size, slice) => size + sliceSize(slice), varintSize(headers.length)));
  slices.reduce((at, slice) => writeSlice(encoded, at, slice), writeVarint(encoded, 0, headers.length));
  return encoded;
}

/** Gathers one partition's records. */
export class BatchBuilder {
  /** The bytes of the records so far. */
  size = 0;
  private bytes = Buffer.allocUnsafe(1024);
  private count = 0;
  private baseTime = 0;
  private maxTime = 0;

  append(time: number, key: Slice, value: Slice, headers: Buffer): void {
    if (this.count === 0) this.baseTime = this.maxTime = time;
    else if (time > this.maxTime) this.maxTime = time;
    const delta = time - this.baseTime;
    const length = 1 + varintSize(delta) + varintSize(this.count) + sliceSize(key) + sliceSize(value) + headers.length;
    const needed = this.size + MAX_VARINT_BYTES + length;
    if (needed > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * needed);
    const { bytes } = this;
    let at = writeVarint(bytes, this.size, length);
    bytes[at++] = 0;
    at = writeVarint(bytes, writeVarint(bytes, at, delta), this.count++);
    at = writeSlice(bytes, writeSlice(bytes, at, key), value);
    bytes.set(headers, at);
    this.size = at + headers.length;
  }

  /** A batch that `stampBatch` completes. The builder is then empty. */
  take(codecName: string): Buffer {
    const codec = CODECS.findIndex(({ name }) => name === codecName);
    const batch = Buffer.concat([
      Buffer.alloc(AT.records),
      CODECS[codec]!.compressSync(this.bytes.subarray(0, this.size)),
    ]);
    batch.writeInt32BE(batch.length - AT.leaderEpoch, AT.length);
    batch.writeInt32BE(-1, AT.leaderEpoch);
    batch[AT.magic] = MAGIC;
    batch.writeInt16BE(codec, AT.attributes);
    batch.writeInt32BE(this.count - 1, AT.lastOffsetDelta);
    batch.writeBigInt64BE(BigInt(this.baseTime), AT.baseTime);
    batch.writeBigInt64BE(BigInt(this.maxTime), AT.maxTime);
    batch.writeInt32BE(this.count, AT.count);
    batch.writeUInt32BE(checksumOf(batch), AT.checksum);
    this.size = this.count = 0;
    return batch;
  }
}

export interface ProducerId {
  readonly producerId: bigint;
  readonly producerEpoch: number;
}

/** Says whose transaction the batch is in, if in any, and gives the sequence number of the partition's next batch. */
export function stampBatch(batch: Buffer, producer: ProducerId | undefined, sequence: number): number {
  if (producer) batch.writeInt16BE(batch.readInt16BE(AT.attributes) | FLAG.transactional, AT.attributes);
  batch.writeBigInt64BE(producer?.producerId ?? -1n, AT.producer);
  batch.writeInt16BE(producer?.producerEpoch ?? -1, AT.producerEpoch);
  batch.writeInt32BE(producer ? sequence : -1, AT.sequence);
  batch.writeUInt32BE(checksumOf(batch), AT.checksum);
  return (sequence + batch.readInt32BE(AT.count)) % 2 ** 31;
}
