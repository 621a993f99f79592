import pLimit from 'p-limit';
import { copiesOf, type FileStore } from '../storage/file-store.ts';
import { requireSafeName } from '../storage/names.ts';
import { claimPath, isSealed } from '../table/commit/seal.ts';
import { listNumbers } from '../table/log/listing.ts';
import type { TableDefinition } from '../table/schema/definition.ts';
import { findTable, openTable, schemaLogAt, type TableContext } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import type { Catalog, CatalogTable, Creation, ModuleFunction, ObjectId, View } from './catalog.ts';
import { type Documents, FileDocuments, objectKind } from './documents.ts';
import { CopiedFolders } from './folders/copied-folders.ts';
import { RenamedFolders } from './folders/renamed-folders.ts';
import { foldersIn, holdsTable, type TableFolders } from './folders/table-folders.ts';
import { catalogOptions } from './options.ts';
import { firstSchema, functionFolder, savedFunctions } from './paimon-catalog.ts';

/** Thousands begun together would hold up the main thread, and all other work in the thread pool. */
const LOOKS_AT_ONCE = 128;

const DATABASE_SUFFIX = '.db';

const SAVED_VIEW = objectKind('view', (json) => {
  const [viewed, scope] = [json.object('viewed'), json.object('scope')];
  if (json.text('kind') !== 'view') throw new Error('it is no view');
  return [
    [json.text('queryText'), json.texts('columnNames'), json.optional('comment', json.text)],
    [scope.text('database'), scope.optional('catalog', scope.text), viewed.keys().map((table) => viewed.texts(table))],
  ];
});

/** Paimon's catalog of folders, `<warehouse>/<database>.db/<table>`. A folder is a table while it has a schema. */
export class FilesystemCatalog implements Catalog {
  readonly type = 'paimon';
  readonly defaultDatabase: string;
  private readonly store: FileStore;
  private readonly folders: TableFolders;
  /** The default database exists without a folder, so that reading writes nothing, until it is dropped. */
  private defaultDropped = false;

  constructor(
    readonly context: TableContext,
    readonly warehouse: string,
    /** The user's own folder, which is local wherever the warehouse is. */
    private readonly home: { readonly store: FileStore; readonly folder: string },
    readonly options: Options,
  ) {
    this.store = context.store;
    const copies = copiesOf(this.store);
    this.folders = copies ? new CopiedFolders(context, copies) : new RenamedFolders(context);
    this.defaultDatabase = catalogOptions.defaultDatabase.read(options);
  }

  async databases(): Promise<string[]> {
    const stored = (await foldersIn(this.store, this.warehouse)).filter((name) => name.endsWith(DATABASE_SUFFIX));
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
    const removed = await this.folders.dropDatabase(this.databasePath(name));
    await this.home.store.deleteTree(this.functionFolder(name));
    this.defaultDropped ||= implied;
    return removed || implied;
  }

  /** Each folder costs a look inside, which `wanted` spares the others. */
  async tables(database: string, wanted: (name: string) => boolean = () => true): Promise<string[]> {
    const folder = this.databasePath(database);
    await this.folders.settle(folder);
    const names = (await foldersIn(this.store, folder)).filter(wanted);
    const looks = pLimit(LOOKS_AT_ONCE);
    const present = await Promise.all(names.map((name) => looks(holdsTable, this.context, `${folder}/${name}`)));
    return names.filter((_, i) => present[i]);
  }

  async findTable(id: ObjectId): Promise<CatalogTable | undefined> {
    const location = { path: this.tablePath(id), name: `${id.database}.${id.name}` };
    let table = await findTable(this.context, location);
    // A rename that died may have left the table missing, or sealed.
    if (!table || (table.sighting && (await isSealed(table, await table.sighting.atOpening.catch(() => undefined))))) {
      await this.folders.settle(this.databasePath(id.database));
      table = await findTable(this.context, location);
    }
    return table && { kind: 'paimon', table };
  }

  async createTable(
    id: ObjectId,
    definition: TableDefinition,
    { fill, replace = false }: Creation = {},
  ): Promise<boolean> {
    const [path, name] = [this.tablePath(id), `${id.database}.${id.name}`];
    const schema = firstSchema(name, definition, this.options, this.context.environment);
    await this.folders.settle(this.databasePath(id.database));
    if (!replace && (await holdsTable(this.context, path))) return false;
    await this.requireNoLeftovers(path);
    if (!fill && !replace) return this.folders.create(path, () => schemaLogAt(this.context, { path }).publish(schema));
    return this.folders.install(path, replace, async (draft) => {
      await schemaLogAt(this.context, { path: draft }).publish(schema);
      await fill?.({ kind: 'paimon', table: await openTable(this.context, { name, path: draft }) });
    });
  }

  async dropTable(id: ObjectId): Promise<boolean> {
    await this.folders.settle(this.databasePath(id.database));
    return this.folders.drop(this.tablePath(id));
  }

  async renameTable(id: ObjectId, to: ObjectId): Promise<boolean> {
    await this.folders.settle(this.databasePath(to.database));
    await this.requireNoLeftovers(this.tablePath(to));
    return this.folders.rename(this.tablePath(id), this.tablePath(to));
  }

  /** Java's catalog has no views, and passes over this folder. */
  views(database: string): Documents<View> {
    return new FileDocuments(this.store, `${this.databasePath(database)}/.views`, SAVED_VIEW);
  }

  functions(database: string): Documents<ModuleFunction> {
    return savedFunctions(this.home.store, this.functionFolder(database));
  }

  private isImplied(database: string): boolean {
    return database === this.defaultDatabase && !this.defaultDropped;
  }

  databasePath(name: string): string {
    return `${this.warehouse}/${requireSafeName(name, 'database')}${DATABASE_SUFFIX}`;
  }

  private tablePath({ database, name }: ObjectId): string {
    return `${this.databasePath(database)}/${requireSafeName(name, 'table')}`;
  }

  private functionFolder(database: string): string {
    return functionFolder(this.home.folder, this.databasePath(database));
  }

  /** A new table would adopt the snapshots of one that was only half deleted. */
  private async requireNoLeftovers(path: string): Promise<void> {
    const isLeft = (await listNumbers(this.store, `${path}/snapshot`, 'snapshot-')).length > 0;
    if (isLeft && !(await holdsTable(this.context, path)) && !(await this.store.status(claimPath(path)))) {
      throw invalid(`${path} holds snapshots but no schema; move that folder away first`);
    }
  }
}
