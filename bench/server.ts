// How fast `lochan serve` answers: beside a pipeline and querying clients, and on a large catalog.
import { cpSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { markdownTable } from '../scripts/markdown.ts';
import type { MysqlServer } from '../scripts/mysql/server.ts';
import { projectPath } from '../scripts/project.ts';
import { type ServeProcess, startServeProcess } from '../scripts/serve-process.ts';
import type { JobDetails } from '../src/server/api/types.ts';
import { CHANGES_PER_STEP, openShop, requireSameTotals } from './ingest/shop.ts';
import { median } from './judge.ts';
import { duration } from './report.ts';
import { inScratchFolder, type Settings } from './run.ts';

const CLIENTS = 20;
const CHANGES_PER_SECOND = 5000;
const PROBE_PAUSE_MILLIS = 20;
const TABLES = '/api/catalogs/lake/databases/shop/tables';
/** What the console and Prometheus ask. */
const PROBES = [
  '/api/jobs',
  '/api/jobs/shop',
  TABLES,
  `${TABLES}/orders`,
  `${TABLES}/orders/files`,
  '/metrics',
  '/health',
];

const agent = new Agent({ keepAlive: true });

function serve(folder: string, { memory }: Settings): Promise<ServeProcess> {
  const limit = memory === undefined ? [] : ['--memory', memory];
  const args = [projectPath('bin/lochan.cjs'), 'serve', '--warehouse', join(folder, 'warehouse'), ...limit];
  return startServeProcess(args, { LOCHAN_HOME: join(folder, 'home'), LOCHAN_TOKEN: '' });
}

/** Not `fetch`, which would take much of the CPU that the server needs. */
function call({ url, token }: ServeProcess, path: string, body?: object): Promise<string> {
  const headers = { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) };
  return new Promise((resolve, reject) => {
    request(url + path, { agent, headers, method: body ? 'POST' : 'GET' }, async (response) => {
      const answer = await text(response);
      if (response.statusCode! < 300 && !answer.includes('{"type":"error"')) resolve(answer);
      else reject(new Error(`${path} failed: ${answer}`));
    })
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

async function timed(task: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await task();
  return performance.now() - began;
}

async function jobWhen(server: ServeProcess, condition: (job: JobDetails) => boolean): Promise<void> {
  for (; ; await setTimeout(100)) {
    const job: JobDetails = JSON.parse(await call(server, '/api/jobs/shop'));
    if (job.lastError) throw new Error(job.lastError.message);
    if (condition(job)) return;
  }
}

/** Times the API, and clients that send one query after another, until `work` has ended. One in five aggregates the table. */
async function underLoad(
  server: ServeProcess,
  phase: string,
  rows: number,
  work: Promise<unknown>,
): Promise<string[][]> {
  let isOver = false;
  const repeat = async (step: (n: number) => Promise<unknown>, pause = 0): Promise<number[]> => {
    const times: number[] = [];
    while (!isOver) {
      times.push(await timed(() => step(times.length)));
      if (pause) await setTimeout(pause);
    }
    return times;
  };
  const clients = (count: number, query: (n: number) => string): Promise<number[]> =>
    Promise.all(
      Array.from({ length: count }, (_, client) =>
        repeat((n) => call(server, '/api/sql', { sql: query(n * count + client) })),
      ),
    ).then((times) => times.flat());
  const kinds = {
    API: repeat((n) => call(server, PROBES[n % PROBES.length]!), PROBE_PAUSE_MILLIS),
    'Queries by key': clients(CLIENTS * 0.8, (n) => `SELECT * FROM shop.orders WHERE id = ${(n * 7919) % rows}`),
    Aggregates: clients(CLIENTS * 0.2, () => 'SELECT status, COUNT(*), SUM(amount) FROM shop.orders GROUP BY status'),
  };
  const ended = work.finally(() => {
    isOver = true;
  });
  const [, ...results] = await Promise.all([ended, ...Object.values(kinds)]);
  return Object.keys(kinds).map((kind, i) => {
    const times = results[i]!.sort((left, right) => left - right);
    const p99 = times[Math.ceil(times.length * 0.99) - 1]!;
    return [`${kind}, ${phase}`, String(times.length), ...[median(times), p99, times.at(-1)!].map(duration)];
  });
}

async function changeSteadily(mysql: MysqlServer, rows: number, steps: number): Promise<void> {
  const start = Date.now();
  for (let step = 0; step < steps; step++) {
    await setTimeout(start + (step * CHANGES_PER_STEP * 1000) / CHANGES_PER_SECOND - Date.now());
    await mysql.query(`CALL change_orders(${rows}, ${step}, ${step + 1})`);
  }
}

function latency(settings: Settings): Promise<string> {
  const rows = Math.max(1, Math.round(1000 * settings.scale)) * 1000;
  const steps = Math.ceil((30 * Math.min(1, settings.scale) * CHANGES_PER_SECOND) / CHANGES_PER_STEP);
  return inScratchFolder(async (folder) => {
    await using mysql = await openShop(rows);
    await using server = await serve(folder, settings);
    const { hostname, port, username, password } = mysql;
    const pipeline = {
      source: { type: 'mysql', hostname, port, username, password, tables: 'shop.orders' },
      sink: { type: 'paimon', 'table.properties.bucket': 4 },
    };
    await call(server, '/api/jobs', { name: 'shop', language: 'yaml', text: JSON.stringify(pipeline) });
    await jobWhen(server, (job) => job.rows > 0);
    const copied = jobWhen(server, (job) => job.rows >= rows);
    const figures = [
      ...(await underLoad(server, 'during the first copy', rows, copied)),
      ...(await underLoad(server, `at ${CHANGES_PER_SECOND} changes/s`, rows, changeSteadily(mysql, rows, steps))),
    ];
    await jobWhen(server, (job) => job.rows >= rows + steps * CHANGES_PER_STEP && job.lagMillis === 0);
    await server.stop('SIGTERM');
    await requireSameTotals(mysql, join(folder, 'warehouse'), 'lochan', ['shop.orders']);
    const header = [`${rows.toLocaleString('en')} rows, ${CLIENTS} clients`, 'Requests', 'Median', 'p99', 'Slowest'];
    return `${markdownTable(header, figures)}\nThe copy's totals equal MySQL's.\n`;
  });
}

function largeCatalog(settings: Settings): Promise<string> {
  const count = Math.ceil(5000 * settings.scale);
  return inScratchFolder(async (folder) => {
    await using server = await serve(folder, settings);
    const sql = 'CREATE DATABASE shop; CREATE TABLE shop.t0 (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING)';
    await call(server, '/api/sql', { sql });
    const database = join(folder, 'warehouse', 'shop.db');
    for (let n = 1; n < count; n++) cpSync(join(database, 't0'), join(database, `t${n}`), { recursive: true });
    const open = async (): Promise<void> => {
      await call(server, '/api/catalogs');
      await call(server, '/api/catalogs/lake/databases');
      const listed = JSON.parse(await call(server, TABLES)).length;
      if (listed !== count) throw new Error(`${listed} of ${count} tables were listed`);
    };
    return markdownTable(
      [`${count.toLocaleString('en')} tables in one database`, 'Time'],
      [
        ['Catalogs, databases and tables, the first time', duration(await timed(open))],
        ['The same again', duration(await timed(open))],
        ["One table's details", duration(await timed(() => call(server, `${TABLES}/t${count - 1}`)))],
      ],
    );
  });
}

export const SERVER_PARTS = { 'server-latency': latency, 'server-catalog': largeCatalog };
