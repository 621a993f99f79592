import assert from 'node:assert/strict';
import { test } from 'node:test';
import { javaFault } from '../../src/cluster/pipelines/export-expressions.ts';
import { exportedRule } from '../../src/cluster/pipelines/export-transform.ts';
import { parseExpression } from '../../src/sql/parse/parse.ts';
import { types, withNullable } from '../../src/types/data-type.ts';

const sure = (type) => withNullable(type, false);
const COLUMNS = {
  id: sure(types.int),
  big: sure(types.bigint),
  ratio: sure(types.double),
  price: sure(types.decimal(9, 2)),
  name: sure(types.string),
  ts: sure(types.timestamp(3)),
  n: types.int,
  note: types.string,
};
const faultOf = (text) => javaFault(parseExpression(text), (name) => COLUMNS[name], false)?.construct;

for (const [fault, texts] of [
  [
    /parentheses/,
    [
      '(id + 1) * 2',
      'id - (id - 1)',
      'id * (id / 2)',
      '(id = 3 OR id = 2) AND id < 3',
      'NOT (id = 1 AND id = 3)',
      'IF(id > 0, 1, 2) + 1',
    ],
  ],
  [/BIGINT with INT/, ['big = 3', 'big <> 3', 'big % 2 = 1', 'big IN (3, 4)', "CASE big WHEN 3 THEN 'a' ELSE 'b' END"]],
  [/DECIMAL with/, ['price > 1', 'price = 1.25']],
  [/arithmetic on a DECIMAL/, ['id * 1.25', 'price * 2']],
  [/may be NULL/, ['n > 1', 'IF(n <> 1, 1, 0)', 'IF(NOT n = 1, 1, 0)', "note || '!'"]],
  [/backslash/, ["name LIKE '\\d'"]],
  [/TRIM/, ["TRIM(LEADING 'a' FROM name)"]],
  [/timestamp to text/, ['CAST(ts AS STRING)']],
  [/a sign|the operator/, ['-id', 'id IS DISTINCT FROM 1']],
]) {
  test(`an export refuses ${texts[0]} and its like`, () => {
    for (const text of texts) assert.match(faultOf(text) ?? '', fault, text);
  });
}

test('an export takes what keeps its meaning in Java', () => {
  for (const text of [
    'id * 2 + 1 - id',
    'id * -1',
    'CAST(id + 1 AS INT) * 2',
    'id = 3 OR id = 2 AND id < 3',
    '(CASE WHEN id > 0 THEN 1 ELSE 2 END) + 1',
    'big = CAST(3 AS BIGINT)',
    'big > 1',
    'id NOT IN (3, 4)',
    'ratio * 1.25',
    'IF(n > 1 OR n IS NULL, 1, 0)',
    'COALESCE(n, 0) <> 1',
    "TRIM(name) || '!'",
    'CASE WHEN note IS NOT NULL THEN UPPER(note) END',
  ])
    assert.equal(faultOf(text), undefined, text);
});

test('an export tests for the NULLs that Flink CDC would fail at', () => {
  const exported = (projection) => exportedRule({ projection }, (name) => COLUMNS[name].nullable).projection;
  assert.equal(
    exported("\\*, UPPER(note) AS a, CONCAT(name, ', ', CAST(n + id AS STRING), note) as `b c`"),
    "\\*, CASE WHEN `note` IS NOT NULL THEN UPPER(note) END AS a, CASE WHEN `note` IS NOT NULL AND `n` IS NOT NULL THEN CONCAT(name, ', ', CAST(n + id AS VARCHAR), note) END as `b c`",
  );
  const safe = "id, UPPER(name) AS a, COALESCE(n, 0) + 1 AS b, CAST(n AS BIGINT) AS c, note AS d, 'AS STRING)' AS e";
  assert.equal(exported(safe), safe);
});
