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
import { type Documents, FileDocuments, PrivateDocuments } from './documents.ts';
import { catalogOptions, tableDefaults } from './options.ts';

const DATABASE_SUFFIX = '.db';
const DROPPED = '.dropped-';
const DRAFT = '.new-';
const DRAFT_LIFETIME = 7 * MILLIS_PER_DAY;

/**
 * Paimon's catalog of folders, `<warehouse>/<database>.db/<table>`. A table appears and vanishes in one step, by the
 * creation of its first schema or by a rename, so processes need no lock and a crash leaves no half of a table.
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
    const names = await this.folders(folder);
    const present = await Promise.all(names.map((name) => this.holdsTable(`${folder}/${name}`)));
    return names.filter((_, i) => present[i]);
  }

  async findTable(id: ObjectId): Promise<CatalogTable | undefined> {
    const table = await findTable(this.context, { path: this.tablePath(id), name: `${id.database}.${id.name}` });
    return table && { kind: 'paimon', table };
  }

  async createTable(id: ObjectId, definition: TableDefinition, { fill, replace }: Creation = {}): Promise<boolean> {
    const { connector = 'paimon' } = definition.options;
    if (connector !== 'paimon') {
      throw invalid(`a Paimon catalog holds only Paimon tables; use CREATE TEMPORARY TABLE for '${connector}'`);
    }
    const [path, name] = [this.tablePath(id), `${id.database}.${id.name}`];
    const options = { ...tableDefaults(this.options), ...definition.options };
    const schema = newSchema(name, { ...definition, options }, this.context.environment.now());
    if (!replace && (await this.holdsTable(path))) return false;
    await this.requireNoLeftovers(path);
    if (!fill && !replace) return schemaLogAt(this.context, { path }).publish(schema);

    const folder = this.databasePath(id.database);
    // One level down, where Java's catalog does not take it for a table.
    const drafts = `${folder}/${DRAFT}${this.context.environment.uuid()}`;
    const draft = { name, path: `${drafts}/table` };
    try {
      await schemaLogAt(this.context, draft).publish(schema);
      await fill?.({ kind: 'paimon', table: await openTable(this.context, draft) });
      if (replace) await this.hide(folder, path);
      const created = await this.moveIfFree(draft.path, path);
      await this.sweep(folder);
      return created;
    } finally {
      await this.store.deleteTree(drafts);
    }
  }

  async dropTable(id: ObjectId): Promise<boolean> {
    const path = this.tablePath(id);
    return (await this.holdsTable(path)) && this.remove(this.databasePath(id.database), path);
  }

  async renameTable(id: ObjectId, to: ObjectId): Promise<boolean> {
    await this.requireNoLeftovers(this.tablePath(to));
    return this.moveIfFree(this.tablePath(id), this.tablePath(to));
  }

  /** Java's catalog has no views, and passes over this folder. */
  views(database: string): Documents<View> {
    return new FileDocuments(this.store, `${this.databasePath(database)}/.views`, 'view');
  }

  /** Kept in the user's home: who can write to a warehouse must not decide what code its readers run. */
  functions(database: string): Documents<ModuleFunction> {
    return new PrivateDocuments(this.store, this.functionFolder(database), 'function');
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

  private async remove(parent: string, path: string): Promise<boolean> {
    const hidden = await this.hide(parent, path);
    await this.sweep(parent);
    return hidden;
  }

  private async hide(parent: string, path: string): Promise<boolean> {
    if (!(await this.store.status(path))) return false;
    return this.moveIfFree(path, `${parent}/${DROPPED}${this.context.environment.uuid()}`);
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
