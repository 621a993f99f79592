import { LRUCache } from 'lru-cache';
import type { FileStore } from '../../storage/file-store.ts';

/** By folder, the highest number last seen in it. It is only a guess, which spares a remote store a round trip. */
export const lastNumbers = new LRUCache<string, number>({ max: 50_000 });

/** The numbers of the files `<prefix><number>` in a folder, rising. */
export async function listNumbers(store: FileStore, folder: string, prefix: string): Promise<number[]> {
  const names = await listNames(store, folder, prefix);
  return names.flatMap((name) => (/^\d+$/.test(name) ? Number(name) : [])).sort((left, right) => left - right);
}

/** What follows `prefix` in the names in a folder, sorted. */
export async function listNames(store: FileStore, folder: string, prefix: string): Promise<string[]> {
  const entries = await store.list(folder);
  return entries.flatMap(({ name }) => (name.startsWith(prefix) ? name.slice(prefix.length) : [])).sort();
}
