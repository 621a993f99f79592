// Measures running jobs from the inside, and prints a JSON list of milliseconds:
// lochan-jobs WAREHOUSE steps JOB KEYS [MEMORY], or lochan-jobs WAREHOUSE layers CHANGES.
import { setTimeout } from 'node:timers/promises';
import { numbers } from '../../scripts/statements.ts';
import { connect, type Job, type Lake } from '../../src/index.ts';
import { STEP_JOBS, STEP_ROWS } from '../suites/step-jobs.ts';

/** Enough for the state and the sink to have built their indexes. */
const WARM_UP_STEPS = 10;
/** Enough to include the merges that they cause. */
const MEASURED_STEPS = 60;
const MILLIS_BETWEEN_CHANGES = 100;
const STREAMING = "SET 'execution.runtime-mode' = 'streaming'";
const BATCH = "SET 'execution.runtime-mode' = 'batch'";

/** Starts the script's jobs, and gives a function that waits until the first has committed so many source rows. */
async function startJobs(lake: Lake, script: string): Promise<(rows: number) => Promise<void>> {
  let wake = (): void => undefined;
  await lake.query(`${STREAMING}; ${script}; ${BATCH}`, { onStatus: () => wake() });
  const job: Job = lake.jobs[0]!;
  return async (rows) => {
    while (job.status.rows < rows) {
      await Promise.race([job.done, new Promise<void>((resolve) => (wake = resolve))]);
    }
  };
}

/** From the commit of each batch of scattered changes to the job's commit of their effect. */
async function stepTimes(lake: Lake, name: string, keys: number): Promise<number[]> {
  const { sink, query, loaded } = STEP_JOBS[name]!;
  await lake.query(`${numbers('all_keys', keys)}; ${numbers('some_keys', STEP_ROWS)};
    CREATE TABLE items (id BIGINT, amount BIGINT); CREATE TABLE events (id BIGINT, amount BIGINT); CREATE TABLE sink ${sink};
    INSERT INTO ${loaded} SELECT n, 0 FROM all_keys`);
  const committed = await startJobs(lake, `SET 'execution.checkpointing.interval' = '0 ms'; INSERT INTO sink ${query}`);
  await committed(keys);
  const times: number[] = [];
  const steps = WARM_UP_STEPS + MEASURED_STEPS;
  for (let step = 1; step <= steps; step++) {
    await lake.query(
      `INSERT INTO events SELECT MOD((n + ${step * STEP_ROWS}) * 2654435761, ${keys}), ${step} FROM some_keys`,
    );
    const start = performance.now();
    await committed(keys + step * STEP_ROWS);
    times.push(performance.now() - start);
  }
  const [expected] = await lake.query(`SELECT SUM(id * amount) AS total FROM (${query}) AS result (id, amount)`);
  const [found] = await lake.query(`SELECT SUM(id * amount) AS total FROM sink`);
  if (found!.total !== expected!.total) throw new Error(`the sink's total is ${found!.total}, not ${expected!.total}`);
  return times.slice(WARM_UP_STEPS);
}

/** From the start of each write to the first table until a reader of the fourth sees it, with default settings. */
async function layerTimes(lake: Lake, changes: number): Promise<number[]> {
  const keyed = (key: string, columns: string): string => `(${key} INT, ${columns}, PRIMARY KEY (${key}) NOT ENFORCED)`;
  await lake.query(`${numbers('all_orders', 100_000, 'INT')};
    CREATE TABLE raw_orders ${keyed('id', 'customer STRING, amount INT, version INT')};
    CREATE TABLE orders ${keyed('id', 'customer INT, amount INT, version INT')};
    CREATE TABLE customers ${keyed('customer', 'amount INT, version INT')};
    CREATE TABLE regions ${keyed('region', 'amount INT, version INT')};
    INSERT INTO raw_orders SELECT n, CAST(MOD(n, 9973) AS STRING), 1, 0 FROM all_orders`);
  await startJobs(
    lake,
    `INSERT INTO orders SELECT id, CAST(customer AS INT), amount, version FROM raw_orders WHERE amount > 0;
     INSERT INTO customers SELECT customer, SUM(amount), MAX(version) FROM orders GROUP BY customer;
     INSERT INTO regions SELECT MOD(customer, 10), SUM(amount), MAX(version) FROM customers GROUP BY MOD(customer, 10)`,
  );
  const written: number[] = [];
  const write = async (): Promise<void> => {
    for (let version = 1; version <= changes; version++) {
      written.push(performance.now());
      const id = (version * 7919) % 100_000;
      await lake.query(`INSERT INTO raw_orders VALUES (${id}, '${version % 9973}', 2, ${version})`);
      await setTimeout(MILLIS_BETWEEN_CHANGES);
    }
  };
  const times: number[] = [];
  let writing: Promise<void> | undefined;
  // Jobs keep the order of commits, so a version's arrival is also that of all before it.
  for await (const { row } of lake.stream<{ version: number }>('SELECT version FROM regions')) {
    writing ??= write();
    while (times.length < row.version) times.push(performance.now() - written[times.length]!);
    if (times.length === changes) break;
  }
  await writing;
  return times;
}

const [warehouse, mode, ...rest] = process.argv.slice(2) as [string, string, ...string[]];
const lake = await connect({ warehouse, memory: rest[2] || undefined });
const times = await (mode === 'steps' ? stepTimes(lake, rest[0]!, Number(rest[1])) : layerTimes(lake, Number(rest[0])));
await lake.close();
console.log(JSON.stringify(times));
