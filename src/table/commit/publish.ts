import { fileIdentity, type ManifestEntry } from '../../format/manifest.ts';
import { encodeSnapshot, type Snapshot, sameSnapshot } from '../../format/snapshot.ts';
import type { Creation } from '../../storage/file-store.ts';
import { LochanError, messageOf } from '../../types/errors.ts';
import { deltaEntries } from '../log/live-files.ts';
import { isInLog, withLiveFiles } from '../log/live-state.ts';
import { manifestsOf, readManifestList } from '../log/manifests.ts';
import { decodePartition } from '../log/partition.ts';
import { type Table, wasDropped } from '../table.ts';

/** The snapshot may be part of the table, so its files must stay. */
export class UncertainCommit extends LochanError {
  constructor(table: Table, id: number, cause: unknown) {
    const advice = `look at ${table.name}$snapshots before writing the same rows again`;
    super('unavailable', `snapshot ${id} may or may not be committed: ${messageOf(cause)}; ${advice}`, { cause });
  }
}

/**
 * Tries to make the snapshot the table's next. After `lost` nobody has seen it; after `displaced` it is not part of
 * the table either, but somebody may have read it.
 */
export async function publish(
  table: Table,
  parent: Snapshot | undefined,
  snapshot: Snapshot,
): Promise<'published' | 'lost' | 'displaced'> {
  const { store, metastore } = table.context;
  let failure: { cause: unknown } | undefined;
  const create = (): Promise<Creation> =>
    store.createIfAbsent(table.snapshots.path(snapshot.id), encodeSnapshot(snapshot)).catch((cause) => {
      failure = { cause };
      return 'unknown' as const;
    });
  const creation = await (metastore?.exclusively(table, create) ?? create());
  if (creation === 'taken') return 'lost';
  // The commit stands even if the hint cannot be written, and readers check what a hint says.
  const hint = (): Promise<unknown> => Promise.allSettled([table.snapshots.writeHint('LATEST', snapshot.id)]);
  const earlyHint = store.remote && creation === 'created' ? hint() : undefined;
  let isPublished: boolean;
  try {
    const [isGone, isNext] = await Promise.all([
      wasDropped(table),
      creation === 'created' && follows(table, parent),
      earlyHint,
    ]);
    if (store.remote && creation === 'unknown' && !failure) await requireDecided(table, snapshot);
    isPublished = isGone ? await withdraw(table, snapshot) : isNext || (await resolve(table, parent, snapshot));
  } catch (cause) {
    throw new UncertainCommit(table, snapshot.id, cause);
  }
  if (!isPublished && failure) throw failure.cause;
  // It is there, but the store did not confirm that it will last.
  if (failure) throw new UncertainCommit(table, snapshot.id, failure.cause);
  if (isPublished && !earlyHint) await hint();
  return isPublished ? 'published' : 'displaced';
}

/** A request that got no answer may yet arrive, for as long as nobody has taken its id. */
async function requireDecided({ snapshots }: Table, { id }: Snapshot): Promise<void> {
  if (((await snapshots.ids()).at(-1) ?? 0) < id) throw new Error('the store did not answer');
}

/** The table has gone meanwhile. A snapshot that is still here came too late, and would haunt the next of that name. */
async function withdraw(table: Table, snapshot: Snapshot): Promise<false> {
  // One with a successor came in time, and a rename has taken it along.
  if ((await table.snapshots.exists(snapshot.id + 1)) || !(await isInLog(table, snapshot))) {
    throw new Error('the table was dropped or renamed just then');
  }
  await table.context.store.delete(table.snapshots.path(snapshot.id));
  return false;
}

/** Expiry frees old ids, so winning one proves nothing unless its parent is still there. */
async function follows(table: Table, parent: Snapshot | undefined): Promise<boolean> {
  return parent ? isInLog(table, parent) : (await table.snapshots.ids()).length === 1;
}

/** Reads back whether the snapshot became part of the table, and takes it away if it stands apart from it. */
async function resolve(table: Table, parent: Snapshot | undefined, snapshot: Snapshot): Promise<boolean> {
  const { later, isHeir } = await successorOf(table, snapshot);
  const isThere = await isInLog(table, snapshot);
  const hasGap = later !== undefined && later.id > snapshot.id + 1;
  // Expiry goes oldest first, so it leaves no gap after a snapshot of the table, however alike a later one looks.
  if (isHeir && !(isThere && hasGap)) return true;
  if (!isThere) {
    if (hasGap) throw new Error('the snapshots around it have expired');
    return false;
  }
  if (!later && (await outlivedParent(table, parent))) return true;
  await table.context.store.delete(table.snapshots.path(snapshot.id));
  return false;
}

/** The oldest snapshot after ours, and whether it was built on ours. */
async function successorOf(table: Table, ours: Snapshot): Promise<{ later?: Snapshot; isHeir: boolean }> {
  for (;;) {
    const id = (await table.snapshots.ids()).find((candidate) => candidate > ours.id);
    if (id === undefined) return { isHeir: false };
    try {
      const later = await table.snapshots.get(id);
      return { later, isHeir: await inherits(table, later, ours) };
    } catch (error) {
      if (await table.snapshots.exists(id)) throw error;
    }
  }
}

/** For the newest snapshot: whether its parent is there or has expired, rather than been rolled back. */
async function outlivedParent(table: Table, parent: Snapshot | undefined): Promise<boolean> {
  if (!parent || (await isInLog(table, parent))) return true;
  return (await table.snapshots.ids())[0]! > parent.id;
}

/** Whether a later snapshot was built on ours. */
async function inherits(table: Table, later: Snapshot, ours: Snapshot): Promise<boolean> {
  const [manifest] = await readManifestList(table, ours, 'delta');
  // A commit that adds no file leaves no trace of its own, and the table may look the same after a rival's.
  const isUnrivalled = async (): Promise<boolean> => sameSnapshot((await table.snapshots.find(ours.id)) ?? ours, ours);
  if (!manifest) return later.id === ours.id + 1 && later.indexManifest === ours.indexManifest && isUnrivalled();
  if ((await manifestsOf(table, later)).some(({ name }) => name === manifest.name)) return true;

  // The manifests may have been merged, so look for the files.
  const entries = await deltaEntries(table, ours);
  const added = entries.filter(({ kind }) => kind === 'add');
  if (added.length === 0 && !(await isUnrivalled())) return false;
  const partitions = entries.map(({ partition }) => decodePartition(table, partition));
  const deletedSince = new Set((await deltaEntries(table, later)).map(({ file }) => fileIdentity(file)));
  return withLiveFiles(table, later, partitions, (files) => {
    const isLive = (entry: ManifestEntry): boolean => files.bucketOf(entry)?.has(entry.file) ?? false;
    if (added.length === 0) return !entries.some(isLive);
    return added.some((entry) => isLive(entry) || deletedSince.has(fileIdentity(entry.file)));
  });
}
