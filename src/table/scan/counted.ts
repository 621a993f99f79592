import { literal, selectList } from '../../engine/sql-text.ts';
import type { Partition } from '../log/partition.ts';
import type { Table } from '../table.ts';
import { type PlacedFile, unionAll } from './records.ts';

/** Each takes a query of its own. */
const MAX_PARTITIONS = 32;

/**
 * The rows of a scan that needs no file opened, as the manifests tell them: it has only partition columns, and nothing
 * merges. Undefined for any other scan. The files must hold no retraction.
 */
export function countedRows(
  table: Table,
  sections: readonly (readonly PlacedFile[])[],
  columns: readonly number[],
): string | undefined {
  const indexes = columns.map((position) => table.partitionKey.indexOf(position));
  if (indexes.includes(-1) || sections.length === 0 || sections.some(({ length }) => length > 1)) return undefined;
  const runs: { partition: Pick<Partition, 'values'>; count: number }[] = [];
  for (const { bucket, file, deleted } of sections.flat()) {
    const { partition } = bucket.link ?? bucket;
    const last = runs.at(-1);
    if (!last || (columns.length > 0 && last.partition !== partition)) runs.push({ partition, count: 0 });
    runs.at(-1)!.count += file.rowCount - (deleted?.length ?? 0);
  }
  if (runs.length > MAX_PARTITIONS) return undefined;
  const types = table.typesOf(columns);
  const parts = runs.map(({ partition, count }) => {
    const values = indexes.map((index, i) => literal(partition.values[index]!, types[i]!));
    return `SELECT ${selectList(values)} FROM repeat(true, ${count})`;
  });
  return unionAll(parts);
}
