import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { jobFolder } from '../../src/jobs/folder.ts';
import { startJob } from '../../src/jobs/job.ts';
import { RowKind } from '../../src/types/datum.ts';
import { hostOf, interceptedStore } from '../support/jobs.ts';
import { openLake, recordedRows } from '../support/lake.ts';
import { scriptedJob } from '../support/scripted-job.ts';
import { until } from '../support/waiting.ts';

const step = (k) => [[k, k, RowKind.insert]];
const steps = (count) => Array.from({ length: count }, (_, k) => step(k));

async function setUp(definition = '(k INT, v INT)') {
  const { lake, warehouse } = await openLake();
  await lake.query(`CREATE TABLE t ${definition}`);
  const start = (script, { host = hostOf(), fresh = false, ...rest } = {}) =>
    startJob(host, scriptedJob(host, warehouse, ['t'], script, rest), { fresh });
  const rows = (sql = 'SELECT k FROM t ORDER BY k') => recordedRows(lake, sql);
  return { lake, start, rows, folder: jobFolder(warehouse, 'scripted') };
}

test('a second copy is refused while the first runs, and resumes once it has stopped', async () => {
  const { start, rows } = await setUp();
  const first = start(steps(1), { follows: true });
  await until(() => first.status.commits === 1);
  await assert.rejects(start(steps(2)).done, /job 'scripted' is already running, as process \d+/);
  await first.stop();
  assert.equal(first.status.state, 'stopped');
  await start(steps(2)).done;
  assert.deepEqual(await rows(), ['[0]', '[1]']);
});

for (const place of ['checkpoint-2', 'snapshot-1', 'consumer-lochan-writer']) {
  test(`a copy that stalls before writing ${place} is fenced off by the one that takes over`, async (t) => {
    // A copy that stalls renews no lease.
    t.mock.timers.enable({ apis: ['setInterval'] });
    const { start, rows, folder } = await setUp();
    let second = null;
    const store = interceptedStore(async (_, path) => {
      if (second || !String(path).includes(place)) return;
      rmSync(`${folder}/lease`);
      second = start(steps(4));
      await second.done;
    });
    await assert.rejects(
      start(steps(4), { host: hostOf(store) }).done,
      /another copy of job 'scripted' has taken over/,
    );
    assert.equal(second.status.state, 'finished');
    assert.deepEqual(await rows('SELECT consumer_id FROM t$consumers'), []);
    await start(steps(5)).done;
    assert.deepEqual(await rows(), ['[0]', '[1]', '[2]', '[3]', '[4]']);
  });
}

test('a changed job is not resumed, unless it starts afresh', async () => {
  const { start, rows } = await setUp();
  await start(steps(1)).done;
  await assert.rejects(start(steps(1), { fingerprint: 'other' }).done, /has changed since its checkpoint.*--fresh/);
  await start(steps(1), { fingerprint: 'other', fresh: true }).done;
  assert.deepEqual(await rows(), ['[0]', '[0]']);
});

test('a damaged checkpoint is named', async () => {
  const { start, folder } = await setUp();
  await start(steps(1)).done;
  for (const name of readdirSync(folder).filter((file) => file.startsWith('checkpoint-'))) {
    const path = `${folder}/${name}`;
    writeFileSync(path, readFileSync(path, 'utf8').replace('"position":1', '"position":0'));
  }
  await assert.rejects(start(steps(1)).done, /checkpoint .*checkpoint-\d+ is damaged/);
});

test('a running job takes up new columns and options', async () => {
  const { lake, start, rows } = await setUp('(k INT PRIMARY KEY NOT ENFORCED, v INT)');
  const script = steps(1);
  const job = start(script, { follows: true });
  await until(() => job.status.commits === 1);
  await lake.query('ALTER TABLE t ADD extra STRING FIRST');
  await lake.query('ALTER TABLE t RENAME v TO w');
  await lake.query('ALTER TABLE t MODIFY w BIGINT');
  await lake.query("ALTER TABLE t SET ('changelog-producer' = 'input')");
  script.push(step(5));
  await until(() => job.status.commits === 2 || job.status.state === 'failed');
  await job.stop();
  assert.deepEqual(await rows('SELECT * FROM t ORDER BY k'), ['[null,0,0]', '[null,5,5]']);
  assert.deepEqual(await rows('SELECT changelog_record_count FROM t$snapshots ORDER BY 1'), ['[0]', '[1]']);
});

test('a running job stops if its table is replaced', async () => {
  const { lake, start, rows } = await setUp();
  const script = steps(1);
  const job = start(script, { follows: true });
  await until(() => job.status.commits === 1);
  await lake.query('DROP TABLE t');
  await lake.query('CREATE TABLE t (k INT, v INT)');
  script.push(step(1));
  await assert.rejects(job.done, /table t was dropped or replaced/);
  assert.deepEqual(await rows(), []);
});

test('a job compacts and expires by itself', async () => {
  const retention = "'snapshot.num-retained.min' = '2', 'snapshot.num-retained.max' = '2'";
  const { start, rows } = await setUp(`(k INT PRIMARY KEY NOT ENFORCED, v INT) WITH (${retention})`);
  await start(steps(40)).done;
  assert.deepEqual(await rows('SELECT COUNT(*) FROM t'), ['[40]']);
  assert.deepEqual(await rows('SELECT COUNT(*) <= 5 FROM t$files'), ['[true]']);
  assert.deepEqual(await rows('SELECT COUNT(*) FROM t$snapshots'), ['[2]']);
});

test('the full compactions of a stream come every so many commits, and at its end', async () => {
  const producer = "'changelog-producer' = 'full-compaction', 'full-compaction.delta-commits' = '2'";
  const { start, rows } = await setUp(`(k INT PRIMARY KEY NOT ENFORCED, v INT) WITH (${producer})`);
  await start(steps(3)).done;
  const logged = 'SELECT changelog_record_count FROM t$snapshots ORDER BY snapshot_id';
  assert.deepEqual(await rows(logged), ['[0]', '[0]', '[2]', '[0]', '[1]']);
});

test('a given commit user goes on above its last identifier', async () => {
  const { start, rows, folder } = await setUp();
  await start(steps(2), { commitUser: 'admin' }).done;
  rmSync(folder, { recursive: true });
  await start(steps(1), { commitUser: 'admin' }).done;
  const commits = await rows('SELECT commit_user, commit_identifier FROM t$snapshots ORDER BY snapshot_id');
  assert.deepEqual(commits, ['["admin",1]', '["admin",2]', '["admin",3]']);
});

test("any text names a job's own folder", () => {
  const folders = ['a', 'A', '../a', '.', 'a/b', 'a-b', 'ä'.repeat(500)].map((name) => jobFolder('/w', name));
  assert.equal(new Set(folders.map((folder) => folder.toLowerCase())).size, folders.length);
  for (const folder of folders) assert.match(folder, /^\/w\/\.jobs\/[^./][^/]{0,80}$/);
});

test('a commit that comes just after DROP TABLE leaves nothing in the way of a new table', async () => {
  const { lake, start, rows } = await setUp();
  const store = interceptedStore(async (_, path) => {
    if (String(path).endsWith('snapshot-2')) await lake.query('DROP TABLE IF EXISTS t');
  });
  await assert.rejects(start(steps(2), { host: hostOf(store) }).done, /table t was dropped or replaced/);
  await lake.query('CREATE TABLE t (k INT); INSERT INTO t VALUES (7)');
  assert.deepEqual(await rows(), ['[7]']);
});
