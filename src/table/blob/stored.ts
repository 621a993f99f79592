// One blob of a table, outside any query.
import { posix } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Work } from '../../engine/work.ts';
import { type BlobDescriptor, decodeDescriptor } from '../../files/blob/descriptor.ts';
import { BLOB_SUFFIX, FRAME_SIZE, RECORD_HEAD, RECORD_TAIL_SIZE, requireTail } from '../../files/blob/layout.ts';
import { remoteLocation } from '../../storage/locations.ts';
import { invalid } from '../../types/errors.ts';
import type { PlacedFile } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { indexOf } from './locate.ts';
import { BlobSource } from './source.ts';

/** Throws unless the value is a descriptor that points into one of the table's own blob files. */
export function ownBlob(table: Table, value: Uint8Array): BlobDescriptor {
  const blob = decodeDescriptor(value);
  const location = remoteLocation(blob.location) ?? posix.normalize(blob.location);
  if (!table.paths.isOwn(location)) {
    throw invalid(
      `the descriptor is not from table ${table.name}: it points to ${location}; name the table that it was read from`,
    );
  }
  if (!location.endsWith(BLOB_SUFFIX) || blob.offset < RECORD_HEAD.length || blob.length < 0) throw noBlobAt(blob);
  return { ...blob, location };
}

const noBlobAt = ({ location, offset, length }: BlobDescriptor): Error =>
  invalid(`the descriptor names no blob: there is none of ${length} bytes at byte ${offset} of ${location}`);

/** Throws unless the file has a blob exactly there, and gives the end of its record. */
export async function requireRecord(source: BlobSource, blob: BlobDescriptor): Promise<Buffer> {
  const { location, offset, length } = blob;
  const head = await source.read(location, offset - RECORD_HEAD.length, RECORD_HEAD.length);
  const tail = head.equals(RECORD_HEAD) ? await source.read(location, offset + length, RECORD_TAIL_SIZE) : undefined;
  if (tail?.length !== RECORD_TAIL_SIZE || tail.readBigInt64LE() !== BigInt(length + FRAME_SIZE)) throw noBlobAt(blob);
  return tail;
}

/** The blob's bytes, in bounded memory. Damage is reported in place of the last piece. */
export async function* streamBlob(
  table: Table | undefined,
  blob: BlobDescriptor,
  signal?: AbortSignal,
): AsyncGenerator<Buffer> {
  const source = new BlobSource(table, { signal });
  try {
    yield* checked(source, blob, await requireRecord(source, blob));
  } finally {
    await source.close();
  }
}

async function* checked(source: BlobSource, blob: BlobDescriptor, tail?: Buffer): AsyncGenerator<Buffer> {
  let checksum = crc32(RECORD_HEAD);
  let held: Buffer | undefined;
  for await (const piece of source.pieces(blob)) {
    if (held) yield held;
    held = piece;
    checksum = crc32(piece, checksum);
  }
  const { location, offset, length } = blob;
  requireTail(location, blob, checksum, tail ?? (await source.read(location, offset + length, RECORD_TAIL_SIZE)));
  if (held) yield held;
}

/** Reads a whole blob file, and throws if it is damaged. */
export async function verifyBlobs(work: Work, table: Table, placed: PlacedFile): Promise<void> {
  const location = table.paths.dataFile(placed.bucket, placed.file);
  const { offsets, lengths } = await indexOf(work, table, placed);
  const source = new BlobSource(table, { signal: work.signal });
  try {
    for (const [row, length] of lengths.entries()) {
      if (length >= 0) for await (const _ of checked(source, { location, offset: offsets[row]!, length }));
    }
  } finally {
    await source.close();
  }
}
