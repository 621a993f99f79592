import assert from 'node:assert/strict';
import { test } from 'node:test';
import { planMove } from '../../src/cluster/admission.ts';
import { stopWhereReady } from '../../src/cluster/readiness.ts';
import { CheckpointLog } from '../../src/jobs/checkpoint.ts';
import { handOver } from '../../src/jobs/job.ts';
import { overriding } from '../../src/session/access/overriding.ts';
import { execute } from '../../src/session/execute.ts';
import { resolve } from '../../src/session/resolve.ts';
import { beginRun } from '../../src/session/run.ts';
import { parseScript } from '../../src/sql/parse/parse.ts';
import { saveConsumer } from '../../src/table/history/consumers.ts';
import { openLake } from '../support/lake.ts';

const TABLES = `
  CREATE TABLE log (id INT, ts TIMESTAMP(3), p AS PROCTIME(), WATERMARK FOR ts AS ts);
  CREATE TABLE keyed (id INT PRIMARY KEY NOT ENFORCED, n INT);
  INSERT INTO log VALUES (1, TIMESTAMP '2024-01-01 00:00:00');
  INSERT INTO log VALUES (2, TIMESTAMP '2024-01-01 00:00:01');
  INSERT INTO keyed VALUES (1, 1);
  CREATE TABLE looked_up (id INT PRIMARY KEY NOT ENFORCED, n INT) WITH ('bucket' = '1', 'changelog-producer' = 'lookup');
  CREATE TABLE to_log (id INT, n BIGINT);
  CREATE TABLE to_keyed (id INT PRIMARY KEY NOT ENFORCED, n BIGINT);
  CREATE TABLE to_sums (id INT PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum');
  SET 'execution.runtime-mode' = 'streaming'`;

/** Runs the job until it has caught up, and gives its definition with what it would be on a cluster. */
async function caughtUp(sql, setup = '') {
  const { lake } = await openLake();
  await lake.query(`${TABLES}; ${setup}`);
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
  const log = () => CheckpointLog.open(tableContext.store, definition.folder);
  const plan = (how = {}) =>
    engine.withWork(async (work) => definition.onCluster(work, { ...(await log()).latest, ...how }));
  const admit = () => engine.withWork(async (work) => planMove(work, definition, (await log()).latest));
  const moveConsumers = async (name, next) => {
    const { table } = await resolve(lake.session, { catalog: 'lake', database: 'default', name });
    for (const id of await clusterConsumers(lake, name)) await saveConsumer(table, id, next);
  };
  /** As a cluster leaves things when it has stopped the job with its consumers of `name` at `next`. */
  const stopThere = async (name, next) => {
    const { prepare, stopped } = await plan();
    await prepare();
    await moveConsumers(name, next);
    await stopped();
    const saved = await log();
    await saved.save({ ...saved.latest, away: { place: 'the cluster', state: 'stopped' } });
  };
  return { lake, definition, log, plan, admit, moveConsumers, stopThere, host: { ...tableContext, engine } };
}

const clusterConsumers = async (lake, table) =>
  (await lake.query(`SELECT * FROM \`${table}$consumers\` WHERE consumer_id LIKE '%cluster%'`)).map(
    (row) => row.consumer_id,
  );

const rowsOf = async (lake, table) => {
  const session = lake.openSession();
  return (await session.query(`SELECT * FROM ${table} ORDER BY id`)).map(({ id, n }) => [id, Number(n)]);
};

const COPY = 'INSERT INTO to_keyed SELECT id, n FROM looked_up';
const withoutChangelog = (rows) => `INSERT INTO looked_up /*+ OPTIONS('write-only' = 'true') */ VALUES ${rows}`;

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

test('a job with state takes no later change on the cluster until all its first rows are in', async () => {
  const { plan, moveConsumers } = await caughtUp(
    'INSERT INTO to_keyed SELECT l.id, k.n FROM log l JOIN keyed k ON l.id = k.id',
  );
  const waiting = ({ statement }) => statement.match(/streaming.read.snapshot.delay/g)?.length ?? 0;
  const first = await plan();
  await first.prepare();
  assert.deepEqual([waiting(first), await first.isRebuilt()], [2, false]);
  await moveConsumers('log', 3);
  assert.deepEqual([waiting(await plan({ resuming: true })), await first.isRebuilt()], [2, false]);
  await moveConsumers('keyed', 2);
  assert.deepEqual([waiting(await plan({ resuming: true })), await first.isRebuilt()], [0, true]);
});

test('a job whose two readers of a table stand apart runs on until they meet', async () => {
  const sql = `EXECUTE STATEMENT SET BEGIN
    INSERT INTO to_keyed SELECT id, n FROM keyed; INSERT INTO to_keyed SELECT -n, COUNT(*) FROM keyed GROUP BY n; END`;
  const { lake, definition, host, log, plan, admit } = await caughtUp(sql);
  const [lagging] = (await log()).latest.position.sources;
  await lake.query('INSERT INTO keyed VALUES (2, 1)');
  await lake.query(sql, { once: true });
  const saved = await log();
  const { position } = saved.latest;
  await saved.save({ ...saved.latest, position: { ...position, sources: position.sources.with(0, lagging) } });
  await assert.rejects(plan(), /reads of default.keyed are apart/);
  await admit();
  await stopWhereReady(host, definition, {});
  const hints = (await plan()).statement.match(/'consumer-id' = '[^']+'|'scan.snapshot-id' = '\d+'/g);
  assert.deepEqual(hints, [hints[0], "'scan.snapshot-id' = '2'", hints[0], "'scan.snapshot-id' = '2'"]);
});

test('a job that has seen a commit before its changelog runs on until that has come', async () => {
  const { lake, definition, host, plan, admit } = await caughtUp(COPY, withoutChangelog('(1, 1)'));
  await assert.rejects(plan(), /changelog of default.looked_up lags/);
  await admit();
  const compactions = [];
  const onNotice = () => compactions.push(lake.openSession().query("CALL sys.compact('default.looked_up')"));
  await stopWhereReady(host, definition, { onNotice });
  await Promise.all(compactions);
  assert.match((await plan()).statement, /'scan.snapshot-id' = '2'/);
});

test('a job that Flink has stopped between a commit and its changelog comes back at what Flink has seen', async () => {
  const { lake, stopThere } = await caughtUp(COPY, 'INSERT INTO looked_up VALUES (1, 1), (2, 2)');
  await lake.openSession().query("DELETE FROM looked_up /*+ OPTIONS('write-only' = 'true') */ WHERE id = 1");
  await stopThere('looked_up', 4);
  await lake.query(COPY, { once: true });
  assert.deepEqual(await rowsOf(lake, 'to_keyed'), [[2, 2]]);
  assert.deepEqual(await clusterConsumers(lake, 'looked_up'), []);
});

test('a job that Flink has stopped before its first read comes back at where it left', async () => {
  const sql = 'INSERT INTO to_keyed SELECT id, n FROM keyed';
  const { lake, stopThere } = await caughtUp(sql, 'INSERT INTO keyed VALUES (2, 2)');
  await stopThere('keyed', 2);
  await lake.openSession().query('INSERT OVERWRITE keyed VALUES (1, 1)');
  await lake.query(sql, { once: true });
  assert.deepEqual(await rowsOf(lake, 'to_keyed'), [[1, 1]]);
});

test('a job that comes back takes no later change until all its first rows are in', async () => {
  const sql = `INSERT INTO to_keyed SELECT k.id, k.n FROM keyed k
    JOIN log /*+ OPTIONS('source.split.target-size' = '1 b') */ l ON l.id = k.id`;
  const later = 'INSERT INTO log (id) VALUES (3); INSERT INTO keyed VALUES (3, 3)';
  const { lake, stopThere } = await caughtUp(sql, later);
  await stopThere('log', 4);
  await lake.openSession().query('DELETE FROM keyed WHERE id = 3');
  await lake.query(sql, { once: true });
  assert.deepEqual(await rowsOf(lake, 'to_keyed'), [[1, 1]]);
});

test('a job that starts afresh here leaves nothing of the cluster behind', async () => {
  const { lake, definition, host, stopThere } = await caughtUp('INSERT INTO to_log SELECT id, 1 FROM log');
  await stopThere('log', 3);
  const savepoint = `${definition.folder}/flink/run/savepoint-1/_metadata`;
  await host.store.replace(savepoint, Buffer.of(1));
  assert.equal((await clusterConsumers(lake, 'log')).length, 1);
  await lake.query('INSERT INTO to_log SELECT id, 2 FROM log', { once: true, fresh: true });
  assert.deepEqual(await clusterConsumers(lake, 'log'), []);
  assert.equal(await host.store.status(savepoint), undefined);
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
