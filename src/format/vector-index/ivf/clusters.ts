import type { Options } from '../../../types/options.ts';
import type { Pause, Shard } from '../index-kind.ts';
import { kMeans, nearestCentroids, sampleOf } from '../math/k-means.ts';
import { vectorBuildOptions } from '../options.ts';

/** A shard in the order of its clusters. Within each, the ids still rise. */
export interface Clustered extends Shard {
  readonly centroids: Float32Array;
  /** Where each cluster's rows start, and at the end the count of rows. */
  readonly starts: Int32Array;
}

const FEWEST_PER_LIST = 64;

/** What an index of the type `kind` may learn from. */
export function trainingSet(vectors: Float32Array, dimension: number, options: Options, kind: string): Float32Array {
  const ratio = vectorBuildOptions.sampleRatio.read(options, kind);
  return ratio === 1 ? vectors : sampleOf(vectors, dimension, Math.ceil((vectors.length / dimension) * ratio));
}

function listCount(rows: number, options: Options, kind: string): number {
  const wanted = vectorBuildOptions.lists.read(options, kind);
  if (wanted !== 'auto') return Math.min(wanted, rows);
  return 2 ** Math.max(0, Math.min(Math.round(Math.log2(rows) / 2), Math.floor(Math.log2(rows / FEWEST_PER_LIST))));
}

export async function cluster(shard: Shard, options: Options, kind: string, pause: Pause): Promise<Clustered> {
  const { dimension } = shard;
  const count = listCount(shard.ids.length, options, kind);
  const centroids = await kMeans(trainingSet(shard.vectors, dimension, options, kind), dimension, count, pause);
  const owners = await nearestCentroids(shard.vectors, centroids, dimension, pause);
  const starts = new Int32Array(count + 1);
  for (const owner of owners) starts[owner + 1]!++;
  for (let list = 0; list < count; list++) starts[list + 1]! += starts[list]!;
  const next = starts.slice();
  const [ids, vectors] = [new Int32Array(owners.length), new Float32Array(shard.vectors.length)];
  owners.forEach((owner, row) => {
    const place = next[owner]!++;
    ids[place] = shard.ids[row]!;
    vectors.set(shard.vectors.subarray(row * dimension, (row + 1) * dimension), place * dimension);
  });
  return { ...shard, ids, vectors, centroids, starts };
}

export function mapClusters<T>({ starts }: Clustered, each: (start: number, end: number, list: number) => T): T[] {
  return Array.from({ length: starts.length - 1 }, (_, list) => each(starts[list]!, starts[list + 1]!, list));
}

/** Turns each vector into its difference from its centroid, in place. */
export function subtractCentroids(clustered: Clustered): void {
  const { vectors, centroids, dimension } = clustered;
  mapClusters(clustered, (start, end, list) => {
    for (let at = start * dimension; at < end * dimension; at += dimension) {
      for (let i = 0; i < dimension; i++) vectors[at + i]! -= centroids[list * dimension + i]!;
    }
  });
}
