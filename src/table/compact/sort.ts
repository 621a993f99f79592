// Sort compaction: rewrites partitions with their rows clustered.

import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { ALWAYS, type Predicate } from '../../expr/predicate.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid, LochanError } from '../../types/errors.ts';
import type { Clustering } from '../clustering/options.ts';
import { sortKeys } from '../clustering/sort-keys.ts';
import { liveBuckets } from '../log/live-files.ts';
import { requireSupport } from '../options/support.ts';
import { allFields, columnList, groupField, type PlacedFile, rowCountOf, withKind } from '../scan/records.ts';
import { inWriteOrder, scanBuckets } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import { splitsColumns } from '../tracking/options.ts';
import { writeOptions } from '../write/options.ts';
import { commitWrite } from '../write/write.ts';
import { rewriteAppendFiles } from './append-table.ts';
import { compactOnRequest } from './compact.ts';
import { type Reviser, reviseBuckets } from './compact-buckets.ts';

export function sortTable(work: Work, table: Table, clustering: Clustering, partitions: Predicate): Promise<void> {
  if (splitsColumns(table))
    throw invalid(
      `table ${table.name} has data evolution, so its rows stay in the order of their ids and cannot be sorted`,
    );
  if (table.bucketMode === 'dynamic') return sortDynamicBuckets(work, table, clustering, partitions);
  if (table.bucketMode === 'unaware') {
    return compactOnRequest(table, () => reviseBuckets(work, table, partitions, sorter(table, clustering)));
  }
  const reason = table.bucketMode === 'fixed' ? 'has a fixed number of buckets' : 'lets keys change their partition';
  throw invalid(
    `table ${table.name} ${reason}, so it cannot be sorted; call compact without order_strategy and order_by`,
  );
}

/** Replaces only the files that it has read, so rows that are appended meanwhile stay as they are. */
function sorter(opened: Table, clustering: Clustering): Reviser {
  let readBefore = new Set<string>();
  const stateOf = ({ file, deleted }: PlacedFile): string => `${file.name} ${deleted?.length ?? 0}`;
  // Writers keep merging some files and deleting from others. A sort that needed those might never get its turn.
  const settled = (files: readonly PlacedFile[]): readonly PlacedFile[] => {
    const unchanged = files.filter((placed) => readBefore.has(stateOf(placed)));
    return 2 * rowCountOf(unchanged) > rowCountOf(files) ? unchanged : files;
  };
  return {
    isDue: (_, bucket) => bucket.files.length > 0,
    async revise(draft, revisions) {
      const rewrites = revisions.map((revision) => ({ revision, files: inWriteOrder(settled(revision.before)) }));
      readBefore = new Set(rewrites.flatMap(({ files }) => files.map(stateOf)));
      await rewriteAppendFiles(draft, rewrites, followColumns(clustering, opened, draft.table));
      return [];
    },
  };
}

/** A sort that starts again may find the table altered. */
function followColumns({ strategy, columns }: Clustering, opened: Table, current: Table): Clustering {
  const positions = columns.map((position) => current.fields.findIndex(({ id }) => id === opened.fields[position]!.id));
  if (!positions.includes(-1)) return { strategy, columns: positions };
  throw new LochanError('conflict', `a column by which table ${opened.name} was being sorted has been dropped`);
}

/**
 * Files are in key order here. But new keys fill one bucket after another, so written again in the clustering's order
 * they make each bucket a cluster. The commit conflicts with any write since the rows were read.
 */
async function sortDynamicBuckets(
  work: Work,
  stored: Table,
  clustering: Clustering,
  partitions: Predicate,
): Promise<void> {
  requireSupport(stored, 'read');
  const table = stored.withOptions({ [writeOptions.dynamicOverwrite.key]: 'false' });
  const fields = allFields(table);
  await commitWrite(work, table, async (_, base) => {
    const live = await liveBuckets(table, base, partitions);
    const rows = await work.stage(await scanBuckets(work, table, live, { columns: fields, filter: ALWAYS }));
    const records = `SELECT *, 0 AS ${column(groupField(table))}, rowid AS seq FROM ${rows.table}`;
    const keys = await sortKeys(work, table, clustering, records, [rows.rowCount]);
    const sorted = `SELECT ${columnList(fields)} FROM (${records}) ORDER BY ${keys.join(', ')}`;
    return { changes: withKind(sorted, RowKind.insert), overwrite: partitions, read: partitions };
  });
}
