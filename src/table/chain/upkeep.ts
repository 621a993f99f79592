// Changes to a chain's partitions that must keep the chain whole.

import { anyOf, type Predicate } from '../../expr/predicate.ts';
import { invalid } from '../../types/errors.ts';
import { commit, conflictError } from '../commit/commit.ts';
import { summarisePartitions } from '../history/partition-summary.ts';
import { type Partition, partitionPredicate, partitionSatisfies } from '../log/partition.ts';
import { requireSupport } from '../options/support.ts';
import type { Table } from '../table.ts';
import {
  type Chain,
  chainTimeReader,
  describePartition,
  type Group,
  groupsOf,
  noTime,
  openChain,
  type Part,
  stateOf,
} from './chain.ts';
import { chainRoleOf, requireUnchained } from './options.ts';

type Sequel = (() => Promise<void>) | undefined;

export const oneOf = (table: Table, partitions: readonly Partition[]): Predicate =>
  anyOf(partitions.map((partition) => partitionPredicate(table, partition)));

async function currentGroups(table: Table): Promise<{ chain: Chain; groups: Group[] }> {
  const chain = await openChain(table);
  return { chain, groups: await groupsOf(chain, await stateOf(chain)) };
}

/** Throws if dropping these partitions would break the chain, or would leave their rows in sight. */
export async function requireDroppable(table: Table, dropped: Predicate): Promise<void> {
  const role = chainRoleOf(table);
  if (role === 'delta') return;
  const { groups } = await currentGroups(table);
  const goes = ({ partition }: Pick<Part, 'partition'>): boolean => partitionSatisfies(table, partition, dropped);
  if (role === 'snapshot') return requireAnchored(table, groups, goes);
  const hasOwn = (await summarisePartitions(table, await table.snapshots.latest())).some(goes);
  if (!hasOwn && groups.flat().some(goes)) requireUnchained(table, 'dropping partitions');
}

/** A delta that has a full partition before it must keep one. */
function requireAnchored(table: Table, groups: readonly Group[], goes: (part: Part) => boolean): void {
  for (const group of groups) {
    const timed = group.filter(({ time }) => time !== undefined);
    const stays = timed.find((part) => part.side === 'snapshot' && !goes(part));
    const bare = stays ? timed.slice(0, timed.indexOf(stays)) : timed;
    const first = bare.findIndex(({ side }) => side === 'snapshot');
    if (first < 0) continue;
    const delta = bare
      .slice(first)
      .find(({ side, partition }) => side === 'delta' && partition.key !== stays?.partition.key);
    if (!delta) continue;
    const [full, later] = [bare[first]!, delta].map(({ partition }) => describePartition(table, partition));
    throw invalid(
      `the chain table ${table.name} cannot lose its full partition ${full}, as the delta partition ${later} builds on it; drop the deltas up to the next full partition first`,
    );
  }
}

/**
 * Throws if the write would break the chain, and gives what must follow its commit: new deltas outdate the full
 * partitions of the same names, which would hide them.
 */
export async function vetWrite(
  table: Table,
  overwrite: Predicate | undefined,
  written: readonly Partition[],
): Promise<Sequel> {
  const role = chainRoleOf(table);
  const timeOf = chainTimeReader(table);
  const stray = role !== 'whole' && written.find((partition) => timeOf(partition) === undefined);
  if (stray) throw noTime(table, stray, 'so nothing was written; mend the rows');
  if (overwrite && role === 'delta') return dropOutdated(table, overwrite, written);
  if (overwrite && written.length === 0) await requireDroppable(table, overwrite);
  return undefined;
}

async function dropOutdated(delta: Table, overwrite: Predicate, written: readonly Partition[]): Promise<Sequel> {
  const { chain, groups } = await currentGroups(delta);
  const parts = groups.flat();
  const emptied = parts.filter(
    ({ side, partition }) => side === 'delta' && partitionSatisfies(delta, partition, overwrite),
  );
  const keys = new Set([...written, ...emptied.map(({ partition }) => partition)].map(({ key }) => key));
  const goes = ({ side, partition }: Part): boolean => side === 'snapshot' && keys.has(partition.key);
  requireAnchored(delta, groups, goes);
  return () => drop(chain.snapshot, parts.filter(goes));
}

/**
 * Drops whole segments: a full partition and the deltas up to the next. The newest full partition before the limit
 * stays, as what follows builds on it.
 */
export async function expireSegments(table: Table, limit: number, maxSegments: number): Promise<Partition[]> {
  const { chain, groups } = await currentGroups(table);
  const expired: Part[] = [];
  let allowed = maxSegments;
  for (const group of groups) {
    const old = group.filter(({ time }) => time !== undefined && time < limit);
    const full = old.filter(({ side }) => side === 'snapshot');
    const segments = Math.min(allowed, full.length - 1);
    if (segments <= 0) continue;
    allowed -= segments;
    expired.push(...old.filter(({ time }) => time! < full[segments]!.time!));
  }
  // In this order, no delta is ever without its anchor.
  for (const side of ['delta', 'snapshot'] as const) {
    await drop(
      chain[side],
      expired.filter((part) => part.side === side),
    );
  }
  return [...new Map(expired.map(({ partition }) => [partition.key, partition])).values()];
}

async function drop(branch: Table, parts: readonly Part[]): Promise<void> {
  if (parts.length === 0) return;
  requireSupport(branch, 'write');
  const overwrite = oneOf(
    branch,
    parts.map(({ partition }) => partition),
  );
  const outcome = await commit(branch, {
    kind: 'OVERWRITE',
    base: await branch.snapshots.latest(),
    files: [],
    overwrite,
  });
  if (outcome.kind === 'conflict') throw conflictError(branch, outcome);
}
