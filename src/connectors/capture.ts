// Change capture: many tables from one source, with the changes to their schemas. Pipelines and CTAS read it.
import type { Relation } from '../engine/relation.ts';
import type { JobContext, Reader, Standing } from '../sql/streams.ts';
import type { Field } from '../types/data-type.ts';
import type { Json } from '../types/json.ts';
import type { Options } from '../types/options.ts';

export interface TableId {
  readonly database: string;
  readonly name: string;
}

export interface CapturedTable extends TableId {
  readonly fields: readonly Field[];
  /** Empty if there is none. */
  readonly primaryKey: readonly string[];
  readonly comment?: string | undefined;
}

export type SchemaEvent = Readonly<
  /** Comes before a table's first rows. With `reload`, the table is known and its rows will be given again. */
  | { kind: 'create'; table: CapturedTable; reload?: boolean }
  /** `origins[i]` is the position in `before` of `table.fields[i]`, or undefined for a new column. */
  | { kind: 'alter'; table: CapturedTable; before: CapturedTable; origins: readonly (number | undefined)[] }
  | { kind: 'truncate' | 'drop'; table: CapturedTable }
>;

export interface CapturedRows {
  readonly table: CapturedTable;
  /**
   * The table's fields and then the metadata that was asked for, in the source's order. An update is a -U directly
   * followed by its +U. Without `changes` all rows are inserts.
   */
  readonly rows: Relation;
  readonly rowCount: number;
}

/**
 * What may have become of rows behind the source's log: by a foreign key's action, a column's new type, or a partition that
 * came. A 'guess' is an update that takes a change of a parent's key, where it is unknown which columns that key has.
 */
export type Effect = 'delete' | 'null' | 'update' | 'guess' | 'rewrite' | 'insert';

export interface Suspicion {
  readonly table: CapturedTable;
  readonly effects: readonly Effect[];
  /** Those whose values may have changed. */
  readonly columns: readonly string[];
  /** The job started in the log, so it was never given some of the table's rows. */
  readonly isPartial: boolean;
  /** Says why the job cannot follow. It throws, unless the user has chosen a warning. */
  giveUp(obstacle: string): void;
}

/** What a job needs in order to follow a suspicion. It is empty if the job does not care. */
export interface RereadPlan {
  /** The tables whose present rows it wants, in one batch. */
  readonly tables?: readonly TableId[];
  /** That batch must hold no changes. */
  readonly alone?: boolean;
  /** For `giveUp`, unless it turns out that no row has changed. */
  readonly obstacle?: string | undefined;
}

/** All of a table's rows. Of the changes in the same batch, they may or may not show each. */
export interface RereadRows extends CapturedRows {
  /** Absent if the table was read only for another's sake. */
  readonly suspicion?: Suspicion | undefined;
}

/** It has schema events or rows, never both, and ends between transactions. */
export interface CaptureBatch extends Standing {
  readonly events: readonly SchemaEvent[];
  /** At most one entry for a table. */
  readonly changes: readonly CapturedRows[];
  readonly rereads?: readonly RereadRows[];
  /** The place in the source in its own terms, for messages. */
  readonly place: string;
}

export interface CaptureRequest {
  readonly job: JobContext;
  /** From the checkpoint; undefined at the job's first start. */
  readonly position: Json | undefined;
  includes(table: TableId): boolean;
  /** Keys of `CaptureSource.metadata`. */
  readonly metadata: readonly string[];
  /** Tables to copy again from the start. */
  reloads(table: TableId): boolean;
  /** False if the table's sink needs only the last state of each key, so that a -U of an unchanged key may be left out. */
  needsOldRows(table: CapturedTable): boolean;
  /** Whether to reload a table that lost rows with no changes to show it, as by a dropped partition. If not, they stay. */
  mirrorsRemovals?(table: TableId): boolean;
  /** Without it, changes behind the source's log are not looked for. */
  planReread?(suspicion: Suspicion): Promise<RereadPlan>;
  /** What errors advise in place of `--reload`, if the job does not have that. */
  readonly howToStartOver?: string;
}

export interface CaptureSource {
  /** The columns that a row can carry besides its table's. */
  readonly metadata: readonly Field[];
  /** A catalog's source tells the options that are in force, with the values of secrets. */
  readonly options?: Options;
  /** It never gives an update or a delete, so its sinks need not be able to take one. */
  readonly insertsOnly?: boolean;
  /** Whether a first start gives all the rows that the table has. */
  copies?(table: TableId): boolean;
  /** Checks the source, with errors that say how to mend it. */
  open(request: CaptureRequest): Promise<Reader<CaptureBatch>>;
}
