import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { ALWAYS, anyOf, type Predicate } from '../../expr/predicate.ts';
import type { RowBuffer } from '../../files/buffer/row-buffer.ts';
import { bucketOfHash } from '../../format/binary-row.ts';
import type { DataFile, IndexEntry } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { types } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { type BucketFiles, liveBuckets } from '../log/live-files.ts';
import { type Partition, partitionMatches, partitionOf, partitionPredicate } from '../log/partition.ts';
import { allFields, columnList } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { allDone, type Draft } from '../write/draft.ts';
import { writeOptions } from '../write/options.ts';
import { followKeys } from './cross-partition.ts';
import { HashBuckets } from './hash-buckets.ts';
import { HashIndex } from './hash-index.ts';
import { Router } from './router.ts';

/** The bucket that some rows of a write go to. */
export interface Group {
  readonly partition: Partition;
  readonly bucket: number;
  /** The files that it keeps. */
  readonly stored: readonly DataFile[];
}

interface OpenPartition {
  readonly partition: Partition;
  readonly live: readonly BucketFiles[];
  /** Absent if the buckets are fixed. */
  readonly assigner: HashBuckets | undefined;
  readonly groupByBucket: number[];
}

export const distinctPartitions = (partitions: readonly Partition[]): Partition[] => [
  ...new Map(partitions.map((partition) => [partition.key, partition])).values(),
];

/** Finds the bucket of each row of one write, in any bucket mode. */
export class Placement {
  readonly router: Router;
  readonly groups: Group[] = [];
  /** The table's fields, the kind, and the router's extra columns. */
  rows: Relation;
  /** The rows that arrived, if `rows` has others too. */
  rowCount: number | undefined;
  /** By the router's numbers. */
  private readonly open: OpenPartition[] = [];
  private readonly indexes = new Map<Partition, HashIndex>();
  /** Known beforehand in a cross-partition write, whose rows may then go to others too. */
  private arriving: ReadonlyMap<string, Partition> | undefined;

  private constructor(
    private readonly table: Table,
    private readonly base: Snapshot | undefined,
    changes: string,
    private readonly overwrite: Predicate | undefined,
  ) {
    this.router = new Router(table);
    const fields = allFields(table);
    this.rows = {
      sql: `SELECT ${columnList(fields)}, kind FROM (${changes})`,
      types: [...table.typesOf(fields), types.tinyint],
    };
  }

  /** `changes` has all fields and `kind`. `overwrite` is what the statement's PARTITION clause covers. */
  static async of(
    work: Work,
    table: Table,
    base: Snapshot | undefined,
    changes: string,
    overwrite: Predicate | undefined,
  ): Promise<Placement> {
    const placement = new Placement(table, base, changes, overwrite);
    if (table.bucketMode === 'cross-partition') await placement.followKeys(work);
    return placement;
  }

  get overwrites(): boolean {
    return this.overwrite !== undefined;
  }

  /** Those written so far. */
  get partitions(): Partition[] {
    return this.open.flatMap(({ partition }) => [partition]);
  }

  /** The partitions that an overwrite replaces. */
  get replaced(): Predicate | undefined {
    if (!this.replacesOnlyWritten) return this.overwrite;
    const written = this.arriving ? [...this.arriving.values()] : this.partitions;
    return written.length > 0 ? this.anyOf(written) : undefined;
  }

  /** The partitions on whose rows the choice of buckets rests. */
  get read(): Predicate | undefined {
    if (this.table.bucketMode === 'cross-partition') return ALWAYS;
    const grown = [...this.indexes].flatMap(([partition, { buckets }]) => (buckets.gained.size > 0 ? [partition] : []));
    return grown.length > 0 && !this.overwrite ? this.anyOf(grown) : undefined;
  }

  /** For a partition that rows go to, or for any in a cross-partition write. */
  replaces(partition: Partition): boolean {
    if (this.replacesOnlyWritten) return this.arriving?.has(partition.key) ?? true;
    return this.overwrite !== undefined && partitionMatches(this.table, partition, this.overwrite);
  }

  /** Turns the router's tags into groups. `ids` are in the order of arrival. */
  async assign(rows: RowBuffer, ids: Int32Array): Promise<void> {
    const [tags, hashes] = [rows.groups.values.toArray(), rows.hashes.values.toArray()];
    const used = new Uint8Array(this.router.partitions.length);
    markPartitions(tags, used);
    await this.openPartitions([...used.keys()].filter((number) => used[number] === 1 && !this.open[number]));
    this.replaceTags(tags, hashes, ids);
    rows.groups.release();
    rows.groups.appendWords(tags);
  }

  async saveIndexes(draft: Draft): Promise<IndexEntry[]> {
    return (await allDone(Array.from(this.indexes.values(), (index) => index.save(draft)))).flat();
  }

  committed(): void {
    for (const index of this.indexes.values()) index.keep();
  }

  private get replacesOnlyWritten(): boolean {
    const { partitionKey, options } = this.table;
    return this.overwrites && partitionKey.length > 0 && writeOptions.dynamicOverwrite.read(options);
  }

  private async followKeys(work: Work): Promise<void> {
    const { table } = this;
    const changes = await work.stage(this.rows);
    if (this.replacesOnlyWritten) {
      const found = await work.rows(
        `SELECT DISTINCT ${columnList(table.partitionKey)} FROM ${changes.table}`,
        table.typesOf(table.partitionKey),
      );
      this.arriving = new Map(
        found.map((values) => partitionOf(table, values)).map((partition) => [partition.key, partition]),
      );
    }
    const live = (await liveBuckets(table, this.base)).filter(({ partition }) => !this.replaces(partition));
    const sql = `SELECT ${columnList(allFields(table))}, kind, bucket FROM (${await followKeys(work, table, changes, live)})`;
    [this.rows, this.rowCount] = [{ ...this.rows, sql }, changes.rowCount];
  }

  private async openPartitions(numbers: readonly number[]): Promise<void> {
    const { table } = this;
    const partitions = numbers.map((number) => this.router.partitions[number]!);
    const lists = new Map(partitions.map(({ key }): [string, BucketFiles[]] => [key, []]));
    const kept = partitions.filter((partition) => !this.replaces(partition));
    for (const bucket of await liveBuckets(table, this.base, kept)) lists.get(bucket.partition.key)!.push(bucket);
    for (const [i, partition] of partitions.entries()) {
      const live = lists.get(partition.key)!;
      this.open[numbers[i]!] = { partition, live, assigner: await this.assignerOf(partition, live), groupByBucket: [] };
    }
  }

  private async assignerOf(partition: Partition, live: readonly BucketFiles[]): Promise<HashBuckets | undefined> {
    const { table } = this;
    if (table.bucketMode === 'dynamic') {
      this.indexes.set(partition, await HashIndex.load(table, partition, live));
      return this.indexes.get(partition)!.buckets;
    }
    if (table.bucketMode === 'cross-partition') {
      const buckets = new HashBuckets();
      buckets.begin(table.options);
      for (const { bucket, files } of live)
        buckets.record(
          bucket,
          files.reduce((sum, file) => sum + file.rowCount, 0),
        );
      return buckets;
    }
    const other = live.find(
      ({ totalBuckets, files }) => files.length > 0 && totalBuckets > 0 && totalBuckets !== table.bucketCount,
    );
    if (!other) return undefined;
    const name = table.paths.partitionName(partition.values);
    throw invalid(
      `${name ? `partition ${name} of ` : ''}table ${table.name} is stored in ${other.totalBuckets} buckets, but 'bucket' is now ${table.bucketCount}; rewrite it first with CALL sys.rescale or INSERT OVERWRITE`,
    );
  }

  private replaceTags(tags: Int32Array, hashes: Int32Array, ids: Int32Array): void {
    const count = Math.max(1, this.table.bucketCount);
    for (let i = 0; i < ids.length; i++) {
      const id = ids[i]!;
      const tag = tags[id]!;
      const hash = hashes[id]!;
      const open = this.open[tag < 0 ? ~tag : tag]!;
      const bucket = tag < 0 ? hash : open.assigner ? open.assigner.assign(hash) : bucketOfHash(hash, count);
      tags[id] = open.groupByBucket[bucket] ?? this.openGroup(open, bucket);
    }
  }

  private openGroup({ partition, live, groupByBucket }: OpenPartition, bucket: number): number {
    const stored = live.find((other) => other.bucket === bucket)?.files ?? [];
    groupByBucket[bucket] = this.groups.push({ partition, bucket, stored }) - 1;
    return groupByBucket[bucket];
  }

  private anyOf(partitions: readonly Partition[]): Predicate {
    return anyOf(partitions.map((partition) => partitionPredicate(this.table, partition)));
  }
}

function markPartitions(tags: Int32Array, used: Uint8Array): void {
  for (let id = 0; id < tags.length; id++) used[tags[id]! < 0 ? ~tags[id]! : tags[id]!] = 1;
}
