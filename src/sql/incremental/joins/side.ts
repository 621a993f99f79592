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

  /** The changes with their keys. An update of nothing but columns that the query ignores cancels out. */
  async keyed(work: Work, changes: Changes | undefined, net = !this.onlyInserts): Promise<StagedChanges | undefined> {
    if (!changes || (!net && this.computed.length === 0)) return staged(work, changes);
    const rows = net ? netSql(this.join.sides[this.index].columns, changes.sql) : changes.sql;
    const keys = this.computed.map(({ column, value }) => `${writer.scalar(value)} AS ${nameOf(column)}`);
    return stageRows(work, `SELECT ${listOf('*', keys)} FROM (${rows})`);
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
