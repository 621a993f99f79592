// Decides when, and whether, a table whose rows changed behind the binlog is read again.
import { mysqlOptions } from '../options.ts';
import { tableKey } from '../schema/state.ts';
import { capturedTable } from '../schema/types.ts';
import { isPassing } from '../wire/errors.ts';
import { quoteTable } from './chunk-key.ts';
import { type TableName, tableText } from './position.ts';
import type { Server } from './server.ts';
import { howToReload, type Setup } from './setup.ts';
import type { Tables } from './tables.ts';

const { rereadRows } = mysqlOptions;
/** The pause after a reading grows with its rows, which keeps its share of the job's time small. */
const [LEAST_PAUSE_MILLIS, PAUSE_MILLIS_PER_ROW] = [1000, 0.1];
/** They make a pause of an hour, and counting on would only keep the server busy. */
const MOST_COUNTED_ROWS = 36_000_000;

export class Rereads {
  private readonly tooLarge = new Set<string>();
  private pausedUntil = 0;

  constructor(
    private readonly setup: Setup,
    private readonly server: Server,
    private readonly tables: Tables,
  ) {}

  get isDue(): boolean {
    return this.tables.stale.length > 0 && this.setup.environment.now() >= this.pausedUntil;
  }

  /** The stale tables that may be read again. It warns of the others. */
  async choose(): Promise<TableName[]> {
    const { options, request, mapping, environment } = this.setup;
    const most = rereadRows.read(options);
    const isMirror = ['initial', 'snapshot'].includes(mysqlOptions.mode.read(options));
    const chosen: TableName[] = [];
    let total = 0;
    for (const table of this.tables.stale.flatMap((name) => this.tables.find(name) ?? [])) {
      if (!isMirror || !(await request.mayReread?.(capturedTable(table, mapping)))) {
        this.warn(table, 'its sink is more than a copy of it');
        continue;
      }
      if (this.tooLarge.has(tableKey(table))) continue;
      const rows = await this.countUpTo(table, most === undefined ? MOST_COUNTED_ROWS : most + 1);
      if (most !== undefined && rows > most) {
        this.tooLarge.add(tableKey(table));
        this.warn(table, `it has more rows than '${rereadRows.key}'`);
      } else {
        chosen.push(table);
        total += rows;
      }
    }
    this.pausedUntil = environment.now() + LEAST_PAUSE_MILLIS + total * PAUSE_MILLIS_PER_ROW;
    return chosen;
  }

  private async countUpTo(table: TableName, limit: number): Promise<number> {
    try {
      const sql = `SELECT COUNT(*) FROM (SELECT 1 FROM ${quoteTable(table)} LIMIT ${limit}) AS few`;
      return Number((await this.server.connection.query(sql))[0]![0]);
    } catch (error) {
      if (isPassing(error)) throw error;
      // The copy will explain it, unless the binlog shows first that the table is gone.
      return 0;
    }
  }

  private warn(table: TableName, reason: string): void {
    this.setup.warn(
      `a foreign key or a new type may have changed rows of ${tableText(table)}, which MySQL does not log; it is not ` +
        `read again, as ${reason}; mend it with 'lochan verify --repair', or ${howToReload(this.setup, table)}`,
    );
  }
}
