// One request, as a route sees it.
import type { ObjectId } from '../../catalog/catalog.ts';
import { FilesystemCatalog } from '../../catalog/filesystem-catalog.ts';
import { splitObjectName } from '../../catalog/rest/protocol/names.ts';
import { JsonObject, parseJson } from '../../format/json.ts';
import type { Session } from '../../session/session.ts';
import { requireSafeName } from '../../storage/names.ts';
import { MAIN_BRANCH } from '../../table/log/paths.ts';
import { findTable, type Table } from '../../table/table.ts';
import { invalid, LochanError, messageOf } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import { missing, taken } from './failure.ts';

export interface Route {
  readonly method: 'GET' | 'POST' | 'DELETE';
  /** After the catalog's prefix, with `:name` for a parameter. */
  readonly path: string;
  /** Set on a POST that changes nothing. */
  readonly onlyReads?: boolean;
  // biome-ignore lint/suspicious/noConfusingVoidType: a change often has no answer
  handle(call: Call): Promise<object | void>;
}

export const DATABASE = '/databases/:database';
export const TABLE = `${DATABASE}/tables/:table`;

interface CallParts {
  readonly parameters: Options;
  readonly query: Options;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: string;
}

/** The catalogs that are served are those whose tables this process keeps in a warehouse itself. */
export async function servedCatalog({ catalogs }: Session, name: string): Promise<FilesystemCatalog> {
  const names = await catalogs.names();
  if (!names.includes(name)) {
    const hint = didYouMean(name, names) || "; set the option 'warehouse' to 'lake', or to a saved catalog's name";
    throw invalid(`this server has no catalog '${name}'${hint}`);
  }
  const { options } = await catalogs.definition(name);
  // Opening a catalog of another kind could lead back to this very server.
  const isOwn = options.type === 'paimon' && (options.metastore ?? 'filesystem') === 'filesystem';
  const catalog = isOwn && (await catalogs.get(name));
  if (catalog instanceof FilesystemCatalog) return catalog;
  throw invalid(`catalog '${name}' is not served, as it is no Paimon catalog with 'metastore' = 'filesystem'`);
}

export class Call {
  readonly query: Options;
  readonly headers: CallParts['headers'];

  constructor(
    readonly session: Session,
    readonly catalog: FilesystemCatalog,
    private readonly parts: CallParts,
  ) {
    this.query = parts.query;
    this.headers = parts.headers;
  }

  parameter(name: string): string {
    return this.parts.parameters[name]!;
  }

  /** Whatever trips `read` is the request's fault. */
  body<T>(read: (json: JsonObject) => T): T {
    try {
      return read(new JsonObject(parseJson(this.parts.body), 'the request'));
    } catch (error) {
      throw error instanceof LochanError ? error : invalid(`the request's body is malformed: ${messageOf(error)}`);
    }
  }

  /** The database in the path, or the given one, which must exist. */
  async database(name = this.parameter('database')): Promise<string> {
    if (await this.catalog.hasDatabase(name)) return name;
    throw missing('DATABASE', name);
  }

  /** The table or view in the path. */
  id(kind: 'table' | 'view'): ObjectId {
    return { database: this.parameter('database'), name: this.parameter(kind) };
  }

  /** The name may be that of a branch. */
  async findTable({ database, name }: ObjectId): Promise<Table | undefined> {
    const { table, branch } = splitObjectName(name);
    const found = await this.catalog.findTable({ database, name: table });
    if (found?.kind !== 'paimon') return undefined;
    const opened =
      branch === MAIN_BRANCH ? found.table : await findTable(found.table.context, { ...found.table, branch });
    opened?.sighting?.trust();
    return opened;
  }

  async table(id = this.id('table')): Promise<Table> {
    const table = await this.findTable(id);
    if (table) return table;
    throw missing('TABLE', `${id.database}.${id.name}`);
  }

  /** For a new table or view. The two share their names. */
  async requireFree(kind: 'table' | 'view', id: ObjectId): Promise<void> {
    if (requireSafeName(id.name, kind).includes('$')) {
      throw invalid(
        `'${id.name}' cannot be a new name, as '$' marks system tables and branches; choose one without it`,
      );
    }
    const [, table, view] = await Promise.all([
      this.database(id.database),
      this.findTable(id),
      this.catalog.views(id.database).find(id.name),
    ]);
    if (table || view) throw taken(table ? 'TABLE' : 'VIEW', `${id.database}.${id.name}`);
  }

  /** The name of what is to be created in the path's database. */
  newId(): ObjectId {
    const id = this.body((json) => objectIdOf(json.object('identifier')));
    if (id.database === this.parameter('database')) return id;
    throw invalid('the path and the body name different databases');
  }

  renaming(): [source: ObjectId, destination: ObjectId] {
    return this.body((json) => [objectIdOf(json.object('source')), objectIdOf(json.object('destination'))]);
  }
}

function objectIdOf(json: JsonObject): ObjectId {
  return { database: json.text('database'), name: json.text('object') };
}
