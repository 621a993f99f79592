// What the test of random streams cannot show: kinds, order, chance, expiry and large steps.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Dice } from '../support/random-streams.ts';
import { batchRows, Feed, Run, sinkOf } from '../support/streams.ts';

const changelog = (columns = 'a INT, b INT') => new Feed(columns, { mode: 'changelog' });

test('a group is inserted, updated and deleted, and is silent while its result stays', async () => {
  const t = changelog();
  const run = new Run('SELECT a, MAX(b) FROM t GROUP BY a', { t });
  for (const [change, expected] of [
    [['+I', 1, 5], ['+I [1,5]']],
    [['+I', 1, 3], []],
    [
      ['-D', 1, 5],
      ['-U [1,5]', '+U [1,3]'],
    ],
    [['-D', 1, 3], ['-D [1,3]']],
  ]) {
    t.change(change);
    assert.deepEqual(await run.step(), expected);
  }
});

test('upserts become a changelog one by one', async () => {
  const t = new Feed('a INT NOT NULL, b INT', { mode: 'upserts', primaryKey: ['a'] });
  const run = new Run('SELECT * FROM t', { t });
  t.change(['+U', 1, 1], ['-D', 9, null], ['+U', 1, 2], ['+U', 1, 2], ['+U', 2, 0], ['-D', 1, null]);
  assert.deepEqual(await run.step(), ['+I [1,1]', '-U [1,1]', '+U [1,2]', '+I [2,0]', '-D [1,2]']);
});

test('an old row that no new one follows deletes its key in the sink', async () => {
  const t = new Feed('a INT NOT NULL, b INT', { mode: 'changelog', primaryKey: ['a'] });
  const run = new Run('SELECT * FROM t', { t }, { into: sinkOf('a INT, b INT', ['a']) });
  t.change(['+I', 1, 1], ['-U', 1, 1], ['+U', 1, 2], ['-U', 1, 2], ['+U', 2, 2]);
  assert.deepEqual(await run.step(), ['+I [1,1]', '+U [1,2]', '-D [1,2]', '+U [2,2]']);
});

test('a retraction takes back the random values that its row got', async () => {
  for (const sql of [
    'SELECT a, UUID(), NOW() FROM t',
    'SELECT a FROM t WHERE RAND() < 0.5',
    'SELECT RAND_INTEGER(3) AS r, MAX(RAND()) FROM t GROUP BY RAND_INTEGER(3)',
    'SELECT a, n FROM t CROSS JOIN UNNEST(ARRAY[RAND(), RAND()]) AS u(n)',
  ]) {
    const t = changelog();
    const run = new Run(sql, { t });
    const rows = Array.from({ length: 40 }, (_, i) => [i % 10, 0]);
    t.insert(...rows);
    await run.step();
    assert.notEqual(run.rows.length, 0, sql);
    await run.crash();
    run.now += 5000;
    t.change(...rows.slice(0, 15).map((row) => ['-D', ...row]));
    t.change(...rows.slice(15).map((row) => ['-D', ...row]));
    await run.finish();
    assert.deepEqual(run.rows, [], sql);
  }
});

test('the current time is that of each step', async () => {
  const t = new Feed('a INT');
  const run = new Run('SELECT UNIX_TIMESTAMP() FROM t', { t });
  t.insert([1]);
  assert.deepEqual(await run.step(), ['+I [1000]']);
  run.now += 3000;
  t.insert([1]);
  assert.deepEqual(await run.step(), ['+I [1003]']);
});

test('a sum recovers from an infinity, a NaN and an overflow that are taken back', async () => {
  const t = changelog('d DOUBLE, n BIGINT');
  const run = new Run('SELECT CAST(SUM(d) AS STRING), CAST(SUM(n) AS STRING) FROM t', { t });
  t.insert([1.5, 2n ** 63n - 1n], [Number.POSITIVE_INFINITY, 2n], [Number.NaN, -(2n ** 63n)]);
  assert.deepEqual(await run.step(), ['+I ["NaN","1"]']);
  t.change(['-D', Number.NaN, -(2n ** 63n)]);
  assert.deepEqual((await run.step())[1], '+U ["Infinity","-9223372036854775807"]');
  t.change(['-D', Number.POSITIVE_INFINITY, 2n]);
  assert.deepEqual((await run.step())[1], '+U ["1.5","9223372036854775807"]');
});

test('aggregates that go by arrival keep it across steps and retractions', async () => {
  const sql = 'SELECT FIRST_VALUE(s), LAST_VALUE(s), LISTAGG(s), JSON_ARRAYAGG(s) FROM t';
  for (const t of [new Feed('s STRING'), changelog('s STRING')]) {
    const run = new Run(sql, { t });
    t.insert([null], ['c'], ['a']);
    await run.step();
    await run.crash();
    t.insert(['c'], ['b'], [null]);
    await run.step();
    assert.deepEqual(run.rows, [JSON.stringify(['c', 'b', 'c,a,c,b', '["c","a","c","b"]'])]);
    if (!t.options.mode) continue;
    t.change(['-D', 'c'], ['-D', 'b']);
    await run.step();
    assert.deepEqual(run.rows, [JSON.stringify(['a', 'c', 'a,c', '["a","c"]'])]);
  }
});

test('an aggregate without keys writes a row even for no rows, but shows none', async () => {
  const t = changelog();
  const sql = 'SELECT COUNT(*), SUM(b) FROM t WHERE b > 0';
  const into = sinkOf('n BIGINT, total INT', [], { accepts: 'changelog' });
  const [written, shown] = [new Run(sql, { t }, { into }), new Run(sql, { t })];
  t.insert([1, 0]);
  assert.deepEqual([await written.step(), await shown.step()], [['+I [0,null]'], []]);
  t.insert([1, 5]);
  t.change(['-D', 1, 5]);
  assert.deepEqual((await written.step()).slice(2), ['-U [1,5]', '+U [0,null]']);
  assert.deepEqual(await shown.step(), ['+I [1,5]', '-D [1,5]']);
  assert.deepEqual(await new Run('SELECT 1 FROM (SELECT SUM(b) FROM t)', { t }).step(), ['+I [1]']);
});

test('state that the TTL has passed is forgotten', async () => {
  const t = changelog();
  const run = new Run('SELECT a, COUNT(*) FROM t GROUP BY a', { t }, { settings: { 'table.exec.state.ttl': '1 min' } });
  t.insert([1, 0], [2, 0], [3, 0]);
  await run.step();
  run.now += 40_000;
  t.insert([1, 0]);
  await run.step();
  run.now += 40_000;
  t.change(['+I', 1, 0], ['+I', 2, 0], ['-D', 3, 0]);
  assert.deepEqual((await run.step()).sort(), ['+I [2,1]', '+U [1,3]', '-U [1,2]']);
});

test('a STATE_TTL hint keeps state past the TTL of the session', async () => {
  for (const ttl of ['1d', '0']) {
    const t = changelog();
    const sql = `SELECT /*+ STATE_TTL('t' = '${ttl}') */ a, COUNT(*) FROM t GROUP BY a`;
    const run = new Run(sql, { t }, { settings: { 'table.exec.state.ttl': '1 min' } });
    t.insert([1, 0]);
    await run.step();
    run.now += 80_000;
    t.insert([1, 0]);
    assert.deepEqual(await run.step(), ['-U [1,1]', '+U [1,2]']);
  }
});

test('Top-N of inserts keeps only its leaders, and rules out the rest of a large step early', async () => {
  const dice = new Dice(1);
  const t = new Feed('a INT, b INT, c INT');
  let serial = 0;
  const row = (keys) => [dice.below(keys) || null, dice.below(500) || null, serial++];
  for (const keys of [50, 9000]) t.insert(...Array.from({ length: 25_000 }, () => row(keys)));
  for (const [rank, order, limit] of [
    ['ROW_NUMBER', 'b DESC, c', 3],
    ['ROW_NUMBER', 'b, c', 1],
    ['RANK', 'b DESC NULLS FIRST', 2],
  ]) {
    const sql = `SELECT * FROM (SELECT *, ${rank}() OVER (PARTITION BY a ORDER BY ${order}) AS n FROM t) WHERE n <= ${limit}`;
    const run = new Run(sql, { t });
    await run.step();
    assert.deepEqual(run.rows, await batchRows(sql, { t }), sql);
    assert.ok(run.storedRows < 25_000, sql);
  }
});

test('rows are deduplicated in their order of arrival', async () => {
  const t = new Feed('a INT, b INT', { computed: { now: 'PROCTIME()' } });
  t.insert(...Array.from({ length: 25_000 }, (_, i) => [i % 2, i]));
  t.insert([0, -1], [2, -2]);
  const kept = (order) =>
    new Run(`SELECT a, b FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY a ORDER BY ${order}) n FROM t) WHERE n = 1`, {
      t,
    }).step();
  assert.deepEqual(await kept('now'), ['+I [0,0]', '+I [1,1]', '+I [2,-2]']);
  assert.deepEqual(await kept('now DESC'), ['+I [0,24998]', '+I [1,24999]', '-U [0,24998]', '+U [0,-1]', '+I [2,-2]']);
});

test('a tall expression and a bound beyond an UNNEST are planned', async () => {
  const t = new Feed('a INT');
  t.insert([1], [2]);
  const sql = `SELECT ${Array(30).fill('x').join(' + ')} FROM (SELECT a, ROW_NUMBER() OVER (ORDER BY a DESC) n FROM t)
    CROSS JOIN UNNEST(ARRAY[a]) u(x) WHERE n = 1`;
  assert.deepEqual(await new Run(sql, { t }).finish(), ['+I [60]']);
});

test('VALUES are given once, also across a restart', async () => {
  const t = new Feed('a INT');
  const run = new Run('SELECT a FROM t UNION ALL VALUES (7), (8)', { t });
  assert.deepEqual(await run.step(), ['+I [7]', '+I [8]']);
  await run.crash();
  t.insert([1]);
  assert.deepEqual(await run.finish(), ['+I [1]']);
});

test('Top-N of a changelog finds the next leaders of large partitions, however many go or tie', async () => {
  const t = changelog('id INT, a INT, b INT');
  const sql = `SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY a ORDER BY b DESC, id) AS n FROM t) WHERE n <= 3`;
  const run = new Run(sql, { t });
  const score = (id) => [id, 7, id % 50 === 2 ? null : id % 1000][id % 3];
  const rows = Array.from({ length: 21_000 }, (_, id) => [id, id % 3, score(id)]);
  t.insert(...rows);
  await run.step();
  for (const gone of [rows.splice(-5), rows.splice(-200), rows.splice(0, 4)]) {
    t.change(...gone.map((row) => ['-D', ...row]));
    await run.step();
    assert.deepEqual(run.rows, await batchRows(sql, { t }));
  }
});
