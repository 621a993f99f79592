import type { CopyProgress } from '../sql/streams.ts';

export interface JobStatus {
  readonly name: string;
  readonly state: 'starting' | 'running' | 'stopped' | 'finished' | 'failed';
  /** Source rows committed in this run. */
  readonly rows: number;
  /** Over the last few seconds. */
  readonly rowsPerSecond: number;
  /** Steps of this run that wrote something. */
  readonly commits: number;
  /** All that the sources held at the last step is committed. */
  readonly caughtUp: boolean;
  /** From the source's taking the newest committed change to its commit here; 0 while nothing waits. */
  readonly lagMillis: number | undefined;
  readonly copies: readonly CopyProgress[];
  /** The tables that this run has written to. */
  readonly sinks: readonly SinkProgress[];
}

export interface SinkProgress {
  readonly table: string;
  /** An estimate, which counts both halves of an update. */
  readonly rows: number;
  readonly commits: number;
  /** Milliseconds since 1970. */
  readonly lastCommitAt: number;
}

export interface JobNotice {
  readonly level: 'info' | 'warning';
  readonly message: string;
  /** Set if it tells of a change to a source table's schema. `ignored` covers one that was followed only in part. */
  readonly schemaChange?: 'applied' | 'ignored' | undefined;
}

/** A job that is running, or has run. */
export interface Job {
  readonly status: JobStatus;
  /** Resolves when the job has finished or stopped, and rejects if it fails. */
  readonly done: Promise<void>;
  /** Finishes the step under way, and then is `done`. The next run resumes there. */
  stop(): Promise<void>;
}

export interface JobOptions {
  /** Finish once all that the sources held at launch is committed. */
  readonly once?: boolean | undefined;
  /** Forget the checkpoint and start from the beginning. What the sinks hold stays. */
  readonly fresh?: boolean | undefined;
  /** Source tables for a pipeline, CTAS or CDAS to copy again, in place of their rows: `database.table`, or patterns. */
  readonly reload?: readonly string[] | undefined;
  /** The URL of a Flink cluster's SQL Gateway. Queries, writes and jobs then run there. */
  readonly on?: string | undefined;
  /** Aborting it stops the job. */
  readonly signal?: AbortSignal | undefined;
  readonly onStatus?: ((status: JobStatus) => void) | undefined;
  readonly onNotice?: ((notice: JobNotice) => void) | undefined;
}
