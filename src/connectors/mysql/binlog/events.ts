// What a binlog stream gives. A transaction is a `gtid` and the events up to the first that `endsTransaction`.
import type { Gtid } from './gtid-set.ts';
import type { TableMap } from './table-map.ts';

export interface Place {
  readonly file: string;
  /** The offset after the event. Events of one compressed transaction share it. */
  readonly end: number;
  /** When the statement began, in milliseconds since 1970, to the second. 0 for a heartbeat or a rotation. */
  readonly time: number;
}

export interface RowsEvent extends Place {
  readonly kind: 'rows';
  readonly table: TableMap;
  readonly change: 'insert' | 'update' | 'delete';
  /** The new rows may hold edits to JSON values in place of the values. */
  readonly partialJson: boolean;
  /** From the count of columns on. */
  readonly body: Buffer;
}

/** DDL, or whatever else the server logged as text. */
export interface StatementEvent extends Place {
  readonly kind: 'statement';
  readonly sql: string;
  /** The session's default database, or ''. */
  readonly database: string;
  /** It is a transaction of its own. Within one, it is a CREATE TABLE … SELECT or a change that was logged without rows. */
  readonly standalone: boolean;
  readonly session: SessionState;
}

/** The settings under which a statement ran. */
export interface SessionState {
  /** Those of `sql_mode` that change how DDL reads. */
  readonly ansiQuotes: boolean;
  readonly noBackslashEscapes: boolean;
  readonly realAsFloat: boolean;
  /** It is outside strict mode, so a value that does not fit is changed rather than refused. */
  readonly coerces?: boolean;
  /** `character_set_server`, which a new database takes by default. */
  readonly serverCharset: string | undefined;
  readonly explicitDefaultsForTimestamp: boolean | undefined;
}

export type BinlogEvent =
  | RowsEvent
  | StatementEvent
  | (Place &
      Readonly<
        /** `gtid` is undefined while `gtid_mode` is off. `commitTime` is in milliseconds since 1970. */
        | { kind: 'gtid'; gtid: Gtid | undefined; commitTime: number }
        /** The log goes on in `file` at `end`. Every stream starts with one. */
        | { kind: 'rotate' }
        /** The server has nothing to send up to `end`: it is idle, or is passing over transactions that the reader has. */
        | { kind: 'heartbeat' }
        | { kind: 'begin' | 'commit' | 'rollback' }
        /** Names are in lower case, as the server ignores theirs. */
        | { kind: 'savepoint' | 'rollback-to'; name: string }
        /** `xid` is text that is equal for one XA transaction. A commit in one phase ends with a plain `commit`. */
        | { kind: 'xa-start' | 'xa-prepare' | 'xa-commit' | 'xa-rollback'; xid: string }
      >);

const ENDINGS = new Set<BinlogEvent['kind']>(['commit', 'rollback', 'xa-prepare', 'xa-commit', 'xa-rollback']);

export function endsTransaction(event: BinlogEvent): boolean {
  return event.kind === 'statement' ? event.standalone : ENDINGS.has(event.kind);
}
