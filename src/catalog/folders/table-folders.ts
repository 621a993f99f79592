import type { FileStore } from '../../storage/file-store.ts';
import { schemaLogAt, type TableContext } from '../../table/table.ts';
import { MILLIS_PER_DAY } from '../../types/temporal.ts';

/** Makes the folders of tables come, go and change their names, so that a crash leaves no half of a table. */
export interface TableFolders {
  /** Finishes or undoes what processes that died have begun in a database's folder. */
  settle(database: string): Promise<void>;
  /** Runs `publish`, which writes a table's first schema, at a time when nothing else is done to its folder. */
  create(path: string, publish: () => Promise<boolean>): Promise<boolean>;
  /** Lets `build` make a table out of sight, and then gives it its place. False if that is taken. */
  install(path: string, replace: boolean, build: (draft: string) => Promise<void>): Promise<boolean>;
  /** False if there is no such table. */
  drop(path: string): Promise<boolean>;
  /** False if there is no table at `from`, or one at `to`. */
  rename(from: string, to: string): Promise<boolean>;
  dropDatabase(database: string): Promise<boolean>;
}

/** How the name of a draft's folder starts. The table lies two levels down, where Java's catalog does not look. */
export const DRAFT = '.new-';
export const INCOMING = 'incoming';
const DRAFT_LIFETIME = 7 * MILLIS_PER_DAY;

export async function holdsTable(context: TableContext, path: string): Promise<boolean> {
  return (await schemaLogAt(context, { path }).ids()).length > 0;
}

/** Without Lochan's own. */
export async function foldersIn(store: FileStore, path: string): Promise<string[]> {
  return (await store.list(path)).flatMap(({ name, isFolder }) => (isFolder && !name.startsWith('.') ? name : []));
}

export async function isAbandonedDraft(
  { store, environment }: TableContext,
  parent: string,
  name: string,
): Promise<boolean> {
  const draft = name.startsWith(DRAFT) ? await store.status(`${parent}/${name}`) : undefined;
  return draft !== undefined && draft.modified < environment.now() - DRAFT_LIFETIME;
}
