// Places in partitions: where their logs start and end, and where a consumer group stands.
import { listOffsetsV6, offsetCommitV8, offsetFetchV8 } from '@platformatic/kafka';
import { allDone } from '../../../types/all-done.ts';
import { byTopic, type Cluster, type Partition } from './cluster.ts';
import { clientOptions } from './properties.ts';

export interface Place extends Partition {
  readonly offset: number;
}

export const EARLIEST = -2n;
export const LATEST = -1n;

export const partitionKey = ({ topic, partition }: Partition): string => `${topic}:${partition}`;

export const readsCommitted = ({ options }: Cluster): boolean =>
  clientOptions.isolation.read(options) === 'read_committed';

/** Offsets by `partitionKey`. Partitions that have none are left out. */
export type Offsets = ReadonlyMap<string, number>;

function offsetsOf<Entry extends { partitionIndex: number }>(
  topics: readonly { name: string; partitions: readonly Entry[] }[],
  offsetOf: (entry: Entry) => bigint,
): Offsets {
  return new Map(
    topics.flatMap(({ name: topic, partitions }) =>
      partitions
        .filter((entry) => offsetOf(entry) >= 0)
        .map((entry) => [partitionKey({ topic, partition: entry.partitionIndex }), Number(offsetOf(entry))] as const),
    ),
  );
}

/** Of the first record at or after a time in milliseconds, or else `EARLIEST` or `LATEST`. */
export async function offsetsAt(cluster: Cluster, partitions: readonly Partition[], time: bigint): Promise<Offsets> {
  const answers = await allDone(
    (await cluster.byLeader(partitions)).map(([leader, led]) => {
      const topics = byTopic(led).map(([name, some]) => ({
        name,
        partitions: some.map(({ partition }) => ({
          partitionIndex: partition,
          currentLeaderEpoch: -1,
          timestamp: time,
        })),
      }));
      return cluster.call(leader, `the offsets of ${topics.map(({ name }) => name).join(', ')}`, (link) =>
        listOffsetsV6.api.async(link, -1, Number(readsCommitted(cluster)), topics),
      );
    }),
  );
  return offsetsOf(
    answers.flatMap(({ topics }) => topics),
    ({ offset }) => offset,
  );
}

/** It fails, for the time being, while a transaction is changing them. */
export async function groupOffsets(
  cluster: Cluster,
  group: string,
  partitions: readonly Partition[],
): Promise<Offsets> {
  const topics = byTopic(partitions).map(([name, some]) => ({
    name,
    partitionIndexes: some.map(({ partition }) => partition),
  }));
  const { groups } = await cluster.callCoordinator('group', group, (link) =>
    offsetFetchV8.api.async(link, [{ groupId: group, memberEpoch: -1, topics }], true),
  );
  return offsetsOf(groups[0]!.topics, ({ committedOffset }) => committedOffset);
}

/** Places as the requests that commit them take them. */
export function committedTopics(places: readonly Place[]): offsetCommitV8.OffsetCommitRequestTopic[] {
  return byTopic(places).map(([name, some]) => ({
    name,
    partitions: some.map(({ partition, offset }) => ({
      partitionIndex: partition,
      committedOffset: BigInt(offset),
      committedLeaderEpoch: -1,
      committedMetadata: '',
    })),
  }));
}

export async function commitOffsets(cluster: Cluster, group: string, places: readonly Place[]): Promise<void> {
  await cluster.callCoordinator('group', group, (link) =>
    offsetCommitV8.api.async(link, group, -1, '', null, committedTopics(places)),
  );
}
