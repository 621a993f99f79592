import { type Snapshot, sameSnapshot } from '../../format/snapshot.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import type { Table } from '../table.ts';
import { storeCache } from './caches.ts';

/** A racing Java writer can still replace one of the newest. */
const UNSETTLED = 16;

const listed = storeCache<ReadonlyMap<number, Snapshot>>(30_000, ({ size }) => size);

/** The snapshots whose ids are wanted, rising. Those that an earlier call read are not read again. */
export async function listSnapshots(table: Table, wants: (id: number) => boolean): Promise<Snapshot[]> {
  const { snapshots, context, paths } = table;
  const ids = await snapshots.ids();
  const earlier = listed(table).get(paths.branchFolder) ?? new Map<number, Snapshot>();
  const settled = ids.slice(0, -UNSETTLED).filter((id) => earlier.has(id));
  // A rollback removes the newest snapshots, so one that is as it was vouches for all before it.
  const witness = settled.at(-1);
  const holds = witness !== undefined && sameSnapshot(await snapshots.find(witness), earlier.get(witness));
  const known = new Map(holds ? settled.map((id) => [id, earlier.get(id)!]) : []);
  const wanted = ids.filter(wants);
  const unread = wanted.filter((id) => !known.has(id));
  for (const snapshot of await overlapped(context.store, unread, (id) => snapshots.find(id)))
    if (snapshot) known.set(snapshot.id, snapshot);
  const firstUnsettled = ids.at(-UNSETTLED) ?? 0;
  listed(table).set(paths.branchFolder, new Map([...known].filter(([id]) => id < firstUnsettled)));
  return wanted.flatMap((id) => known.get(id) ?? []);
}
