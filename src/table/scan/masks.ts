import { CHUNK_ROWS } from '../../engine/native.ts';
import { literal } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { workFunction } from '../../engine/work-function.ts';
import { types } from '../../types/data-type.ts';

/** One bit for each row of a file, highest bit first, set where the row is hidden. */
export type Mask = Uint8Array;

/** The engine copies a constant once for every vector, which past this size costs more than calling a function. */
const MAX_CONSTANT_BYTES = 2 ** 18;
/** These two bound the time for planning. */
const MAX_TOTAL_BYTES = 2 ** 20;
const MAX_CONSTANTS = 64;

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
 * A condition on records, by their `file` and `pos`, that holds for those not hidden. A function has to wait for the
 * main thread at every vector, which is slow when that is busy, so a scan that `readsAll` takes small masks along.
 */
export function unmasked(work: Work, masks: readonly (Mask | undefined)[], readsAll: boolean): string {
  const sizes = masks.flatMap((mask) => mask?.length ?? []);
  const areSmall =
    sizes.length <= MAX_CONSTANTS &&
    sizes.every((size) => size <= MAX_CONSTANT_BYTES) &&
    sizes.reduce((sum, size) => sum + size, 0) <= MAX_TOTAL_BYTES;
  if (readsAll && areSmall) return byConstants(masks, 0);
  const call = workFunction(work, {
    parameters: [types.int, types.bigint],
    returns: types.boolean,
    compute: ([files, positions]) => shown(masks, files!.view(Int32Array), positions!.view(Int32Array)),
  });
  return call('file', 'pos');
}

/** `first` is the `file` of the first mask. A vector holds rows of one file, and so meets only that file's constant. */
function byConstants(masks: readonly (Mask | undefined)[], first: number): string {
  if (!masks.some((mask) => mask?.length)) return 'true';
  if (masks.length === 1) return `get_bit(${literal(masks[0]!, types.bytes)}::BIT, pos::INTEGER) = 0`;
  const half = masks.length >>> 1;
  const [lower, upper] = [byConstants(masks.slice(0, half), first), byConstants(masks.slice(half), first + half)];
  return `CASE WHEN file < ${first + half} THEN ${lower} ELSE ${upper} END`;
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
