// What the SQL compiler needs of a table, whichever connector or catalog provides it.
import type { Relation } from '../engine/relation.ts';
import type { Work } from '../engine/work.ts';
import type { Predicate } from '../expr/predicate.ts';
import type { DataType, Field } from '../types/data-type.ts';
import type { Json } from '../types/json.ts';
import type { JobContext, Reader, RowBatch, StreamSink } from './streams.ts';

export interface ScanRequest {
  /** Positions in the source's fields; the relation's `c0` is the first of them. May be empty. */
  readonly columns: readonly number[];
  /** Rows that fail it may be left out. The caller still applies its own condition. */
  readonly filter: Predicate;
  /** Only this many of the first rows are used, and the rest may be left out. */
  readonly limit?: number | undefined;
  /**
   * For a source with columns that are costly to read: all that the caller requires of the given fields, in the engine's
   * SQL over `c<position>`. Rows that fail it may be left out too.
   */
  readonly condition?: ((fields: readonly number[]) => string[]) | undefined;
}

export interface Scan extends Relation {
  /** What EXPLAIN says of the scan, such as the files pruned. */
  readonly summary?: string;
}

export interface Source {
  readonly fields: readonly Field[];
  /** Of the fields. A table may store as BLOB or VECTOR what a query sees as bytes or an array. */
  readonly storedTypes?: readonly DataType[];
  /** The scan yields changes (`Relation.changes`), as a `debezium-json` file does. */
  readonly changes?: boolean;
  scan(work: Work, request: ScanRequest): Promise<Scan>;
  /** The source for a batch scan with one more field, which has a `part`. Only if that makes the scan cheaper. */
  readonly withPart?: ((field: Field) => Source) | undefined;
  /** Opening a scan fetches all of its rows, so EXPLAIN does not. */
  readonly fetchesRows?: boolean | undefined;
  /** The options that decide which rows it gives. A job is not resumed under others. */
  readonly identity?: string | undefined;
  /** Without it the source is bounded, and a job reads its `scan` in one step. */
  readonly stream?: SourceStream | undefined;
  /** Only if the table was asked for as a lookup join's dimension. Without it such a join reads `scan` at each step. */
  readonly lookup?: SourceLookup | undefined;
  /**
   * The rows nearest to each query, the nearest first. After the request's columns come `score`, a FLOAT, and `query`,
   * which counts the queries from 0.
   */
  search?(work: Work, request: SearchRequest): Promise<{ readonly sql: string; readonly summary: string }>;
}

/** Columns are positions in the source's fields. */
export interface SearchRequest {
  readonly columns: readonly number[];
  /** The one with the vectors. */
  readonly column: number;
  readonly limit: number;
  /** In batches. */
  readonly queries: Iterable<readonly (readonly number[])[]> | AsyncIterable<readonly (readonly number[])[]>;
  /** Only rows that meet it are ranked. The SQL names a column `c<position>`, and implies the predicate. */
  readonly filter:
    | { readonly sql: string; readonly columns: readonly number[]; readonly predicate: Predicate }
    | undefined;
}

/**
 * - `inserts`: plain rows, with no column of kinds.
 * - `upserts`: each change replaces or deletes the row of its primary key, and a deletion may hold only that key.
 * - `changelog`: each update and deletion takes back the whole old row.
 */
export type ChangeMode = 'inserts' | 'upserts' | 'changelog';

export interface StreamRequest extends ScanRequest {
  /** Give an exact `changelog`, whatever `mode` says. Only for a source that has `oldRows`. */
  readonly oldRows: boolean;
  /** Tells this read from the job's others, the same after a restart. It is fit for a file's name. */
  readonly id: string;
  /** The rows are shown and not kept. A source with `oldRows` then gives the changelog that Flink would show. */
  readonly shown?: boolean | undefined;
  /** Rows can be late, so a batch must hold at most one of the source's commits, unless it is `ordered` or has `partitions`. */
  readonly eventTime?: boolean | undefined;
}

export interface SourceStream {
  /** What it gives when it is not asked for old rows. Kinds then come as they were stored, and may repeat a key. */
  readonly mode: ChangeMode;
  /** It can work out an exact changelog, so no operator needs to keep its rows for that. Ask whenever one is needed. */
  readonly oldRows?: boolean | undefined;
  /** Its rows are one log, in the same order at every read, so that a watermark can move row by row. */
  readonly ordered?: boolean | undefined;
  /** It starts with changes and not with rows, so an old row may be one that it never gave. */
  readonly startsAmid?: boolean | undefined;
  /** It ends by itself. */
  readonly bounded?: boolean | undefined;
  /** The batches have the request's columns. `position` is that of a batch, or undefined at the job's first start. */
  open(job: JobContext, request: StreamRequest, position: Json | undefined): Promise<Reader<RowBatch>>;
}

export interface LookupRequest extends ScanRequest {
  /** Positions in the source's fields that the join equates with the probe's values. May be empty. */
  readonly keys: readonly number[];
}

export interface SourceLookup {
  /** Positions of its fields; none if it has no key. */
  readonly primaryKey: readonly number[];
  /** Positions of the fields that choose a row's bucket, if the buckets are fixed. */
  readonly bucketKey?: readonly number[] | undefined;
  /** What it caches is released with `lifetime`. */
  open(lifetime: Work, request: LookupRequest): Dimension;
}

/** A query that is cheap to repeat. Keys may repeat, or be NULL. */
export interface Probe extends Relation {
  readonly rowCount: number;
}

export interface Dimension {
  /** At least those of the table's present rows that have one of the keys, which have the key fields' types. */
  rows(work: Work, keys: Probe): Promise<Relation>;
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
  /** Without it the sink cannot take a job's rows. */
  readonly stream?: SinkStream | undefined;
}

export interface SinkStream {
  /** The most that it takes. `upserts` are by the target's primary key, and need no old rows. */
  readonly accepts: ChangeMode;
  /** A deletion must hold the whole old row, although the sink has a key. */
  readonly wholeDeletes?: boolean | undefined;
  /** It folds the rows of a key into one, so each of them must reach it. */
  readonly merges?: boolean | undefined;
  open(): Promise<StreamSink> | StreamSink;
}
