// A few kilobytes can unpack to gigabytes, so sizes are checked before any memory is taken.
import { ByteCursor } from '../types/bytes/cursor.ts';

const MIB = 2 ** 20;

/** What `packed` bytes may unpack to. The manifests of very wide tables do shrink a thousandfold. */
export const unpackLimit = (packed: number): number => Math.min(1024 * MIB, 128 * MIB + 2048 * packed);

export function requireWithin(size: number, limit: number): void {
  if (size > limit) throw new Error('it unpacks to far more than its size allows');
}

const ZSTD_MAGIC = 0xfd2fb528;
const ZSTD_BLOCK_BYTES = 128 * 1024;
const BlockType = { repeated: 1, compressed: 2 } as const;

/** The most that zstd frames unpack to, by their blocks' headers. A frame need not state its size, and may lie. */
export function zstdBound(bytes: Buffer): number {
  let bound = 0;
  for (let at = 0; at < bytes.length; ) {
    const magic = bytes.readUInt32LE(at);
    if (magic >>> 4 === 0x184d2a5) {
      at += 8 + bytes.readUInt32LE(at + 4);
      continue;
    }
    if (magic !== ZSTD_MAGIC) throw new Error('it is not compressed with zstd');
    const flags = bytes.readUInt8(at + 4);
    const oneSegment = (flags >> 5) & 1;
    at += 6 - oneSegment + [0, 1, 2, 4][flags & 3]! + [oneSegment, 2, 4, 8][flags >> 6]!;
    for (let last = 0; !last; ) {
      if (at + 3 > bytes.length) throw new Error('it ends too early');
      const header = bytes.readUIntLE(at, 3);
      const [type, size] = [(header >> 1) & 3, header >> 3];
      last = header & 1;
      bound += type === BlockType.compressed ? ZSTD_BLOCK_BYTES : size;
      at += 3 + (type === BlockType.repeated ? 1 : size);
    }
    at += flags & 4;
  }
  return bound;
}

/** The size that a snappy block states. */
export const snappySize = (block: Buffer): number => new ByteCursor(block).unsigned();
