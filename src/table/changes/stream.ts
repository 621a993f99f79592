import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { RowKind } from '../../types/datum.ts';
import { requireSupport } from '../options/support.ts';
import { allFields, withKind } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { commitChanges } from './commit-changes.ts';
import { Cursor } from './cursor.ts';
import { bucketsAtStart, startOf } from './start.ts';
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
    yield step(start.rowsOf, async (work, current) =>
      withKind(await rowsOfBuckets(work, current, await bucketsAtStart(current, start, stored)), RowKind.insert),
    );
  } else await cursor.moveTo(start.next);
  await cursor.save();

  while (cursor.next <= lastId) {
    lifetime.signal.throwIfAborted();
    const snapshot = await cursor.due();
    if (snapshot === 'end') return;
    if (!snapshot) {
      // An abort is reported by the next round.
      await cursor.idle(lifetime.signal);
      continue;
    }
    yield step(snapshot, (work, current) => (stored ? storedChanges : commitChanges)(work, current, snapshot));
    await cursor.moveAfter(snapshot);
    await cursor.save();
  }
}
