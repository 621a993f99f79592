import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { bundleAside } from '../../scripts/bundle.ts';
import { scratchFolder } from '../support/folders.ts';
import { CLIMBING, fencedWarehouse, routesFrom } from '../support/hostile-names.ts';
import { openLake, recordedRows } from '../support/lake.ts';
import { loginOf, needsMysql, pipelineFrom, sharedMysql } from '../support/mysql.ts';
import { pipelineFixture } from '../support/pipeline.ts';

/** The engine gets 144 MB of this, and the table's rows take twice that. */
const MEMORY = Number(process.env.MEMORY_MB ?? 384);
const ROWS = Number(process.env.MEMORY_ROWS ?? 300_000);
const WIDTH = 1024;

describe('beside MySQL', needsMysql, () => {
  const mysql = sharedMysql();

  test("no name of a table or column leads a write out of its table's folder", async () => {
    const { warehouse, assertContained } = fencedWarehouse();
    const { lake } = await openLake({ warehouse });
    const run = async (database, more = {}) => {
      const source = { type: 'mysql', ...loginOf(mysql), tables: `${database}.\\.*` };
      const yaml = JSON.stringify({ source, sink: { type: 'paimon' }, ...more });
      await (await lake.runPipeline(yaml, { once: true, fresh: true })).done;
    };
    const refusal = { kind: 'invalid', message: /the name of a (table|database) cannot/ };
    for (const name of CLIMBING) {
      await mysql.query(`CREATE DATABASE odd; CREATE TABLE odd.\`${name}\` (id INT PRIMARY KEY) SELECT 1 AS id`);
      for (const route of [[], ...routesFrom('odd')]) await assert.rejects(run('odd', { route }), refusal, name);
      await mysql.query('DROP DATABASE odd');
    }
    await mysql.query('CREATE DATABASE `../../up`; CREATE TABLE `../../up`.t (id INT PRIMARY KEY)');
    await assert.rejects(run('\\.*up'), refusal);

    const columns = CLIMBING.map((name) => `\`${name}\` VARCHAR(20)`);
    await mysql.query(`CREATE DATABASE odd; CREATE TABLE odd.t (${columns}); INSERT INTO odd.t VALUES (?)`, [CLIMBING]);
    await run('odd', { transform: [{ 'source-table': 'odd.t', 'partition-keys': '..,a/../../../up,/up' }] });
    assert.deepEqual(await lake.query('SELECT * FROM odd.t'), [
      Object.fromEntries(CLIMBING.map((name) => [name, name])),
    ]);
    assertContained();
  });

  test("a job downstream of a pipeline follows the pipeline's truncate and reload, or stops", async () => {
    const p = await pipelineFixture(
      mysql,
      'CREATE TABLE t (n INT PRIMARY KEY); CREATE TABLE log (n INT); INSERT INTO t VALUES (1), (2); INSERT INTO log VALUES (1), (2)',
      { pipeline: 'schema.change.behavior: evolve', sink: 'table.properties.changelog-producer: none' },
    );
    const follow = (table) =>
      p
        .sql(`CREATE TABLE IF NOT EXISTS sum_${table} (id INT PRIMARY KEY NOT ENFORCED, n INT);
        SET 'execution.runtime-mode' = 'streaming'; INSERT INTO sum_${table} SELECT 0, SUM(n) FROM db.${table}`)
        .finally(() => p.sql("SET 'execution.runtime-mode' = 'batch'"));
    await p.run();
    await follow('t');
    await follow('log');
    await p.source('INSERT INTO t VALUES (4); TRUNCATE t; INSERT INTO t VALUES (8), (16); TRUNCATE log');
    await p.run();
    await follow('t');
    assert.equal(await p.rows('SELECT n FROM sum_t'), '[24]');
    assert.equal(await p.rows("SELECT COUNT(*) FROM db.`t$snapshots` WHERE commit_kind = 'OVERWRITE'"), '[1]');
    await p.fails(follow('log'), /cannot take rows back/);
    await p.source('SET sql_log_bin = 0; DELETE FROM t WHERE n = 8; SET sql_log_bin = 1');
    await p.run({}, { reload: [p.real('db.t')] });
    await follow('t');
    assert.equal(await p.rows('SELECT n FROM sum_t'), '[16]');
  });

  test('sorts, a join, an aggregation, a compaction and a pipeline share a budget that each exceeds', async (t) => {
    const { lake, warehouse } = await openLake();
    await lake.query(`
      CREATE TEMPORARY TABLE numbers (n INT)
        WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '${ROWS}');
      CREATE TABLE wide (n INT PRIMARY KEY NOT ENFORCED, s STRING) WITH ('bucket' = '1', 'write-only' = 'true');
      INSERT INTO wide SELECT n, REPEAT(MD5(CAST(n AS STRING)), ${WIDTH / 32}) FROM numbers;
      INSERT INTO wide SELECT * FROM wide WHERE MOD(n, 100) = 0`);
    const copied = ROWS / 10;
    await mysql.query(`CREATE DATABASE shop; SET cte_max_recursion_depth = ${copied};
      CREATE TABLE shop.notes (n INT PRIMARY KEY, s TEXT)
      WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${copied})
      SELECT n, REPEAT(MD5(n), ${WIDTH / 32}) AS s FROM numbers`);
    const [{ least }] = await lake.query('SELECT MIN(s) AS least FROM wide');
    const expected = {
      'SELECT s FROM wide ORDER BY s': [ROWS, least],
      'SELECT n, s FROM wide ORDER BY n DESC': [ROWS, `${ROWS}`],
      'SELECT COUNT(*) FROM wide AS a JOIN wide AS b ON a.s = b.s': [1, `${ROWS}`],
      'SELECT COUNT(*), s FROM wide GROUP BY s': [ROWS, '1'],
      "CALL sys.compact('default.wide')": [1, 'Success'],
    };
    const build = scratchFolder();
    await bundleAside({ heavy: 'test/support/heavy-process.ts' }, build);
    const task = {
      warehouse,
      memory: `${MEMORY}MB`,
      yaml: pipelineFrom(mysql, warehouse),
      statements: Object.keys(expected),
    };
    const { stdout } = await promisify(execFile)(process.execPath, [`${build}/heavy.js`, JSON.stringify(task)], {
      env: { ...process.env, UV_THREADPOOL_SIZE: '16' },
    });
    const { answers, peakBytes } = JSON.parse(stdout);
    t.diagnostic(`peak RSS ${Math.round(peakBytes / 2 ** 20)} MB of ${MEMORY} MB`);
    assert.deepEqual(answers, Object.values(expected));
    assert.deepEqual(await recordedRows(lake, 'SELECT SUM(record_count) FROM `wide$files`'), [`[${ROWS}]`]);
    assert.deepEqual(await recordedRows(lake, 'SELECT COUNT(*) FROM shop.notes'), [`[${copied}]`]);
    assert.ok(peakBytes < 1.25 * MEMORY * 2 ** 20, 'the process took a quarter more than its budget');
  });
});
