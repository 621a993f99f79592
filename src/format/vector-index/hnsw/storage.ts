// The two ways in which the vectors of an HNSW graph are kept.

import { bytesOf } from '../../../types/bytes/views.ts';
import type { Measure } from '../graph/walk.ts';
import { boundsOf, scalarCodes } from '../ivf/scalar.ts';
import type { Arena } from '../math/arena.ts';
import type { Metric } from '../metric.ts';

export interface Storage {
  size(count: number, dimension: number): number;
  encode(vectors: Float32Array, dimension: number): Uint8Array[];
  /** Gives the distances from what `query` then holds to encoded vectors in the arena. A measure lasts until the next. */
  measures(arena: Arena, query: Float32Array, metric: Metric): (held: Uint8Array) => Measure;
}

/** What `measures` takes of an arena, at most. */
export const scratchBytes = (dimension: number): number => 8 * (dimension + 4);

export const floatStorage: Storage = {
  size: (count, dimension) => 4 * count * dimension,
  encode: (vectors) => [bytesOf(vectors)],
  measures({ kernels }, query, metric) {
    const { byteOffset: point, length: dimension } = query;
    const [kernel, sign] = metric === 'l2' ? [kernels.squaredDistance, 1] : [kernels.product, -1];
    const origin = metric === 'cosine' ? 1 : 0;
    return ({ byteOffset }) =>
      (nodes, count, out) => {
        for (let i = 0; i < count; i++)
          out[i] = origin + sign * kernel(point, byteOffset + 4 * dimension * nodes[i]!, dimension);
      };
  },
};

/** The bounds of each dimension, and then a byte for each number, which tells where between them it lies. */
export const scalarStorage: Storage = {
  size: (count, dimension) => (8 + count) * dimension,
  encode(vectors, dimension) {
    const bounds = boundsOf(vectors, dimension);
    return [bytesOf(bounds), scalarCodes(vectors, bounds)];
  },
  measures(arena, query, metric) {
    const dimension = query.length;
    const [point, steps] = [arena.floats(dimension + 4), arena.floats(dimension + 4)];
    const isL2 = metric === 'l2';
    const [kernel, sign] = isL2 ? [arena.kernels.rowCodeSquaredDistance, 1] : [arena.kernels.rowCodeProduct, -1];
    return (held) => {
      const bounds = new Float32Array(held.buffer, held.byteOffset, 2 * dimension);
      let origin = metric === 'cosine' ? 1 : 0;
      for (let i = 0; i < dimension; i++) {
        const low = bounds[i]!;
        steps[i] = (bounds[dimension + i]! - low) / 255;
        point[i] = isL2 ? query[i]! - low : query[i]!;
        if (!isL2) origin -= query[i]! * low;
      }
      const [pointAt, stepsAt, codes] = [point.byteOffset, steps.byteOffset, held.byteOffset + bounds.byteLength];
      return (nodes, count, out) => {
        for (let i = 0; i < count; i++)
          out[i] = origin + sign * kernel(pointAt, stepsAt, codes + dimension * nodes[i]!, dimension);
      };
    };
  },
};
