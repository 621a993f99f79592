// Lloyd's algorithm. Nothing in it is random, so the same rows always give the same index.
import type { Pause } from '../index-kind.ts';
import { Arena } from './arena.ts';
import { Codebook } from './codebook.ts';

const ROUNDS = 12;
/** More points than this move the centroids little. */
const POINTS_PER_CENTROID = 96;
/** Comparisons of coordinates that take a few milliseconds. */
const WORK_PER_PAUSE = 2 ** 25;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** One point from each of `size` equal stretches, at places that no period in the input lines up with. */
export function sampleOf(points: Float32Array, dimension: number, size: number): Float32Array {
  const stretch = points.length / dimension / size;
  const sample = new Float32Array(size * dimension);
  for (let i = 0; i < size; i++) {
    const first = Math.floor(i * stretch);
    const row = first + Math.floor(((i * GOLDEN_RATIO) % 1) * (Math.floor((i + 1) * stretch) - first));
    sample.set(points.subarray(row * dimension, (row + 1) * dimension), i * dimension);
  }
  return sample;
}

/** Finds the nearest centroid of points that lie outside any arena. */
class Assigner {
  readonly codebook: Codebook;
  private readonly window: Float32Array;

  constructor(
    centroids: Float32Array,
    private readonly dimension: number,
  ) {
    const length = Math.min(4096, Math.ceil(WORK_PER_PAUSE / centroids.length)) * dimension;
    const arena = new Arena(Codebook.bytes(centroids.length / dimension, dimension) + 4 * length);
    this.codebook = new Codebook(arena, centroids, dimension);
    this.window = arena.floats(length);
  }

  async assign(points: Float32Array, pause: Pause): Promise<Int32Array> {
    const { window, dimension } = this;
    const owners = new Int32Array(points.length / dimension);
    for (let start = 0; start < points.length; start += window.length) {
      window.set(points.subarray(start, start + window.length));
      this.codebook.assign(window.byteOffset, owners.subarray(start / dimension, (start + window.length) / dimension));
      await pause();
    }
    return owners;
  }
}

export function nearestCentroids(
  points: Float32Array,
  centroids: Float32Array,
  dimension: number,
  pause: Pause,
): Promise<Int32Array> {
  return new Assigner(centroids, dimension).assign(points, pause);
}

/** `count` centroids, one after the other. With fewer points than that, some are the same. */
export async function kMeans(all: Float32Array, dimension: number, count: number, pause: Pause): Promise<Float32Array> {
  const points = sampleOf(all, dimension, Math.min(all.length / dimension, count * POINTS_PER_CENTROID));
  const centroids = sampleOf(points, dimension, count);
  if (points.length <= centroids.length) return centroids;
  const assigner = new Assigner(centroids, dimension);
  for (let round = 0; round < ROUNDS; round++) {
    const sizes = moveToMeans(centroids, points, await assigner.assign(points, pause));
    if (round < ROUNDS - 1) refillEmpty(centroids, sizes);
    assigner.codebook.replace(centroids);
  }
  return centroids;
}

function moveToMeans(centroids: Float32Array, points: Float32Array, owners: Int32Array): Int32Array {
  const dimension = points.length / owners.length;
  const sums = new Float64Array(centroids.length);
  const sizes = new Int32Array(centroids.length / dimension);
  for (let point = 0, from = 0; point < owners.length; point++) {
    const owner = owners[point]!;
    sizes[owner]!++;
    for (let to = owner * dimension, end = to + dimension; to < end; to++) sums[to]! += points[from++]!;
  }
  sizes.forEach((size, owner) => {
    if (size > 0) for (let i = owner * dimension; i < (owner + 1) * dimension; i++) centroids[i] = sums[i]! / size;
  });
  return sizes;
}

/** A centroid without points moves next to the one with the most, and so takes about half of those. */
function refillEmpty(centroids: Float32Array, sizes: Int32Array): void {
  const dimension = centroids.length / sizes.length;
  for (let empty = sizes.indexOf(0); empty >= 0; empty = sizes.indexOf(0, empty + 1)) {
    const largest = sizes.reduce((best, size, i) => (size > sizes[best]! ? i : best), 0);
    for (let i = 0; i < dimension; i++) {
      centroids[empty * dimension + i] = centroids[largest * dimension + i]! * (1 + (i % 2 ? 1 : -1) / 1024);
    }
    sizes[empty] = sizes[largest]! >> 1;
    sizes[largest]! -= sizes[empty]!;
  }
}
