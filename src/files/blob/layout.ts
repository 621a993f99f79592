// A blob file holds one column. Each value is a record: a magic number, the bytes, the record's length and a CRC-32 of
// those three. Then come the records' lengths as zigzag deltas, the size of that index, and a version.
import { crc32 } from 'node:zlib';
import type { ByteRange } from '../../storage/file-store.ts';
import { ByteCursor } from '../../types/bytes/cursor.ts';
import { ByteSink } from '../../types/bytes/sink.ts';
import { corrupt, type LochanError, messageOf } from '../../types/errors.ts';
import type { LocalFile } from '../file-format.ts';
import { readBytes } from '../read-bytes.ts';

export const BLOB_SUFFIX = '.blob';
export const RECORD_HEAD = Buffer.from([0xcf, 0x11, 0x4e, 0x58]);
export const RECORD_TAIL_SIZE = 12;
export const FRAME_SIZE = RECORD_HEAD.length + RECORD_TAIL_SIZE;
/** In place of a record's length. */
export const NULL_BLOB = -1;
/** In place of a record's length: the row keeps the value that an older file gives it. */
export const UNCHANGED_BLOB = -2;

const VERSION = 1;
const FOOTER_SIZE = 5;
const LONGEST_ENTRY = 10;

export interface BlobIndex {
  /** Where each row's bytes start. */
  readonly offsets: Float64Array;
  /** Of the bytes alone; or `NULL_BLOB` or `UNCHANGED_BLOB`. */
  readonly lengths: Float64Array;
}

const damagedBlobs = (path: string, reason: string): LochanError =>
  corrupt(`the blob file ${path} is damaged: ${reason}; restore it from a backup`);

export const recordOf = ({ offset, length }: ByteRange): ByteRange => ({
  offset: offset - RECORD_HEAD.length,
  length: length + FRAME_SIZE,
});

/** `checksum` covers the record's head and bytes. */
export function recordTail(length: number, checksum: number): Buffer {
  const tail = Buffer.allocUnsafe(RECORD_TAIL_SIZE);
  tail.writeBigInt64LE(BigInt(length + FRAME_SIZE));
  tail.writeUInt32LE(crc32(tail.subarray(0, 8), checksum), 8);
  return tail;
}

export function requireTail(path: string, { offset, length }: ByteRange, checksum: number, tail: Buffer): void {
  if (!recordTail(length, checksum).equals(tail))
    throw damagedBlobs(path, `the blob at byte ${offset} does not match its checksum`);
}

export function encodeIndex(recordLengths: readonly number[]): Buffer {
  const sink = new ByteSink();
  let previous = 0;
  for (const length of recordLengths) {
    sink.signed(length - previous);
    previous = length;
  }
  sink.littleEndian(sink.length);
  sink.byte(VERSION);
  return sink.view();
}

/** `path` is what errors call the file. */
export async function readIndex(file: LocalFile, rowCount: number, path: string): Promise<BlobIndex> {
  const length = Math.min(file.size, rowCount * LONGEST_ENTRY + FOOTER_SIZE);
  const [tail] = await readBytes(file, [{ offset: file.size - length, length }]);
  try {
    return decodeIndex(tail!, file.size, rowCount);
  } catch (error) {
    throw damagedBlobs(path, messageOf(error));
  }
}

function decodeIndex(tail: Buffer, fileSize: number, rowCount: number): BlobIndex {
  if (tail.length < FOOTER_SIZE || tail.at(-1) !== VERSION) throw new Error('its footer is missing');
  const end = tail.length - FOOTER_SIZE;
  const size = tail.readUInt32LE(end);
  if (size > end || size < rowCount) throw new Error(`its index cannot hold ${rowCount} rows`);
  const cursor = new ByteCursor(tail.subarray(end - size, end));
  const [offsets, lengths] = [new Float64Array(rowCount), new Float64Array(rowCount)];
  let [length, offset] = [0, 0];
  for (let row = 0; row < rowCount; row++) {
    length += cursor.signed();
    const isRecord = length !== NULL_BLOB && length !== UNCHANGED_BLOB;
    if (isRecord && length < FRAME_SIZE) throw new Error(`its index gives row ${row} a length of ${length}`);
    offsets[row] = offset + RECORD_HEAD.length;
    lengths[row] = isRecord ? length - FRAME_SIZE : length;
    if (isRecord) offset += length;
  }
  if (cursor.remaining > 0 || offset !== fileSize - FOOTER_SIZE - size) throw new Error('its index does not fit it');
  return { offsets, lengths };
}
