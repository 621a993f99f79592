import { posix } from 'node:path';
import type { FileStore } from '../../storage/file-store.ts';
import type { TableContext } from '../../table/table.ts';
import { DRAFT, foldersIn, holdsTable, INCOMING, isAbandonedDraft, type TableFolders } from './table-folders.ts';

const DROPPED = '.dropped-';
/** Within a draft's folder: the table that has made way for it. */
const REPLACED = 'replaced';

/**
 * For a store with atomic renames, where a table appears and vanishes in one step and processes need no lock.
 * A replacement takes two renames. The first decides it, and whoever then misses the table does the second.
 */
export class RenamedFolders implements TableFolders {
  private readonly store: FileStore;

  constructor(private readonly context: TableContext) {
    this.store = context.store;
  }

  /** Moves in the drafts of processes that are between their two renames, or died there. */
  async settle(database: string): Promise<void> {
    for (const { name } of await this.store.list(database)) {
      const drafts = `${database}/${name}`;
      if (!name.startsWith(DRAFT) || !(await this.isDecided(drafts))) continue;
      for (const table of await foldersIn(this.store, `${drafts}/${INCOMING}`)) {
        // One that has lost its name to another table must not appear when that is dropped.
        if (!(await this.rename(`${drafts}/${INCOMING}/${table}`, `${database}/${table}`))) {
          await this.rename(`${drafts}/${REPLACED}`, this.droppedPath(database));
        }
      }
    }
  }

  create(_: string, publish: () => Promise<boolean>): Promise<boolean> {
    return publish();
  }

  async install(path: string, replace: boolean, build: (draft: string) => Promise<void>): Promise<boolean> {
    const database = posix.dirname(path);
    const drafts = `${database}/${DRAFT}${this.context.environment.uuid()}`;
    const draft = `${drafts}/${INCOMING}/${posix.basename(path)}`;
    try {
      await build(draft);
      const replaced =
        replace && (await holdsTable(this.context, path)) && (await this.rename(path, `${drafts}/${REPLACED}`));
      // Whoever has missed the table may have been quicker to move the draft in.
      const created = (await this.rename(draft, path)) || (replaced && !(await holdsTable(this.context, draft)));
      await this.store.deleteTree(drafts);
      await this.sweep(database);
      return created;
    } catch (error) {
      if (!(await this.isDecided(drafts))) await this.store.deleteTree(drafts);
      throw error;
    }
  }

  async drop(path: string): Promise<boolean> {
    return (await holdsTable(this.context, path)) && this.remove(path);
  }

  async rename(from: string, to: string): Promise<boolean> {
    try {
      await this.store.move(from, to);
      return true;
    } catch (error) {
      if ((await holdsTable(this.context, to)) || !(await this.store.status(from))) return false;
      throw error;
    }
  }

  dropDatabase(database: string): Promise<boolean> {
    return this.remove(database);
  }

  /** The old table has made way for the draft, which therefore must not be lost. */
  private async isDecided(drafts: string): Promise<boolean> {
    return (await this.store.status(`${drafts}/${REPLACED}`)) !== undefined;
  }

  private async remove(path: string): Promise<boolean> {
    const parent = posix.dirname(path);
    const removed = (await this.store.status(path)) && (await this.rename(path, this.droppedPath(parent)));
    await this.sweep(parent);
    return removed ?? false;
  }

  private droppedPath(parent: string): string {
    return `${parent}/${DROPPED}${this.context.environment.uuid()}`;
  }

  /** Deletes what has been dropped, and what processes that died have left. */
  private async sweep(parent: string): Promise<void> {
    for (const { name } of await this.store.list(parent)) {
      if (name.startsWith(DROPPED) || (await isAbandonedDraft(this.context, parent, name)))
        await this.store.deleteTree(`${parent}/${name}`);
    }
  }
}
