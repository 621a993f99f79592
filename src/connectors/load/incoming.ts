// A file that names its own columns, as `load` sees it.
import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import type { ExpressionContext } from '../../expr/context.ts';
import type { Field } from '../../types/data-type.ts';

/** How to read a file, where its content does not settle it. */
export interface FileOptions {
  readonly format?: 'csv' | 'json' | 'parquet' | undefined;
  /** For a file without a byte-order mark. The default is UTF-8. */
  readonly encoding?: string | undefined;
  readonly delimiter?: string | undefined;
  /** False if quotes in CSV are ordinary characters. */
  readonly quotes?: boolean | undefined;
  /** The number of lines above the header. */
  readonly skip?: number | undefined;
  /** The names for CSV that has no header. */
  readonly columns?: readonly string[] | undefined;
  /** Texts that stand for NULL in every column. */
  readonly nulls?: readonly string[] | undefined;
  readonly dateOrder?: 'dmy' | 'mdy' | undefined;
  readonly decimalSeparator?: '.' | ',' | undefined;
}

/**
 * A `hopeful` reading trusts the first rows, and fails at a later one that contradicts them. A `thorough` one checks
 * the whole file first, and a `tidying` one also rewrites CSV whose start looked regular.
 */
export type Care = 'hopeful' | 'thorough' | 'tidying';

export interface Reading {
  readonly care: Care;
  readonly work: Work;
  readonly options: FileOptions;
  readonly context: ExpressionContext;
  /** Tells the user of a choice that they might not expect. */
  warn(message: string): void;
}

export interface Incoming {
  /** The file's columns. Those of a text file are STRING, or nested types of STRING, until they are settled. */
  readonly fields: readonly Field[];
  /**
   * The rows of these columns. A column with a `type` is read as that; the others get a type that loses nothing.
   * Either way, a value that does not fit fails the query with its place.
   */
  read(columns: readonly WantedColumn[]): Promise<Relation>;
}

export interface WantedColumn {
  readonly name: string;
  readonly type?: Field['type'] | undefined;
  /** It is part of the primary key, so an inferred type is NOT NULL. */
  readonly isKey: boolean;
}
