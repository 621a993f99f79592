import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CheckpointLog } from '../../src/jobs/checkpoint.ts';
import { handOver } from '../../src/jobs/job.ts';
import { overriding } from '../../src/session/access/overriding.ts';
import { execute } from '../../src/session/execute.ts';
import { beginRun } from '../../src/session/run.ts';
import { parseScript } from '../../src/sql/parse/parse.ts';
import { openLake } from '../support/lake.ts';

const TABLES = `
  CREATE TABLE log (id INT, ts TIMESTAMP(3), p AS PROCTIME(), WATERMARK FOR ts AS ts);
  CREATE TABLE keyed (id INT PRIMARY KEY NOT ENFORCED, n INT);
  INSERT INTO log VALUES (1, TIMESTAMP '2024-01-01 00:00:00');
  INSERT INTO log VALUES (2, TIMESTAMP '2024-01-01 00:00:01');
  INSERT INTO keyed VALUES (1, 1);
  CREATE TABLE to_log (id INT, n BIGINT);
  CREATE TABLE to_keyed (id INT PRIMARY KEY NOT ENFORCED, n BIGINT);
  CREATE TABLE to_sums (id INT PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum');
  SET 'execution.runtime-mode' = 'streaming'`;

/** Runs the job until it has caught up, and gives its definition with what it would be on a cluster. */
async function caughtUp(sql) {
  const { lake } = await openLake();
  await lake.query(TABLES);
  const { engine, tableContext, jobs } = lake.session;
  const started = [];
  const start = (given, options) => {
    started.push(given);
    return jobs.start(given, { ...options, once: true });
  };
  const session = lake.session.fork({}, { jobs: overriding(jobs, { start }) });
  session.continueFrom(lake.session);
  await engine.withWork(async (work) => (await execute(beginRun(session, work), [...parseScript(sql)][0])).job.done);
  const [definition] = started;
  const { id, position } = (await CheckpointLog.open(tableContext.store, definition.folder)).latest;
  const plan = () => engine.withWork((work) => definition.onCluster(work, { id, position }));
  return { lake, definition, plan, host: { ...tableContext, engine } };
}

test('a job without state reads on at the next snapshot', async () => {
  const { lake, plan } = await caughtUp(
    'INSERT INTO to_log SELECT l.id, k.n FROM log l JOIN keyed FOR SYSTEM_TIME AS OF l.p k ON l.id = k.id',
  );
  const { statement, prepare } = await plan();
  assert.doesNotMatch(statement, /scan\.snapshot-id/);
  await prepare();
  const [consumer] = await lake.query("SELECT * FROM `log$consumers` WHERE consumer_id LIKE '%cluster%'");
  assert.equal(consumer.next_snapshot_id, 3n);
  assert.ok(statement.includes(`'consumer-id' = '${consumer.consumer_id}'`));
});

test('a job with state starts with the rows of the last snapshot that it has taken, and not of the newest', async () => {
  const { lake, plan } = await caughtUp('INSERT INTO to_keyed SELECT id, COUNT(*) FROM log GROUP BY id');
  await lake.query('INSERT INTO log (id) VALUES (3)');
  assert.match((await plan()).statement, /'scan.mode' = 'from-snapshot-full', 'scan.snapshot-id' = '2'/);
});

for (const [sql, message] of [
  ['INSERT INTO to_sums SELECT id, COUNT(*) FROM log GROUP BY id', /to_sums does not simply replace/],
  ['INSERT INTO to_log SELECT a.id, b.id FROM log a JOIN log b ON a.id = b.id', /to_log has no primary key/],
  ['INSERT INTO to_log SELECT id, 1 FROM log UNION ALL VALUES (0, 0)', /to_log has no primary key/],
  ['INSERT INTO to_keyed SELECT id, RAND_INTEGER(9) FROM keyed', /time or chance/],
  ['INSERT INTO to_keyed SELECT id, UNIX_TIMESTAMP() FROM keyed', /time or chance/],
  ["INSERT INTO to_keyed SELECT id, n FROM keyed WHERE CURRENT_DATE > DATE '2000-01-01'", /time or chance/],
  ['INSERT INTO to_keyed SELECT 1, LAST_VALUE(id) FROM log', /LAST_VALUE depends on the order/],
  [
    'INSERT INTO to_keyed SELECT id, n FROM (SELECT id, 1 AS n, ROW_NUMBER() OVER (PARTITION BY id ORDER BY p) AS r FROM log) WHERE r = 1',
    /time or chance/,
  ],
  ["INSERT INTO to_keyed SELECT id, COUNT(*) FROM log GROUP BY id, TUMBLE(ts, INTERVAL '1' HOUR)", /late/],
  ['INSERT INTO to_keyed SELECT id, COUNT(*) OVER (ORDER BY ts) FROM log', /late/],
  [
    "INSERT INTO to_keyed SELECT a.id, 1 FROM log a JOIN log b ON a.id = b.id AND a.ts BETWEEN b.ts AND b.ts + INTERVAL '1' HOUR",
    /late/,
  ],
  ["INSERT INTO to_keyed SELECT id, n FROM keyed /*+ OPTIONS('scan.mode' = 'latest') */", /from its start/],
  ['INSERT INTO to_log SELECT id, n FROM `keyed$audit_log`', /position in lake.default.keyed\$audit_log/],
]) {
  test(`${sql} cannot move`, async () => {
    await assert.rejects((await caughtUp(sql)).plan(), { kind: 'invalid', message });
  });
}

test('a job that has been handed over does not run here, not even afresh', async () => {
  const sql = 'INSERT INTO to_log SELECT id, 1 FROM log';
  const { lake, definition, host } = await caughtUp(sql);
  await handOver(host, definition, 'the moon', async () => 'a map');
  for (const fresh of [false, true])
    await assert.rejects(lake.query(sql, { once: true, fresh }), /has moved to the moon/);
  assert.equal((await lake.query('SELECT * FROM to_log', { once: true })).length, 2);
});
