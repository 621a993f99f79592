// IVF-FLAT keeps the vectors as they are.

import { bytesOf } from '../../../types/bytes/views.ts';
import type { IndexKind } from '../index-kind.ts';
import type { Arena } from '../math/arena.ts';
import { METRICS, type Metric } from '../metric.ts';
import { newHeader, Sections } from '../sections.ts';
import { cluster } from './clusters.ts';
import { InvertedIndex, type ListScanner } from './inverted-index.ts';
import { readListTable, withLists } from './lists.ts';

const MAGIC = 'IVFL';
const DELTA_IDS = 1;

export const ivfFlat: IndexKind = {
  async build(shard, options, pause) {
    const clustered = await cluster(shard, options, 'ivf-flat', pause);
    const { dimension, metric, ids, vectors, centroids, starts } = clustered;
    const header = newHeader(MAGIC, [dimension, starts.length - 1, METRICS.indexOf(metric), ids.length, 0, DELTA_IDS]);
    return withLists([header, bytesOf(centroids)], clustered, 'ids-first', (start, end) =>
      bytesOf(vectors.subarray(start * dimension, end * dimension)),
    );
  },

  async open(file) {
    const sections = await Sections.open(file, MAGIC);
    const [dimension, lists, metric] = [sections.count(8), sections.count(12), sections.metric(16)];
    sections.require(sections.word(28) === DELTA_IDS, 'its flags are unknown');
    const [centroids, entries] = await Promise.all([
      sections.floats(lists * dimension),
      readListTable(sections, lists, 4 * dimension),
    ]);
    return new InvertedIndex({
      file,
      dimension,
      metric,
      centroids,
      entries,
      order: 'ids-first',
      scratchBytes: 0,
      scanners: (arena, query) => () => scanner(arena, query, metric),
    });
  },
};

function scanner(arena: Arena, query: Float32Array, metric: Metric): ListScanner {
  return ({ ids, codes }, out, accepts) => {
    if (!accepts)
      return arena.measure(metric, query, new Float32Array(codes.buffer, codes.byteOffset, codes.length / 4), out);
    for (let i = 0; i < ids.length; i++) {
      if (accepts[ids[i]!]) out[i] = arena.distance(metric, query, codes.byteOffset + i * query.byteLength);
    }
  };
}
