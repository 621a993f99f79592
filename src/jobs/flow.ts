// What the job loop runs: a SQL statement, a CTAS or a pipeline.

import type { Engine } from '../engine/engine.ts';
import type { Work } from '../engine/work.ts';
import type { Delivery, JobContext, Reader, Standing, StreamSink } from '../sql/streams.ts';
import type { FileStore } from '../storage/file-store.ts';
import type { TableContext } from '../table/table.ts';
import type { Json } from '../types/json.ts';
import type { ClusterPlan, Departure, Homecoming } from './hand-over.ts';

export interface JobHost extends TableContext {
  readonly engine: Engine;
}

export interface Output extends Delivery {
  /** For `JobDefinition.sink`. A step has at most one output for a sink. */
  readonly sink: string;
  /** What the job's status calls the sink, if not by that id. */
  readonly table?: string | undefined;
}

/** Its position holds all that the flow needs to go on: its sources' positions, and the names of its state's files. */
export interface Step extends Standing {
  readonly outputs: readonly Output[];
  /** `committed` will drop a sink's table, so all upkeep must have ended by then. */
  readonly dropsSinks?: boolean;
}

export type Flow = Reader<Step>;

/** A change to a job that keeps it from going on at its checkpoint. */
export interface Mismatch {
  readonly problem: string;
  /** The source table, if it is enough to copy that again. */
  readonly reload?: string;
}

export interface JobDefinition {
  readonly name: string;
  /** Where the checkpoint lives: see `jobFolder`. */
  readonly folder: string;
  /** The store of that folder, if it is not the host's. */
  readonly store?: FileStore | undefined;
  /** What the saved position depends on. A job is not resumed under another. It must hold no secret. */
  readonly fingerprint: string;
  /** The least time between commits, if the user has set it. */
  readonly intervalMillis?: number | undefined;
  /** It may be asked before `start`, for a commit that the last run left unfinished. Each is asked for once. */
  sink(id: string): Promise<StreamSink>;
  /** `position` is undefined at the first start. Every step up to it is committed. */
  start(job: JobContext, position: Json | undefined): Promise<Flow>;
  /** What `start` would refuse at this position although the fingerprint is the same. It changes nothing. */
  readonly mismatches?: ((position: Json) => Mismatch[]) | undefined;
  /** Throws if a fresh start must not forget this position. It changes nothing. */
  readonly admitFresh?: ((position: Json) => Promise<void>) | undefined;
  /** The same job in Flink's SQL, from where this one stands. It changes nothing, and throws if the job cannot move. */
  onCluster?(work: Work, departure: Departure): Promise<ClusterPlan>;
  /** Where to go on after the cluster has stopped the job. */
  fromCluster?(work: Work, departure: Departure): Promise<Homecoming>;
}
