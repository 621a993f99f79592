import type { FileStore } from './file-store.ts';

const REMOTE_WINDOW = 16;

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
