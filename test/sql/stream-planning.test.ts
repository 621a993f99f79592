// What is decided before a stream runs: its modes, what it asks of sources, its fingerprint, and what is refused.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compiled, Feed, Run, sinkOf } from '../support/streams.ts';

const newFeeds = () => ({
  log: new Feed('a INT, b INT, t TIMESTAMP(3)', { watermark: ['t', 't'], computed: { now: 'PROCTIME()' } }),
  latest: new Feed('a INT NOT NULL, b INT', { mode: 'upserts', primaryKey: ['a'] }),
});
const plan = async (sql, into, settings) => (await compiled([{ sql, into }], newFeeds(), settings)).explain()[0];
const byA = sinkOf('a INT, b BIGINT', ['a']);

test('upserts are remembered only where old rows are needed', async () => {
  for (const sql of [
    'SELECT a, b + 1 FROM latest',
    'SELECT * FROM latest WHERE a > 1',
    'SELECT a, RAND_INTEGER(9) FROM latest',
  ])
    assert.doesNotMatch(await plan(sql, byA), /Normalise|Remember|latest row/, sql);
  assert.match(await plan('SELECT * FROM latest WHERE b > 1', byA), /Normalise/);
  assert.match(await plan('SELECT * FROM latest'), /Normalise/);
  assert.match(
    await plan('SELECT * FROM latest', sinkOf('a INT, b INT', ['a'], { accepts: 'upserts', wholeDeletes: true })),
    /Normalise/,
  );
});

test("rows are materialised only if they may share a sink's key", async () => {
  const keeps = async (sql, into = byA, settings) => /Keep the latest row/.test(await plan(sql, into, settings));
  assert.equal(await keeps('SELECT a, COUNT(*) FROM log GROUP BY a'), false);
  assert.equal(
    await keeps('SELECT a, COUNT(*) FROM log GROUP BY a', sinkOf('a BIGINT NOT NULL, b BIGINT', ['a'])),
    false,
  );
  assert.equal(await keeps('SELECT b, a FROM log'), false);
  assert.equal(await keeps('SELECT b, a FROM latest'), true);
  assert.equal(
    await keeps('SELECT b, a FROM latest', sinkOf('a INT, b INT', ['a'], { accepts: 'changelog', merges: true })),
    false,
  );
  assert.equal(await keeps('SELECT b, a FROM latest', byA, { 'table.exec.sink.upsert-materialize': 'NONE' }), false);
});

test("when the row that holds a sink's key goes, the one before it returns", async () => {
  const feeds = newFeeds();
  const run = new Run('SELECT b, a FROM latest', feeds, { into: byA });
  feeds.latest.change(['+I', 1, 7], ['+I', 2, 7]);
  assert.deepEqual(await run.step(), ['+I [7,2]']);
  feeds.latest.change(['+U', 2, 8]);
  assert.deepEqual((await run.step()).sort(), ['+I [8,2]', '+U [7,1]']);
  feeds.latest.change(['-D', 1, null]);
  assert.deepEqual(await run.finish(), ['-D [7,1]']);
});

test('a sink that merges gets every row, and a deletion only for a key that gets none', async () => {
  const feeds = newFeeds();
  const into = sinkOf('a INT, b INT, c INT', ['a'], { accepts: 'upserts', merges: true });
  const sql =
    'SELECT a, b, CAST(NULL AS INT) FROM latest UNION ALL SELECT a, CAST(NULL AS INT), MAX(b) FROM log GROUP BY a';
  const run = new Run(sql, feeds, { into });
  feeds.latest.change(['+I', 1, 2]);
  feeds.log.insert([1, 3, 0n]);
  assert.deepEqual((await run.step()).sort(), ['+I [1,2,null]', '+I [1,null,3]']);
  feeds.log.insert([1, 4, 0n]);
  assert.deepEqual(await run.finish(), ['+I [1,null,4]']);
});

test('EXPLAIN shows each operator with its mode', async () => {
  assert.equal(
    await plan('SELECT b, COUNT(*) AS n FROM latest WHERE b > 1 GROUP BY b'),
    [
      'Project [b, COUNT AS n] (changelog)',
      '+- Aggregate [COUNT()] by [b] (changelog)',
      '   +- Project [b] (changelog)',
      '      +- Project [b]',
      '         +- Filter (b > 1)',
      '            +- Normalise upserts by [a] (changelog)',
      '               +- Scan latest [a, b] (upserts)',
    ].join('\n'),
  );
});

test('scans of one table share a reader, which is asked for what any of them needs', async () => {
  const feeds = { log: new Feed('a INT, b INT, c INT') };
  const run = new Run('SELECT a FROM log WHERE a = 1 UNION ALL SELECT b FROM log WHERE b = 2', feeds);
  feeds.log.insert([1, 0, 0], [0, 2, 0], [0, 0, 0]);
  assert.deepEqual(await run.finish(), ['+I [1]', '+I [2]']);
  assert.deepEqual(
    feeds.log.requests.map(({ columns, filter }) => [columns, filter.kind]),
    [[[0, 1], 'or']],
  );
});

test('the fingerprint follows the meaning, not the spelling', async () => {
  const print = async (sql, settings) => (await compiled([{ sql }], newFeeds(), settings)).fingerprint;
  const sql = 'SELECT a, SUM(b) FROM log WHERE b > 1 AND now IS NOT NULL GROUP BY a';
  assert.equal(
    await print('select x.a as k, sum(`b`) /* total */\nfrom log x where (b > 1) and now is not null group by x.a'),
    await print(sql),
  );
  const edits = [
    ['> 1', '> 2'],
    ['> 1', '>= 1'],
    ['SUM(b', 'SUM(DISTINCT b'],
    ['SUM(b', 'SUM(a'],
    ['SUM', 'MAX'],
    ['BY a', 'BY a, b'],
    ['BY a', 'BY ROLLUP (a)'],
  ];
  const orders = ['b', 'b DESC', 'b NULLS LAST', 'a'].map((order) => `SELECT a, b FROM log ORDER BY ${order} LIMIT 2`);
  const prints = await Promise.all(
    [sql, ...edits.map(([from, to]) => sql.replace(from, to)), ...orders].map((each) => print(each)),
  );
  assert.equal(new Set(prints).size, prints.length);
  const zone = { 'table.local-time-zone': 'Asia/Tokyo' };
  assert.notEqual(await print(sql, zone), await print(sql));
  assert.equal(await print(orders[0], zone), await print(orders[0]));
});

test('what cannot run as a stream is refused with the reason', async () => {
  for (const [sql, reason, into] of [
    ['SELECT a FROM log ORDER BY a', /ORDER BY needs a LIMIT/],
    ['SELECT a FROM log OFFSET 1 ROWS', /OFFSET needs a LIMIT/],
    ['SELECT ROW_NUMBER() OVER (ORDER BY a) FROM log', /ROW_NUMBER needs a bound/],
    ['SELECT SUM(a) OVER (ORDER BY b) FROM log', /OVER needs a time attribute, and 'b' is none/],
    ['SELECT SUM(a) OVER () FROM log', /ORDER BY the same time attribute/],
    ['SELECT LEAD(a) OVER (ORDER BY t) FROM log', /LEAD in a stream/],
    ['SELECT SUM(a) OVER (ORDER BY t ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM log', /FOLLOWING in a stream/],
    ["SELECT COUNT(*) FROM log JOIN latest ON log.a = latest.a GROUP BY TUMBLE(t, INTERVAL '1' HOUR)", /'t' is none/],
    [
      'SELECT a, COUNT(*) FROM log GROUP BY a',
      /takes only inserts.*because of Aggregate/,
      sinkOf('a INT, b BIGINT', [], { accepts: 'inserts' }),
    ],
    ['SELECT * FROM latest x JOIN log FOR SYSTEM_TIME AS OF x.b y ON x.a = y.a', /needs the left side's PROCTIME/],
    ['SELECT * FROM log x JOIN latest FOR SYSTEM_TIME AS OF x.t y ON x.a = y.a', /WATERMARK on its right/],
  ]) {
    await assert.rejects(plan(sql, into), reason, sql);
  }
});
