import pLimit from 'p-limit';
import { allDone } from '../types/all-done.ts';
import type { FileStore } from './file-store.ts';

const REMOTE_WINDOW = 16;
const REMOTE_TASKS = 32;

/** Gives the results in order. On a remote store several are on their way at once, so `read` must change nothing. */
export async function* readAhead<Item, Result>(
  store: FileStore,
  items: Iterable<Item>,
  read: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const window = store.remote ? REMOTE_WINDOW : 1;
  const coming: Promise<Result>[] = [];
  for (const item of items) {
    const result = read(item);
    // Its failure counts only once the caller has come that far.
    result.catch(() => undefined);
    if (coming.push(result) === window) yield await coming.shift()!;
  }
  for (const result of coming) yield await result;
}

/**
 * Runs tasks whose order does not matter, on a remote store many at once, and gives their results in order. After a
 * failure no more are begun, and none is still running when it is thrown.
 */
export async function overlapped<Item, Result>(
  store: FileStore,
  items: Iterable<Item>,
  task: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit(store.remote ? REMOTE_TASKS : 1);
  let failure: { readonly error: unknown } | undefined;
  const run = async (item: Item): Promise<Result> => {
    if (failure) throw failure.error;
    return task(item).catch((error) => {
      failure ??= { error };
      throw error;
    });
  };
  return allDone(Array.from(items, (item) => limit(run, item)));
}

/** Those of the paths at which there is nothing. */
export async function missingAmong(store: FileStore, paths: readonly string[]): Promise<string[]> {
  const found = await overlapped(store, paths, (path) => store.status(path));
  return paths.filter((_, i) => !found[i]);
}
