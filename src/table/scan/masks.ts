/** One bit for each row of a file, highest bit first, set where the row is hidden. */
export type Mask = Uint8Array;

export const emptyMask = (rowCount: number): Mask => new Uint8Array(Math.ceil(rowCount / 8));

export function hide(mask: Mask, position: number): void {
  mask[position >>> 3]! |= 0x80 >>> (position & 7);
}

export const inverted = (mask: Mask): Mask => mask.map((bits) => ~bits);

export const union = (mask: Mask, other: Mask | undefined): Mask =>
  other ? mask.map((bits, i) => bits | other[i]!) : mask;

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
  return union(mask, hidden);
}
