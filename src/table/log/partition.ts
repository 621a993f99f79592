import { allOf, holds, mayMatch, type Predicate, rangeOfValue } from '../../expr/predicate.ts';
import { decodeRow, encodeRow } from '../../format/binary-row.ts';
import { asBuffer } from '../../types/bytes/views.ts';
import type { Datum } from '../../types/datum.ts';
import type { Table } from '../table.ts';

export interface Partition {
  /** Equal exactly when the partitions are. */
  readonly key: string;
  readonly bytes: Uint8Array;
  /** In the order of the table's partition key. */
  readonly values: readonly Datum[];
}

export function partitionKeyOf(bytes: Uint8Array): string {
  return asBuffer(bytes).toString('latin1');
}

/** Equal exactly for the same bucket of the same partition. */
export function bucketKeyOf({
  partition,
  bucket,
}: {
  readonly partition: Uint8Array;
  readonly bucket: number;
}): string {
  return `${bucket}/${partitionKeyOf(partition)}`;
}

export function partitionOf(table: Table, values: readonly Datum[]): Partition {
  const bytes = encodeRow(values, table.typesOf(table.partitionKey));
  return { key: partitionKeyOf(bytes), bytes, values };
}

/** The partition that a manifest entry names. */
export function decodePartition(table: Table, bytes: Uint8Array): Partition {
  const values = decodeRow(bytes, table.typesOf(table.partitionKey), `a partition in the manifests of ${table.path}`);
  return { key: partitionKeyOf(bytes), bytes, values };
}

/** The bucket that a manifest entry or an index entry names. */
export function placeOf(
  table: Table,
  entry: { readonly partition: Uint8Array; readonly bucket: number },
): { partition: Partition; bucket: number } {
  return { partition: decodePartition(table, entry.partition), bucket: entry.bucket };
}

/** True for the partition's rows and no others. */
export function partitionPredicate(table: Table, partition: Partition): Predicate {
  return allOf(table.partitionKey.map((column, i) => holds(column, partition.values[i]!)));
}

/** Whether rows of the partition can match. Conditions on other columns count as true. */
export function partitionMatches(table: Table, partition: Partition, filter: Predicate): boolean {
  return mayMatch(filter, (column) => {
    const position = table.partitionKey.indexOf(column);
    return position < 0 ? undefined : rangeOfValue(partition.values[position]!);
  });
}

/** Like `partitionMatches`, which gives NaN the benefit of the doubt, but exact: here NaN equals itself alone. */
export function partitionSatisfies(table: Table, partition: Partition, filter: Predicate): boolean {
  if ('parts' in filter) {
    return filter.parts[filter.kind === 'and' ? 'every' : 'some']((part) => partitionSatisfies(table, partition, part));
  }
  const value = partition.values[table.partitionKey.indexOf(filter.column)];
  if (typeof value === 'number' && filter.kind === 'in') return filter.values.includes(value);
  if (typeof value === 'number' && filter.kind === 'compare' && [value, filter.value].some(Number.isNaN)) {
    return filter.operator === (Object.is(value, filter.value) ? '=' : '<>');
  }
  return partitionMatches(table, partition, filter);
}
