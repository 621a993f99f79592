import { mkdtempSync, renameSync, statfsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { invalid } from '../../types/errors.ts';
import { optionTypes } from '../../types/options.ts';
import type { ByteRange, Lifetime, LocalCopy } from '../file-store.ts';
import { makeScratch, sweepScratch } from '../scratch.ts';
import { type Download, SparseFile } from './sparse-file.ts';

/** What a file is reckoned to cost besides its bytes, which bounds the number of small ones. */
const FILE_OVERHEAD = 64 * 1024;

interface Entry {
  readonly key: string;
  readonly file: SparseFile;
  users: number;
  isForgotten: boolean;
}

let shared: DiskCache | undefined;

/** One for the process, so that its limit holds however many stores there are. */
export function sharedDiskCache(): DiskCache {
  if (shared) return shared;
  const folder = makeScratch();
  const setting = process.env.LOCHAN_CACHE_SIZE;
  const { bavail, bsize } = statfsSync(folder);
  const limit = setting ? optionTypes.size.parse(setting) : (bavail * bsize) / 4;
  if (limit === undefined) throw invalid(`LOCHAN_CACHE_SIZE must be a size such as '20GB', not '${setting}'`);
  sweepScratch().catch(() => undefined);
  shared = new DiskCache(folder, limit);
  return shared;
}

/** Parts of remote files that never change. Past its limit it drops the files that have been out of use the longest. */
export class DiskCache {
  private readonly entries = new Map<string, Entry>();
  /** In the order in which their use ended. */
  private readonly idle = new Set<Entry>();
  private bytes = 0;
  private count = 0;

  constructor(
    private readonly folder: string,
    readonly limit: number,
  ) {}

  open(key: string, size: number, download: Download, lifetime: Lifetime): LocalCopy {
    const entry = this.entries.get(key) ?? this.add(key, size, download);
    lifetime.defer(this.use(entry));
    const { file } = entry;
    return { path: file.path, fetch: (ranges) => unlessCancelled(file, ranges, lifetime.signal) };
  }

  /** Takes in a file from a staging folder. It stays at least until `release`. */
  adopt(key: string, localFile: string, download: Download): { readonly path: string; release(): void } {
    const entry = this.add(key, statSync(localFile).size, download);
    const release = this.use(entry);
    renameSync(localFile, entry.file.path);
    entry.file.markWhole();
    return { path: entry.file.path, release };
  }

  forget(key: string): void {
    const entry = this.entries.get(key);
    if (!entry) return;
    this.entries.delete(key);
    entry.isForgotten = true;
    if (entry.users === 0) this.remove(entry);
  }

  stagingFolder(): string {
    return mkdtempSync(join(this.folder, 'staging-'));
  }

  private add(key: string, size: number, download: Download): Entry {
    // A path is never used twice, so what others remember by it stays true. The name is there for messages.
    const path = join(this.folder, `${this.count++}-${basename(key).slice(-120)}`);
    const file = new SparseFile(path, size, download, (bytes) => this.grow(bytes));
    const entry = { key, file, users: 0, isForgotten: false };
    this.entries.set(key, entry);
    this.bytes += FILE_OVERHEAD;
    return entry;
  }

  private use(entry: Entry): () => void {
    entry.users++;
    this.idle.delete(entry);
    return () => {
      if (--entry.users > 0) return;
      if (entry.isForgotten) return this.remove(entry);
      entry.file.cancel();
      this.idle.add(entry);
      this.grow(0);
    };
  }

  private grow(bytes: number): void {
    this.bytes += bytes;
    for (const { key } of this.idle) {
      if (this.bytes <= this.limit) return;
      this.forget(key);
    }
  }

  private remove(entry: Entry): void {
    this.idle.delete(entry);
    this.bytes -= entry.file.heldBytes + FILE_OVERHEAD;
    entry.file.remove();
  }
}

const cancellations = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

/** Others may be waiting for the same bytes, so the download itself goes on until the file's last use ends. */
async function unlessCancelled(file: SparseFile, ranges: readonly ByteRange[], signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const waiting = cancellations.get(signal) ?? new Set();
  if (!cancellations.has(signal)) {
    // One listener serves a scan of any number of files.
    signal.addEventListener('abort', () => waiting.forEach((cancel) => void cancel(signal.reason)));
    cancellations.set(signal, waiting);
  }
  await new Promise<void>((done, fail) => {
    waiting.add(fail);
    file
      .fetch(ranges)
      .then(done, fail)
      .finally(() => waiting.delete(fail));
  });
}
