// What each kind of vector index provides. One index file covers one shard: a range of a table's row ids.
import type { Options } from '../../types/options.ts';
import type { Metric } from './metric.ts';
import type { Nearest } from './nearest.ts';

/** Lets other work have the main thread, and throws if the build was cancelled. Await it every few milliseconds. */
export type Pause = () => Promise<void>;

export interface Shard {
  readonly dimension: number;
  readonly metric: Metric;
  /** At least one, each above the one before. They count from the shard's first row. */
  readonly ids: Int32Array;
  /** One vector after the other. All numbers are finite, and under `cosine` each vector has length 1 or 0. */
  readonly vectors: Float32Array;
}

export interface IndexBytes {
  /** For messages. */
  readonly path: string;
  readonly size: number;
  /** Exactly these bytes. A range outside the file is reported as damage. */
  read(offset: number, length: number): Promise<Uint8Array>;
}

export interface Probe {
  /** It has the index's dimension, and under `cosine` the length 1 or 0. */
  readonly vector: Float32Array;
  /** The search options as the user wrote them, such as `ivf.nprobe`. */
  readonly options: Options;
  /** The rows that may be found, if not all: one byte for each id, and how many of them are not 0. */
  readonly filter?: { readonly accepts: Uint8Array; readonly count: number } | undefined;
}

export interface VectorIndex {
  readonly dimension: number;
  readonly metric: Metric;
  /**
   * Offers candidates to `nearest`, by the distances that `Metric` defines. It fills `nearest` if enough rows pass the
   * filter. Searches of one index may overlap, so scratch memory must not be held across an await.
   */
  search(probe: Probe, nearest: Nearest): Promise<void>;
}

export interface IndexKind {
  /** Throws if the options do not suit vectors of this dimension. It runs before any row is read. */
  check?(options: Options, dimension: number): void;
  /** The file, in pieces. Options have the kind's name in front, as in `ivf-pq.nlist`; a column's own are merged in. */
  build(shard: Shard, options: Options, pause: Pause): Promise<Uint8Array[]>;
  /** The result is cached, and is taken to hold about as much memory as the file is large. */
  open(file: IndexBytes): Promise<VectorIndex>;
}
