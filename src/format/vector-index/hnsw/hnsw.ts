// HNSW over a whole shard, or over each of its clusters. Paimon's format has neither, so the file is Lochan's own: a
// header, the centroids, each cell's count of rows, and then for each cell its row ids, its layers and its vectors.

import { bytesOf } from '../../../types/bytes/views.ts';
import type { Options } from '../../../types/options.ts';
import { isEnough, scanNodes, sharePassing, widthsToTry } from '../graph/filter.ts';
import type { Graph } from '../graph/graph.ts';
import { graphSearchOptions, hnswBuildOptions } from '../graph/options.ts';
import { pickRows, Space, shuffled } from '../graph/space.ts';
import { Walk } from '../graph/walk.ts';
import type { IndexBytes, IndexKind, Pause, Probe, Shard, VectorIndex } from '../index-kind.ts';
import { type Clustered, cluster, mapClusters } from '../ivf/clusters.ts';
import { Arena } from '../math/arena.ts';
import { METRICS, type Metric } from '../metric.ts';
import type { Nearest } from '../nearest.ts';
import { ivfOptions } from '../options.ts';
import { damagedIndex, newHeader, Sections } from '../sections.ts';
import { buildLayers, decodeLayers, layersSize, searchLayers } from './layers.ts';
import { floatStorage, type Storage, scalarStorage, scratchBytes } from './storage.ts';

const DEFAULT_WIDTH = 64;
const MOST_NEIGHBOURS = 256;

interface Variant {
  readonly name: string;
  readonly magic: string;
  readonly storage: Storage;
  divide(shard: Shard, options: Options, pause: Pause): Promise<Clustered>;
}

interface HnswFile extends Pick<Shard, 'dimension' | 'metric'> {
  readonly file: IndexBytes;
  readonly storage: Storage;
  readonly m: number;
  readonly centroids: Float32Array;
  readonly cells: readonly { readonly offset: number; readonly count: number }[];
}

export const hnsw = kindOf({
  name: 'hnsw',
  magic: 'LHNF',
  storage: floatStorage,
  divide: async (shard) => ({
    ...shard,
    centroids: new Float32Array(shard.dimension),
    starts: Int32Array.of(0, shard.ids.length),
  }),
});

export const ivfHnswScalar = kindOf({
  name: 'ivf-hnsw-sq',
  magic: 'LHNS',
  storage: scalarStorage,
  divide: (shard, options, pause) => cluster(shard, options, 'ivf-hnsw-sq', pause),
});

function kindOf(variant: Variant): IndexKind {
  return {
    check(options) {
      for (const each of Object.values(hnswBuildOptions)) each.read(options, variant.name);
    },
    build: (shard, options, pause) => build(variant, shard, options, pause),
    open: (file) => open(variant, file),
  };
}

async function build(variant: Variant, shard: Shard, options: Options, pause: Pause): Promise<Uint8Array[]> {
  const m = hnswBuildOptions.degree.read(options, variant.name);
  const width = hnswBuildOptions.width.read(options, variant.name);
  const clustered = await variant.divide(shard, options, pause);
  const { dimension, metric, ids, vectors, centroids, starts } = clustered;
  const counts = mapClusters(clustered, (start, end) => end - start);
  const space = new Space(
    clustered,
    counts.reduce((most, count) => Math.max(most, count)),
  );
  const header = newHeader(variant.magic, [dimension, counts.length, METRICS.indexOf(metric), m]);
  const pieces: Uint8Array[] = [header, bytesOf(centroids), bytesOf(Uint32Array.from(counts))];
  for (const [cell, count] of counts.entries()) {
    if (count === 0) continue;
    const rows = shuffled(count, cell).map((row) => starts[cell]! + row);
    pieces.push(
      bytesOf(rows.map((row) => ids[row]!)),
      ...(await buildLayers(space.load(rows), m, width, pause)),
      ...variant.storage.encode(pickRows(vectors, dimension, rows), dimension),
    );
  }
  return pieces;
}

async function open({ magic, storage }: Variant, file: IndexBytes): Promise<VectorIndex> {
  const sections = await Sections.open(file, magic);
  const [dimension, cellCount, metric, m] = [
    sections.count(8),
    sections.count(12),
    sections.metric(16),
    sections.word(20),
  ];
  sections.require(m >= 2 && m <= MOST_NEIGHBOURS, `its header has the degree ${m}`);
  const [centroids, table] = await Promise.all([sections.floats(cellCount * dimension), sections.bytes(4 * cellCount)]);
  let end = sections.offset;
  const cells = Array.from(new Uint32Array(new Uint8Array(table).buffer), (count) => {
    const offset = end;
    if (count > 0) end += 4 * count + layersSize(count, m) + storage.size(count, dimension);
    return { offset, count };
  });
  sections.require(end === file.size, 'its length is wrong');
  return new HnswIndex({ file, storage, dimension, metric, m, centroids, cells });
}

interface Cell {
  readonly ids: Int32Array;
  readonly layers: readonly Graph[];
  /** In the arena. */
  readonly vectors: Uint8Array;
}

class HnswIndex implements VectorIndex {
  readonly dimension: number;
  readonly metric: Metric;
  private readonly arena: Arena;
  private readonly centroids: Float32Array;
  private readonly query: Float32Array;
  private readonly distances: Float32Array;
  private readonly measureIn: ReturnType<Storage['measures']>;
  private readonly walk: Walk;
  private readonly rowCount: number;
  private readonly loaded = new Map<number, Promise<Cell>>();

  constructor(private readonly stored: HnswFile) {
    const { file, storage, dimension, metric, centroids, cells } = stored;
    this.dimension = dimension;
    this.metric = metric;
    this.rowCount = cells.reduce((sum, { count }) => sum + count, 0);
    this.arena = new Arena(file.size + 68 * cells.length + 4 * dimension + scratchBytes(dimension));
    this.centroids = this.arena.copyOf(centroids);
    this.query = this.arena.floats(dimension);
    this.distances = this.arena.floats(cells.length);
    this.measureIn = storage.measures(this.arena, this.query, metric);
    this.walk = new Walk(cells.reduce((most, { count }) => Math.max(most, count), 0));
  }

  async search(probe: Probe, nearest: Nearest): Promise<void> {
    const { vector, options, filter } = probe;
    const width = Math.max(nearest.limit, graphSearchOptions.hnswWidth.read(options) || DEFAULT_WIDTH);
    const share = sharePassing(filter, this.rowCount);
    const ranked = this.rank(vector);
    let end = Math.round(ivfOptions.probes.read(options) / share);
    for (let start = 0; start < ranked.length && (start === 0 || !nearest.full); start = end, end *= 2) {
      const cells = await Promise.all(ranked.slice(start, end).map((number) => this.load(number)));
      this.query.set(vector);
      for (const cell of cells) this.searchCell(cell, width, share, filter?.accepts, nearest);
    }
  }

  /** The cells that have rows, the most promising first. */
  private rank(vector: Float32Array): number[] {
    const { distances, query } = this;
    const { cells } = this.stored;
    query.set(vector);
    this.arena.measure(this.metric === 'inner_product' ? this.metric : 'l2', query, this.centroids, distances);
    return [...cells.keys()].filter((number) => cells[number]!.count > 0).sort((a, b) => distances[a]! - distances[b]!);
  }

  private searchCell(
    cell: Cell,
    width: number,
    share: number,
    accepts: Uint8Array | undefined,
    nearest: Nearest,
  ): void {
    const { walk } = this;
    const { ids } = cell;
    const measure = this.measureIn(cell.vectors);
    for (const widened of widthsToTry(share, width, ids.length)) {
      searchLayers(walk, cell.layers, widened, measure);
      const places: number[] = [];
      for (let i = 0; i < walk.length; i++) if (!accepts || accepts[ids[walk.nodes[i]!]!]) places.push(i);
      if (!isEnough(places.length, width, nearest)) continue;
      for (const i of places) nearest.offer(ids[walk.nodes[i]!]!, walk.distances[i]!);
      return;
    }
    scanNodes(ids, accepts, measure, (node, distance) => nearest.offer(ids[node]!, distance));
  }

  private load(number: number): Promise<Cell> {
    if (!this.loaded.has(number)) {
      const reading = this.read(number);
      this.loaded.set(number, reading);
      reading.catch(() => this.loaded.delete(number));
    }
    return this.loaded.get(number)!;
  }

  private async read(number: number): Promise<Cell> {
    const { file, storage, dimension, m, cells } = this.stored;
    const { offset, count } = cells[number]!;
    const vectorsAt = 4 * count + layersSize(count, m);
    const bytes = await file.read(offset, vectorsAt + storage.size(count, dimension));
    const ids = new Int32Array(new Uint8Array(bytes.subarray(0, 4 * count)).buffer);
    const layers = decodeLayers(bytes.subarray(4 * count, vectorsAt), count, m);
    if (!layers || ids.some((id) => id < 0)) throw damagedIndex(file, 'a graph leads outside its rows');
    const vectors = this.arena.bytes(bytes.length - vectorsAt);
    vectors.set(bytes.subarray(vectorsAt));
    return { ids, layers, vectors };
  }
}
