// Batch reads of a chain table.
import type { Work } from '../../engine/work.ts';
import { isAlways, type Predicate, restrictTo } from '../../expr/predicate.ts';
import { hidesLevel0, topLevel } from '../compact/options.ts';
import { pinSnapshot } from '../history/pins.ts';
import { type Partition, partitionMatches } from '../log/partition.ts';
import { noteRead } from '../scan/reads.ts';
import { allFields } from '../scan/records.ts';
import { type ScanMode, scanBuckets, type TableRead, type TableScan } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import { type Chain, type ChainState, type Group, groupsOf, openChain, stateOf } from './chain.ts';
import { type Link, linkedBuckets, linksOf } from './links.ts';

/** The partitions that the branches give, without those that the table has itself. */
export async function scanChain(
  work: Work,
  table: Table,
  read: TableRead,
  mode: ScanMode,
  own: ReadonlySet<string>,
): Promise<TableScan> {
  const chain = await openChain(table);
  const onPartitions = restrictTo(read.filter, table.partitionKey);
  const isWanted = (partition: Partition): boolean =>
    !own.has(partition.key) && partitionMatches(table, partition, onPartitions);
  const groups = await readGroups(work, chain, read.filter, mode);
  const links = groups.flatMap((group) => linksOf(chain, group, isWanted));
  return scanLinks(work, chain, links, read, mode);
}

/** The groups as a batch read sees them. Their files stay until the work ends. */
export async function readGroups(work: Work, chain: Chain, filter: Predicate, mode: ScanMode = {}): Promise<Group[]> {
  const state = await stateOf(chain);
  pinState(work, chain, state);
  const onPartitions = restrictTo(filter, chain.delta.partitionKey);
  for (const side of ['snapshot', 'delta'] as const) noteRead(work, chain[side], state[side], onPartitions);
  return (await groupsOf(chain, state, filter)).map((group) =>
    group.map((part) => {
      const { options } = chain[part.side];
      const lowest = mode.topLevelOnly ? topLevel(options) : Number(hidesLevel0(options));
      const buckets = part.buckets.map((bucket) => ({
        ...bucket,
        files: bucket.files.filter(({ level }) => level >= lowest),
      }));
      return { ...part, buckets };
    }),
  );
}

export function pinState(work: Pick<Work, 'defer'>, chain: Chain, state: ChainState): void {
  for (const side of ['snapshot', 'delta'] as const) pinSnapshot(work, chain[side], state[side]);
}

export function scanLinks(
  work: Work,
  chain: Chain,
  links: readonly Link[],
  { columns, filter, limit }: TableRead,
  mode: ScanMode = {},
): Promise<TableScan> {
  const { merging } = chain;
  // The files lie in other partitions than those that the filter asks for.
  const stored = allFields(merging).filter((position) => !merging.partitionKey.includes(position));
  const read = { columns, filter: restrictTo(filter, stored), limit: isAlways(filter) ? limit : undefined };
  return scanBuckets(work, merging, linkedBuckets(chain, links), read, mode);
}
