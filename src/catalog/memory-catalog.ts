import type { TableDefinition } from '../table/schema/definition.ts';
import type { Options } from '../types/options.ts';
import type { Catalog, CatalogTable, Creation, ModuleFunction, ObjectId, View } from './catalog.ts';
import { type Documents, MemoryDocuments } from './documents.ts';

class Database {
  readonly tables = new MemoryDocuments<TableDefinition>();
  readonly views = new MemoryDocuments<View>();
  readonly functions = new MemoryDocuments<ModuleFunction>();
}

/** Definitions of connectors' tables, which last as long as the connection. */
export class MemoryCatalog implements Catalog {
  readonly type = 'generic_in_memory';
  private readonly contents = new Map<string, Database>();

  constructor(
    readonly options: Options,
    readonly defaultDatabase: string,
  ) {
    this.contents.set(defaultDatabase, new Database());
  }

  async databases(): Promise<string[]> {
    return [...this.contents.keys()];
  }

  async hasDatabase(name: string): Promise<boolean> {
    return this.contents.has(name);
  }

  async createDatabase(name: string): Promise<boolean> {
    if (this.contents.has(name)) return false;
    this.contents.set(name, new Database());
    return true;
  }

  async dropDatabase(name: string): Promise<boolean> {
    return this.contents.delete(name);
  }

  tables(database: string): Promise<string[]> {
    return this.database(database).tables.names();
  }

  async findTable({ database, name }: ObjectId): Promise<CatalogTable | undefined> {
    const definition = await this.database(database).tables.find(name);
    return definition && { kind: 'connector', definition };
  }

  async createTable(
    { database, name }: ObjectId,
    definition: TableDefinition,
    creation: Creation = {},
  ): Promise<boolean> {
    const { tables } = this.database(database);
    await creation.fill?.({ kind: 'connector', definition });
    if (!creation.replace) return tables.create(name, definition);
    await tables.replace(name, definition);
    return true;
  }

  dropTable({ database, name }: ObjectId): Promise<boolean> {
    return this.database(database).tables.delete(name);
  }

  async renameTable(id: ObjectId, to: ObjectId): Promise<boolean> {
    const definition = await this.database(id.database).tables.find(id.name);
    return definition !== undefined && (await this.createTable(to, definition)) && this.dropTable(id);
  }

  views(database: string): Documents<View> {
    return this.database(database).views;
  }

  functions(database: string): Documents<ModuleFunction> {
    return this.database(database).functions;
  }

  /** A missing database reads as empty. */
  private database(name: string): Database {
    return this.contents.get(name) ?? new Database();
  }
}
