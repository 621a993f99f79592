import { requireSafeName } from '../../storage/names.ts';
import type { TableDefinition } from '../../table/schema/definition.ts';
import type { TableContext } from '../../table/table.ts';
import { invalid, LochanError } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import type { Catalog, CatalogTable, Creation, DatabaseChange, ModuleFunction, ObjectId, View } from '../catalog.ts';
import type { Documents } from '../documents.ts';
import { catalogOptions } from '../options.ts';
import { firstSchema, functionFolder, savedFunctions } from '../paimon-catalog.ts';
import { databaseRoute, objectRoute, RestApi, unless } from './api.ts';
import { DRAFT_PATTERN, type Draft, draftOf, newDraft } from './drafts.ts';
import { restOptions } from './options.ts';
import { identifierOf } from './protocol/names.ts';
import { encodeStatedSchema, requirePaimonTable, type StatedSchema } from './protocol/tables.ts';
import { RestTables } from './tables.ts';
import { Refusal } from './transport.ts';
import { RestViews } from './views.ts';

/** A catalog that a server keeps, reached by Paimon's REST protocol. */
export class RestCatalog implements Catalog {
  readonly type = 'paimon';
  readonly defaultDatabase: string;
  private readonly listed: RestTables;

  private constructor(
    private readonly api: RestApi,
    private readonly host: TableContext,
    private readonly home: string,
    readonly options: Options,
  ) {
    this.defaultDatabase = catalogOptions.defaultDatabase.read(options);
    this.listed = new RestTables(api, host);
  }

  /** `resolved` gives the declared options with their secrets. */
  static async open(
    declared: Options,
    resolved: () => Promise<Options>,
    host: TableContext,
    home: string,
  ): Promise<RestCatalog> {
    return new RestCatalog(await RestApi.connect(resolved, host), host, home, declared);
  }

  /** Makes the default database, if the user may. */
  async check(): Promise<void> {
    try {
      if (!(await this.hasDatabase(this.defaultDatabase))) await this.createDatabase(this.defaultDatabase);
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 403)) throw error;
    }
  }

  databases(): Promise<string[]> {
    return this.api.list(['databases'], 'databases');
  }

  async hasDatabase(name: string): Promise<boolean> {
    return unless(
      404,
      this.api.get(databaseRoute(name), () => true),
      false,
    );
  }

  createDatabase(name: string, options: Options = {}): Promise<boolean> {
    return unless(409, this.api.post(['databases'], { name: requireSafeName(name, 'database'), options }), false);
  }

  async alterDatabase(name: string, change: DatabaseChange): Promise<void> {
    await this.api.post(databaseRoute(name), change);
  }

  async dropDatabase(name: string): Promise<boolean> {
    if (name === 'default' && restOptions.tokenProvider.read(this.options) === 'dlf') {
      throw invalid("the database 'default' of a DLF catalog cannot be dropped");
    }
    const dropped = await unless(404, this.api.delete(databaseRoute(name)), false);
    await this.host.store.deleteTree(this.functionFolder(name));
    return dropped;
  }

  async tables(database: string): Promise<string[]> {
    const names = await this.allTables(database);
    const finished = await this.finishReplacements(database, names);
    return [...new Set([...names.filter((name) => !draftOf(name)), ...finished])];
  }

  async findTable(id: ObjectId): Promise<CatalogTable | undefined> {
    // The server would answer for a branch, which the session opens from its table.
    if (id.name.includes('$')) return undefined;
    const table = (await this.listed.open(id)) ?? ((await this.recover(id)) ? await this.listed.open(id) : undefined);
    return table && { kind: 'paimon', table };
  }

  async createTable(id: ObjectId, definition: TableDefinition, { fill, replace }: Creation = {}): Promise<boolean> {
    const name = `${id.database}.${requireSafeName(id.name, 'table')}`;
    if (draftOf(id.name)) throw invalid(`'${id.name}' has the form of a draft's name; choose another`);
    const schema = firstSchema(name, definition, this.api.options, this.host.environment);
    requirePaimonTable(name, schema.options);
    if (replace && (await this.listed.listing(id))) return this.replaceTable(id, schema, fill);
    // No draft here: not every server can rename a table that has rows. That of Paimon's tests loses its path.
    if (!(await this.create(id, schema))) return false;
    try {
      await fill?.(await this.opened(id));
    } catch (error) {
      // The table could be seen meanwhile, and what another writer has put into it must stay.
      await Promise.allSettled([this.removeIfEmpty(id)]);
      throw error;
    }
    return true;
  }

  async dropTable(id: ObjectId): Promise<boolean> {
    const exists = (await this.listed.listing(id)) !== undefined || (await this.recover(id));
    return exists && this.remove(id);
  }

  renameTable(id: ObjectId, to: ObjectId): Promise<boolean> {
    requireSafeName(to.name, 'table');
    const request = { source: identifierOf(id), destination: identifierOf(to) };
    return unless(404, unless(409, this.api.post(['tables', 'rename'], request), false), false);
  }

  views(database: string): Documents<View> {
    return new RestViews(this.api, database);
  }

  functions(database: string): Documents<ModuleFunction> {
    return savedFunctions(this.host.store, this.functionFolder(database));
  }

  private functionFolder(database: string): string {
    return functionFolder(this.home, JSON.stringify([this.options.uri, this.options.warehouse, database]));
  }

  private create(id: ObjectId, schema: StatedSchema): Promise<boolean> {
    const request = { identifier: identifierOf(id), schema: encodeStatedSchema(schema) };
    return unless(409, this.api.post([...databaseRoute(id.database), 'tables'], request), false);
  }

  /** `name` is what messages call it. */
  private async opened(id: ObjectId, name = `${id.database}.${id.name}`): Promise<CatalogTable & { kind: 'paimon' }> {
    const table = await this.listed.open(id, name);
    if (table) return { kind: 'paimon', table };
    throw new LochanError('conflict', `table ${name} was dropped as soon as it was made; run the statement again`);
  }

  private async replaceTable(id: ObjectId, schema: StatedSchema, fill: Creation['fill']): Promise<boolean> {
    const draft = newDraft(id.name, this.host.environment);
    const incoming = { ...id, name: draft.incoming };
    const replaced = { ...id, name: draft.replaced };
    try {
      await this.create(incoming, schema);
      await fill?.(await this.opened(incoming, `${id.database}.${id.name}`));
      await this.renameTable(id, replaced);
    } catch (error) {
      // The old table may have made way, though the answer was lost. Then the draft must stay.
      await Promise.allSettled([this.listed.listing(replaced).then(async (made) => made || this.remove(incoming))]);
      throw error;
    }
    // Whoever has missed the table may have been quicker to move the draft in.
    const created = (await this.renameTable(incoming, id)) || !(await this.remove(incoming));
    await this.sweep(id.database, draft);
    return created;
  }

  private async removeIfEmpty(id: ObjectId): Promise<void> {
    if (!(await (await this.opened(id)).table.snapshots.latest())) await this.remove(id);
  }

  private remove(id: ObjectId): Promise<boolean> {
    return unless(404, this.api.delete(objectRoute('table', id)), false);
  }

  private allTables(database: string, tableNamePattern?: string): Promise<string[]> {
    const filter: Options = tableNamePattern === undefined ? {} : { tableNamePattern };
    return unless(404, this.api.list([...databaseRoute(database), 'tables'], 'tables', filter), []);
  }

  /** Whether a table that was missing was just being replaced, and is back. */
  private async recover({ database, name }: ObjectId): Promise<boolean> {
    try {
      const drafts = (await this.allTables(database, DRAFT_PATTERN)).filter((other) => draftOf(other)?.target === name);
      return (await this.finishReplacements(database, drafts)).length > 0 || drafts.some(isReplaced);
    } catch (error) {
      if (error instanceof Refusal && error.status === 403) return false;
      throw error;
    }
  }

  /** Moves in the drafts of processes that are between their two renames, or died there. Gives their new names. */
  private async finishReplacements(database: string, names: readonly string[]): Promise<string[]> {
    const decided = names.filter(isReplaced).map((name) => draftOf(name)!);
    const waiting = decided.filter(({ incoming }) => names.includes(incoming));
    for (const { incoming, target } of waiting) {
      const draft = { database, name: incoming };
      // One that has lost its name to another table must not appear when that is dropped.
      if (!(await this.renameTable(draft, { database, name: target }))) await this.remove(draft);
    }
    return waiting.map(({ target }) => target);
  }

  /** Drops the table that `done` has replaced, and what processes that died have left. */
  private async sweep(database: string, done: Draft): Promise<void> {
    const names = await this.allTables(database, DRAFT_PATTERN);
    await this.finishReplacements(database, names);
    for (const name of names) {
      const expires = draftOf(name)?.expires ?? Number.POSITIVE_INFINITY;
      if (name === done.replaced || expires < this.host.environment.now()) await this.remove({ database, name });
    }
  }
}

const isReplaced = (name: string): boolean => draftOf(name)?.replaced === name;
