// Notices when a foreign key may have changed a captured table behind the binlog.
import type { RowsEvent, StatementEvent } from '../binlog/events.ts';
import { tableKey } from '../schema/state.ts';
import { type ForeignKey, readForeignKeys, setOffBy, updatesAny } from './foreign-keys.ts';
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
    this.isOutdated = setup.request.planReread !== undefined;
  }

  async refresh(): Promise<void> {
    this.keys = await readForeignKeys(this.server.connection);
    this.setup.tallies.watch(this.keys);
    this.byParent.clear();
    for (const key of this.keys)
      this.byParent.set(tableKey(key.parent), [...(this.byParent.get(tableKey(key.parent)) ?? []), key]);
    this.isOutdated = false;
  }

  noteStatement({ sql }: StatementEvent): void {
    if (this.setup.request.planReread && MAY_CHANGE_KEYS.test(sql)) this.isOutdated = true;
  }

  /** True if it has made a table stale. */
  noteRows(event: RowsEvent): boolean {
    const { tables, keys } = this;
    const { change } = event;
    if (change === 'insert' || keys.length === 0) return false;
    const before = tables.stale;
    for (const key of this.byParent.get(tableKey(event.table)) ?? []) {
      if (!key.effects[change]) continue;
      const reached = setOffBy(keys, key, change).filter((step) => tables.find(step.key.child));
      if (reached.length === 0 || (change === 'update' && !updatesAny(event, this.positionsOf(key)))) continue;
      for (const { key: acting, effect } of reached)
        tables.markStale(acting.child, effect, effect === 'delete' ? [] : acting.columns.map(({ own }) => own));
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
