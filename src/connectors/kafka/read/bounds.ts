// Where a first run starts in each partition, and where a bounded read ends.
import { invalid } from '../../../types/errors.ts';
import { type Cluster, describePartition, type Partition } from '../client/cluster.ts';
import { EARLIEST, groupOffsets, LATEST, type Offsets, offsetsAt, partitionKey } from '../client/offsets.ts';
import { clientOptions } from '../client/properties.ts';
import { scanOptions, topicOptions } from '../options.ts';

const { start, startTime, startOffsets, end, endTime, endOffsets } = scanOptions;

/** For each partition, the offset from the first of the layers that has one. */
function firstOf(partitions: readonly Partition[], ...layers: Offsets[]): number[] {
  return partitions.map((partition) => {
    const key = partitionKey(partition);
    const offset = layers.find((layer) => layer.has(key))?.get(key);
    if (offset !== undefined) return offset;
    const remedy = `set '${clientOptions.reset.key}' to 'earliest' or 'latest', or choose another '${start.key}'`;
    throw invalid(`the consumer group has no offset for ${describePartition(partition)}; ${remedy}`);
  });
}

export const logStarts = async (cluster: Cluster, partitions: readonly Partition[]): Promise<number[]> =>
  firstOf(partitions, await offsetsAt(cluster, partitions, EARLIEST));

export const logEnds = async (cluster: Cluster, partitions: readonly Partition[]): Promise<number[]> =>
  firstOf(partitions, await offsetsAt(cluster, partitions, LATEST));

async function atTime(cluster: Cluster, partitions: readonly Partition[], time: bigint): Promise<number[]> {
  // The ends come first, so that no record that arrives meanwhile is passed over.
  const latest = await offsetsAt(cluster, partitions, LATEST);
  return firstOf(partitions, await offsetsAt(cluster, partitions, time < 0n ? 0n : time), latest);
}

async function ofGroup(cluster: Cluster, partitions: readonly Partition[]): Promise<Offsets> {
  const group = clientOptions.group.read(cluster.options);
  return group === undefined || partitions.length === 0 ? new Map() : groupOffsets(cluster, group, partitions);
}

function given(declared: typeof startOffsets, { options }: Cluster, partitions: readonly Partition[]): Offsets {
  const topic = topicOptions.topics.read(options)![0]!;
  const offsets = [...declared.read(options)!].map(([partition, offset]) => {
    if (partition < partitions.length) return [partitionKey({ topic, partition }), offset] as const;
    throw invalid(`'${declared.key}' names partition ${partition}, but topic ${topic} has ${partitions.length}`);
  });
  return new Map(offsets);
}

export async function firstOffsets(cluster: Cluster, partitions: readonly Partition[]): Promise<number[]> {
  const { options } = cluster;
  switch (start.read(options)) {
    case 'earliest-offset':
      return logStarts(cluster, partitions);
    case 'latest-offset':
      return logEnds(cluster, partitions);
    case 'timestamp':
      return atTime(cluster, partitions, startTime.read(options)!);
    case 'specific-offsets': {
      const fallbacks = [await ofGroup(cluster, partitions), await offsetsAt(cluster, partitions, EARLIEST)];
      return firstOf(partitions, given(startOffsets, cluster, partitions), ...fallbacks);
    }
    case 'group-offsets': {
      const reset = { none: undefined, earliest: EARLIEST, latest: LATEST }[clientOptions.reset.read(options)];
      const fallback = reset === undefined ? new Map() : await offsetsAt(cluster, partitions, reset);
      return firstOf(partitions, await ofGroup(cluster, partitions), fallback);
    }
  }
}

/** The first offsets that a bounded read leaves out. A partition for which none is named is not read. */
export async function finalOffsets(cluster: Cluster, partitions: readonly Partition[]): Promise<number[]> {
  const mode = end.read(cluster.options);
  if (mode === 'timestamp') return atTime(cluster, partitions, endTime.read(cluster.options)!);
  if (mode !== 'group-offsets' && mode !== 'specific-offsets') return logEnds(cluster, partitions);
  const named = mode === 'group-offsets' ? await ofGroup(cluster, partitions) : given(endOffsets, cluster, partitions);
  return partitions.map((partition) => named.get(partitionKey(partition)) ?? 0);
}
