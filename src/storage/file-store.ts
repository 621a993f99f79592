import type { Copies, RemoteClient } from './remote/client.ts';

export interface FolderEntry {
  readonly name: string;
  readonly isFolder: boolean;
}

export interface FileStatus {
  readonly size: number;
  /** Milliseconds since 1970. */
  readonly modified: number;
  readonly isFolder: boolean;
}

export interface NewFile {
  readonly path: string;
  readonly bytes: Uint8Array;
}

export interface FinishedFile {
  readonly localFile: string;
  readonly path: string;
}

export interface ByteRange {
  readonly offset: number;
  readonly length: number;
}

/** Brings those parts of a remote file into its local copy, all at once. */
export type FetchRanges = (ranges: readonly ByteRange[]) => Promise<void>;

/** A data file where the engine can read it. */
export interface LocalCopy {
  readonly path: string;
  /** A remote file is there only where it has been fetched, and has zeros elsewhere. */
  readonly fetch?: FetchRanges | undefined;
}

/** The use of something, which can be cancelled and which ends. */
export interface Lifetime {
  readonly signal: AbortSignal;
  defer(cleanup: () => Promise<void> | void): void;
}

/** After `unknown` the file may or may not be ours, and others may have seen ours. */
export type Creation = 'created' | 'taken' | 'unknown';

/**
 * Where tables live. Paths are absolute or start with a scheme, and use `/`. Whatever writes makes the missing folders, and what it wrote
 * survives a power cut once it returns. Failures are `LochanError`s that name the path.
 */
export interface FileStore {
  /** Set where each call costs a round trip, so that it pays to guess and to ask for several things at once. */
  readonly remote?: RemoteClient | undefined;
  /** Set with `remote`: the bytes that local copies may take in all. */
  readonly cacheLimit?: number | undefined;

  /** Undefined if there is no such file. */
  read(path: string): Promise<Buffer | undefined>;
  status(path: string): Promise<FileStatus | undefined>;
  /** In no order; empty if there is no such folder. */
  list(folder: string): Promise<FolderEntry[]>;
  /** Tells of entries that come or go, but may miss some. Gives the function that ends it, or nothing if it cannot. */
  watch(folder: string, onChange: (name: string) => void): (() => void) | undefined;

  /** Of several callers one wins, and nobody ever sees a part of the file. */
  createIfAbsent(path: string, bytes: Uint8Array): Promise<Creation>;
  /** Readers see the old content or the new. A `hint` is not synced, so a power cut may leave it stale or empty. */
  replace(path: string, bytes: Uint8Array, options?: { readonly hint?: boolean }): Promise<void>;
  /** Writes files under fresh names that nothing refers to yet. */
  write(files: readonly NewFile[]): Promise<void>;
  makeFolder(path: string): Promise<void>;
  /** Moves a file or a folder to a path that is free. On an object store, others see it half done. */
  move(from: string, to: string): Promise<void>;
  /** False if the file is known to have been gone already. */
  delete(path: string): Promise<boolean>;
  /** Of a folder. On an object store it would pass over a file of that name. */
  deleteTree(path: string): Promise<void>;

  /** Of a file that never changes. */
  localCopy(path: string, size: number, lifetime: Lifetime): LocalCopy;
  /** Makes an empty local folder from which `adopt` is cheap. The caller removes it. */
  stagingFolder(tablePath: string): Promise<string>;
  /** Moves finished local files to fresh names in the store. A remote store gives their `localCopy` before it is done. */
  adopt(files: readonly FinishedFile[]): Promise<void>;
}

/** Gives a task that belongs to no statement a lifetime of its own. */
export async function withLifetime<T>(task: (lifetime: Lifetime) => Promise<T>): Promise<T> {
  const cleanups: (() => Promise<void> | void)[] = [];
  try {
    return await task({ signal: new AbortController().signal, defer: (cleanup) => void cleanups.push(cleanup) });
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}

/** Set for an object store, where nothing can be renamed. */
export const copiesOf = ({ remote }: FileStore): Copies | undefined =>
  remote?.moves.kind === 'copy' ? remote.moves : undefined;
