import type { TableDefinition } from '../table/schema/definition.ts';
import type { Table } from '../table/table.ts';
import type { Options } from '../types/options.ts';
import type { Documents } from './documents.ts';

export interface ObjectId {
  readonly database: string;
  readonly name: string;
}

/** A table that a catalog stores, or one that it only describes and whose rows a connector reaches. */
export type CatalogTable =
  | { readonly kind: 'paimon'; readonly table: Table }
  | { readonly kind: 'connector'; readonly definition: TableDefinition };

export interface View {
  readonly kind: 'view';
  readonly queryText: string;
  /** The columns of the query's tables when the view was made, which a `*` in it goes on meaning. */
  readonly viewed: Readonly<Record<string, readonly string[]>>;
  readonly columnNames: readonly string[];
  /** The columns as a schema file spells them, for other engines. Absent if a type has no such spelling. */
  readonly fields?: readonly object[] | undefined;
  /** What another engine has said of the view, through a REST catalog. */
  readonly shared?: { readonly query: string; readonly dialects: Options; readonly options: Options };
  readonly comment?: string | undefined;
  /** Where the query's short names are looked up. Without a catalog, that is the one which holds the view. */
  readonly scope: { readonly catalog?: string | undefined; readonly database: string };
}

/** A function that a module on this machine exports. */
export interface ModuleFunction {
  readonly path: string;
  readonly exportName: string;
}

export interface Creation {
  /** Writes the first rows. Nobody sees the table before it has succeeded, but for a new one in a REST catalog. */
  readonly fill?: ((table: CatalogTable) => Promise<void>) | undefined;
  /** The new table takes the place of one with its name. */
  readonly replace?: boolean;
}

export interface DatabaseChange {
  readonly updates: Options;
  readonly removals: readonly string[];
}

/** Methods that give a boolean say whether they did it: false if the name was taken, or was not there. */
export interface Catalog {
  readonly type: 'paimon' | 'generic_in_memory' | 'mysql' | 'kafka';
  /** As declared, so with references to secrets and not their values. */
  readonly options: Options;
  readonly defaultDatabase: string;

  /** Only a catalog over another system has it. It proves the options, and that the system answers. */
  check?(): Promise<void>;

  databases(): Promise<string[]>;
  hasDatabase(name: string): Promise<boolean>;
  /** Most catalogs keep no options for a database, and ignore them. */
  createDatabase(name: string, options?: Options): Promise<boolean>;
  /** Only a catalog that keeps such options has it. */
  alterDatabase?(name: string, change: DatabaseChange): Promise<void>;
  /** With all that it holds. */
  dropDatabase(name: string): Promise<boolean>;

  tables(database: string): Promise<string[]>;
  findTable(id: ObjectId): Promise<CatalogTable | undefined>;
  createTable(id: ObjectId, definition: TableDefinition, creation?: Creation): Promise<boolean>;
  dropTable(id: ObjectId): Promise<boolean>;
  renameTable(id: ObjectId, to: ObjectId): Promise<boolean>;

  views(database: string): Documents<View>;
  functions(database: string): Documents<ModuleFunction>;
}
