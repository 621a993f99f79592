// Paimon stores timestamps finer than microseconds as INT96, which the engine can write only rounded.
import { holdsNanos } from '../../engine/sql-text.ts';
import { type DataType, isTimestamp } from '../../types/data-type.ts';
import { floorDivide } from '../../types/temporal.ts';
import { type Chunk, Physical, pageHeaderCodec } from './metadata.ts';
import { decode, encode, ThriftReader } from './thrift.ts';

const NANOS_PER_DAY = 86_400_000_000_000n;
const JULIAN_DAY_OF_1970 = 2_440_588;
const PLAIN_ENCODING = 0;
const UNCOMPRESSED = 0;

export function isNanosecond(type: DataType): boolean {
  return isTimestamp(type) && holdsNanos(type);
}

/** A column chunk's pages, and its metadata with offsets that count from the first page. */
export interface ChunkBytes {
  readonly chunk: Chunk;
  readonly bytes: Buffer;
}

/**
 * Re-encodes a chunk of INT64 nanoseconds, plain or in zstd, as INT96.
 * `levelRuns` counts the runs of repetition and definition levels that start each data page.
 */
export async function widenChunk({ chunk, bytes }: ChunkBytes, levelRuns: number, level: number): Promise<ChunkBytes> {
  const { Decoder, Encoder } = await import('@toondepauw/node-zstd');
  const zstd = chunk.codec === UNCOMPRESSED ? undefined : { decoder: new Decoder(), encoder: new Encoder(level) };
  const parts: Buffer[] = [];
  let rawSize = 0;
  let dataOffset = 0;
  for (const reader = new ThriftReader(bytes); reader.remaining > 0; ) {
    const header = decode(pageHeaderCodec, reader);
    let body = reader.take(header.size);
    // The other pages hold indexes into the dictionary.
    if (header.dictionary || header.data?.encoding === PLAIN_ENCODING) {
      const page = widenPage(zstd?.decoder.decodeSync(body) ?? body, header.dictionary ? 0 : levelRuns);
      body = zstd?.encoder.encodeSync(page) ?? page;
      header.rawSize = page.length;
      header.size = body.length;
    }
    const head = encode(pageHeaderCodec, header);
    parts.push(head, body);
    rawSize += head.length + header.rawSize;
    if (header.dictionary) dataOffset = head.length + body.length;
  }
  const widened = Buffer.concat(parts);
  // INT96 has no defined order, so it may not have bounds.
  const statistics = { nullCount: chunk.statistics?.nullCount };
  return {
    bytes: widened,
    chunk: { ...chunk, type: Physical.int96, size: widened.length, rawSize, dataOffset, statistics },
  };
}

function widenPage(page: Buffer, levelRuns: number): Buffer {
  let start = 0;
  for (let run = 0; run < levelRuns; run++) start += 4 + page.readUInt32LE(start);
  const widened = Buffer.allocUnsafe(start + ((page.length - start) / 8) * 12);
  page.copy(widened, 0, 0, start);
  for (let from = start, to = start; from < page.length; from += 8, to += 12) {
    const nanos = page.readBigInt64LE(from);
    const day = floorDivide(nanos, NANOS_PER_DAY);
    widened.writeBigInt64LE(nanos - day * NANOS_PER_DAY, to);
    widened.writeInt32LE(Number(day) + JULIAN_DAY_OF_1970, to + 8);
  }
  return widened;
}
