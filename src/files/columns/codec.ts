// What a format written in TypeScript provides. `readColumns` and `writeColumns` make a `FileFormat` of it.
import type { ColumnStats } from '../../format/stats.ts';
import type { Field } from '../../types/data-type.ts';
import type { LocalFile, ReadHints } from '../file-format.ts';
import type { ColumnBatch } from './column.ts';

/** A piece of a file that decodes by itself, such as a stripe. */
export interface Part<Plan> {
  /** Plain data, as another thread may get a copy. */
  readonly plan: Plan;
  readonly bytes: readonly Buffer[];
}

export interface DecodedBatch extends ColumnBatch {
  /** Where its first row is in the file. The others follow with no gap. */
  readonly position: number;
}

/** Any error but a `LochanError` is reported as damage to the file. */
export interface Decoder<Plan> {
  /** The format, as messages name it. */
  readonly title: string;
  /** Reads the metadata, and then the parts that are wanted, in order. */
  parts(file: LocalFile, fields: readonly Field[], hints: ReadHints): AsyncIterable<Part<Plan>>;
  /**
   * Gives one column of exactly each field's type, and depends on nothing but its arguments. A batch is used up before
   * the next is asked for. The engine does best with 30,000 to 130,000 rows in each, and no more than some 32 MB.
   */
  decode(part: Part<Plan>, fields: readonly Field[]): Iterable<DecodedBatch>;
}

/** A new local file. */
export interface Output {
  /** A library that writes files itself may put one here, and never call `write`. */
  readonly path: string;
  /** The bytes written so far. */
  readonly size: number;
  write(parts: readonly Uint8Array[]): void;
}

/** Writes one file, of at least one row. */
export interface Encoder {
  /** No batch has rows from both sides of a multiple of this many rows of the file. */
  readonly stride?: number;
  /** About the size of the file if it ended now. */
  readonly size: number;
  /** A batch has at most 2,048 rows and may be kept. `stats` has an entry for each of its columns. */
  add(batch: ColumnBatch, stats: readonly ColumnStats[]): Promise<void> | void;
  finish(): Promise<void> | void;
}
