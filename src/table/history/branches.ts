import { isDeepStrictEqual } from 'node:util';
import { encodeSnapshot, encodeTag, type Snapshot, sameSnapshot } from '../../format/snapshot.ts';
import { copiesOf } from '../../storage/file-store.ts';
import { invalid, LochanError } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import { chainOptions } from '../chain/options.ts';
import { listBranches } from '../log/branches.ts';
import { isInLog } from '../log/live-state.ts';
import { branchFolder, childPath, MAIN_BRANCH } from '../log/paths.ts';
import { findTag, getTag, listTags, tagPath } from '../log/tags.ts';
import { scanOptions } from '../scan/options.ts';
import { findTable, openTable, type Table } from '../table.ts';
import { checkName } from './names.ts';
import { reclaim, surveyReleased } from './reclaim.ts';
import { rewind, withoutLostChangelog } from './rollback.ts';

const locationOf = ({ path, name }: Table, branch: string): Parameters<typeof openTable>[1] => ({ path, name, branch });

/** The branch starts with the table's schemas and no rows, or as the table was at a tag. */
export async function createBranch(table: Table, name: string, tagName?: string): Promise<void> {
  checkName('branch', name);
  if (name === MAIN_BRANCH) throw invalid(`'${MAIN_BRANCH}' is the table's own branch; choose another name`);
  if (/^\d+$/.test(name)) throw invalid(`a branch's name cannot be a number like '${name}'`);
  if ((await listBranches(table)).includes(name)) throw invalid(`table ${table.name} already has a branch '${name}'`);

  const { authority } = table.context;
  if (authority) return authority.createBranch(table, name, tagName);
  const files = new Map<string, Uint8Array>();
  const tag = tagName === undefined ? undefined : { name: tagName, ...(await getTag(table, tagName)) };
  if (tag) {
    files.set(childPath('tag', `tag-${tag.name}`), encodeTag(tag));
    files.set(`snapshot/snapshot-${tag.snapshot.id}`, encodeSnapshot(await withoutLostChangelog(table, tag.snapshot)));
  }
  for (const id of await table.schemas.ids()) {
    if (id <= (tag?.snapshot.schemaId ?? id))
      files.set(`schema/schema-${id}`, await contentOf(table, table.schemas.path(id)));
  }
  await placeBranch(table, branchFolder(table.path, name), files);
  // Whoever deleted the tag may have looked for branches before this one appeared.
  if (tag && !sameSnapshot((await findTag(table, tag.name))?.snapshot, tag.snapshot)) {
    await deleteBranches(table, [name]);
    throw new LochanError('conflict', `tag '${tag.name}' of table ${table.name} changed while it was being branched`);
  }
}

/** The branch appears whole or not at all: by a rename or, on an object store, with its schemas, which come last. */
async function placeBranch(table: Table, folder: string, files: ReadonlyMap<string, Uint8Array>): Promise<void> {
  const { store, environment } = table.context;
  if (copiesOf(store)) {
    const inOrder = [...files].reverse().sort(([left], [right]) => Number(isSchema(left)) - Number(isSchema(right)));
    for (const [path, bytes] of inOrder) {
      if ((await store.createIfAbsent(`${folder}/${path}`, bytes)) !== 'taken') continue;
      throw new LochanError('conflict', `another writer is making the same branch of table ${table.name}`);
    }
    return;
  }
  const draft = `${table.path}/branch/.${environment.uuid()}.tmp`;
  try {
    await store.write(Array.from(files, ([path, bytes]) => ({ path: `${draft}/${path}`, bytes })));
    await store.move(draft, folder);
  } finally {
    await store.deleteTree(draft);
  }
}

const isSchema = (path: string): boolean => path.startsWith('schema/');

/** Also deletes the files that only these branches need. */
export async function deleteBranches(table: Table, names: readonly string[]): Promise<void> {
  const main = await openTable(table.context, locationOf(table, MAIN_BRANCH));
  for (const name of names) {
    await checkExists(table, name);
    const naming = [scanOptions.fallbackBranch, chainOptions.snapshotBranch, chainOptions.deltaBranch].find((option) =>
      [table, main].some(({ options }) => option.read(options) === name),
    );
    if (naming) throw invalid(`table ${table.name} falls back to branch '${name}'; reset '${naming.key}' first`);
  }
  const { store, environment, authority } = table.context;
  if (authority) {
    for (const name of new Set(names)) await authority.deleteBranch(table, name);
    return;
  }
  const released = await surveyReleased(table, async (survey) => {
    for (const name of names) {
      const branch = await findTable(table.context, locationOf(table, name));
      if (branch) await survey.addBranch(branch);
    }
  });
  for (const name of new Set(names)) {
    const folder = branchFolder(table.path, name);
    const discarded = copiesOf(store) ? folder : `${table.path}/branch/.${environment.uuid()}.tmp`;
    await (discarded === folder ? store.deleteTree(`${folder}/schema`) : store.move(folder, discarded));
    await store.deleteTree(discarded);
  }
  await reclaim(main, released);
}

/** Replaces the table's snapshots, schemas and tags, from the branch's first snapshot on, with the branch's. */
export async function fastForward(table: Table, name: string): Promise<void> {
  if (name === MAIN_BRANCH || name === table.branch) {
    throw invalid(`table ${table.name} cannot be fast-forwarded to '${name}'; name another of its branches`);
  }
  await checkExists(table, name);
  const branch = await openTable(table.context, locationOf(table, name));
  const [first, last] = [await branch.snapshots.earliest(), await branch.snapshots.latest()];
  if (!first || !last) throw invalid(`branch '${name}' of table ${table.name} has no snapshot to fast-forward to`);
  const snapshots = await branch.snapshots.range(first.id, last.id);
  await checkOlderTags(table, branch, first);

  const { store, authority } = table.context;
  if (authority) return authority.fastForward(table, name);
  const released = await surveyReleased(table, (survey) => survey.addBranch(table));
  for (const { name: tagName, tag } of await listTags(table)) {
    if (tag.snapshot.id >= first.id) await store.delete(tagPath(table, tagName));
  }
  const fork = await lastShared(table, snapshots);
  const schemaIds = await branch.schemas.ids();
  const copySchemas = async (): Promise<void> => {
    for (const id of schemaIds)
      await store.replace(table.schemas.path(id), await contentOf(table, branch.schemas.path(id)));
  };
  // Each snapshot that a reader can meet has its schema: a foreign one needs it before, a shared one has it already.
  if (!fork) await copySchemas();
  await rewind(table, fork ?? first);
  if (fork) await copySchemas();
  for (const id of (await table.schemas.ids()).reverse()) {
    if (!schemaIds.includes(id)) await store.delete(table.schemas.path(id));
  }
  for (const snapshot of snapshots) if (snapshot.id > (fork ?? first).id) await append(table, snapshot, name);
  await table.snapshots.writeHint('LATEST', last.id);
  for (const { name: tagName, tag } of await listTags(branch))
    await store.replace(tagPath(table, tagName), encodeTag(tag));
  await reclaim(table, released);
}

async function checkExists(table: Table, name: string): Promise<void> {
  const names = await listBranches(table);
  if (!names.includes(name)) throw invalid(`table ${table.name} has no branch '${name}'${didYouMean(name, names)}`);
}

/** Tags from before the branch's first snapshot stay, so their schemas must mean the same in the branch. */
async function checkOlderTags(table: Table, branch: Table, first: Snapshot): Promise<void> {
  for (const { name, tag } of await listTags(table)) {
    const { snapshot } = tag;
    if (snapshot.id >= first.id) continue;
    const [ours, theirs] = [await table.schemas.get(snapshot.schemaId), await branch.schemas.find(snapshot.schemaId)];
    if (!isDeepStrictEqual(ours, theirs)) {
      throw invalid(
        `tag '${name}' of table ${table.name} has a schema that branch '${branch.branch}' lacks; delete it first`,
      );
    }
  }
}

async function lastShared(table: Table, snapshots: readonly Snapshot[]): Promise<Snapshot | undefined> {
  for (const snapshot of [...snapshots].reverse()) {
    if (await isInLog(table, snapshot)) return snapshot;
  }
  return undefined;
}

async function append(table: Table, snapshot: Snapshot, branch: string): Promise<void> {
  await table.context.store.createIfAbsent(table.snapshots.path(snapshot.id), encodeSnapshot(snapshot));
  if (await isInLog(table, snapshot)) return;
  const remedy = `stop its writers and fast-forward to '${branch}' again`;
  throw new LochanError('conflict', `table ${table.name} was written to while it was fast-forwarded; ${remedy}`);
}

async function contentOf(table: Table, path: string): Promise<Uint8Array> {
  const bytes = await table.context.store.read(path);
  if (!bytes) throw new LochanError('conflict', `${path} was deleted while it was being copied; try again`);
  return bytes;
}
