import type { FileStore } from '../storage/file-store.ts';
import { isStoreOption, openStore } from '../storage/open-store.ts';
import { checkOptions, misspeltName } from '../table/options/known.ts';
import type { TableContext } from '../table/table.ts';
import { invalid, unsupported } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { didYouMean } from '../types/suggest.ts';
import type { Catalog } from './catalog.ts';
import { type Documents, objectKind, PrivateDocuments } from './documents.ts';
import { FilesystemCatalog } from './filesystem-catalog.ts';
import { absolutePath, canonicalPath } from './location.ts';
import { MemoryCatalog } from './memory-catalog.ts';
import { catalogOptions, tableDefaults } from './options.ts';
import type { Secrets } from './secrets.ts';

export const LAKE = 'lake';

export interface CatalogDefinition {
  readonly options: Options;
  readonly comment?: string | undefined;
}

export interface JobHome {
  readonly warehouse: string;
  readonly store: FileStore;
}

const SAVED_CATALOG = objectKind('catalog', (json) => [json.textMap('options'), json.optional('comment', json.text)]);

export type OpenCatalog = (declared: Options, resolve: (options: Options) => Promise<Options>) => Promise<Catalog>;

/** Opens the read-only catalogs over other systems, by their type. */
export type SourceCatalogs = ReadonlyMap<string, OpenCatalog>;

const TYPES = ['paimon', 'generic_in_memory'];
const OTHER_TYPES = ['paimon-generic', 'hive', 'jdbc', 'iceberg'];
const OTHER_METASTORES = ['hive', 'jdbc'];

/** The two catalogs that every connection has, and those that CREATE CATALOG has saved. */
export class Catalogs {
  private readonly builtIn: ReadonlyMap<string, Catalog>;
  private readonly localHome: { readonly store: FileStore; readonly folder: string };
  private readonly saved: Documents<CatalogDefinition>;
  private readonly opened = new Map<string, { readonly declared: string; readonly catalog: Catalog }>();

  constructor(
    private readonly context: TableContext,
    private readonly secrets: Secrets,
    private readonly home: string,
    /** Of the catalog `lake`. */
    private readonly lake: { readonly warehouse: string; readonly store: FileStore; readonly options: Options },
    private readonly sources: SourceCatalogs,
  ) {
    this.saved = new PrivateDocuments(context.store, `${home}/catalogs`, SAVED_CATALOG);
    this.localHome = { store: context.store, folder: home };
    const { warehouse, store, options } = lake;
    this.builtIn = new Map<string, Catalog>([
      [
        LAKE,
        new FilesystemCatalog({ ...context, store }, warehouse, this.localHome, {
          ...options,
          type: 'paimon',
          warehouse,
        }),
      ],
      ['default_catalog', new MemoryCatalog({ type: 'generic_in_memory' }, 'default_database')],
    ]);
  }

  async names(): Promise<string[]> {
    return [...new Set([...this.builtIn.keys(), ...(await this.saved.names())])];
  }

  async has(name: string): Promise<boolean> {
    return (await this.names()).includes(name);
  }

  isBuiltIn(name: string): boolean {
    return this.builtIn.has(name);
  }

  async definition(name: string): Promise<CatalogDefinition> {
    const builtIn = this.builtIn.get(name);
    const definition = builtIn ? { options: builtIn.options } : await this.saved.find(name);
    if (!definition)
      throw invalid(`catalog '${name}' does not exist${didYouMean(name, await this.names()) || '; see SHOW CATALOGS'}`);
    return definition;
  }

  /** The definition is read each time, since another process may have changed it. */
  async get(name: string): Promise<Catalog> {
    const builtIn = this.builtIn.get(name);
    if (builtIn) return builtIn;
    const { options } = await this.definition(name);
    // A store is opened with the values of its secrets, and again once they change.
    const inForce = Object.keys(options).some(isStoreOption) ? await this.secrets.resolve(options) : options;
    const [declared, known] = [JSON.stringify(inForce), this.opened.get(name)];
    if (known?.declared === declared) return known.catalog;
    const catalog = await this.open(options);
    this.opened.set(name, { declared, catalog });
    return catalog;
  }

  /** Jobs keep their checkpoints in the warehouse that they fill, or else in that of `lake`. */
  jobHome(catalog?: Catalog): JobHome {
    return catalog instanceof FilesystemCatalog
      ? { warehouse: catalog.warehouse, store: catalog.context.store }
      : this.lake;
  }

  /** False if the name is taken. */
  async create(name: string, definition: CatalogDefinition): Promise<boolean> {
    return !(await this.has(name)) && this.saved.create(name, await this.prepare(definition));
  }

  async alter(name: string, change: (definition: CatalogDefinition) => CatalogDefinition): Promise<void> {
    this.requireSaved(name);
    await this.saved.replace(name, await this.prepare(change(await this.definition(name))));
  }

  /** Forgets the name and touches no data. */
  async drop(name: string): Promise<boolean> {
    this.requireSaved(name);
    this.opened.delete(name);
    return this.saved.delete(name);
  }

  private requireSaved(name: string): void {
    if (this.builtIn.has(name)) throw invalid(`catalog '${name}' is built in, and cannot be altered or dropped`);
  }

  /** A catalog that is not saved. Misspelt options are refused. */
  async openChecked(options: Options): Promise<Catalog> {
    const groups = [
      catalogOptions,
      ...(isRest(options) ? Object.values(await import('./rest/options.ts')) : []),
      ...(isDlf(options) ? Object.values(await import('./dlf/options.ts')) : []),
      ...(Object.keys(options).some(isStoreOption)
        ? Object.values(await import('../storage/remote/access-options.ts'))
        : []),
    ];
    const keys = groups.flatMap((group) => Object.values(group).flatMap(({ key, aliases = [] }) => [key, ...aliases]));
    for (const key of Object.keys(options).filter((given) => !keys.includes(given))) {
      const meant = misspeltName(key, keys);
      if (meant) throw invalid(`unknown catalog option '${key}'; did you mean '${meant}'?`);
    }
    checkOptions(tableDefaults(options));
    return this.open(options);
  }

  /** Proves that the catalog opens, and pins a relative warehouse to where it is now. */
  private async prepare({ options, comment }: CatalogDefinition): Promise<CatalogDefinition> {
    const catalog = await this.openChecked(options);
    await (catalog.check?.() ?? catalog.createDatabase(catalog.defaultDatabase));
    // To a REST catalog, `warehouse` is a name.
    const warehouse = isRest(options) ? undefined : catalogOptions.warehouse.read(options);
    if (warehouse === undefined || /^(\/|[a-z][a-z\d+.-]+:\/|\$\{)/i.test(warehouse)) return { options, comment };
    return { options: { ...options, warehouse: absolutePath(warehouse) }, comment };
  }

  private async open(declared: Options): Promise<Catalog> {
    const type = catalogOptions.type.read(declared);
    if (type === undefined) throw invalid("a catalog needs the option 'type', such as 'type' = 'paimon'");
    requireChoice('catalog type', type, [...TYPES, ...this.sources.keys()], OTHER_TYPES);
    const openSource = this.sources.get(type);
    if (openSource) return openSource(declared, (options) => this.secrets.resolve(options));
    if (type !== 'paimon') return new MemoryCatalog(declared, catalogOptions.defaultDatabase.read(declared));
    requireChoice(
      'metastore',
      catalogOptions.metastore.read(declared),
      ['filesystem', 'rest', 'dlf'],
      OTHER_METASTORES,
    );
    if (isRest(declared)) {
      const { RestCatalog } = await import('./rest/rest-catalog.ts');
      return RestCatalog.open(declared, () => this.secrets.resolve(declared), this.context, this.home);
    }
    const options = await this.secrets.resolve(declared);
    const warehouse = catalogOptions.warehouse.read(options);
    if (warehouse === undefined)
      throw invalid("a Paimon catalog needs the option 'warehouse', the folder of its tables");
    const path = await canonicalPath(warehouse);
    const store = await openStore(path, options, this.context);
    const folders = new FilesystemCatalog({ ...this.context, store }, path, this.localHome, declared);
    if (!isDlf(declared)) return folders;
    const { DlfCatalog } = await import('./dlf/dlf-catalog.ts');
    return new DlfCatalog(folders, options, this.context);
  }
}

const isDlf = (options: Options): boolean => catalogOptions.metastore.read(options) === 'dlf';
const isRest = (options: Options): boolean => catalogOptions.metastore.read(options) === 'rest';

function requireChoice(what: string, value: string, implemented: readonly string[], others: readonly string[]): void {
  if (others.includes(value))
    throw unsupported(`the ${what} '${value}'`, {
      remedy: `use one of ${implemented.map((each) => `'${each}'`).join(', ')}`,
    });
  if (implemented.includes(value)) return;
  throw invalid(`unknown ${what} '${value}'${didYouMean(value, implemented) || `; use '${implemented[0]}'`}`);
}
