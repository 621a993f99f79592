import type { TableSchema } from '../../format/schema.ts';
import { serviceOf } from '../../storage/locations.ts';
import { requireSafeName } from '../../storage/names.ts';
import { openStore } from '../../storage/open-store.ts';
import { PassingFault } from '../../storage/remote/http/service.ts';
import type { TableMetastore } from '../../table/metastore.ts';
import type { TableDefinition } from '../../table/schema/definition.ts';
import { openTable, schemaLogAt, type TableContext } from '../../table/table.ts';
import { invalid, LochanError, messageOf, unsupported } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import type { Catalog, CatalogTable, Creation, ModuleFunction, ObjectId, View } from '../catalog.ts';
import type { Documents } from '../documents.ts';
import type { FilesystemCatalog } from '../filesystem-catalog.ts';
import { holdsTable } from '../folders/table-folders.ts';
import { canonicalPath } from '../location.ts';
import { firstSchema } from '../paimon-catalog.ts';
import { isExternal, newEntry, requirePaimonEntry, type TableEntry, withSchema } from './entries.ts';
import { Metastore } from './metastore.ts';
import { dlfOptions } from './options.ts';

interface Place {
  readonly path: string;
  readonly context: TableContext;
}

/** They ask for entries in the metastore for each partition. */
const PARTITION_OPTIONS = { 'metastore.partitioned-table': /^true$/i, 'metastore.tag-to-partition': /./ };

/**
 * The legacy Data Lake Formation, which maps names to folders. A table's files never move: each change of what a name
 * means is one call to DLF, made after a new folder is whole and before an old one is deleted.
 */
export class DlfCatalog implements Catalog {
  readonly type = 'paimon';
  readonly options: Options;
  readonly defaultDatabase: string;
  private readonly metastore: Metastore;

  /** `warehouse` places new databases, and keeps views and functions. `resolved` has the values of secrets. */
  constructor(
    private readonly warehouse: FilesystemCatalog,
    private readonly resolved: Options,
    private readonly host: TableContext,
  ) {
    this.options = warehouse.options;
    this.defaultDatabase = warehouse.defaultDatabase;
    this.metastore = new Metastore(resolved, host.environment);
  }

  async check(): Promise<void> {
    const [exists] = await Promise.all([
      this.hasDatabase(this.defaultDatabase),
      this.views(this.defaultDatabase).names(),
    ]);
    if (!exists) await this.createDatabase(this.defaultDatabase);
  }

  databases(): Promise<string[]> {
    return this.metastore.databases();
  }

  async hasDatabase(name: string): Promise<boolean> {
    return (await this.metastore.database(name)) !== undefined;
  }

  async createDatabase(name: string, options: Options = {}): Promise<boolean> {
    return this.metastore.createDatabase(name, this.warehouse.databasePath(name.toLowerCase()), options);
  }

  /** Its folder stays, as a table that was renamed out of the database still lies in it. */
  async dropDatabase(database: string): Promise<boolean> {
    if (database.toLowerCase() === 'default')
      throw invalid("the database 'default' of a DLF catalog cannot be dropped");
    const ids = (await this.tables(database)).map((name) => ({ database, name }));
    // One table of another kind refuses the whole statement.
    await Promise.all(ids.map((id) => this.entryOf(id)));
    for (const id of ids) await this.dropTable(id);
    for (const documents of [this.views(database), this.functions(database)]) {
      for (const name of await documents.names()) await documents.delete(name);
    }
    return this.metastore.deleteDatabase(database);
  }

  tables(database: string): Promise<string[]> {
    return this.metastore.tables(database);
  }

  async findTable(id: ObjectId): Promise<CatalogTable | undefined> {
    // The session opens system tables and branches from their table.
    const entry = id.name.includes('$') ? undefined : await this.entryOf(id);
    if (!entry) return undefined;
    const { path, context } = await this.placeOf(id, entry);
    const listed = { ...context, metastore: this.metastoreOf(id, entry) };
    return { kind: 'paimon', table: await openTable(listed, { path, name: `${id.database}.${id.name}` }) };
  }

  async createTable(id: ObjectId, definition: TableDefinition, { fill, replace }: Creation = {}): Promise<boolean> {
    const name = `${id.database}.${requireSafeName(id.name, 'table')}`;
    const schema = firstSchema(name, definition, this.options, this.host.environment);
    requireNoListedPartitions(name, schema.options);
    if (!replace && (await this.metastore.table(id))) return false;
    const place = await this.claimFolder(id, schema);
    const entry = newEntry(id, place.path, schema);
    let replaced: Place | undefined;
    try {
      await fill?.({ kind: 'paimon', table: await openTable(place.context, { name, path: place.path }) });
      const old = replace ? await this.entryOf(id) : undefined;
      replaced = old && (await this.ownedPlace(id, old));
      if (old) await this.metastore.updateTable(id, { ...old, ...entry });
      else if (!(await this.metastore.createTable(id, entry))) {
        await place.context.store.deleteTree(place.path);
        return false;
      }
    } catch (error) {
      await Promise.allSettled([this.discardUnlessListed(id, place, error)]);
      throw error;
    }
    // An entry whose files were lost names the very folder that the new table has found free.
    if (replaced?.path !== place.path) await replaced?.context.store.deleteTree(replaced.path);
    return true;
  }

  async dropTable(id: ObjectId): Promise<boolean> {
    const entry = await this.entryOf(id);
    const place = entry && (await this.ownedPlace(id, entry));
    if (!entry || !(await this.metastore.deleteTable(id))) return false;
    await place?.context.store.deleteTree(place.path);
    return true;
  }

  async renameTable(id: ObjectId, to: ObjectId): Promise<boolean> {
    requireSafeName(to.name, 'table');
    const entry = await this.entryOf(id);
    return entry !== undefined && this.metastore.renameTable(id, entry, to);
  }

  /** DLF's own views are in Hive's dialect. */
  views(database: string): Documents<View> {
    return this.warehouse.views(database.toLowerCase());
  }

  functions(database: string): Documents<ModuleFunction> {
    return this.warehouse.functions(database.toLowerCase());
  }

  private async entryOf(id: ObjectId): Promise<TableEntry | undefined> {
    const entry = await this.metastore.table(id);
    if (entry) requirePaimonEntry(id, entry);
    return entry;
  }

  private placeOf({ database, name }: ObjectId, entry: TableEntry): Promise<Place> {
    const location = entry.Sd?.Location;
    if (!location) throw invalid(`DLF gives no location for the table ${database}.${name}`);
    return this.placeAt(location);
  }

  /** Whoever can write to DLF must not thereby reach this machine's disk. */
  private async placeAt(location: string): Promise<Place> {
    const path = await canonicalPath(location);
    if (serviceOf(path) === undefined && !path.startsWith(`${this.warehouse.warehouse}/`)) {
      throw invalid(`DLF names the local folder ${path}, which lies outside the catalog's warehouse`);
    }
    return { path, context: { ...this.host, store: await openStore(path, this.resolved, this.host) } };
  }

  /** Publishes the schema in the folder of the table's name or, if something is there, in one with a suffix. */
  private async claimFolder({ database, name }: ObjectId, schema: TableSchema): Promise<Place> {
    const parent =
      (await this.metastore.database(database))?.LocationUri || this.warehouse.databasePath(database.toLowerCase());
    for (let suffix = ''; ; suffix = `-${this.host.environment.uuid().slice(0, 8)}`) {
      const place = await this.placeAt(`${parent}/${name.toLowerCase()}${suffix}`);
      const isFree = (await place.context.store.list(place.path)).length === 0;
      if (isFree && (await schemaLogAt(place.context, place).publish(schema))) return place;
    }
  }

  /** After a failure that may pass, DLF may yet list the folder. */
  private async discardUnlessListed(id: ObjectId, { path, context }: Place, error: unknown): Promise<void> {
    if (error instanceof PassingFault || (await this.metastore.table(id))?.Sd?.Location === path) return;
    await context.store.deleteTree(path);
  }

  /** The folder that goes when the entry does. */
  private async ownedPlace(id: ObjectId, entry: TableEntry): Promise<Place | undefined> {
    if (isExternal(entry)) return undefined;
    const place = await this.placeOf(id, entry);
    // A wrong entry may name a whole database or bucket.
    return (await holdsTable(place.context, place.path)) ? place : undefined;
  }

  private metastoreOf(id: ObjectId, opened: TableEntry): TableMetastore {
    return {
      exclusively: async (table, create) => {
        requireNoListedPartitions(table.name, table.options);
        return dlfOptions.locks.read(this.resolved) ? this.metastore.locked(id, create) : create();
      },
      describe: ({ schema }) => this.describe(id, opened, schema),
    };
  }

  private async describe(id: ObjectId, opened: TableEntry, schema: TableSchema): Promise<void> {
    try {
      const entry = await this.metastore.table(id);
      // The name may since have gone to another table.
      if (entry && entry.Sd?.Location === opened.Sd?.Location)
        await this.metastore.updateTable(id, withSchema(entry, schema));
    } catch (cause) {
      const advice = 'DLF goes on showing the old columns until the next ALTER TABLE';
      throw new LochanError('unavailable', `the table has changed, but ${advice}: ${messageOf(cause)}`, { cause });
    }
  }
}

function requireNoListedPartitions(name: string, options: Options): void {
  const [key] = Object.entries(PARTITION_OPTIONS).find(([option, isOn]) => isOn.test(options[option] ?? '')) ?? [];
  if (key)
    throw unsupported(`writing to ${name}, whose partitions are to be listed in DLF ('${key}'),`, {
      remedy: "write with Paimon itself, or through DLF's REST catalog",
    });
}
