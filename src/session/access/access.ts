// What a session may do. Each rule is asked where the thing is opened, so it holds for views, hints and pipelines too.
import { isDeepStrictEqual } from 'node:util';
import type { Catalogs } from '../../catalog/catalogs.ts';
import { catalogOptions } from '../../catalog/options.ts';
import type { Secrets } from '../../catalog/secrets.ts';
import { machineCredentials } from '../../storage/machine-credentials.ts';
import { isStoreOption } from '../../storage/open-store.ts';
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
  /** The SQL Gateways to which a confined session may send statements, and with them secrets; by default none. */
  readonly allowedClusters?: readonly string[] | undefined;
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
const NAMES_METASTORE = /^(uri$|token|data-token\.|dlf\.)/;

export class Access {
  constructor(
    private readonly host: AccessHost,
    readonly readOnly = false,
    /** A path must pass them all. */
    private readonly confinements: readonly Confinement[] = [],
  ) {}

  /** Never allows more than this one does. */
  restricted({
    readOnly = false,
    allowedPaths,
    allowedModules: modules = [],
    allowedClusters: clusters = [],
  }: Restrictions): Access {
    const { warehouse, home } = this.host;
    const data = allowedPaths && [warehouse, ...allowedPaths];
    const added = data ? [new Confinement({ data, modules, clusters, home })] : [];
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

  requireCluster(url: string): void {
    this.requireWritable('use a cluster');
    for (const confinement of this.confinements) confinement.requireCluster(url);
  }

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

  /**
   * The options with which a client's catalog or table is opened and saved. Unless the operator has named the place,
   * and the client no other way to it, they keep the machine's own cloud credentials from being used.
   */
  async admit(options: Options): Promise<Options> {
    if (this.confinements.length === 0) return options;
    await this.requireOptions(options);
    const reach = reachOf(options);
    const places = Object.values(await this.host.secrets.resolve(reach.places));
    const hasMetastore = !isFilesystemCatalog(options);
    if (!hasMetastore && !places.some(isRemote)) return options;
    const isAllowed =
      !hasMetastore &&
      Object.keys(reach.ways).length === 0 &&
      places.every((place) => this.confinements.every((confinement) => confinement.holdsRemote(place)));
    const isSame = (saved: Options): boolean =>
      saved.metastore === options.metastore && isDeepStrictEqual(reachOf(saved), reach);
    return isAllowed || (await this.savedOptions()).some(isSame)
      ? options
      : { ...options, [machineCredentials.key]: 'false' };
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
    return (await this.savedOptions()).some(
      (saved) => saved[key] === value && catalogOptions.metastore.read(saved) === metastore,
    );
  }

  private async savedOptions(): Promise<Options[]> {
    const { catalogs } = this.host;
    return Promise.all((await catalogs.names()).map(async (name) => (await catalogs.definition(name)).options));
  }
}

/** Any other metastore can place a table wherever it likes. */
export const isFilesystemCatalog = (options: Options): boolean =>
  catalogOptions.metastore.read(options) === catalogOptions.metastore.default;

/** The options that say where tables lie, and those that say by which endpoints and keys they are reached. */
function reachOf(options: Options): Record<'places' | 'ways', Options> {
  const pick = (wanted: (key: string) => boolean): Options =>
    Object.fromEntries(Object.entries(options).filter(([key]) => wanted(key)));
  return {
    places: pick((key) => NAMES_TABLES.test(key)),
    ways: pick((key) => isStoreOption(key) || NAMES_METASTORE.test(key)),
  };
}
