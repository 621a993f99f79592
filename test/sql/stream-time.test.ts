// Watermarks, late rows and processing time.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Dice } from '../support/random-streams.ts';
import { compiled, Feed, Run } from '../support/streams.ts';

const at = (seconds) => BigInt(seconds * 1000) * 1_000_000n;
const timed = (options = {}) => new Feed('t TIMESTAMP(3), n INT', { watermark: ['t', 't'], ...options });
const sums = (windows, from = 't') =>
  `SELECT SECOND(window_end), SUM(n) FROM TABLE(${windows.replace('(', `(TABLE ${from}, DESCRIPTOR(t), `).replace(/\d+/g, "INTERVAL '$&' SECONDS")}) GROUP BY window_start, window_end`;

test('a window closes with the watermark, drops late rows and frees its state', async () => {
  const t = timed();
  const run = new Run(sums('TUMBLE(10)'), { t });
  t.insert([at(9.998), 1], [at(1), 2]);
  assert.deepEqual(await run.step(), []);
  t.insert([at(9.999), 4]);
  assert.deepEqual(await run.step(), ['+I [10,7]']);
  assert.equal(run.storedRows, 0);
  await run.crash();
  t.insert([at(3), 8], [at(12), 16], [null, 32]);
  assert.deepEqual(await run.step(), []);
  assert.deepEqual(await run.finish(), ['+I [20,16]']);
  assert.equal(run.storedRows, 0);
});

test('a late row still counts in those of its windows that are open', async () => {
  for (const [windows, expected] of [
    ['HOP(10, 20)', ['+I [10,1]', '+I [20,7]', '+I [30,2]']],
    ['CUMULATE(10, 30)', ['+I [10,1]', '+I [20,7]', '+I [30,7]']],
  ]) {
    for (const sql of [sums(windows), sums(windows).replace('SUM(', 'SUM(DISTINCT ')]) {
      const t = timed();
      t.insert([at(1), 1], [at(12), 2]);
      t.insert([at(2), 4]);
      assert.deepEqual(await new Run(sql, { t }).finish(), expected, sql);
    }
  }
});

test('rows that were committed together are never late, in however many batches they come', async () => {
  const t = timed();
  const run = new Run(sums('TUMBLE(10)'), { t });
  t.insert([at(25), 1]);
  t.commits[0].unfinished = true;
  await run.step();
  await run.crash();
  t.insert([at(2), 2]);
  assert.deepEqual(await run.step(), ['+I [10,2]']);
});

test('what is late in a log does not depend on the batches', async () => {
  const dice = new Dice(3);
  const rows = Array.from({ length: 30 }, (_, i) => [at(i + dice.below(12)), 2 ** i, dice.below(2)]);
  const all = rows.reduce((sum, [, n]) => sum + n, 0);
  for (const [options, sql] of [
    [{ partitions: ['p', 'q'] }, sums('TUMBLE(3)')],
    [{ partitions: ['p', 'q'] }, 'SELECT 0, n FROM t ORDER BY t'],
    [{ ordered: true }, sums('HOP(2, 4)')],
    [{ ordered: true }, sums('SESSION(2)')],
  ]) {
    const results = [];
    for (const size of [30, 7, 2]) {
      const t = timed(options);
      for (let i = 0; i < rows.length; i += size) t.insert(...rows.slice(i, i + size));
      const run = new Run(sql, { t }, { durable: false });
      results.push(await run.finish());
      assert.match(run.notices[0], /rows? of t came behind its watermark/);
    }
    assert.deepEqual(results, [results[0], results[0], results[0]], sql);
    assert.ok(
      results[0].reduce((seen, change) => seen | JSON.parse(change.slice(3))[1], 0) < all,
      'some rows are late',
    );
  }
});

test('a silent partition or source holds the watermark back until it is idle', async () => {
  const settings = { 'table.exec.source.idle-timeout': '5 s' };
  const union = `WITH u AS (SELECT * FROM t UNION ALL SELECT * FROM other) ${sums('TUMBLE(10)', 'u')}`;
  for (const [sql, t] of [
    [sums('TUMBLE(10)'), timed({ partitions: ['p', 'q'] })],
    [union, timed()],
  ]) {
    const run = new Run(sql, { t, other: timed() }, { settings });
    t.insert([at(1), 1], [at(11), 2]);
    assert.deepEqual(await run.step(), []);
    run.now += 4000;
    t.insert([at(12), 4]);
    assert.deepEqual(await run.step(), []);
    run.now += 1000;
    assert.deepEqual(await run.step(), ['+I [10,1]']);
  }
});

test('a row that a filter drops still moves the watermark', async () => {
  const t = timed();
  t.insert([at(1), 1], [at(11), 2]);
  assert.deepEqual(await new Run(sums('TUMBLE(10)').replace('GROUP', 'WHERE n = 1 GROUP'), { t }).step(), [
    '+I [10,1]',
  ]);
});

test('a late row joins a session that is open, and starts none that is over', async () => {
  const t = timed();
  const run = new Run(sums('SESSION(5)'), { t });
  t.insert([at(1), 1], [at(12), 2], [at(16), 4], [at(20), 8]);
  assert.deepEqual(await run.step(), ['+I [6,1]']);
  t.insert([at(2), 16], [at(9), 32]);
  assert.deepEqual(await run.finish(), ['+I [25,46]']);
});

test('a window takes back rows while it is open', async () => {
  const t = timed({ mode: 'changelog' });
  const run = new Run(sums('HOP(10, 20)'), { t });
  t.insert([at(1), 1], [at(2), 2], [at(11), 4]);
  t.change(['-D', at(1), 1], ['-D', at(11), 4]);
  assert.deepEqual(await run.finish(), ['+I [10,3]', '+I [20,2]']);
});

test('a window of processing time wakes the job when it ends', async () => {
  const t = new Feed('n INT', { computed: { t: 'PROCTIME()' } });
  const run = new Run(sums('TUMBLE(10)'), { t });
  run.now = 9980;
  t.insert([1], [2]);
  assert.deepEqual(await run.step(), []);
  const patience = AbortSignal.timeout(30_000);
  await run.reader.wait(patience);
  assert.equal(patience.aborted, false);
  run.now = 10_000;
  t.insert([4]);
  assert.deepEqual(await run.step(), ['+I [10,3]']);
  assert.deepEqual(await run.finish(), ['+I [20,4]']);
});

test('an hour that the clocks repeat gives each of its windows once', async () => {
  const t = new Feed('t TIMESTAMP_LTZ(3), n INT', { watermark: ['t', 't'] });
  const sql =
    "SELECT CAST(window_end AS STRING), SUM(n) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(t), INTERVAL '30' MINUTES)) GROUP BY window_start, window_end";
  const run = new Run(sql, { t }, { settings: { 'table.local-time-zone': 'Europe/London' } });
  for (const [i, time] of ['00:10', '00:40', '01:10', '01:40'].entries())
    t.insert([at(Date.parse(`2024-10-27T${time}Z`) / 1000), 2 ** i]);
  assert.deepEqual(await run.step(), ['+I ["2024-10-27 01:30:00.000",5]']);
});

test('OVER with a bounded range forgets what has left it', async () => {
  const t = timed();
  const run = new Run(
    "SELECT n, COUNT(*) OVER (PARTITION BY n ORDER BY t RANGE INTERVAL '5' SECONDS PRECEDING) FROM t",
    { t },
  );
  t.insert([at(1), 1], [at(6), 1]);
  assert.deepEqual(await run.step(), ['+I [1,1]', '+I [1,2]']);
  t.insert([at(20), 2]);
  t.insert([at(40), 3]);
  await run.step();
  assert.equal(run.storedRows, 2);
});

test("a temporal join's versions can be filtered only by their key", async () => {
  const columns = 't TIMESTAMP(3), n INT, rate INT';
  const keyed = new Feed(columns, { watermark: ['t', 't'], mode: 'changelog', primaryKey: ['n'] });
  const feeds = { t: timed(), keyed, rates: new Feed(columns, { watermark: ['t', 't'] }) };
  const ranked = 'SELECT *, ROW_NUMBER() OVER (PARTITION BY n ORDER BY t DESC) r FROM rates';
  for (const versions of ['SELECT * FROM keyed WHERE', `SELECT t, n, rate FROM (${ranked}) WHERE r = 1 AND`]) {
    const sql = (condition) =>
      `WITH v AS (${versions} ${condition}) SELECT rate FROM t JOIN v FOR SYSTEM_TIME AS OF t.t ON t.n = v.n WHERE rate < 9`;
    await compiled([{ sql: sql('n > 0') }], feeds);
    await assert.rejects(compiled([{ sql: sql('rate > 0') }], feeds), /cannot be filtered by 'rate'/);
  }
});

test('a temporal join sees each version of a deduplicated stream', async () => {
  const [t, rates] = [timed(), new Feed('t TIMESTAMP(3), n INT, rate INT', { watermark: ['t', 't'] })];
  const sql = `WITH v AS (SELECT t, n, rate FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY n ORDER BY t DESC) r FROM rates) WHERE r = 1)
    SELECT rate FROM t JOIN v FOR SYSTEM_TIME AS OF t.t ON t.n = v.n`;
  rates.insert([at(1), 1, 10], [at(5), 1, 50], [at(9), 1, 90]);
  t.insert([at(2), 1], [at(6), 1]);
  assert.deepEqual(await new Run(sql, { t, rates }).finish(), ['+I [10]', '+I [50]']);
});
