import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openStreamingLake } from '../support/streaming-lake.ts';

const TABLES = `
  CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, shop STRING, pence INT);
  CREATE TABLE totals (shop STRING PRIMARY KEY NOT ENFORCED, pence INT);
  CREATE TABLE log (n INT);
  CREATE TABLE copied (n INT);
  INSERT INTO orders VALUES (1, 'oban', 10), (2, 'oban', 5);
  INSERT INTO log VALUES (1), (2);`;
const TOTALS = 'INSERT INTO totals SELECT shop, SUM(pence) FROM orders GROUP BY shop';
const COPY = 'INSERT INTO copied SELECT n FROM log';

async function open() {
  const opened = await openStreamingLake();
  await opened.lake.query(TABLES);
  return opened;
}

test('a streaming query gives changes as they come, until the loop is left or the signal aborts', async () => {
  const { lake, streaming } = await open();
  const seen = [];
  for await (const { kind, row } of lake.stream('SELECT shop, SUM(pence) AS pence FROM orders GROUP BY shop')) {
    if (seen.push(`${kind} ${row.shop} ${row.pence}`) === 3) break;
    if (seen.length === 1) await lake.query('DELETE FROM orders WHERE id = 1');
  }
  assert.deepEqual(seen, ['+I oban 15', '-U oban 15', '+U oban 5']);

  const controller = new AbortController();
  await assert.rejects(
    async () => {
      for await (const _ of lake.stream('SELECT * FROM orders', { signal: controller.signal })) controller.abort();
    },
    { kind: 'cancelled' },
  );
  await assert.rejects(streaming.query('SELECT * FROM log'), /never ends/);
  assert.deepEqual(await streaming.query('SELECT n AS op FROM log WHERE n = 2', { once: true }), [
    { _op: '+I', op: 2 },
  ]);
  assert.deepEqual(await streaming.query('SELECT 1 AS n'), [{ op: '+I', n: 1 }]);
});

test('jobs run side by side, are listed and stopped, and resume', async () => {
  const { lake, streaming, start, eventually, catchUp, rows } = await open();
  await start(`${TOTALS}; SET 'pipeline.name' = 'copier'; ${COPY}; RESET 'pipeline.name'`);
  await lake.query("INSERT INTO log VALUES (3); INSERT INTO orders VALUES (2, 'wick', 7)");
  await eventually('SELECT * FROM totals', ['["oban",10]', '["wick",7]']);
  await eventually('SELECT * FROM copied', ['[1]', '[2]', '[3]']);
  await assert.rejects(streaming.query(TOTALS), /already running, as job 'lake.default.totals'/);
  await assert.rejects(streaming.query("STOP JOB 'copyer'"), /did you mean 'copier'/);
  const listed = await streaming.query("STOP JOB 'copier'; SHOW JOBS");
  assert.deepEqual(
    listed.map((job) => `${job['job name']} ${job.status}`),
    ['lake.default.totals RUNNING', 'copier STOPPED'],
  );
  await lake.query('INSERT INTO log VALUES (4)');
  await catchUp(`SET 'pipeline.name' = 'copier'; ${COPY}`);
  assert.deepEqual(await rows('SELECT * FROM copied'), ['[1]', '[2]', '[3]', '[4]']);
  const [totals] = streaming.jobs;
  await streaming.close();
  assert.equal(totals.status.state, 'stopped');
});

test('a job is resumed under another spelling, but not under another meaning or into a new table', async () => {
  const { lake, catchUp, rows } = await open();
  await catchUp(COPY);
  await catchUp('insert into copied  select `n` from lake.`default`.log AS l -- the same');
  assert.deepEqual(await rows('SELECT * FROM copied'), ['[1]', '[2]']);
  await assert.rejects(catchUp(`${COPY} WHERE n > 1`), /has changed since its checkpoint/);
  await catchUp(`${COPY} WHERE n > 1`, { fresh: true });
  assert.deepEqual(await rows('SELECT * FROM copied'), ['[1]', '[2]', '[2]']);
  await lake.query('DROP TABLE copied; CREATE TABLE copied (n INT)');
  await assert.rejects(catchUp(`${COPY} WHERE n > 1`), /--fresh/);
});

test('several INSERTs fill one table, as a statement set or as jobs of their own', async () => {
  const { lake, streaming, catchUp, rows } = await open();
  await lake.query(
    `CREATE TABLE wide (id INT PRIMARY KEY NOT ENFORCED, shop STRING, n INT) WITH ('merge-engine' = 'partial-update')`,
  );
  const script = `
    INSERT INTO wide (id, shop) SELECT id, shop FROM orders;
    INSERT INTO wide (id, n) SELECT n, n * 10 FROM log;
    EXECUTE STATEMENT SET BEGIN ${COPY}; INSERT INTO copied SELECT -n FROM log; ${TOTALS}; END`;
  await catchUp(script);
  await lake.query('INSERT INTO log VALUES (3)');
  await catchUp(script);
  assert.deepEqual(
    streaming.jobs.map(({ status }) => status.name),
    ['lake.default.wide', 'lake.default.wide-2', 'lake.default.copied+lake.default.totals'],
  );
  assert.deepEqual(await rows('SELECT * FROM wide'), ['[1,"oban",10]', '[2,"oban",20]', '[3,null,30]']);
  assert.deepEqual(await rows('SELECT * FROM copied'), ['[-1]', '[-2]', '[-3]', '[1]', '[2]', '[3]']);
});

test("a row that moves between a statement set's INSERTs into one table stays there", async () => {
  const { lake, catchUp, rows } = await openStreamingLake();
  await lake.query(`CREATE TABLE m (a INT, k INT PRIMARY KEY NOT ENFORCED); CREATE TABLE merged LIKE m;
    INSERT INTO m VALUES (1, 1), (9, 2), (3, 3)`);
  const job = `EXECUTE STATEMENT SET BEGIN
    INSERT INTO merged SELECT * FROM m WHERE a < 5; INSERT INTO merged SELECT * FROM m WHERE a >= 5; END`;
  await catchUp(job);
  await lake.query('UPDATE m SET a = 10 - a; DELETE FROM m WHERE k = 3');
  await catchUp(job);
  assert.deepEqual(await rows('SELECT * FROM merged'), ['[1,2]', '[9,1]']);
});

test("Flink's settings that would change a job's rows are refused, and those that tune it are not", async () => {
  const { streaming } = await openStreamingLake();
  await streaming.query("SET 'state.backend.type' = 'rocksdb'; SET 'table.exec.emit.late-fire.enabled' = 'false'");
  for (const setting of ["'table.exec.emit.late-fire.enabled' = 'true'", "'execution.savepoint.path' = '/sp'"])
    await assert.rejects(streaming.query(`SET ${setting}`), { kind: 'unsupported' });
});

test('an INSERT whose sources end runs to its end, and can be repeated unless its job is named', async () => {
  const { streaming, rows } = await open();
  await streaming.query(`CREATE TEMPORARY TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000',
    'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '20')`);
  const twice = (sql) => streaming.query(sql).then(() => streaming.query(sql));
  await twice('INSERT INTO copied VALUES (100)');
  await twice('INSERT INTO copied SELECT n FROM ticks');
  assert.deepEqual(await rows('SELECT COUNT(*), SUM(n) FROM copied'), ['[42,620]']);
  await twice("SET 'pipeline.name' = 'ticker'; INSERT INTO copied SELECT n FROM ticks");
  assert.deepEqual(await rows('SELECT COUNT(*), SUM(n) FROM copied'), ['[62,830]']);
});

test('under table.dml-sync a statement waits for its job', async () => {
  const { streaming } = await open();
  const controller = new AbortController();
  const onStatus = ({ commits }) => commits > 0 && controller.abort();
  await streaming.query(`SET 'table.dml-sync' = 'true'; ${COPY}`, { signal: controller.signal, onStatus });
  assert.equal(streaming.jobs[0].status.state, 'stopped');
});

test('CREATE TABLE AS starts a job, and leaves no table if the query cannot stream', async () => {
  const { lake, catchUp, rows } = await open();
  const create = 'CREATE TABLE IF NOT EXISTS doubled AS SELECT n * 2 AS n FROM log';
  await catchUp(create);
  await lake.query('INSERT INTO log VALUES (3)');
  await catchUp(create);
  assert.deepEqual(await rows('SELECT * FROM doubled'), ['[2]', '[4]', '[6]']);
  await assert.rejects(catchUp('CREATE TABLE counts AS SELECT COUNT(*) AS n FROM log'), /takes only inserts/);
  assert.deepEqual(await rows("SHOW TABLES LIKE 'counts'"), []);
});

test('what cannot run is refused before a job starts', async () => {
  const { streaming } = await open();
  const strategy =
    "INSERT INTO totals /*+ OPTIONS('sink.delete-strategy' = 'IGNORE_DELETE') */ SELECT shop, pence FROM orders";
  await assert.rejects(streaming.query(strategy), /set 'ignore-delete' = 'true'/);
  await assert.rejects(streaming.query('INSERT INTO copied SELECT id FROM orders'), /takes only inserts/);
  for (const statement of ['INSERT OVERWRITE log VALUES (2)', 'DELETE FROM log', 'SELECT * FROM `orders$ro`'])
    await assert.rejects(
      streaming.query(statement, { once: true }),
      { kind: 'unsupported', message: /streaming/ },
      statement,
    );
  const [{ result }] = await streaming.query(`EXPLAIN ${TOTALS}`);
  assert.match(result, /^Insert into lake.default.totals\n.*Aggregate.*Scan lake.default.orders/s);
  assert.deepEqual(streaming.jobs, []);
});
