import type { DataFile } from '../../format/manifest.ts';
import { totalsOf } from '../../table/history/partition-summary.ts';
import { snapshotToRead } from '../../table/history/travel.ts';
import { type BucketFiles, liveBuckets } from '../../table/log/live-files.ts';
import type { Table } from '../../table/table.ts';
import { compareDatums } from '../../types/datum.ts';
import { scalarText } from '../../types/scalar-text.ts';
import type { BucketLayout, FileTotals, TableFiles } from './types.ts';

/** `limit` is the number of buckets to list. */
export async function tableFiles(table: Table, limit: number): Promise<TableFiles> {
  const { snapshot } = await snapshotToRead(table);
  const all = (await liveBuckets(table, snapshot)).filter(({ files }) => files.length > 0);
  const listed = all.toSorted((left, right) => right.files.length - left.files.length).slice(0, limit);
  return {
    snapshotId: snapshot?.id,
    totals: {
      ...sumOf(all.flatMap(({ files }) => files)),
      partitions: new Set(all.map(({ partition }) => partition.key)).size,
      buckets: all.length,
    },
    buckets: listed.sort(byPlace).map((bucket) => layoutOf(table, bucket)),
  };
}

function sumOf(dataFiles: readonly DataFile[]): FileTotals {
  const { files, bytes, records } = totalsOf(dataFiles);
  return { files, bytes, records };
}

function byPlace(left: BucketFiles, right: BucketFiles): number {
  const orders = left.partition.values.map((value, i) => compareDatums(value, right.partition.values[i]!));
  return orders.find((order) => order !== 0) ?? left.bucket - right.bucket;
}

function layoutOf(table: Table, { partition, bucket, files }: BucketFiles): BucketLayout {
  const parts = table.partitionKey.map((position, i) => {
    const [{ name, type }, value] = [table.fields[position]!, partition.values[i]!];
    return `${name}=${value === null ? 'NULL' : scalarText(value, type)}`;
  });
  const levels = [...new Set(files.map(({ level }) => level))].sort((left, right) => left - right);
  return {
    partition: parts.join('/'),
    bucket,
    levels: levels.map((level) => ({ level, ...sumOf(files.filter((file) => file.level === level)) })),
  };
}
