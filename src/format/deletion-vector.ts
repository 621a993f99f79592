import { crc32 } from 'node:zlib';
import { asBuffer } from '../types/bytes/views.ts';
import { unsupported } from '../types/errors.ts';
import { decoding } from './damage.ts';
import type { VectorRange } from './manifest.ts';
import { loadRoaring } from './roaring.ts';

const VERSION = 1;
const MAGIC_32 = 1581511376;
const MAGIC_64 = 1681511377;
/** The magic number, the count of bitmaps and the first one's high word. */
const PREFIX_64 = 16;
/** Positions are held at four bytes each, and a few bytes of a bitmap can stand for billions. */
const MAX_DELETED_ROWS = 2 ** 27;

/** An index file from each data file's deleted row positions, which may come in any order and repeat. */
export async function encodeDeletionVectors(
  deleted: Iterable<readonly [dataFile: string, positions: Uint32Array]>,
  bits: 32 | 64,
): Promise<{ bytes: Buffer; vectors: VectorRange[] }> {
  const roaring = await loadRoaring();
  const parts: Uint8Array[] = [Buffer.of(VERSION)];
  const vectors: VectorRange[] = [];
  let offset = 1;
  for (const [dataFile, positions] of deleted) {
    const { bytes, count } = roaring.encode(positions);
    const body = Buffer.concat([prefixOf(bits), bytes]);
    vectors.push({ dataFile, offset, length: body.length + (bits === 64 ? 8 : 0), cardinality: count });
    parts.push(bigEndian(body.length), body, bigEndian(crc32(body)));
    offset += body.length + 8;
  }
  return { bytes: Buffer.concat(parts), vectors };
}

function bigEndian(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function prefixOf(bits: 32 | 64): Buffer {
  return bits === 32 ? bigEndian(MAGIC_32) : Buffer.from(Uint32Array.of(MAGIC_64, 1, 0, 0).buffer);
}

/** The rising row positions of one vector, of either width, given the whole index file. */
export async function decodeDeletionVector(bytes: Uint8Array, range: VectorRange, path: string): Promise<Uint32Array> {
  const roaring = await loadRoaring();
  const subject = `the deletion vector of ${range.dataFile} in ${path}`;
  return decoding(subject, () => {
    const serialized = bitmapOf(checkedBody(asBuffer(bytes), range.offset), subject);
    const checkCount = (count: number): void => {
      if ((range.cardinality ?? count) !== count) throw new Error('its row count is not the recorded one');
      if (count > MAX_DELETED_ROWS)
        throw unsupported(`${subject}, which marks more than ${MAX_DELETED_ROWS} rows,`, {
          remedy: 'compact the table fully with Paimon itself',
        });
    };
    if (serialized) return roaring.decode(serialized, checkCount);
    checkCount(0);
    return new Uint32Array();
  });
}

function checkedBody(file: Buffer, offset: number): Buffer {
  if (file[0] !== VERSION) throw new Error(`the file does not start with version ${VERSION}`);
  const end = offset + 4 + (offset + 4 <= file.length ? file.readUInt32BE(offset) : 0);
  if (end + 4 > file.length) throw new Error('the file ends too early');
  const body = file.subarray(offset + 4, end);
  if (crc32(body) !== file.readUInt32BE(end)) throw new Error('it fails its checksum');
  return body;
}

function bitmapOf(body: Buffer, subject: string): Buffer | undefined {
  if (body.readInt32BE(0) === MAGIC_32) return body.subarray(4);
  if (body.readInt32LE(0) !== MAGIC_64) throw new Error('it has no known magic number');
  const count = body.readBigInt64LE(4);
  if (count === 0n) return undefined;
  if (count > 1n || body.readInt32LE(12) !== 0)
    throw unsupported(`${subject}, which marks rows past 2^32,`, {
      remedy: 'compact the table fully with Paimon itself',
    });
  return body.subarray(PREFIX_64);
}
