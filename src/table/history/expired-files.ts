// Which files go with expiring snapshots. The cost follows what those snapshots changed, not the table's size.

import type { EntryKind } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import { otherBranches } from '../log/branches.ts';
import { storeCache } from '../log/caches.ts';
import { deltaEntries } from '../log/live-files.ts';
import { indexChanges } from '../log/live-indexes.ts';
import { MissingMetadata } from '../log/manifests.ts';
import { idsBetween } from '../log/snapshot-log.ts';
import { listTags } from '../log/tags.ts';
import type { Table } from '../table.ts';
import {
  changelogFiles,
  entryFiles,
  indexFiles,
  indexPath,
  manifestFiles,
  preload,
  referencedFiles,
  walkSnapshots,
} from './references.ts';

/** The files that the snapshots of `chain` need, but not its last, which stays. */
export async function droppedFiles(table: Table, chain: readonly Snapshot[]): Promise<string[]> {
  const files = new Set<string>();
  const drop = (paths: readonly string[]): void => {
    for (const path of paths) files.add(path);
  };
  const spare = (paths: readonly string[]): void => {
    for (const path of paths) files.delete(path);
  };
  await overlapped(table.context.store, chain, (snapshot) => preload(table, snapshot));
  for (const [i, next] of chain.slice(1).entries()) {
    const snapshot = chain[i]!;
    const entries = await unlessGone(deltaEntries(table, next));
    const indexes = await unlessGone(indexChanges(table, snapshot, next));
    const pathsOf = (kind: EntryKind): string[] => [
      ...entries.flatMap((entry) => (entry.kind === kind ? entryFiles(table, entry) : [])),
      ...indexes.flatMap((entry) => (entry.kind === kind ? indexPath(table, entry) : [])),
    ];
    drop(pathsOf('delete'));
    // A file that moves up a level is deleted and added under one name.
    spare(pathsOf('add'));
    drop(await unlessGone(changelogFiles(table, snapshot)));
    drop(await unlessGone(manifestFiles(table, snapshot)));
  }
  spare(await manifestFiles(table, chain.at(-1)!));
  return [...files].filter((path) => table.paths.isOwn(path));
}

/** Those of the chain's files that no tag and no other branch keeps. */
export async function unheldFiles(
  table: Table,
  chain: readonly Snapshot[],
  files: readonly string[],
): Promise<string[]> {
  const find = (): Promise<ReadonlySet<string>[]> => heldElsewhere(table, chain[0]!.id, chain.at(-1)!.id);
  // A tag or a branch's snapshot may be going just now. If a second look fails too, it is damaged.
  const holdings = await find().catch((error) => (error instanceof MissingMetadata ? find() : Promise.reject(error)));
  return files.filter((path) => !holdings.some((held) => held.has(path)));
}

/** Java's expiry deletes files before their snapshots, and may have been interrupted. */
function unlessGone<T>(reading: Promise<T[]>): Promise<T[]> {
  return reading.catch((error) => (error instanceof MissingMetadata ? [] : Promise.reject(error)));
}

/** The sets of files that tags and other branches keep, as far as the snapshots from `first` to `end` share them. */
async function heldElsewhere(table: Table, first: number, end: number): Promise<ReadonlySet<string>[]> {
  const tagged = (await listTags(table)).map(({ tag }) => tag.snapshot).filter(({ id }) => id < end);
  // What an older tag shares with these snapshots, the last one before them holds too.
  const relevant = tagged.slice(
    Math.max(
      0,
      tagged.findLastIndex(({ id }) => id <= first),
    ),
  );
  const holdings: ReadonlySet<string>[] = [];
  for (const snapshot of relevant) holdings.push(await holdingOf(table, snapshot));
  for (const branch of await otherBranches(table)) {
    for (const { tag } of await listTags(branch)) holdings.push(await holdingOf(branch, tag.snapshot));
    holdings.push(await sharedByBranch(branch, end));
  }
  return holdings;
}

const holdings = storeCache<ReadonlySet<string>>(500_000, (paths) => paths.size);

async function remembered(table: Table, key: string, gather: () => Promise<Set<string>>): Promise<ReadonlySet<string>> {
  const known = holdings(table).get(key) ?? (await gather());
  holdings(table).set(key, known);
  return known;
}

function holdingOf(table: Table, snapshot: Snapshot): Promise<ReadonlySet<string>> {
  return remembered(table, table.paths.manifest(snapshot.deltaManifestList), () => referencedFiles(table, snapshot));
}

/** Branches number their common history alike, so no snapshot past `end` brought a file that one before it has. */
async function sharedByBranch(branch: Table, end: number): Promise<ReadonlySet<string>> {
  const [earliest, latest] = [await branch.snapshots.earliest(), await branch.snapshots.latest()];
  if (!earliest || !latest) return new Set();
  const last = Math.min(end, latest.id);
  if (last <= earliest.id) return holdingOf(branch, earliest);
  const key = `${branch.paths.branchFolder}/${earliest.deltaManifestList}/${latest.deltaManifestList}/${last}`;
  return remembered(branch, key, async () => {
    const paths = [[...(await holdingOf(branch, earliest))]];
    let id = earliest.id;
    for await (const snapshot of walkSnapshots(branch, idsBetween(earliest.id + 1, last))) {
      id++;
      if (!snapshot) throw new MissingMetadata(branch.snapshots.path(id));
      const added = (await deltaEntries(branch, snapshot)).filter(({ kind }) => kind === 'add');
      paths.push(added.flatMap((entry) => entryFiles(branch, entry)));
      for (const filesOf of [manifestFiles, indexFiles, changelogFiles]) paths.push(await filesOf(branch, snapshot));
    }
    return new Set(paths.flat());
  });
}
