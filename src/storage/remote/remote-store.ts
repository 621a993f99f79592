import { allDone } from '../../types/all-done.ts';
import { corrupt, invalid, LochanError } from '../../types/errors.ts';
import { type DiskCache, sharedDiskCache } from '../cache/disk-cache.ts';
import type { Download } from '../cache/sparse-file.ts';
import type {
  Creation,
  FileStatus,
  FileStore,
  FinishedFile,
  FolderEntry,
  Lifetime,
  LocalCopy,
  NewFile,
} from '../file-store.ts';
import { serviceOf } from '../locations.ts';
import type { RemoteClient } from './client.ts';

let stores = 0;

/** Tables on a remote service. The engine reads their files from a cache on the local disk. */
export class RemoteStore implements FileStore {
  /** What one set of credentials has fetched is not for another to read. */
  private readonly id = stores++;

  constructor(
    readonly remote: RemoteClient,
    /** Such as `s3://bucket`. */
    private readonly service: string,
    private readonly cache: DiskCache = sharedDiskCache(),
  ) {}

  get cacheLimit(): number {
    return this.cache.limit;
  }

  async read(path: string): Promise<Buffer | undefined> {
    return this.remote.read(this.own(path));
  }

  /** On an object store a folder is as old as its first file, and an empty one is of no age. */
  async status(path: string): Promise<FileStatus | undefined> {
    const { moves } = this.remote;
    const status = await this.remote.status(this.own(path));
    if (status || moves.kind === 'rename') return status;
    const [isFolder, [first]] = await Promise.all([moves.hasFolder(path), moves.listTree(path, 1)]);
    return isFolder ? { size: 0, modified: first?.modified ?? Number.POSITIVE_INFINITY, isFolder } : undefined;
  }

  async list(folder: string): Promise<FolderEntry[]> {
    return this.remote.list(this.own(folder));
  }

  watch(): undefined {
    return undefined;
  }

  async createIfAbsent(path: string, bytes: Uint8Array): Promise<Creation> {
    return this.remote.createIfAbsent(this.own(path), bytes);
  }

  async replace(path: string, bytes: Uint8Array): Promise<void> {
    return this.remote.replace(this.own(path), bytes);
  }

  async write(files: readonly NewFile[]): Promise<void> {
    await allDone(files.map(async ({ path, bytes }) => this.remote.write(this.own(path), bytes)));
  }

  async makeFolder(path: string): Promise<void> {
    return this.remote.makeFolder(this.own(path));
  }

  async move(from: string, to: string): Promise<void> {
    const { moves } = this.remote;
    if (moves.kind === 'rename') return moves.rename(this.own(from), this.own(to));
    const [source, target] = await Promise.all([this.status(from), this.status(to)]);
    if (target) throw new LochanError('conflict', `cannot move ${from}: ${to} already exists`);
    if (!source) throw new LochanError('unavailable', `cannot move ${from}: it does not exist`);
    if (!source.isFolder) return moves.copy(from, to, source.size).then(() => this.remote.delete(from));
    const files = await moves.listTree(from);
    await allDone(files.map(({ name, size }) => moves.copy(`${from}/${name}`, `${to}/${name}`, size)));
    await this.remote.deleteTree(from);
  }

  async delete(path: string): Promise<boolean> {
    this.cache.forget(this.keyOf(path));
    await this.remote.delete(this.own(path));
    return true;
  }

  async deleteTree(path: string): Promise<void> {
    return this.remote.deleteTree(this.own(path));
  }

  localCopy(path: string, size: number, lifetime: Lifetime): LocalCopy {
    return this.cache.open(this.keyOf(this.own(path)), size, this.downloadOf(path), lifetime);
  }

  async stagingFolder(): Promise<string> {
    return this.cache.stagingFolder();
  }

  /** What was written stays in the cache, as compaction soon reads it again. */
  async adopt(files: readonly FinishedFile[]): Promise<void> {
    const uploads = files.map(async ({ localFile, path }) => {
      const kept = this.cache.adopt(this.keyOf(this.own(path)), localFile, this.downloadOf(path));
      await this.remote.write(path, kept.path).finally(kept.release);
    });
    await allDone(uploads);
  }

  private downloadOf(path: string): Download {
    return async (range, receive, signal) => {
      const length = await this.remote.streamRange(path, range, receive, signal);
      if (length === undefined)
        throw corrupt(`the data file ${path} is missing; its snapshot may have expired during the read`);
      if (length !== range.length) throw corrupt(`the data file ${path} is shorter than its manifest says`);
    };
  }

  private keyOf(path: string): string {
    return `${this.id}/${path}`;
  }

  /** A manifest may name any place, and must not send these credentials there or reach the local disk. */
  private own(path: string): string {
    if (serviceOf(path) === this.service) return path;
    throw invalid(`${path} lies outside ${this.service}, where its table is stored`);
  }
}
