// One client's state between its statements.
import type { Lake } from '../../library/lake.ts';
import { isSystemDatabase } from '../../session/databases.ts';
import type { FullName } from '../../session/session.ts';
import { messageOf } from '../../types/errors.ts';
import type { Access } from '../access.ts';
import { CODES, codeOf, PortError } from './errors.ts';
import type { Login } from './protocol/login.ts';
import { type Ending, Status } from './protocol/packets.ts';
import { describeObject, INFORMATION_SCHEMA, type Shape } from './schema/objects.ts';
import { SCHEMA_TABLE_NAMES, schemaTable } from './schema/tables.ts';
import { Transaction } from './transaction.ts';
import { Variables } from './variables.ts';

/** A client's connection, as the other connections see it. */
export interface Peer {
  readonly id: number;
  readonly address: string;
  readonly client: Client | undefined;
  /** Cancels its statement, if it has one. */
  interrupt(): void;
  close(): void;
}

/** What the connections of one port share. */
export interface Neighbourhood {
  readonly peers: ReadonlyMap<number, Peer>;
  readonly maxRequestBytes: number;
  readonly maxConnections: number;
  /** From `performance.now()`. */
  readonly startedAt: number;
  openSession(access: Access): Lake;
}

export interface Diagnostic {
  readonly level: 'Note' | 'Warning' | 'Error';
  readonly code: number;
  readonly message: string;
}

const MOST_DIAGNOSTICS = 1024;

export class Client {
  readonly id: number;
  readonly address: string;
  readonly user: string;
  readonly access: Access;
  readonly lake: Lake;
  readonly variables: Variables;
  readonly transaction: Transaction;
  readonly schemaTableNames = SCHEMA_TABLE_NAMES;
  /** Of the last statement, for SHOW WARNINGS. */
  diagnostics: Diagnostic[] = [];
  /** Other statements than queries may hold passwords, so their text is not kept. */
  activity: { readonly running: boolean; readonly since: number; readonly query?: string | undefined } = {
    running: false,
    since: this.now,
  };

  private constructor(
    private readonly port: Neighbourhood,
    peer: Pick<Peer, 'id' | 'address'>,
    login: Login,
  ) {
    ({ id: this.id, address: this.address } = peer);
    ({ user: this.user, access: this.access } = login);
    this.lake = port.openSession(login.access);
    const { session } = this.lake;
    const facts = {
      max_allowed_packet: port.maxRequestBytes,
      max_connections: port.maxConnections,
      read_only: session.access.readOnly,
    };
    this.variables = new Variables(session.settings, facts);
    this.transaction = new Transaction(this.variables);
    session.builtInTable = ({ database, name }) =>
      isInformationSchema(database) ? schemaTable(this, name) : undefined;
  }

  /** A user who is named like a catalog starts in it. */
  static async open(port: Neighbourhood, peer: Pick<Peer, 'id' | 'address'>, login: Login): Promise<Client> {
    const client = new Client(port, peer, login);
    const { session } = client.lake;
    try {
      if (await session.catalogs.has(login.user))
        session.current = { catalog: login.user, database: (await session.catalogs.get(login.user)).defaultDatabase };
      if (login.database !== '') await client.use(login.database);
    } catch (error) {
      throw session.presentError(error);
    }
    return client;
  }

  get now(): number {
    return performance.now();
  }

  get account(): string {
    return `${this.user}@%`;
  }

  /** A read-only client neither sees nor ends a full one. */
  get visibleClients(): Client[] {
    return [...this.port.peers.values()].flatMap(({ client }) =>
      client && (this.access === 'full' || client.access !== 'full') ? client : [],
    );
  }

  get serverStatus(): {
    readonly Threads_connected: number;
    readonly Threads_running: number;
    readonly Uptime: number;
  } {
    const { peers, startedAt } = this.port;
    const running = [...peers.values()].filter(({ client }) => client?.activity.running);
    return {
      Threads_connected: peers.size,
      Threads_running: running.length,
      Uptime: Math.floor((this.now - startedAt) / 1000),
    };
  }

  ending(hasMore = false): Ending {
    const status =
      (this.variables.get('autocommit') ? Status.autocommit : 0) |
      (this.transaction.isOpen ? Status.inTransaction : 0) |
      (this.variables.hasMode('NO_BACKSLASH_ESCAPES') ? Status.noBackslashEscapes : 0) |
      (hasMore ? Status.moreResults : 0);
    return { status, warnings: this.diagnostics.filter(({ level }) => level !== 'Error').length };
  }

  diagnose(level: Diagnostic['level'], cause: unknown): void {
    if (this.diagnostics.length < MOST_DIAGNOSTICS)
      this.diagnostics.push({ level, code: codeOf(cause)[0], message: messageOf(cause) });
  }

  /** The database's own spelling, provided that it exists. */
  async requireDatabase(database: string, catalog = this.lake.current.catalog): Promise<string> {
    if (isInformationSchema(database)) return INFORMATION_SCHEMA;
    if (!(await isSystemDatabase(this.lake.session, { catalog, database })))
      await this.lake.session.catalogWith({ catalog, database });
    return database;
  }

  /** Takes `catalog.database` too, unless a database has that name. */
  async use(name: string): Promise<void> {
    const { session } = this.lake;
    const [, first, rest] = /^([^.]+)\.(.+)$/s.exec(name) ?? [];
    const isQualified =
      first !== undefined &&
      (await session.catalogs.has(first)) &&
      !(await (await session.catalogs.get(session.current.catalog)).hasDatabase(name));
    const catalog = isQualified ? first : session.current.catalog;
    session.current = { catalog, database: await this.requireDatabase(isQualified ? rest! : name, catalog) };
  }

  describe(name: FullName): Promise<Shape> {
    return this.lake.session.engine.withWork((work) => describeObject(this, work, name));
  }

  kill(id: number, onlyQuery: boolean): void {
    if (!this.visibleClients.some((client) => client.id === id))
      throw new PortError(CODES.unknownConnection, `there is no connection ${id}; see SHOW PROCESSLIST`);
    const peer = this.port.peers.get(id)!;
    if (onlyQuery) peer.interrupt();
    else peer.close();
  }
}

const isInformationSchema = (database: string): boolean => database.toLowerCase() === INFORMATION_SCHEMA;
