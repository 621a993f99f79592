// What a session may do. Each rule is asked where the thing is opened, so it holds for views, hints and pipelines too.
import type { Catalogs } from '../../catalog/catalogs.ts';
import { catalogOptions } from '../../catalog/options.ts';
import type { Secrets } from '../../catalog/secrets.ts';
import { schemaLogAt, Table } from '../../table/table.ts';
import type { Options } from '../../types/options.ts';
import { Confinement, isRemote } from './confinement.ts';
import { notWhenReadOnly, readOnlyStore } from './read-only.ts';

export interface Restrictions {
  /** The session changes nothing but itself, and reads nothing but what the catalogs hold. */
  readonly readOnly?: boolean | undefined;
  /**
   * Confines the session: of this machine's files it may name only those in the warehouse and in these folders.
   * Saved catalogs and functions stay usable, wherever they lie.
   */
  readonly allowedPaths?: readonly string[] | undefined;
  /** The folders from which a confined session's CREATE FUNCTION may load code; by default none. */
  readonly allowedModules?: readonly string[] | undefined;
}

export interface AccessHost {
  readonly warehouse: string;
  readonly home: string;
  readonly secrets: Secrets;
  readonly catalogs: Catalogs;
}

/** The options of connectors, catalogs and stores that name a file or a folder, such as `properties.ssl.keystore.location`. */
const NAMES_FILE = /(^|[._-])(path|location|file|dir|warehouse)$|[a-z](File|Path|StoreUrl)$/;
/** Only these may name a place in an object store instead. */
const NAMES_TABLES = /^(path|warehouse)$/;

export class Access {
  constructor(
    private readonly host: AccessHost,
    readonly readOnly = false,
    /** A path must pass them all. */
    private readonly confinements: readonly Confinement[] = [],
  ) {}

  /** Never allows more than this one does. */
  restricted({ readOnly = false, allowedPaths, allowedModules: modules = [] }: Restrictions): Access {
    const { warehouse, home } = this.host;
    const data = allowedPaths && [warehouse, ...allowedPaths].filter((folder) => !isRemote(folder));
    const added = data ? [new Confinement({ data, modules, home })] : [];
    return new Access(this.host, this.readOnly || readOnly, [...this.confinements, ...added]);
  }

  get isRestricted(): boolean {
    return this.readOnly || this.confinements.length > 0;
  }

  /** `action` completes "it cannot …". */
  requireWritable(action: string): void {
    if (this.readOnly) throw notWhenReadOnly(action);
  }

  /** Lets a place in an object store pass. */
  readonly requirePath = (location: string): void => {
    if (!isRemote(location)) this.requireLocalPath(location);
  };

  requireModule(path: string): void {
    for (const confinement of this.confinements) confinement.requireModule(path);
  }

  /** Checks the files that the options name, but for those that a saved catalog names in the same way. */
  async requireOptions(options: Options): Promise<void> {
    if (this.confinements.length === 0) return;
    const { warehouse, metastore } = catalogOptions;
    for (const [key, declared] of Object.entries(options)) {
      // To a REST catalog, the warehouse is a name.
      if (!NAMES_FILE.test(key) || (key === warehouse.key && metastore.read(options) === 'rest')) continue;
      const location = (await this.host.secrets.resolve({ [key]: declared }))[key]!;
      try {
        if (NAMES_TABLES.test(key)) this.requirePath(location);
        else this.requireLocalPath(location);
      } catch (error) {
        if (!(await this.isSaved(key, declared, metastore.read(options)))) throw error;
      }
    }
  }

  /** The table as this session may use it. */
  guard(table: Table): Table {
    if (!this.isRestricted) return table;
    const store = this.readOnly ? readOnlyStore(table.context.store) : table.context.store;
    const context = { ...table.context, store, checkExternalPath: this.requirePath };
    const schemas = this.readOnly ? schemaLogAt(context, table) : table.schemas;
    return new Table(context, table, schemas, table.schema, table.overrides);
  }

  private requireLocalPath(location: string): void {
    for (const confinement of this.confinements) confinement.requirePath(location);
  }

  private async isSaved(key: string, value: string, metastore: string): Promise<boolean> {
    const { catalogs } = this.host;
    const definitions = await Promise.all((await catalogs.names()).map((name) => catalogs.definition(name)));
    return definitions.some(
      ({ options }) => options[key] === value && catalogOptions.metastore.read(options) === metastore,
    );
  }
}
