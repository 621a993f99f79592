import assert from 'node:assert/strict';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { startJob } from '../../src/jobs/job.ts';
import { RowKind } from '../../src/types/datum.ts';
import { hostOf, interceptedStore } from '../support/jobs.ts';
import { openLake, recordedRows } from '../support/lake.ts';
import { scriptedJob } from '../support/scripted-job.ts';

const { insert, delete: remove } = RowKind;
const COLUMNS = 'k INT NOT NULL, p INT NOT NULL, v INT';
const KEYED = `(${COLUMNS}, PRIMARY KEY (k) NOT ENFORCED)`;
const SUMS = "'merge-engine' = 'aggregation', 'fields.v.aggregate-function' = 'sum'";
const STEPS = [
  [
    [1, 1, 1, insert],
    [2, 1, 10, insert],
  ],
  [
    [1, 1, 100, insert],
    [3, 1, 5, insert],
  ],
];
const run = (host, warehouse, tables, steps = STEPS) =>
  startJob(host, scriptedJob(host, warehouse, tables, steps)).done;
const rowsOf = (lake, table) => recordedRows(lake, `SELECT * FROM ${table} ORDER BY k, v`);
const isCommit = (method, path) => method === 'createIfAbsent' && path.includes('/snapshot/');

/** Runs the job until it dies at the first write that `dies` picks, after which no write succeeds. False if it finished. */
async function crash(warehouse, tables, dies, steps = STEPS) {
  let dead = false;
  const store = interceptedStore((method, path) => {
    dead ||= dies(method, path);
    if (dead) throw new Error('killed');
  });
  await run(hostOf(store), warehouse, tables, steps).catch((error) => assert.ok(dead, error));
  return dead;
}

test('a job that dies at any write leaves each row once after a restart', async () => {
  const template = await openLake();
  await template.lake.query(`CREATE TABLE log (${COLUMNS})`);
  await template.lake.query(`CREATE TABLE sums ${KEYED} WITH (${SUMS}, 'changelog-producer' = 'lookup')`);
  const { lake, warehouse } = await openLake();
  let writes = 0;
  for (let died = true; died; writes++) {
    rmSync(warehouse, { recursive: true });
    cpSync(template.warehouse, warehouse, { recursive: true });
    let left = writes;
    died = await crash(warehouse, ['log', 'sums'], () => left-- === 0);
    await run(hostOf(), warehouse, ['log', 'sums']);
    assert.deepEqual(await rowsOf(lake, 'log'), ['[1,1,1]', '[1,1,100]', '[2,1,10]', '[3,1,5]'], `write ${writes}`);
    assert.deepEqual(await rowsOf(lake, 'sums'), ['[1,1,101]', '[2,1,10]', '[3,1,5]'], `write ${writes}`);
    assert.deepEqual(await recordedRows(lake, 'SELECT SUM(changelog_record_count) FROM sums$snapshots'), ['[5]']);
    assert.deepEqual(await recordedRows(lake, 'SELECT * FROM sums$consumers'), []);
  }
  assert.ok(writes > 30);
});

const RIVALLED = {
  'fixed buckets': [`${KEYED} WITH ('bucket' = '2')`, ['[1,2,8]', '[3,1,3]', '[9,1,9]']],
  'dynamic buckets': [`${KEYED} WITH ('bucket' = '-1')`, ['[1,2,8]', '[3,1,3]', '[9,1,9]']],
  'deletion vectors': [`${KEYED} WITH ('deletion-vectors.enabled' = 'true')`, ['[1,2,8]', '[3,1,3]', '[9,1,9]']],
  'keys that move': [`${KEYED} PARTITIONED BY (p)`, ['[1,2,8]', '[3,1,3]', '[9,1,9]']],
  'keys that move, with an input changelog': [
    `${KEYED} PARTITIONED BY (p) WITH ('changelog-producer' = 'input')`,
    ['[1,2,8]', '[3,1,3]', '[9,1,9]'],
  ],
  sums: [`${KEYED} WITH (${SUMS}, 'fields.p.ignore-retract' = 'true')`, ['[1,2,66]', '[2,1,0]', '[3,1,3]', '[9,1,9]']],
};
const AGAINST_RIVAL = [
  [
    [1, 2, 7, insert],
    [3, 1, 3, insert],
    [2, 1, 2, remove],
    [1, 2, 8, insert],
  ],
];

for (const [kind, [definition, expected]] of Object.entries(RIVALLED)) {
  for (const dies of [false, true]) {
    test(`a prepared commit follows a rival's${dies ? ', after a crash' : ''}: ${kind}`, async () => {
      const { lake, warehouse } = await openLake();
      await lake.query(`CREATE TABLE t ${definition}`);
      await lake.query('INSERT INTO t VALUES (1, 1, 1), (2, 1, 2)');
      const rival = () => lake.query('INSERT INTO t VALUES (1, 1, 50), (9, 1, 9)');
      let [rivalled, dataWrites] = [dies, 0];
      if (dies) await crash(warehouse, ['t'], isCommit, AGAINST_RIVAL).then(rival);
      const store = interceptedStore(async (method, path) => {
        if (method === 'adopt' && rivalled) dataWrites++;
        if (rivalled || !isCommit(method, path)) return;
        rivalled = true;
        await rival();
      });
      await run(hostOf(store), warehouse, ['t'], AGAINST_RIVAL);
      assert.ok(dataWrites > 0, 'the rows were written again');
      assert.deepEqual(await rowsOf(lake, 't'), expected);
    });
  }
}

test("neither expiry nor orphan clean-up takes what a dead job's commit needs", async () => {
  const { lake, warehouse } = await openLake();
  const retention = "'snapshot.num-retained.min' = '1', 'snapshot.num-retained.max' = '1'";
  for (const table of ['made', 'unmade']) await lake.query(`CREATE TABLE ${table} (${COLUMNS}) WITH (${retention})`);
  const store = interceptedStore((method, path) => {
    if (isCommit(method, path) && path.includes('/unmade/')) throw new Error('killed');
  });
  await assert.rejects(run(hostOf(store), warehouse, ['made', 'unmade']), /killed/);
  for (const table of ['made', 'unmade']) {
    for (let i = 0; i < 3; i++) await lake.query(`INSERT INTO ${table} VALUES (9, 1, 0)`);
    const now = new Date().toISOString().replace('T', ' ').slice(0, -1);
    await lake.query(`CALL sys.remove_orphan_files('default.${table}', '${now}')`);
  }
  await run(hostOf(), warehouse, ['made', 'unmade']);
  for (const table of ['made', 'unmade']) {
    assert.deepEqual(await recordedRows(lake, `SELECT COUNT(*), SUM(v) FROM ${table}`), ['[7,116]']);
  }
});

test('a job stops, and commits nothing, if the files of its unfinished commit are gone', async () => {
  const { lake, warehouse } = await openLake();
  await lake.query(`CREATE TABLE t (${COLUMNS})`);
  await crash(warehouse, ['t'], isCommit);
  const bucket = `${warehouse}/default.db/t/bucket-0`;
  rmSync(`${bucket}/${readdirSync(bucket)[0]}`);
  await assert.rejects(run(hostOf(), warehouse, ['t']), /last commit to table t is unfinished.*--fresh/);
  assert.deepEqual(await rowsOf(lake, 't'), []);
});

test('a job stops if the history that tells of its last commit is gone', async () => {
  const { lake, warehouse } = await openLake();
  await lake.query(`CREATE TABLE t (${COLUMNS})`);
  await crash(warehouse, ['t'], (_, path) => String(path).endsWith('LATEST'));
  rmSync(`${warehouse}/default.db/t/consumer`, { recursive: true });
  await lake.query('INSERT INTO t VALUES (9, 1, 0)');
  await lake.query("CALL sys.expire_snapshots(`table` => 'default.t', retain_max => 1, retain_min => 1)");
  await assert.rejects(run(hostOf(), warehouse, ['t']), /cannot tell whether the job's last commit reached table t/);
});

test('compaction under an older schema keeps the newer columns', async () => {
  const { lake, warehouse } = await openLake();
  await lake.query(`CREATE TABLE t ${KEYED} WITH ('num-sorted-run.compaction-trigger' = '2')`);
  let altered = false;
  const store = interceptedStore(async (_, path) => {
    if (altered || !String(path).endsWith('LATEST')) return;
    altered = true;
    await lake.query('ALTER TABLE t ADD extra INT');
    await lake.query("INSERT INTO t /*+ OPTIONS('write-only' = 'true') */ VALUES (2, 1, 2, 77)");
  });
  await run(hostOf(store), warehouse, ['t'], STEPS.slice(0, 1));
  assert.deepEqual(await recordedRows(lake, 'SELECT COUNT(*) FROM t$files'), ['[1]']);
  assert.deepEqual(await rowsOf(lake, 't'), ['[1,1,1,null]', '[2,1,2,77]']);
});
