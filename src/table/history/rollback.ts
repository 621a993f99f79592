import { encodeSnapshot, type Snapshot } from '../../format/snapshot.ts';
import { isInLog } from '../log/live-state.ts';
import { listTags, tagPath } from '../log/tags.ts';
import type { Table } from '../table.ts';
import { keptChangelogs, reclaim, surveyReleased } from './reclaim.ts';

/** Makes `target` the newest snapshot, and deletes the later snapshots and tags and the files that only they need. */
export async function rollbackTo(table: Table, target: Snapshot): Promise<void> {
  if (table.context.authority) return table.context.authority.rollBack(table, target);
  const released = await surveyReleased(table, (survey) => survey.addBranch(table, target.id + 1));
  await rewind(table, target);
  await reclaim(table, released);
}

/**
 * Deletes all that is later than `target`, and restores that snapshot if it is not in the history.
 *
 * A LATEST hint that is too high breaks the table for Java, so it is lowered first. Snapshots then go from the newest
 * down, and after a crash the table is at some snapshot between the two, from where the call can be repeated.
 */
export async function rewind(table: Table, target: Snapshot): Promise<void> {
  const { snapshots } = table;
  const { store } = table.context;
  for (const { name, tag } of await listTags(table)) {
    if (tag.snapshot.id > target.id) await store.delete(tagPath(table, name));
  }
  const changelogs = (await keptChangelogs(table)).filter(({ id }) => id > target.id);
  if (changelogs.length > 0) await store.delete(`${table.paths.branchFolder}/changelog/LATEST`);
  for (const { path } of changelogs.reverse()) await store.delete(path);

  const idsFrom = async (first: number): Promise<number[]> => (await snapshots.ids()).filter((id) => id >= first);
  const deleteDownwards = async (ids: number[]): Promise<void> => {
    for (const id of ids.reverse()) await store.delete(snapshots.path(id));
  };
  const isLogged = await isInLog(table, target);
  const [lowest = target.id, ...rest] = await idsFrom(target.id);
  if (await snapshots.exists(lowest)) await snapshots.writeHint('LATEST', lowest);
  await deleteDownwards(rest);
  if (!isLogged) await restore(table, target);
  // A restored snapshot leaves `lowest` behind, and a commit that raced with the deletes may be cut off by a gap.
  if (lowest !== target.id) await store.delete(snapshots.path(lowest));
  if (!(await snapshots.exists(target.id + 1))) await deleteDownwards(await idsFrom(target.id + 2));
}

/** Starts the history anew from a snapshot. Earlier ones go, since expiry takes a history to be one line of descent. */
async function restore(table: Table, snapshot: Snapshot): Promise<void> {
  const { snapshots } = table;
  const { store } = table.context;
  await store.replace(snapshots.path(snapshot.id), encodeSnapshot(await withoutLostChangelog(table, snapshot)));
  await snapshots.writeHint('LATEST', snapshot.id);
  for (const id of await snapshots.ids()) if (id < snapshot.id) await store.delete(snapshots.path(id));
  await snapshots.writeHint('EARLIEST', snapshot.id);
}

/** A tag keeps a snapshot's rows from expiry, but not its changelog. */
export async function withoutLostChangelog(table: Table, snapshot: Snapshot): Promise<Snapshot> {
  const list = snapshot.changelogManifestList;
  if (list === undefined || (await table.context.store.status(table.paths.manifest(list)))) return snapshot;
  return {
    ...snapshot,
    changelogManifestList: undefined,
    changelogManifestListSize: undefined,
    changelogRecordCount: 0,
  };
}
