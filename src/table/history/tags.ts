import { encodeTag, type Snapshot, sameSnapshot, type Tag } from '../../format/snapshot.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import { invalid } from '../../types/errors.ts';
import { option, optionTypes } from '../../types/options.ts';
import { isInLog } from '../log/live-state.ts';
import { findTag, getTag, listTags, tagPath } from '../log/tags.ts';
import type { Table } from '../table.ts';
import { checkName } from './names.ts';
import { type FileSurvey, reclaim, surveyReleased } from './reclaim.ts';
import { snapshotsAround } from './snapshot-search.ts';
import { wallClockAt } from './wall-clock.ts';

export const tagOptions = {
  timeRetained: option(optionTypes.duration, {
    key: 'tag.default-time-retained',
    description: 'How long a new tag lasts unless it is given a time of its own. By default tags stay.',
  }),
  expiresByTime: option(optionTypes.boolean, {
    key: 'tag.time-expire-enabled',
    default: 'true',
    description: 'Commits delete the tags whose time is up. Otherwise only `sys.expire_tags` does.',
  }),
};

/** The snapshot with this id, from the history or from a tag that has outlived it; without an id, the newest. */
export async function reachableSnapshot(table: Table, id: number | undefined): Promise<Snapshot> {
  if (id === undefined) {
    const latest = await table.snapshots.latest();
    if (!latest) throw invalid(`table ${table.name} has no snapshot yet; write to it first`);
    return latest;
  }
  return (
    (await table.snapshots.find(id)) ??
    (await listTags(table)).find(({ tag }) => tag.snapshot.id === id)?.tag.snapshot ??
    table.snapshots.get(id)
  );
}

/** The first snapshot, tagged ones included, that passes a test which stays true once it is true. */
export async function firstReachable(
  table: Table,
  passes: (snapshot: Snapshot) => boolean,
): Promise<Snapshot | undefined> {
  const { from } = await snapshotsAround(table, passes);
  const tagged = (await listTags(table)).find(({ tag }) => passes(tag.snapshot))?.tag.snapshot;
  return tagged && (!from || tagged.id < from.id) ? tagged : from;
}

export async function createTag(table: Table, name: string, snapshot: Snapshot, timeRetained?: number): Promise<void> {
  if (!(await createTagIfAbsent(table, name, snapshot, timeRetained))) throw tagExists(table, name);
}

/** False if the name is taken. */
export async function createTagIfAbsent(
  table: Table,
  name: string,
  snapshot: Snapshot,
  timeRetained = tagOptions.timeRetained.read(table.options),
): Promise<boolean> {
  if (!(await publishTag(table, name, newTag(table, snapshot, timeRetained)))) return false;
  await confirmFiles(table, name, snapshot, undefined);
  return true;
}

export async function replaceTag(table: Table, name: string, snapshot: Snapshot, timeRetained?: number): Promise<void> {
  const old = await getTag(table, name);
  const released = await filesHeldBy(table, [name]);
  await table.context.store.replace(tagPath(table, name), encodeTag(newTag(table, snapshot, timeRetained)));
  await confirmFiles(table, name, snapshot, old);
  await reclaim(table, released);
}

export async function renameTag(table: Table, name: string, newName: string): Promise<void> {
  if (!(await publishTag(table, newName, await getTag(table, name)))) throw tagExists(table, newName);
  await table.context.store.delete(tagPath(table, name));
}

/** Also deletes the files that only these tags kept. Names that are no tag are ignored. */
export async function deleteTags(table: Table, names: readonly string[]): Promise<void> {
  const paths = names.map((name) => tagPath(table, name));
  const released = await filesHeldBy(table, names);
  const { store } = table.context;
  await overlapped(store, paths, (path) => store.delete(path));
  await reclaim(table, released);
}

function newTag(table: Table, snapshot: Snapshot, timeRetained: number | undefined): Tag {
  const createTime = timeRetained === undefined ? undefined : wallClockAt(table.context.environment.now());
  return { snapshot, createTime, timeRetained };
}

async function publishTag(table: Table, name: string, tag: Tag): Promise<boolean> {
  checkName('tag', name);
  const creation = await table.context.store.createIfAbsent(tagPath(table, name), encodeTag(tag));
  if (creation !== 'unknown') return creation === 'created';
  return sameSnapshot((await findTag(table, name))?.snapshot, tag.snapshot);
}

const tagExists = (table: Table, name: string): Error =>
  invalid(`table ${table.name} already has a tag '${name}'; sys.replace_tag moves a tag`);

/** Expiry may have taken the snapshot before it could see the tag. Then the tag goes back to what it was. */
async function confirmFiles(table: Table, name: string, snapshot: Snapshot, before: Tag | undefined): Promise<void> {
  if (await isInLog(table, snapshot)) return;
  const holders = (await listTags(table)).map((other) => (other.name === name ? before : other.tag));
  if (holders.some((tag) => sameSnapshot(tag?.snapshot, snapshot))) return;
  const { store } = table.context;
  await (before ? store.replace(tagPath(table, name), encodeTag(before)) : store.delete(tagPath(table, name)));
  throw invalid(`snapshot ${snapshot.id} of table ${table.name} expired while it was being tagged; tag a newer one`);
}

/** The files of a snapshot that has yet to expire are left to expiry. */
function filesHeldBy(table: Table, names: readonly string[]): Promise<FileSurvey> {
  return surveyReleased(table, async (survey) => {
    for (const name of names) {
      const tag = await findTag(table, name);
      if (tag && !(await isInLog(table, tag.snapshot))) await survey.addSnapshot(table, tag.snapshot);
    }
  });
}
