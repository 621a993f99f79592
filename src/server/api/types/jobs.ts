import type { Failure, StartRequest } from './common.ts';

export interface JobSource {
  readonly name: string;
  readonly language: 'sql' | 'yaml';
  readonly text: string;
  /** One of `ServerInfo.clusters`, if the job is not to run in the server. */
  readonly on?: string | undefined;
}

export interface ResumeRequest extends StartRequest {
  /** Moves the job to this cluster or, if null, back into the server. */
  readonly on?: string | null | undefined;
}

/** A job that fails the check is answered with an error, which has a position. */
export interface JobCheck {
  /** What the job would do, a line each. */
  readonly plan: readonly string[];
}

/** A job that is `retrying` has met a passing fault, and starts again by itself. One that has `failed` needs help. */
export type JobState = 'starting' | 'running' | 'retrying' | 'stopping' | 'stopped' | 'finished' | 'failed';

export interface JobFailure extends Failure {
  readonly time: number;
  readonly remedy: string;
}

export interface JobSummary {
  readonly name: string;
  /** A `statement` was started by SQL outside a deployed job. It can only be stopped, and ends with the server. */
  readonly kind: 'sql' | 'yaml' | 'statement';
  readonly state: JobState;
  /** Of its latest run. */
  readonly startedAt?: number | undefined;
  /** Source rows committed, like `commits` and `restarts` counted since the server started. */
  readonly rows: number;
  readonly commits: number;
  readonly restarts: number;
  readonly rowsPerSecond: number;
  readonly lagMillis?: number | undefined;
  readonly caughtUp: boolean;
  readonly retryAt?: number | undefined;
  readonly lastError?: JobFailure | undefined;
}

export interface JobSample {
  readonly time: number;
  readonly rowsPerSecond: number;
  readonly lagMillis?: number | undefined;
}

/** How far a source table's first copy has come. */
export interface CopyProgress {
  readonly table: string;
  readonly rows: number;
  readonly estimatedRows: number;
  readonly done: boolean;
}

/** What the latest run has written to one table. */
export interface SinkProgress {
  readonly table: string;
  readonly rows: number;
  readonly commits: number;
  readonly lastCommitAt: number;
}

export interface JobEvent {
  readonly time: number;
  readonly level: 'info' | 'warning' | 'error';
  readonly message: string;
  /** Set if it tells of a change to a source table's schema. `ignored` covers one that was followed only in part. */
  readonly schemaChange?: 'applied' | 'ignored' | undefined;
}

export interface JobDetails extends JobSummary, Pick<JobSource, 'on'> {
  /** With references in place of its secrets. Empty for a `statement`. */
  readonly text: string;
  /** The last hour, oldest first. */
  readonly samples: readonly JobSample[];
  readonly copies: readonly CopyProgress[];
  readonly sinks: readonly SinkProgress[];
  /** Newest first. */
  readonly events: readonly JobEvent[];
}

export type JobRoutes = {
  'POST /api/job-checks': { body: JobSource & StartRequest; answer: JobCheck };
  'GET /api/jobs': { answer: readonly JobSummary[] };
  /** Checks, saves and starts it. */
  'POST /api/jobs': { body: JobSource & StartRequest; answer: JobDetails };
  'GET /api/jobs/:name': { answer: JobDetails };
  /** Checks and saves another text for a job that is not running. With `fresh` or `reload` it also starts it. */
  'PUT /api/jobs/:name': { body: Pick<JobSource, 'text'> & StartRequest; answer: JobDetails };
  'POST /api/jobs/:name/stop': { answer: JobDetails };
  'POST /api/jobs/:name/resume': { body: ResumeRequest; answer: JobDetails };
  /** Stops it first. Its tables stay, and so does its checkpoint unless it is to be forgotten. */
  'DELETE /api/jobs/:name': { query: { forget?: boolean | undefined } };
};
