// Asks a server where its binlog stands, and how much of that its tables show.
import { LochanError, unsupported } from '../../../types/errors.ts';
import { GtidSet } from '../binlog/gtid-set.ts';
import { MysqlConnection } from '../wire/connection.ts';
import { isPassing } from '../wire/errors.ts';
import { quoteString } from '../wire/quote.ts';
import type { LogOffset, Place } from './position.ts';
import type { Setup } from './setup.ts';

type Rows = readonly (readonly (string | null)[])[];

/** Without GTIDs, this counts the transactions that are in the binlog and not yet in the tables. */
const COMMITTING = "SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'";
const EXECUTED = 'SELECT @@global.gtid_executed';
const EVENTS_COUNTED = 2000;
const POLL_MILLIS = 2;

/** What a read view is known to show. It shows nothing after `atMost`. */
export interface ViewBounds {
  readonly atLeast: GtidSet | LogOffset | undefined;
  readonly atMost: LogOffset;
}

export class Server {
  /** Its first row starts with the binlog's file and offset, and the databases that are and are not logged. */
  readonly statusStatement: string;
  /** The word that its statements have for one. */
  readonly replica: 'REPLICA' | 'SLAVE';

  private constructor(
    private readonly setup: Setup,
    public connection: MysqlConnection,
    readonly signal: AbortSignal,
    readonly uuid: string,
    readonly hasGtids: boolean,
    /** How far its clock is ahead of ours, in milliseconds. */
    readonly clockLead: number,
  ) {
    const isOld = /^8\.[01]\./.test(connection.serverVersion);
    this.statusStatement = isOld ? 'SHOW MASTER STATUS' : 'SHOW BINARY LOG STATUS';
    this.replica = /^8\.0\./.test(connection.serverVersion) ? 'SLAVE' : 'REPLICA';
  }

  /** The connection ends with `signal`. */
  static async connect(setup: Setup, signal: AbortSignal): Promise<Server> {
    const connection = await MysqlConnection.open(setup.settings, signal);
    const version = connection.serverVersion;
    if (/mariadb/i.test(version))
      throw unsupported('capturing changes from MariaDB', {
        remedy: 'have Debezium or Canal write them to Kafka, and read that',
      });
    if (Number.parseInt(version, 10) < 8)
      throw unsupported(`capturing changes from MySQL ${version}, older than 8.0,`, {
        remedy: 'upgrade it, or have Debezium or Canal write them to Kafka',
      });
    const [row] = await connection.query('SELECT @@server_uuid, @@gtid_mode, UNIX_TIMESTAMP(NOW(3)) * 1000');
    return new Server(setup, connection, signal, row![0]!, row![1] === 'ON', Number(row![2]) - setup.environment.now());
  }

  /** A failure in the middle of an answer closes the connection. A lost link is thrown on, for a new start. */
  async renewAfter(failure: unknown): Promise<void> {
    if (isPassing(failure)) throw failure;
    this.connection.close();
    const { connection, uuid } = await Server.connect(this.setup, this.signal);
    if (uuid !== this.uuid) throw new LochanError('unavailable', 'another MySQL server answers now');
    this.connection = connection;
  }

  /** The end of the binlog. The tables show nothing later, but may not show all of it yet. */
  async head(): Promise<LogOffset> {
    const { frames } = this.connection;
    const { connectTimeout, answerTimeout } = this.setup.settings;
    // The stream is not being read meanwhile, so this must notice a dead link as soon as that would.
    frames.patienceMillis = connectTimeout;
    const status = await this.connection.query(this.statusStatement);
    frames.patienceMillis = answerTimeout;
    return offsetIn(status);
  }

  /** A place near the head, all of which the tables show. */
  async shownPlace(): Promise<Place> {
    if (!this.hasGtids) {
      const place = { server: this.uuid, log: await this.head() };
      await this.awaitShown(place);
      return place;
    }
    const [status, owned, executed] = await this.connection.queries([
      this.statusStatement,
      'SELECT @@global.gtid_owned',
      EXECUTED,
    ]);
    // A transaction that is still committing lies before the offset, and yet is not in the set.
    const log = owned![0]![0] ? undefined : offsetIn(status!);
    return { server: this.uuid, log, gtids: gtidsIn(executed!).toString() };
  }

  /** Waits until the tables show all that lies before a place. The binlog gets a transaction first. */
  async awaitShown({ gtids, log }: Place): Promise<void> {
    if (gtids !== undefined) while (!(await this.awaitGtids(gtids, 1000)));
    else while (!(await this.shows(log!))) await this.setup.environment.sleep(POLL_MILLIS, this.signal);
  }

  /** False if the server still lacks some after that time. */
  async awaitGtids(gtids: string, millis: number): Promise<boolean> {
    if (gtids === '') return true;
    const [row] = await this.connection.query(
      `SELECT WAIT_FOR_EXECUTED_GTID_SET(${quoteString(gtids)}, ${millis / 1000})`,
    );
    return row![0] === '0';
  }

  /** Transactions commit in the binlog's order, so those still committing are its last, and a new file waits for them. */
  private async shows({ file, offset }: LogOffset): Promise<boolean> {
    const [status, later, committing] = await this.connection.queries([
      this.statusStatement,
      `SHOW BINLOG EVENTS IN ${quoteString(file)} FROM ${offset} LIMIT ${EVENTS_COUNTED}`,
      COMMITTING,
    ]);
    const transactions = later!.filter((event) => event[2] === 'Anonymous_Gtid').length;
    return offsetIn(status!).file !== file || transactions >= Number(committing![0]![1]);
  }

  /** Starts a transaction whose view is of now. `first` run in it, before the upper bound is taken. */
  async openView(first: readonly string[]): Promise<ViewBounds> {
    const results = await this.connection.queries([
      ...(this.hasGtids ? [EXECUTED] : [this.statusStatement, COMMITTING]),
      'START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY',
      ...first,
      this.statusStatement,
    ]);
    const atMost = offsetIn(results.at(-1)!);
    if (this.hasGtids) return { atLeast: gtidsIn(results[0]!), atMost };
    return { atLeast: results[1]![0]![1] === '0' ? offsetIn(results[0]!) : undefined, atMost };
  }

  /** The end of each binlog file, oldest first. */
  async files(): Promise<LogOffset[]> {
    return (await this.connection.query('SHOW BINARY LOGS')).map((row) => offsetIn([row]));
  }

  async gtids(which: 'executed' | 'purged'): Promise<GtidSet> {
    return gtidsIn(await this.connection.query(`SELECT @@global.gtid_${which}`));
  }

  async gtidsBefore(file: string): Promise<GtidSet> {
    const events = await this.connection.query(`SHOW BINLOG EVENTS IN ${quoteString(file)} LIMIT 2`);
    return GtidSet.parse(events.find((event) => event[2] === 'Previous_gtids')?.[5] ?? '');
  }
}

function offsetIn([row]: Rows): LogOffset {
  return { file: row![0]!, offset: Number(row![1]) };
}

const gtidsIn = (rows: Rows): GtidSet => GtidSet.parse(rows[0]![0] ?? '');
