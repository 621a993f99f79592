import type { Work } from '../../../engine/work.ts';
import { types } from '../../../types/data-type.ts';
import type { Binder } from '../../bind/binder.ts';
import { nameOf } from '../../emit/scalars.ts';
import type { Binding, Column } from '../../plan/plan.ts';
import { hasColumn, listOf, netSql, type StagedChanges, staged, stageRows, withoutColumns } from '../changes.ts';
import type { Changes } from '../operator.ts';
import { writer } from '../rows/stateless.ts';
import type { Join, SideIndex } from './join.ts';

/** How many rows of the other side a row matches. */
export const MATCHES: Column = { kind: 'column', id: -10, name: 'matches', type: types.bigint };

/** From this size it pays to see whether changes have anything to cancel, which a table's first read has not. */
const BULK_ROWS = 20_000;

/** One input of a join, with the join's key as columns. */
export class Side {
  readonly key: readonly Column[];
  /** The input's other columns. */
  readonly values: readonly Column[];
  readonly columns: readonly Column[];
  /** Whether a row can ever match, and so must be kept. */
  readonly matchable: string;
  private readonly computed: Binding[] = [];

  constructor(
    private readonly join: Join,
    readonly index: SideIndex,
    binder: Binder,
    /** A row is of no use if this is NULL. */
    readonly time?: Column,
  ) {
    const key: Column[] = [];
    for (const { values } of join.equalities) {
      const value = values[index];
      if (value.kind === 'column' && !hasColumn(key, value)) key.push(value);
      else {
        this.computed.push(binder.define('key', value));
        key.push(this.computed.at(-1)!.column);
      }
    }
    this.key = key;
    this.values = withoutColumns(join.sides[index].columns, key);
    this.columns = [...key, ...this.values];
    const required = [...key.filter((_, i) => !join.equalities[i]!.nullSafe), ...(time ? [time] : [])];
    this.matchable = required.map((column) => `${nameOf(column)} IS NOT NULL`).join(' AND ') || 'true';
  }

  get onlyInserts(): boolean {
    return this.join.sides[this.index].mode === 'inserts';
  }

  /** The changes, in their order, with their keys. */
  async keyed(work: Work, changes: Changes | undefined): Promise<StagedChanges | undefined> {
    if (!changes || this.computed.length === 0) return staged(work, changes);
    const keys = this.computed.map(({ column, value }) => `${writer.scalar(value)} AS ${nameOf(column)}`);
    return stageRows(work, `SELECT ${listOf('*', keys)} FROM (${changes.sql})`);
  }

  /** As `keyed`, but an update of nothing but columns that the query ignores cancels out. */
  async netted(work: Work, changes: Changes | undefined): Promise<StagedChanges | undefined> {
    if (!changes || this.onlyInserts) return this.keyed(work, changes);
    const net = ({ sql, rowCount }: Changes): Promise<StagedChanges | undefined> =>
      this.keyed(work, { sql: netSql(this.join.sides[this.index].columns, sql), rowCount });
    if (changes.rowCount < BULK_ROWS) return net(changes);
    const rows = await this.keyed(work, changes);
    if (!rows) return undefined;
    const retractions = await work.rows(`SELECT true FROM ${rows.table} WHERE weight < 0 LIMIT 1`, [types.boolean]);
    return retractions.length > 0 ? net(rows) : rows;
  }

  /** The rows' keys, under the names of the other side's. */
  keysFor(other: Side, { sql, rowCount }: Changes): Changes {
    const items = this.key.map((column, i) => `${nameOf(column)} AS ${nameOf(other.key[i]!)}`);
    return { sql: `SELECT ${listOf(items, 'weight')} FROM (${sql})`, rowCount };
  }

  /** Whether a row of this side and one of the other have one key. */
  meets(other: Side): string[] {
    return this.key.map((column, i) => {
      const operator = this.join.equalities[i]!.nullSafe ? 'IS NOT DISTINCT FROM' : '=';
      return `${nameOf(column)} ${operator} ${nameOf(other.key[i]!)}`;
    });
  }
}
