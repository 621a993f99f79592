// A table as the dimension of a lookup join. Each probe sees its newest snapshot.
import { column, type Relation } from '../../engine/relation.ts';
import { emptyRelation, selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { allOf, anyOf, type Predicate, restrictTo } from '../../expr/predicate.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { isBinary, isNested, isText, isVariant } from '../../types/data-type.ts';
import { compareRows } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { startModeOf } from '../history/start-options.ts';
import { snapshotToRead } from '../history/travel.ts';
import { type BucketFiles, liveBuckets } from '../log/live-files.ts';
import { type Partition, partitionPredicate } from '../log/partition.ts';
import { rowsWithKeys } from '../scan/lookup.ts';
import { scanOptions } from '../scan/options.ts';
import { bucketsAt, scanBuckets, type TableRead } from '../scan/scan.ts';
import { type Table, wasDropped } from '../table.ts';
import { DimensionCache } from './dimension-cache.ts';
import { FollowedRead } from './followed-read.ts';
import { dimensionOptions } from './options.ts';

/** The partitions whose first `depth` columns have one of the `count` greatest values. */
export interface Newest {
  readonly count: number;
  readonly depth: number;
}

export interface DimensionRequest extends TableRead {
  /** Positions of the fields that are probed. */
  readonly keys: readonly number[];
  /** Only these partitions count. */
  readonly newest: Newest | undefined;
}

/** Each step scans the cache, which beats finding keys in files until it has this many rows for each of them. */
const CACHED_ROWS_PER_KEY = 500;
const ALWAYS_CACHED_ROWS = 200_000;
/** The share of the engine's memory that one cache may take. */
const MEMORY_SHARE = 0.25;
const COMPRESSION_RATIO = 4;

export class TableDimension {
  private followed: FollowedRead;
  private keys: readonly number[];
  private cache: DimensionCache | undefined;
  private chosen: { readonly partitions: Predicate; readonly names: string; readonly at: number } | undefined;

  constructor(
    private readonly lifetime: Work,
    private readonly table: Table,
    private readonly request: DimensionRequest,
  ) {
    this.followed = new FollowedRead(table, request);
    this.keys = request.keys;
  }

  /** At least the rows that have one of the keys. */
  async rows(work: Work, probe: Relation & { readonly rowCount: number }): Promise<Relation> {
    const { snapshot } = await snapshotToRead(this.table);
    if (await wasDropped(this.table))
      throw invalid(`table ${this.table.name} was dropped while a lookup join was reading it`);
    const types = this.table.typesOf(this.request.columns);
    if (!snapshot) return emptyRelation(types);
    await this.follow(work, snapshot);
    const { table, read } = this.followed;
    const buckets = await bucketsAt(work, table, { snapshot }, read.filter);
    if (!this.isWorthCaching(work, buckets, probe.rowCount))
      return rowsWithKeys(work, table, buckets, read, this.keys, probe);
    if (!(await this.cache?.advance(work, snapshot))) {
      await this.dropCache(work);
      const { fields, filter } = this.followed.extent;
      const { sql } = await scanBuckets(work, table, buckets, { columns: fields, filter });
      this.cache = await DimensionCache.load(this.lifetime, this.followed, snapshot, sql);
    }
    return {
      sql: `SELECT ${selectList(read.columns.map((position) => `kept.${column(position)}`))} FROM ${this.cache!.table} AS kept`,
      types,
    };
  }

  /** Takes up the snapshot's schema and, when it is time, its newest partitions. */
  private async follow(work: Work, snapshot: Snapshot): Promise<void> {
    const { table, request } = this;
    const names = this.chosen?.names;
    const now = table.context.environment.now();
    const isDue = !names || now - this.chosen!.at >= dimensionOptions.partitionRefresh.read(table.options);
    if (request.newest !== undefined && isDue)
      this.chosen = { ...(await newestPartitions(table, snapshot, request.newest)), at: now };
    const { chosen } = this;
    if (chosen?.names === names && snapshot.schemaId <= this.followed.table.schema.id) return;
    const filter = allOf([request.filter, ...(chosen ? [chosen.partitions] : [])]);
    this.followed = await new FollowedRead(table, { columns: request.columns, filter }).at(snapshot);
    this.keys = (await new FollowedRead(table, { columns: request.keys, filter }).at(snapshot)).read.columns;
    await this.dropCache(work);
  }

  private isWorthCaching(work: Work, buckets: readonly BucketFiles[], probed: number): boolean {
    const { table, extent } = this.followed;
    const files = buckets.flatMap((bucket) => bucket.files);
    const rows = files.reduce((sum, file) => sum + file.rowCount, 0);
    const types = table.typesOf(extent.fields);
    const varies = types.some((type) => [isText, isBinary, isNested, isVariant].some((is) => is(type)));
    const stored = varies ? files.reduce((sum, file) => sum + file.size, 0) : 0;
    const bytes = rows * 16 * types.length + (stored * COMPRESSION_RATIO * types.length) / table.fields.length;
    if (bytes > Math.min(dimensionOptions.cacheSize.read(table.options), work.memory * MEMORY_SHARE)) return false;
    const findsKeys = table.primaryKey.length > 0 && table.trimmedKey.every((position) => this.keys.includes(position));
    return !findsKeys || rows <= Math.max(ALWAYS_CACHED_ROWS, probed * CACHED_ROWS_PER_KEY);
  }

  private async dropCache(work: Work): Promise<void> {
    await this.cache?.release(work);
    this.cache = undefined;
  }
}

/** Otherwise a lookup join scans the table at each step. */
export function canProbe({ options }: Table): boolean {
  return (
    !scanOptions.fallbackBranch.isSet(options) && !/^(incremental|from-(file-)?creation)/.test(startModeOf(options))
  );
}

/** Those with the greatest values. `names` differs between two choices, and is empty if there is no partition. */
export async function newestPartitions(
  table: Table,
  snapshot: Snapshot | undefined,
  { count, depth }: Newest,
): Promise<{ partitions: Predicate; names: string }> {
  const filled = (await liveBuckets(table, snapshot)).filter(({ files }) => files.length > 0);
  const order = (left: Partition, right: Partition): number =>
    compareRows(right.values.slice(0, depth), left.values.slice(0, depth));
  const all = [...new Map(filled.map(({ partition }) => [partition.key, partition])).values()].sort(order);
  const newest = all.filter((partition, i) => i === 0 || order(all[i - 1]!, partition) !== 0).slice(0, count);
  return {
    partitions: anyOf(
      newest.map((partition) => restrictTo(partitionPredicate(table, partition), table.partitionKey.slice(0, depth))),
    ),
    names: newest.map(({ key }) => key).join(),
  };
}
