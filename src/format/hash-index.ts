import { corrupt } from '../types/errors.ts';

/** The hashes of the keys that a dynamic bucket has ever held, as big-endian ints. */
export function encodeHashIndex(hashes: Int32Array): Buffer {
  return Buffer.from(hashes.slice().buffer).swap32();
}

export function decodeHashIndex(bytes: Uint8Array, path: string): Int32Array {
  if (bytes.length % 4 !== 0) throw corrupt(`hash index ${path} is damaged: it is cut short; restore it from a backup`);
  const { buffer } = new Uint8Array(bytes);
  Buffer.from(buffer).swap32();
  return new Int32Array(buffer);
}
