import { literal, selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import type { Partition } from '../log/partition.ts';
import type { Table } from '../table.ts';
import { hiddenCount, maskOf } from './masks.ts';
import { groupedEngine } from './merged.ts';
import { type Section, unionAll } from './records.ts';
import { onlyReplaces, Replacing } from './replaced.ts';

/** Each takes a query of its own. */
const MAX_PARTITIONS = 32;

/**
 * The rows of a scan that has only partition columns and combines no records, made from counts without decoding a value.
 * Undefined for any other scan. The files must hold no retraction.
 */
export async function countedRows(
  work: Work,
  table: Table,
  sections: readonly Section[],
  columns: readonly number[],
): Promise<string | undefined> {
  const indexes = columns.map((position) => table.partitionKey.indexOf(position));
  if (indexes.includes(-1) || sections.length === 0) return undefined;
  const shared = sections.filter(({ length }) => length > 1);
  // The keys of remote files may not fit on the disk all at once.
  if (shared.length > 0 && table.context.store.remote) return undefined;
  const picksLast = shared.length > 0 && groupedEngine(table).picks === 'last';
  if (!shared.every((section) => onlyReplaces(table, section, picksLast))) return undefined;
  const files = shared.length === 0 ? sections.flat() : await new Replacing(work, table, sections).masked();
  const runs: { partition: Pick<Partition, 'values'>; count: number }[] = [];
  for (const { bucket, file, deleted, hidden } of files) {
    const { partition } = bucket.link ?? bucket;
    const last = runs.at(-1);
    if (!last || (columns.length > 0 && last.partition !== partition)) runs.push({ partition, count: 0 });
    runs.at(-1)!.count +=
      file.rowCount - (hidden ? hiddenCount(maskOf(file.rowCount, deleted, hidden)!) : (deleted?.length ?? 0));
  }
  if (runs.length > MAX_PARTITIONS) return undefined;
  const types = table.typesOf(columns);
  const parts = runs.map(({ partition, count }) => {
    const values = indexes.map((index, i) => literal(partition.values[index]!, types[i]!));
    return `SELECT ${selectList(values)} FROM repeat(true, ${count})`;
  });
  return unionAll(parts);
}
