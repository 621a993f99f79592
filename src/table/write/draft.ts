import { rm } from 'node:fs/promises';
import type { Work } from '../../engine/work.ts';
import type { IndexFile } from '../../format/manifest.ts';
import type { FinishedFile } from '../../storage/file-store.ts';
import { allDone } from '../../types/all-done.ts';
import { type Change, type Conflict, commit } from '../commit/commit.ts';
import { UncertainCommit } from '../commit/publish.ts';
import type { BucketPlace } from '../log/paths.ts';
import type { Table } from '../table.ts';

/** The files written for one commit. Those that end up in no snapshot are deleted. */
export class Draft {
  private constructor(
    readonly work: Work,
    readonly table: Table,
    /** Paths by file name. */
    private readonly uncommitted = new Map<string, string>(),
    private readonly staging: { folder?: Promise<string> } = {},
    /** A remote store takes the files while the rest of the commit is worked out. */
    private readonly uploads: Promise<void>[] = [],
  ) {}

  static async use<T>(work: Work, table: Table, task: (draft: Draft) => Promise<T>): Promise<T> {
    const draft = new Draft(work, table);
    try {
      const result = await task(draft);
      await allDone(draft.uploads);
      return result;
    } finally {
      await Promise.allSettled(draft.uploads);
      // What cannot be deleted is an orphan, which harms nothing.
      await Promise.allSettled([
        draft.staging.folder?.then((folder) => rm(folder, { recursive: true, force: true })),
        ...Array.from(draft.uncommitted.values(), (path) => table.context.store.delete(path)),
      ]);
    }
  }

  /** The same draft, for files with the fields of another view of the table. */
  as(table: Table): Draft {
    return new Draft(this.work, table, this.uncommitted, this.staging, this.uploads);
  }

  stagingFolder(): Promise<string> {
    this.staging.folder ??= this.table.context.store.stagingFolder(this.table.path);
    return this.staging.folder;
  }

  adopt(files: readonly (FinishedFile & { readonly name: string })[]): Promise<void> {
    for (const { name, path } of files) this.uncommitted.set(name, path);
    return this.storing(this.table.context.store.adopt(files));
  }

  async writeIndex(
    place: BucketPlace,
    bytes: Uint8Array,
    details: Omit<IndexFile, 'name' | 'size'>,
  ): Promise<IndexFile> {
    const file = { ...details, name: this.table.paths.newIndexName(), size: bytes.length };
    const path = this.table.paths.indexFile(place, file);
    this.uncommitted.set(file.name, path);
    await this.storing(this.table.context.store.write([{ path, bytes }]));
    return file;
  }

  private async storing(upload: Promise<void>): Promise<void> {
    if (!this.table.context.store.remote) return upload;
    upload.catch(() => undefined);
    this.uploads.push(upload);
  }

  private stored(): Promise<unknown> {
    const all = allDone(this.uploads);
    // A commit that meets a conflict never waits for it.
    all.catch(() => undefined);
    return all;
  }

  /** Spares the change's files. */
  keep(change: Change): void {
    for (const { file } of [...change.files, ...(change.changelog ?? []), ...(change.indexes ?? [])]) {
      for (const name of [file.name, ...('extraFiles' in file ? file.extraFiles : [])]) this.uncommitted.delete(name);
    }
  }

  /** Undefined once the change is committed. */
  async commit(change: Change): Promise<Conflict | undefined> {
    this.work.signal.throwIfAborted();
    try {
      const outcome = await commit(this.table, { ...change, stored: this.stored() });
      if (outcome.kind === 'conflict') return outcome;
      this.keep(change);
      return undefined;
    } catch (error) {
      if (error instanceof UncertainCommit) this.keep(change);
      throw error;
    }
  }
}
