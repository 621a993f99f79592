// Other views of the same memory, and copies of short stretches.

/** The memory of a typed array, as bytes. */
export const bytesOf = (array: ArrayBufferView): Buffer =>
  Buffer.from(array.buffer, array.byteOffset, array.byteLength);

/** The same memory, with `Buffer`'s methods. */
export const asBuffer = (bytes: Uint8Array): Buffer => (Buffer.isBuffer(bytes) ? bytes : bytesOf(bytes));

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export const sizeOf = (parts: readonly Uint8Array[]): number => parts.reduce((sum, part) => sum + part.length, 0);

/** A loop beats a call into the runtime up to about here. */
const SHORT_COPY = 48;

export function copyBytes(source: Uint8Array, start: number, length: number, target: Uint8Array, at: number): void {
  if (length > SHORT_COPY) target.set(new Uint8Array(source.buffer, source.byteOffset + start, length), at);
  else for (let i = 0; i < length; i++) target[at + i] = source[start + i]!;
}

/** Like `copyBytes` and several times as fast, for loops that have a view of both sides. */
export function copyViewed(source: DataView, start: number, length: number, target: DataView, at: number): void {
  if (length > 4 * SHORT_COPY) {
    bytesOf(target).set(new Uint8Array(source.buffer, source.byteOffset + start, length), at);
    return;
  }
  let i = 0;
  for (; i + 4 <= length; i += 4) target.setInt32(at + i, source.getInt32(start + i, true), true);
  for (; i < length; i++) target.setUint8(at + i, source.getUint8(start + i));
}
