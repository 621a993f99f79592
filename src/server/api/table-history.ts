import pLimit from 'p-limit';
import type { Snapshot } from '../../format/snapshot.ts';
import { otherBranches } from '../../table/log/branches.ts';
import { listTags } from '../../table/log/tags.ts';
import type { Table } from '../../table/table.ts';
import type { BranchSummary, SnapshotSummary, TableHistory } from './types.ts';

const READS_AT_ONCE = 16;

function summaryOf(snapshot: Snapshot): SnapshotSummary {
  const { id, schemaId, commitKind: kind, timeMillis: time } = snapshot;
  return { id, schemaId, kind, time, totalRecords: snapshot.totalRecordCount, deltaRecords: snapshot.deltaRecordCount };
}

async function endsOf({ branch, snapshots }: Table): Promise<BranchSummary> {
  const [earliest, latest] = await Promise.all([snapshots.earliest(), snapshots.latest()]);
  return { name: branch, earliest: earliest && summaryOf(earliest), latest: latest && summaryOf(latest) };
}

/** It reads `limit` snapshots, however long the history is. */
export async function tableHistory(
  table: Table,
  limit: number,
  before = Number.POSITIVE_INFINITY,
): Promise<TableHistory> {
  const [{ earliest, latest }, tags, branches] = await Promise.all([
    endsOf(table),
    listTags(table),
    otherBranches(table),
  ]);
  const first = earliest?.id ?? 1;
  const newest = Math.min(latest?.id ?? 0, before - 1);
  const oldest = Math.max(first, newest - limit + 1);
  const ids = Array.from({ length: Math.max(0, newest - oldest + 1) }, (_, i) => newest - i);
  const reads = pLimit(READS_AT_ONCE);
  const found = await Promise.all(ids.map((id) => reads(() => table.snapshots.find(id))));
  return {
    // One may have expired meanwhile.
    snapshots: found.flatMap((snapshot) => (snapshot ? summaryOf(snapshot) : [])),
    before: oldest > first ? oldest : undefined,
    tags: tags.map(({ name, tag }) => ({ name, snapshot: summaryOf(tag.snapshot) })),
    branches: await Promise.all(branches.map((branch) => reads(endsOf, branch))),
  };
}
