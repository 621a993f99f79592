// Sets of row positions as 32-bit Roaring bitmaps, in the portable format that Java reads.
import type * as Library from 'roaring-wasm';

export interface Roaring {
  /** The positions may come in any order and repeat. */
  encode(positions: Uint32Array): { bytes: Uint8Array; count: number };
  /** The rising positions. `checkCount` may throw before they are spelled out, as a few bytes can stand for billions. */
  decode(bytes: Uint8Array, checkCount: (count: number) => void): Uint32Array;
}

export async function loadRoaring(): Promise<Roaring> {
  const library = await import('roaring-wasm');
  await library.roaringLibraryInitialize();
  return {
    encode: (positions) =>
      disposing(new library.RoaringBitmap32(positions), (bitmap) => {
        bitmap.runOptimize();
        return { bytes: bitmap.serialize('portable'), count: bitmap.size };
      }),
    decode: (bytes, checkCount) =>
      disposing(new library.RoaringBitmap32(), (bitmap) => {
        checkCount(bitmap.deserialize(bytes, 'portable').size);
        return requireRising(bitmap.toUint32Array());
      }),
  };
}

function disposing<T>(bitmap: Library.RoaringBitmap32, use: (bitmap: Library.RoaringBitmap32) => T): T {
  try {
    return use(bitmap);
  } finally {
    bitmap.dispose();
  }
}

/** The library does not look inside a bitmap's containers. */
function requireRising(positions: Uint32Array): Uint32Array {
  for (let i = 1; i < positions.length; i++) {
    if (positions[i - 1]! >= positions[i]!) throw new Error('its rows are out of order');
  }
  return positions;
}
