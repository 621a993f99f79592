import type { DataFile } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { chainBranchesOf, isChained } from '../chain/options.ts';
import { liveBuckets } from '../log/live-files.ts';
import type { Partition } from '../log/partition.ts';
import { scanOptions } from '../scan/options.ts';
import { openTable, type Table } from '../table.ts';
import { snapshotToRead } from './travel.ts';

export interface FileTotals {
  readonly records: number;
  readonly bytes: number;
  readonly files: number;
  /** The wall-clock time of the newest file. */
  readonly lastCreation: number | undefined;
}

export interface PartitionSummary extends FileTotals {
  readonly partition: Partition;
}

export function totalsOf(files: readonly DataFile[]): FileTotals {
  let [records, bytes] = [0, 0];
  let lastCreation: number | undefined;
  for (const { rowCount, size, creationTime } of files) {
    records += rowCount;
    bytes += size;
    if (creationTime !== undefined) lastCreation = Math.max(lastCreation ?? creationTime, creationTime);
  }
  return { records, bytes, files: files.length, lastCreation };
}

/** The partitions that have a live file, in the order of their creation. */
export async function summarisePartitions(table: Table, snapshot: Snapshot | undefined): Promise<PartitionSummary[]> {
  const partitions = new Map<string, { partition: Partition; buckets: (readonly DataFile[])[] }>();
  for (const { partition, files } of await liveBuckets(table, snapshot)) {
    if (files.length === 0) continue;
    if (!partitions.has(partition.key)) partitions.set(partition.key, { partition, buckets: [] });
    partitions.get(partition.key)!.buckets.push(files);
  }
  return Array.from(partitions.values(), ({ partition, buckets }) => ({ partition, ...totalsOf(buckets.flat()) }));
}

/** The partitions that a batch read sees, those of the branches that it falls back to included. */
export async function readablePartitions(table: Table): Promise<PartitionSummary[]> {
  const own = await summarisePartitions(table, (await snapshotToRead(table)).snapshot);
  const chain = isChained(table) ? chainBranchesOf(table.options) : undefined;
  const summaries = new Map(own.map((summary) => [summary.partition.key, summary]));
  for (const branch of chain ? [chain.snapshot, chain.delta] : [scanOptions.fallbackBranch.read(table.options)]) {
    if (!branch) continue;
    const fallback = await openTable(table.context, { path: table.path, name: table.name, branch });
    for (const summary of await summarisePartitions(fallback, await fallback.snapshots.latest()))
      if (!summaries.has(summary.partition.key)) summaries.set(summary.partition.key, summary);
  }
  return [...summaries.values()];
}
