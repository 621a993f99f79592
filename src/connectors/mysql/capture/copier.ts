// Copies tables without locks. After each step the job holds, of each table, exactly the rows up to its bound as of the
// follower's place. docs/ingest/mysql.md has the argument.

import type { CopyProgress } from '../../../sql/streams.ts';
import { explainCopyFailure } from '../checks.ts';
import { mysqlOptions } from '../options.ts';
import { readTables } from '../schema/read.ts';
import { tableKey } from '../schema/state.ts';
import type { MysqlTable } from '../schema/table.ts';
import { stringList } from '../wire/quote.ts';
import { ChunkKey } from './chunk-key.ts';
import type { Follower } from './follower.ts';
import { copyWhole } from './keyless.ts';
import { type Chunk, DRAFT_BYTES, type Outbox } from './outbox.ts';
import { type Copy, type TableName, tableText } from './position.ts';
import type { Server } from './server.ts';
import type { Setup } from './setup.ts';
import { steadyAcross } from './start.ts';
import { TableRows } from './table-rows.ts';

/** The first query of a table is small, since the size of its rows is only a guess. */
const FIRST_ROWS = 8192;
const GROWTH = 16;
const STEP_QUERIES = 32;

interface Statistics {
  readonly rows: number;
  readonly rowBytes: number;
  readonly isTransactional: boolean;
}

/** What a step may still read. */
interface Allowance {
  queries: number;
  bytes: number;
}

interface Reading extends Chunk {
  readonly copy: Copy;
  through: Chunk['through'];
}

export class Copier {
  private readonly statistics = new Map<string, Statistics>();
  private readonly finished = new Map<string, CopyProgress>();
  /** The first step is small, for a quick first commit. So is one that follows a spoilt one, to get through. */
  private isCautious = true;

  constructor(
    private readonly setup: Setup,
    private readonly server: Server,
    private readonly follower: Follower,
    private readonly outbox: Outbox,
  ) {}

  progress(copies: readonly Copy[]): CopyProgress[] {
    const all = new Map(this.finished);
    for (const copy of copies) all.set(tableKey(copy), progressOf(copy, this.statistics.get(tableKey(copy))?.rows));
    return [...all.values()];
  }

  async step(): Promise<void> {
    const { follower, outbox } = this;
    if (follower.tables.state.newcomers.length > 0) await this.admitNewcomers();
    await this.catchUp();
    const { copies } = follower.tables.state;
    await this.readStatistics(copies.filter((copy) => !this.statistics.has(tableKey(copy))));
    const allowance = { queries: this.isCautious ? 1 : STEP_QUERIES, bytes: DRAFT_BYTES };
    const hasKey = copies.length > 0 && follower.tables.find(copies[0]!)!.primaryKey.length > 0;
    this.isCautious = !(await (hasKey ? this.copyKeyed(allowance) : this.copyKeyless(allowance)));
    if (!outbox.isEmpty || !follower.tables.isCopying) outbox.seal();
  }

  /** Afterwards the tables show all that the follower has seen. */
  private async catchUp(): Promise<void> {
    const head = await this.server.head();
    await this.follower.follow(() => this.follower.hasReached(head));
    await this.server.awaitShown(this.follower.place);
  }

  private async admitNewcomers(): Promise<void> {
    const { follower } = this;
    const [{ newcomers, tables }] = await steadyAcross(
      async () => {
        const { newcomers } = follower.tables.state;
        return { newcomers, tables: await readTables(this.server.connection, newcomers) };
      },
      () => this.catchUp(),
    );
    for (const table of tables) this.statistics.delete(tableKey(table));
    follower.publish(follower.tables.admit(newcomers, tables));
    this.outbox.seal();
  }

  /** False if a schema change spoilt the step. */
  private async copyKeyed(allowance: Allowance): Promise<boolean> {
    const { follower, outbox, server } = this;
    const { tables } = follower;
    const readings: Reading[] = [];
    const failures: unknown[] = [];
    let isSpoilt = false;
    const spoil = (): void => {
      isSpoilt = true;
      follower.watch = undefined;
      for (const { rows } of readings) rows.discard();
      for (const rows of unstarted) outbox.discard(rows);
    };
    const unstarted: TableRows[] = [];
    follower.watch = { tables: new Set(), broken: spoil };
    try {
      for (const copy of tables.state.copies) {
        const table = tables.find(copy)!;
        if (table.primaryKey.length === 0 || !hasRoom(allowance)) break;
        const reading = { copy, rows: await TableRows.open(this.setup, table), through: copy.through };
        readings.push(reading);
        if (!copy.through) unstarted.push(await follower.rowsOf(table));
        // A failure may be due to a schema change, which the binlog is about to show.
        await this.read(reading, allowance).catch((error) => failures.push(error));
        if (failures.length > 0) await server.renewAfter(failures[0]);
        if (failures.length > 0 || reading.through) break;
      }
      const head = await server.head();
      follower.watch = { tables: new Set(readings.map(({ rows }) => rows.table)), broken: spoil };
      follower.reroute();
      await follower.follow(() => isSpoilt || follower.hasReached(head));
      if (isSpoilt) return false;
      const last = readings.at(-1)!.copy;
      if (failures.length > 0) throw explainCopyFailure(this.setup, failures[0], last, last.through);
      const changes = await Promise.all(readings.map(({ rows }) => follower.rowsOf(rows.table)));
      for (const [i, { copy, rows, through }] of readings.entries()) {
        const count = rows.buffer.rowCount;
        outbox.addRows(changes[i]!, { after: copy.through, chunk: { rows, through } });
        outbox.count(count, 0);
        this.record({ ...copy, rows: copy.rows + count, through });
      }
    } catch (error) {
      if (!isSpoilt) spoil();
      throw error;
    }
    follower.watch = undefined;
    follower.publish();
    return true;
  }

  /** Reads on from `reading.through`, and moves it. */
  private async read(reading: Reading, allowance: Allowance): Promise<void> {
    const { connection } = this.server;
    const { table, buffer } = reading.rows;
    const columns = reading.through?.columns;
    const key = columns ? new ChunkKey(table, columns) : await ChunkKey.choose(connection, table, this.setup.mapping);
    const most = mysqlOptions.chunkRows.read(this.setup.options) ?? Number.POSITIVE_INFINITY;
    let { rowBytes } = this.statisticsOf(table);
    let isDense = false;
    do {
      const after = reading.through;
      const known = Math.max(FIRST_ROWS, (reading.copy.rows + buffer.rowCount) * GROWTH);
      const fitting = Math.ceil(allowance.bytes / rowBytes);
      const rows = Math.min(most, fitting, this.isCautious || buffer.rowCount === 0 ? FIRST_ROWS : known);
      const guess: Chunk['through'] = isDense ? key.boundByAdding(after!, rows) : undefined;
      reading.through = guess ?? (await key.boundAfter(connection, after, rows));
      const bytes = buffer.byteCount;
      const count = await buffer.copy(connection, key.range(after, reading.through));
      isDense = count > 0 && isNear(after, reading.through, count);
      if (count > 0) rowBytes = Math.max(1, (buffer.byteCount - bytes) / count);
      allowance.bytes -= buffer.byteCount - bytes;
      allowance.queries--;
    } while (reading.through && hasRoom(allowance));
  }

  private async copyKeyless(allowance: Allowance): Promise<boolean> {
    const { follower, outbox } = this;
    for (const copy of follower.tables.state.copies) {
      const table = follower.tables.find(copy)!;
      if (table.primaryKey.length > 0 || !hasRoom(allowance)) break;
      const rows = await follower.rowsOf(table);
      const { isTransactional } = this.statisticsOf(table);
      const count = await copyWhole(this.setup, this.server, follower, rows, isTransactional);
      if (count === undefined) return false;
      if (count > 0) outbox.addRows(rows, undefined);
      outbox.count(count, 0);
      allowance.bytes -= rows.buffer.byteCount;
      allowance.queries--;
      this.record({ ...copy, rows: count });
      follower.publish();
    }
    return true;
  }

  private record(copy: Copy): void {
    const { through } = copy;
    this.follower.tables.copied(copy, through && copy);
    if (!through) this.finished.set(tableKey(copy), { ...progressOf(copy), done: true });
  }

  private statisticsOf(table: MysqlTable): Statistics {
    return this.statistics.get(tableKey(table)) ?? { rows: 0, rowBytes: 1, isTransactional: false };
  }

  private async readStatistics(tables: readonly TableName[]): Promise<void> {
    if (tables.length === 0) return;
    const rows = await this.server.connection.query(`
      SELECT table_schema, table_name, table_rows, avg_row_length, engine FROM information_schema.tables
      WHERE table_schema IN ${stringList(tables.map(({ database }) => database))}
      AND table_name IN ${stringList(tables.map(({ name }) => name))}`);
    for (const [database, name, count, rowBytes, engine] of rows) {
      this.statistics.set(tableKey({ database: database!, name: name! }), {
        rows: Number(count),
        rowBytes: Math.max(1, Number(rowBytes)),
        isTransactional: engine === 'InnoDB',
      });
    }
  }
}

export function progressOf(copy: Copy, estimatedRows = 0): CopyProgress {
  return { table: tableText(copy), rows: copy.rows, estimatedRows: Math.max(copy.rows, estimatedRows), done: false };
}

/** The last sliver of an allowance is not worth a query. */
const hasRoom = ({ queries, bytes }: Allowance): boolean => queries > 0 && bytes > DRAFT_BYTES / 8;

/** The range's rows fill at least half of the numbers between its bounds. */
function isNear(after: Chunk['through'], through: Chunk['through'], count: number): boolean {
  return Number(through?.values[0]) - Number(after?.values[0]) <= 2 * count;
}
