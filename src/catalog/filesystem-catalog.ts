import { createHash } from 'node:crypto';
import type { FileStore } from '../storage/file-store.ts';
import { requireSafeName } from '../storage/names.ts';
import { newSchema } from '../table/schema/create.ts';
import type { TableDefinition } from '../table/schema/definition.ts';
import { findTable, openTable, schemaLogAt, type TableContext } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { MILLIS_PER_DAY } from '../types/temporal.ts';
import type { Catalog, CatalogTable, Creation, ModuleFunction, ObjectId, View } from './catalog.ts';
import { type Documents, FileDocuments, objectKind, PrivateDocuments } from './documents.ts';
import { catalogOptions, tableDefaults } from './options.ts';

const DATABASE_SUFFIX = '.db';
const DROPPED = '.dropped-';
const DRAFT = '.new-';
const DRAFT_LIFETIME = 7 * MILLIS_PER_DAY;
/** Within a draft's folder, where Java's catalog takes neither for a table: the new one's parent, and the old one. */
const INCOMING = 'incoming';
const REPLACED = 'replaced';

const SAVED_FUNCTION = objectKind('function', (json) => [json.text('path'), json.text('exportName')]);
const SAVED_VIEW = objectKind('view', (json) => {
  const [viewed, scope] = [json.object('viewed'), json.object('scope')];
  if (json.text('kind') !== 'view') throw new Error('it is no view');
  return [
    [json.text('queryText'), json.texts('columnNames'), json.optional('comment', json.text)],
    [scope.text('database'), scope.optional('catalog', scope.text), viewed.keys().map((table) => viewed.texts(table))],
  ];
});

/**
 * Paimon's catalog of folders, `<warehouse>/<database>.db/<table>`. A table appears and vanishes in one step, by the
 * creation of its first schema or by a rename, so processes need no lock and a crash leaves no half of a table.
 * A replacement takes two renames. The first decides it, and whoever then misses the table does the second.
 */
export class FilesystemCatalog implements Catalog {
  readonly type = 'paimon';
  readonly defaultDatabase: string;
  private readonly store: FileStore;
  /** The default database exists without a folder, so that reading writes nothing, until it is dropped. */
  private defaultDropped = false;

  constructor(
    private readonly context: TableContext,
    private readonly warehouse: string,
    private readonly home: string,
    readonly options: Options,
  ) {
    this.store = context.store;
    this.defaultDatabase = catalogOptions.defaultDatabase.read(options);
  }

  async databases(): Promise<string[]> {
    const stored = (await this.folders(this.warehouse)).filter((name) => name.endsWith(DATABASE_SUFFIX));
    const names = stored.map((name) => name.slice(0, -DATABASE_SUFFIX.length));
    return [...new Set([...names, ...(this.defaultDropped ? [] : [this.defaultDatabase])])];
  }

  async hasDatabase(name: string): Promise<boolean> {
    return this.isImplied(name) || ((await this.store.status(this.databasePath(name)))?.isFolder ?? false);
  }

  async createDatabase(name: string): Promise<boolean> {
    const existed = await this.hasDatabase(name);
    await this.store.makeFolder(this.databasePath(name));
    return !existed;
  }

  async dropDatabase(name: string): Promise<boolean> {
    const implied = this.isImplied(name);
    const removed = await this.remove(this.warehouse, this.databasePath(name));
    await this.store.deleteTree(this.functionFolder(name));
    this.defaultDropped ||= implied;
    return removed || implied;
  }

  async tables(database: string): Promise<string[]> {
    const folder = this.databasePath(database);
    await this.finishReplacements(folder);
    const names = await this.folders(folder);
    const present = await Promise.all(names.map((name) => this.holdsTable(`${folder}/${name}`)));
    return names.filter((_, i) => present[i]);
  }

  async findTable(id: ObjectId): Promise<CatalogTable | undefined> {
    const location = { path: this.tablePath(id), name: `${id.database}.${id.name}` };
    let table = await findTable(this.context, location);
    if (!table) {
      await this.finishReplacements(this.databasePath(id.database));
      table = await findTable(this.context, location);
    }
    return table && { kind: 'paimon', table };
  }

  async createTable(
    id: ObjectId,
    definition: TableDefinition,
    { fill, replace = false }: Creation = {},
  ): Promise<boolean> {
    const { connector = 'paimon' } = definition.options;
    if (connector !== 'paimon') {
      throw invalid(`a Paimon catalog holds only Paimon tables; use CREATE TEMPORARY TABLE for '${connector}'`);
    }
    const [path, name] = [this.tablePath(id), `${id.database}.${id.name}`];
    const options = { ...tableDefaults(this.options), ...definition.options };
    const schema = newSchema(name, { ...definition, options }, this.context.environment.now());
    const folder = this.databasePath(id.database);
    await this.finishReplacements(folder);
    if (!replace && (await this.holdsTable(path))) return false;
    await this.requireNoLeftovers(path);
    if (!fill && !replace) return schemaLogAt(this.context, { path }).publish(schema);

    const drafts = `${folder}/${DRAFT}${this.context.environment.uuid()}`;
    const draft = { name, path: `${drafts}/${INCOMING}/${id.name}` };
    try {
      await schemaLogAt(this.context, draft).publish(schema);
      await fill?.({ kind: 'paimon', table: await openTable(this.context, draft) });
      const replaced =
        replace && (await this.holdsTable(path)) && (await this.moveIfFree(path, `${drafts}/${REPLACED}`));
      // Whoever has missed the table may have been quicker to move the draft in.
      const created = (await this.moveIfFree(draft.path, path)) || (replaced && !(await this.holdsTable(draft.path)));
      await this.store.deleteTree(drafts);
      await this.sweep(folder);
      return created;
    } catch (error) {
      if (!(await this.isDecided(drafts))) await this.store.deleteTree(drafts);
      throw error;
    }
  }

  async dropTable(id: ObjectId): Promise<boolean> {
    const [folder, path] = [this.databasePath(id.database), this.tablePath(id)];
    await this.finishReplacements(folder);
    return (await this.holdsTable(path)) && this.remove(folder, path);
  }

  async renameTable(id: ObjectId, to: ObjectId): Promise<boolean> {
    await this.requireNoLeftovers(this.tablePath(to));
    return this.moveIfFree(this.tablePath(id), this.tablePath(to));
  }

  /** Java's catalog has no views, and passes over this folder. */
  views(database: string): Documents<View> {
    return new FileDocuments(this.store, `${this.databasePath(database)}/.views`, SAVED_VIEW);
  }

  /** Kept in the user's home: who can write to a warehouse must not decide what code its readers run. */
  functions(database: string): Documents<ModuleFunction> {
    return new PrivateDocuments(this.store, this.functionFolder(database), SAVED_FUNCTION);
  }

  private isImplied(database: string): boolean {
    return database === this.defaultDatabase && !this.defaultDropped;
  }

  private databasePath(name: string): string {
    return `${this.warehouse}/${requireSafeName(name, 'database')}${DATABASE_SUFFIX}`;
  }

  private tablePath({ database, name }: ObjectId): string {
    return `${this.databasePath(database)}/${requireSafeName(name, 'table')}`;
  }

  private functionFolder(database: string): string {
    return `${this.home}/functions/${createHash('sha256').update(this.databasePath(database)).digest('hex').slice(0, 32)}`;
  }

  private async folders(path: string): Promise<string[]> {
    return (await this.store.list(path)).flatMap(({ name, isFolder }) =>
      isFolder && !name.startsWith('.') ? name : [],
    );
  }

  private async holdsTable(path: string): Promise<boolean> {
    return (await schemaLogAt(this.context, { path }).ids()).length > 0;
  }

  /** A new table would adopt the snapshots of one that was only half deleted. */
  private async requireNoLeftovers(path: string): Promise<void> {
    if ((await this.store.list(`${path}/snapshot`)).length > 0 && !(await this.holdsTable(path))) {
      throw invalid(`${path} holds snapshots but no schema; move that folder away first`);
    }
  }

  /** False if another process has taken the target, or the source. */
  private async moveIfFree(from: string, to: string): Promise<boolean> {
    try {
      await this.store.move(from, to);
      return true;
    } catch (error) {
      if ((await this.holdsTable(to)) || !(await this.store.status(from))) return false;
      throw error;
    }
  }

  /** The old table has made way for the draft, which therefore must not be lost. */
  private async isDecided(drafts: string): Promise<boolean> {
    return (await this.store.status(`${drafts}/${REPLACED}`)) !== undefined;
  }

  /** Moves in the drafts of processes that are between their two renames, or died there. */
  private async finishReplacements(folder: string): Promise<void> {
    for (const { name } of await this.store.list(folder)) {
      const drafts = `${folder}/${name}`;
      if (!name.startsWith(DRAFT) || !(await this.isDecided(drafts))) continue;
      for (const table of await this.folders(`${drafts}/${INCOMING}`)) {
        // One that has lost its name to another table must not appear when that is dropped.
        if (!(await this.moveIfFree(`${drafts}/${INCOMING}/${table}`, `${folder}/${table}`))) {
          await this.moveIfFree(`${drafts}/${REPLACED}`, this.droppedPath(folder));
        }
      }
    }
  }

  private async remove(parent: string, path: string): Promise<boolean> {
    const removed = (await this.store.status(path)) && (await this.moveIfFree(path, this.droppedPath(parent)));
    await this.sweep(parent);
    return removed ?? false;
  }

  private droppedPath(parent: string): string {
    return `${parent}/${DROPPED}${this.context.environment.uuid()}`;
  }

  /** Deletes what has been dropped, and what processes that died have left. */
  private async sweep(parent: string): Promise<void> {
    for (const { name } of await this.store.list(parent)) {
      const path = `${parent}/${name}`;
      const draft = name.startsWith(DRAFT) ? await this.store.status(path) : undefined;
      const abandoned = draft && draft.modified < this.context.environment.now() - DRAFT_LIFETIME;
      if (abandoned || name.startsWith(DROPPED)) await this.store.deleteTree(path);
    }
  }
}
