// Notices when a foreign key may have changed a captured table behind the binlog.
import type { RowsEvent, StatementEvent } from '../binlog/events.ts';
import { tableKey } from '../schema/state.ts';
import { type ForeignKey, reachedBy, readForeignKeys, updatesAny } from './foreign-keys.ts';
import { isTable } from './position.ts';
import type { Server } from './server.ts';
import type { Setup } from './setup.ts';
import type { Tables } from './tables.ts';

const MAY_CHANGE_KEYS = /\b(alter|foreign|rename)\b/i;

export class Cascades {
  /** `refresh` must come before the next transaction. */
  isOutdated: boolean;
  private keys: readonly ForeignKey[] = [];
  private readonly byParent = new Map<string, ForeignKey[]>();

  constructor(
    private readonly setup: Setup,
    private readonly server: Server,
    private readonly tables: Tables,
  ) {
    this.isOutdated = setup.request.mayReread !== undefined;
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

  private positionsOf({ parent, columns }: ForeignKey): (number | undefined)[] {
    const known = this.tables.find(parent)?.columns;
    return columns.map(({ referenced, position }) => {
      const found = known?.findIndex(({ name }) => name === referenced) ?? -1;
      return found < 0 ? position : found;
    });
  }
}
