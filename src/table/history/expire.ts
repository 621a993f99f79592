import type { Snapshot } from '../../format/snapshot.ts';
import { invalid } from '../../types/errors.ts';
import { option, optionTypes } from '../../types/options.ts';
import { requireSupport } from '../options/support.ts';
import type { Table } from '../table.ts';
import { consumerOptions, deleteConsumer, readConsumers } from './consumers.ts';
import { expiredFiles } from './expired-files.ts';
import { isAbandonedPin, oldestPin } from './pins.ts';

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

type Policy = { readonly [Key in keyof Retention]-?: number };

/** Removes old snapshots and the files that nothing else needs. Returns how many snapshots went. */
export async function expireSnapshots(table: Table, retention: Retention = {}): Promise<number> {
  requireSupport(table, 'expire');
  const policy = policyOf(table, retention);
  const latest = await table.snapshots.latest();
  if (!latest || latest.id <= policy.retainMin) return 0;
  const chain = await expirable(table, policy, latest);
  if (chain.length < 2) return 0;

  const files = await expiredFiles(table, chain);
  if (!files) return 0;
  // Snapshots go before their files and oldest first, so a crash leaves only orphans and never a gap.
  const { store } = table.context;
  let removed = 0;
  for (const { id } of chain.slice(0, -1)) {
    if (id >= oldestPin(table)) return removed;
    removed += Number(await store.delete(table.snapshots.path(id)));
  }
  await table.snapshots.writeHint('EARLIEST', chain.at(-1)!.id);
  await Promise.all(files.map((path) => store.delete(path)));
  return removed;
}

function policyOf({ options, context }: Table, retention: Retention): Policy {
  const longer = (snapshots: number, changelogs: number | undefined): number => Math.max(snapshots, changelogs ?? 0);
  const { retainMin, retainMax, timeRetained, changelogMin, changelogMax, changelogTime, limit } = expiryOptions;
  const policy = {
    retainMin: retention.retainMin ?? longer(retainMin.read(options), changelogMin.read(options)),
    retainMax: retention.retainMax ?? longer(retainMax.read(options), changelogMax.read(options)),
    olderThanMillis:
      retention.olderThanMillis ??
      context.environment.now() - longer(timeRetained.read(options), changelogTime.read(options)),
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
  const isDue = ({ id, timeMillis }: Snapshot): boolean =>
    id <= latest.id - policy.retainMin && (id <= latest.id - policy.retainMax || timeMillis < policy.olderThanMillis);
  const earliest = await table.snapshots.earliest();
  if (!earliest || !isDue(earliest)) return [];
  const end = Math.min(earliest.id + policy.maxDeletes, oldestPin(table), await oldestConsumer(table));
  const chain = [earliest];
  for (let last = earliest; last.id < end && isDue(last); chain.push(last)) {
    const next = await table.snapshots.find(last.id + 1);
    // Another process is expiring them.
    if (!next) return [];
    last = next;
  }
  return chain;
}

/** The lowest snapshot id that a consumer needs. Forgets the consumers that have lapsed. */
async function oldestConsumer(table: Table): Promise<number> {
  const now = table.context.environment.now();
  const lifetime = consumerOptions.expirationTime.read(table.options) ?? Number.POSITIVE_INFINITY;
  let oldest = Number.POSITIVE_INFINITY;
  for (const consumer of await readConsumers(table)) {
    if (now - consumer.modified > lifetime || isAbandonedPin(consumer, now)) await deleteConsumer(table, consumer.id);
    else oldest = Math.min(oldest, consumer.nextSnapshot);
  }
  return oldest;
}
