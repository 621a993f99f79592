import assert from 'node:assert/strict';
import { mysqlCapture } from '../../src/connectors/mysql/capture/source.ts';
import { rowsOf } from '../../src/engine/relation.ts';
import { ROW_KIND_NAMES } from '../../src/types/datum.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { engine } from './engine.ts';
import type { MysqlServer } from './mysql.ts';

const textOf = (row) => JSON.stringify(row.map((value) => (value === null ? null : String(value))));

export const accountOf = ({ hostname, port, username, password }: MysqlServer) => ({
  hostname,
  port: String(port),
  username,
  password,
});

/** Holds what a capture of one database gives, and fails unless that is an exact changelog. */
export class Mirror {
  position;
  notices: string[] = [];
  events: string[] = [];
  /** Every change, as `table kind values`. */
  log: string[] = [];
  last;
  private tables = new Map<string, Map<string, number>>();
  private lifetime;
  private reader;

  constructor(
    public mysql: MysqlServer,
    readonly database: string,
    public options = {},
  ) {}

  /** Starts a run from the last batch's position. */
  async open({ once = false, ...request } = {}) {
    await this.close();
    this.lifetime = engine.begin();
    const job = { name: 'mirror', id: this.database, once, lifetime: this.lifetime };
    const source = mysqlCapture({ ...accountOf(this.mysql), ...this.options }, { environment: systemEnvironment });
    this.reader = await source.open({
      job: { ...job, folder: '', durable: true, notice: (_, message) => this.notices.push(message) },
      position: this.position && JSON.parse(JSON.stringify(this.position)),
      includes: ({ database }) => database === this.database,
      metadata: [],
      reloads: () => false,
      needsOldRows: () => true,
      ...request,
    });
  }

  async close() {
    await this.lifetime?.close();
    this.lifetime = undefined;
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  async step() {
    await this.reader.wait(AbortSignal.timeout(20_000));
    return engine.withWork(async (work) => {
      const batch = await this.reader.read(work);
      assert.ok(batch.events.length === 0 || batch.changes.length === 0, 'a batch has events or rows');
      assert.equal(new Set(batch.changes.map(({ table }) => table.name)).size, batch.changes.length);
      for (const event of batch.events) this.heed(event);
      for (const { table, rows } of batch.changes) {
        const all = [];
        for await (const part of work.batches(rows)) all.push(...rowsOf(part));
        this.apply(table.name, rows.changes ? all : all.map((row) => [...row, 0]));
      }
      this.position = batch.position;
      this.last = batch;
      return batch;
    });
  }

  async until(holds) {
    for (const deadline = Date.now() + 60_000; !(await holds()); await this.step()) {
      assert.ok(Date.now() < deadline, `gave up waiting; notices: ${this.notices}`);
    }
  }

  /** One run, through all that the server holds. */
  async runOnce(request = {}) {
    await this.open({ ...request, once: true });
    while (!(await this.step()).ended);
    await this.close();
  }

  rows(table: string): string[] {
    return [...(this.tables.get(table) ?? [])].flatMap(([text, count]) => Array(count).fill(text)).sort();
  }

  /** For columns of numbers and text. */
  async sourceRows(table: string, columns = '*'): Promise<string[]> {
    const rows = await this.mysql.query(`SELECT ${columns} FROM ${this.database}.${table}`);
    return rows.map((row) => textOf(Object.values(row))).sort();
  }

  async assertEqual(...tables: string[]) {
    for (const table of tables) assert.deepEqual(this.rows(table), await this.sourceRows(table), table);
  }

  private heed(event) {
    const { name } = event.table;
    this.events.push(`${event.reload ? 'reload' : event.kind} ${name}`);
    if (event.kind === 'alter') {
      const moved = new Map();
      for (const text of this.rows(name)) {
        const row = textOf(event.origins.map((origin) => JSON.parse(text)[origin] ?? null));
        moved.set(row, (moved.get(row) ?? 0) + 1);
      }
      this.tables.set(name, moved);
    } else if (event.kind === 'drop') this.tables.delete(name);
    else {
      if (event.kind === 'create' && !event.reload) assert.deepEqual(this.rows(name), [], `${name} is created twice`);
      this.tables.set(name, new Map());
    }
  }

  private apply(name: string, changes) {
    const counts = this.tables.get(name);
    assert.ok(counts, `rows of ${name} come before its creation`);
    for (const [i, change] of changes.entries()) {
      const [text, kind] = [textOf(change.slice(0, -1)), ROW_KIND_NAMES[change.at(-1)]];
      assert.equal(kind === '-U', ROW_KIND_NAMES[changes[i + 1]?.at(-1)] === '+U', 'an update has both of its images');
      const count = (counts.get(text) ?? 0) + (kind.startsWith('+') ? 1 : -1);
      assert.ok(count >= 0, `${name} retracts ${text}, which it was not given`);
      if (count > 0) counts.set(text, count);
      else counts.delete(text);
      this.log.push(`${name} ${kind} ${text}`);
    }
  }
}
