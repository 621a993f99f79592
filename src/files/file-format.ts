import type { Relation } from '../engine/relation.ts';
import type { Work } from '../engine/work.ts';
import type { ColumnStats } from '../format/stats.ts';
import type { ByteRange, LocalCopy } from '../storage/file-store.ts';
import type { DataType, Field } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import type { OptionGroup, Options } from '../types/options.ts';
import type { HeldColumn } from './held/column.ts';

export interface LocalFile extends LocalCopy {
  readonly size: number;
  /** Its path never has other content, so what is learnt about it can be kept. */
  readonly immutable?: boolean;
}

export interface ReadHints {
  /** The table's options. */
  readonly options?: Options | undefined;
  /**
   * False if the caller wants no row of a part of a file that has these statistics, one for each field that is read.
   * A codec may leave such parts out. Other rows keep their `pos`.
   */
  readonly wants?: ((stats: readonly (ColumnStats | undefined)[], rowCount: number) => boolean) | undefined;
  /** The rows of all the files, by which the engine orders joins. */
  readonly rowCount?: number | undefined;
  /** Of the last file, the caller wants only so many first rows. */
  readonly lastRows?: number | undefined;
}

export interface WriteRequest {
  /** A query with the columns `c0`, `c1`, …, and `grp` if `grouped`. Files keep its order. */
  readonly sql: string;
  /** The names, types and field ids that the columns get in the files. */
  readonly fields: readonly Field[];
  /** An existing local folder that receives the files, under names that mean nothing. */
  readonly folder: string;
  /** Rows with different values in the INTEGER column `grp` go to different files. */
  readonly grouped?: boolean;
  /** With `grouped`: the columns that order each group's rows, as the query's own order is then lost. They need not be fields. */
  readonly orderBy?: readonly string[];
  /** A condition on the columns, whose rows each file counts. */
  readonly tally?: string | undefined;
  /** A new file starts once one is about this large. */
  readonly targetSize: number;
  /** An estimate, if there is one. */
  readonly rowCount?: number;
  /** The table's options, for the compression and the like. */
  readonly options: Options;
}

export interface WrittenFile extends LocalFile {
  readonly group: number;
  readonly rowCount: number;
  /** The rows that meet `WriteRequest.tally`. */
  readonly tally: number;
  /** One entry per field. */
  readonly stats: readonly ColumnStats[];
  /** The keys of its first row and its last, if the writer saw them. */
  readonly ends?: { readonly first: Datum[]; readonly last: Datum[] };
}

export interface HeldRequest extends Pick<WriteRequest, 'fields' | 'folder' | 'targetSize' | 'options'> {
  /** One for each field. */
  readonly columns: readonly HeldColumn[];
  /** The positions of the fields that `WrittenFile.ends` gives. */
  readonly key: readonly number[];
}

export interface HeldWriter {
  /** Writes some of the held rows, in the given order, to files of their own. It leaves `group` and `tally` at 0. */
  write(rows: Int32Array): Promise<WrittenFile[]>;
}

/** A way to write rows that this thread holds. */
export interface HeldFormat {
  /** The form in which a value must be held. It sorts as the value does. */
  stored(sql: string, type: DataType): { readonly sql: string; readonly type: DataType };
  writer(work: Work, request: HeldRequest): HeldWriter;
}

/** A codec between data files and the engine's relations. The table layer never learns which one it has. */
export interface FileFormat {
  /** The value of `file.format`, and the suffix of the files. */
  readonly name: string;
  /** The table options that are its own. Tables then take them, and the reference lists them. */
  readonly options?: OptionGroup;
  /** It stores VARIANT, and reads fields that are a `part` of one. */
  readonly holdsVariants?: boolean;
  /** Why its files cannot hold the type, as in "it has no maps". The types nested in it are asked about separately. */
  cannotHold?(type: DataType): string | undefined;
  /** Throws if it cannot write a table's columns under the table's options, such as their compression. */
  checkOptions?(options: Options, fields: readonly Field[]): void;
  /**
   * Set if a writer may leave the parts of a file that hold a NaN out of its bounds, with all their other values. Tells
   * whether it cannot have done so for this float column.
   */
  boundsFloats?(file: LocalFile, field: Field): Promise<boolean>;
  /** Where all of a remote file's values of those fields lie. */
  rangesRead?(file: LocalFile, fields: readonly Field[]): Promise<ByteRange[]>;
  /**
   * Reads `fields`, found by name, from files of one schema, in order. The query has two more columns, which cost
   * nothing unless used: `file`, the INTEGER index into `files`, and `pos`, the BIGINT row position from 0.
   */
  read(work: Work, files: readonly LocalFile[], fields: readonly Field[], hints?: ReadHints): Promise<Relation>;
  /** Returns the files in the order of their rows. No rows give no file. */
  write(work: Work, request: WriteRequest): Promise<WrittenFile[]>;
  /** Undefined if only `write` serves such fields and options. */
  held?(fields: readonly Field[], options: Options): Promise<HeldFormat | undefined>;
}
