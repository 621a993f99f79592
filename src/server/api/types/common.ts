export type Options = Readonly<Record<string, string>>;

/** Lines and columns count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

export interface StartRequest {
  /** Forgets the checkpoint, and starts from the beginning. What the sinks hold stays. */
  readonly fresh?: boolean | undefined;
  /** Source tables to copy again. */
  readonly reload?: readonly string[] | undefined;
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

export type ServerRoutes = {
  'GET /api/info': { answer: ServerInfo };
  'GET /api/vocabulary': { answer: Vocabulary };
};
