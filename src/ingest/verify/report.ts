export interface RowDifference {
  /** The lake lacks the row, has a row that the source lacks, or has other values. */
  readonly kind: 'missing' | 'extra' | 'changed';
  /** The key's values as text. In a table without a key, the row's. */
  readonly key: Readonly<Record<string, string | null>>;
  /** Of a changed row, the columns that differ. */
  readonly columns: readonly string[];
}

export interface TableReport {
  /** The table in the lake. */
  readonly table: string;
  readonly sources: readonly string[];
  /** `skipped`: its rows do not follow from the source's present ones. `unknown`: it could not be compared this time. */
  readonly status: 'equal' | 'different' | 'skipped' | 'unknown';
  /** Why it was not compared, or not repaired. */
  readonly reason?: string | undefined;
  /** The rows that the source gives. */
  readonly rows: number;
  readonly missing: number;
  readonly extra: number;
  readonly changed: number;
  /** The first of those, in the order of their keys. */
  readonly differences: readonly RowDifference[];
  /** Rows that differ only while their changes are on the way. */
  readonly inFlight: number;
  /** The other counts are from after the repair. */
  readonly repaired: number;
  /** What differs on purpose, a sentence each. It is never repaired. */
  readonly intended: readonly string[];
}

export interface VerifyReport {
  /** No table is `different` or `unknown`. */
  readonly equal: boolean;
  /** If not, the changes that the job has yet to take count as differences. */
  readonly jobRunning: boolean;
  readonly tables: readonly TableReport[];
}

export const NO_ROWS = { rows: 0, missing: 0, extra: 0, changed: 0, differences: [], inFlight: 0, repaired: 0 };
