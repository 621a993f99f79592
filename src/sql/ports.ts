// What the SQL compiler needs of a table, whichever connector or catalog provides it.
import type { Relation } from '../engine/relation.ts';
import type { Work } from '../engine/work.ts';
import type { Predicate } from '../expr/predicate.ts';
import type { Field } from '../types/data-type.ts';

export interface ScanRequest {
  /** Positions in the source's fields; the relation's `c0` is the first of them. May be empty. */
  readonly columns: readonly number[];
  /** Rows that fail it may be left out. The caller still applies its own condition. */
  readonly filter: Predicate;
}

export interface Scan extends Relation {
  /** What EXPLAIN says of the scan, such as the files pruned. */
  readonly summary?: string;
}

export interface Source {
  readonly fields: readonly Field[];
  /** The scan yields changes (`Relation.changes`), as a `debezium-json` file does. */
  readonly changes?: boolean;
  scan(work: Work, request: ScanRequest): Promise<Scan>;
}

export interface SinkRequest {
  readonly overwrite: boolean;
  /** The rows that the statement's PARTITION clause covers; `ALWAYS` if it has none. */
  readonly partition: Predicate;
}

export interface Sink {
  readonly fields: readonly Field[];
  /** Writes all rows or none, and returns their number. The relation has exactly the sink's field types. */
  write(work: Work, rows: Relation, request: SinkRequest): Promise<number>;
}
