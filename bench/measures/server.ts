// How fast `lochan serve` answers: beside a pipeline and querying clients, and on a large catalog.

import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { markdownTable } from '../../scripts/markdown.ts';
import type { MysqlServer } from '../../scripts/mysql/server.ts';
import type { JobDetails } from '../../src/server/api/types.ts';
import { type Served, serve } from '../engines/served.ts';
import { type Report, withinLimit } from '../figures.ts';
import { CHANGES_PER_STEP, openShop, requireSameTotals } from '../ingest/shop.ts';
import { median, percentile99 } from '../judge.ts';
import { duration } from '../report.ts';
import { inScratchFolder, type Settings } from '../run.ts';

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

const serveIn = (folder: string, { memory }: Settings): Promise<Served> =>
  serve({ warehouse: join(folder, 'warehouse'), home: join(folder, 'home'), memory });

async function timed(task: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await task();
  return performance.now() - began;
}

async function jobWhen(server: Served, condition: (job: JobDetails) => boolean): Promise<void> {
  for (; ; await setTimeout(100)) {
    const job: JobDetails = JSON.parse(await server.call('/api/jobs/shop'));
    if (job.lastError) throw new Error(job.lastError.message);
    if (condition(job)) return;
  }
}

/** Times the API, and clients that send one query after another, until `work` has ended. One in five aggregates the table. */
async function underLoad(
  server: Served,
  phase: string,
  rows: number,
  work: Promise<unknown>,
): Promise<{ name: string; times: number[] }[]> {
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
        repeat((n) => server.call('/api/sql', { sql: query(n * count + client) })),
      ),
    ).then((times) => times.flat());
  const kinds = {
    API: repeat((n) => server.call(PROBES[n % PROBES.length]!), PROBE_PAUSE_MILLIS),
    'Queries by key': clients(CLIENTS * 0.8, (n) => `SELECT * FROM shop.orders WHERE id = ${(n * 7919) % rows}`),
    Aggregates: clients(CLIENTS * 0.2, () => 'SELECT status, COUNT(*), SUM(amount) FROM shop.orders GROUP BY status'),
  };
  const ended = work.finally(() => {
    isOver = true;
  });
  const [, ...results] = await Promise.all([ended, ...Object.values(kinds)]);
  return Object.keys(kinds).map((kind, i) => ({ name: `${kind}, ${phase}`, times: results[i]! }));
}

async function changeSteadily(mysql: MysqlServer, rows: number, steps: number): Promise<void> {
  const start = Date.now();
  for (let step = 0; step < steps; step++) {
    await setTimeout(start + (step * CHANGES_PER_STEP * 1000) / CHANGES_PER_SECOND - Date.now());
    await mysql.query(`CALL change_orders(${rows}, ${step}, ${step + 1})`);
  }
}

export function latencyUnderLoad(settings: Settings): Promise<Report> {
  const rows = Math.max(1, Math.round(1000 * settings.scale)) * 1000;
  const steps = Math.ceil((30 * Math.min(1, settings.scale) * CHANGES_PER_SECOND) / CHANGES_PER_STEP);
  return inScratchFolder(async (folder) => {
    await using mysql = await openShop(rows);
    await using server = await serveIn(folder, settings);
    const { hostname, port, username, password } = mysql;
    const pipeline = {
      source: { type: 'mysql', hostname, port, username, password, tables: 'shop.orders' },
      sink: { type: 'paimon', 'table.properties.bucket': 4 },
    };
    await server.call('/api/jobs', { name: 'shop', language: 'yaml', text: JSON.stringify(pipeline) });
    await jobWhen(server, (job) => job.rows > 0);
    const copied = jobWhen(server, (job) => job.rows >= rows);
    const samples = [
      ...(await underLoad(server, 'during the first copy', rows, copied)),
      ...(await underLoad(server, `at ${CHANGES_PER_SECOND} changes/s`, rows, changeSteadily(mysql, rows, steps))),
    ];
    await jobWhen(server, (job) => job.rows >= rows + steps * CHANGES_PER_STEP && job.lagMillis === 0);
    await server.stop('SIGTERM');
    await requireSameTotals(mysql, join(folder, 'warehouse'), 'lochan', ['shop.orders']);
    const header = [`${rows.toLocaleString('en')} rows, ${CLIENTS} clients`, 'Requests', 'Median', 'p99', 'Slowest'];
    const lines = samples.map(({ name, times }) => [
      name,
      String(times.length),
      ...[median(times), percentile99(times), Math.max(...times)].map(duration),
    ]);
    return {
      figures: samples
        .filter(({ name }) => name.startsWith('API'))
        .map(({ name, times }) => withinLimit(`${name}, p99`, 'millis', percentile99(times), 100)),
      details: `${markdownTable(header, lines)}\nThe copy's totals equal MySQL's.\n`,
    };
  });
}

export function largeCatalog(settings: Settings): Promise<Report> {
  const count = Math.ceil(5000 * settings.scale);
  return inScratchFolder(async (folder) => {
    await using server = await serveIn(folder, settings);
    const sql = 'CREATE DATABASE shop; CREATE TABLE shop.t0 (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING)';
    await server.call('/api/sql', { sql });
    const database = join(folder, 'warehouse', 'shop.db');
    for (let n = 1; n < count; n++) cpSync(join(database, 't0'), join(database, `t${n}`), { recursive: true });
    const open = async (): Promise<void> => {
      await server.call('/api/catalogs');
      await server.call('/api/catalogs/lake/databases');
      const listed = JSON.parse(await server.call(TABLES)).length;
      if (listed !== count) throw new Error(`${listed} of ${count} tables were listed`);
    };
    const first = await timed(open);
    const details = markdownTable(
      [`${count.toLocaleString('en')} tables in one database`, 'Time'],
      [
        ['Catalogs, databases and tables, the first time', duration(first)],
        ['The same again', duration(await timed(open))],
        ["One table's details", duration(await timed(() => server.call(`${TABLES}/t${count - 1}`)))],
      ],
    );
    return { figures: [withinLimit(`Opening ${count.toLocaleString('en')} tables`, 'millis', first, 1000)], details };
  });
}
