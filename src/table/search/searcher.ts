// Search in one snapshot of a table with row ids: through the index where it covers the rows, and exactly elsewhere.
import pLimit from 'p-limit';
import type { Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import type { Pause, Probe } from '../../format/vector-index/index-kind.ts';
import { INDEX_KINDS } from '../../format/vector-index/kinds.ts';
import { type Metric, normalise } from '../../format/vector-index/metric.ts';
import { Nearest, type Neighbour } from '../../format/vector-index/nearest.ts';
import { damagedIndex } from '../../format/vector-index/sections.ts';
import { allDone } from '../../types/all-done.ts';
import { dimensionOf } from '../../types/data-type.ts';
import { snapshotToRead } from '../history/travel.ts';
import type { PlacedFile } from '../scan/records.ts';
import { bucketsAt, planScan } from '../scan/scan.ts';
import { type CandidateSet, candidatesIn, filterFor } from './candidates.ts';
import { compareAll, distanceBetween, loadPiece, type Piece, piecesOf, sized, vectorAt } from './exact.ts';
import { openShard } from './open-index.ts';
import { PLAIN_METRIC, requestedMetric, searchOptions, storedMetric } from './options.ts';
import { pauseOf } from './pause.ts';
import { checkedQuery, type RowFilter } from './request.ts';
import { holdsFloats, holdsVectors, overlap, type Span, type StoredShard, shardsOf, without } from './shards.ts';
import type { VectorColumn } from './vectors.ts';

interface Search {
  readonly vector: Float32Array;
  readonly nearest: Nearest;
}

interface SearchPlan {
  /** By rising row id. */
  readonly ranges: readonly PlacedFile[];
  readonly candidates: CandidateSet;
  readonly shards: readonly StoredShard[];
  /** The rows to compare one by one. */
  readonly uncovered: readonly Piece[];
  readonly metric: Metric;
  /** Unknown for a plain array without an index. */
  readonly dimension: number | undefined;
}

/** Shards of one type, and one that can be read if there is a choice, so that no row is found twice. */
function ofOneIndex(all: readonly StoredShard[]): StoredShard[] {
  const type = (all.find(({ entry }) => INDEX_KINDS.has(entry.file.type)) ?? all[0])?.entry.file.type;
  const shards: StoredShard[] = [];
  for (const shard of all)
    if (shard.entry.file.type === type && shard.start >= (shards.at(-1)?.end ?? 0)) shards.push(shard);
  return shards;
}

export async function planSearch(work: Work, source: VectorColumn, filter: RowFilter | undefined): Promise<SearchPlan> {
  const { table, position } = source;
  const field = table.fields[position]!;
  const buckets = await bucketsAt(work, table, await snapshotToRead(table), ALWAYS);
  const ranges = (await planScan(table, buckets, filter?.predicate ?? ALWAYS)).flat();
  ranges.sort((a, b) => a.file.firstRowId! - b.file.firstRowId!);
  const all = holdsFloats(field.type) ? ofOneIndex(shardsOf(table, buckets, field).filter(holdsVectors)) : [];
  const [requested, wantsIndex] = [requestedMetric(table, field), searchOptions.usesIndex.read(table.options)];
  const index = all[0] && (wantsIndex || !requested) ? await openShard(work, table, all[0]) : undefined;
  const metric = requested ?? index?.metric ?? storedMetric(table, field) ?? PLAIN_METRIC;
  const shards = wantsIndex && index?.metric === metric ? all : [];
  const skipsRest = shards.length > 0 && searchOptions.mode.read(table.options) === 'fast';
  return {
    ranges,
    candidates: await candidatesIn(work, table, ranges, filter),
    shards,
    uncovered: skipsRest ? [] : without(piecesOf(ranges), shards),
    metric,
    dimension: dimensionOf(field.type) ?? index?.dimension,
  };
}

export class Searcher {
  private readonly pause: Pause;
  private readonly filters = new Map<string, Probe['filter']>();
  /** Known once there has been a query. */
  dimension: number | undefined;

  constructor(
    private readonly work: Work,
    private readonly source: VectorColumn,
    private readonly plan: SearchPlan,
  ) {
    this.pause = pauseOf(work);
    this.dimension = plan.dimension;
  }

  /** For each query, the nearest rows by their ids. Each shard serves all queries at once, so it is read only once. */
  async search(queries: readonly (readonly number[])[], limit: number): Promise<Neighbour[][]> {
    const { plan, source } = this;
    if (queries.length === 0) return [];
    this.dimension ??= queries[0]!.length;
    const vectors = queries.map((values) => checkedQuery(values, this.dimension!, source));
    if (plan.metric === 'cosine') for (const vector of vectors) normalise(vector, vector.length);
    const searchesOf = (size: number): Search[] => vectors.map((vector) => ({ vector, nearest: new Nearest(size) }));
    const factor = searchOptions.refine.read(source.table.options);
    const searches = searchesOf(limit);
    const rough = factor ? searchesOf(limit * factor) : searches;
    const inTurn = pLimit(searchOptions.parallelism.read(source.table.options));
    await allDone(plan.shards.map((shard) => inTurn(() => this.searchShard(shard, rough))));
    if (factor) await this.refine(rough, searches);
    for (const piece of sized(this.work, plan.uncovered, this.dimension)) {
      const filter = this.filterOf(piece);
      if (filter?.count === 0) continue;
      await compareAll(await this.load(piece), piece.start, filter?.accepts, plan.metric, searches, this.pause);
    }
    return searches.map(({ nearest }) => nearest.sorted());
  }

  private async searchShard(shard: StoredShard, searches: readonly Search[]): Promise<void> {
    const { table } = this.source;
    const filter = this.filterOf(shard);
    if (filter?.count === 0) return;
    const index = await openShard(this.work, table, shard);
    if (index.metric !== this.plan.metric || index.dimension !== this.dimension) {
      throw damagedIndex(shard, "its metric or dimension is not that of the index's other files");
    }
    for (const { vector, nearest } of searches) {
      const own = new Nearest(nearest.limit);
      await index.search({ vector, options: table.options, filter }, own);
      for (const { id, distance } of own.sorted()) {
        if (id >= shard.end - shard.start) throw damagedIndex(shard, 'it names a row outside its range');
        nearest.offer(shard.start + id, distance);
      }
      await this.pause();
    }
  }

  private async refine(rough: readonly Search[], searches: readonly Search[]): Promise<void> {
    const found = rough.map(({ nearest }) => nearest.sorted().map(({ id }) => id));
    for (const piece of sized(this.work, piecesOf(this.plan.ranges), this.dimension!)) {
      const inside = found.map((ids) => ids.filter((id) => overlap(piece, { start: id, end: id + 1 })));
      if (inside.every((ids) => ids.length === 0)) continue;
      const stored = await this.load(piece);
      for (const [i, { vector, nearest }] of searches.entries()) {
        for (const id of inside[i]!) {
          const own = vectorAt(stored, id - piece.start);
          if (own) nearest.offer(id, distanceBetween(vector, own, this.plan.metric));
        }
        await this.pause();
      }
    }
  }

  private load(piece: Piece): ReturnType<typeof loadPiece> {
    return loadPiece(this.work, this.source, piece, this.plan.metric, this.dimension!);
  }

  private filterOf(span: Span): Probe['filter'] {
    const key = `${span.start}-${span.end}`;
    if (!this.filters.has(key)) this.filters.set(key, filterFor(this.plan.candidates, span));
    return this.filters.get(key);
  }
}
