// Queries that Flink's batch mode cannot run, so that no recorded script has them; errors; and the limits.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertScript, openLake, recordedRows } from '../support/lake.ts';

const { lake } = await openLake();
await lake.query(`
  CREATE TABLE t (a INT, s STRING, ts TIMESTAMP(3)) PARTITIONED BY (s);
  INSERT INTO t VALUES (1, 'x', TIMESTAMP '2024-01-01 10:00:00'), (2, 'x', TIMESTAMP '2024-01-01 10:10:00'),
    (3, 'x', TIMESTAMP '2024-01-01 10:20:00.001'), (4, 'y', TIMESTAMP '2024-01-01 10:15:00')`);

const repeated = (count, item, separator = ', ') => Array.from({ length: count }, (_, i) => item(i)).join(separator);
const nested = (count, wrap, core) => Array.from({ length: count }).reduce(wrap, core);

test('a lookup join on processing time is an ordinary join; event time and its windows need a stream', async () => {
  await lake.query(`
    CREATE TABLE arrivals (a INT, arrived AS PROCTIME());
    INSERT INTO arrivals VALUES (4), (5);
    CREATE TEMPORARY VIEW stamped AS SELECT a, PROCTIME() AS arrived FROM arrivals`);
  for (const source of ['arrivals', 'stamped', '(SELECT a, arrived FROM arrivals WHERE a > 0)']) {
    const join = `SELECT o.a, s FROM ${source} AS o LEFT JOIN t FOR SYSTEM_TIME AS OF o.arrived ON o.a = t.a ORDER BY 1`;
    assert.deepEqual(await recordedRows(lake, join), ['[4,"y"]', '[5,null]'], source);
  }
  await assert.rejects(lake.query('SELECT * FROM t AS o JOIN t FOR SYSTEM_TIME AS OF o.ts ON o.a = t.a'), /event time/);
  await assert.rejects(
    lake.query("SELECT * FROM TABLE(TUMBLE(TABLE arrivals, DESCRIPTOR(arrived), INTERVAL '1' HOUR))"),
    /processing time/,
  );
});

test('sessions, ordinality, frames and subqueries in any place', () =>
  assertScript(
    lake,
    `SELECT s, window_start, window_end, COUNT(*) FROM TABLE(SESSION(TABLE t PARTITION BY s, DESCRIPTOR(ts), INTERVAL '10' MINUTE))
     GROUP BY s, window_start, window_end;
     --: STRING, TIMESTAMP(3), TIMESTAMP(3), BIGINT
     --> ["x","2024-01-01 10:00:00","2024-01-01 10:20:00",2]
     --> ["x","2024-01-01 10:20:00.001","2024-01-01 10:30:00.001",1]
     --> ["y","2024-01-01 10:15:00","2024-01-01 10:25:00",1]
     SELECT SESSION_END(ts, INTERVAL '10' MINUTE), SUM(a) FROM t GROUP BY SESSION(ts, INTERVAL '10' MINUTE);
     --: TIMESTAMP(3), INT
     --> ["2024-01-01 10:30:00.001",10]
     SELECT a, e, n FROM t LEFT JOIN UNNEST(CASE WHEN a = 1 THEN ARRAY['p', 'q'] END) WITH ORDINALITY AS u (e, n) ON TRUE WHERE a < 3;
     --: INT, STRING, INT
     --> [1,"p",1]
     --> [1,"q",2]
     --> [2,null,null]
     SELECT a, e FROM t LEFT JOIN UNNEST(ARRAY[1, 2]) AS u (e) ON e > a WHERE a < 3;
     --: INT, INT
     --> [1,2]
     --> [2,null]
     SELECT (1, 2) IN (VALUES (1, NULL)), (1, 2) IN (VALUES (0, NULL)), (1, 2) IN (VALUES (1, 2), (1, NULL));
     --: BOOLEAN, BOOLEAN, BOOLEAN
     --> [null,false,true]
     SELECT ARRAY_CONTAINS(ARRAY[a, 9], (SELECT MAX(a) FROM t)), ARRAY_REMOVE(ARRAY[a, 4], (SELECT MAX(a) FROM t)) FROM t WHERE a = 1;
     --: BOOLEAN, ARRAY<INT>
     --> [false,[1]]
     SELECT a, (SELECT COUNT(*) FILTER (WHERE o.a = 1) FROM t) FROM t o WHERE a < 3;
     --: INT, BIGINT
     --> [1,4]
     --> [2,0]
     SELECT a, top FROM t o, LATERAL (SELECT MAX(a) AS top FROM t WHERE a > o.a) WHERE a > 2;
     --: INT, INT
     --> [3,4]
     --> [4,null]
     SELECT a, SUM(a) OVER (w ROWS 1 PRECEDING), COUNT(*) OVER (ORDER BY ts RANGE INTERVAL '5' MINUTE PRECEDING)
     FROM t WINDOW w AS (ORDER BY a);
     --: INT, INT, BIGINT
     --> [1,1,1]
     --> [2,3,1]
     --> [3,5,1]
     --> [4,7,2]
     SELECT SUM(n), MIN(m) FROM (
       SELECT ROW_NUMBER() OVER (ORDER BY RAND()) AS n, COUNT(*) OVER (ORDER BY (SELECT 1) RANGE 1 PRECEDING) AS m FROM t);
     --: BIGINT, BIGINT
     --> [10,4]`,
  ));

test('errors name the place and the nearest name', async () => {
  await lake.query(
    'CREATE TABLE gone (a INT); CREATE TEMPORARY VIEW stale AS SELECT a FROM gone; ALTER TABLE gone RENAME a TO b',
  );
  for (const [sql, line, column, message] of [
    ['SELECT a,\n  tss FROM t', 2, 3, /no column 'tss' in 't'; did you mean 'ts'/],
    ['SELECT a FROM t WHERE a + ts > 1', 1, 25, /TIMESTAMP/],
    ['SELECT a FROM t WHERE a', 1, 23, /WHERE needs a BOOLEAN/],
    ['SELECT s, a FROM t GROUP BY s', 1, 11, /neither in GROUP BY/],
    ['SELECT MAX(SUM(a)) FROM t', 1, 12, /not allowed in an aggregate/],
    ['SELECT a FROM t WHERE RANK() OVER (ORDER BY a) = 1', 1, 23, /OVER is not allowed in WHERE/],
    ['SELECT DISTINCT s FROM t ORDER BY a', 1, 35, /only what is selected/],
    ['SELECT (SELECT SUM(o.a) FROM t) FROM t o', 1, 16, /outer query's columns alone is not supported/],
    ['SELECT SUM(a) OVER (ROWS (SELECT a FROM t) PRECEDING) FROM t', 1, 26, /must be a constant/],
    ['SELECT 1 FROM t, t', 1, 18, /own alias/],
    ['WITH unused AS (SELECT b FROM t) SELECT 1', 1, 24, /no column 'b'/],
    ['SELECT * FROM stale', 1, 15, /in the definition of view .*stale: there is no column 'a'/],
    ['SELECT 1 FROM t JOIN t FOR SYSTEM_TIME AS OF t.ts AS u ON TRUE', 1, 46, /event time.* is not supported/],
  ]) {
    await assert.rejects(lake.query(sql), { position: { line, column }, message }, sql);
  }
});

test('a view keeps its meaning when its tables gain columns', async () => {
  await lake.query(`
    CREATE TABLE l (k INT); CREATE TABLE r (n INT); INSERT INTO l VALUES (1); INSERT INTO r VALUES (2);
    CREATE VIEW pairs AS SELECT *, n + 1 FROM l, r;
    ALTER TABLE l ADD n INT FIRST`);
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM pairs'), ['[1,2,3]']);
});

test('EXPLAIN shows the columns read and the files pruned, also for a computed constant', async () => {
  const [plan] = await recordedRows(lake, "EXPLAIN SELECT a FROM t WHERE s = LOWER('Y')");
  assert.match(plan, /Scan lake\.default\.t \[a, s\]: .*\b1\b.* files?/);
});

test('long lists and chains work', async () => {
  for (const [sql, answer] of [
    [`SELECT COUNT(*) FROM t WHERE ${repeated(1000, (i) => `a = ${i + 3}`, ' OR ')}`, '[2]'],
    [`SELECT COUNT(*) FROM t WHERE a IN (${repeated(20_000, (i) => i + 2)})`, '[3]'],
    [`SELECT COUNT(*) FROM t WHERE a NOT IN (NULL, ${repeated(2000, (i) => i + 2)})`, '[0]'],
    [`SELECT COUNT(*) FROM (${repeated(500, (i) => `SELECT ${i % 7}`, ' UNION ')})`, '[7]'],
    [
      `VALUES (1), (1), (20) EXCEPT ALL ${repeated(12, (i) => `VALUES (${i})`, ' EXCEPT ALL ')} ORDER BY 1 LIMIT 1`,
      '[1]',
    ],
    [`SELECT ${repeated(300, () => 'a', ' + ')} FROM t WHERE ${repeated(30, () => 'a', ' + ')} = 60`, '[600]'],
    [nested(100, (inner) => `SELECT a + 1 AS a FROM (${inner})`, 'SELECT 0 AS a'), '[100]'],
    [
      `SELECT COUNT(DISTINCT u), MAX(n) FROM (VALUES ${repeated(500, (i) => `(${i}, ${i % 2 ? 'UUID()' : "'u'"})`)}) v (n, u)`,
      '[251,499]',
    ],
  ]) {
    assert.deepEqual(await recordedRows(lake, sql), [answer], sql.slice(0, 60));
  }
});

test('an INSERT of many VALUES rows keeps their order', async () => {
  await lake.query('CREATE TABLE latest (k INT, n BIGINT, PRIMARY KEY (k) NOT ENFORCED)');
  await lake.query(`INSERT INTO latest VALUES ${repeated(100_000, (i) => `(${i % 2}, ${i})`)}`);
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM latest ORDER BY k'), ['[0,99998]', '[1,99999]']);
});

test('statements past a limit are refused', async () => {
  for (const [sql, message] of [
    [`SELECT ${'('.repeat(50_000)}1${')'.repeat(50_000)}`, /levels of nesting/],
    [`SELECT ${'NOT '.repeat(50_000)}TRUE`, /levels of nesting/],
    [`SELECT CAST(NULL AS INT${' ARRAY'.repeat(50_000)})`, /levels of nesting/],
    [`SELECT ${repeated(50_000, () => 'a', ' + ')} FROM t GROUP BY a`, /operators/],
    [`SELECT 1${' UNION SELECT 1 EXCEPT SELECT 2'.repeat(5000)}`, /levels of nesting/],
    [`SELECT 1 FROM ${repeated(65, (i) => `t t${i}`)}`, /tables in one FROM/],
    [`SELECT ${nested(60, (inner) => `CASE a WHEN 1, 2 THEN ${inner} END`, 'a')} FROM t`, /repeated/],
    [
      `WITH c0 AS (SELECT 1), ${repeated(40, (i) => `c${i + 1} AS (SELECT 1 FROM c${i} x, c${i} y)`)} TABLE c40`,
      /queries/,
    ],
    [nested(20, (inner) => `SELECT *, * FROM (${inner})`, 'SELECT 1'), /columns/],
    [`SELECT 1 FROM t GROUP BY CUBE (${repeated(40, (i) => `a + ${i}`)})`, /grouping sets/],
    ["SELECT 1 FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '0.001' SECOND, INTERVAL '1' DAY))", /windows/],
  ]) {
    await assert.rejects(lake.query(sql), { kind: 'invalid', message }, sql.slice(0, 60));
  }
});
