// A chain table as the dimension of a lookup join: the merged latest state of each group.

import { column, type Relation } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import { type Snapshot, sameSnapshot } from '../../format/snapshot.ts';
import { invalid } from '../../types/errors.ts';
import { FollowedRead } from '../changes/followed-read.ts';
import { storedFiles } from '../changes/stored.ts';
import type { BucketFiles } from '../log/live-files.ts';
import { isInLog } from '../log/live-state.ts';
import { partitionOf } from '../log/partition.ts';
import { mergeEngineOf } from '../merge/engines.ts';
import { mergedRecords } from '../scan/merged.ts';
import { columnList, IS_ROW, plainRecords, readRecords, rowCountOf, unionAll } from '../scan/records.ts';
import { planScan, type TableRead, type TableScan } from '../scan/scan.ts';
import { type Table, wasDropped } from '../table.ts';
import { type Chain, type ChainState, groupsOf, openChain, stateOf } from './chain.ts';
import { requireFollowable } from './following.ts';
import { latestLink, linkedBuckets } from './links.ts';
import { pinState, readGroups, scanLinks } from './scan.ts';

/** Past this many commits it is quicker to read the rows anew. */
const MOST_COMMITS = 128;

/** What a lookup join of a batch query sees. */
export async function scanLatest(work: Work, table: Table, read: TableRead): Promise<TableScan> {
  requireFollowable(table, 'a lookup join', read.filter);
  const chain = await openChain(table);
  const links = (await readGroups(work, chain, ALWAYS)).map((group) => latestLink(chain, group));
  return scanLinks(work, chain, links, read);
}

/** Each key's winning record in the engine, deletions included, so that later records can be merged in. */
interface Cache {
  readonly table: string;
  readonly followed: FollowedRead;
  /** Differs once other partitions make up the state. */
  readonly parts: string;
  /** The engine does not reuse the room of deleted rows, so the records are read anew when this runs out. */
  room: number;
  state: ChainState;
}

export class ChainDimension {
  private chain: Chain | undefined;
  private cache: Cache | undefined;

  constructor(
    private readonly lifetime: Work,
    private readonly table: Table,
    private readonly request: TableRead & { readonly keys: readonly number[] },
  ) {
    const key = request.keys.find((position) => table.partitionKey.includes(position));
    if (key !== undefined) {
      throw invalid(
        `a lookup key cannot hold the partition column '${table.fields[key]!.name}' of the chain table ${table.name}; join on the other columns`,
      );
    }
    requireFollowable(table, 'a lookup join', request.filter);
  }

  async rows(work: Work): Promise<Relation> {
    if (await wasDropped(this.table))
      throw invalid(`table ${this.table.name} was dropped while a lookup join was reading it`);
    this.chain ??= await openChain(this.table);
    const state = await stateOf(this.chain);
    const known = this.cache?.state;
    if (!known || !sameSnapshot(known.snapshot, state.snapshot) || !sameSnapshot(known.delta, state.delta))
      await this.refresh(work, this.chain, state);
    const { table, followed } = this.cache!;
    const selected = selectList(followed.read.columns.map((position) => `kept.${column(position)}`));
    return {
      sql: `SELECT ${selected} FROM ${table} AS kept WHERE ${IS_ROW}`,
      types: this.table.typesOf(this.request.columns),
    };
  }

  private async refresh(work: Work, chain: Chain, state: ChainState): Promise<void> {
    pinState(work, chain, state);
    const links = (await groupsOf(chain, state)).map((group) => latestLink(chain, group));
    const buckets = linkedBuckets(chain, links);
    const parts = links.flatMap((link) => link.parts.map(({ side, partition }) => side + partition.key)).join();
    const { cache } = this;
    const commits = cache?.parts === parts ? await commitsSince(chain.delta, cache, state) : undefined;
    if (cache && commits) {
      await mergeCommits(work, chain, cache, buckets, commits);
      cache.state = state;
      return;
    }
    const opened = new FollowedRead(chain.merging, { columns: this.request.columns, filter: ALWAYS });
    const followed = state.delta ? await opened.at(state.delta) : opened;
    const sections = await planScan(followed.table, buckets, ALWAYS);
    const records = await mergedRecords(work, followed.table, sections, fieldsOf(followed));
    const { table, rowCount } = await this.lifetime.stage({ sql: records, types: [] });
    this.cache = { table, followed, parts, room: rowCount, state };
    if (cache) await work.run(`DROP TABLE ${cache.table}`);
  }
}

const fieldsOf = ({ table, read }: FollowedRead): number[] => mergeEngineOf(table).fieldsNeeded(read.columns);

/** Undefined unless all that has happened is that the delta branch took some more records. */
async function commitsSince(delta: Table, cache: Cache, now: ChainState): Promise<Snapshot[] | undefined> {
  const [from, to] = [cache.state.delta, now.delta];
  if (!from || !to || cache.room < 0 || !sameSnapshot(cache.state.snapshot, now.snapshot)) return undefined;
  if (to.id <= from.id || to.id - from.id > MOST_COMMITS || to.schemaId > cache.followed.table.schema.id)
    return undefined;
  if (!(await isInLog(delta, from))) return undefined;
  const commits = await delta.snapshots.range(from.id + 1, to.id);
  return commits.some(({ commitKind }) => commitKind === 'OVERWRITE') ? undefined : commits;
}

async function mergeCommits(
  work: Work,
  chain: Chain,
  cache: Cache,
  buckets: readonly BucketFiles[],
  commits: readonly Snapshot[],
): Promise<void> {
  pinState(work, chain, cache.state);
  const { table } = cache.followed;
  const links = new Map(
    buckets.filter(({ link }) => link!.table === chain.delta).map(({ partition, link }) => [partition.key, link]),
  );
  const files = (await Promise.all(commits.map((commit) => storedFiles(chain.delta, commit, 'delta'))))
    .flat()
    .flatMap(({ bucket, file }) => {
      const link = links.get(partitionOf(table, bucket.partition.values).key);
      return link ? [{ bucket: { ...bucket, link }, file }] : [];
    });
  if (files.length === 0) return;
  const fields = fieldsOf(cache.followed);
  const key = columnList(table.primaryKey);
  const arrived = plainRecords(await readRecords(work, table, files, fields), fields);
  const old = plainRecords(`SELECT * FROM ${cache.table} SEMI JOIN (${arrived}) USING (${key})`, fields);
  const merged = await work.stage({
    sql: mergeEngineOf(table).merge(unionAll([old, arrived]), fields, { work, count: rowCountOf(files) }),
    types: [],
  });
  await work.run(`DELETE FROM ${cache.table} WHERE (${key}) IN (SELECT (${key}) FROM ${merged.table})`);
  await work.run(`INSERT INTO ${cache.table} BY NAME ${merged.sql}`);
  cache.room -= merged.rowCount;
}
