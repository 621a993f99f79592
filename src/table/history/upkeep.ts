import { compactionOptions } from '../compact/options.ts';
import { storeCache } from '../log/caches.ts';
import type { Table } from '../table.ts';
import { autoTagOptions, tagBatch, upkeepTags } from './auto-tags.ts';
import { expireSnapshots, expiryOptions } from './expire.ts';
import { expirePartitionsIfDue, partitionExpiryOptions } from './partition-expiry.ts';

const REMOTE_PAUSE_MILLIS = 60_000;

const lastRounds = storeCache<{ readonly millis: number; readonly snapshotId: number }>(100_000, () => 1);

/** What a writer does for the table after its commits. Tags come before the expiry of the snapshots that they name. */
export async function upkeep(table: Table): Promise<void> {
  if (compactionOptions.writeOnly.read(table.options)) return tagBatch(table);
  if (await canWait(table)) return;
  await expirePartitionsIfDue(table);
  await upkeepTags(table);
  await expireSnapshots(table);
}

/** On a remote store, just finding that nothing is old enough costs round trips, so what goes by age goes in batches. */
async function canWait(table: Table): Promise<boolean> {
  const { options, context, paths } = table;
  const followsEachCommit =
    expiryOptions.retainMax.isSet(options) ||
    partitionExpiryOptions.time.isSet(options) ||
    autoTagOptions.mode.read(options) !== 'none';
  if (!context.store.remote || followsEachCommit) return false;
  const now = { millis: context.environment.now(), snapshotId: (await table.recentSnapshot())?.id ?? 0 };
  const last = lastRounds(table).get(paths.branchFolder);
  const pause = Math.min(REMOTE_PAUSE_MILLIS, expiryOptions.timeRetained.read(options) / 10);
  // One round expires only so many, and has to keep up.
  const batch = expiryOptions.limit.read(options) / 2;
  if (last && now.millis - last.millis < pause && now.snapshotId - last.snapshotId < batch) return true;
  lastRounds(table).set(paths.branchFolder, now);
  return false;
}
