// Values written straight from the engine's memory into bytes, at less than the engine's own casts to text cost.
import { viewOf } from '../../types/bytes/views.ts';
import type { Vector } from '../vector.ts';

export interface Cells {
  /** The most bytes that all of them take. */
  readonly room: number;
  /** Writes a value that is not NULL, and gives the place after it. */
  put(row: number, into: DataView, at: number): number;
}

/** A string for each of the vector's cells, which are ASCII. Cutting one string is the fastest way to make many. */
export function textsOf(vector: Vector, cells: Cells): (string | null)[] {
  const { length } = vector;
  const bytes = Buffer.allocUnsafe(cells.room);
  const into = viewOf(bytes);
  const ends = new Int32Array(length + 1);
  for (let row = 0, at = 0; row < length; ends[++row] = at) if (!vector.isNull(row)) at = cells.put(row, into, at);
  const all = bytes.toString('latin1', 0, ends[length]);
  const texts = new Array<string | null>(length);
  for (let row = 0; row < length; row++) texts[row] = vector.isNull(row) ? null : all.slice(ends[row], ends[row + 1]);
  return texts;
}
