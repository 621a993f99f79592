import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { RowKind } from '../../types/datum.ts';
import { changelogOptions, hidesLevel0, topLevel } from '../compact/options.ts';
import { hasReached } from '../history/snapshot-search.ts';
import { liveBuckets } from '../log/live-files.ts';
import { requireSupport } from '../options/support.ts';
import { allFields, withKind } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { Cursor } from './cursor.ts';
import { changeOptions } from './options.ts';
import { commitChanges } from './row-changes.ts';
import { type Start, startOf } from './start.ts';
import { rowsOfBuckets, storedChanges } from './stored.ts';

export interface StreamRequest {
  /** The records that Paimon stored for its own streams, instead of the true changes of the rows. */
  readonly stored: boolean;
  /** Waits for new snapshots, instead of ending with the one that was the newest at the start. */
  readonly follow: boolean;
}

export interface StreamStep {
  readonly snapshot: Snapshot;
  /** With the columns that the changes have. A stream takes on a newer schema with its first snapshot. */
  readonly table: Table;
  /** Undefined if the snapshot changed nothing. */
  changes(work: Work): Promise<Relation | undefined>;
}

/** An idle consumer is saved again at this pace, so that it does not expire. */
const HEARTBEAT_MILLIS = 60_000;

/**
 * The table's snapshots, from where its options say. Asking for the next step acknowledges the last one, and only
 * then is a consumer moved. The stream lasts no longer than `lifetime`.
 */
export async function* streamOf(
  lifetime: Work,
  opened: Table,
  { stored, follow }: StreamRequest,
): AsyncGenerator<StreamStep> {
  requireSupport(opened, 'stream');
  const { environment } = opened.context;
  const lastWatermark = changeOptions.lastWatermark.read(opened.options);
  const isPastEnd = (snapshot: Snapshot | undefined): boolean =>
    snapshot !== undefined && lastWatermark !== undefined && hasReached(snapshot, lastWatermark + 1n);
  const start = await startOf(opened);
  const lastId = follow ? Number.POSITIVE_INFINITY : ((await opened.snapshots.latest())?.id ?? 0);
  const cursor = new Cursor(opened, stored);
  lifetime.defer(() => cursor.release());
  let table = opened;
  const step = async (
    snapshot: Snapshot,
    read: (work: Work, table: Table) => Promise<string | undefined>,
  ): Promise<StreamStep> => {
    if (snapshot.schemaId > table.schema.id) table = table.withSchema(await table.schemas.get(snapshot.schemaId));
    const current = table;
    return {
      snapshot,
      table: current,
      async changes(work) {
        const sql = await read(work, current);
        return sql === undefined ? undefined : { sql, types: current.typesOf(allFields(current)), changes: true };
      },
    };
  };

  if ('rowsOf' in start) {
    await cursor.moveAfter(start.rowsOf);
    yield step(start.rowsOf, (work, current) => allRows(work, current, start, stored));
  } else await cursor.moveTo(start.next);
  await cursor.save();

  while (cursor.next <= lastId && !isPastEnd(cursor.previous)) {
    lifetime.signal.throwIfAborted();
    const snapshot = await cursor.peek();
    if (isPastEnd(snapshot)) return;
    const delay = changeOptions.delay.read(table.options);
    if (!snapshot || (delay > 0 && snapshot.timeMillis + delay > environment.now())) {
      if (environment.now() - cursor.savedAt > HEARTBEAT_MILLIS) await cursor.save();
      // An abort is reported by the next round.
      await environment.sleep(changeOptions.pollInterval.read(table.options), lifetime.signal).catch(() => undefined);
      continue;
    }
    yield step(snapshot, (work, current) => (stored ? storedChanges : commitChanges)(work, current, snapshot));
    await cursor.moveAfter(snapshot);
    await cursor.save();
  }
}

/** A snapshot's rows as +I, without those whose changes the stream has yet to give. */
async function allRows(
  work: Work,
  table: Table,
  { rowsOf, filesCreatedSince }: Extract<Start, { rowsOf: Snapshot }>,
  stored: boolean,
): Promise<string> {
  const producer = changelogOptions.producer.read(table.options);
  const storedLevel = producer === 'full-compaction' ? topLevel(table.options) : Number(producer === 'lookup');
  const lowestLevel = table.primaryKey.length === 0 ? 0 : stored ? storedLevel : Number(hidesLevel0(table.options));
  const buckets = (await liveBuckets(table, rowsOf)).map((bucket) => ({
    ...bucket,
    files: bucket.files.filter(
      (file) => file.level >= lowestLevel && (file.creationTime ?? 0) >= (filesCreatedSince ?? 0),
    ),
  }));
  return withKind(await rowsOfBuckets(work, table, buckets), RowKind.insert);
}
