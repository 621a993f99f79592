// The sections of a DiskANN file that a search keeps in memory. Decoders give undefined for damage.
import { asBuffer, bytesOf } from '../../../types/bytes/views.ts';
import type { ProductQuantizer } from '../math/product-quantizer.ts';
import type { Layout } from './header.ts';

const HEAD = 32;
const CODEBOOK_MAGIC = 0x31515044;
const [RAW_IDS, PACKED_IDS] = [0, 1];

const codebookHead = ({ dimension, parts, bits }: Layout): Uint8Array =>
  bytesOf(Uint32Array.of(CODEBOOK_MAGIC, 1, dimension, parts, bits, 2 ** bits, parts + 1, 0));

export function encodeCodebook(layout: Layout, { bounds, centroids }: ProductQuantizer): Uint8Array {
  return Buffer.concat([codebookHead(layout), bytesOf(Uint32Array.from(bounds)), bytesOf(centroids)]);
}

export function decodeCodebook(layout: Layout, bytes: Uint8Array): ProductQuantizer | undefined {
  const { dimension, parts } = layout;
  const size = 2 ** layout.bits;
  if (bytes.length !== HEAD + 4 * (parts + 1 + size * dimension)) return undefined;
  const { buffer } = new Uint8Array(bytes);
  const bounds = [...new Uint32Array(buffer, HEAD, parts + 1)];
  const centroids = new Float32Array(buffer, HEAD + 4 * bounds.length);
  const isSound =
    Buffer.compare(codebookHead(layout), bytes.subarray(0, HEAD)) === 0 &&
    bounds.every((bound, i) => (i === 0 ? bound === 0 : bound > bounds[i - 1]!)) &&
    bounds.at(-1) === dimension &&
    centroids.every(Number.isFinite);
  return isSound ? { bounds, size, centroids } : undefined;
}

/** Each as its difference from the least, in as few bits as the greatest needs. */
export function encodeIds(ids: Int32Array): Uint8Array {
  const base = ids.reduce((least, id) => Math.min(least, id));
  const width = 32 - Math.clz32(ids.reduce((most, id) => Math.max(most, id)) - base);
  const bytes = Buffer.alloc(HEAD + Math.ceil((ids.length * width) / 8));
  bytes.set(bytesOf(Uint32Array.of(PACKED_IDS, width, ids.length, 0, base)));
  let [at, pending, scale] = [HEAD, 0, 1];
  for (const id of ids) {
    pending += (id - base) * scale;
    for (scale *= 2 ** width; scale >= 256; scale /= 256) {
      bytes[at++] = pending % 256;
      pending = Math.floor(pending / 256);
    }
  }
  if (scale > 1) bytes[at] = pending;
  return bytes;
}

export function decodeIds({ count }: Layout, section: Uint8Array): Int32Array | undefined {
  if (section.length < HEAD) return undefined;
  const bytes = asBuffer(section);
  const [encoding, width, base] = [bytes.readUInt32LE(0), bytes.readUInt32LE(4), Number(bytes.readBigInt64LE(16))];
  const isKnown = encoding === RAW_IDS ? width === 64 : encoding === PACKED_IDS && width < 32;
  if (!isKnown || bytes.length !== HEAD + Math.ceil((count * width) / 8)) return undefined;
  const ids = new Int32Array(count);
  const range = 2 ** width;
  for (let i = 0, at = HEAD, pending = 0, scale = 1; i < count; i++, scale /= range) {
    for (; scale < range; scale *= 256) pending += bytes[at++]! * scale;
    const id = base + (pending % range);
    if (!(id >= 0 && id < 2 ** 31)) return undefined;
    ids[i] = id;
    pending = Math.floor(pending / range);
  }
  return ids;
}

/** From a byte for each part. Of two parts in one byte, the earlier has the low half. */
export function packCodes({ parts, bits, count }: Layout, codes: Uint8Array): Uint8Array {
  if (bits === 8) return codes;
  const size = Math.ceil(parts / 2);
  const packed = new Uint8Array(count * size);
  for (let node = 0, from = 0; node < count; node++) {
    for (let part = 0; part < parts; part++) packed[node * size + (part >> 1)]! |= codes[from++]! << (4 * (part & 1));
  }
  return packed;
}
