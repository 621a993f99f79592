import { anyOf } from '../../expr/predicate.ts';
import { BATCH_IDENTIFIER, type Snapshot } from '../../format/snapshot.ts';
import { compareDatums } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { option, optionTypes } from '../../types/options.ts';
import { chainRoleOf } from '../chain/options.ts';
import { commit } from '../commit/commit.ts';
import { type Partition, partitionPredicate } from '../log/partition.ts';
import type { Table } from '../table.ts';
import { type PartitionSummary, summarisePartitions } from './partition-summary.ts';
import { partitionTimeReader, valueTexts } from './partition-time.ts';
import { wallClockAt } from './wall-clock.ts';

const { boolean, choice, duration, integer } = optionTypes;

export const partitionExpiryOptions = {
  time: option(duration, {
    key: 'partition.expiration-time',
    description: 'The age at which a partition is dropped. By default partitions stay.',
  }),
  strategy: option(choice('values-time', 'update-time'), {
    key: 'partition.expiration-strategy',
    default: 'values-time',
    description: "Whether a partition's age comes from its values or from its newest file.",
  }),
  checkInterval: option(duration, {
    key: 'partition.expiration-check-interval',
    default: '1 h',
    description: 'How often a commit looks for expired partitions.',
  }),
  checkAfterBatch: option(boolean, {
    key: 'end-input.check-partition-expire',
    default: 'false',
    description: 'Every batch write looks for expired partitions.',
  }),
  maxCount: option(integer(0), {
    key: 'partition.expiration-max-num',
    default: '100',
    description: 'The most partitions that one check drops.',
  }),
  batchSize: option(integer(1), {
    key: 'partition.expiration-batch-size',
    description: 'The most partitions that one commit drops; by default all that a check finds.',
  }),
};

/** Drops the partitions that are past their time, and gives them. Older snapshots still read them. */
export async function expirePartitions(table: Table): Promise<Partition[]> {
  const { options } = table;
  const age = partitionExpiryOptions.time.read(options);
  if (age === undefined) throw invalid(`give an expiration_time, or set '${partitionExpiryOptions.time.key}'`);
  if (table.partitionKey.length === 0) throw invalid(`table ${table.name} has no partitions to expire`);

  const byValues = partitionExpiryOptions.strategy.read(options) === 'values-time';
  const timeOfValues = partitionTimeReader(table);
  const timeOf = ({ partition, lastCreation }: PartitionSummary): number | undefined =>
    byValues ? timeOfValues(partition) : lastCreation;
  const limit = wallClockAt(table.context.environment.now()) - age;
  if (chainRoleOf(table)) {
    const { expireSegments } = await import('../chain/upkeep.ts');
    return expireSegments(table, limit, partitionExpiryOptions.maxCount.read(options));
  }
  const base = await table.snapshots.latest();
  const expired = (await summarisePartitions(table, base))
    .filter((summary) => (timeOf(summary) ?? Infinity) < limit)
    .map(({ partition }) => ({ partition, text: valueTexts(table, partition).join(',') }))
    .sort((left, right) => compareDatums(left.text, right.text))
    .slice(0, partitionExpiryOptions.maxCount.read(options))
    .map(({ partition }) => partition);

  const dropped: Partition[] = [];
  while (expired.length > 0) {
    const batch = expired.splice(0, partitionExpiryOptions.batchSize.read(options) ?? expired.length);
    const overwrite = anyOf(batch.map((partition) => partitionPredicate(table, partition)));
    // A write since `base` has made a partition young again; the next check takes the others.
    const read = byValues ? undefined : overwrite;
    const outcome = await commit(table, { kind: 'OVERWRITE', base, files: [], overwrite, read });
    if (outcome.kind === 'committed') dropped.push(...batch);
  }
  return dropped;
}

export async function expirePartitionsIfDue(table: Table): Promise<void> {
  if (!partitionExpiryOptions.time.isSet(table.options) || table.partitionKey.length === 0) return;
  const latest = await table.snapshots.latest();
  if (latest && (await isCheckDue(table, latest))) await expirePartitions(table);
}

/**
 * The first write in each interval since the table's creation checks. That needs no memory of the last check, so
 * short-lived processes expire partitions as a long-running job does.
 */
async function isCheckDue(table: Table, latest: Snapshot): Promise<boolean> {
  const interval = partitionExpiryOptions.checkInterval.read(table.options);
  const endsBatch = latest.commitIdentifier === BATCH_IDENTIFIER;
  if (interval === 0 || (endsBatch && partitionExpiryOptions.checkAfterBatch.read(table.options))) return true;
  const created = (await table.schemas.get(0)).timeMillis;
  const intervalOf = (snapshot: Snapshot | undefined): number =>
    snapshot ? Math.floor((snapshot.timeMillis - created) / interval) : 0;
  // A write and the compaction that follows it are checked together.
  const previous = await table.snapshots.find(latest.id - (latest.commitKind === 'COMPACT' ? 2 : 1));
  return intervalOf(latest) > intervalOf(previous);
}
