import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { batchRows, compiled, Feed, Run } from '../support/streams.ts';

const SEEDS = Number(process.env.LOCHAN_SEEDS ?? 1);

const at = (seconds) => BigInt(seconds) * 1_000_000_000n;
const timed = (options = {}) =>
  new Feed('k INT, v INT, ts TIMESTAMP(3)', { watermark: ['ts', "ts - INTERVAL '3' SECOND"], ...options });
const storedRows = (run) =>
  Object.values(run.position.state)
    .flatMap(({ runs }) => runs)
    .reduce((sum, { rows }) => sum + rows, 0);

const windowed = (table) =>
  `(SELECT * FROM TABLE(TUMBLE(TABLE ${table}, DESCRIPTOR(ts), INTERVAL '4' SECOND))) ${table}`;
const SAME_WINDOW = 'l.window_start = r.window_start AND l.window_end = r.window_end AND l.k = r.k';
const CLOSE = "l.k = r.k AND r.ts BETWEEN l.ts - INTERVAL '1' SECOND AND l.ts + INTERVAL '4' SECOND";

const QUERIES = [
  ...['', 'LEFT', 'FULL'].map((type) => [
    'IntervalJoin',
    `SELECT l.k, l.v, r.k, r.v FROM l ${type} JOIN r ON ${CLOSE}`,
  ]),
  [
    'IntervalJoin',
    "SELECT l.v, r.v FROM l RIGHT JOIN r ON l.ts > r.ts + INTERVAL '1' SECOND AND l.ts - INTERVAL '5' SECOND <= r.ts AND l.v < r.v",
  ],
  ['IntervalJoin', `SELECT COUNT(*), SUM(r.v) FROM l, r WHERE ${CLOSE} GROUP BY TUMBLE(l.ts, INTERVAL '2' SECOND)`],
  ...['', 'FULL'].map((type) => [
    'WindowJoin',
    `SELECT l.v, r.v FROM ${windowed('l')} ${type} JOIN ${windowed('r')} ON ${SAME_WINDOW}`,
  ]),
  [
    'WindowJoin',
    `SELECT v FROM ${windowed('l')} WHERE NOT EXISTS (SELECT 1 FROM ${windowed('r')} WHERE ${SAME_WINDOW})`,
  ],
];

for (const [index, [operator, sql]] of QUERIES.entries()) {
  test(`gives the batch's rows as inserts, and frees its state: ${sql}`, async () => {
    const rows = fc.array(fc.tuple(fc.option(fc.nat(1), { freq: 8 }), fc.nat(3), fc.nat(2)), {
      minLength: 1,
      maxLength: 4,
    });
    const rounds = fc.array(fc.tuple(fc.option(rows), fc.option(rows), fc.nat(4)), { minLength: 6, maxLength: 6 });
    const property = fc.asyncProperty(rounds, async (rounds) => {
      const feeds = { l: timed(), r: timed() };
      const stream = await compiled([{ sql }], feeds);
      assert.match(stream.explain()[0], new RegExp(operator));
      assert.equal(stream.outputs[0].mode, 'inserts');
      const run = new Run(sql, feeds);
      for (const [i, [l, r, crash]] of rounds.entries()) {
        for (const [feed, some] of [
          [feeds.l, l],
          [feeds.r, r],
        ]) {
          if (some) feed.insert(...some.map(([k, v, lag]) => [k, v, at(10 + 2 * i - lag)]));
        }
        if (crash === 0) await run.step({ lost: true });
        await run.step();
      }
      feeds.l.insert([5, 0, at(100)]);
      feeds.r.insert([6, 0, at(100)]);
      await run.step();
      assert.ok(storedRows(run) <= 4, 'only the last rows are kept');
      await run.finish();
      assert.deepEqual(run.rows, await batchRows(sql, feeds));
    });
    await fc.assert(property, { seed: index + 1, numRuns: SEEDS, endOnFailure: true });
  });
}

test('an outer row is padded once the watermark has passed its last possible match', async () => {
  const feeds = { l: timed(), r: timed() };
  const run = new Run(`SELECT l.v, r.v FROM l LEFT JOIN r ON ${CLOSE}`, feeds);
  const advance = (seconds) => {
    feeds.l.insert([null, seconds, at(seconds)]);
    feeds.r.insert([9, 0, at(seconds)]);
    return run.step();
  };
  feeds.l.insert([1, 1, at(10)]);
  assert.deepEqual(await run.step(), []);
  assert.deepEqual(await advance(17), ['+I [17,null]']);
  assert.deepEqual((await advance(18)).sort(), ['+I [1,null]', '+I [18,null]']);
  await run.crash();
});

test('an interval of processing time ends by the clock', async () => {
  const clocked = () => new Feed('k INT, v INT', { computed: { seen: 'PROCTIME()' } });
  const feeds = { l: clocked(), r: clocked() };
  const on = "l.k = r.k AND r.seen BETWEEN l.seen AND l.seen + INTERVAL '5' SECOND";
  const run = new Run(`SELECT l.v, r.v FROM l LEFT JOIN r ON ${on}`, feeds);
  feeds.l.insert([1, 1], [2, 2]);
  assert.deepEqual(await run.step(), []);
  run.now += 4000;
  feeds.r.insert([1, 10]);
  assert.deepEqual(await run.step(), ['+I [1,10]']);
  run.now += 2000;
  assert.deepEqual(await run.step(), ['+I [2,null]']);
  await run.crash();
});

const AS_OF = 'SELECT l.v, r.v FROM l LEFT JOIN r FOR SYSTEM_TIME AS OF l.ts ON l.k = r.k AND r.v <> 13';

for (const mode of ['upserts', 'changelog']) {
  test(`a temporal join takes the version of each row's time, from ${mode}`, async () => {
    const feeds = { l: timed(), r: timed({ mode, primaryKey: ['k'] }) };
    const run = new Run(AS_OF, feeds);
    const update = (before, after) => [...(mode === 'changelog' ? [['-U', ...before]] : []), ['+U', ...after]];
    const versions = [
      [1, 11, at(10)],
      [1, 12, at(20)],
      [1, 13, at(30)],
      [1, 14, at(40)],
    ];
    feeds.l.insert([1, 5, at(5)], [1, 10, at(10)], [1, 25, at(25)], [2, 26, at(26)], [1, 35, at(35)]);
    assert.deepEqual(await run.step(), []);
    feeds.r.change(['+I', ...versions[0]], ...update(versions[0], versions[1]));
    assert.deepEqual(await run.step(), ['+I [5,null]', '+I [10,11]']);
    await run.crash();
    feeds.r.change(...update(versions[1], versions[2]), ...update(versions[2], versions[3]));
    feeds.l.insert([1, 45, at(45)]);
    assert.deepEqual(await run.step(), ['+I [25,12]', '+I [26,null]', '+I [35,null]']);
    assert.deepEqual(await run.finish(), ['+I [45,14]']);
  });
}

test('a deletion ends a version, and a temporal join needs the key', async () => {
  const feeds = { l: timed(), r: timed({ mode: 'upserts', primaryKey: ['k'] }) };
  const run = new Run(AS_OF, feeds);
  feeds.r.change(['+I', 1, 11, at(10)], ['-D', 1, 11, at(20)]);
  feeds.l.insert([1, 15, at(15)], [1, 20, at(20)]);
  assert.deepEqual(await run.finish(), ['+I [15,11]', '+I [20,null]']);
  await assert.rejects(compiled([{ sql: AS_OF.replace('l.k = r.k', 'l.k = r.v') }], feeds), /primary key/);
});
