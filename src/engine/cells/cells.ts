// Values written straight from the engine's memory into bytes, at less than the engine's own casts to text cost.
import { viewOf } from '../../types/bytes/views.ts';
import type { Vector } from '../vector.ts';

export interface Cells {
  /** The most bytes that all of them take. */
  readonly room: number;
  /** Writes a value that is not NULL, and gives the place after it. */
  put(row: number, into: DataView, at: number): number;
}

/** Writes the cells one after another, and gives where each starts and where the last ends. */
export function putAll(vector: Vector, cells: Cells, bytes: Uint8Array): Int32Array {
  const into = viewOf(bytes);
  const offsets = new Int32Array(vector.length + 1);
  for (let row = 0, at = 0; row < vector.length; offsets[++row] = at)
    if (!vector.isNull(row)) at = cells.put(row, into, at);
  return offsets;
}

/** A string for each of the vector's cells, which are ASCII. Cutting one string is the fastest way to make many. */
export function textsOf(vector: Vector, cells: Cells): (string | null)[] {
  const bytes = Buffer.allocUnsafe(cells.room);
  const offsets = putAll(vector, cells, bytes);
  const all = bytes.toString('latin1', 0, offsets[vector.length]);
  const texts = new Array<string | null>(vector.length);
  for (let row = 0; row < texts.length; row++) texts[row] = all.slice(offsets[row], offsets[row + 1]);
  return vector.withNulls(texts);
}
