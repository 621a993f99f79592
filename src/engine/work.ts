import type { DataType } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import type { LochanError } from '../types/errors.ts';
import type { Batch, Relation } from './relation.ts';
import type { Vector } from './vector.ts';

/** Rows that the engine holds, in memory or spilled, until their work ends. */
export interface Staged extends Relation {
  /** The engine table. Its pseudo-column `rowid` rises in the order of arrival. */
  readonly table: string;
  readonly rowCount: number;
}

/** Values by row; or ROWs or ARRAYs by their parts, which spares an object for each. */
export type ResultColumn =
  | readonly Datum[]
  | {
      /** NULL for a NULL value, whose fields must be NULL too. Otherwise an array's length, or any number for a ROW. */
      readonly sizes: readonly (number | null)[];
      /** A ROW's fields, or the elements of all the arrays. */
      readonly parts: readonly ResultColumn[];
    };

/** A JavaScript function that the engine's SQL can call. It runs on the main thread, so prefer plain SQL. */
export interface EngineFunction {
  /** Identifies the behaviour: two functions with one key, and the same types, are registered once. */
  readonly key: string;
  readonly parameters: readonly DataType[];
  readonly returns: DataType;
  /** It may give different results for the same arguments. */
  readonly volatile?: boolean;
  /** One result per row. NULL arguments are passed in, and a thrown error fails the query. */
  compute(vectors: readonly Vector[], length: number): ResultColumn | Int32Array | Uint8Array;
}

export interface Progress {
  readonly step: string;
  /** From 0 to 1, when the engine can tell. */
  readonly fraction: number | undefined;
}

export interface WorkOptions {
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

export interface QueryOptions {
  /** Slower on many threads, and sorts wide rows in far less memory. */
  readonly frugal?: boolean;
  /** How many columns it writes, if that may be thousands. */
  readonly width?: number;
}

export interface RelayPart {
  /** An estimate. */
  readonly rowCount: number;
  /** Gives the part's query. The work is its own, and ends after its last row. */
  prepare(work: Work): Promise<string>;
}

export type Explainer = (error: LochanError) => Promise<LochanError | undefined>;

/** One statement's use of the engine: its queries, its cancellation and the resources that end with it. */
export interface Work {
  readonly signal: AbortSignal;
  /** The bytes that the engine may hold before it spills. */
  readonly memory: number;
  readonly threads: number;

  /** Runs a statement for its effect. */
  run(sql: string): Promise<void>;
  /** Runs a statement with a small result, of exactly these types. Trailing columns without a type are skipped. */
  rows(sql: string, types: readonly DataType[], options?: QueryOptions): Promise<Datum[][]>;
  /** Streams a result in bounded memory. If the relation holds changes, the last column has their kinds. */
  batches(relation: Relation): AsyncIterable<Batch>;
  /** Like `batches`, without making a JavaScript value of each cell. */
  vectors(relation: Relation): AsyncIterable<readonly Vector[]>;
  /** Like `vectors`, for a result that fits in memory. The engine makes all of it without waiting for this thread. */
  eachVector(relation: Relation, read: (vectors: readonly Vector[], length: number) => void): Promise<void>;

  /** Evaluates a query once. The table has the query's own columns, so it may have more than `types` lists. */
  stage(relation: Relation): Promise<Staged>;
  /** Moves rows from JavaScript into the engine. With `changes`, each batch ends with a column of kinds. */
  load(
    types: readonly DataType[],
    batches: Iterable<Batch> | AsyncIterable<Batch>,
    options?: { readonly changes?: boolean },
  ): Promise<Staged>;
  /** A query that gives the parts' rows in order, on one thread. Only two parts are prepared at a time. */
  relay(types: readonly DataType[], parts: readonly RelayPart[]): string;
  /** The name by which SQL calls the function. */
  function(definition: EngineFunction): string;

  /** Pauses, briefly, while queries call functions. Other work on the main thread would keep their threads waiting. */
  giveWay(): Promise<void>;

  /** A path for a local file or folder that is removed when the work ends. */
  scratchPath(): Promise<string>;
  /** Names the step that progress reports show from now on. */
  step(name: string): void;
  /** Lets `explain` replace the error of a failed query with a better one. It may run queries of its own. */
  explainFailures(explain: Explainer): void;
  /** Runs `cleanup` when the work ends, last in first out. */
  defer(cleanup: () => Promise<void> | void): void;
  /** A work that can be closed before this one, and ends with it at the latest. */
  fork(): Work;
  close(): Promise<void>;
}
