// The HTTP API's requests and answers, as docs/http-api.md describes them. The console imports this file, so it imports
// nothing. Times are milliseconds since 1970, and each name in a path is URL-encoded.

export type Options = Readonly<Record<string, string>>;

/** Lines and columns count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

export interface Failure {
  readonly kind:
    | 'invalid'
    | 'unsupported'
    | 'conflict'
    | 'unavailable'
    | 'cancelled'
    | 'corrupt'
    | 'internal'
    | 'unauthorized'
    | 'forbidden'
    | 'not-found';
  readonly message: string;
  /** In the request's SQL or YAML. */
  readonly position?: Position | undefined;
  /** For a job's text that does not fit its checkpoint: what the request needs as well in order to be accepted. */
  readonly start?: StartRequest | undefined;
}

/** The body of every answer whose status is 400 or more. */
export interface ErrorAnswer {
  readonly error: Failure;
}

export interface ServerInfo {
  readonly version: string;
  readonly warehouse: string;
  /** Of the caller's token. */
  readonly readOnly: boolean;
  readonly startedAt: number;
  readonly mysqlPort?: number | undefined;
  /** The URLs of the SQL Gateways on which jobs may run. */
  readonly clusters: readonly string[];
}

/** For highlighting and completion. */
export interface Vocabulary {
  readonly functions: readonly string[];
  readonly procedures: readonly string[];
}

// Catalogs

export interface CatalogSummary {
  readonly name: string;
  /** `paimon`, `mysql`, `kafka` or `generic_in_memory`; empty if its definition is damaged. */
  readonly type: string;
  /** Of a Paimon catalog. */
  readonly metastore?: string | undefined;
  readonly comment?: string | undefined;
  /** It cannot be deleted. */
  readonly builtIn: boolean;
  /** With their secrets masked. */
  readonly options: Options;
}

/** One kind of catalog, as a form. */
export interface CatalogForm {
  readonly id: string;
  readonly title: string;
  /** The options that make a catalog of this kind. Those of the fields are added to them. */
  readonly fixed: Options;
  readonly fields: readonly CatalogField[];
}

export interface CatalogField {
  /** The option's. */
  readonly key: string;
  readonly description: string;
  readonly required: boolean;
  readonly secret: boolean;
  /** The default, or an example. */
  readonly placeholder?: string | undefined;
  readonly choices?: readonly string[] | undefined;
}

export interface CatalogRequest {
  readonly name: string;
  readonly options: Options;
  readonly comment?: string | undefined;
}

/** A connection that fails is answered with an error. */
export interface ConnectionTest {
  readonly databases: readonly string[];
}

export interface TableSummary {
  readonly name: string;
  readonly kind: 'table' | 'view';
}

// Tables

export interface ColumnDetails {
  readonly name: string;
  /** As SQL spells it, without NOT NULL. */
  readonly type: string;
  readonly nullable: boolean;
  readonly comment?: string | undefined;
  /** How a computed or metadata column gets its value. */
  readonly extras?: string | undefined;
}

export interface TableDetails {
  /** Only a Paimon table has a history, files and a check-up. */
  readonly kind: 'paimon' | 'connector' | 'view';
  readonly columns: readonly ColumnDetails[];
  readonly primaryKey: readonly string[];
  readonly partitionKeys: readonly string[];
  readonly comment?: string | undefined;
  readonly options: Options;
  /** Of the main branch. */
  readonly ddl: string;
}

export interface SnapshotSummary {
  readonly id: number;
  readonly schemaId: number;
  /** APPEND, COMPACT, OVERWRITE or ANALYZE. */
  readonly kind: string;
  readonly time: number;
  /** Stored records, which count each unmerged version of a row. */
  readonly totalRecords?: number | undefined;
  readonly deltaRecords?: number | undefined;
}

export interface TagSummary {
  readonly name: string;
  /** It may have expired, and be readable only by the tag. */
  readonly snapshot: SnapshotSummary;
}

export interface BranchSummary {
  readonly name: string;
  readonly earliest?: SnapshotSummary | undefined;
  readonly latest?: SnapshotSummary | undefined;
}

export interface TableHistory {
  /** Newest first. */
  readonly snapshots: readonly SnapshotSummary[];
  /** Pass it as `before` for older snapshots; absent if there are none. */
  readonly before?: number | undefined;
  readonly tags: readonly TagSummary[];
  /** All but the one that was asked for. */
  readonly branches: readonly BranchSummary[];
}

export interface FileTotals {
  readonly files: number;
  readonly bytes: number;
  readonly records: number;
}

export interface BucketLayout {
  /** Such as `day=2025-01-31/region=eu`; empty in a table without partitions. */
  readonly partition: string;
  readonly bucket: number;
  /** Those that have files, rising. */
  readonly levels: readonly (FileTotals & { readonly level: number })[];
}

export interface TableFiles {
  /** Absent if the table has none. */
  readonly snapshotId?: number | undefined;
  /** Over all buckets, listed or not. */
  readonly totals: FileTotals & { readonly partitions: number; readonly buckets: number };
  /** By partition and bucket. Past the limit, those with the most files. */
  readonly buckets: readonly BucketLayout[];
}

export interface Finding {
  readonly severity: 'error' | 'warning';
  readonly check: string;
  readonly message: string;
  /** The statements that mend it. */
  readonly sql?: string | undefined;
}

/** Which state of a table is meant; by default the newest of the main branch. */
export interface TableState {
  readonly branch?: string | undefined;
  readonly snapshot?: number | undefined;
  readonly tag?: string | undefined;
}

// SQL

export interface Scope {
  readonly catalog: string;
  readonly database: string;
}

export interface SessionState extends Scope {
  readonly streaming: boolean;
}

export interface SessionInfo extends SessionState {
  readonly id: string;
}

export interface QueryRequest {
  readonly sql: string;
  /** Keeps USE, SET and temporary objects between requests. One that has expired is answered with 404. */
  readonly session?: string | undefined;
  /** The values of the script's `?`. */
  readonly parameters?: readonly (string | number | boolean | null)[] | undefined;
}

export interface SqlRequest extends QueryRequest {
  /** Runs the script in streaming mode, whatever the session's. */
  readonly streaming?: boolean | undefined;
  /** Ends each result after so many rows. */
  readonly maxRows?: number | undefined;
}

export interface ResultColumn {
  readonly name: string;
  /** As SQL spells it, without NOT NULL. */
  readonly type: string;
}

/** Each value as text, so that none loses digits. Nested values are JSON, bytes Base64, and instants in UTC. */
export type Cells = readonly (string | null)[];

export type ChangeKind = '+I' | '-U' | '+U' | '-D';

/**
 * One line of the answer to a script. `start` comes first, and `done` or `error` last. Each statement gives an `end`,
 * after its `columns` and `rows` or `changes` if it has a result.
 */
export type SqlEvent = Readonly<
  | { type: 'start'; id: string }
  /** `live` results come as `changes`, and may never end. */
  | { type: 'columns'; columns: readonly ResultColumn[]; live: boolean }
  | { type: 'rows'; rows: readonly Cells[] }
  /** `+I` and `+U` bring a row, and `-U` and `-D` take an equal one back. */
  | { type: 'changes'; changes: readonly (readonly [ChangeKind, ...Cells])[] }
  /** Every second while nothing else is sent. */
  | { type: 'progress'; step?: string | undefined; fraction?: number | undefined }
  | { type: 'notice'; level: 'info' | 'warning'; message: string }
  | {
      type: 'end';
      position: Position;
      millis: number;
      /** Rows sent, or written. */
      rowCount?: number | undefined;
      /** `maxRows` has cut the result short. */
      truncated?: boolean | undefined;
      /** The name of the job that the statement started. */
      job?: string | undefined;
    }
  | { type: 'done'; session: SessionState }
  | { type: 'error'; error: Failure; session: SessionState }
>;

export interface Preview {
  readonly columns: readonly ResultColumn[];
  readonly rows: readonly Cells[];
  /** The query that gave them. */
  readonly sql: string;
}

/** A browser can save the result from `url` without a token, once and within a minute. */
export interface Download {
  readonly url: string;
}

// Jobs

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

export interface StartRequest {
  /** Forgets the checkpoint, and starts from the beginning. What the sinks hold stays. */
  readonly fresh?: boolean | undefined;
  /** Source tables to copy again. */
  readonly reload?: readonly string[] | undefined;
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

type TablePath = '/api/catalogs/:catalog/databases/:database/tables/:table';
type Route<Key extends string, Shape> = { readonly [_ in Key]: Shape };

/** Every route under /api. One without an `answer` gives 204. */
export type Routes = {
  'GET /api/info': { answer: ServerInfo };
  'GET /api/vocabulary': { answer: Vocabulary };

  'GET /api/catalog-forms': { answer: readonly CatalogForm[] };
  'POST /api/catalog-tests': { body: Pick<CatalogRequest, 'options'>; answer: ConnectionTest };
  'GET /api/catalogs': { answer: readonly CatalogSummary[] };
  'POST /api/catalogs': { body: CatalogRequest; answer: CatalogSummary };
  'DELETE /api/catalogs/:catalog': object;
  'GET /api/catalogs/:catalog/databases': { answer: readonly string[] };
  'GET /api/catalogs/:catalog/databases/:database/tables': { answer: readonly TableSummary[] };

  'POST /api/sessions': { body: Partial<Scope>; answer: SessionInfo };
  'DELETE /api/sessions/:id': object;
  /** One `SqlEvent` a line. Closing the connection cancels the script. */
  'POST /api/sql': { body: SqlRequest; lines: SqlEvent };
  /** Cancels the script whose `start` had this id. */
  'DELETE /api/sql/:id': object;
  /** The result of one query, as `text/csv`. */
  'POST /api/csv': { body: QueryRequest; text: string };
  'POST /api/downloads': { body: QueryRequest; answer: Download };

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
} & Route<`GET ${TablePath}`, { query: Pick<TableState, 'branch'>; answer: TableDetails }> &
  Route<`GET ${TablePath}/preview`, { query: TableState & { limit?: number | undefined }; answer: Preview }> &
  Route<
    `GET ${TablePath}/history`,
    {
      query: Pick<TableState, 'branch'> & { before?: number | undefined; limit?: number | undefined };
      answer: TableHistory;
    }
  > &
  Route<`GET ${TablePath}/files`, { query: TableState & { limit?: number | undefined }; answer: TableFiles }> &
  /** It reads every file, so it is asked for, not polled. */
  Route<`GET ${TablePath}/checkup`, { answer: readonly Finding[] }>;
