// A throw-away MySQL on a free loopback port, with row binlog, GTIDs and time zone UTC.
import { cpSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Connection, createConnection } from 'mysql2/promise';
import { freePort, LOOPBACK, supervise } from '../peers/servers.ts';
import { BASE_ARGS, emptyDataFolder, installMysqld, type MysqlVersion } from './install.ts';

export interface MysqlSettings {
  readonly version?: MysqlVersion;
  /** Options of mysqld, which override the usual ones. */
  readonly args?: readonly string[];
}

export interface MysqlServer extends AsyncDisposable {
  readonly hostname: string;
  readonly port: number;
  /** An account with just the privileges that capture needs. `root` has no password. */
  readonly username: string;
  readonly password: string;
  /** It holds the binlog and the server's certificates, such as `ca.pem`. */
  readonly dataFolder: string;
  /** Runs one or more statements as root, always on the same connection. Dates and big numbers come as text. */
  query<Row = Record<string, unknown>>(sql: string, values?: unknown[]): Promise<Row[]>;
  /** Another connection as root. The caller ends it. */
  connect(): Promise<Connection>;
  /** Shuts the server down, and starts it again on the same port and data. */
  restart(): Promise<void>;
  /** Also removes the data. Both happen by themselves when this process ends, however it does. */
  stop(): Promise<void>;
}

const ACCOUNT = { hostname: LOOPBACK, username: 'capture', password: 'capture-s3cret' };
const START_LIMIT_MILLIS = 180_000;

const USUAL_ARGS = [
  `--bind-address=${ACCOUNT.hostname}`,
  '--mysqlx=OFF',
  '--server-id=1',
  '--log-bin=binlog',
  '--gtid-mode=ON',
  '--enforce-gtid-consistency=ON',
  '--default-time-zone=+00:00',
  // MySQL's own defaults, which conda-forge's build does not have.
  '--character-set-server=utf8mb4',
  '--collation-server=utf8mb4_0900_ai_ci',
  '--performance-schema=OFF',
  '--innodb-flush-log-at-trx-commit=0',
  '--innodb-doublewrite=OFF',
  '--sync-binlog=0',
];

export async function startMysql({ version = '8.4', args = [] }: MysqlSettings = {}): Promise<MysqlServer> {
  const mysqld = await installMysqld(version);
  const template = await emptyDataFolder(mysqld, version, args);
  const folder = mkdtempSync(join(tmpdir(), 'lochan-mysql-'));
  const dataFolder = join(folder, 'data');
  const log = join(folder, 'error.log');
  // Without auto.cnf, each server makes up its own UUID.
  cpSync(template, dataFolder, { recursive: true, filter: (path) => basename(path) !== 'auto.cnf' });
  const port = await freePort();
  const places = [`--datadir=${dataFolder}`, `--log-error=${log}`, `--socket=${folder}/socket`, `--port=${port}`];
  const supervised = supervise(folder, [mysqld, ...BASE_ARGS, ...USUAL_ARGS, ...places, ...args]);

  let root = await connectWhenReady(port, log);
  await root.query(`
    SET sql_log_bin = 0;
    CREATE USER ${ACCOUNT.username} IDENTIFIED BY '${ACCOUNT.password}';
    GRANT SELECT, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO ${ACCOUNT.username};
    SET sql_log_bin = 1`);

  const stop = async (): Promise<void> => {
    root.destroy();
    await supervised.stop();
  };
  return {
    ...ACCOUNT,
    port,
    dataFolder,
    query: async <Row>(sql: string, values?: unknown[]) => (await root.query(sql, values))[0] as Row[],
    connect: () => connectAsRoot(port),
    async restart() {
      root.destroy();
      await supervised.restart();
      root = await connectWhenReady(port, log);
    },
    stop,
    [Symbol.asyncDispose]: stop,
  };
}

async function connectAsRoot(port: number): Promise<Connection> {
  const connection = await createConnection({
    host: ACCOUNT.hostname,
    port,
    user: 'root',
    charset: 'utf8mb4',
    multipleStatements: true,
    dateStrings: true,
    supportBigNumbers: true,
    jsonStrings: true,
  });
  // An idle connection that the server closes would end the process. Its next query still fails.
  return connection.on('error', () => {});
}

async function connectWhenReady(port: number, log: string): Promise<Connection> {
  for (const deadline = Date.now() + START_LIMIT_MILLIS; ; await setTimeout(100)) {
    try {
      return await connectAsRoot(port);
    } catch (cause) {
      const written = readFileSync(log, { encoding: 'utf8', flag: 'a+' });
      if (Date.now() > deadline || written.includes('Aborting')) {
        throw new Error(`MySQL did not start:\n${written}`, { cause });
      }
    }
  }
}
