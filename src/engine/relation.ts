import type { DataType } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';

/**
 * Rows that the engine can produce, in their order of arrival.
 *
 * The columns are named `c0`, `c1`, … and have exactly the types that `engineType` gives. Users' names never become
 * engine names, as the engine ignores letter case.
 */
export interface Relation {
  /** A query, without parentheses around it. */
  readonly sql: string;
  readonly types: readonly DataType[];
  /** The rows are changes: one more column, `kind`, holds each one's `RowKind` as a TINYINT. */
  readonly changes?: boolean;
  /** Its reader takes the rows in any order, so that a stream of them can be made on all threads. */
  readonly unordered?: boolean;
  /** An estimate, if there is one. Only the choice between ways to the same result may rest on it. */
  readonly rowCount?: number | undefined;
}

/** Rows in JavaScript, one array per column. */
export interface Batch {
  readonly length: number;
  readonly columns: readonly (readonly Datum[])[];
}

export const column = (index: number): string => `c${index}`;

/** The engine's name for a ROW's field. */
export const member = (index: number): string => `f${index}`;

export function batchOf(rows: readonly (readonly Datum[])[], width: number): Batch {
  return { length: rows.length, columns: Array.from({ length: width }, (_, i) => rows.map((row) => row[i]!)) };
}

export function rowsOf(batch: Batch): Datum[][] {
  const rows = new Array<Datum[]>(batch.length);
  for (let i = 0; i < rows.length; i++) rows[i] = batch.columns.map((values) => values[i]!);
  return rows;
}
