import type { Work } from '../../engine/work.ts';
import type { Field } from '../../types/data-type.ts';
import type { Options } from '../../types/options.ts';

/** What merging needs to know of a table. */
export interface MergeTable {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly primaryKey: readonly number[];
  readonly partitionKey: readonly number[];
  readonly options: Options;
}

/** What the caller knows of the records, which allows a faster query. */
export interface RecordFacts {
  /** The work that runs the query. Some aggregate functions call JavaScript. */
  readonly work: Work;
  /** False if none has the kind -U or -D. */
  readonly retractions?: boolean;
  /** About how many there are. Among very many, floating-point values are added in any order. */
  readonly count?: number;
}

/** Records with no key twice, and about how many. */
export interface Run {
  readonly records: string;
  readonly count: number;
}

/** Takes up to `MAX_PAIRED` runs, each wholly older than the next, and fields that tell a key and are never NULL. */
export type RunMerge = (runs: readonly Run[], key: readonly number[]) => string;

/**
 * How the records of one key combine. Reading, flushing, compaction and changelogs all use this one definition.
 *
 * Records are engine queries with a column `c<position>` for each table field in play, `seq` (the BIGINT sequence
 * number) and `kind` (the TINYINT row kind). They may span partitions and buckets.
 */
export interface MergeEngine {
  /**
   * Set if the result is always one whole record, chosen by sequence number alone. The reader can then drop
   * superseded records without merging them.
   */
  readonly picks: 'last' | 'first' | undefined;
  /** Set if the result is always the one whole record for which this expression is greatest. */
  readonly order?: string | undefined;
  /** A merged row is one of its records, so a file whose statistics exclude a value cannot contribute that value. */
  readonly keepsWholeRecords: boolean;
  /** The fields, in rising order, that merging must read to produce `wanted`; keys and partition fields included. */
  fieldsNeeded(wanted: readonly number[]): number[];
  /**
   * One record per key, with the same columns. `fields` comes from `fieldsNeeded`. A key that ends up deleted has a
   * retracting kind, and `seq` is the one that Paimon would keep. A key's only record passes through unchanged.
   */
  merge(records: string, fields: readonly number[], known: RecordFacts): string;
  /** A faster way to the result of `merge`, where the engine has one. The runs may have further columns. */
  runMerge(fields: readonly number[], known: RecordFacts): RunMerge | undefined;
  /**
   * Turns arriving changes (all fields, and `kind`) into records: applies `rowkind.field`, drops what
   * `ignore-delete` ignores, and raises an error for a record that a later merge would refuse. Keeps the order.
   */
  admit(changes: string): string;
  /** Throws, naming the option that would allow it, if Paimon refuses the statement for this engine. */
  requireStatement(statement: 'UPDATE' | 'DELETE'): void;
}
