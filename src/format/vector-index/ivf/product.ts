// IVF-PQ keeps a product-quantised code of each vector or, under `l2`, of its difference from its centroid.

import { bytesOf } from '../../../types/bytes/views.ts';
import { invalid, unsupported } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import type { IndexKind, VectorIndex } from '../index-kind.ts';
import { Arena } from '../math/arena.ts';
import { PartTables, type ProductQuantizer, quantize, trainQuantizer } from '../math/product-quantizer.ts';
import { METRICS, type Metric } from '../metric.ts';
import { ivfOptions, vectorBuildOptions } from '../options.ts';
import { newHeader, Sections } from '../sections.ts';
import { cluster, subtractCentroids, trainingSet } from './clusters.ts';
import { InvertedIndex, type List, type ListScanner } from './inverted-index.ts';
import { readListTable, transpose, withLists } from './lists.ts';

const KIND = 'ivf-pq';
const MAGIC = 'IVPQ';
const Flag = { rotated: 1, residual: 2, required: 0b1100 } as const;
const BYTE_CODES = 256;
const NIBBLE_CODES = 16;

function partCount(options: Options, dimension: number): number {
  const stated = vectorBuildOptions.parts.read(options, KIND);
  if (stated !== 'auto') {
    if (dimension % stated === 0) return stated;
    throw invalid(`option '${KIND}.pq.m' must divide the dimension ${dimension}, which ${stated} does not`);
  }
  const wanted = 4 * dimension * vectorBuildOptions.codeRatio.read(options, KIND);
  let best = 1;
  for (let parts = 2; parts <= dimension; parts++) {
    if (dimension % parts === 0 && Math.abs(parts - wanted) <= Math.abs(best - wanted)) best = parts;
  }
  return best;
}

const evenBounds = (parts: number, width: number): number[] => Array.from({ length: parts + 1 }, (_, i) => i * width);

export const ivfProduct: IndexKind = {
  check(options, dimension) {
    if (ivfOptions.rotate.read(options))
      throw unsupported(`building an index with '${ivfOptions.rotate.key}'`, { remedy: 'leave the option out' });
    partCount(options, dimension);
  },

  async build(shard, options, pause) {
    const clustered = await cluster(shard, options, KIND, pause);
    const { dimension, metric, ids, vectors, centroids, starts } = clustered;
    if (metric === 'l2') subtractCentroids(clustered);
    const parts = partCount(options, dimension);
    const training = trainingSet(vectors, dimension, options, KIND);
    const quantizer = await trainQuantizer(training, evenBounds(parts, dimension / parts), BYTE_CODES, pause);
    const codes = await quantize(quantizer, vectors, pause);
    const shape = [dimension, starts.length - 1, parts, BYTE_CODES, dimension / parts, METRICS.indexOf(metric)];
    const header = newHeader(MAGIC, [...shape, ids.length, 0, Flag.required | (metric === 'l2' ? Flag.residual : 0)]);
    return withLists([header, bytesOf(centroids), bytesOf(quantizer.centroids)], clustered, 'ids-first', (start, end) =>
      transpose(codes.subarray(start * parts, end * parts), parts),
    );
  },

  async open(file) {
    const sections = await Sections.open(file, MAGIC);
    const [dimension, lists, parts] = [sections.count(8), sections.count(12), sections.count(16)];
    const [size, width, metric, flags] = [sections.word(20), sections.word(24), sections.metric(28), sections.word(40)];
    const isResidual = (flags & Flag.residual) !== 0;
    sections.require((flags & ~0b11) === Flag.required && (metric === 'l2' || !isResidual), 'its flags are unknown');
    const hasWholeBytes = size === BYTE_CODES || (size === NIBBLE_CODES && parts % 2 === 0);
    sections.require(hasWholeBytes && parts * width === dimension, 'its codes do not fit its dimension');
    const [rotation, centroids, partCentroids, entries] = await Promise.all([
      flags & Flag.rotated ? sections.floats(dimension * dimension) : undefined,
      sections.floats(lists * dimension),
      sections.floats(size * dimension),
      readListTable(sections, lists, size === BYTE_CODES ? parts : parts / 2),
    ]);
    const quantizer = { bounds: evenBounds(parts, width), size, centroids: partCentroids };
    const index = new InvertedIndex({
      file,
      dimension,
      metric,
      centroids,
      entries,
      order: 'ids-first',
      scratchBytes: PartTables.bytes(quantizer) + 4 * dimension,
      scanners: (arena, query) => scanners(arena, query, metric, quantizer, isResidual ? centroids : undefined),
    });
    return rotation ? rotating(index, rotation) : index;
  },
};

function scanners(
  arena: Arena,
  query: Float32Array,
  metric: Metric,
  quantizer: ProductQuantizer,
  centroids: Float32Array | undefined,
): () => ListScanner {
  const tables = new PartTables(arena, quantizer);
  const residual = arena.floats(query.length);
  const tableFor = ({ number }: List, origins: Float32Array): Float32Array => {
    for (let i = 0; i < query.length; i++) residual[i] = query[i]! - origins[number * query.length + i]!;
    return tables.compare(residual, 'blockSquaredDistances');
  };
  // Between vectors of length 1, the cosine distance is half the squared one.
  const scale = { l2: 1, cosine: 0.5, inner_product: -1 }[metric];
  return () => {
    const shared = !centroids && tables.compare(query, scale < 0 ? 'blockProducts' : 'blockSquaredDistances');
    return (list, out) => {
      (quantizer.size === BYTE_CODES ? sumBytes : sumNibbles)(shared || tableFor(list, centroids!), list, out);
      if (scale !== 1) for (let i = 0; i < list.ids.length; i++) out[i]! *= scale;
    };
  };
}

function sumBytes(table: Float32Array, { ids: { length }, codes }: List, out: Float32Array): void {
  for (let row = 0; row < length; row++) {
    let sum = 0;
    for (let at = row, part = 0; at < codes.length; at += length, part += BYTE_CODES) sum += table[part + codes[at]!]!;
    out[row] = sum;
  }
}

function sumNibbles(table: Float32Array, { ids: { length }, codes }: List, out: Float32Array): void {
  for (let row = 0; row < length; row++) {
    let sum = 0;
    for (let at = row, part = 0; at < codes.length; at += length, part += 2 * NIBBLE_CODES) {
      sum += table[part + (codes[at]! & 15)]! + table[part + NIBBLE_CODES + (codes[at]! >> 4)]!;
    }
    out[row] = sum;
  }
}

/** An index of rotated vectors, searched with a query that is rotated alike. */
function rotating(index: VectorIndex, rotation: Float32Array): VectorIndex {
  const { dimension, metric } = index;
  const arena = new Arena(rotation.byteLength + 8 * dimension);
  const [matrix, query, rotated] = [arena.copyOf(rotation), arena.floats(dimension), arena.floats(dimension)];
  return {
    dimension,
    metric,
    search(probe, nearest) {
      query.set(probe.vector);
      arena.kernels.products(query.byteOffset, matrix.byteOffset, dimension, dimension, rotated.byteOffset);
      return index.search({ ...probe, vector: rotated.slice() }, nearest);
    },
  };
}
