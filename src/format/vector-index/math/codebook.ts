import type { Arena } from './arena.ts';
import { LANES } from './kernels.ts';

const padded = (count: number): number => Math.ceil(count / LANES) * LANES;

/** Centroids, laid out for comparing a point with all of them. Points are given by their address in the arena. */
export class Codebook {
  private readonly blocks: Float32Array;
  private readonly results: Float32Array;

  /** What it takes of an arena. */
  static bytes(count: number, dimension: number): number {
    return 4 * padded(count) * (dimension + 1) + 128;
  }

  constructor(
    private readonly arena: Arena,
    centroids: Float32Array,
    private readonly dimension: number,
  ) {
    const count = padded(centroids.length / dimension);
    this.blocks = arena.floats(count * dimension).fill(Number.POSITIVE_INFINITY);
    this.results = arena.floats(count);
    this.replace(centroids);
  }

  replace(centroids: Float32Array): void {
    const { blocks, dimension } = this;
    for (let centroid = 0, from = 0; from < centroids.length; centroid++) {
      const lane = centroid % LANES;
      const start = (centroid - lane) * dimension + lane;
      for (let i = 0; i < dimension; i++) blocks[start + i * LANES] = centroids[from++]!;
    }
  }

  /** The result has padding at its end, and lasts until the next call. */
  compare(point: number, by: 'blockSquaredDistances' | 'blockProducts'): Float32Array {
    const { blocks, results } = this;
    this.arena.kernels[by](point, blocks.byteOffset, results.length / LANES, this.dimension, results.byteOffset);
    return results;
  }

  /** Gives `out` the nearest centroid of each of the points, which lie one after the other. */
  assign(points: number, out: Int32Array): void {
    const { blockSquaredDistances, least } = this.arena.kernels;
    const { dimension } = this;
    const [blocks, results, count] = [this.blocks.byteOffset, this.results.byteOffset, this.results.length];
    for (let i = 0; i < out.length; i++) {
      blockSquaredDistances(points + 4 * dimension * i, blocks, count / LANES, dimension, results);
      out[i] = least(results, count);
    }
  }
}
