// Keyed state in terms of a plan's columns.
import { literal } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { nameOf } from '../emit/scalars.ts';
import type { Column, SortKey } from '../plan/plan.ts';
import { asStored, fromStored, listOf } from './changes.ts';
import type { OperatorContext } from './operator.ts';
import type { CountedQuery, KeyedState } from './state/keyed-state.ts';

export interface RowShape {
  readonly key: readonly Column[];
  /** What identifies a row beside its key. Without it the state is a bag. */
  readonly identity?: readonly Column[] | undefined;
  readonly values: readonly Column[];
  /** The column by which rows fall due. Unless there is one, or they are `lasting`, they expire with the TTL. */
  readonly time?: Column | undefined;
  readonly lasting?: boolean | undefined;
  /** Each value is a column. */
  readonly order?: readonly SortKey[] | undefined;
  readonly appendOnly?: boolean | undefined;
}

/** As `KeyedState`, but queries in and out have the columns under `nameOf`. */
export class RowState {
  readonly columns: readonly Column[];
  private readonly state: KeyedState;

  constructor(
    context: OperatorContext,
    name: string,
    private readonly shape: RowShape,
  ) {
    const { key, identity, values, time, order, appendOnly } = shape;
    this.columns = [...key, ...(identity ?? []), ...values];
    const position = (column: Column): number => this.columns.findIndex(({ id }) => id === column.id);
    this.state = context.state(name, {
      types: this.columns.map(({ type }) => type),
      keyWidth: key.length,
      identityWidth: identity && key.length + identity.length,
      time: time && position(time),
      order: order?.map(({ value, descending, nullsFirst }) => ({
        column: position(value as Column),
        descending,
        nullsFirst,
      })),
      ttlMillis: time || shape.lasting ? undefined : context.ttlMillis,
      appendOnly,
    });
  }

  get empty(): boolean {
    return this.state.empty;
  }

  get earliest(): number {
    return this.state.earliest;
  }

  /** No rows, with the state's columns. */
  get nothing(): string {
    return noRowsSql(this.columns);
  }

  async fetch(work: Work, keys: CountedQuery): Promise<string> {
    return this.empty ? this.nothing : this.named(await this.state.fetch(work, this.keysOf(keys)));
  }

  async first(work: Work, keys: CountedQuery, count: number): Promise<string> {
    return this.empty ? this.nothing : this.named(await this.state.first(work, this.keysOf(keys), count));
  }

  /** Undefined if no row can be due. */
  async due(work: Work, bound: number): Promise<string | undefined> {
    return this.empty || this.earliest > bound ? undefined : this.named(await this.state.due(work, bound));
  }

  write(work: Work, sql: string, rowCount: number): Promise<void> {
    return this.state.write(work, { sql: `SELECT ${asStored(this.columns)}, weight FROM (${sql})`, rowCount });
  }

  async drop(work: Work, bound: number): Promise<void> {
    if (!this.empty && this.earliest <= bound) await this.state.drop(work, bound);
  }

  private keysOf({ sql, rowCount }: CountedQuery): CountedQuery {
    return { sql: `SELECT ${asStored(this.shape.key)} FROM (${sql})`, rowCount };
  }

  private named(sql: string): string {
    return `SELECT ${listOf(fromStored(this.columns), 'weight')} FROM (${sql})`;
  }
}

export function noRowsSql(columns: readonly Column[]): string {
  const items = columns.map((column) => `${literal(null, column.type)} AS ${nameOf(column)}`);
  return `SELECT ${listOf(items, 'CAST(0 AS BIGINT) AS weight')} WHERE false`;
}
