import type { Datum } from '../types/datum.ts';
import type { Vector } from './vector.ts';

/** A vector's strings or binary values by row, in place. */
export class ByteValues {
  /** The memory that holds each value; undefined for NULL. */
  readonly buffers: (Buffer | undefined)[];
  readonly starts: Int32Array;
  readonly lengths: Int32Array;

  constructor(vector: Vector) {
    this.buffers = new Array(vector.length);
    this.starts = new Int32Array(vector.length);
    this.lengths = new Int32Array(vector.length);
    vector.forEachBytes((row, bytes, start, length) => {
      this.buffers[row] = bytes;
      this.starts[row] = start;
      this.lengths[row] = length;
    });
  }
}

/** A result for each string or binary value, which is not copied for that. NULL gives NULL. */
export function mapBytes(
  vector: Vector,
  compute: (bytes: Buffer, start: number, length: number, row: number) => Datum,
): Datum[] {
  const results = new Array<Datum>(vector.length).fill(null);
  vector.forEachBytes((row, bytes, start, length) => {
    results[row] = compute(bytes, start, length, row);
  });
  return results;
}
