// The real command is killed again and again in the middle of its jobs. `KILLS=100` makes a soak of it.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { chance } from '../model/model.ts';
import { finish, startCli } from '../support/cli.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake, recordedRows } from '../support/lake.ts';

const KILLS = Number(process.env.KILLS ?? 4);

const TABLES = `
CREATE TABLE events (n BIGINT);
CREATE TABLE copied (n BIGINT);
CREATE TABLE latest (k BIGINT PRIMARY KEY NOT ENFORCED, n BIGINT);
CREATE TABLE sums (k BIGINT PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum');
CREATE TABLE counts (k BIGINT PRIMARY KEY NOT ENFORCED, n BIGINT);`;

const files = (folder) =>
  `CREATE TEMPORARY TABLE files (n BIGINT) WITH ('connector' = 'filesystem', 'path' = '${folder}', 'format' = 'csv');`;

const DOWNSTREAM = `
SET 'execution.runtime-mode' = 'streaming';
SET 'execution.checkpointing.interval' = '1 ms';
EXECUTE STATEMENT SET BEGIN
  INSERT INTO copied SELECT n FROM events;
  INSERT INTO files SELECT n FROM events;
  INSERT INTO latest SELECT MOD(n, 50), n FROM events;
  INSERT INTO counts SELECT MOD(n, 7), COUNT(*) FROM events GROUP BY MOD(n, 7);
END;
INSERT INTO sums SELECT MOD(k, 3), n FROM latest;`;

const FEED = `
CREATE TEMPORARY TABLE ticks (n BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '500',
  'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '1000000000');
INSERT INTO events SELECT n FROM ticks;`;

test('jobs that are killed deliver each row exactly once, to append and aggregation tables and to files', async () => {
  const { lake, warehouse } = await openLake();
  const declared = files(scratchFolder());
  await lake.query(TABLES + declared);
  const scripts = scratchFolder({ 'all.sql': declared + DOWNSTREAM + FEED, 'downstream.sql': declared + DOWNSTREAM });
  const rows = async (sql) => (await recordedRows(lake, sql)).sort();
  const random = chance(KILLS);
  for (let kill = 0; kill < KILLS; kill++) {
    const child = startCli(['run', join(scripts, 'all.sql')], warehouse);
    const ended = finish(child);
    const progress = async () => (await lake.query('SELECT COUNT(*) AS n FROM `sums$snapshots`'))[0].n;
    const before = await progress();
    while (child.exitCode === null && (await progress()) < before + 2n) await setTimeout(50);
    await setTimeout(random.below(200));
    child.kill('SIGKILL');
    const { status, stderr } = await ended;
    assert.equal(status, null, stderr);
  }
  const last = await finish(startCli(['run', '--once', join(scripts, 'downstream.sql')], warehouse));
  assert.equal(last.status, 0, last.stderr);

  const [{ n }] = await lake.query('SELECT MAX(n) AS n FROM events');
  assert.ok(n > KILLS);
  for (const table of ['events', 'copied', 'files'])
    assert.deepEqual(
      await rows(`SELECT COUNT(*), COUNT(DISTINCT n), MAX(n) FROM ${table}`),
      [`[${n},${n},${n}]`],
      table,
    );
  assert.deepEqual(
    await rows('SELECT * FROM counts'),
    await rows('SELECT MOD(n, 7), COUNT(*) FROM events GROUP BY MOD(n, 7)'),
  );
  assert.deepEqual(
    await rows('SELECT * FROM sums'),
    await rows(
      'SELECT MOD(k, 3), SUM(n) FROM (SELECT MOD(n, 50) AS k, MAX(n) AS n FROM events GROUP BY MOD(n, 50)) GROUP BY MOD(k, 3)',
    ),
  );
});
