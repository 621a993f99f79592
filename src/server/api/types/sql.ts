import type { Failure, Position } from './common.ts';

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

export type SqlRoutes = {
  'POST /api/sessions': { body: Partial<Scope>; answer: SessionInfo };
  'DELETE /api/sessions/:id': object;
  /** One `SqlEvent` a line. Closing the connection cancels the script. */
  'POST /api/sql': { body: SqlRequest; lines: SqlEvent };
  /** Cancels the script whose `start` had this id. */
  'DELETE /api/sql/:id': object;
  /** The result of one query, as `text/csv`. */
  'POST /api/csv': { body: QueryRequest; text: string };
  'POST /api/downloads': { body: QueryRequest; answer: Download };
};
