import { ByteSink } from '../../../types/bytes/sink.ts';
import { AT, CODECS, checksumOf, FLAG, MAGIC } from './batch.ts';

/** Bytes that stay where they are. A length of -1 is NULL. */
export interface Slice {
  bytes: Buffer;
  start: number;
  length: number;
}

export type Header = readonly [name: string, value: Uint8Array | null];

export const NO_HEADERS: Buffer = Buffer.of(0);

/** Of a signed varint. Arithmetic keeps times exact beyond 32 bits. */
function varintSize(value: number): number {
  let size = 1;
  for (let rest = value < 0 ? -value - 1 : value; rest >= 64; rest = Math.floor(rest / 128)) size++;
  return size;
}

const sliceSize = ({ length }: Slice): number => varintSize(length) + Math.max(0, length);

function writeSlice(sink: ByteSink, { bytes, start, length }: Slice): void {
  sink.zigzag(length);
  if (length > 0) sink.append(bytes, start, length);
}

export function encodeHeaders(headers: readonly Header[]): Buffer {
  const sink = new ByteSink();
  sink.zigzag(headers.length);
  for (const part of headers.flat()) {
    const bytes = Buffer.from(part ?? '');
    writeSlice(sink, { bytes, start: 0, length: part === null ? -1 : bytes.length });
  }
  return sink.view();
}

/** Gathers one partition's records. */
export class BatchBuilder {
  private readonly records = new ByteSink();
  private count = 0;
  private baseTime = 0;
  private maxTime = 0;

  /** The bytes of the records so far. */
  get size(): number {
    return this.records.length;
  }

  append(time: number, key: Slice, value: Slice, headers: Buffer): void {
    if (this.count === 0) this.baseTime = this.maxTime = time;
    else if (time > this.maxTime) this.maxTime = time;
    const delta = time - this.baseTime;
    const length = 1 + varintSize(delta) + varintSize(this.count) + sliceSize(key) + sliceSize(value) + headers.length;
    const { records } = this;
    records.zigzag(length);
    records.byte(0);
    records.signed(delta);
    records.zigzag(this.count++);
    writeSlice(records, key);
    writeSlice(records, value);
    records.append(headers);
  }

  /** A batch that `stampBatch` completes. The builder is then empty. */
  take(codecName: string): Buffer {
    const codec = CODECS.findIndex(({ name }) => name === codecName);
    const batch = Buffer.concat([Buffer.alloc(AT.records), CODECS[codec]!.compressSync(this.records.view())]);
    batch.writeInt32BE(batch.length - AT.leaderEpoch, AT.length);
    batch.writeInt32BE(-1, AT.leaderEpoch);
    batch[AT.magic] = MAGIC;
    batch.writeInt16BE(codec, AT.attributes);
    batch.writeInt32BE(this.count - 1, AT.lastOffsetDelta);
    batch.writeBigInt64BE(BigInt(this.baseTime), AT.baseTime);
    batch.writeBigInt64BE(BigInt(this.maxTime), AT.maxTime);
    batch.writeInt32BE(this.count, AT.count);
    batch.writeUInt32BE(checksumOf(batch), AT.checksum);
    this.records.length = this.count = 0;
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
