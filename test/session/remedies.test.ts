// A mistake is refused with a remedy, and following the remedy gives what was meant.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openLake } from '../support/lake.ts';

const { lake } = await openLake();
await lake.query(`
  CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, s STRING, d DATE);
  INSERT INTO t VALUES (1, 'Ab', DATE '2024-02-10'), (2, NULL, NULL), (3, 'c', DATE '2024-03-01');
  CREATE TABLE \`my-table\` AS SELECT 7 AS n;
  CREATE DATABASE bare`);

const valuesOf = async (sql) => (await lake.query(sql)).flatMap((row) => Object.values(row));
const messageFor = (sql) =>
  lake.query(sql).then(
    () => assert.fail(`accepted: ${sql}`),
    (error) => error.message,
  );

async function assertRemedies(cases) {
  for (const [mistake, remedy, mended, values] of cases) {
    assert.match(await messageFor(mistake), remedy, mistake);
    assert.deepEqual(await valuesOf(mended), values, mended);
  }
}

test("other databases' syntax is answered with this one's", () =>
  assertRemedies([
    ['SELECT 1::STRING', /CAST\(value AS type\)/, 'SELECT CAST(1 AS STRING)', ['1']],
    ['SELECT TOP 1 id FROM t', /LIMIT/, 'SELECT id FROM t ORDER BY id LIMIT 1', [1]],
    ['SELECT id FROM t LIMIT 2, 1', /LIMIT count OFFSET/, 'SELECT id FROM t ORDER BY id LIMIT 1 OFFSET 2', [3]],
    ["SELECT id FROM t WHERE s ILIKE 'a%'", /LOWER/, "SELECT id FROM t WHERE LOWER(s) LIKE 'a%'", [1]],
    ['SELECT 1 IN (ARRAY[1, 2])', /ARRAY_CONTAINS\(array, a\)/, 'SELECT ARRAY_CONTAINS(ARRAY[1, 2], 1)', [true]],
    ['SELECT 1 == 1', /single =/, 'SELECT 1 = 1', [true]],
    ['SELECT 1, FROM t', /remove the comma/, 'SELECT 1 FROM t LIMIT 1', [1]],
    ['SELECT * FROM my-table', /hyphen/, 'SELECT * FROM `my-table`', [7]],
    [
      'SELECT id FROM t VERSION AS OF 1',
      /scan\.snapshot-id/,
      "SELECT MAX(id) FROM t /*+ OPTIONS('scan.snapshot-id' = '1') */",
      [3],
    ],
    [
      "SELECT DATE '2024-01-01' + INTERVAL '1 day'",
      /INTERVAL '1' DAY/,
      "SELECT DATE '2024-01-01' + INTERVAL '1' DAY",
      ['2024-01-02'],
    ],
    [
      'CREATE TABLE u (a DATETIME)',
      /use TIMESTAMP$/,
      "SELECT YEAR(CAST('2024-01-01 00:00:00' AS TIMESTAMP)) = 2024",
      [true],
    ],
  ]));

test("each call that stands in for another database's function runs as it is written", async () => {
  const row = `(SELECT 1 AS \`value\`, 2 AS fallback, 'Ab' AS text, 1 AS n, ARRAY[5] AS items, DATE '2024-02-10' AS earlier,
    DATE '2024-02-13' AS later, TIMESTAMP '2024-02-10 00:00:00' AS t)`;
  for (const [name, expected] of Object.entries({
    nvl: '1',
    group_concat: 'Ab',
    collect_list: '[1]',
    date_add: '2024-02-11 00:00:00',
    datediff: '3',
    date_trunc: '2024-02-01 00:00:00',
    strftime: '2024-02-10',
    len: '2',
    size: '1',
    json_extract: null,
  })) {
    const call = (await messageFor(`SELECT ${name}(1)`)).split('; write ')[1];
    assert.deepEqual(await valuesOf(`SELECT CAST(${call} AS STRING) FROM ${row}`), [expected], name);
  }
  const join = (await messageFor('SELECT explode(1)')).split('; write ')[1];
  assert.deepEqual(await valuesOf(`SELECT item FROM ${row} ${join}`), [5]);
});

test('what is not supported has a way round with the same answer', () =>
  assertRemedies([
    [
      'SELECT LAG(s) IGNORE NULLS OVER (ORDER BY id) FROM t',
      /LAST_VALUE.* AND 1 PRECEDING/,
      'SELECT LAST_VALUE(s) IGNORE NULLS OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) FROM t ORDER BY id',
      [null, 'Ab', 'Ab'],
    ],
    [
      'SELECT LEAD(s) IGNORE NULLS OVER (ORDER BY id) FROM t',
      /FIRST_VALUE.* 1 FOLLOWING/,
      'SELECT FIRST_VALUE(s) IGNORE NULLS OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) FROM t ORDER BY id',
      ['c', 'c', null],
    ],
    [
      'SELECT * FROM UNNEST(ARRAY[1, 2], ARRAY[3, 4])',
      /WITH ORDINALITY/,
      `SELECT x, y FROM UNNEST(ARRAY[1, 2]) WITH ORDINALITY a (x, i)
        JOIN UNNEST(ARRAY[3, 4]) WITH ORDINALITY b (y, j) ON i = j ORDER BY x`,
      [1, 3, 2, 4],
    ],
    [
      'SELECT LISTAGG(s ORDER BY id DESC) FROM t',
      /OVER \(PARTITION BY … ORDER BY/,
      'SELECT DISTINCT LISTAGG(s) OVER (ORDER BY id DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM t',
      ['c,Ab'],
    ],
    ['SELECT 2 > ALL (0, 1)', /\(VALUES 1, 2\)/, 'SELECT 2 > ALL (VALUES 0, 1)', [true]],
    [
      "CREATE TABLE spans AS SELECT INTERVAL '1' DAY AS span",
      /to STRING/,
      "CREATE TABLE spans AS SELECT CAST(INTERVAL '1' DAY AS STRING) AS span; SELECT * FROM spans",
      ['+1 00:00:00.000'],
    ],
    [
      'CREATE TABLE nested (r ROW<a INT, b INT>); INSERT INTO nested SELECT ROW(1, 2); UPDATE nested SET r.a = 5',
      /whole column, with ROW/,
      'UPDATE nested SET r = ROW(5, r.b); SELECT r FROM nested',
      [{ a: 5, b: 2 }],
    ],
  ]));

test('a refusal that needs another design says which', async () => {
  for (const [sql, remedy] of [
    ['SELECT * FROM t QUALIFY ROW_NUMBER() OVER (ORDER BY id) = 1', /in a subquery/],
    ["INSERT INTO t (id) VALUES (1) ON DUPLICATE KEY UPDATE s = 'x'", /already replaces/],
    ['REPLACE INTO t (id) VALUES (1)', /already replaces/],
    ['CREATE TABLE u (a INT AUTO_INCREMENT)', /insert its values/],
    ['CREATE TABLE u (a INT UNSIGNED)', /next larger type/],
    ['CREATE TABLE u (a BIGINT(20))', /no width/],
    ['CREATE SCHEMA s', /called a DATABASE/],
    ['BEGIN;', /commits by itself/],
    ['SELECT * FROM ?', /a name must be part of the text/],
    ['COMMIT', /commits by itself/],
    ["SELECT * FROM 'orders.csv'", /lochan load/],
    ["LOAD DATA INFILE 'orders.csv' INTO TABLE t", /lochan load/],
    ["SET 'execution.savepoint.path' = '/saved'", /start the sources where Flink's job stopped/],
    ['ALTER TABLE t MODIFY s INT', /to INT; update or delete that row first$/],
  ])
    assert.match(await messageFor(sql), remedy, sql);
});

test('a name that is like no other is answered with where the names are', async () => {
  for (const [sql, remedy] of [
    ['SELECT x FROM t', /no column 'x' in 't'; it has id, s, d$/],
    ['SELECT * FROM t$history', /it has snapshots, tags, /],
    ['SELECT * FROM t$snapshot', /did you mean 'snapshots'\?$/],
    ['SELECT * FROM orders', /see SHOW TABLES$/],
    ['SELECT * FROM bare.orders', /that database is empty in the warehouse \//],
    ['USE warehouse', /see SHOW DATABASES$/],
    ['USE CATALOG north', /see SHOW CATALOGS$/],
    ['SELECT frobnicate(1)', /SHOW FUNCTIONS/],
  ])
    assert.match(await messageFor(sql), remedy, sql);
});
