// The process under watch: a pipeline, a streaming join and aggregation of its tables, queries and compaction.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { connect } from '../../src/index.ts';
import { type Sample, takeSample } from './samples.ts';

export interface Settings {
  readonly folder: string;
  readonly memory: string;
  readonly login: object;
}

export interface Report {
  readonly sample: Sample;
  readonly peakRssMb: number;
  readonly queries: number;
  readonly compactions: number;
  /** In the last report, once the jobs have caught up. */
  readonly totals?: unknown[] | undefined;
}

const SAMPLE_MILLIS = 5000;
const QUERY_MILLIS = 2000;
const QUERIES_PER_COMPACTION = 15;
const RETENTION = { 'snapshot.time-retained': '30 s', 'snapshot.num-retained.min': '5' };

const { folder, memory, login }: Settings = JSON.parse(process.argv[2]!);
const warehouse = join(folder, 'warehouse');
const lake = await connect({ warehouse, home: join(folder, 'home'), memory });
process.on('disconnect', () => process.exit());

const retention = Object.entries(RETENTION);
const pipeline = JSON.stringify({
  source: { type: 'mysql', ...login, tables: 'shop.\\.*' },
  sink: { type: 'paimon', ...Object.fromEntries(retention.map(([key, value]) => [`table.properties.${key}`, value])) },
  pipeline: { 'execution.checkpointing.interval': '1 s' },
});

async function startJobs(once: boolean): Promise<void> {
  const job = await lake.runPipeline(pipeline, { once });
  if (once) await job.done;
  await lake.query(
    `CREATE TABLE IF NOT EXISTS totals (region INT PRIMARY KEY NOT ENFORCED, orders DOUBLE, pence DOUBLE, largest INT)
       WITH (${retention.map(([key, value]) => `'${key}' = '${value}'`).join(', ')});
     SET 'execution.runtime-mode' = 'streaming';
     SET 'execution.checkpointing.interval' = '1 s';
     INSERT INTO totals SELECT region, COUNT(*), SUM(pence), MAX(pence)
       FROM shop.orders JOIN shop.customers ON customer = customers.id GROUP BY region;
     SET 'execution.runtime-mode' = 'batch'`,
    { once },
  );
}

/** Their text differs each time, so that a cache without a bound shows. */
const QUERIES = [
  (n: number): string => `SELECT customer, SUM(pence) FROM shop.orders WHERE pence > ${n} GROUP BY customer`,
  (n: number): string => `SELECT * FROM shop.orders WHERE note LIKE '%${n}%' ORDER BY pence DESC LIMIT 10`,
  (n: number): string => `SELECT * FROM totals JOIN shop.customers USING (region) WHERE id = ${n}`,
  (n: number): string => `SELECT REGEXP_REPLACE(note, '(?=r)r${n}', '') FROM shop.orders WHERE customer = ${n}`,
];

let queries = 0;
let compactions = 0;
let finishing = false;
process.once('message', () => {
  finishing = true;
});

function report(totals?: unknown[]): Promise<unknown> {
  const peakRssMb = Math.round(process.resourceUsage().maxRSS / 1024);
  const message: Report = { sample: takeSample(tmpdir(), warehouse), peakRssMb, queries, compactions, totals };
  return new Promise((sent) => process.send!(message, sent));
}

async function keepQuerying(): Promise<void> {
  while (!finishing) {
    await lake.query(QUERIES[queries % QUERIES.length]!(queries));
    if (++queries % QUERIES_PER_COMPACTION === 0) {
      await lake.query("CALL sys.compact('shop.orders')");
      compactions++;
    }
    await setTimeout(QUERY_MILLIS);
  }
}

await startJobs(true);
await startJobs(false);
const sampling = setInterval(report, SAMPLE_MILLIS);
await Promise.race([keepQuerying(), ...lake.jobs.map(({ done }) => done)]);
clearInterval(sampling);
await Promise.all(lake.jobs.map((job) => job.stop()));
await startJobs(true);
await report(await lake.query('SELECT * FROM totals ORDER BY region'));
await lake.close();
process.disconnect();
