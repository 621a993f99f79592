import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { batchRows, compiled, Feed, Run } from '../support/streams.ts';

const SEEDS = Number(process.env.LOCHAN_SEEDS ?? 1);

const QUERIES = [
  ...['', 'LEFT', 'RIGHT', 'FULL'].flatMap((type) => [
    `SELECT * FROM l ${type} JOIN r ON l.k = r.k`,
    `SELECT * FROM l ${type} JOIN r ON l.k + 1 = r.k AND l.v <= r.v AND l.v > 0 AND r.v < 3`,
  ]),
  'SELECT * FROM l FULL JOIN r ON l.k IS NOT DISTINCT FROM r.k AND l.k = r.v',
  'SELECT * FROM l LEFT JOIN r ON l.v < r.v',
  'SELECT 1 FROM l, r',
  'SELECT * FROM l a LEFT JOIN l b ON a.v = b.k FULL JOIN r ON CAST(b.v AS DOUBLE) = r.k',
  'SELECT * FROM l WHERE k IN (SELECT k FROM r)',
  'SELECT * FROM l WHERE k NOT IN (SELECT k FROM r WHERE r.v = l.v)',
  'SELECT * FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND r.v > l.v)',
  'SELECT k, v IN (SELECT v FROM r WHERE k = 1), v > ALL (SELECT r.v - l.k FROM r WHERE r.k = l.k) FROM l',
  'SELECT * FROM l WHERE (k, v) NOT IN (SELECT k, v FROM r) OR EXISTS (SELECT 1 FROM r WHERE v = 3)',
  'SELECT * FROM l WHERE v >= (SELECT MAX(v) FROM r)',
  'SELECT k, (SELECT COUNT(*) + 1 FROM r WHERE r.k = l.k), (SELECT SUM(r.v * l.v) FROM r WHERE r.k < l.k) FROM l',
  'SELECT k, EXISTS (SELECT MIN(v) FROM r WHERE r.k = l.k HAVING COUNT(*) <> 1) FROM l',
  'SELECT k, (SELECT v FROM r WHERE r.k = l.k ORDER BY v DESC LIMIT 1) FROM l',
  'SELECT * FROM l WHERE v IN (SELECT COUNT(*) FROM r WHERE r.k = l.k GROUP BY r.v)',
  'SELECT * FROM l WHERE EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND NOT EXISTS (SELECT 1 FROM r s WHERE s.k = r.v AND s.v = l.v))',
  'SELECT * FROM l LEFT JOIN LATERAL (SELECT r.v + l.v AS s FROM r WHERE r.k = l.k) x ON TRUE',
  'SELECT * FROM l, LATERAL (SELECT r.v FROM r WHERE r.k >= l.k ORDER BY r.v LIMIT 2) x',
  'SELECT * FROM l LEFT JOIN r ON l.k = r.k AND r.v IN (SELECT v FROM l)',
  'SELECT k, SUM(v + (SELECT COUNT(*) FROM r)) FROM l GROUP BY k HAVING k IN (SELECT v FROM r)',
  'SELECT k FROM l INTERSECT SELECT k FROM r',
  'SELECT k FROM l INTERSECT ALL SELECT v FROM r',
  'SELECT k, v FROM l EXCEPT SELECT k, v FROM r',
  'SELECT k FROM l EXCEPT ALL SELECT k FROM r EXCEPT ALL SELECT v FROM r WHERE k = 0',
];

const small = fc.option(fc.nat(3), { freq: 7 });
/** A number takes back one of the table's rows. */
const edits = fc.array(fc.oneof({ arbitrary: fc.tuple(small, small), weight: 2 }, { arbitrary: fc.nat(), weight: 1 }), {
  minLength: 1,
  maxLength: 6,
});
const round = fc.record({ l: fc.option(edits), r: fc.option(edits), crash: fc.integer({ min: 0, max: 4 }) });

function edit(feed, some) {
  const held = feed.contents.rows;
  const changes = some.flatMap((each) => {
    if (Array.isArray(each)) return [['+I', ...each]];
    return feed.options.mode === 'inserts' ? [] : held.splice(each % held.length, 1).map((row) => ['-D', ...row]);
  });
  if (changes.length > 0) feed.change(...changes);
}

for (const [index, sql] of QUERIES.entries()) {
  test(`through changes and crashes, equals the batch: ${sql}`, async () => {
    const mode = fc.constantFrom('changelog', 'changelog', 'inserts');
    const rounds = fc.array(round, { minLength: 5, maxLength: 5 });
    const property = fc.asyncProperty(mode, mode, rounds, async (left, right, rounds) => {
      const feeds = { l: new Feed('k INT, v INT', { mode: left }), r: new Feed('k BIGINT, v INT', { mode: right }) };
      const run = new Run(sql, feeds);
      for (const { l, r, crash } of rounds) {
        edit(feeds.l, l ?? []);
        edit(
          feeds.r,
          r?.map((each) => (Array.isArray(each) ? [each[0] === null ? null : BigInt(each[0]), each[1]] : each)) ?? [],
        );
        if (crash === 0) await run.step({ lost: true });
        await run.step();
        if (feeds.l.commits.length > 0) assert.deepEqual(run.rows, await batchRows(sql, feeds));
      }
      await run.crash();
    });
    await fc.assert(property, { seed: index + 1, numRuns: SEEDS, endOnFailure: true });
  });
}

const pair = (mode = 'changelog') => ({ l: new Feed('k INT, v INT', { mode }), r: new Feed('k INT, v INT', { mode }) });

test('joins and intersections of inserts give only inserts, each copy by itself', async () => {
  for (const sql of [
    'SELECT l.k FROM l JOIN r ON l.k = r.k',
    'SELECT k FROM l WHERE k IN (SELECT k FROM r)',
    'SELECT k FROM l INTERSECT ALL SELECT k FROM r',
  ]) {
    const feeds = pair('inserts');
    assert.equal((await compiled([{ sql }], feeds)).outputs[0].mode, 'inserts');
    const run = new Run(sql, feeds);
    for (let i = 0; i < 5; i++) feeds.l.insert([1, 1]);
    await run.step();
    feeds.r.insert(...new Array(5).fill([1, 1]));
    await run.finish();
    assert.deepEqual(run.rows, await batchRows(sql, feeds));
  }
});

test('a row that replaces a match leaves no padded row in between', async () => {
  const feeds = pair();
  const run = new Run('SELECT l.v, r.v FROM l LEFT JOIN r ON l.k = r.k', feeds);
  feeds.l.insert([1, 10]);
  feeds.r.insert([1, 20]);
  assert.deepEqual(await run.step(), ['+I [10,20]']);
  feeds.r.change(['-U', 1, 20], ['+U', 1, 21]);
  assert.deepEqual(
    (await run.finish()).map((change) => change[0] + change.slice(2)),
    ['- [10,20]', '+ [10,21]'],
  );
});

test('a bulk of updates to a column that the query ignores gives no changes', async () => {
  const feeds = pair();
  const run = new Run('SELECT l.k FROM l JOIN r ON l.k = r.k', feeds);
  const keys = Array.from({ length: 20_000 }, (_, k) => k);
  feeds.l.insert(...keys.map((k) => [k, 0]));
  feeds.r.insert([7, 0]);
  assert.deepEqual(await run.step(), ['+I [7]']);
  feeds.l.change(...keys.map((k) => ['-U', k, 0]), ...keys.map((k) => ['+U', k, 1]));
  assert.deepEqual(await run.finish(), []);
});

test('a subquery that is a value must not have two rows', async () => {
  const feeds = pair();
  const run = new Run('SELECT (SELECT v FROM r WHERE r.k = l.k) FROM l', feeds);
  feeds.l.insert([1, 1]);
  feeds.r.insert([1, 5], [2, 6], [2, 7]);
  assert.deepEqual(await run.step(), ['+I [5]']);
  feeds.r.insert([1, 8]);
  await assert.rejects(run.finish(), /more than one row/);
});

test('NaN matches nothing', async () => {
  const feeds = { l: new Feed('x DOUBLE'), r: new Feed('x DOUBLE') };
  const run = new Run('SELECT * FROM l LEFT JOIN r ON l.x = r.x', feeds);
  for (const feed of Object.values(feeds)) feed.insert([Number.NaN], [1.5]);
  await run.finish();
  assert.deepEqual(run.rows, ['["NaN",null]', '[1.5,1.5]']);
});

test('under a TTL a forgotten match leaves no trace of a row that is deleted later', async () => {
  const feeds = pair();
  const run = new Run('SELECT l.v, r.v FROM l LEFT JOIN r ON l.k = r.k', feeds, {
    settings: { 'table.exec.state.ttl': '10 s' },
  });
  feeds.r.insert([1, 20]);
  await run.step();
  run.now += 6000;
  feeds.l.insert([1, 10], [1, 11]);
  await run.step();
  run.now += 6000;
  feeds.l.change(['-D', 1, 10]);
  run.result.apply = () => {};
  await run.step();
  feeds.r.insert([1, 21]);
  assert.deepEqual(await run.finish(), ['+I [11,21]']);
});

test('what cannot be kept up to date is refused by name', async () => {
  const refusals = {
    'SELECT * FROM l JOIN r ON l.k = r.k AND l.v < r.v * RAND()': /RAND/,
    'SELECT * FROM l WHERE v IN (SELECT v FROM r WHERE r.k = l.k UNION SELECT k FROM r)': /within UNION/,
    'SELECT * FROM l LEFT JOIN r ON EXISTS (SELECT 1 FROM r s WHERE s.k = l.k AND s.v = r.v)': /both sides/,
  };
  for (const [sql, message] of Object.entries(refusals)) {
    await assert.rejects(compiled([{ sql }], pair()), { kind: 'unsupported', message });
  }
});
