// A chain table as the source of a streaming query: first the latest rows of each group, then the delta branch's commits.

import { column, type Relation } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { type FeedBatch, type FeedPosition, type FeedRequest, TableFeed } from '../changes/feed.ts';
import { FollowedRead } from '../changes/followed-read.ts';
import { Hold } from '../changes/hold.ts';
import { changeOptions, STEP_ROWS } from '../changes/options.ts';
import { storedFormOf } from '../changes/stored.ts';
import { type FileTotals, totalsOf } from '../history/partition-summary.ts';
import { type BucketFiles, liveBuckets } from '../log/live-files.ts';
import { partitionOf } from '../log/partition.ts';
import { rising } from '../merge/records.ts';
import { placeFiles } from '../scan/deletion-vectors.ts';
import { findRecords } from '../scan/find-records.ts';
import { mergeUnits } from '../scan/link.ts';
import { groupedEngine, mergeFound } from '../scan/merged.ts';
import { columnList, IS_ROW, unionAll, withKind } from '../scan/records.ts';
import { scanBuckets } from '../scan/scan.ts';
import { birthOf, type Table } from '../table.ts';
import { type Chain, type ChainState, openChain, stateOf } from './chain.ts';
import { firstLinks, requireFollowable } from './following.ts';
import { linkedBuckets } from './links.ts';
import { chainOptions } from './options.ts';
import { pinState } from './scan.ts';

type FirstPlace = Readonly<{
  /** Of the snapshot branch; 0 if it had none. */
  snapshot: number;
  merged: boolean;
  nextUnit: number;
  rows: number;
}>;

/** The place in the delta branch, and in the first read while that lasts. */
export type ChainPosition = FeedPosition & Readonly<{ chainStart?: FirstPlace | undefined }>;

type ChainBatch = Omit<FeedBatch, 'position'> & { readonly position: ChainPosition };

interface FirstRead {
  /** The sets of buckets that merge. */
  readonly units: readonly (readonly BucketFiles[])[];
  readonly after: FeedPosition;
  place: FirstPlace;
  release(): Promise<void>;
}

const totalsIn = (buckets: readonly BucketFiles[]): FileTotals => totalsOf(buckets.flatMap(({ files }) => files));

export class ChainFeed {
  private constructor(
    private readonly chain: Chain,
    private readonly request: FeedRequest,
    /** It gives these fields, among them the key. */
    private readonly fields: readonly number[],
    private readonly deltas: TableFeed,
    private first: FirstRead | undefined,
  ) {}

  static async open(
    lifetime: Work,
    table: Table,
    request: FeedRequest,
    position: ChainPosition | undefined,
  ): Promise<ChainFeed> {
    requireFollowable(table, 'a stream', request.filter);
    const chain = await openChain(table);
    const first = position && !position.chainStart ? undefined : await plan(lifetime, table, chain, request, position);
    // The run that ended the first read may have died before it let go.
    if (!first && request.holder !== undefined) await new Hold(chain.snapshot, request.holder).release();
    const fields = rising(request.columns, table.primaryKey);
    const stored: FeedRequest = { ...request, columns: fields, filter: ALWAYS, records: 'stored' };
    const deltas = await TableFeed.open(lifetime, chain.delta, stored, first?.after ?? position);
    return new ChainFeed(chain, request, fields, deltas, first);
  }

  async wait(signal: AbortSignal): Promise<void> {
    if (!this.isStarting) await this.deltas.wait(signal);
  }

  async read(work: Work): Promise<ChainBatch> {
    if (this.isStarting) return this.readFirst(work, this.first!);
    const batch = await this.deltas.read(work);
    if (!batch.rows) return batch;
    const changes = `SELECT * FROM (${batch.rows.sql}) AS changes(${columnList(this.fields)}, kind)`;
    const isLog = storedFormOf(this.chain.delta) === 'changelog';
    const sql = isLog ? changes : await this.upserts(work, changes, batch.position.nextSnapshot - 1);
    const selected = selectList(this.request.columns.map((position) => `changes.${column(position)}`));
    return { ...batch, rows: this.relation(`SELECT ${selected}, kind FROM (${sql}) AS changes`) };
  }

  async committed(): Promise<void> {
    if (this.isStarting) return;
    await this.first?.release();
    this.first = undefined;
    await this.deltas.committed();
  }

  private get isStarting(): boolean {
    return this.first !== undefined && this.first.place.nextUnit < this.first.units.length;
  }

  private relation(sql: string): Relation {
    return { sql, types: this.chain.delta.typesOf(this.request.columns), changes: true };
  }

  private async readFirst(work: Work, first: FirstRead): Promise<ChainBatch> {
    const { units, after } = first;
    let { nextUnit } = first.place;
    const { merging } = this.chain;
    const stepBytes = changeOptions.stepSize.read(merging.options);
    const taken: BucketFiles[] = [];
    for (let load = 0; nextUnit < units.length && load < 1; nextUnit++) {
      const { records, bytes } = totalsIn(units[nextUnit]!);
      taken.push(...units[nextUnit]!);
      load += Math.max(records / STEP_ROWS, bytes / stepBytes);
    }
    const rowCount = totalsIn(taken).records;
    const { sql } = await scanBuckets(work, merging, taken, this.request);
    first.place = { ...first.place, nextUnit, rows: first.place.rows + rowCount };
    const done = !this.isStarting;
    return {
      rows: this.relation(withKind(sql, RowKind.insert)),
      rowCount,
      position: done ? after : { ...after, chainStart: first.place },
      behind: true,
      ended: false,
      resumes: false,
      unfinished: !done,
      copies: [{ table: merging.name, rows: first.place.rows, estimatedRows: totalsIn(units.flat()).records, done }],
    };
  }

  /** What each written key now is in its partition. The record that was written may have lost by its sequence field. */
  private async upserts(work: Work, changes: string, snapshotId: number): Promise<string> {
    const { chain, fields } = this;
    const snapshot = await chain.delta.snapshots.get(snapshotId);
    const { table, read } = await new FollowedRead(chain.delta, { columns: fields, filter: ALWAYS }).at(snapshot);
    const columns = columnList(read.columns);
    const key = columnList(table.primaryKey);
    const written = await work.stage({
      sql: `SELECT DISTINCT ON (${key}) ${columns} FROM (${changes}) AS written(${columns}, kind)`,
      types: [],
    });
    const partitions = await work.rows(
      `SELECT DISTINCT ${columnList(table.partitionKey)} FROM ${written.table}`,
      table.typesOf(table.partitionKey),
    );
    const buckets = await liveBuckets(
      table,
      snapshot,
      partitions.map((values) => partitionOf(table, values)),
    );
    const files = (await Promise.all(buckets.map((bucket, group) => placeFiles(table, bucket, group)))).flat();
    const needed = groupedEngine(table).fieldsNeeded(read.columns);
    const keys = { sql: `SELECT ${key} FROM ${written.table}`, fields: table.primaryKey, count: written.rowCount };
    const merged = await mergeFound(work, table, files, await findRecords(work, table, files, keys, needed), needed);
    const rows = await work.stage({ sql: `SELECT ${columns} FROM (${merged}) WHERE ${IS_ROW}`, types: [] });
    const gone = `SELECT * FROM ${written.table} ANTI JOIN ${rows.table} USING (${key})`;
    const upserts = unionAll([withKind(gone, RowKind.delete), withKind(rows.sql, RowKind.updateAfter)]);
    return `SELECT * FROM (${upserts}) AS upserts(${columnList(fields)}, kind)`;
  }
}

/** The first read, from its start or from where an earlier run left it. */
async function plan(
  lifetime: Work,
  table: Table,
  chain: Chain,
  { holder }: FeedRequest,
  position: ChainPosition | undefined,
): Promise<FirstRead> {
  const { chainStart, ...resumed } = position ?? {};
  const state = position ? await stateAt(chain, position) : await stateOf(chain);
  const merged = chainStart?.merged ?? chainOptions.mergesFirstRead.read(table.options);
  const cleanups: (() => Promise<void> | void)[] = [];
  const unpin = async (): Promise<void> => {
    for (const cleanup of cleanups.splice(0)) await cleanup();
  };
  lifetime.defer(unpin);
  pinState({ defer: (cleanup) => void cleanups.push(cleanup) }, chain, state);
  const hold = holder === undefined || !state.snapshot ? undefined : new Hold(chain.snapshot, holder);
  await hold?.moveTo(state.snapshot!.id + 1);

  const asStarted = table.withOptions({ [chainOptions.mergesFirstRead.key]: String(merged) });
  return {
    units: mergeUnits(linkedBuckets(chain, await firstLinks(asStarted, chain, state))),
    after: {
      tableCreated: await birthOf(chain.delta),
      nextSnapshot: (state.delta?.id ?? 0) + 1,
      previous: state.delta?.deltaManifestList,
      ...resumed,
    },
    place: chainStart ?? { snapshot: state.snapshot?.id ?? 0, merged, nextUnit: 0, rows: 0 },
    async release() {
      await unpin();
      await hold?.release();
    },
  };
}

async function stateAt(chain: Chain, { chainStart, nextSnapshot }: ChainPosition): Promise<ChainState> {
  const find = async (table: Table, id: number): Promise<ChainState['delta']> => {
    const found = id > 0 ? await table.snapshots.find(id) : undefined;
    if (found || id === 0) return found;
    throw invalid(
      `snapshot ${id} in branch ${table.branch} of table ${table.name} went while a job was reading its rows; run the job with --fresh`,
    );
  };
  return {
    snapshot: await find(chain.snapshot, chainStart!.snapshot),
    delta: await find(chain.delta, nextSnapshot - 1),
  };
}
