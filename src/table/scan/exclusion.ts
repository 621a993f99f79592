import type { Work } from '../../engine/work.ts';
import { workFunction } from '../../engine/work-function.ts';
import { types } from '../../types/data-type.ts';

/** Rising 64-bit integers, each as its low and then its high half, which is how the engine holds them. */
export type SortedLongs = Int32Array;

const widened = new WeakMap<Uint32Array, SortedLongs>();

export function longsOf(positions: Uint32Array): SortedLongs {
  let longs = widened.get(positions);
  if (!longs) {
    longs = new Int32Array(positions.length * 2);
    for (let i = 0; i < positions.length; i++) longs[i * 2] = positions[i]!;
    widened.set(positions, longs);
  }
  return longs;
}

/**
 * A condition on records that holds unless `value`, a BIGINT, is in one of the lists of the record's file.
 *
 * A file's positions and keys rise, so stepping through both sides costs a fraction of what a hash join does.
 */
export function notListed(work: Work, listsByFile: readonly (readonly SortedLongs[])[], value: string): string {
  const call = workFunction(work, {
    parameters: [types.int, types.bigint],
    returns: types.boolean,
    compute([fileVector, valueVector], length) {
      const files = fileVector!.view(Int32Array);
      const values = valueVector!.view(Int32Array);
      const kept = new Uint8Array(length).fill(1);
      // The engine may join the rows of several files in one chunk, or reorder them.
      for (let start = 0, end = 1; start < length; start = end++) {
        while (end < length && files[end] === files[start] && isLess(values, end - 1, values, end)) end++;
        for (const list of listsByFile[files[start]!]!) dropListed(list, values, start, end, kept);
      }
      return kept;
    },
  });
  return call('file', value);
}

function isLess(left: Int32Array, i: number, right: Int32Array, j: number): boolean {
  const leftHigh = left[i * 2 + 1]!;
  const rightHigh = right[j * 2 + 1]!;
  return leftHigh === rightHigh ? left[i * 2]! >>> 0 < right[j * 2]! >>> 0 : leftHigh < rightHigh;
}

function dropListed(list: SortedLongs, values: Int32Array, start: number, end: number, kept: Uint8Array): void {
  const count = list.length / 2;
  let row = start;
  for (let at = firstNotLess(list, 0, values, row); at < count; at++) {
    while (isLess(values, row, list, at)) if (++row === end) return;
    if (!isLess(list, at, values, row)) kept[row] = 0;
    // The list is much the denser here, as after a selective filter.
    else if (at + 16 < count && isLess(list, at + 16, values, row)) at = firstNotLess(list, at, values, row) - 1;
  }
}

function firstNotLess(list: SortedLongs, from: number, values: Int32Array, row: number): number {
  let [low, high] = [from, list.length / 2];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isLess(list, middle, values, row)) low = middle + 1;
    else high = middle;
  }
  return low;
}
