// Whether a row that only the sink has must be one that the source has lost behind its log.
import type { JobContext } from '../../sql/streams.ts';
import { commitUserOf } from '../../table/commit/commit.ts';
import type { Table } from '../../table/table.ts';
import type { SinkEntry } from '../ledger.ts';
import { labelOf, type Sync } from '../sync.ts';

/** How the `commit_user` of a repair starts. It writes only the source's rows, so it is no other writer. */
export const REPAIRER = 'lochan-repair';

/** Where else such rows may be from, if anywhere. */
export async function otherOrigin(
  job: JobContext,
  sync: Sync,
  sink: SinkEntry,
  table: Table,
): Promise<string | undefined> {
  const gone = sink.feeds.find(({ ended }) => ended);
  if (gone) return `${labelOf(gone)}, which was ${gone.ended}`;
  if (sink.keepsRemoved) return 'before a TRUNCATE or a DROP that was not applied';
  if (sink.shared) return "before the job's first start";
  const user = sync.commitUser ?? commitUserOf(table.withOptions(sync.writeOptions), job.id);
  let snapshot = await table.snapshots.latest();
  for (; snapshot && snapshot.id > (sink.soleAt ?? 0); snapshot = await table.snapshots.find(snapshot.id - 1)) {
    const { commitKind, commitUser } = snapshot;
    if (commitKind === 'APPEND' && commitUser !== user && !commitUser.startsWith(REPAIRER)) return 'another writer';
  }
  return undefined;
}

/** With the step that is being made, the sink holds no rows but its source's. */
export async function claim(sink: SinkEntry, table: Table): Promise<void> {
  sink.keepsRemoved = sink.shared = undefined;
  sink.soleAt = (await table.snapshots.latest())?.id;
}
