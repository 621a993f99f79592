// Space-filling curves. Each takes a cell's coordinates, of `bits` bits each, and gives its position along the curve.

/** A position fits a signed 32-bit integer, and there are still far more of them than a table has row groups. */
export const POSITION_BITS = 30;

/** It may overwrite `cell`. */
export type Curve = (cell: Int32Array, bits: number) => number;

/** Interleaves the bits, highest first. */
export const zOrder: Curve = (cell, bits) => {
  let position = 0;
  for (let bit = bits - 1; bit >= 0; bit--) {
    for (let axis = 0; axis < cell.length; axis++) position = (position << 1) | ((cell[axis]! >> bit) & 1);
  }
  return position;
};

/**
 * Unlike Z-order it never jumps: consecutive positions are neighbouring cells. This is Skilling's method ("Programming
 * the Hilbert curve", 2004): undo each level's reflections and exchanges, and read the result as a Gray code.
 */
export const hilbert: Curve = (cell, bits) => {
  let first = cell[0]!;
  for (let bit = bits - 1; bit > 0; bit--) {
    const below = (1 << bit) - 1;
    first ^= below & -((first >> bit) & 1);
    for (let axis = 1; axis < cell.length; axis++) {
      // Masks stand in for a branch that no processor could predict.
      const isSet = -((cell[axis]! >> bit) & 1);
      const exchanged = (first ^ cell[axis]!) & below & ~isSet;
      first ^= exchanged | (below & isSet);
      cell[axis]! ^= exchanged;
    }
  }
  cell[0] = first;
  let position = zOrder(cell, bits);
  for (let shift = 1; shift < 32; shift *= 2) position ^= position >> shift;
  return position;
};
