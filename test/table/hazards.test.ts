// Races in which Paimon's Java writers lose data or fail. Each test also shows that the race took place.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LocalStore } from '../../src/storage/local-store.ts';
import { openLake, recordedRows } from '../support/lake.ts';

const KEYED = 'k INT PRIMARY KEY NOT ENFORCED, v INT';
const VECTORS = "'deletion-vectors.enabled' = 'true'";
const COMPACT = "CALL sys.compact('default.t')";
const rowsOf = async (lake, sql = 'SELECT * FROM t') => (await recordedRows(lake, sql)).sort().join('');

/** Runs `rival` when `ours` is about to publish a snapshot. Tells how that attempt ended, and what `ours` wrote after it. */
async function race(t, setUp, ours, rival) {
  const { lake, warehouse } = await openLake();
  const other = (await openLake({ warehouse })).lake;
  await lake.query(setUp);
  const seen = { attempt: undefined, redone: [] };
  const { createIfAbsent } = LocalStore.prototype;
  const publish = t.mock.method(LocalStore.prototype, 'createIfAbsent', async function (...args) {
    publish.mock.restore();
    await other.query(rival);
    seen.attempt = await createIfAbsent.apply(this, args);
    for (const method of ['adopt', 'write']) {
      const original = this[method].bind(this);
      t.mock.method(this, method, (files) => {
        seen.redone.push(...files.map(({ path }) => path));
        return original(files);
      });
    }
    return seen.attempt;
  });
  await lake.query(ours);
  assert.equal(seen.attempt, 'taken');
  return {
    lake: (await openLake({ warehouse })).lake,
    redid: (pattern) => seen.redone.some((path) => pattern.test(path)),
  };
}

test('the later of two writes to a key wins, also after compaction', async (t) => {
  const setUp = `CREATE TABLE t (${KEYED}) WITH ('bucket' = '1')`;
  const { lake, redid } = await race(
    t,
    setUp,
    'INSERT INTO t VALUES (1, 3)',
    'INSERT INTO t VALUES (1, 1); INSERT INTO t VALUES (1, 2)',
  );
  assert.ok(redid(/\.parquet$/));
  assert.equal(await rowsOf(lake), '[1,3]');
  await lake.query(COMPACT);
  assert.equal(await rowsOf(lake), '[1,3]');
});

test('an UPDATE that is overtaken runs again', async (t) => {
  const setUp = `CREATE TABLE t (${KEYED}) WITH ('bucket' = '1'); INSERT INTO t VALUES (1, 1)`;
  const { lake } = await race(t, setUp, 'UPDATE t SET v = v * 10', 'UPDATE t SET v = v + 1');
  assert.equal(await rowsOf(lake), '[1,20]');
});

test('a new key that two writers place in different dynamic buckets ends up in one', async (t) => {
  const setUp = `CREATE TABLE t (${KEYED}) WITH ('bucket' = '-1', 'dynamic-bucket.target-row-num' = '1')`;
  const rival = 'INSERT INTO t VALUES (1, 1); INSERT INTO t VALUES (2, 1)';
  const { lake, redid } = await race(t, setUp, 'INSERT INTO t VALUES (2, 2)', rival);
  assert.ok(redid(/bucket-1\/.*\.parquet$/));
  assert.equal(await rowsOf(lake), '[1,1][2,2]');
});

for (const [kind, columns] of Object.entries({ 'an append': 'k INT, v INT', 'a key': KEYED })) {
  const setUp = `CREATE TABLE t (${columns}) WITH (${VECTORS}, 'compaction.min.file-num' = '2'); INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)`;
  test(`two deletes from one file of ${kind} table both hold`, async (t) => {
    const { lake, redid } = await race(t, setUp, 'DELETE FROM t WHERE k = 1', 'DELETE FROM t WHERE k = 2');
    assert.ok(redid(/\/index\//));
    assert.equal(await rowsOf(lake), '[3,3]');
  });

  test(`a compaction of ${kind} table brings back no row that is deleted meanwhile`, async (t) => {
    const marked = `${setUp}; DELETE FROM t WHERE k = 3; INSERT INTO t VALUES (4, 4)`;
    const { lake } = await race(t, marked, COMPACT, 'DELETE FROM t WHERE k = 1');
    assert.equal(await rowsOf(lake), '[2,2][4,4]');
  });

  test(`a compaction of ${kind} table that another overtakes fails nobody and doubles nothing`, async (t) => {
    const twoFiles = `CREATE TABLE t (${columns}) WITH ('compaction.min.file-num' = '2', 'write-only' = 'true');
      INSERT INTO t VALUES (1, 1), (3, 3); INSERT INTO t VALUES (2, 2)`;
    const { lake } = await race(t, twoFiles, COMPACT, COMPACT);
    assert.equal(await rowsOf(lake), '[1,1][2,2][3,3]');
    assert.equal(await rowsOf(lake, 'SELECT commit_kind FROM `t$snapshots`'), '["APPEND"]["APPEND"]["COMPACT"]');
  });
}

test('rows that wait in level 0 are reported, and show once they are compacted', async () => {
  const { lake } = await openLake();
  await lake.query(`CREATE TABLE t (${KEYED}) WITH (${VECTORS}, 'write-only' = 'true'); INSERT INTO t VALUES (1, 1)`);
  assert.equal(await rowsOf(lake), '');
  const { findings } = (await lake.doctor('t').next()).value;
  assert.match(findings[0].message, /reads will not show them until a compaction/);
  await lake.query(COMPACT);
  assert.equal(await rowsOf(lake), '[1,1]');
});

test('a table with postponed buckets, whose rows would be hidden, is refused', async () => {
  const { lake } = await openLake();
  const script = `CREATE TABLE t (${KEYED}) WITH ('bucket' = '-2'); INSERT INTO t VALUES (1, 1)`;
  await assert.rejects(lake.query(script), { kind: 'unsupported', message: /postponed bucketing/ });
});

test('as in Java, a late row revives a deleted key once a full compaction has dropped the deletion', async () => {
  const { lake } = await openLake();
  await lake.query(`CREATE TABLE t (${KEYED}) WITH ('bucket' = '1', 'sequence.field' = 'v');
    INSERT INTO t VALUES (1, 5), (2, 5); DELETE FROM t WHERE k = 1`);
  await lake.query('INSERT INTO t VALUES (1, 4)');
  assert.equal(await rowsOf(lake), '[2,5]');
  await lake.query(`${COMPACT}; INSERT INTO t VALUES (1, 4)`);
  assert.equal(await rowsOf(lake), '[1,4][2,5]');
});
