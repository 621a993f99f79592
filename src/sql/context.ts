// What the compiler needs of the session that runs a statement.
import type { Field } from '../types/data-type.ts';
import type { Options } from '../types/options.ts';
import type { UserFunction } from './functions/user-function.ts';
import type { Name } from './parse/ast.ts';
import type { Source } from './ports.ts';

export interface CompileContext {
  readonly names: Names;
  /** The current database. */
  readonly database: string;
  /** The session's `table.local-time-zone`. */
  readonly timeZone: string;
  /** When the statement began, in milliseconds. */
  readonly now: number;
  /** All that SET has set. */
  readonly settings: Options;
  /** Takes values as MySQL's drivers write them, such as 1 for TRUE. */
  readonly looseTypes?: boolean | undefined;
}

/** Looks names up from one current catalog and database. */
export interface Names {
  /** Throws if there is no such table or view. */
  relation(name: Name, request: RelationRequest): Promise<NamedTable | NamedView>;
  /** A user's function, if there is one of that name. It is asked only for names that are not built in. */
  function(name: Name): Promise<UserFunction | undefined>;
}

export interface RelationRequest {
  /** From the OPTIONS hint. */
  readonly options: Options;
  /** `FOR SYSTEM_TIME AS OF`, in milliseconds since 1970. */
  readonly asOf: number | undefined;
  /** The table is a lookup join's dimension, so its `scan` and `lookup` give only the partitions chosen for that. */
  readonly lookup?: boolean | undefined;
}

/** One of the source's fields, by name, or else computed from those by a stored expression, such as `PROCTIME()`. */
export interface TableColumn {
  readonly name: string;
  readonly expression?: string | undefined;
  /** It is METADATA that describes a change and not the row that changed. */
  readonly metadata?: boolean | undefined;
}

export interface NamedTable {
  readonly kind: 'table';
  /** The full name: catalog, database, table. */
  readonly path: readonly string[];
  readonly source: Source;
  /** The columns in their declared order, if they are not just the source's fields. */
  readonly columns?: readonly TableColumn[] | undefined;
  /** Tells which row a change is about, if the source or its stream yields changes. */
  readonly primaryKey?: readonly string[] | undefined;
  /** The event-time column, and the stored expression over the table's columns that gives a row's watermark. */
  readonly watermark?: { readonly column: string; readonly expression: string } | undefined;
}

export interface NamedView {
  readonly kind: 'view';
  readonly path: readonly string[];
  readonly queryText: string;
  /** Replace the names of the query's columns. */
  readonly columnNames?: readonly string[] | undefined;
  /** Resolves the names in the query, from the catalog and database that were current when the view was made. */
  readonly names: Names;
}

/** The table that a statement writes to. */
export interface Target {
  readonly path: readonly string[];
  /** The fields that are written. `defaultValue` is a field's default as Paimon stores it. */
  readonly fields: readonly Field[];
  readonly partitionKeys: readonly string[];
  readonly primaryKey: readonly string[];
  /** A key that is written to another partition would not move there, so no update may ask for that. */
  readonly pinsPartitions?: boolean;
  /** Positions of binary fields that the table keeps by itself, so that UPDATE, DELETE and MERGE need not read them. */
  readonly keptFields?: readonly number[];
  /** As in `NamedTable`: UPDATE, DELETE and MERGE may read computed columns. */
  readonly columns?: readonly TableColumn[] | undefined;
}
