import { column } from '../../engine/relation.ts';
import type { Staged, Work } from '../../engine/work.ts';
import { ALWAYS, anyOf, type Predicate } from '../../expr/predicate.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import { invalid } from '../../types/errors.ts';
import type { Clustering } from '../clustering/options.ts';
import { topLevel } from '../compact/options.ts';
import { type BucketFiles, liveBuckets } from '../log/live-files.ts';
import { type Partition, partitionMatches, partitionOf, partitionPredicate } from '../log/partition.ts';
import { groupedEngine } from '../scan/merged.ts';
import { allFields, columnList, groupField } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { splitsColumns } from '../tracking/options.ts';
import { fileStyle } from '../write/formats.ts';
import { type HeldRecords, heldFormatOf, holdRecords } from '../write/held-records.ts';
import { writeOptions } from '../write/options.ts';
import { followKeys } from './cross-partition.ts';
import { HashBuckets } from './hash-buckets.ts';
import { HashIndex } from './hash-index.ts';
import { type Group, Router } from './router.ts';

/** The rows of one write, each with its bucket. */
export interface Placement {
  /** With all fields and the group field. `seq` rises in the order of arrival. */
  readonly records: string;
  readonly groups: readonly Group[];
  /** The same records, if they are few. Then the query must not be run again. */
  readonly held?: HeldRecords;
  /** Some key is known to repeat, and its records have to be merged. */
  readonly needsMerge?: boolean;
  /** The buckets that stay live in the partitions written. */
  readonly live: readonly BucketFiles[];
  /** The partitions that an overwrite replaces. */
  readonly replaced?: Predicate | undefined;
  /** The partitions on whose rows the choice of buckets rests. */
  readonly read?: Predicate | undefined;
  readonly hashIndexes?: readonly HashIndex[];
}

export interface Incoming {
  /** From `admit`: all fields and `kind`. */
  readonly changes: string;
  /** What the statement's PARTITION clause covers. */
  readonly overwrite?: Predicate | undefined;
  /** About how many changes there are, if that is known beforehand. */
  readonly estimate?: number | undefined;
  /** Orders the rows of an append table in place of their arrival. */
  readonly clustering?: Clustering | undefined;
}

export async function place(
  work: Work,
  table: Table,
  base: Snapshot | undefined,
  incoming: Incoming,
): Promise<Placement> {
  const placer = new Placer(work, table, base, incoming);
  if (table.bucketMode === 'dynamic') return placer.dynamic();
  return table.bucketMode === 'cross-partition' ? placer.crossPartition() : placer.fixed();
}

export function byPartition(buckets: readonly BucketFiles[]): Map<string, BucketFiles[]> {
  const lists = new Map<string, BucketFiles[]>();
  for (const bucket of buckets) {
    if (!lists.has(bucket.partition.key)) lists.set(bucket.partition.key, []);
    lists.get(bucket.partition.key)!.push(bucket);
  }
  return lists;
}

export const partitionsOf = (groups: readonly { readonly partition: Partition }[]): Partition[] => [
  ...new Map(groups.map(({ partition }) => [partition.key, partition])).values(),
];

type Routed = Pick<Placement, 'records' | 'groups' | 'held'>;

class Placer {
  private needsMerge = false;

  constructor(
    private readonly work: Work,
    private readonly table: Table,
    private readonly base: Snapshot | undefined,
    private readonly incoming: Incoming,
  ) {}

  async fixed(): Promise<Placement> {
    const { table } = this;
    const { changes, estimate = Number.POSITIVE_INFINITY, clustering } = this.incoming;
    // A curve reads its rows twice.
    const streams = (clustering?.strategy ?? 'order') === 'order' && this.needsNoStaging;
    const routed =
      (await this.hold(new Router(table), changes, estimate)) ??
      (streams ? this.unstaged(changes) : await this.route(new Router(table), changes));
    const { live, replaced } = await this.survivors(partitionsOf(routed.groups));
    const other = live.find(
      ({ totalBuckets, files }) => files.length > 0 && totalBuckets > 0 && totalBuckets !== table.bucketCount,
    );
    if (other) {
      const name = table.paths.partitionName(other.partition.values);
      throw invalid(
        `${name ? `partition ${name} of ` : ''}table ${table.name} is stored in ${other.totalBuckets} buckets, but 'bucket' is now ${table.bucketCount}; rewrite it first with CALL sys.rescale or INSERT OVERWRITE`,
      );
    }
    return { ...routed, live, replaced, needsMerge: this.needsMerge };
  }

  async dynamic(): Promise<Placement> {
    const { table } = this;
    const { changes, estimate = Number.POSITIVE_INFINITY } = this.incoming;
    // The hash indexes must be at hand before the rows pass by, so the partitions are found first.
    const first = table.partitionKey.length > 0 ? await this.route(new Router(table), changes) : this.unstaged(changes);
    const partitions = partitionsOf(first.groups);
    const { live, replaced } = await this.survivors(partitions);
    const lists = byPartition(live);
    const loaded = await overlapped(table.context.store, partitions, (partition) =>
      HashIndex.load(table, partition, lists.get(partition.key) ?? []),
    );
    const indexes = new Map(partitions.map(({ key }, i) => [key, loaded[i]!]));
    const router = (): Router => new Router(table, ({ key }) => indexes.get(key)!.buckets);
    const count =
      table.partitionKey.length > 0 ? first.groups.reduce((sum, { rowCount }) => sum + rowCount, 0) : estimate;
    const routed = (await this.hold(router(), first.records, count)) ?? (await this.route(router(), first.records));
    const grown = partitions.filter(({ key }) => indexes.get(key)!.buckets.gained.size > 0);
    const read = grown.length > 0 && !replaced ? this.anyOf(grown) : undefined;
    return { ...routed, live, replaced, read, needsMerge: this.needsMerge, hashIndexes: [...indexes.values()] };
  }

  async crossPartition(): Promise<Placement> {
    const { work, table } = this;
    const first = await this.route(new Router(table), this.incoming.changes);
    const { live, replaced } = await this.survivors(partitionsOf(first.groups), ALWAYS);
    const lists = byPartition(live);
    const router = new Router(table, ({ key }) => {
      const buckets = new HashBuckets();
      buckets.begin(table.options);
      for (const { bucket, files } of lists.get(key) ?? []) {
        buckets.record(
          bucket,
          files.reduce((sum, file) => sum + file.rowCount, 0),
        );
      }
      return buckets;
    });
    const followed = await followKeys(work, table, first.staged, live);
    const staged = await this.stage(router.groupSql(work, 'bucket'), followed, ', seq');
    return { records: staged.sql, groups: router.groups, live, replaced, read: ALWAYS };
  }

  /** All rows go to one bucket and are read only once, so they can stream straight into files. */
  private get needsNoStaging(): boolean {
    const { primaryKey, partitionKey, bucketCount } = this.table;
    return primaryKey.length === 0 && partitionKey.length === 0 && bucketCount <= 1;
  }

  /** Takes a few rows straight from their query. Undefined if they are many after all, or need the engine's merge. */
  private async hold(router: Router, changes: string, rowCount: number): Promise<Routed | undefined> {
    const { work, table } = this;
    if (this.incoming.clustering || splitsColumns(table)) return undefined;
    const styles = [fileStyle(table, 0), fileStyle(table, topLevel(table.options)), fileStyle(table, 0, true)];
    const format = await heldFormatOf(table, styles, rowCount, Math.max(1, table.bucketCount));
    if (!format) return undefined;
    const records = this.withGroups(router.groupSql(work), changes);
    const fields = [...allFields(table), groupField(table)];
    const held = await holdRecords(work, table, format, {
      records,
      rowCount,
      fields,
      keepsSequence: false,
      tieBreak: undefined,
    });
    this.needsMerge = table.primaryKey.length > 0 && Boolean(held?.repeats) && !groupedEngine(table).picks;
    if (this.needsMerge) held!.release();
    return held && !this.needsMerge ? { records, groups: router.groups, held } : undefined;
  }

  private unstaged(changes: string): Routed {
    const { table } = this;
    return {
      records: `SELECT *, 0 AS ${column(groupField(table))}, 0::BIGINT AS seq FROM (${changes})`,
      groups: [{ partition: partitionOf(table, []), bucket: 0, rowCount: Number.POSITIVE_INFINITY }],
    };
  }

  private async route(router: Router, changes: string): Promise<Routed & { staged: Staged }> {
    const staged = await this.stage(router.groupSql(this.work), changes);
    return { staged, records: `SELECT *, rowid AS seq FROM ${staged.table}`, groups: router.groups };
  }

  private stage(group: string, changes: string, more = ''): Promise<Staged> {
    const { work, table } = this;
    return work.stage({ sql: this.withGroups(group, changes, more), types: table.typesOf(allFields(table)) });
  }

  private withGroups(group: string, changes: string, more = ''): string {
    const { table } = this;
    return `SELECT ${columnList(allFields(table))}, ${group} AS ${column(groupField(table))}, kind${more} FROM (${changes})`;
  }

  private async survivors(
    written: readonly Partition[],
    selection: Predicate | readonly Partition[] = written,
  ): Promise<Pick<Placement, 'live' | 'replaced'>> {
    const { table } = this;
    const { overwrite } = this.incoming;
    const live = await liveBuckets(table, this.base, selection);
    if (!overwrite) return { live };
    const onlyWritten = table.partitionKey.length > 0 && writeOptions.dynamicOverwrite.read(table.options);
    const keys = new Set(written.map(({ key }) => key));
    const goes = ({ partition }: BucketFiles): boolean =>
      onlyWritten ? keys.has(partition.key) : partitionMatches(table, partition, overwrite);
    const replaced = !onlyWritten ? overwrite : written.length > 0 ? this.anyOf(written) : undefined;
    return { live: live.filter((bucket) => !goes(bucket)), replaced };
  }

  private anyOf(partitions: readonly Partition[]): Predicate {
    return anyOf(partitions.map((partition) => partitionPredicate(this.table, partition)));
  }
}
