// Paimon tables as the sources of jobs.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { recordedRows } from '../support/lake.ts';
import { openStreamingLake } from '../support/streaming-lake.ts';

const COPY = 'INSERT INTO copied SELECT n FROM log';

async function openLog(options = '') {
  const opened = await openStreamingLake();
  await opened.lake.query(`CREATE TABLE log (n INT, day STRING) PARTITIONED BY (day) WITH (${options});
    CREATE TABLE copied (n INT); INSERT INTO log VALUES (1, 'mon'), (2, 'tue')`);
  return opened;
}

for (const key of ['', ', PRIMARY KEY (s) NOT ENFORCED']) {
  test(`a first read takes bounded steps, and resumes between them while the table changes${key}`, async () => {
    const { lake, streaming, catchUp, rows } = await openStreamingLake();
    await lake.query(`
      CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '3000');
      CREATE TABLE big (s STRING, n INT${key}) WITH ('source.split.target-size' = '20 kb');
      CREATE TABLE sums (part INT PRIMARY KEY NOT ENFORCED, total INT) WITH ('merge-engine' = 'aggregation', 'fields.total.aggregate-function' = 'sum');
      INSERT INTO big SELECT MD5(CAST(n AS STRING)), n FROM numbers;
      INSERT INTO big SELECT MD5(CAST(n AS STRING)), -n FROM numbers WHERE MOD(n, 3) = 0`);
    const insert = 'INSERT INTO sums SELECT MOD(n, 2), n FROM big';
    let runs = 0;
    do {
      const controller = new AbortController();
      await catchUp(insert, {
        signal: controller.signal,
        onStatus: ({ commits }) => commits > 0 && controller.abort(),
      });
      if (runs++ === 1) {
        await lake.query(`INSERT INTO big VALUES (MD5('1'), 7), (MD5('2999'), 8); CALL sys.compact('default.big');
          CALL sys.expire_snapshots(\`table\` => 'default.big', retain_max => 1, retain_min => 1)`);
      }
    } while (streaming.jobs[0].status.state !== 'finished');
    assert.ok(runs > 3, `${runs} runs`);
    assert.deepEqual(
      await rows('SELECT * FROM sums'),
      await rows('SELECT MOD(n, 2), SUM(n) FROM big GROUP BY MOD(n, 2)'),
    );
  });
}

test('a job that is behind takes many snapshots in a step, in the order in which they were written', async () => {
  const { lake, streaming, catchUp } = await openLog();
  await catchUp(COPY);
  for (const n of [9, 3, 8, 4, 7, 5, 6]) await lake.query(`INSERT INTO log VALUES (${n}, '${n % 2}')`);
  await catchUp(COPY);
  assert.equal(streaming.jobs[0].status.commits, 1);
  assert.equal((await recordedRows(lake, 'SELECT * FROM copied')).join(''), '[1][2][9][3][8][4][7][5][6]');
});

test("a stopped job's snapshots outlast expiry, Java's too, and go once it has read them", async () => {
  const { lake, warehouse, catchUp, rows } = await openLog("'consumer.expiration-time' = '1 ms'");
  const expire = "CALL sys.expire_snapshots(`table` => 'default.log', retain_max => 1, retain_min => 1)";
  const latest = `INSERT INTO copied SELECT n FROM log /*+ OPTIONS('scan.mode' = 'latest') */`;
  await catchUp(latest);
  await lake.query(`INSERT INTO log VALUES (3, 'mon'); INSERT INTO log VALUES (4, 'mon'); ${expire}`);
  const folder = `${warehouse}/default.db/log/consumer`;
  const consumers = readdirSync(folder).map((name) => JSON.parse(readFileSync(`${folder}/${name}`, 'utf8')));
  assert.deepEqual(consumers, [{ nextSnapshot: 1 }]);
  await catchUp(latest);
  assert.deepEqual(await rows('SELECT * FROM copied'), ['[3]', '[4]']);
  await lake.query(expire);
  assert.deepEqual(await rows('SELECT snapshot_id FROM `log$snapshots`'), ['[3]']);
});

test('a job stops at a commit that removes rows of an append table, unless it need not or is told not to', async () => {
  const { lake, catchUp, rows } = await openLog();
  const copy = `${COPY} WHERE day <> 'tue'`;
  await catchUp(copy);
  await lake.query("INSERT OVERWRITE log VALUES (3, 'wed'); ALTER TABLE log DROP PARTITION (day = 'tue')");
  await catchUp(copy);
  await lake.query("ALTER TABLE log DROP PARTITION (day = 'mon'); INSERT INTO log VALUES (4, 'wed')");
  await assert.rejects(catchUp(copy), /snapshot 4 of table .*log removes a row/);
  assert.deepEqual(await rows('SELECT * FROM copied'), ['[1]', '[3]']);
  await lake.query("ALTER TABLE log SET ('streaming-read-append-overwrite' = 'false')");
  const notices = [];
  await catchUp(copy, { onNotice: ({ message }) => notices.push(message) });
  assert.match(notices.join(), /snapshot 4 .* is an overwrite/);
  assert.deepEqual(await rows('SELECT * FROM copied'), ['[1]', '[3]', '[4]']);
});

test('a rollback or a new table under the name stops a job, running or not', async () => {
  const { lake, catchUp, start, eventually } = await openLog();
  await lake.query("INSERT INTO log VALUES (3, 'mon')");
  const job = await start(COPY);
  await eventually('SELECT COUNT(*) FROM copied', ['[3]']);
  await lake.query("CALL sys.rollback_to(`table` => 'default.log', snapshot_id => 1)");
  await assert.rejects(job.done, /rolled back or dropped/);
  await lake.query("INSERT INTO log VALUES (4, 'mon'); INSERT INTO log VALUES (5, 'mon')");
  await assert.rejects(catchUp(COPY), /rolled back or dropped/);
  await catchUp(COPY, { fresh: true });
  await lake.query('DROP TABLE log; CREATE TABLE log (n INT, day STRING) PARTITIONED BY (day)');
  await assert.rejects(catchUp(COPY), /rolled back or dropped/);
});

test('a running job keeps to its columns as others come and go, and stops when one of its own changes', async () => {
  const { lake, start, eventually } = await openStreamingLake();
  await lake.query(`CREATE TABLE t (spare INT, id INT PRIMARY KEY NOT ENFORCED, n INT);
    CREATE TABLE sums (part INT PRIMARY KEY NOT ENFORCED, n INT); INSERT INTO t VALUES (0, 1, 10)`);
  const job = await start('INSERT INTO sums SELECT 0, SUM(n) FROM t WHERE id > 0');
  await lake.query(`ALTER TABLE t DROP spare; ALTER TABLE t RENAME n TO m; ALTER TABLE t ADD n STRING;
    INSERT INTO t VALUES (1, 11, 'x'), (2, 5, 'y'), (0, 100, 'z')`);
  await eventually('SELECT n FROM sums', ['[16]']);
  await lake.query("ALTER TABLE t MODIFY m BIGINT; INSERT INTO t VALUES (3, 5000000000, 'x')");
  await assert.rejects(job.done, /column 'm' of table .*t changed from INT to BIGINT/);
});

test('a stream ends where the watermarks that a job commits pass scan.bounded.watermark', async () => {
  const { lake, streaming, catchUp } = await openStreamingLake();
  await lake.query(
    `CREATE TABLE events (n INT, at TIMESTAMP(3), WATERMARK FOR at AS at); CREATE TABLE windows (n INT)`,
  );
  const insert = `INSERT INTO windows SELECT MAX(n) FROM TABLE(TUMBLE(TABLE events, DESCRIPTOR(at), INTERVAL '1' SECOND))
    GROUP BY window_start, window_end`;
  for (const n of [1, 2, 3, 4])
    await lake
      .query(`INSERT INTO events VALUES (${n}, TIMESTAMP '1970-01-01 00:00:0${n}')`)
      .then(() => catchUp(insert));
  const bounded = "SELECT n FROM windows /*+ OPTIONS('scan.snapshot-id' = '1', 'scan.bounded.watermark' = '3000') */";
  assert.deepEqual(
    (await streaming.query(bounded)).map(({ n }) => n),
    [1, 2],
  );
});

test('a job can keep a log of what was stored', async () => {
  const { lake, catchUp, rows } = await openStreamingLake();
  await lake.query(`CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, n INT) WITH ('changelog-producer' = 'lookup');
    CREATE TABLE audit (kind STRING, n INT); INSERT INTO t VALUES (1, 10)`);
  const insert = 'INSERT INTO audit SELECT rowkind, n FROM `t$audit_log`';
  await catchUp(insert);
  await lake.query('INSERT INTO t VALUES (1, 11); TRUNCATE TABLE t');
  await catchUp(insert);
  assert.deepEqual(await rows('SELECT * FROM audit'), ['["+I",10]', '["+U",11]', '["-D",11]', '["-U",10]']);
});
