// DiskANN walks its graph by the distances to short codes, and ranks the nodes on its way by their stored vectors.
import { isEnough, scanNodes, sharePassing, widthsToTry } from '../graph/filter.ts';
import { graphSearchOptions } from '../graph/options.ts';
import { type Measure, Walk } from '../graph/walk.ts';
import type { IndexKind, Probe, VectorIndex } from '../index-kind.ts';
import { Arena } from '../math/arena.ts';
import { PartTables, type ProductQuantizer } from '../math/product-quantizer.ts';
import type { Metric } from '../metric.ts';
import { Nearest } from '../nearest.ts';
import { damagedIndex } from '../sections.ts';
import { buildDiskAnn, settingsOf } from './build.ts';
import { codeSize, type Header, MAX_DEGREE, readHeader, type SectionName } from './header.ts';
import { Pages } from './pages.ts';
import { decodeCodebook, decodeIds } from './resident.ts';

const LEAST_LIST_SIZE = 16;
/** A walk ranks about this many nodes for each that it keeps, and so does a scan. */
const RANKED_PER_KEPT = 2;

export const diskAnn: IndexKind = {
  check: (options, dimension) => void settingsOf(options, dimension),
  build: buildDiskAnn,
  async open(file) {
    const header = await readHeader(file);
    const read = (name: SectionName): Promise<Uint8Array> =>
      file.read(header.sections[name].offset, header.sections[name].length);
    const [quantizer, ids, codes, locators] = await Promise.all([
      read('codebook').then((bytes) => decodeCodebook(header, bytes)),
      read('ids').then((bytes) => decodeIds(header, bytes)),
      read('codes'),
      read('locators'),
    ]);
    if (!quantizer || !ids) throw damagedIndex(file, `its ${quantizer ? 'row ids' : 'codebook'} cannot be read`);
    return new DiskAnnIndex(header, quantizer, ids, codes, new Pages(file, header, locators));
  },
};

class DiskAnnIndex implements VectorIndex {
  readonly dimension: number;
  readonly metric: Metric;
  private readonly arena: Arena;
  private readonly tables: PartTables;
  private readonly query: Float32Array;
  private readonly stored: Float32Array;
  private readonly edges = new Int32Array(MAX_DEGREE);
  /** A search keeps its walk while it waits for pages. */
  private readonly idleWalks: Walk[] = [];

  constructor(
    private readonly header: Header,
    quantizer: ProductQuantizer,
    private readonly ids: Int32Array,
    private readonly codes: Uint8Array,
    private readonly pages: Pages,
  ) {
    this.dimension = header.dimension;
    this.metric = header.metric;
    this.arena = new Arena(PartTables.bytes(quantizer) + 8 * this.dimension);
    this.tables = new PartTables(this.arena, quantizer);
    this.query = this.arena.floats(this.dimension);
    this.stored = this.arena.floats(this.dimension);
  }

  async search(probe: Probe, nearest: Nearest): Promise<void> {
    const { ids, pages, query, stored } = this;
    const { options, filter } = probe;
    const stated = graphSearchOptions.listSize.read(options);
    const width = Math.max(nearest.limit, stated ?? Math.max(Math.ceil(1.5 * nearest.limit), LEAST_LIST_SIZE));
    const measure = this.measureFrom(probe.vector);
    let nodes: number[] = [];
    for (const widened of widthsToTry(sharePassing(filter, ids.length), width, ids.length)) {
      nodes = await this.walk(probe, measure, widened);
      if (isEnough(nodes.length, width, nearest)) break;
    }
    if (!isEnough(nodes.length, width, nearest)) {
      const best = new Nearest(RANKED_PER_KEPT * width);
      scanNodes(ids, filter?.accepts, measure, (node, distance) => best.offer(node, distance));
      nodes = best.sorted().map(({ id }) => id);
    }
    await pages.fetchVectors(nodes);
    query.set(probe.vector);
    for (const node of nodes) {
      pages.readVector(node, stored);
      nearest.offer(ids[node]!, this.arena.distance(this.metric, query, stored.byteOffset));
    }
  }

  /** The nodes that it expanded and the filter accepts. */
  private async walk({ options, filter }: Probe, measure: Measure, width: number): Promise<number[]> {
    const { ids, pages, edges } = this;
    const beamWidth = graphSearchOptions.beamWidth.read(options);
    const walk = this.idleWalks.pop() ?? new Walk(ids.length);
    const found: number[] = [];
    walk.start(width, this.header.entry, measure);
    for (let beam = beamOf(walk, beamWidth); beam.length > 0; beam = beamOf(walk, beamWidth)) {
      const fetching = pages.fetchEdges(beam);
      if (fetching) await fetching;
      for (const node of beam) {
        walk.meet(edges, 0, pages.readEdges(node, edges), measure);
        if (!filter || filter.accepts[ids[node]!]) found.push(node);
      }
    }
    this.idleWalks.push(walk);
    return found;
  }

  /** By the nodes' codes. Among vectors of length 1, squared distances order as cosines do, and suffer less from coding. */
  private measureFrom(vector: Float32Array): Measure {
    const { codes, header } = this;
    const byProduct = this.metric === 'inner_product';
    this.query.set(vector);
    const table = byBytes(
      header,
      this.tables.compare(this.query, byProduct ? 'blockProducts' : 'blockSquaredDistances'),
    );
    const [size, sign] = [codeSize(header), byProduct ? -1 : 1];
    return (nodes, count, out) => {
      for (let i = 0; i < count; i++) out[i] = sign * sumOfEntries(table, codes, nodes[i]! * size, size);
    };
  }
}

function beamOf(walk: Walk, width: number): number[] {
  const beam: number[] = [];
  while (beam.length < width) {
    const place = walk.take();
    if (place < 0) break;
    beam.push(walk.nodes[place]!);
  }
  return beam;
}

/** A table of its own with 256 entries for each byte of a code. */
function byBytes(header: Header, table: Float32Array): Float32Array {
  if (header.bits === 8) return table.slice();
  const pairs = new Float32Array(256 * codeSize(header));
  for (let entry = 0; entry < pairs.length; entry++) {
    const first = 32 * (entry >> 8);
    pairs[entry] = table[first + (entry & 15)]! + (table[first + 16 + ((entry >> 4) & 15)] ?? 0);
  }
  return pairs;
}

/** Two sums, so that an addition need not wait for the one before. */
function sumOfEntries(table: Float32Array, codes: Uint8Array, start: number, size: number): number {
  let even = size & 1 ? table[((size - 1) << 8) + codes[start + size - 1]!]! : 0;
  let odd = 0;
  for (let i = 1; i < size; i += 2) {
    even += table[((i - 1) << 8) + codes[start + i - 1]!]!;
    odd += table[(i << 8) + codes[start + i]!]!;
  }
  return even + odd;
}
