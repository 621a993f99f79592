import type { Snapshot } from '../../format/snapshot.ts';
import { rollbackTo } from '../../table/history/rollback.ts';
import { hasReached, snapshotsAround, watermarkOf } from '../../table/history/snapshot-search.ts';
import { reachableSnapshot } from '../../table/history/tags.ts';
import { snapshotAt } from '../../table/history/travel.ts';
import { getTag } from '../../table/log/tags.ts';
import type { Table } from '../../table/table.ts';
import { types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { long, number, optional, required, TABLE, text } from './parameters.ts';
import { type Procedure, procedure } from './procedure.ts';

const MOVED = ['previous_snapshot_id', 'current_snapshot_id'].map((name) => ({ name, type: types.bigint }));

async function rollBack(table: Table, target: Snapshot): Promise<Datum[][]> {
  const previous = await table.snapshots.latest();
  await rollbackTo(table, target);
  return [[previous ? BigInt(previous.id) : null, BigInt(target.id)]];
}

export const rollbackProcedures: readonly Procedure[] = [
  procedure({
    name: 'rollback_to',
    description: 'Deletes the snapshots and tags after a tag or a snapshot, and the files that only they need.',
    parameters: {
      table: TABLE,
      tag: optional(text, 'The tag to return to.'),
      snapshot_id: optional(number, 'The snapshot to return to, instead of a tag.'),
    },
    result: MOVED,
    async run({ table, tag, snapshot_id }) {
      if ((tag === undefined) === (snapshot_id === undefined))
        throw invalid('give sys.rollback_to either a tag or a snapshot_id');
      const target =
        tag === undefined ? await reachableSnapshot(table, snapshot_id) : (await getTag(table, tag)).snapshot;
      return rollBack(table, target);
    },
  }),
  procedure({
    name: 'rollback_to_timestamp',
    description: 'Rolls back to the snapshot that was the newest at a time.',
    parameters: { table: TABLE, timestamp: required(number, 'Milliseconds since 1970.') },
    result: MOVED,
    run: async ({ table, timestamp }) => rollBack(table, await snapshotAt(table, timestamp)),
  }),
  procedure({
    name: 'rollback_to_watermark',
    description: 'Rolls back to the last snapshot whose watermark is no higher than the given one.',
    parameters: { table: TABLE, watermark: required(long, 'Milliseconds since 1970.') },
    async run({ table, watermark }) {
      const { before } = await snapshotsAround(table, (snapshot) => hasReached(snapshot, watermark + 1n));
      if (!before || watermarkOf(before) === undefined) {
        throw invalid(`table ${table.name} has no snapshot with a watermark of ${watermark} or less`);
      }
      await rollbackTo(table, before);
      return [[`Success roll back to snapshot: ${before.id} .`]];
    },
  }),
];
