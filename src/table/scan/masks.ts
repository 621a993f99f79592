import { CHUNK_ROWS } from '../../engine/native.ts';
import type { Work } from '../../engine/work.ts';
import { workFunction } from '../../engine/work-function.ts';
import { types } from '../../types/data-type.ts';

/** One bit for each row of a file, highest bit first, set where the row is hidden. */
export type Mask = Uint8Array;

/** The engine copies them before the next call. */
const answers = new Uint8Array(CHUNK_ROWS);

export const emptyMask = (rowCount: number): Mask => new Uint8Array(Math.ceil(rowCount / 8));

export function hide(mask: Mask, position: number): void {
  mask[position >>> 3]! |= 0x80 >>> (position & 7);
}

export const inverted = (mask: Mask): Mask => mask.map((bits) => ~bits);

export function hiddenCount(mask: Mask): number {
  let count = 0;
  for (let i = 0; i < mask.length; i++) for (let bits = mask[i]!; bits !== 0; bits &= bits - 1) count++;
  return count;
}

const ofPositions = new WeakMap<Uint32Array, Mask>();

/** Hides what a deletion vector marks, and whatever `hidden` does. */
export function maskOf(rowCount: number, deleted: Uint32Array | undefined, hidden: Mask | undefined): Mask | undefined {
  if (!deleted) return hidden;
  let mask = ofPositions.get(deleted);
  if (!mask) {
    mask = emptyMask(rowCount);
    for (let i = 0; i < deleted.length; i++) hide(mask, deleted[i]!);
    ofPositions.set(deleted, mask);
  }
  return hidden ? mask.map((bits, i) => bits | hidden[i]!) : mask;
}

/**
 * A condition on records, by their `file` and `pos`, that holds for those not hidden. The engine's own bit strings
 * would not do, as it copies a constant once for every vector.
 */
export function unmasked(work: Work, masks: readonly (Mask | undefined)[]): string {
  const call = workFunction(work, {
    parameters: [types.int, types.bigint],
    returns: types.boolean,
    compute: ([files, positions]) => shown(masks, files!.view(Int32Array), positions!.view(Int32Array)),
  });
  return call('file', 'pos');
}

/** Each position takes two words. */
function shown(masks: readonly (Mask | undefined)[], files: Int32Array, positions: Int32Array): Uint8Array {
  for (let row = 0; row < files.length; ) {
    const file = files[row]!;
    const mask = masks[file];
    for (; row < files.length && files[row] === file; row++) {
      const position = positions[row * 2]!;
      answers[row] = mask ? (~mask[position >>> 3]! >> (~position & 7)) & 1 : 1;
    }
  }
  return answers;
}
