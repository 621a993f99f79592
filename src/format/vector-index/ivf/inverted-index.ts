// The search that all IVF indexes share. A list is read when a search first needs it.
import type { IndexBytes, Probe, VectorIndex } from '../index-kind.ts';
import { Arena } from '../math/arena.ts';
import { LANES } from '../math/kernels.ts';
import type { Metric } from '../metric.ts';
import { Nearest } from '../nearest.ts';
import { ivfOptions } from '../options.ts';
import { type ListEntry, type ListOrder, readList } from './lists.ts';

export interface List {
  readonly number: number;
  readonly ids: Int32Array;
  /** In the arena. */
  readonly codes: Uint8Array;
}

/** Fills `out` with a list's distances, at least for the rows that `accepts` lets through. */
export type ListScanner = (list: List, out: Float32Array, accepts: Uint8Array | undefined) => void;

export interface InvertedFile {
  readonly file: IndexBytes;
  readonly dimension: number;
  readonly metric: Metric;
  readonly centroids: Float32Array;
  readonly entries: readonly ListEntry[];
  readonly order: ListOrder;
  /** What `scanners` takes of the arena. */
  readonly scratchBytes: number;
  /** Gives a function that prepares a scanner for what `query` holds by then. */
  scanners(arena: Arena, query: Float32Array): () => ListScanner;
}

export class InvertedIndex implements VectorIndex {
  readonly dimension: number;
  readonly metric: Metric;
  private readonly arena: Arena;
  private readonly centroids: Float32Array;
  private readonly query: Float32Array;
  private readonly distances: Float32Array;
  private readonly newScanner: () => ListScanner;
  private readonly rowCount: number;
  private readonly lists: List[] = [];
  private readonly reading = new Map<number, Promise<void>>();

  constructor(private readonly stored: InvertedFile) {
    const { file, dimension, centroids, entries } = stored;
    const longest = entries.reduce((most, { count }) => Math.max(most, count), entries.length) + 2 * LANES;
    this.dimension = dimension;
    this.metric = stored.metric;
    this.rowCount = entries.reduce((sum, { count }) => sum + count, 0);
    this.arena = new Arena(file.size + 64 * entries.length + 4 * (dimension + longest) + stored.scratchBytes);
    this.centroids = this.arena.copyOf(centroids);
    this.query = this.arena.floats(dimension);
    this.distances = this.arena.floats(longest);
    this.newScanner = stored.scanners(this.arena, this.query);
  }

  async search({ vector, options, filter }: Probe, nearest: Nearest): Promise<void> {
    // Under a filter, it takes more lists to see as many candidates.
    const widening = filter ? Math.max(1, this.rowCount / filter.count) : 1;
    let end = Math.round(ivfOptions.probes.read(options) * widening);
    for (let start = 0; start < this.stored.entries.length && (start === 0 || !nearest.full); start = end, end *= 2) {
      const chosen = this.rank(vector, end).slice(start);
      const missing = chosen.filter((number) => !this.lists[number]);
      if (missing.length > 0) await Promise.all(missing.map((number) => this.load(number)));
      this.query.set(vector);
      const scan = this.newScanner();
      for (const number of chosen) this.offer(this.lists[number]!, scan, filter?.accepts, nearest);
    }
  }

  /** The lists that have rows, the most promising first. */
  private rank(vector: Float32Array, most: number): number[] {
    const { distances, query } = this;
    query.set(vector);
    this.arena.measure(this.metric === 'inner_product' ? this.metric : 'l2', query, this.centroids, distances);
    const lists = new Nearest(most);
    this.stored.entries.forEach(({ count }, number) => void (count > 0 && lists.offer(number, distances[number]!)));
    return lists.sorted().map(({ id }) => id);
  }

  private offer(list: List, scan: ListScanner, accepts: Uint8Array | undefined, nearest: Nearest): void {
    const { distances } = this;
    const { ids } = list;
    if (accepts && !ids.some((id) => accepts[id])) return;
    scan(list, distances, accepts);
    for (let i = 0; i < ids.length; i++) {
      if (distances[i]! <= nearest.bound && (!accepts || accepts[ids[i]!])) nearest.offer(ids[i]!, distances[i]!);
    }
  }

  private load(number: number): Promise<void> {
    const read = async (): Promise<void> => {
      const { ids, codes } = await readList(this.stored.file, this.stored.entries[number]!, this.stored.order);
      const held = this.arena.bytes(codes.length);
      held.set(codes);
      this.lists[number] = { number, ids, codes: held };
    };
    if (!this.reading.has(number))
      this.reading.set(
        number,
        read().finally(() => this.reading.delete(number)),
      );
    return this.reading.get(number)!;
  }
}
