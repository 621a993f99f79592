import { createRequire } from 'node:module';
import type * as Roaring from 'roaring-wasm';
import { type Field, types } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Fold } from './fold.ts';

/** The union of 32-bit Roaring bitmaps in their portable format. */
export function bitmapUnion({ name }: Field): Fold {
  return {
    commutes: true,
    cannotTake: (value) => `hex(${value}[:2]) NOT IN ('3A30', '3B30')`,
    sql({ value, work }) {
      const union = work.function({
        key: `union of the bitmaps in ${name}`,
        parameters: [types.array(types.bytes)],
        returns: types.bytes,
        compute: ([lists]) => lists!.values().map((list) => list && unionOf(list as Uint8Array[], name)),
      });
      const bitmaps = `list(${value}) FILTER (${value} IS NOT NULL)`;
      return `CASE WHEN count(${value}) > 1 THEN ${union}(${bitmaps}) ELSE ${bitmaps}[1] END`;
    },
  };
}

function unionOf(bitmaps: readonly Uint8Array[], column: string): Uint8Array {
  // A function that the engine calls cannot await an import.
  const { RoaringBitmap32 } = createRequire(import.meta.url)('roaring-wasm') as typeof Roaring;
  const [union, next] = [new RoaringBitmap32(), new RoaringBitmap32()];
  try {
    for (const bytes of bitmaps) union.orInPlace(next.deserialize(bytes, 'portable'));
    union.runOptimize();
    return union.serialize('portable');
  } catch (cause) {
    throw invalid(`column '${column}' is aggregated with rbm32, but holds a value that is not a Roaring bitmap`, {
      cause,
    });
  } finally {
    union.dispose();
    next.dispose();
  }
}
