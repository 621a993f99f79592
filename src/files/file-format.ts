import type { Relation } from '../engine/relation.ts';
import type { Work } from '../engine/work.ts';
import type { ColumnStats } from '../format/stats.ts';
import type { Field } from '../types/data-type.ts';
import type { Options } from '../types/options.ts';
import type { Selection } from './buffer/column.ts';

export interface LocalFile {
  readonly path: string;
  readonly size: number;
}

export interface WrittenFile extends LocalFile {
  readonly rowCount: number;
  /** One entry per field. */
  readonly stats: readonly ColumnStats[];
}

/** Writes one local file. */
export interface FileWriter {
  /** The bytes so far. It lags behind `write` by a row group or two. */
  readonly size: number;
  /** Adds a row group, given as one selection for each field. They may change as soon as the call has returned. */
  write(selections: readonly Selection[]): Promise<void>;
  finish(): Promise<WrittenFile>;
}

export type WriterFactory = (path: string) => FileWriter;

/** A codec between data files and the engine's relations. The table layer never learns which one it has. */
export interface FileFormat {
  /** The value of `file.format`, and the suffix of the files. */
  readonly name: string;
  /**
   * Reads `fields`, found by name, from files of one schema, in order. The query has two more columns, which cost
   * nothing unless used: `file`, the INTEGER index into `files`, and `pos`, the BIGINT row position from 0.
   */
  read(work: Work, files: readonly LocalFile[], fields: readonly Field[]): Promise<Relation>;
  /** `fields` gives the names, types and ids that the columns get in the files. */
  writers(fields: readonly Field[], options: Options): Promise<WriterFactory>;
}
