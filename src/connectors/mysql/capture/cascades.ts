// Notices when a foreign key may have changed a captured table behind the binlog, and has that table read again.
import type { RowsEvent, StatementEvent } from '../binlog/events.ts';
import { mysqlOptions } from '../options.ts';
import { tableKey } from '../schema/state.ts';
import { capturedTable } from '../schema/types.ts';
import { isPassing } from '../wire/errors.ts';
import { quoteTable } from './chunk-key.ts';
import { type ForeignKey, reachedBy, readForeignKeys, updatesAny } from './foreign-keys.ts';
import { isTable, type TableName, tableText } from './position.ts';
import type { Server } from './server.ts';
import { howToReload, type Setup } from './setup.ts';
import type { Tables } from './tables.ts';

const { rereadRows } = mysqlOptions;
/** The pause after a reading grows with its rows, which keeps its share of the job's time small. */
const [LEAST_PAUSE_MILLIS, PAUSE_MILLIS_PER_ROW] = [1000, 0.1];
const MAY_CHANGE_KEYS = /\b(alter|foreign|rename)\b/i;

export class Cascades {
  /** `refresh` must come before the next transaction. */
  isOutdated: boolean;
  private keys: readonly ForeignKey[] = [];
  private readonly byParent = new Map<string, ForeignKey[]>();
  private readonly tooLarge = new Set<string>();
  private pausedUntil = 0;

  constructor(
    private readonly setup: Setup,
    private readonly server: Server,
    private readonly tables: Tables,
  ) {
    this.isOutdated = setup.request.mayReread !== undefined;
  }

  get isDue(): boolean {
    return this.tables.stale.length > 0 && this.setup.environment.now() >= this.pausedUntil;
  }

  async refresh(): Promise<void> {
    this.keys = await readForeignKeys(this.server.connection);
    this.byParent.clear();
    for (const key of this.keys)
      this.byParent.set(tableKey(key.parent), [...(this.byParent.get(tableKey(key.parent)) ?? []), key]);
    this.isOutdated = false;
  }

  noteStatement({ sql }: StatementEvent): void {
    if (this.setup.request.mayReread && MAY_CHANGE_KEYS.test(sql)) this.isOutdated = true;
  }

  /** True if it has made a table stale. */
  noteRows(event: RowsEvent): boolean {
    const { tables, keys } = this;
    const { change } = event;
    if (change === 'insert' || keys.length === 0) return false;
    const before = tables.stale;
    for (const key of this.byParent.get(tableKey(event.table)) ?? []) {
      if (!key.effects[change]) continue;
      const reached = reachedBy(keys, key, change).filter(
        (table) => tables.find(table) && !tables.stale.some(isTable(table)),
      );
      if (reached.length > 0 && (change === 'delete' || updatesAny(event, this.positionsOf(key))))
        tables.markStale(reached);
    }
    return tables.stale !== before;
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
      const rows = await this.countUpTo(table, most + 1);
      if (rows > most) {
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

  private positionsOf({ parent, columns }: ForeignKey): (number | undefined)[] {
    const known = this.tables.find(parent)?.columns;
    return columns.map(({ referenced, position }) => {
      const found = known?.findIndex(({ name }) => name === referenced) ?? -1;
      return found < 0 ? position : found;
    });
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
      `a foreign key may have changed rows of ${tableText(table)}, which MySQL does not log, and the table is not ` +
        `read again, as ${reason}; mend it with 'lochan verify --repair', or ${howToReload(this.setup, table)}`,
    );
  }
}
