import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { finish, startCli } from '../support/cli.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';
import { needsMysql, pipelineFrom, sharedMysql } from '../support/mysql.ts';

const named = ({ differences }) =>
  differences.map(({ kind, key, columns }) => [kind, Object.values(key).join(), ...columns].join(' '));
const outcomes = ({ tables }) =>
  Object.fromEntries(tables.map((table) => [table.table, [table.status, ...named(table)]]));

describe('verify', needsMysql, () => {
  const mysql = sharedMysql();
  const unlogged = (sql) => mysql.query(`SET sql_log_bin = 0; ${sql}; SET sql_log_bin = 1`);

  async function copied(schema, rest = '') {
    await mysql.query(`DROP DATABASE IF EXISTS shop; CREATE DATABASE shop; USE shop; ${schema}`);
    const { lake, warehouse } = await openLake();
    const yaml = pipelineFrom(mysql, warehouse, { 'server-id': 5400 }) + rest;
    const catchUp = async () => (await lake.runPipeline(yaml, { once: true })).done;
    await catchUp();
    return { lake, yaml, catchUp, verify: (options) => lake.verifyPipeline(yaml, options) };
  }

  test('the command names the keys that differ, fails, and mends them', async () => {
    const { lake, yaml } = await copied(`
      CREATE TABLE t (region VARCHAR(9), id INT, price DECIMAL(5, 2), tags SET('a'), PRIMARY KEY (region, id));
      INSERT INTO t VALUES ('eu', 1, 1, ''), ('eu', 2, 2, 'a'), ('far east', 3, 3, NULL), ('us', 4, 4, NULL)`);
    await lake.query("DELETE FROM shop.t WHERE id = 3; INSERT INTO shop.t (region, id) VALUES ('EU', 1)");
    await unlogged('UPDATE t SET tags = NULL WHERE id = 1; UPDATE t SET price = 9 WHERE id = 4');
    const file = join(scratchFolder({ 'pipeline.yaml': yaml }), 'pipeline.yaml');
    const { status, stdout, stderr } = await finish(startCli(['verify', file, '--max-keys', '3']));
    assert.equal(
      stdout,
      `shop.t: different (4 rows in the source, 1 missing, 1 extra, 2 changed)
  extra   region=EU, id=1
  changed region=eu, id=1 (in tags)
  missing region="far east", id=3
  and 1 more, which --max-keys shows\n`,
    );
    assert.match(stderr, /not running.*add --repair/s);
    assert.equal(status, 1);
    assert.deepEqual(await finish(startCli(['verify', file, '--repair'])), {
      status: 0,
      stdout: 'shop.t: equal (4 rows in the source, 4 repaired)\n',
      stderr: '',
    });
    assert.deepEqual(await lake.query('SELECT id, tags FROM shop.t WHERE id < 2 OR price = 9 ORDER BY id'), [
      { id: 1, tags: null },
      { id: 4, tags: null },
    ]);
  });

  test('through routes, shard merges and transforms', async () => {
    const { lake, verify } = await copied(
      `CREATE TABLE s0 (id INT PRIMARY KEY, n INT); CREATE TABLE s1 (id INT PRIMARY KEY, n BIGINT, more TEXT);
      INSERT INTO s0 VALUES (1, 1), (2, -2), (9, 90); INSERT INTO s1 VALUES (3, 3, 'x'), (4, 4, 'y'), (9, 91, 'same key');
      CREATE TABLE sums LIKE s0; CREATE TABLE empty_ LIKE s0`,
      `transform:
  - source-table: shop.s\\d
    projection: \\*, n % 2 AS odd, CURRENT_TIMESTAMP AS seen, op_ts AS changed_at
    filter: n > 0
    partition-keys: odd
  - source-table: shop.sums
    projection: \\*
    table-options: merge-engine=aggregation, fields.n.aggregate-function=sum
route:
  - source-table: shop.s\\d
    sink-table: ods.merged`,
    );
    const first = await verify();
    assert.deepEqual(outcomes(first), { 'ods.merged': ['equal'], 'shop.empty_': ['equal'], 'shop.sums': ['skipped'] });
    assert.deepEqual([first.equal, first.tables[0].sources], [true, ['shop.s0', 'shop.s1']]);
    assert.match(first.tables[0].intended.join(), /'seen' depends on when.*'changed_at'/);

    await unlogged('UPDATE s0 SET n = -n WHERE id < 9; UPDATE s1 SET n = 6 WHERE id = 3');
    await lake.query('DROP TABLE shop.empty_');
    assert.deepEqual(outcomes(await verify()), {
      'ods.merged': ['different', 'extra 1', 'missing 2', 'changed 3 n odd'],
      'shop.empty_': ['different'],
      'shop.sums': ['skipped'],
    });
    assert.equal((await verify({ repair: true })).tables[0].repaired, 3);
    assert.deepEqual(await lake.query('SELECT id, odd FROM ods.merged WHERE id < 4 AND seen IS NOT NULL ORDER BY id'), [
      { id: 2, odd: 0 },
      { id: 3, odd: 0 },
    ]);
  });

  test('a table without a key counts equal rows, and leaves to the job what it has yet to take', async () => {
    const { lake, verify, catchUp } = await copied(
      "CREATE TABLE log (n INT, b BLOB); INSERT INTO log VALUES (1, 'a'), (1, 'a'), (1, 'a'), (2, NULL)",
    );
    await unlogged('DELETE FROM log WHERE n = 1 LIMIT 2; INSERT INTO log VALUES (2, NULL), (2, NULL)');
    await mysql.query('INSERT INTO log VALUES (3, NULL)');
    assert.deepEqual(named((await verify()).tables[0]), [
      'extra 1,0x61',
      'extra 1,0x61',
      'missing 2,',
      'missing 2,',
      'missing 3,',
    ]);
    const [{ repaired, missing }] = (await verify({ repair: true })).tables;
    assert.deepEqual({ repaired, missing }, { repaired: 4, missing: 1 });
    await catchUp();
    assert.deepEqual(
      (await lake.query('SELECT n FROM shop.log ORDER BY n')).map(({ n }) => n),
      [1, 2, 2, 2, 3],
    );
  });

  test('what the lenient behaviour keeps or leaves out is reported apart, and is not repaired', async () => {
    const { lake, verify, catchUp } = await copied(`
      CREATE TABLE t (id INT PRIMARY KEY, nick TEXT, fax TEXT, n INT); INSERT INTO t VALUES (1, 'a', 'f', 1), (2, 'b', 'g', 2);
      CREATE TABLE emptied (id INT PRIMARY KEY); INSERT INTO emptied VALUES (1), (2); CREATE TABLE gone LIKE emptied;
      CREATE TABLE log (n INT); INSERT INTO log VALUES (1), (1)`);
    await mysql.query(`ALTER TABLE t DROP fax, RENAME COLUMN nick TO handle, ADD tier INT DEFAULT 5;
      INSERT INTO t VALUES (3, 'c', 3, 6); TRUNCATE emptied; INSERT INTO emptied VALUES (3); DROP TABLE gone;
      ALTER TABLE log ADD tier INT DEFAULT 5; INSERT INTO log VALUES (1, 5)`);
    await catchUp();
    const report = await verify({ repair: true });
    assert.deepEqual(
      report.tables.map(({ status, repaired, intended }) => [status, repaired, ...intended]),
      [
        ['equal', 0, 'rows that are only in the lake, as a TRUNCATE or DROP in the source was not applied: 2'],
        ['skipped', 0],
        ['equal', 0, "rows from before a change of columns ('tier'): 2"],
        [
          'equal',
          0,
          "column 'nick' is only in the lake",
          "column 'fax' is only in the lake",
          "rows from before a change of columns ('handle', 'tier'): 2",
        ],
      ],
    );
    await unlogged('UPDATE t SET n = 20 WHERE id = 2; UPDATE t SET tier = 7 WHERE id = 3');
    assert.deepEqual(outcomes(await verify())['shop.t'], ['different', 'changed 2 n', 'changed 3 tier']);
    await verify({ repair: true });
    assert.deepEqual(await lake.query('SELECT fax, n FROM shop.t WHERE id = 2'), [{ fax: 'g', n: 20 }]);
  });

  test('beside a running job, rows in flight raise no alarm and a repair loses no change', async () => {
    const { lake, yaml, verify, catchUp } = await copied(`
      CREATE TABLE t (id INT PRIMARY KEY, n INT); CREATE TABLE log (n INT);
      INSERT INTO t WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 900) SELECT n, 0 FROM r`);
    await lake.query('UPDATE shop.t SET n = -1 WHERE id > 100');
    await unlogged('INSERT INTO log VALUES (-1)');
    const notices = [];
    const job = await (await openLake()).lake.runPipeline(yaml, { onNotice: (notice) => notices.push(notice) });
    while (!job.status.caughtUp) await Promise.race([setTimeout(20), job.done]);
    let isStopped = false;
    const writing = (async () => {
      // It walks through the damaged rows once, so a stale repair of one would stay.
      for (let n = 1; !isStopped; n++, await setTimeout(20)) {
        await mysql.query(
          `UPDATE t SET n = ${n} WHERE id IN (${n % 100}, ${100 + Math.min(n, 700)}); INSERT INTO log VALUES (${n})`,
        );
      }
    })();
    try {
      const { jobRunning, tables } = await verify({ maxKeys: 1000 });
      assert.ok(jobRunning && tables.some(({ inFlight }) => inFlight > 0));
      assert.deepEqual(named(tables[0]), ['missing -1']);
      assert.ok(tables[1].changed >= 100 && tables[1].differences.every(({ key }) => key.id > 100));
      assert.equal((await verify({ repair: true })).equal, true);
    } finally {
      isStopped = true;
      await writing;
    }
    await job.stop();
    assert.deepEqual(notices, []);
    await catchUp();
    assert.deepEqual(outcomes(await verify()), { 'shop.log': ['equal'], 'shop.t': ['equal'] });
  });

  test('rows that the table is set to keep or to lose are no differences', async () => {
    const { lake, verify, catchUp } = await copied(
      `CREATE TABLE daily (id INT PRIMARY KEY, dt CHAR(10)); INSERT INTO daily VALUES (1, '2001-01-01'), (2, '2999-01-01');
      CREATE TABLE hoard (n INT); INSERT INTO hoard VALUES (1)`,
      `transform:
  - source-table: shop.daily
    partition-keys: dt
    table-options: partition.expiration-time=1 d
  - source-table: shop.hoard
    table-options: ignore-delete=true`,
    );
    await mysql.query('UPDATE hoard SET n = 2');
    await catchUp();
    await lake.query('DELETE FROM shop.daily WHERE id = 1');
    assert.deepEqual(
      (await verify()).tables.map(({ status, intended }) => `${status}; ${intended}`),
      [
        'equal; rows that are only in the source, as partitions expire: 1',
        "equal; rows that are only in the lake, as the table has 'ignore-delete': 1",
      ],
    );
  });

  test('a shard that the job has yet to copy is not repaired in its place', async () => {
    const { verify } = await copied(
      'CREATE TABLE s0 (n INT)',
      'route:\n  - source-table: shop.s\\d\n    sink-table: shop.s',
    );
    await mysql.query('CREATE TABLE s1 (n INT); INSERT INTO s1 VALUES (1)');
    const [{ missing, reason }] = (await verify({ repair: true })).tables;
    assert.deepEqual([missing, reason], [1, 'not repaired: the job has yet to copy shop.s1']);
  });

  test('a schema change that the job has yet to make holds a repair back', async () => {
    const { verify } = await copied('CREATE TABLE t (id INT PRIMARY KEY, a INT)');
    await mysql.query('ALTER TABLE t RENAME COLUMN a TO b; INSERT INTO t VALUES (1, 1)');
    const [{ status, repaired, reason }] = (await verify({ repair: true })).tables;
    assert.deepEqual([status, repaired], ['different', 0]);
    assert.match(reason, /not repaired: the job has not finished with a schema change of shop\.t/);
    await assert.rejects(verify({ repair: 'no' }), /repair must be true or false/);
  });
});
