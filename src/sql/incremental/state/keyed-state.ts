// What an operator remembers between steps. Relations go in and come out, so no row passes through JavaScript.
import type { Work } from '../../../engine/work.ts';
import type { DataType } from '../../../types/data-type.ts';

interface StateOrder {
  readonly column: number;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface StateShape {
  readonly types: readonly DataType[];
  /** Rows are fetched by this many leading columns, perhaps none. NULL is a value like any other. */
  readonly keyWidth: number;
  /**
   * If set, this many leading columns (the key at least) identify a row, and a written row replaces the stored one, or
   * deletes it if its weight is not positive. Otherwise the state is a bag, in which the weights of equal rows add up.
   */
  readonly identityWidth?: number | undefined;
  /** The bag is never given a negative weight, so its rows stay as they were written, which is quicker. */
  readonly appendOnly?: boolean | undefined;
  /** The column for `due` and `drop`: a BIGINT or a timestamp. It is cheapest in a bag or within the identity. */
  readonly time?: number | undefined;
  /** The order of a key's rows, for `first`. Its columns lie within the identity, if there is one. */
  readonly order?: readonly StateOrder[] | undefined;
  /** Rows are forgotten this long after they were last written. */
  readonly ttlMillis?: number | undefined;
}

/** A query with the columns `c0`, `c1`, … and, unless it gives keys, a BIGINT `weight`. It may have others too. */
export interface CountedQuery {
  readonly sql: string;
  /** At least the number of rows. Given 0, a call costs nothing. */
  readonly rowCount: number;
}

/**
 * Reads give a query with the shape's columns and `weight`, which is never 0, in no order. Equal rows of a bag may come
 * apart, each with a part of the weight. The query shows the state as it was at the call, whatever is written later,
 * until the store is saved. It does its work each time it runs, so stage it to use it twice. `keys` may repeat keys,
 * and must be cheap to run again: stage it too.
 */
export interface KeyedState {
  /** If true, there are no rows, and a read can be left out. */
  readonly empty: boolean;
  /** No row has a time below this, in milliseconds since 1970. It is infinite if there are no rows. */
  readonly earliest: number;

  /** The rows of the keys. */
  fetch(work: Work, keys: CountedQuery): Promise<string>;
  /** For each key, the rows that have one of the first `count` distinct values of the order. */
  first(work: Work, keys: CountedQuery, count: number): Promise<string>;
  /** The rows whose time is at most `bound`, in milliseconds since 1970. Infinity gives all whose time is not NULL. */
  due(work: Work, bound: number): Promise<string>;

  /** Runs `rows` once. With an identity, it has at most one row for each. Later reads see the change. */
  write(work: Work, rows: CountedQuery): Promise<void>;
  /** Forgets the rows that `due` would give. */
  drop(work: Work, bound: number): Promise<void>;
}
