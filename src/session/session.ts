import type { Catalog, CatalogTable, ObjectId, View } from '../catalog/catalog.ts';
import { Catalogs, LAKE } from '../catalog/catalogs.ts';
import { Secrets } from '../catalog/secrets.ts';
import type { ConnectorContext } from '../connectors/connector.ts';
import { sourceCatalogs } from '../connectors/registry.ts';
import type { Engine } from '../engine/engine.ts';
import type { JobOptions } from '../jobs/status.ts';
import type { UserFunction } from '../sql/functions/user-function.ts';
import type { Name } from '../sql/parse/ast.ts';
import type { Source } from '../sql/ports.ts';
import type { FileStore } from '../storage/file-store.ts';
import type { LocalLinks } from '../table/blob/presign.ts';
import type { TableContext } from '../table/table.ts';
import type { Environment } from '../types/environment.ts';
import { invalid, LochanError, messageOf, type Position } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { didYouMean } from '../types/suggest.ts';
import { Access, type AccessHost, type Restrictions } from './access/access.ts';
import { sessionCatalogs } from './access/session-catalogs.ts';
import { Jobs } from './jobs.ts';
import { locate } from './outcome.ts';
import { Settings } from './settings.ts';

export interface ConnectionParts {
  /** How the warehouse is reached, if not through `store`. */
  readonly reach?: { readonly store: FileStore; readonly options: Options };
  readonly secrets?: Secrets;
  readonly engine: Engine;
  readonly store: FileStore;
  readonly environment: Environment;
  /** Absolute and canonical. */
  readonly warehouse: string;
  readonly home: string;
  readonly print: ConnectorContext['print'];
}

/** Where short names are looked up. */
export interface Scope {
  readonly catalog: string;
  readonly database: string;
}

export interface FullName extends Scope, ObjectId {}

export type CatalogObject = CatalogTable | View;

export const pathOf = ({ catalog, database, name }: FullName): string[] => [catalog, database, name];
export const nameText = (name: FullName): string => pathOf(name).join('.');

/** Objects that last as long as the session, and hide a catalog's of the same name. */
class Temporaries<T> {
  private readonly entries = new Map<string, { readonly name: FullName; readonly value: T }>();

  get(name: FullName): T | undefined {
    return this.entries.get(JSON.stringify(pathOf(name)))?.value;
  }

  set(name: FullName, value: T): void {
    this.entries.set(JSON.stringify(pathOf(name)), { name, value });
  }

  delete(name: FullName): boolean {
    return this.entries.delete(JSON.stringify(pathOf(name)));
  }

  addAll(other: Temporaries<T>): void {
    for (const { name, value } of other.entries.values()) this.set(name, value);
  }

  namesIn({ catalog, database }: Scope, wanted: (value: T) => boolean = () => true): string[] {
    return [...this.entries.values()].flatMap(({ name, value }) =>
      name.catalog === catalog && name.database === database && wanted(value) ? name.name : [],
    );
  }
}

/** What the sessions of one connection share. */
export interface Connection extends AccessHost {
  readonly engine: Engine;
  readonly tableContext: TableContext;
  readonly print: ConnectorContext['print'];
  readonly jobs: Jobs;
  /** Set within a server. */
  readonly blobLinks?: LocalLinks | undefined;
}

export function openConnection(parts: ConnectionParts): Connection {
  const { engine, store, environment, warehouse, home, print, secrets = new Secrets(store, home) } = parts;
  const tableContext = { store, environment };
  const lake = { warehouse, options: {}, store, ...parts.reach };
  const catalogs = new Catalogs(tableContext, secrets, home, lake, sourceCatalogs({ engine, environment }));
  const jobs = new Jobs({ ...tableContext, engine }, (error) => presentError(secrets, error));
  return { engine, tableContext, print, secrets, catalogs, warehouse, home, jobs };
}

/** One client's state: where it is, what it has set and declared, and what it may do. */
export class Session {
  readonly engine: Engine;
  readonly tableContext: TableContext;
  readonly print: ConnectorContext['print'];
  readonly secrets: Secrets;
  readonly catalogs: Catalogs;
  readonly warehouse: string;
  readonly jobs: Jobs;
  readonly blobLinks: LocalLinks | undefined;
  readonly settings = new Settings();
  readonly temporaryObjects = new Temporaries<CatalogObject>();
  readonly temporaryFunctions = new Temporaries<UserFunction>();
  /** By lower-case name. They belong to no database. */
  readonly systemFunctions = new Map<string, UserFunction>();
  current: Scope = { catalog: LAKE, database: 'default' };
  /** Tables that the session's owner provides beside the catalogs', such as the MySQL port's information_schema. */
  builtInTable: (name: FullName) => Source | undefined = () => undefined;

  constructor(
    readonly connection: Connection,
    readonly access = new Access(connection),
  ) {
    this.engine = connection.engine;
    this.tableContext = connection.tableContext;
    this.print = connection.print;
    this.secrets = connection.secrets;
    this.catalogs = sessionCatalogs(connection.catalogs, access);
    this.warehouse = connection.warehouse;
    this.jobs = connection.jobs;
    this.blobLinks = connection.blobLinks;
  }

  /** A new session of the same connection, which may do no more than this one. It keeps only the system functions. */
  fork(
    restrictions: Restrictions = {},
    replaced: Partial<Pick<Connection, 'catalogs' | 'print' | 'jobs' | 'blobLinks'>> = {},
  ): Session {
    const fork = new Session({ ...this.connection, ...replaced }, this.access.restricted(restrictions));
    for (const [name, code] of this.systemFunctions) fork.systemFunctions.set(name, code);
    return fork;
  }

  /** Takes on what USE, SET and CREATE TEMPORARY have done in the other. */
  continueFrom(other: Session): void {
    this.current = other.current;
    this.settings.values = other.settings.values;
    this.temporaryObjects.addAll(other.temporaryObjects);
    this.temporaryFunctions.addAll(other.temporaryFunctions);
  }

  qualify({ parts, at }: Name, scope: Scope = this.current): FullName {
    if (parts.length > 3) throw invalid('a name has at most three parts: catalog.database.name', { position: at });
    return { catalog: parts.at(-3) ?? scope.catalog, database: parts.at(-2) ?? scope.database, name: parts.at(-1)! };
  }

  qualifyDatabase({ parts, at }: Name): Scope {
    if (parts.length > 2) throw invalid("a database's name has at most two parts: catalog.database", { position: at });
    return { catalog: parts.at(-2) ?? this.current.catalog, database: parts.at(-1)! };
  }

  /** The catalog, provided that it has the database. */
  async catalogWith(scope: Scope): Promise<Catalog> {
    const catalog = await this.catalogs.get(scope.catalog);
    if (await catalog.hasDatabase(scope.database)) return catalog;
    const suggestion = didYouMean(scope.database, await catalog.databases()) || '; see SHOW DATABASES';
    throw invalid(`database '${scope.database}' does not exist in catalog '${scope.catalog}'${suggestion}`);
  }

  /** The catalog's own table or view, whatever temporary one hides it. */
  async findStored(name: FullName): Promise<CatalogObject | undefined> {
    const catalog = await this.catalogs.get(name.catalog);
    return (await catalog.findTable(name)) ?? catalog.views(name.database).find(name.name);
  }

  async find(name: FullName): Promise<CatalogObject | undefined> {
    return this.temporaryObjects.get(name) ?? this.findStored(name);
  }

  /** Tables and views, the temporary ones too. */
  async objectNames(scope: Scope): Promise<string[]> {
    const catalog = await this.catalogs.get(scope.catalog);
    const stored = await Promise.all([catalog.tables(scope.database), catalog.views(scope.database).names()]);
    return [...new Set([...stored.flat(), ...this.temporaryObjects.namesIn(scope)])];
  }

  /** The error as the caller gets it: with a place in the script, and without any secret. */
  presentError(error: unknown, position?: Position): unknown {
    return presentError(this.secrets, error, position);
  }

  /** The options, with notices that show no secret. */
  masking(options: JobOptions): JobOptions {
    const { onNotice } = options;
    return { ...options, onNotice: (notice) => onNotice?.({ ...notice, message: this.secrets.mask(notice.message) }) };
  }

  async missing(what: 'table' | 'view', name: FullName): Promise<Error> {
    await this.catalogWith(name);
    const names = await this.objectNames(name);
    // The default warehouse is relative, so a command in the wrong folder finds an empty one.
    const isEmpty = names.length === 0 && name.catalog === LAKE;
    const otherwise = isEmpty ? `; that database is empty in the warehouse ${this.warehouse}` : '; see SHOW TABLES';
    return invalid(`${what} '${nameText(name)}' does not exist${didYouMean(name.name, names) || otherwise}`);
  }
}

function presentError(secrets: Secrets, error: unknown, position?: Position): unknown {
  const message = secrets.mask(messageOf(error));
  if (message === messageOf(error)) return position ? locate(error, position) : error;
  // Its stack and its cause would show the secret too.
  const { kind, position: own } = error instanceof LochanError ? error : ({ kind: 'internal', position } as const);
  return new LochanError(kind, message, { position: own ?? position });
}
