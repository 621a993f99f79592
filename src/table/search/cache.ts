// Open indexes and decoded vectors. What they are read from never changes, so nothing here goes stale.
import { LRUCache } from 'lru-cache';
import type { Work } from '../../engine/work.ts';
import type { FileStore } from '../../storage/file-store.ts';
import { forgetAfter } from '../../types/idle-cache.ts';
import type { Table } from '../table.ts';

export const IDLE_TIME = 600_000;

/** In bytes: about a quarter of the process's memory. */
export const roomFor = (work: Work): number => Math.ceil(work.memory / 3);

const caches = new WeakMap<FileStore, LRUCache<string, object>>();

export async function cached<Value extends object>(
  work: Work,
  { context: { store } }: Table,
  key: string,
  load: () => Promise<Value>,
  weigh: (value: Value) => number,
): Promise<Value> {
  if (!caches.has(store)) caches.set(store, new LRUCache({ maxSize: roomFor(work), ...forgetAfter(IDLE_TIME) }));
  const cache = caches.get(store)!;
  const known = cache.get(key);
  if (known) return known as Value;
  const value = await load();
  // Even a tiny index takes a memory of its own, of which a process can have only some thousands.
  cache.set(key, value, { size: Math.ceil(Math.min(cache.maxSize, Math.max(weigh(value), cache.maxSize / 4096))) });
  return value;
}
