// A chain table's two branches, and their partitions in the order of time.

import { ALWAYS, type Predicate, restrictTo } from '../../expr/predicate.ts';
import { encodeRow } from '../../format/binary-row.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { compareRows } from '../../types/datum.ts';
import { invalid, type LochanError } from '../../types/errors.ts';
import { groupBy } from '../../types/group-by.ts';
import { deletionVectorOptions } from '../compact/options.ts';
import { partitionTimeOptions, timeReader, valueTexts } from '../history/partition-time.ts';
import { type BucketFiles, liveBuckets } from '../log/live-files.ts';
import { type Partition, partitionKeyOf } from '../log/partition.ts';
import { mergeOptions } from '../merge/options.ts';
import { requireSupport } from '../options/support.ts';
import { findTable, type Table } from '../table.ts';
import { type ChainBranches, chainBranchesOf, chainOptions, requireChainable } from './options.ts';

export type Side = keyof ChainBranches;

export interface Chain extends Readonly<Record<Side, Table>> {
  /** The table as it merges files of several partitions, among which no level or deletion vector tells what is newest. */
  readonly merging: Table;
}

/** A snapshot of each branch, if it has any. */
export type ChainState = Readonly<Record<Side, Snapshot | undefined>>;

/** One partition of one branch. */
export interface Part {
  readonly side: Side;
  readonly partition: Partition;
  /** Undefined if its values are no time. Such parts come first, and nothing of their group can be merged. */
  readonly time: number | undefined;
  readonly buckets: readonly BucketFiles[];
}

/** The parts of one group, oldest first. Of a partition that both branches have, the delta comes first. */
export type Group = readonly Part[];

/** The chain that the table's options name. Throws unless the table and both branches agree. */
export async function openChain(table: Table): Promise<Chain> {
  const { context, path, name, overrides } = table;
  const branches = chainBranchesOf(table.options)!;
  requireChainable(table.schema);
  const open = async (branch: string): Promise<Table> => {
    const opened = (await findTable(context, { path, name, branch }))?.withOptions(overrides);
    if (!opened)
      throw invalid(
        `the chain table ${name} has no branch '${branch}'; CALL sys.create_branch('${name}', '${branch}')`,
      );
    requireAlike(table, opened);
    requireChainable(opened.schema);
    requireSupport(opened, 'read');
    return opened;
  };
  const [snapshot, delta] = await Promise.all([open(branches.snapshot), open(branches.delta)]);
  const merging = delta.withOptions({ [deletionVectorOptions.enabled.key]: 'false', 'force-lookup': 'false' });
  return { snapshot, delta, merging };
}

const SHARED_OPTIONS = [
  chainOptions.enabled,
  chainOptions.snapshotBranch,
  chainOptions.deltaBranch,
  chainOptions.chainKeys,
  mergeOptions.engine,
  mergeOptions.sequenceFields,
];

function requireAlike(table: Table, branch: Table): void {
  const subject = `the branches ${table.branch} and ${branch.branch} of the chain table ${table.name}`;
  const shape = ({ fields, primaryKey, partitionKey }: Table): string =>
    JSON.stringify([fields.map(({ id, name, type }) => [id, name, type]), primaryKey, partitionKey]);
  if (shape(table) !== shape(branch))
    throw invalid(`${subject} have different schemas; make the same changes to the table and to both its branches`);
  const differing = SHARED_OPTIONS.find((each) => `${each.read(table.options)}` !== `${each.read(branch.options)}`);
  if (differing) throw invalid(`${subject} differ in '${differing.key}'; set it on the table and on both its branches`);
}

/** Whatever was folded into the snapshot branch before the delta was read is in it, so expiry meanwhile leaves no gap. */
export async function stateOf(chain: Chain): Promise<ChainState> {
  for (let snapshot = await chain.snapshot.snapshots.latest(); ; ) {
    const delta = await chain.delta.snapshots.latest();
    const after = await chain.snapshot.snapshots.latest();
    if (after?.id === snapshot?.id) return { snapshot: after, delta };
    snapshot = after;
  }
}

function groupKeyOf({ options, partitionKey }: Table): readonly number[] {
  return partitionKey.slice(0, -(chainOptions.chainKeys.read(options) ?? partitionKey).length);
}

export function chainTimeReader(table: Table): (partition: Partition) => number | undefined {
  const first = groupKeyOf(table).length;
  const read = timeReader(table.options, table.schema.partitionKeys.slice(first));
  return (partition) =>
    partition.values.includes(null, first) ? undefined : read(valueTexts(table, partition).slice(first));
}

/** The groups that may match the filter, in an order that the state alone decides. */
export async function groupsOf(chain: Chain, state: ChainState, filter: Predicate = ALWAYS): Promise<Group[]> {
  const table = chain.delta;
  const groupKey = groupKeyOf(table);
  const timeOf = chainTimeReader(table);
  const groups = new Map<string, Part[]>();
  for (const side of ['delta', 'snapshot'] as const) {
    for (const buckets of byPartition(await liveBuckets(chain[side], state[side], restrictTo(filter, groupKey)))) {
      const { partition } = buckets[0]!;
      const name = partitionKeyOf(encodeRow(partition.values.slice(0, groupKey.length), table.typesOf(groupKey)));
      if (!groups.has(name)) groups.set(name, []);
      groups.get(name)!.push({ side, partition, time: timeOf(partition), buckets });
    }
  }
  const byTime = (left: Part, right: Part): number =>
    (left.time ?? Number.MIN_SAFE_INTEGER) - (right.time ?? Number.MIN_SAFE_INTEGER) ||
    compareRows(left.partition.values, right.partition.values);
  return [...groups.keys()].sort().map((name) => groups.get(name)!.sort(byTime));
}

function byPartition(buckets: readonly BucketFiles[]): Iterable<BucketFiles[]> {
  const filled = buckets.filter(({ files }) => files.length > 0);
  return groupBy(filled, ({ partition }) => partition.key).values();
}

export function describePartition(table: Table, partition: Partition): string {
  return valueTexts(table, partition)
    .map((text, i) => `${table.schema.partitionKeys[i]}=${text}`)
    .join(', ');
}

/** `outcome` says what follows from that. */
export function noTime(branch: Table, partition: Partition, outcome: string): LochanError {
  const { formatter } = partitionTimeOptions;
  return invalid(
    `the partition ${describePartition(branch, partition)} in branch ${branch.branch} of the chain table ${branch.name} is no time of the form '${formatter.read(branch.options)}', ${outcome}, or change '${formatter.key}'`,
  );
}
