// Keeps each table's live files in memory and moves them forward by the commits since, whoever made them.
import { anyOf, mayMatch, type Predicate } from '../../expr/predicate.ts';
import type { ManifestEntry, ManifestFile } from '../../format/manifest.ts';
import { type Snapshot, sameSnapshot } from '../../format/snapshot.ts';
import { statsAt } from '../../format/stats.ts';
import { readAhead } from '../../storage/read-ahead.ts';
import type { Table } from '../table.ts';
import { storeCache } from './caches.ts';
import { FileSet } from './file-set.ts';
import {
  eachManifest,
  entryCount,
  MissingMetadata,
  manifestsOf,
  readManifestList,
  readManifests,
} from './manifests.ts';
import { type Partition, partitionPredicate } from './partition.ts';
import { idsBetween } from './snapshot-log.ts';

/** Some of a table's partitions. */
export type Selection = Predicate | readonly Partition[];

interface State {
  current?: { readonly snapshot: Snapshot; readonly files: FileSet } | undefined;
  /** The entries that reads of some partitions have gone through, which loading everything would have saved. */
  spent: number;
}

const weigh = (state: State): number => state.current?.files.fileCount ?? 0;
const newestStates = storeCache(200_000, weigh);
/** For time travel, and for a stream that trails a writer in the same process. */
const pastStates = storeCache(100_000, weigh);

/** Past this many commits, the merged manifests are the shorter way. */
const MOST_STEPS = 256;

/**
 * Shows `inspect` the snapshot's live files. They are right for the selected partitions, and may be anything for
 * others. `inspect` must not keep the set, which later commits change.
 */
export async function withLiveFiles<T>(
  table: Table,
  snapshot: Snapshot | undefined,
  selection: Selection,
  inspect: (files: FileSet) => T,
): Promise<T> {
  if (!snapshot) return inspect(new FileSet());
  const key = table.paths.branchFolder;
  const newest = newestStates(table).get(key)?.current?.snapshot;
  // A state that a rollback has undone gives way to an older one.
  const isPast = newest !== undefined && newest.id > snapshot.id && (await isInLog(table, newest));
  const states = (isPast ? pastStates : newestStates)(table);
  const state = states.get(key) ?? { spent: 0 };
  const keep = (files: FileSet): T => {
    // The cache weighs a value only when it is a new one.
    states.set(key, { current: { snapshot, files }, spent: 0 });
    return inspect(files);
  };

  const { current } = state;
  if (current && sameSnapshot(current.snapshot, snapshot)) return inspect(current.files);
  const steps = current && (await stepsBetween(table, current.snapshot, snapshot));
  if (steps) {
    if (state.current !== current) return withLiveFiles(table, snapshot, selection, inspect);
    state.current = undefined;
    for (const entries of steps) current.files.apply(table, entries);
    return keep(current.files);
  }

  const all = await manifestsOf(table, snapshot);
  const needed = manifestsFor(table, all, selection);
  state.spent += entryCount(needed);
  if (state.spent >= entryCount(all)) return keep(await load(table, all));
  if (!states.has(key)) states.set(key, state);
  return inspect(await load(table, needed));
}

/** Moves the state over a commit of our own, with no reading. */
export function noteCommit(
  table: Table,
  parent: Snapshot | undefined,
  snapshot: Snapshot,
  entries: readonly ManifestEntry[],
): void {
  const key = table.paths.branchFolder;
  const state = newestStates(table).get(key);
  const files = !parent ? new FileSet() : sameSnapshot(state?.current?.snapshot, parent) && state!.current!.files;
  if (!files) return;
  if (state) state.current = undefined;
  files.apply(table, entries);
  newestStates(table).set(key, { current: { snapshot, files }, spent: 0 });
}

async function load(table: Table, manifests: readonly ManifestFile[]): Promise<FileSet> {
  const files = new FileSet();
  for await (const entries of eachManifest(table, manifests)) files.apply(table, entries);
  return files;
}

export async function isInLog(table: Table, snapshot: Snapshot): Promise<boolean> {
  return sameSnapshot(await table.snapshots.find(snapshot.id), snapshot);
}

/** The entries of each commit that leads from one snapshot to the other; undefined if none provably do. */
async function stepsBetween(table: Table, from: Snapshot, to: Snapshot): Promise<ManifestEntry[][] | undefined> {
  if (to.id <= from.id || to.id - from.id > MOST_STEPS || !(await isInLog(table, from))) return undefined;
  const steps: ManifestEntry[][] = [];
  const stepTo = async (id: number): Promise<[Snapshot | undefined, ManifestEntry[]]> => {
    const next = await table.snapshots.find(id);
    return [next, next ? await readManifests(table, await readManifestList(table, next, 'delta')) : []];
  };
  try {
    let previous = from;
    for await (const [next, entries] of readAhead(table.context.store, idsBetween(from.id + 1, to.id), stepTo)) {
      // The counts differ where Java has replaced a snapshot on which another was already built.
      if (!next || !countsFollow(previous, next) || (next.id === to.id && !sameSnapshot(next, to))) return undefined;
      steps.push(entries);
      previous = next;
    }
  } catch (error) {
    if (error instanceof MissingMetadata) return undefined;
    throw error;
  }
  return steps;
}

function countsFollow(previous: Snapshot, next: Snapshot): boolean {
  return (previous.totalRecordCount ?? 0) + (next.deltaRecordCount ?? 0) === (next.totalRecordCount ?? 0);
}

/** The manifests whose statistics allow a selected partition. */
function manifestsFor(table: Table, manifests: readonly ManifestFile[], selection: Selection): ManifestFile[] {
  const filter = 'kind' in selection ? selection : anyOf(selection.map((one) => partitionPredicate(table, one)));
  const types = table.typesOf(table.partitionKey);
  return manifests.filter((manifest) => {
    const ranges = types.map((type, i) => {
      const { min, max, nullCount } = statsAt(manifest.partitionStats, i, type);
      return { min, max, mayHaveNulls: nullCount !== 0, mayHaveValues: true };
    });
    return mayMatch(filter, (column) => ranges[table.partitionKey.indexOf(column)]);
  });
}
