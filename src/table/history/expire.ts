import type { Snapshot } from '../../format/snapshot.ts';
import { readAhead } from '../../storage/read-ahead.ts';
import { invalid } from '../../types/errors.ts';
import { option, optionTypes } from '../../types/options.ts';
import { isInLog } from '../log/live-state.ts';
import { idsBetween } from '../log/snapshot-log.ts';
import { requireSupport } from '../options/support.ts';
import type { Table } from '../table.ts';
import { consumerOptions, deleteConsumer, JOB_PREFIX, readConsumers } from './consumers.ts';
import { droppedFiles, unheldFiles } from './expired-files.ts';
import { isAbandonedPin, oldestPin, UNANNOUNCED_MILLIS } from './pins.ts';

export const expiryOptions = {
  retainMin: option(optionTypes.integer(1), {
    key: 'snapshot.num-retained.min',
    default: '10',
    description: 'Snapshots kept whatever their age.',
  }),
  retainMax: option(optionTypes.integer(1), {
    key: 'snapshot.num-retained.max',
    default: '2147483647',
    description: 'The most snapshots kept, however young.',
  }),
  timeRetained: option(optionTypes.duration, {
    key: 'snapshot.time-retained',
    default: '1 h',
    description: 'How long a snapshot stays readable.',
  }),
  limit: option(optionTypes.integer(1), {
    key: 'snapshot.expire.limit',
    default: '50',
    description: 'The most snapshots that one expiry removes.',
  }),
  changelogMin: option(optionTypes.integer(1), {
    key: 'changelog.num-retained.min',
    description: 'Changelogs kept whatever their age. Lochan keeps their snapshots with them.',
  }),
  changelogMax: option(optionTypes.integer(1), {
    key: 'changelog.num-retained.max',
    description: 'The most changelogs kept, if that is more than the snapshots.',
  }),
  changelogTime: option(optionTypes.duration, {
    key: 'changelog.time-retained',
    description: 'How long a changelog stays readable, if that is longer than its snapshot would.',
  }),
};

/** What is left out comes from the table's options. */
export interface Retention {
  readonly retainMin?: number | undefined;
  readonly retainMax?: number | undefined;
  /** Snapshots from this time on are too young to expire. */
  readonly olderThanMillis?: number | undefined;
  readonly maxDeletes?: number | undefined;
}

interface Policy extends Record<keyof Retention, number> {
  /** A snapshot that was still the newest at this time does not expire by age. */
  readonly replacedBefore: number;
}

/** Removes old snapshots and the files that nothing else needs. Returns how many snapshots went. */
export async function expireSnapshots(table: Table, retention: Retention = {}): Promise<number> {
  requireSupport(table, 'expire');
  const policy = policyOf(table, retention);
  const latest = await table.recentSnapshot();
  if (!latest || latest.id <= policy.retainMin) return 0;
  const chain = await expirable(table, policy, latest);
  if (chain.length < 2) return 0;

  const survivor = chain.at(-1)!;
  const dropped = await droppedFiles(table, chain).catch(async (error) => {
    if (await isInLog(table, survivor)) throw error;
    return [];
  });
  const files = await unheldFiles(table, chain, dropped);
  // Another process has expired further, or rolled back.
  if (!(await isInLog(table, survivor))) return 0;

  // Snapshots go before their files and oldest first, so a crash leaves only orphans and never a gap.
  const { store } = table.context;
  let removed = 0;
  for (const { id } of chain.slice(0, -1)) {
    if (id >= oldestPin(table)) return removed;
    removed += Number(await store.delete(table.snapshots.path(id)));
  }
  await table.snapshots.writeHint('EARLIEST', survivor.id);
  // Until the snapshots were gone, they could still be tagged.
  await Promise.all((await unheldFiles(table, chain, files)).map((path) => store.delete(path)));
  return removed;
}

function policyOf({ options, context }: Table, retention: Retention): Policy {
  const longer = (snapshots: number, changelogs: number | undefined): number => Math.max(snapshots, changelogs ?? 0);
  const { retainMin, retainMax, timeRetained, changelogMin, changelogMax, changelogTime, limit } = expiryOptions;
  const now = context.environment.now();
  const lifetime = longer(timeRetained.read(options), changelogTime.read(options));
  const hasGrace = retention.olderThanMillis === undefined && lifetime > UNANNOUNCED_MILLIS;
  const policy = {
    retainMin: retention.retainMin ?? longer(retainMin.read(options), changelogMin.read(options)),
    retainMax: retention.retainMax ?? longer(retainMax.read(options), changelogMax.read(options)),
    olderThanMillis: retention.olderThanMillis ?? now - lifetime,
    // The newest snapshot of an idle table is old, yet other processes may just have begun to read it.
    replacedBefore: hasGrace ? now - UNANNOUNCED_MILLIS : Number.POSITIVE_INFINITY,
    maxDeletes: retention.maxDeletes ?? limit.read(options),
  };
  if (policy.retainMin < 1) throw invalid(`at least 1 snapshot must be retained, not ${policy.retainMin}`);
  if (policy.retainMax < policy.retainMin) {
    throw invalid(
      `cannot retain at most ${policy.retainMax} snapshots and at least ${policy.retainMin}; lower the minimum`,
    );
  }
  return policy;
}

/** The snapshots to expire, oldest first, and after them the first that stays. */
async function expirable(table: Table, policy: Policy, latest: Snapshot): Promise<Snapshot[]> {
  const isSurplus = ({ id }: Snapshot): boolean => id <= latest.id - policy.retainMax;
  const isDue = (snapshot: Snapshot): boolean =>
    snapshot.id <= latest.id - policy.retainMin &&
    (isSurplus(snapshot) || snapshot.timeMillis < policy.olderThanMillis);
  const earliest = await table.snapshots.earliest();
  if (!earliest || !isDue(earliest)) return [];
  if (await table.snapshots.isStray(earliest.id)) {
    await table.context.store.delete(table.snapshots.path(earliest.id));
    return expirable(table, policy, latest);
  }
  const end = Math.min(earliest.id + policy.maxDeletes, oldestPin(table), await oldestConsumer(table));
  const chain = [earliest];
  const ids = idsBetween(earliest.id + 1, Math.min(end, latest.id - policy.retainMin + 1));
  for await (const next of readAhead(table.context.store, ids, (id) => table.snapshots.find(id))) {
    // Another process is expiring them.
    if (!next) return [];
    if (!isSurplus(chain.at(-1)!) && next.timeMillis >= policy.replacedBefore) break;
    chain.push(next);
    if (!isDue(next)) break;
  }
  return chain;
}

/** The lowest snapshot id that a consumer needs. Forgets the consumers that have lapsed. */
async function oldestConsumer(table: Table): Promise<number> {
  const now = table.context.environment.now();
  const lifetime = consumerOptions.expirationTime.read(table.options) ?? Number.POSITIVE_INFINITY;
  let oldest = Number.POSITIVE_INFINITY;
  for (const consumer of await readConsumers(table)) {
    const hasLapsed = now - consumer.modified > lifetime && !consumer.id.startsWith(JOB_PREFIX);
    if (hasLapsed || isAbandonedPin(consumer, now)) await deleteConsumer(table, consumer.id);
    else oldest = Math.min(oldest, consumer.nextSnapshot - Number(consumer.keepsPrevious));
  }
  return oldest;
}
