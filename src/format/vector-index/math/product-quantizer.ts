// Product quantisation: a vector is cut into parts, and each part is stored as the number of its nearest centroid.
import type { Pause } from '../index-kind.ts';
import type { Arena } from './arena.ts';
import { Codebook } from './codebook.ts';
import { kMeans, nearestCentroids } from './k-means.ts';

export interface ProductQuantizer {
  /** Where each part starts, and at the end the dimension. */
  readonly bounds: readonly number[];
  /** Centroids in each part: 256 or 16. */
  readonly size: number;
  /** Those of the first part, then those of the second, and so on. */
  readonly centroids: Float32Array;
}

function partsOf(bounds: readonly number[]): { start: number; width: number }[] {
  return bounds.slice(1).map((end, part) => ({ start: bounds[part]!, width: end - bounds[part]! }));
}

function cut(vectors: Float32Array, dimension: number, start: number, width: number): Float32Array {
  const part = new Float32Array((vectors.length / dimension) * width);
  for (let from = start, to = 0; to < part.length; from += dimension) {
    for (let i = 0; i < width; i++) part[to++] = vectors[from + i]!;
  }
  return part;
}

export async function trainQuantizer(
  vectors: Float32Array,
  bounds: readonly number[],
  size: number,
  pause: Pause,
): Promise<ProductQuantizer> {
  const dimension = bounds.at(-1)!;
  const centroids = new Float32Array(size * dimension);
  for (const { start, width } of partsOf(bounds)) {
    centroids.set(await kMeans(cut(vectors, dimension, start, width), width, size, pause), size * start);
  }
  return { bounds, size, centroids };
}

/** One byte for each part of each vector, vector by vector. */
export async function quantize(quantizer: ProductQuantizer, vectors: Float32Array, pause: Pause): Promise<Uint8Array> {
  const { bounds, size, centroids } = quantizer;
  const [dimension, parts] = [bounds.at(-1)!, partsOf(bounds)];
  const codes = new Uint8Array((vectors.length / dimension) * parts.length);
  for (const [part, { start, width }] of parts.entries()) {
    const own = centroids.subarray(size * start, size * (start + width));
    const nearest = await nearestCentroids(cut(vectors, dimension, start, width), own, width, pause);
    for (let row = 0; row < nearest.length; row++) codes[row * parts.length + part] = nearest[row]!;
  }
  return codes;
}

/** Compares a point with all centroids, after which its distance to a coded vector is a sum of look-ups. */
export class PartTables {
  private readonly parts: readonly { start: number; codebook: Codebook }[];
  private readonly table: Float32Array;

  /** What it takes of an arena. */
  static bytes({ bounds, size }: ProductQuantizer): number {
    return partsOf(bounds).reduce((sum, { width }) => sum + Codebook.bytes(size, width), 0);
  }

  constructor(arena: Arena, { bounds, size, centroids }: ProductQuantizer) {
    this.parts = partsOf(bounds).map(({ start, width }) => ({
      start,
      codebook: new Codebook(arena, centroids.subarray(size * start, size * (start + width)), width),
    }));
    this.table = new Float32Array(size * this.parts.length);
  }

  /** For a point in the arena: the entry `part * size + code`. The result lasts until the next call. */
  compare(point: Float32Array, by: 'blockSquaredDistances' | 'blockProducts'): Float32Array {
    const size = this.table.length / this.parts.length;
    this.parts.forEach(({ start, codebook }, part) => {
      this.table.set(codebook.compare(point.byteOffset + 4 * start, by), part * size);
    });
    return this.table;
  }
}
