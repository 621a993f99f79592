import { invariant, type LochanError } from '../../../types/errors.ts';
import { Cursor, littleEndian } from './cursor.ts';
import { closedByCaller, serverError, serverErrorCode } from './errors.ts';
import { Frames } from './frames.ts';
import { type Login, logIn } from './login.ts';
import { type ConnectionSettings, serverName } from './settings.ts';

export interface ResultColumn {
  readonly name: string;
  /** A `FieldType`. */
  readonly type: number;
  readonly unsigned: boolean;
  readonly scale: number;
}

/** Takes the rows of a result as they arrive. */
export interface RowTaker {
  columns(columns: readonly ResultColumn[]): void;
  row(bytes: Buffer, start: number, end: number): void;
  /** Awaited whenever all rows that have arrived are taken. Until it resolves, the server is held back. */
  pace?(): Promise<void> | void;
}

const Command = { quit: 0x01, query: 0x03, prepare: 0x16, execute: 0x17, closeStatement: 0x19 } as const;
const Marker = { ok: 0x00, null: 0xfb, end: 0xfe, error: 0xff } as const;
const UNSIGNED_FLAG = 32;
/** A row that starts like an end marker is longer than this. */
const LONGEST_END = 8;

/** The timeouts are long because a reader holds the server back while it writes. */
const SESSION_SETUP =
  "SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = '', autocommit = 1, sql_select_limit = 18446744073709551615, " +
  "transaction_isolation = 'REPEATABLE-READ', max_execution_time = 0, net_write_timeout = 3600, wait_timeout = 86400";

/** One session on a server. It serves one call at a time. */
export class MysqlConnection {
  readonly id: number;
  readonly serverVersion: string;
  readonly frames: Frames;
  private readonly server: string;
  private busy = false;

  private constructor(
    login: Login,
    settings: ConnectionSettings,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.id = login.id;
    this.serverVersion = login.serverVersion;
    this.server = serverName(settings);
    this.frames = new Frames(login.socket, this.server);
    signal?.addEventListener('abort', this.close);
  }

  /** Aborting `signal` closes the connection. */
  static async open(settings: ConnectionSettings, signal?: AbortSignal): Promise<MysqlConnection> {
    const connection = new MysqlConnection(await logIn(settings, signal), settings, signal);
    try {
      if (signal?.aborted) throw closedByCaller();
      connection.frames.patienceMillis = settings.connectTimeout;
      await connection.query(SESSION_SETUP);
      connection.frames.patienceMillis = settings.answerTimeout;
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  readonly close = (): void => {
    this.signal?.removeEventListener('abort', this.close);
    this.frames.close(this.busy ? undefined : Buffer.of(Command.quit));
  };

  async query(sql: string): Promise<(string | null)[][]> {
    return (await this.queryBytes(sql)).map((row) => row.map(textOf));
  }

  /** Sends statements together, so that the server runs them without a pause between. */
  async queries(statements: readonly string[]): Promise<(string | null)[][][]> {
    return (await this.textResults(statements)).map(({ rows }) => rows.map((row) => row.map(textOf)));
  }

  async queryBytes(sql: string): Promise<(Buffer | null)[][]> {
    return (await this.textResults([sql]))[0]!.rows;
  }

  /** Rows by their columns' names. */
  async records(sql: string): Promise<Record<string, string | null>[]> {
    const [{ names, rows }] = (await this.textResults([sql])) as [TextResult];
    return rows.map((row) => Object.fromEntries(names.map((name, i) => [name, textOf(row[i]!)])));
  }

  /** Runs a query as a prepared statement, whose rows come in the binary protocol. */
  scan(sql: string, taker: RowTaker): Promise<void> {
    return this.exchange(async () => {
      this.frames.send(Buffer.concat([Buffer.of(Command.prepare), Buffer.from(sql)]));
      const prepared = new Cursor(await this.packet(), 1);
      const statement = prepared.take(4);
      for (const count of [prepared.uint(2), prepared.uint(2)]) if (count > 0) await this.columns(count);
      this.frames.send(Buffer.concat([Buffer.of(Command.execute), statement, Buffer.of(0), littleEndian(1, 4)]));
      try {
        await this.result(taker);
      } finally {
        this.frames.send(Buffer.concat([Buffer.of(Command.closeStatement), statement]));
      }
    });
  }

  /** Whether the current frame ends a result or a stream. Throws if it holds an error. */
  atEnd(): boolean {
    const { bytes, start, end } = this.frames;
    if (bytes[start] === Marker.error) throw this.reportedError();
    return bytes[start] === Marker.end && end - start <= LONGEST_END;
  }

  /** The server runs every statement, even after one fails. */
  private async textResults(statements: readonly string[]): Promise<TextResult[]> {
    const results = statements.map(() => new TextResult());
    const failures: unknown[] = [];
    await this.exchange(async () => {
      this.frames.send(...statements.map((sql) => Buffer.concat([Buffer.of(Command.query), Buffer.from(sql)])));
      for (const result of results) {
        await this.result(result).catch((error) => {
          if (serverErrorCode(error) === undefined) throw failures[0] ?? error;
          failures.push(error);
        });
      }
    });
    if (failures.length > 0) throw failures[0];
    return results;
  }

  /** A failure that leaves part of the answer unread closes the connection. */
  private async exchange(talk: () => Promise<void>): Promise<void> {
    invariant(!this.busy, 'a MySQL connection serves one call at a time');
    this.busy = true;
    try {
      await talk();
    } catch (error) {
      if (serverErrorCode(error) === undefined) this.close();
      throw error;
    } finally {
      this.busy = false;
    }
  }

  private async result(taker: RowTaker): Promise<void> {
    const first = await this.packet();
    if (first[0] === Marker.ok) return;
    taker.columns(await this.columns(new Cursor(first).packed()));
    const { frames } = this;
    for (;;) {
      if (!frames.advance()) {
        await taker.pace?.();
        await frames.next();
      }
      if (frames.continues) await frames.join();
      if (this.atEnd()) return;
      taker.row(frames.bytes, frames.start, frames.end);
    }
  }

  private async columns(count: number): Promise<ResultColumn[]> {
    const columns: ResultColumn[] = [];
    while (columns.length < count) {
      const cursor = new Cursor(await this.packet());
      // The catalog, the database, the table's alias and its name.
      for (let i = 0; i < 4; i++) cursor.skip(cursor.packed());
      const name = cursor.text(cursor.packed());
      // The column's own name, and then its collation and width.
      cursor.skip(cursor.packed() + 7);
      const type = cursor.uint(1);
      columns.push({ name, type, unsigned: (cursor.uint(2) & UNSIGNED_FLAG) !== 0, scale: cursor.uint(1) });
    }
    await this.packet();
    return columns;
  }

  private async packet(): Promise<Buffer> {
    await this.frames.next();
    this.atEnd();
    return this.frames.current;
  }

  private reportedError(): LochanError {
    const cursor = new Cursor(this.frames.current, 1);
    const code = cursor.uint(2);
    // '#' and the SQL state come before the message.
    return serverError(this.server, code, cursor.text(cursor.remaining).replace(/^#\w{5}/, ''));
  }
}

class TextResult implements RowTaker {
  names: readonly string[] = [];
  readonly rows: (Buffer | null)[][] = [];

  columns(columns: readonly ResultColumn[]): void {
    this.names = columns.map(({ name }) => name);
  }

  row(bytes: Buffer, start: number): void {
    const cursor = new Cursor(bytes, start);
    const cell = (): Buffer | null => {
      if (bytes[cursor.at] !== Marker.null) return cursor.sized();
      cursor.skip(1);
      return null;
    };
    this.rows.push(this.names.map(cell));
  }
}

function textOf(cell: Buffer | null): string | null {
  return cell === null ? null : cell.toString();
}
