import { LRUCache } from 'lru-cache';
import type { FileStore } from '../../storage/file-store.ts';
import type { Table } from '../table.ts';

/**
 * Declares a cache that all tables of one store share. `capacity` bounds the sum of `weigh`; a value heavier than
 * that is kept alone, since a table that large would otherwise be read anew for every commit.
 */
export function storeCache<Value extends object>(
  capacity: number,
  weigh: (value: Value) => number,
): (table: Table) => LRUCache<string, Value> {
  const caches = new WeakMap<FileStore, LRUCache<string, Value>>();
  const sizeCalculation = (value: Value): number => Math.min(capacity, weigh(value) + 8);
  return ({ context: { store } }) => {
    if (!caches.has(store)) caches.set(store, new LRUCache({ maxSize: capacity, sizeCalculation }));
    return caches.get(store)!;
  };
}
