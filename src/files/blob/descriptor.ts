// Paimon's reference to a blob: a version, a magic number, a location with its length in front, an offset and a length.
import { asBuffer } from '../../types/bytes/views.ts';
import { invalid } from '../../types/errors.ts';

export interface BlobDescriptor {
  readonly location: string;
  readonly offset: number;
  /** `TO_END` stands for the rest of the file. */
  readonly length: number;
}

export const TO_END = -1;

const VERSION = 2;
/** "BLOBDESC" as a little-endian number. */
const MAGIC = Buffer.from('CSEDBOLB');
const LOCATION_AT = 1 + MAGIC.length + 4;
const RANGE_SIZE = 16;

export function encodeDescriptor({ location, offset, length }: BlobDescriptor): Buffer {
  const size = Buffer.byteLength(location);
  const bytes = Buffer.allocUnsafe(LOCATION_AT + size + RANGE_SIZE);
  bytes[0] = VERSION;
  bytes.set(MAGIC, 1);
  bytes.writeInt32LE(size, LOCATION_AT - 4);
  bytes.write(location, LOCATION_AT);
  bytes.writeBigInt64LE(BigInt(offset), LOCATION_AT + size);
  bytes.writeBigInt64LE(BigInt(length), LOCATION_AT + size + 8);
  return bytes;
}

/** Undefined unless the bytes are exactly one descriptor. */
export function findDescriptor(value: Uint8Array): BlobDescriptor | undefined {
  if (value.length < LOCATION_AT + RANGE_SIZE || value[0] !== VERSION) return undefined;
  const bytes = asBuffer(value);
  const end = bytes.length - RANGE_SIZE;
  if (MAGIC.compare(bytes, 1, 1 + MAGIC.length) !== 0 || bytes.readInt32LE(LOCATION_AT - 4) !== end - LOCATION_AT)
    return undefined;
  const [offset, length] = [Number(bytes.readBigInt64LE(end)), Number(bytes.readBigInt64LE(end + 8))];
  if (offset < 0 || length < TO_END || !Number.isSafeInteger(offset + length)) return undefined;
  // Java names a local file `file:/a`, and PyPaimon `/a` or `file:///a`.
  return { location: bytes.toString('utf8', LOCATION_AT, end).replace(/^file:\/+/i, '/'), offset, length };
}

export function decodeDescriptor(value: Uint8Array): BlobDescriptor {
  const descriptor = findDescriptor(value);
  if (descriptor) return descriptor;
  throw invalid("the value is not a blob's descriptor; read its column with the option 'blob-as-descriptor' = 'true'");
}
