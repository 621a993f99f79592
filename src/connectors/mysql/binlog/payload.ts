// A compressed transaction: one event that holds the others. It is unpacked piece by piece, as it may not fit in memory.
import { createRequire } from 'node:module';
import type * as Fzstd from 'fzstd';
import { unzstd } from '../../../format/avro-codecs.ts';
import { corrupt, messageOf, unsupported } from '../../../types/errors.ts';
import { Cursor } from '../wire/cursor.ts';
import { HEADER_SIZE, Header, readFields } from './event-decoder.ts';

const Field = { compression: 2, plainSize: 3 } as const;
const ZSTD = 0;
/** Up to this size the native library, which is much faster but does not stream, unpacks a transaction at once. */
const SMALL_TRANSACTION = 16 * 2 ** 20;
/** Four bytes can stand for 128 kB, so this many give at most 8 MB. */
const SIP = 256;

/** The streaming library misreads references that reach further back, which only the highest levels make. */
const MOST_WINDOW_BITS = 24;
const LARGEST_AT_ONCE = 2 ** 30;

type Unpacker = (part: Buffer, last: boolean) => Iterable<Uint8Array>;

export class Payload {
  private unpack: Unpacker | undefined;
  private pending: Uint8Array[] = [];
  private pendingSize = 0;
  private wanted: number = HEADER_SIZE;
  /** Unpacked bytes that are still to come. */
  private expected = 0;

  /** Takes the next part of the event, without any checksum, and gives the inner events that it completes. */
  *events(part: Buffer, last: boolean): Iterable<Buffer> {
    const data = new Cursor(part);
    this.unpack ??= this.open(data);
    for (const piece of this.unpack(data.take(data.remaining), last)) {
      this.expected -= piece.length;
      if (this.expected < 0) break;
      this.pending.push(piece);
      this.pendingSize += piece.length;
      if (this.pendingSize >= this.wanted) yield* this.split();
    }
    if (this.expected < 0 || (last && this.expected + this.pendingSize > 0)) {
      throw corrupt('a compressed transaction does not have the size that it states');
    }
  }

  private open(data: Cursor): Unpacker {
    data.skip(HEADER_SIZE);
    const fields = readFields(data);
    const compression = fields.get(Field.compression)?.packed();
    if (compression !== ZSTD)
      throw unsupported(`the binlog's compression number ${compression}`, {
        remedy: 'turn binlog_transaction_compression off',
      });
    this.expected = fields.get(Field.plainSize)?.packed() ?? 0;
    if (this.expected <= SMALL_TRANSACTION) return unpackAtOnce(this.expected);
    if (windowBits(data) > MOST_WINDOW_BITS) {
      if (this.expected <= LARGEST_AT_ONCE) return unpackAtOnce(this.expected);
      throw unsupported('a transaction of more than 1 GB with a binlog_transaction_compression_level_zstd above 19', {
        remedy: 'lower that level',
      });
    }
    const { Decompress }: typeof Fzstd = createRequire(import.meta.url)('fzstd');
    const pieces: Uint8Array[] = [];
    const stream = new Decompress((piece) => pieces.push(piece));
    return function* (part) {
      for (let at = 0; at < part.length; at += SIP) {
        unpacking(() => stream.push(part.subarray(at, at + SIP)));
        yield* pieces.splice(0);
      }
    };
  }

  private *split(): Iterable<Buffer> {
    let rest = Buffer.concat(this.pending);
    for (;;) {
      this.wanted = rest.length < HEADER_SIZE ? HEADER_SIZE : rest.readUInt32LE(Header.size);
      if (this.wanted < HEADER_SIZE) throw corrupt('an event is shorter than its header');
      if (rest.length < this.wanted) break;
      yield rest.subarray(0, this.wanted);
      rest = rest.subarray(this.wanted);
    }
    this.pending = [rest];
    this.pendingSize = rest.length;
  }
}

/** From the header of the zstd frame at the cursor. A frame of one segment may refer back to its start. */
function windowBits({ bytes, at }: Cursor): number {
  return bytes.readUInt8(at + 4) & 0x20 ? Number.POSITIVE_INFINITY : 10 + (bytes.readUInt8(at + 5) >> 3);
}

function unpackAtOnce(size: number): Unpacker {
  // The limit is held against an upper bound, which small blocks put well above the true size.
  const limit = 16 * (size + SMALL_TRANSACTION);
  const parts: Buffer[] = [];
  return (part, last) => {
    parts.push(part);
    return last ? [unpacking(() => unzstd(Buffer.concat(parts), limit))] : [];
  };
}

function unpacking<T>(step: () => T): T {
  try {
    return step();
  } catch (cause) {
    throw corrupt(`a compressed transaction cannot be unpacked: ${messageOf(cause)}`);
  }
}
