// The same rows to the same clients, from MySQL and through Lochan's MySQL port.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { markdownTable } from '../../scripts/markdown.ts';
import { mysqlShell } from '../../scripts/mysql/clients.ts';
import { LOOPBACK } from '../../scripts/peers/servers.ts';
import { MysqlConnection } from '../../src/connectors/mysql/wire/connection.ts';
import { connectionSettings } from '../../src/connectors/mysql/wire/settings.ts';
import { builtCommand } from '../engines/programs.ts';
import { serve, TOKEN } from '../engines/served.ts';
import type { Figure, Report } from '../figures.ts';
import { Copier } from '../ingest/copier.ts';
import { openShop } from '../ingest/shop.ts';
import { median } from '../judge.ts';
import { ratio } from '../report.ts';
import { inScratchFolder, type Settings } from '../run.ts';

interface Endpoint {
  readonly port: number;
  readonly user: string;
  readonly password: string;
  readonly database: string;
}

const QUERY = 'SELECT * FROM orders';

/** Each reads all rows without TLS, and gives a number that depends on them all but not on their order. */
const CLIENTS: Readonly<Record<string, (endpoint: Endpoint) => Promise<number>>> = {
  'A client that only counts rows, prepared': async ({ port, user, password, database }) => {
    const options = { hostname: LOOPBACK, port: String(port), username: user, password };
    const plain = { 'jdbc.properties.useSSL': 'false', 'jdbc.properties.allowPublicKeyRetrieval': 'true' };
    const connection = await MysqlConnection.open(connectionSettings({ ...options, ...plain }));
    let rows = 0;
    await connection.query(`USE \`${database}\``);
    await connection.scan(QUERY, { columns: () => undefined, row: () => void rows++ }).finally(connection.close);
    return rows;
  },
  '`mysql --quick`': async ({ port, user, password, database }) => {
    const [program, ...leading] = await mysqlShell();
    const login = [`-h${LOOPBACK}`, `-P${port}`, `-u${user}`, '--ssl-mode=DISABLED', '--get-server-public-key'];
    const shell = spawn(program!, [...leading, ...login, '--quick', '-e', QUERY, database], {
      env: { ...process.env, MYSQL_PWD: password },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    let bytes = 0;
    shell.stdout.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
    });
    const [status] = await once(shell, 'close');
    if (status !== 0) throw new Error(`mysql ended with the status ${status}`);
    return bytes;
  },
  '`mysql2`, text': (endpoint) => withMysql2(endpoint, 'query'),
  '`mysql2`, prepared': (endpoint) => withMysql2(endpoint, 'execute'),
};

async function withMysql2(endpoint: Endpoint, method: 'query' | 'execute'): Promise<number> {
  const connection = await createConnection({ ...endpoint, host: LOOPBACK, rowsAsArray: true, dateStrings: true });
  const [rows] = await (method === 'query' ? connection.query(QUERY) : connection.execute(QUERY)).finally(() =>
    connection.end(),
  );
  return (rows as unknown as [number, ...unknown[]][]).reduce((sum, row) => sum + row[0] + String(row[6]).length, 0);
}

export function rowsThroughMysqlPort(settings: Settings): Promise<Report> {
  const count = Math.max(1, Math.round(1000 * settings.scale)) * 1000;
  return inScratchFolder(async (folder) => {
    await using mysql = await openShop(count);
    {
      await using copier = new Copier('lochan', {
        command: await builtCommand(),
        mysql,
        folder,
        buckets: 4,
        memory: settings.memory,
      });
      await copier.reached(count);
    }
    await using server = await serve({ warehouse: join(folder, 'warehouse'), home: folder, memory: settings.memory });
    const endpoints = [
      { port: mysql.port, user: mysql.username, password: mysql.password, database: 'shop' },
      { port: server.mysqlPort, user: 'lake', password: TOKEN, database: 'default' },
    ];

    const lines: string[][] = [];
    const figures: Figure[] = [];
    for (const [name, read] of Object.entries(CLIENTS)) {
      const times = endpoints.map((): number[] => []);
      const digests = new Set<number>();
      // The first round warms up.
      for (let round = 0; round <= settings.runs; round++) {
        for (const [i, endpoint] of endpoints.entries()) {
          const began = performance.now();
          digests.add(await read(endpoint));
          if (round > 0) times[i]!.push(performance.now() - began);
        }
      }
      if (digests.size > 1) throw new Error(`${name} got other rows from Lochan than from MySQL: ${[...digests]}`);
      const rates = times.map((millis) => (count * 1000) / median(millis));
      figures.push({ name, unit: 'rate', ours: rates[1], against: { name: 'MySQL', value: rates[0]! }, goal: 1 / 2 });
      lines.push([name, ...rates.map((rate) => Math.round(rate).toLocaleString('en')), ratio(rates[1]! / rates[0]!)]);
    }
    const details = markdownTable(
      [`${count.toLocaleString('en')} rows of 9 columns, rows/s`, 'MySQL 8.0', 'Lochan', 'Lochan / MySQL'],
      lines,
    );
    return { figures, details };
  });
}
