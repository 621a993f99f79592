// IVF-SQ keeps a byte for each dimension: where the vector's difference from its centroid lies between two bounds.

import { bytesOf } from '../../../types/bytes/views.ts';
import type { IndexKind } from '../index-kind.ts';
import type { Arena } from '../math/arena.ts';
import { METRICS, type Metric } from '../metric.ts';
import { newHeader, Sections } from '../sections.ts';
import { cluster, mapClusters, subtractCentroids } from './clusters.ts';
import { InvertedIndex, type ListScanner } from './inverted-index.ts';
import { readListTable, transpose, withLists } from './lists.ts';

const MAGIC = 'IVSQ';
const BITS = 8;
const TOP_CODE = 2 ** BITS - 1;
/** Ids as differences, and codes in blocks. */
const FLAGS = 0b11;
/** The codes of this many vectors lie together, dimension by dimension. */
const BLOCK = 32;

/** The lowest value of each dimension, and then the highest. */
export function boundsOf(vectors: Float32Array, dimension: number): Float32Array {
  const bounds = new Float32Array(2 * dimension);
  for (const half of [0, dimension]) bounds.set(vectors.subarray(0, dimension), half);
  for (let at = 0; at < vectors.length; at += dimension) {
    for (let i = 0; i < dimension; i++) {
      const value = vectors[at + i]!;
      if (value < bounds[i]!) bounds[i] = value;
      if (value > bounds[dimension + i]!) bounds[dimension + i] = value;
    }
  }
  return bounds;
}

/** Vector by vector. */
export function scalarCodes(vectors: Float32Array, bounds: Float32Array): Uint8Array {
  const dimension = bounds.length / 2;
  const scales = Float64Array.from({ length: dimension }, (_, i) => TOP_CODE / (bounds[dimension + i]! - bounds[i]!));
  const codes = new Uint8Array(vectors.length);
  for (let at = 0; at < vectors.length; at += dimension) {
    // Equal bounds give NaN, which is stored as 0.
    for (let i = 0; i < dimension; i++) codes[at + i] = (vectors[at + i]! - bounds[i]!) * scales[i]! + 0.5;
  }
  return codes;
}

function inBlocks(codes: Uint8Array, dimension: number): Uint8Array {
  const blocked = new Uint8Array(codes.length);
  for (let at = 0; at < codes.length; at += BLOCK * dimension) {
    transpose(codes.subarray(at, at + BLOCK * dimension), dimension, blocked.subarray(at));
  }
  return blocked;
}

export const ivfScalar: IndexKind = {
  async build(shard, options, pause) {
    const clustered = await cluster(shard, options, 'ivf-sq', pause);
    subtractCentroids(clustered);
    await pause();
    const { dimension, metric, ids, vectors, centroids, starts } = clustered;
    const rows = (start: number, end: number): Float32Array => vectors.subarray(start * dimension, end * dimension);
    const bounds = mapClusters(clustered, (start, end) => boundsOf(rows(start, end), dimension));
    const overall = boundsOf(vectors, dimension);
    const header = newHeader(MAGIC, [
      dimension,
      starts.length - 1,
      METRICS.indexOf(metric),
      ids.length,
      0,
      BITS,
      FLAGS,
    ]);
    header.set(bytesOf(boundsOf(overall, 1)), 36);
    await pause();
    return withLists(
      [header, ...[overall, ...bounds, centroids].map(bytesOf)],
      clustered,
      'codes-first',
      (start, end, list) => inBlocks(scalarCodes(rows(start, end), bounds[list]!), dimension),
    );
  },

  async open(file) {
    const sections = await Sections.open(file, MAGIC);
    const [dimension, lists, metric] = [sections.count(8), sections.count(12), sections.metric(16)];
    sections.require(sections.word(28) === BITS && sections.word(32) === FLAGS, 'its flags are unknown');
    const [bounds, centroids, entries] = await Promise.all([
      sections.floats(2 * dimension * (lists + 1)).then((all) => all.subarray(2 * dimension)),
      sections.floats(lists * dimension),
      readListTable(sections, lists, dimension),
    ]);
    return new InvertedIndex({
      file,
      dimension,
      metric,
      centroids,
      entries,
      order: 'codes-first',
      scratchBytes: 8 * dimension,
      scanners(arena, query) {
        const scan = scanner(arena, query, metric, centroids, bounds);
        return () => scan;
      },
    });
  },
};

/** A coordinate is `origin + step * code`, so the query is moved to each list's origin, and no vector is decoded. */
function scanner(
  arena: Arena,
  query: Float32Array,
  metric: Metric,
  centroids: Float32Array,
  bounds: Float32Array,
): ListScanner {
  const dimension = query.length;
  const [moved, steps] = [arena.floats(dimension), arena.floats(dimension)];
  const [kernel, point] =
    metric === 'l2' ? [arena.kernels.codeSquaredDistances, moved] : [arena.kernels.codeProducts, query];
  return ({ number, ids, codes }, out) => {
    let toOrigin = metric === 'cosine' ? 1 : 0;
    for (let i = 0; i < dimension; i++) {
      const low = bounds[2 * number * dimension + i]!;
      const origin = centroids[number * dimension + i]! + low;
      steps[i] = (bounds[(2 * number + 1) * dimension + i]! - low) / TOP_CODE;
      moved[i] = query[i]! - origin;
      toOrigin -= query[i]! * origin;
    }
    for (let row = 0; row < ids.length; row += BLOCK) {
      const width = Math.min(BLOCK, ids.length - row);
      kernel(
        point.byteOffset,
        steps.byteOffset,
        codes.byteOffset + row * dimension,
        width,
        dimension,
        out.byteOffset + 4 * row,
      );
    }
    if (metric !== 'l2') for (let i = 0; i < ids.length; i++) out[i] = toOrigin - out[i]!;
  };
}
