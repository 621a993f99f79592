import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openLake } from '../support/lake.ts';

const printed = [];
const { lake } = await openLake({ print: (text, stream) => void printed.push([stream, text]) });

test('datagen keeps to its bounds, lengths and share of NULLs', async () => {
  const [row] = await lake.query(`
    CREATE TEMPORARY TABLE made (a INT, b BIGINT, d DECIMAL(3, 1), s STRING, v VARCHAR(40), l ARRAY<TINYINT>, r ROW<x DOUBLE>) WITH (
      'connector' = 'datagen', 'number-of-rows' = '20000', 'fields.a.min' = '-2', 'fields.a.max' = '2', 'fields.a.null-rate' = '0.25',
      'fields.v.var-len' = 'true', 'fields.l.length' = '2', 'fields.r.x.min' = '1', 'fields.r.x.max' = '1.5');
    SELECT COUNT(*) AS n, ARRAY[MIN(a), MAX(a)] AS a, ABS(COUNT(a) - 15000) < 500 AS share, COUNT(DISTINCT b) AS b,
      MAX(d) > 99 AS d, MIN(CHAR_LENGTH(s)) AS s, ARRAY[MIN(CHAR_LENGTH(v)), MAX(CHAR_LENGTH(v))] AS v,
      MAX(CARDINALITY(l)) AS l, MIN(r.x) >= 1 AND MAX(r.x) <= 1.5 AS x
    FROM made`);
  assert.deepEqual(row, { n: 20000n, a: [-2, 2], share: true, b: 20000n, d: true, s: 100, v: [1, 40], l: 2, x: true });
});

test('datagen refuses what could not end or fit', async () => {
  const read = (options) =>
    lake.query(`DROP TEMPORARY TABLE IF EXISTS bad;
      CREATE TEMPORARY TABLE bad (a TINYINT) WITH ('connector' = 'datagen'${options}); SELECT * FROM bad`);
  await assert.rejects(read(''), /never ends; set 'number-of-rows'/);
  await assert.rejects(
    read(", 'fields.a.kind' = 'sequence', 'fields.a.start' = '0', 'fields.a.end' = '128'"),
    /no range of TINYINT/,
  );
  await assert.rejects(read(", 'number-of-rows' = '1', 'fields.b.min' = '0'"), /did you mean 'fields.a.min'/);
});

test('print spells rows as Flink does', async () => {
  await lake.query(`
    CREATE TEMPORARY TABLE shown (f DOUBLE, b BOOLEAN, t TIME, s TIMESTAMP(3), y BYTES, r ROW<x INT, y STRING>, m MAP<STRING, INT>)
    WITH ('connector' = 'print', 'print-identifier' = 'hi', 'standard-error' = 'true');
    INSERT INTO shown SELECT 1E10, TRUE, TIME '03:04:00', TIMESTAMP '2024-01-02 03:04:05.12', x'01ff', ROW(1, 'z'), MAP['a', 1]`);
  assert.deepEqual(printed, [
    ['stderr', 'hi> +I[1.0E10, true, 03:04, 2024-01-02T03:04:05.120, [1, -1], +I[1, z], {a=1}]\n'],
  ]);
});

test('blackhole computes what it drops', async () => {
  await lake.query("CREATE TEMPORARY TABLE hole (n INT) WITH ('connector' = 'blackhole')");
  await assert.rejects(lake.query("INSERT INTO hole SELECT CAST(s AS INT) FROM (VALUES ('1'), ('x')) AS v(s)"), {
    kind: 'invalid',
  });
});
