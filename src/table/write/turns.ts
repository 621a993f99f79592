import pLimit, { type LimitFunction } from 'p-limit';
import type { Work } from '../../engine/work.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import type { FileStore } from '../../storage/file-store.ts';
import { backOff, type Conflict, conflictError } from '../commit/commit.ts';
import { pinSnapshot } from '../history/pins.ts';
import type { Table } from '../table.ts';
import { Draft } from './draft.ts';

export const MAX_ATTEMPTS = 30;

const queues = new WeakMap<FileStore, Map<string, LimitFunction>>();

/** Within one process the writers of a table take turns, which spares them each other's conflicts. */
export async function inTurn<T>(table: Table, task: () => Promise<T>): Promise<T> {
  const { store } = table.context;
  if (!queues.has(store)) queues.set(store, new Map());
  const byTable = queues.get(store)!;
  const key = table.paths.branchFolder;
  const queue = byTable.get(key) ?? pLimit(1);
  byTable.set(key, queue);
  return queue(task);
}

export type Attempt = (draft: Draft, base: Snapshot | undefined, attempt: number) => Promise<Conflict | undefined>;

/** Works a change out from the newest snapshot, and again after each conflict that another try can mend. */
export async function untilCommitted(work: Work, table: Table, attempt: Attempt, limit = MAX_ATTEMPTS): Promise<void> {
  for (let number = 0; ; number++) {
    const base = await (number === 0 ? table.recentSnapshot() : table.snapshots.latest());
    // The pin must not outlast the attempt, or it would hold back the expiry that follows a write.
    const releases: (() => Promise<void> | void)[] = [];
    pinSnapshot({ defer: (release) => releases.push(release) }, table, base);
    try {
      const conflict = await Draft.use(work, table, (draft) => attempt(draft, base, number));
      if (!conflict) return;
      if (conflict.reason === 'schema' || number + 1 >= limit) throw conflictError(table, conflict);
    } finally {
      await Promise.allSettled(releases.map((release) => release()));
    }
    await backOff(table, number, work.signal);
  }
}
