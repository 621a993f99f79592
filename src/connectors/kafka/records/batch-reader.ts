// Takes the records out of what a broker sent, with no object for each.
import { ByteCursor } from '../../../types/bytes/cursor.ts';
import { corrupt, messageOf, unsupported } from '../../../types/errors.ts';
import { describePartition } from '../client/cluster.ts';
import type { Fetched } from '../client/transfer.ts';
import { AT, batchSize, CODECS, checksumOf, FLAG, MAGIC } from './batch.ts';
import type { Header, Slice } from './batch-builder.ts';

const EMPTY = Buffer.alloc(0);
const ABORT_MARKER = 0;

const cutShort = (): Error => new Error('a record is cut short');

/** Stands on one record of a batch at a time. */
export class RecordCursor {
  offset = 0;
  /** Milliseconds since 1970, or -1. */
  time = 0;
  readonly key: Slice = { bytes: EMPTY, start: 0, length: 0 };
  readonly value: Slice = { bytes: EMPTY, start: 0, length: 0 };
  readonly leaderEpoch: number;
  /** The broker set the time, and not the producer. */
  readonly appendTime: boolean;
  readonly bytes: Buffer;
  private readonly baseOffset: number;
  private readonly baseTime: number;
  private left: number;
  private readonly cursor: ByteCursor;
  private end = 0;

  constructor(batch: Buffer) {
    const attributes = batch.readInt16BE(AT.attributes);
    const codec = CODECS[attributes & FLAG.codec];
    if (!codec) throw new Error('its codec is unknown');
    this.bytes = this.key.bytes = this.value.bytes = codec.decompressSync(batch.subarray(AT.records));
    this.cursor = new ByteCursor(this.bytes);
    this.leaderEpoch = batch.readInt32BE(AT.leaderEpoch);
    this.appendTime = (attributes & FLAG.appendTime) !== 0;
    this.baseOffset = Number(batch.readBigInt64BE(AT.baseOffset));
    this.baseTime = Number(batch.readBigInt64BE(this.appendTime ? AT.maxTime : AT.baseTime));
    this.left = batch.readInt32BE(AT.count);
  }

  next(): boolean {
    if (this.left-- <= 0) return false;
    const { cursor } = this;
    cursor.at = this.end;
    const length = cursor.signed();
    if (length < 0 || length > cursor.remaining) throw cutShort();
    // A byte of attributes comes first, of which none is in use.
    this.end = cursor.skip(1) + length;
    const delta = cursor.signed();
    this.time = this.appendTime ? this.baseTime : this.baseTime + delta;
    this.offset = this.baseOffset + cursor.signed();
    this.slice(this.key);
    this.slice(this.value);
    return true;
  }

  /** It may be asked once for a record. */
  headers(): Header[] {
    const slice = { ...this.key };
    const part = (): Buffer | null => {
      this.slice(slice);
      return slice.length < 0 ? null : this.bytes.subarray(slice.start, this.cursor.at);
    };
    const headers: Header[] = [];
    const count = this.cursor.signed();
    if (this.cursor.at > this.end) throw cutShort();
    for (let left = count; left > 0; left--) headers.push([String(part()), part()]);
    return headers;
  }

  private slice(slice: Slice): void {
    slice.length = this.cursor.signed();
    slice.start = this.cursor.at;
    if (slice.length > 0) this.cursor.at += slice.length;
    if (this.cursor.at > this.end) throw cutShort();
  }
}

export interface RecordTaker {
  /** No more batches are wanted for now. */
  isFull(): boolean;
  take(record: RecordCursor): void;
}

/** Hands over the records from offset `from` and before `to` that no aborted transaction holds. Gives where to go on. */
export function readBatches(fetched: Fetched, from: number, to: number, taker: RecordTaker): number {
  const { batches: bytes } = fetched;
  const upcoming = [...fetched.aborted].sort((left, right) => right.firstOffset - left.firstOffset);
  const aborting = new Set<bigint>();
  let next = from;
  for (let at = 0; at + AT.magic < bytes.length && next < to && !taker.isFull(); ) {
    const batch = bytes.subarray(at, at + batchSize(bytes, at));
    if (batch.length < batchSize(bytes, at)) break;
    at += batch.length;
    if (batch[AT.magic]! < MAGIC) {
      throw unsupported(`${describePartition(fetched)}, offset ${next}: the record format of Kafka before 0.11`, {
        remedy: 'start at a later offset',
      });
    }
    try {
      if (checksumOf(batch) !== batch.readUInt32BE(AT.checksum)) throw new Error('it fails its checksum');
      const last = Number(batch.readBigInt64BE(AT.baseOffset)) + batch.readInt32BE(AT.lastOffsetDelta);
      while (upcoming.length > 0 && upcoming.at(-1)!.firstOffset <= last) aborting.add(upcoming.pop()!.producer);
      const [attributes, producer] = [batch.readInt16BE(AT.attributes), batch.readBigInt64BE(AT.producer)];
      if (attributes & FLAG.control) {
        const marker = new RecordCursor(batch);
        if (marker.next() && marker.bytes.readInt16BE(marker.key.start + 2) === ABORT_MARKER) aborting.delete(producer);
      } else if (!(attributes & FLAG.transactional && aborting.has(producer))) {
        const record = new RecordCursor(batch);
        while (record.next() && record.offset < to) if (record.offset >= from) taker.take(record);
      }
      // Compaction leaves gaps, also at a batch's end.
      next = Math.min(to, Math.max(next, last + 1));
    } catch (error) {
      throw corrupt(`${describePartition(fetched)}, offset ${next}: the batch is damaged: ${messageOf(error)}`);
    }
  }
  return next;
}
