// Whether a sink holds nothing but a copy of one table, so that a new copy may take its place unasked.

import type { CapturedTable } from '../connectors/capture.ts';
import type { JobContext } from '../sql/streams.ts';
import { commitUserOf } from '../table/commit/commit.ts';
import type { Table } from '../table/table.ts';
import type { Link } from './ledger.ts';
import { columnFor, keepsLastState } from './rows/convert.ts';
import { destinationOf, type Sync } from './sync.ts';
import { shapeOf } from './transform/compile.ts';

/** How far back to look for another writer. */
const RECENT_SNAPSHOTS = 100;

export async function isMirror(
  job: JobContext,
  sync: Sync,
  source: CapturedTable,
  { sink, feed }: Link,
  table: Table | undefined,
): Promise<boolean> {
  if (!table || !keepsLastState(table) || sink.feeds.length > 1 || sink.keepsRemoved || sink.shared) return false;
  const { transform } = destinationOf(sync, source, sink)!;
  // A copied row has no time of change.
  if (transform && (transform.softDelete || sync.metadata.includes('op_ts'))) return false;
  const shape = await shapeOf(job.lifetime, sync, source, transform);
  if (shape.readsKind || shape.conditionVaries || shape.columns.some(({ varies }) => varies)) return false;
  if (!table.fields.every(({ name }) => columnFor({ shape, aliases: feed.aliases }, name))) return false;
  return !(await hasOtherWriter(table, sync.commitUser ?? commitUserOf(table.withOptions(sync.writeOptions), job.id)));
}

async function hasOtherWriter({ snapshots }: Table, user: string): Promise<boolean> {
  let snapshot = await snapshots.latest();
  for (let seen = 0; snapshot && seen < RECENT_SNAPSHOTS; seen++) {
    if (snapshot.commitKind === 'APPEND' && snapshot.commitUser !== user) return true;
    snapshot = await snapshots.find(snapshot.id - 1);
  }
  return false;
}
