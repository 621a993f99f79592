import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { JobOptions, Lake, StatementResult } from '../index.ts';
import { write } from './output.ts';
import type { LakeFlags } from './program.ts';
import { runScript } from './run-script.ts';
import { counted, duration, jobText, styled } from './terminal-text.ts';
import { interruption, withLake } from './with-lake.ts';

interface DemoFlags extends LakeFlags {
  readonly console?: boolean;
  readonly port: number;
}

const TABLES = `CREATE TABLE orders (
  id BIGINT PRIMARY KEY NOT ENFORCED, shop STRING, status STRING, amount DECIMAL(8, 2));
CREATE TABLE totals (
  shop STRING PRIMARY KEY NOT ENFORCED, orders BIGINT, takings DECIMAL(38, 2));`;

const TOTALS = `INSERT INTO totals
SELECT shop, COUNT(*), SUM(amount) FROM orders WHERE status <> 'cancelled' GROUP BY shop;`;

/** In each round, `orders` orders are placed, and then each is paid or cancelled. */
const events = (orders: number, rounds: number, perSecond: number): string => `
CREATE TEMPORARY TABLE ticks (n BIGINT) WITH (
  'connector' = 'datagen', 'rows-per-second' = '${perSecond}',
  'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '${2 * orders * rounds - 1}');
CREATE TEMPORARY VIEW order_events AS
SELECT id, ARRAY['Oban', 'Mallaig', 'Ullapool', 'Scrabster'][CAST(MOD(id * 37, 7919) % 4 + 1 AS INT)] AS shop,
  CASE WHEN is_new THEN 'placed' WHEN MOD(id, 10) = 0 THEN 'cancelled' ELSE 'paid' END AS status,
  CAST(MOD(id * 7919, 9000) / 100.0 + 10 AS DECIMAL(8, 2)) AS amount
FROM (SELECT n / ${2 * orders} * ${orders} + MOD(n, ${orders}) AS id, MOD(n, ${2 * orders}) < ${orders} AS is_new FROM ticks);`;

const FEED = 'INSERT INTO orders SELECT * FROM order_events;';
const WATCH = "SELECT * FROM totals WHERE shop = 'Oban';";
/** Long enough for the last orders to reach the totals. */
const WATCH_AFTER_MILLIS = 1000;

const TRAVEL = `SELECT id, earlier.status AS at_first, latest.status AS at_present
FROM orders /*+ OPTIONS('scan.tag-name' = 'opening') */ AS earlier
LEFT JOIN orders AS latest USING (id)
WHERE id < 3 ORDER BY id;`;

const opening = (
  database: string,
): string => `INSERT INTO orders VALUES (0, 'Oban', 'placed', 10.00), (1, 'Mallaig', 'placed', 89.19), (2, 'Ullapool', 'placed', 78.38);
CALL sys.create_tag('${database}.orders', 'opening');`;

const mode = (name: string): string => `SET 'execution.runtime-mode' = '${name}';`;

/** The demo writes only to a database that it has made itself. */
async function newDatabase(lake: Lake): Promise<string> {
  const { databases } = await lake.names();
  let name = 'demo';
  for (let n = 2; databases.includes(name); n++) name = `demo_${n}`;
  await lake.query(`CREATE DATABASE ${name}; USE ${name}`);
  return name;
}

function finished(result: StatementResult, millis: number): unknown {
  if (result.kind === 'job') return write(`${styled(jobText(result.job), 'dim')}\n`);
  if (result.kind === 'count')
    return write(`${styled(`${counted(result.count, 'row')} in ${duration(millis)}`, 'dim')}\n`);
  return undefined;
}

async function tour(lake: Lake, signal: AbortSignal): Promise<string> {
  const tell = (story: string, text: string): Promise<unknown> =>
    write(`\n${styled(`-- ${story}`, 'green')}\n${styled(text, 'bold')}\n`);
  const show = async (story: string, text: string, jobs: JobOptions = {}): Promise<void> => {
    await tell(story, text);
    await runScript(lake, { text }, { format: 'table', signal, jobs, finished });
  };
  const database = await newDatabase(lake);
  await show('Two tables with primary keys, stored as Apache Paimon stores them.', TABLES);
  await lake.query(`${events(100_000, 1, 60_000)} ${opening(database)}`, { signal });
  await show(
    'In streaming mode an INSERT is a job. This one keeps the totals fresh.',
    `${mode('streaming')}\n${TOTALS}`,
    { fresh: true },
  );
  const [totals] = lake.jobs;

  await tell('Orders flow in, and are paid or cancelled, while a query follows one shop.', `${FEED}\n${WATCH}`);
  const watching = new AbortController();
  const feeding = lake
    .query(FEED, { signal, fresh: true })
    .then(() => setTimeout(WATCH_AFTER_MILLIS, undefined, { signal }).catch(() => undefined))
    .finally(() => watching.abort());
  await Promise.all([
    feeding,
    runScript(lake, { text: WATCH }, { format: 'table', signal: watching.signal, finished }),
  ]);

  await show(
    'Stop the job, and change the orders meanwhile.',
    `STOP JOB '${totals!.status.name}';\n${mode('batch')}\nDELETE FROM orders WHERE shop = 'Scrabster' OR id = 2;`,
  );
  await show(
    'Run again, it resumes from its checkpoint, and counts each change exactly once.',
    `${mode('streaming')}\n${TOTALS}`,
    { once: true },
  );
  await show('The totals are an ordinary table.', `${mode('batch')}\nSELECT * FROM totals ORDER BY shop;`);
  await show('And the past is still there.', TRAVEL);
  return database;
}

/** In a warehouse of its own, so that it starts none of the user's deployed jobs, and leaves none of its own behind. */
async function serveConsole({ memory, port }: DemoFlags): Promise<void> {
  const { serveCommand } = await import('./serve.ts');
  const warehouse = await mkdtemp(join(tmpdir(), 'lochan-demo-'));
  const jobs = { orders: `${events(5000, 100_000, 1000).trim()}\n${FEED}`, totals: TOTALS };
  await serveCommand({ warehouse, ...(memory && { memory }), port, logLevel: 'warn' }, async (lake, server) => {
    await lake.query(`${TABLES} ${opening('default')}`);
    for (const [name, text] of Object.entries(jobs)) await server.jobs.deploy({ name, language: 'sql', text });
    await write(`Orders are flowing. In the console's editor, watch this as a live query:\n  ${WATCH}\n\n`);
  }).finally(() => rm(warehouse, { recursive: true, force: true }));
}

export async function demoCommand(flags: DemoFlags): Promise<void> {
  if (flags.console) return serveConsole(flags);
  const signal = interruption();
  await withLake(flags, async (lake) => {
    const database = await tour(lake, signal);
    await write(`
The tables are ${database}.orders and ${database}.totals in ${flags.warehouse}, where Flink and Spark can use them too.
Open them with \`lochan sql\`, load your own data with \`lochan load FILE TABLE --key id\`,
and remove them with \`DROP DATABASE ${database} CASCADE\`.\n`);
  });
}
