// A MySQL source as Flink CDC's connectors take it.

import { readForeignKeys } from '../../connectors/mysql/capture/foreign-keys.ts';
import { isTable, type Place } from '../../connectors/mysql/capture/position.ts';
import { serverOffset } from '../../connectors/mysql/checks.ts';
import { mysqlOptions } from '../../connectors/mysql/options.ts';
import { readSchemaState } from '../../connectors/mysql/schema/read.ts';
import type { MysqlTable } from '../../connectors/mysql/schema/table.ts';
import { MysqlConnection } from '../../connectors/mysql/wire/connection.ts';
import { connectionSettings } from '../../connectors/mysql/wire/settings.ts';
import type { Work } from '../../engine/work.ts';
import { labelOf, type Sync } from '../../ingest/sync.ts';
import type { Options } from '../../types/options.ts';
import { notOnCluster } from '../sql/text.ts';

export interface Survey {
  /** Those that the job matches now. */
  readonly tables: readonly MysqlTable[];
  /** Such as `GMT+08:00`. Flink insists on being told. */
  readonly timeZone: string;
}

export function mysqlOptionsOf({ origin }: Sync): Options {
  if (origin?.type === 'mysql') return origin.options;
  if (origin) throw notOnCluster(`copying whole tables from ${origin.type}`, 'declare each table, and write an INSERT');
  throw notOnCluster('a statement set that copies from several catalogs', 'make a set for each');
}

/** Refuses what Flink would fail at, or miss, only after the local job has been fenced off. */
export async function survey(work: Work, sync: Sync): Promise<Survey> {
  const options = mysqlOptionsOf(sync);
  const connection = await MysqlConnection.open(connectionSettings(options), work.signal);
  try {
    const { serverVersion } = connection;
    if (!/^8\.[0-3]\./.test(serverVersion))
      throw notOnCluster(`MySQL ${serverVersion}`, 'Flink CDC 3.5 sends SHOW MASTER STATUS, which 8.4 has removed');
    const { tables } = await readSchemaState(connection, sync.includes);
    const quoted = tables.find(({ columns }) => columns.some(({ name }) => name.includes('`')));
    if (quoted)
      throw notOnCluster(`${labelOf(quoted)}, which has a backquote in a column's name,`, 'Flink CDC loses its values');
    const cascade = (await readForeignKeys(connection)).find(({ child }) => tables.some(isTable(child)));
    const { rereadRows, timeZone } = mysqlOptions;
    if (cascade && rereadRows.read(options) !== 0) {
      throw notOnCluster(
        `following the foreign key '${cascade.name}' of ${labelOf(cascade.child)}, whose changes are not in the binlog,`,
        `set '${rereadRows.key}' to 0 to do without them`,
      );
    }
    const { minutes } = await serverOffset(connection);
    const clock = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
    return { tables, timeZone: timeZone.read(options) ?? `GMT${minutes < 0 ? '-' : '+'}${clock}` };
  } finally {
    connection.close();
  }
}

/** They mean the same to both of Flink's connectors. */
const PASSED =
  /^(hostname|port|username|connect(ion)?\.|heartbeat\.|chunk-|scan\.(startup|snapshot|parse)\.|scan\.incremental\.(?!snapshot\.enabled)|debezium\.(max|poll|binlog|connect)\.|jdbc\.properties\.(socketTimeout|allowPublicKeyRetrieval)$)/;

export function flinkSourceOptions(options: Options, timeZone: string, place: Place | undefined): Options {
  const { password, tlsMode, authorities, clientStore, serverKey } = connectionSettings(options);
  if (authorities ?? clientStore ?? serverKey)
    throw notOnCluster(
      'a MySQL login with certificate or key files',
      "put the authority into the cluster's own trust store",
    );
  const passed = Object.entries(options).filter(
    ([key]) => PASSED.test(key) && !(place && key.startsWith('scan.startup.')),
  );
  return {
    ...Object.fromEntries(passed),
    password,
    'server-time-zone': timeZone,
    // Flink's defaults are no TLS, JSON without spaces, and 2001 for a date in the year 1.
    'jdbc.properties.sslMode': tlsMode,
    'debezium.database.ssl.mode': tlsMode.toLowerCase(),
    'use.legacy.json.format': 'false',
    'debezium.enable.time.adjuster': 'false',
    // A DECIMAL that is kept as text would otherwise get an exponent.
    'debezium.decimal.handling.mode': 'string',
    ...(place && startAt(place)),
  };
}

/** GTIDs hold on any server of the group, and an offset only on one. */
function startAt({ gtids, log }: Place): Options {
  const { mode, startGtids, startFile, startOffset } = mysqlOptions;
  const offset = gtids
    ? { [startGtids.key]: gtids }
    : log && { [startFile.key]: log.file, [startOffset.key]: String(log.offset) };
  return { [mode.key]: offset ? 'specific-offset' : 'earliest-offset', ...offset };
}
