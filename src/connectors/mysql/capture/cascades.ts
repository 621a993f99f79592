// Notices when a foreign key may have changed a captured table behind the binlog.
import type { RowsEvent, StatementEvent } from '../binlog/events.ts';
import { parseDdl } from '../schema/parse/parse.ts';
import { tableKey } from '../schema/state.ts';
import { type ForeignKey, readForeignKeys, setOffBy, updatesAny } from './foreign-keys.ts';
import { tableText } from './position.ts';
import type { Server } from './server.ts';
import type { Setup } from './setup.ts';
import type { Tables } from './tables.ts';

const MAY_CHANGE_KEYS = /\b(alter|foreign|rename)\b/i;

const unseenParent = ({ parent, child }: ForeignKey): string =>
  `the account cannot see the columns of ${tableText(parent)}, so any update there may have cascaded to ${tableText(child)}; ` +
  `a job that can reads that table again each time, and any other misses such changes; GRANT SELECT ON ${tableText(parent)} to it`;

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

  noteStatement(event: StatementEvent): void {
    if (!this.setup.request.planReread) return;
    if (MAY_CHANGE_KEYS.test(event.sql)) this.isOutdated = true;
    const statement = this.keys.length > 0 && !event.standalone ? parseDdl(event) : undefined;
    if (statement?.kind !== 'write-rows') return;
    // It was logged without its rows, so it may have done anything to them.
    for (const key of statement.tables.flatMap((table) => this.byParent.get(tableKey(table)) ?? [])) {
      this.setOff(key, 'delete');
      if (/\bupdate\b/i.test(event.sql)) this.setOff(key, 'update');
    }
  }

  /** True if it has made a table stale. */
  noteRows(event: RowsEvent): boolean {
    const { change } = event;
    if (change === 'insert' || this.keys.length === 0) return false;
    const before = this.tables.stale;
    for (const key of this.byParent.get(tableKey(event.table)) ?? [])
      this.setOff(key, change, () => change === 'delete' || updatesAny(event, this.positionsOf(key)));
    return this.tables.stale !== before;
  }

  private setOff(first: ForeignKey, change: 'update' | 'delete', applies = (): boolean => true): void {
    if (!first.effects[change]) return;
    const reached = setOffBy(this.keys, first, change).filter(({ key }) => this.tables.find(key.child));
    if (reached.length === 0 || !applies()) return;
    const isGuess = change === 'update' && this.positionsOf(first).includes(undefined);
    if (isGuess) this.setup.warn(unseenParent(first));
    for (const { key, effect } of reached) {
      const columns = effect === 'delete' ? [] : key.columns.map(({ own }) => own);
      this.tables.markStale(key.child, isGuess && effect === 'update' ? 'guess' : effect, columns);
    }
  }

  private positionsOf({ parent, columns }: ForeignKey): (number | undefined)[] {
    const known = this.tables.find(parent)?.columns;
    return columns.map(({ referenced, position }) => {
      const found = known?.findIndex(({ name }) => name === referenced) ?? -1;
      return found < 0 ? position : found;
    });
  }
}
