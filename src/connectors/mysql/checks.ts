// What a server must be like for capture. Each failure gives the statement that mends it.
import { crc32 } from 'node:zlib';
import { invalid, LochanError, messageOf } from '../../types/errors.ts';
import { findTimeZone, toWallTime } from '../../types/time-zone.ts';
import { quoteTable } from './capture/chunk-key.ts';
import { type Bound, type Place, placeText, type TableName, tableText } from './capture/position.ts';
import type { Server } from './capture/server.ts';
import { howToReload, type Setup } from './capture/setup.ts';
import { mysqlOptions } from './options.ts';
import { serverErrorCode } from './wire/errors.ts';
import { quoteString } from './wire/quote.ts';

const ACCESS_DENIED = new Set([1044, 1045, 1142, 1143, 1227]);
const CANNOT_SEND_BINLOG = 1236;
const EXAMPLES = 5;
const REQUIRED = { binlog_format: 'ROW', binlog_row_image: 'FULL' };
/** Far from the numbers that people give their servers. */
const OWN_SERVER_IDS = [2 ** 30, 2 ** 31 - 1] as const;

export async function checkBinlogSettings(server: Server): Promise<void> {
  const { connection } = server;
  const names = [...Object.keys(REQUIRED), 'log_bin', 'log_slave_updates'];
  const [values] = await connection.query(`SELECT ${names.map((name) => `@@global.${name}`).join(', ')}`);
  const setting = (name: string): string => values![names.indexOf(name)]!;
  if (setting('log_bin') === '0') throw invalid('MySQL keeps no binlog; restart it with --log-bin');
  const wrong = Object.entries(REQUIRED).filter(([name, value]) => setting(name) !== value);
  if (wrong.length > 0) {
    throw invalid(
      `MySQL does not log whole rows, as it has ${wrong.map(([name]) => `${name} = ${setting(name)}`).join(' and ')}; ` +
        `run SET PERSIST ${wrong.map(([name, value]) => `${name} = '${value}'`).join(', ')}; and let its writers reconnect`,
    );
  }
  await withPrivilege(server, 'REPLICATION CLIENT ON *.*', server.statusStatement);
  if (setting('log_slave_updates') === '0' && (await connection.query(`SHOW ${server.replica} STATUS`)).length > 0) {
    throw invalid('this replica leaves what it replicates out of its binlog; restart it with --log-replica-updates');
  }
}

/** `copied` are those whose rows will be read. */
export async function checkTables(
  server: Server,
  all: readonly TableName[],
  copied: readonly TableName[],
): Promise<void> {
  const [status] = await server.connection.query(server.statusStatement);
  const [logged, ignored] = [status![2], status![3]].map((names) => (names ? names.split(',') : undefined));
  const unlogged = all.find(({ database }) => (logged ? !logged.includes(database) : ignored?.includes(database)));
  if (unlogged) {
    const remedy = logged
      ? `with --binlog-do-db=${unlogged.database}`
      : `without --binlog-ignore-db=${unlogged.database}`;
    throw invalid(`MySQL does not log the changes to ${tableText(unlogged)}; restart it ${remedy}`);
  }
  for (const table of copied) {
    await withPrivilege(server, `SELECT ON ${quoteTable(table)}`, `SELECT * FROM ${quoteTable(table)} LIMIT 0`).catch(
      (error) => {
        // It may have been dropped since.
        if (error instanceof LochanError && serverErrorCode(error) === undefined) throw error;
      },
    );
  }
}

export function noMatch(visible: readonly TableName[]): string {
  const examples = visible.slice(0, EXAMPLES).map(tableText).join(', ') || 'none';
  return (
    `no table in MySQL matches; the account sees ${examples}${visible.length > EXAMPLES ? ' and others' : ''}. ` +
    'Mend the pattern, or GRANT SELECT on the tables that it should match'
  );
}

/** No value depends on the option, so one that is wrong earns only a warning. */
export async function checkTimeZone({ options, environment, warn }: Setup, server: Server): Promise<void> {
  const { timeZone } = mysqlOptions;
  const name = timeZone.read(options);
  if (name === undefined) return;
  const zone = findTimeZone(name);
  if (!zone) throw invalid(`option '${timeZone.key}' must be a time zone, such as UTC or Europe/Berlin, not '${name}'`);
  const actual = await serverOffset(server.connection);
  const now = BigInt(environment.now()) * 1_000_000n;
  if (Number(toWallTime(now, zone) - now) / 60e9 === actual.minutes) return;
  warn(
    `'${timeZone.key}' is ${name}, but MySQL's time zone is ${actual.zone}, which is ${actual.minutes} minutes from UTC. ` +
      `No value depends on it; mend the option, or run SET PERSIST time_zone = ${quoteString(name)}`,
  );
}

/** The server's time zone, and how far it is ahead of UTC now. */
export async function serverOffset(connection: Server['connection']): Promise<{ zone: string; minutes: number }> {
  const [row] = await connection.query(
    "SELECT TIMESTAMPDIFF(MINUTE, NOW(), CONVERT_TZ(NOW(), '+00:00', @@global.time_zone)), @@global.time_zone",
  );
  return { zone: row![1]!, minutes: Number(row![0]) };
}

/** The same for each run of a job, so that its new stream ends one that the last run left behind. */
export async function freeServerId({ options, request }: Setup, server: Server): Promise<number> {
  const replicas = await withPrivilege(
    server,
    'REPLICATION SLAVE ON *.*',
    server.replica === 'SLAVE' ? 'SHOW SLAVE HOSTS' : 'SHOW REPLICAS',
  );
  const taken = [...replicas, ...(await server.connection.query('SELECT @@server_id'))].map(([id]) => Number(id));
  const { serverId } = mysqlOptions;
  const [first, last] = serverId.read(options) ?? OWN_SERVER_IDS;
  for (let i = 0; i <= Math.min(last - first, taken.length); i++) {
    const id = first + ((crc32(request.job.id) + i) % (last - first + 1));
    if (!taken.includes(id)) return id;
  }
  throw invalid(
    `'${serverId.key}' is ${options[serverId.key]}, which the server or its replicas have; give another, or leave it out`,
  );
}

export function explainStreamFailure(setup: Setup, error: unknown, serverId: number, place: Place): unknown {
  if (serverErrorCode(error) !== CANNOT_SEND_BINLOG) return error;
  const message = messageOf(error);
  if (/same server_uuid\/server_id/.test(message)) {
    const remedy = `give each job a '${mysqlOptions.serverId.key}' of its own, or leave the option out`;
    return new LochanError('conflict', `another client reads the binlog under the id ${serverId}; ${remedy}`);
  }
  return invalid(`${message}. The job stands at ${placeText(place)}; if the binlog is lost, ${howToReload(setup)}`);
}

/** For a value that does not fit, or a table that is not as the binlog left it. */
export function explainCopyFailure(setup: Setup, error: unknown, table: TableName, after?: Bound): unknown {
  if (!(error instanceof LochanError)) return error;
  const place = after ? `after the key (${after.values.join(', ')})` : 'at its start';
  const remedy = `once the cause is mended, ${howToReload(setup, table)}`;
  const message = `${error.message}. The copy of ${tableText(table)} has stopped ${place}; ${remedy}`;
  return new LochanError(error.kind, message, { cause: error });
}

async function withPrivilege(server: Server, grant: string, sql: string): Promise<(string | null)[][]> {
  try {
    return await server.connection.query(sql);
  } catch (cause) {
    if (!ACCESS_DENIED.has(serverErrorCode(cause) ?? 0)) throw cause;
    const [row] = await server.connection.query('SELECT CURRENT_USER()');
    const account = row![0]!
      .split(/@(?=[^@]*$)/)
      .map(quoteString)
      .join('@');
    throw invalid(`the MySQL account lacks a privilege; run GRANT ${grant} TO ${account}`, { cause });
  }
}
