import { LRUCache } from 'lru-cache';
import type { Environment } from '../types/environment.ts';
import type { Options } from '../types/options.ts';
import type { FileStore } from './file-store.ts';
import { serviceOf } from './locations.ts';

export interface StoreHost {
  /** The local disk. */
  readonly store: FileStore;
  readonly environment: Environment;
}

/** A function is asked before each request, so that tokens can change. */
export type StoreOptions = Options | (() => Promise<Options>);

/** The options that bear on how a store is reached, under Paimon's and Hadoop's prefixes. */
export const isStoreOption = (key: string): boolean => /^(fs|s3a?|oss|dfs|hadoop|security|webhdfs|hdfs)[.-]/.test(key);

const opened = new WeakMap<FileStore, LRUCache<string, FileStore>>();

/** The store that holds a location. Equal options give the same one, so that its tables share caches and take turns. */
export async function openStore(location: string, options: StoreOptions, host: StoreHost): Promise<FileStore> {
  const service = serviceOf(location);
  if (service === undefined) return host.store;
  if (typeof options === 'function') return connect(location, options, host);
  const own = Object.entries(options).filter(([key]) => isStoreOption(key));
  const key = JSON.stringify([service, own.sort()]);
  const known = opened.get(host.store) ?? new LRUCache({ max: 256 });
  opened.set(host.store, known);
  const chosen = Object.fromEntries(own);
  const store = known.get(key) ?? (await connect(location, async () => chosen, host));
  if (!known.has(key)) known.set(key, store);
  return known.get(key)!;
}

async function connect(location: string, options: () => Promise<Options>, host: StoreHost): Promise<FileStore> {
  const [{ openClient }, { RemoteStore }] = await Promise.all([
    import('./remote/clients.ts'),
    import('./remote/remote-store.ts'),
  ]);
  return new RemoteStore(await openClient(location, options, host.environment), serviceOf(location)!);
}
