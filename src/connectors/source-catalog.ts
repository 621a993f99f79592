// A read-only catalog over another system. Its tables are a connector's, and CTAS and CDAS capture them.
import type { Catalog, CatalogTable, ModuleFunction, ObjectId, View } from '../catalog/catalog.ts';
import type { Documents } from '../catalog/documents.ts';
import type { TableDefinition } from '../table/schema/definition.ts';
import { invalid } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import type { CaptureSource } from './capture.ts';
import type { ConnectorContext } from './connector.ts';

/** The columns that tell merged shards apart, by what they hold. */
export const SHARD_COLUMNS = { database: '_db_name', table: '_table_name' } as const;

/** A name with one of these characters is a regular expression. */
export const namesShards = (name: string): boolean => /[*+?[|(\\]/.test(name);

export abstract class SourceCatalog implements Catalog {
  abstract readonly type: 'mysql' | 'kafka';
  abstract readonly defaultDatabase: string;

  /** `resolve` puts secrets in the place of their references, for the moment at which a connection is made. */
  constructor(
    readonly options: Options,
    protected readonly resolve: (options: Options) => Promise<Options>,
  ) {}

  /** Checks the options, and that the system answers. */
  abstract check(): Promise<void>;
  abstract databases(): Promise<string[]>;
  abstract tables(database: string): Promise<string[]>;
  /** The table as a connector's. Its options keep their references to secrets. */
  protected abstract describe(id: ObjectId): Promise<TableDefinition | undefined>;
  /** All of the catalog's tables, of which a request chooses. `hint` holds the statement's options for the source. */
  abstract capture(hint: Options, context: ConnectorContext): Promise<CaptureSource>;

  /** Those that a source of the catalog's type takes, with references to secrets. */
  abstract readonly sourceOptions: Options;

  async hasDatabase(name: string): Promise<boolean> {
    return (await this.databases()).includes(name);
  }

  async findTable(id: ObjectId): Promise<CatalogTable | undefined> {
    const definition = await this.describe(id);
    return definition && { kind: 'connector', definition };
  }

  readonly views = (): Documents<View> => this.nothing();
  readonly functions = (): Documents<ModuleFunction> => this.nothing();

  private readonly refuse = async (): Promise<never> => {
    throw invalid(`a '${this.type}' catalog is read-only; make the change in a Paimon catalog, such as 'lake'`);
  };
  readonly createDatabase = this.refuse;
  readonly dropDatabase = this.refuse;
  readonly createTable = this.refuse;
  readonly dropTable = this.refuse;
  readonly renameTable = this.refuse;

  private nothing<T>(): Documents<T> {
    const { refuse } = this;
    return { names: async () => [], find: async () => undefined, create: refuse, replace: refuse, delete: refuse };
  }
}
