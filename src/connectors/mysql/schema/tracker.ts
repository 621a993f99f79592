import { isDeepStrictEqual } from 'node:util';
import { invalid, LochanError } from '../../../types/errors.ts';
import type { SchemaEvent, TableId } from '../../capture.ts';
import { type Altered, alterTable } from './alter.ts';
import { charsetOf, collationOf } from './collations.ts';
import { defineTable } from './define.ts';
import { alteredGhost, asHelper, type Ghost, type Helper, newGhost, swapped } from './ghosts.ts';
import { type LoggedStatement, parseDdl } from './parse/parse.ts';
import type { DdlStatement } from './parse/statement.ts';
import { type SchemaState, tableKey } from './state.ts';
import type { MysqlTable } from './table.ts';
import { capturedTable, type TypeMapping } from './types.ts';

export interface TrackerSettings {
  readonly mapping: TypeMapping;
  /** Whether to capture a table that is created, or renamed into place. */
  adopts(table: TableId): boolean;
  /** Whether a swap by gh-ost or pt-online-schema-change is an ALTER TABLE. Their own tables are then not captured. */
  readonly onlineSchemaChanges: boolean;
}

export interface SchemaChanges {
  readonly events: SchemaEvent[];
  /** Tables whose rows changed or appeared without row events. Each must be read from the server, `set` and copied. */
  readonly unlogged: TableId[];
}

type Statement<Kind> = Extract<DdlStatement, { readonly kind: Kind }>;
type Rename = Statement<'rename-tables'>['renames'][number];

const QUOTED_CHARACTERS = 300;

/** Follows the definitions of the captured tables through the statements of a binlog. */
export class SchemaTracker {
  private readonly captured = new Map<string, MysqlTable>();
  private readonly ghosts = new Map<string, Ghost>();
  private readonly databases = new Map<string, SchemaState['databases'][number]>();
  private readonly server: Pick<SchemaState, 'serverCollation' | 'lowerCaseTableNames'>;
  private saved: SchemaState | undefined;

  constructor(
    { tables, ghosts, databases, ...server }: SchemaState,
    private readonly settings: TrackerSettings,
  ) {
    this.server = server;
    for (const database of databases) this.databases.set(this.folded(database.name), database);
    for (const table of tables) this.set(table);
    for (const table of tables) if (this.helper(table)) this.forget(table);
    if (settings.onlineSchemaChanges) for (const ghost of ghosts) this.setGhost(ghost.table, ghost);
  }

  /** The same object until something changes. */
  get state(): SchemaState {
    const { ghosts, databases, server } = this;
    this.saved ??= {
      tables: this.tables(),
      ghosts: [...ghosts.values()],
      databases: [...databases.values()],
      ...server,
    };
    return this.saved;
  }

  tables(): MysqlTable[] {
    return [...this.captured.values()];
  }

  /** The same object until its definition changes. */
  table(id: TableId): MysqlTable | undefined {
    return this.captured.get(this.key(id));
  }

  set(table: MysqlTable): void {
    if (isDeepStrictEqual(table, this.table(table))) return;
    this.captured.set(this.key(table), table);
    this.saved = undefined;
  }

  forget(id: TableId): void {
    if (this.captured.delete(this.key(id))) this.saved = undefined;
  }

  /** Throws, and changes nothing, if the statement concerns a captured table and cannot be followed. */
  apply(logged: LoggedStatement): SchemaChanges {
    const changes: SchemaChanges = { events: [], unlogged: [] };
    const statement = parseDdl(logged);
    const [written] = statement.kind === 'write-rows' ? this.known(statement.tables) : [];
    if (written) {
      throw invalid(
        `a change to ${written.database}.${written.name} was logged as a statement, without its rows; ` +
          'set binlog_format = ROW in every session that writes to it',
      );
    }
    try {
      this.follow(statement, logged, changes);
    } catch (cause) {
      if (!(cause instanceof LochanError)) throw cause;
      const { sql } = logged;
      const excerpt = sql.length > QUOTED_CHARACTERS ? `${sql.slice(0, QUOTED_CHARACTERS)}…` : sql;
      const message = `cannot follow a statement on a captured table, as ${cause.message}: ${excerpt}`;
      throw new LochanError('unsupported', message, { cause });
    }
    return changes;
  }

  private follow(statement: DdlStatement, { sql, database, session }: LoggedStatement, changes: SchemaChanges): void {
    switch (statement.kind) {
      case 'create-table':
        this.create(statement, changes);
        break;
      case 'alter-table':
        this.alter(statement, this.collationOf(database), changes);
        break;
      case 'rename-tables':
        this.rename(statement.renames, changes);
        break;
      case 'drop-tables':
        for (const id of statement.tables) this.drop(id, changes);
        break;
      case 'truncate':
        for (const table of this.known(statement.tables)) changes.events.push(this.event('truncate', table));
        break;
      case 'create-database':
      case 'alter-database':
        this.defineDatabase(statement, session.serverCharset);
        break;
      case 'drop-database':
        this.dropDatabase(statement.database, changes);
        break;
      case 'unreadable':
        if (this.tables().some(({ name }) => this.folded(sql).includes(this.folded(name))))
          throw invalid(statement.reason);
    }
  }

  private create({ table: written, ifNotExists, body }: Statement<'create-table'>, changes: SchemaChanges): void {
    const id = this.stored(written);
    const before = this.table(id);
    const helper = this.helper(id);
    if (ifNotExists && (before || this.ghosts.has(this.key(id)))) return;
    const define = (): MysqlTable | undefined => {
      if (body === undefined) return undefined;
      if (body.kind === 'unreadable') throw invalid(body.reason);
      if (body.kind === 'columns') return defineTable(id, body, this.collationOf(id.database));
      const model = this.table(body.model);
      return model && { ...model, ...id };
    };
    if (helper?.isGhost) {
      this.redefineGhost(id, () => {
        const table = define();
        return table && newGhost(table);
      });
    } else if (this.wants(id)) {
      const table = define();
      if (table === undefined) changes.unlogged.push(id);
      else if (before) this.change(before, swapped(before, newGhost(table)), changes);
      else {
        this.set(table);
        changes.events.push(this.event('create', table));
      }
    }
  }

  private alter(
    { table: id, alterations }: Statement<'alter-table'>,
    sessionCollation: string,
    changes: SchemaChanges,
  ): void {
    const altered = (table: MysqlTable): Altered => alterTable(table, alterations, sessionCollation);
    const before = this.table(id);
    const ghost = this.ghosts.get(this.key(id));
    if (before) this.change(before, altered(before), changes);
    else if (ghost) this.redefineGhost(id, () => alteredGhost(ghost, altered(ghost.table)));

    for (const clause of alterations) {
      if (clause.kind !== 'replace-rows') continue;
      for (const table of this.known(clause.other ? [id, clause.other] : [id])) changes.unlogged.push(idOf(table));
    }
    const renaming = alterations.findLast((clause) => clause.kind === 'rename');
    if (renaming) this.rename([{ from: id, to: renaming.to }], changes);
  }

  private change(old: MysqlTable, { table: altered, origins }: Altered, changes: SchemaChanges): void {
    this.set(altered);
    const [before, table] = [capturedTable(old, this.settings.mapping), capturedTable(altered, this.settings.mapping)];
    if (isDeepStrictEqual(before, table) && origins.every((origin, index) => origin === index)) return;
    changes.events.push({ kind: 'alter', table, before, origins });
  }

  /** Only the outcome counts: which table ends up under each name. */
  private rename(renames: readonly Rename[], changes: SchemaChanges): void {
    const places = new Map<string, { id: TableId; holds: TableId | undefined }>();
    for (const { from, to } of renames) {
      const holds = places.get(this.key(from))?.holds ?? from;
      places.set(this.key(from), { id: from, holds: undefined });
      places.set(this.key(to), { id: this.stored(to), holds });
    }
    const setAside = new Set([...places.values()].flatMap(({ id, holds }) => this.awaitedSwap(id, holds) ?? []));
    const moves = [...places.values()].map(({ id, holds }) => ({
      id,
      holds,
      wanted: this.wants(id),
      arriving: holds && this.table(holds),
      ghost: holds && this.ghostFor(id, holds),
    }));
    for (const { id, holds, wanted, arriving, ghost } of moves) {
      if (holds && this.key(holds) === this.key(id)) continue;
      this.setGhost(id, undefined);
      const before = this.table(id);
      if (before && ghost) this.change(before, swapped(before, ghost), changes);
      else if (holds === undefined && !setAside.has(this.key(id))) this.drop(id, changes);
      else if (holds && wanted) {
        if (arriving) this.set({ ...arriving, ...id });
        changes.unlogged.push(id);
      }
    }
  }

  private ghostFor(original: TableId, id: TableId): Ghost | undefined {
    const helper = this.helper(id);
    return helper && this.key(helper.original) === this.key(original) ? this.ghosts.get(this.key(id)) : undefined;
  }

  /** A swap may take two statements. If the first has put `holds` out of its ghost's way, this is its key. */
  private awaitedSwap(id: TableId, holds: TableId | undefined): string | undefined {
    const helper = this.helper(id);
    if (!holds || !helper || this.key(helper.original) !== this.key(holds)) return undefined;
    return [...this.ghosts.values()].some(({ table }) => this.ghostFor(holds, table)) ? this.key(holds) : undefined;
  }

  private drop(id: TableId, changes: SchemaChanges): void {
    for (const table of this.known([id])) changes.events.push(this.event('drop', table));
    this.forget(id);
    this.setGhost(id, undefined);
  }

  private defineDatabase(statement: Statement<'create-database' | 'alter-database'>, serverCharset?: string): void {
    const { database, encoding } = statement;
    const before = this.databases.get(this.folded(database));
    if (before && statement.kind === 'create-database' && statement.ifNotExists) return;
    const { serverCollation } = this.server;
    const ofSession = collationOf(
      serverCharset === charsetOf(serverCollation) ? {} : { charset: serverCharset },
      serverCollation,
    );
    const inherited =
      statement.kind === 'alter-database' && encoding.charset === undefined ? before?.collation : undefined;
    const name = before?.name ?? database;
    this.databases.set(this.folded(name), { name, collation: collationOf(encoding, inherited ?? ofSession) });
    this.saved = undefined;
  }

  private dropDatabase(name: string, changes: SchemaChanges): void {
    const tables = [...this.tables(), ...[...this.ghosts.values()].map(({ table }) => table)];
    for (const table of tables) if (this.folded(table.database) === this.folded(name)) this.drop(table, changes);
    this.databases.delete(this.folded(name));
    this.saved = undefined;
  }

  /** A ghost that cannot be followed is forgotten. If it is swapped in after all, the table is copied again. */
  private redefineGhost(id: TableId, define: () => Ghost | undefined): void {
    try {
      this.setGhost(id, define());
    } catch (error) {
      if (!(error instanceof LochanError)) throw error;
      this.setGhost(id, undefined);
    }
  }

  private setGhost(id: TableId, ghost: Ghost | undefined): void {
    if (ghost) this.ghosts.set(this.key(id), ghost);
    else if (!this.ghosts.delete(this.key(id))) return;
    this.saved = undefined;
  }

  private wants(id: TableId): boolean {
    return this.table(id) !== undefined || (!this.helper(id) && this.settings.adopts(this.stored(id)));
  }

  private helper(id: TableId): Helper | undefined {
    return this.settings.onlineSchemaChanges ? asHelper(id, (other) => this.table(other) !== undefined) : undefined;
  }

  private known(ids: readonly TableId[]): MysqlTable[] {
    return ids.flatMap((id) => this.table(id) ?? []);
  }

  private event(kind: 'create' | 'truncate' | 'drop', table: MysqlTable): SchemaEvent {
    return { kind, table: capturedTable(table, this.settings.mapping) };
  }

  private collationOf(database: string): string {
    return this.databases.get(this.folded(database))?.collation ?? this.server.serverCollation;
  }

  /** A new table's name as the server keeps it. */
  private stored({ database, name }: TableId): TableId {
    if (this.server.lowerCaseTableNames === 1) return { database: this.folded(database), name: this.folded(name) };
    return { database: this.databases.get(this.folded(database))?.name ?? database, name };
  }

  private key(id: TableId): string {
    return this.folded(tableKey(id));
  }

  private folded(name: string): string {
    return this.server.lowerCaseTableNames === 0 ? name : name.toLowerCase();
  }
}

function idOf({ database, name }: TableId): TableId {
  return { database, name };
}
