// What a running job needs of its sources and sinks, whichever connector or catalog provides them.
import type { Relation } from '../engine/relation.ts';
import type { Work } from '../engine/work.ts';
import type { Json } from '../types/json.ts';

/** A job, as its sources, operators and sinks see it. */
export interface JobContext {
  readonly name: string;
  /** Random, and the same after a restart. */
  readonly id: string;
  /**
   * A local folder that lasts as long as the job's checkpoint. Each user keeps to a subfolder of its own. A copy of the
   * job that was fenced off may still be writing, so no two runs may write a file of one name.
   */
  readonly folder: string;
  /** False for a query, which nobody resumes, so that its files need no sync. */
  readonly durable: boolean;
  /** The job ends once it has committed what its sources held at launch. */
  readonly once: boolean;
  /** Ends with this run of the job. What a reader holds open is released through `defer`. */
  readonly lifetime: Work;
  /** Aborts when the job is asked to stop. A step that would wait long may throw its reason, and is then left undone. */
  readonly stopping: AbortSignal;
  /** Tells the job's owner of something worth knowing, such as a schema change that was ignored. */
  notice(level: 'info' | 'warning', message: string, schemaChange?: 'applied' | 'ignored'): void;
  /** Says that a source is out of reach, until the function that it gives is called. The job has not caught up meanwhile. */
  outage?(): () => void;
  /** Throws if another copy of the job has taken over. Otherwise all that was seen before the call is of this run or an earlier one. */
  requireOwnership?(): Promise<void>;
}

/** How far a table's first copy has come. */
export interface CopyProgress {
  readonly table: string;
  readonly rows: number;
  readonly estimatedRows: number;
  readonly done: boolean;
}

/** Where a reader stands after a batch. */
export interface Standing {
  /** A reader that is opened here goes on just after the batch. */
  readonly position: Json;
  /** Source rows in the batch. An estimate will do. */
  readonly rowCount: number;
  /** More is waiting, so the next step should follow at once. */
  readonly behind: boolean;
  /** Nothing follows: the source is bounded, or under `once` has given all that it held at launch. */
  readonly ended: boolean;
  /** When the source took the batch's newest change, in milliseconds since 1970. */
  readonly sourceTime?: number | undefined;
  readonly copies?: readonly CopyProgress[] | undefined;
}

/** A source that is read batch by batch. Calls never overlap, but the reader may read ahead between them. */
export interface Reader<Batch extends Standing> {
  /** Resolves once `read` has something to give or the reader has ended, and also on abort. Waiting is nearly free. */
  wait(signal: AbortSignal): Promise<void>;
  /** Takes what has arrived, up to a bounded size, without waiting for more. Its relations last as long as `work`. */
  read(work: Work): Promise<Batch>;
  /** The last batch is in the checkpoint and in every sink, so the source may forget it. */
  committed?(): Promise<void>;
}

export interface RowBatch extends Standing {
  /** In the source's order. Undefined if there are none. */
  readonly rows: Relation | undefined;
  /** The source's own watermark, in milliseconds since 1970. */
  readonly watermark?: number | undefined;
  /** More rows that were committed with these follow, so no watermark may rest on them yet. */
  readonly unfinished?: boolean | undefined;
  /** A bounded source has `ended` only for this run, under `once`, so windows stay open for the next. */
  readonly resumes?: boolean | undefined;
  /** Logs that each keep an order of their own. The rows then have an INTEGER `part`, a position in this list. */
  readonly partitions?: readonly string[] | undefined;
  /** The table's own `table.exec.source.idle-timeout`, which comes before the session's. */
  readonly idleMillis?: number | undefined;
}

/** What one step gives one sink. */
export interface Delivery {
  /** With exactly the sink's field types. */
  readonly rows: Relation;
  /** An estimate, by which a sink may choose its way of writing. */
  readonly rowCount?: number | undefined;
  /** The rows replace all that the sink holds. */
  readonly overwrite?: boolean | undefined;
  readonly watermark?: number | undefined;
}

/** Names one step of one job, for one of its sinks. */
export interface Ticket {
  readonly job: JobContext;
  /** Rises with each start of the job. */
  readonly run: number;
  /** Rises with each step, across restarts. */
  readonly step: number;
  /** The sink's id within the job. */
  readonly sink: string;
}

export interface CommitTicket extends Ticket {
  /** An earlier run prepared the commit, and may have made it. */
  readonly recovering: boolean;
  /** Puts another prepared commit in this one's place in the checkpoint. It throws if the job is fenced off. */
  revise(prepared: Json): Promise<void>;
}

/** A sink that commits in two phases, with the job's checkpoint between them. */
export interface StreamSink {
  /** It writes files to remote storage, and is therefore committed less often. */
  readonly isRemote?: boolean;
  /** Makes the rows durable but not visible. Undefined if nothing is left to commit. */
  prepare(work: Work, delivery: Delivery, ticket: Ticket): Promise<Json | undefined>;
  /** Makes them visible. However often it is called, they appear once. */
  commit(work: Work, prepared: Json, ticket: CommitTicket): Promise<void>;
  /** Upkeep after a commit, such as compaction. It may run beside later steps, and must not throw. */
  maintain?(work: Work): Promise<void>;
  /** No checkpoint holds a commit for this sink any more. */
  settled?(ticket: Ticket): Promise<void>;
  /** Like `settled`, in a copy that was fenced off. It may release only what its own run holds. */
  abandon?(ticket: Ticket): Promise<void>;
}
