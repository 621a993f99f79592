// Reads a MySQL table's rows by both routes: a snapshot, and the binlog.
import type { BinlogEvent } from '../../src/connectors/mysql/binlog/events.ts';
import { GtidSet } from '../../src/connectors/mysql/binlog/gtid-set.ts';
import { type BinlogRequest, openBinlog } from '../../src/connectors/mysql/binlog/stream.ts';
import { CharacterSets } from '../../src/connectors/mysql/columns/character-sets.ts';
import type { BufferOptions, RowBuffer } from '../../src/connectors/mysql/columns/row-buffer.ts';
import { Spool } from '../../src/connectors/mysql/columns/spool.ts';
import { readTables } from '../../src/connectors/mysql/schema/read.ts';
import { capturedTable } from '../../src/connectors/mysql/schema/types.ts';
import { MysqlConnection } from '../../src/connectors/mysql/wire/connection.ts';
import { connectionSettings } from '../../src/connectors/mysql/wire/settings.ts';
import { type Relation, rowsOf } from '../../src/engine/relation.ts';
import type { Work } from '../../src/engine/work.ts';
import type { Datum } from '../../src/types/datum.ts';
import { engine } from './engine.ts';
import type { MysqlServer } from './mysql.ts';

function settingsOf({ hostname, port, username, password }: MysqlServer, more: Record<string, string> = {}) {
  return connectionSettings({ hostname, port: String(port), username, password, ...more });
}

export async function allRows(work: Work, relation: Relation) {
  const batches: Datum[][][] = [];
  for await (const batch of work.batches(relation)) batches.push(rowsOf(batch));
  return batches.flat();
}

/** Runs a test in a new database `test`, on a new session of root's. */
export function withRoutes<T>(mysql: MysqlServer, test: (routes: Routes) => Promise<T>, budget?: number) {
  return engine.withWork(async (work) => {
    const root = await MysqlConnection.open(settingsOf(mysql, { username: 'root', password: '' }), work.signal);
    await root.queries(['DROP DATABASE IF EXISTS test', 'CREATE DATABASE test CHARSET utf8mb4', 'USE test']);
    const characterSets = new CharacterSets(settingsOf(mysql));
    return test(new Routes(mysql, work, root, characterSets, await Spool.open(work, characterSets, budget)));
  });
}

export class Routes {
  constructor(
    private readonly mysql: MysqlServer,
    readonly work: Work,
    readonly root: MysqlConnection,
    private readonly characterSets: CharacterSets,
    private readonly spool: Spool,
  ) {}

  connect(options?: Record<string, string>) {
    return MysqlConnection.open(settingsOf(this.mysql, options), this.work.signal);
  }

  async executed() {
    return GtidSet.parse((await this.root.query('SELECT @@gtid_executed'))[0]![0]!);
  }

  open(request: Pick<BinlogRequest, 'start'> & Partial<BinlogRequest>, options?: Record<string, string>) {
    const usual = { serverId: 77, heartbeatMillis: 1000, characterSets: this.characterSets, signal: this.work.signal };
    return openBinlog(settingsOf(this.mysql, options), { ...usual, ...request });
  }

  async eventsFrom(start: BinlogRequest['start']) {
    const stream = await this.open({ start, stopAtEnd: true });
    const events: BinlogEvent[] = [];
    for (let more = await stream.next(); more.length > 0; more = await stream.next()) events.push(...more);
    stream.close();
    return events;
  }

  /** What the statements add to the binlog. */
  async logged(...statements: string[]) {
    const gtids = await this.executed();
    for (const statement of statements) await this.root.query(statement);
    const events = await this.eventsFrom({ gtids });
    return events.slice(events.findIndex(({ kind }) => kind === 'gtid'));
  }

  /** For table `t` as it is now. */
  async buffer(options?: BufferOptions) {
    const [table] = await readTables(this.root, [{ database: 'test', name: 't' }]);
    const { fields } = capturedTable(table!, { tinyint1AsBoolean: true, comments: false });
    return this.spool.buffer(table!, fields, options);
  }

  take(buffer: RowBuffer, rowCount?: number) {
    return allRows(this.work, buffer.take(this.work, rowCount));
  }

  async snapshot() {
    const buffer = await this.buffer();
    const connection = await this.connect();
    await buffer.copy(connection, 'ORDER BY 1').finally(connection.close);
    return this.take(buffer);
  }

  async changes(statements: string[], options?: BufferOptions) {
    const events = await this.logged(...statements);
    const buffer = await this.buffer(options);
    for (const event of events) if (event.kind === 'rows') buffer.appendEvent(event);
    return this.take(buffer);
  }
}
