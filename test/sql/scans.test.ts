// What the compiler asks of a source, and that a source may take it at its word.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { column, rowsOf } from '../../src/engine/relation.ts';
import { selectList } from '../../src/engine/sql-text.ts';
import { ALWAYS, predicateSql } from '../../src/expr/predicate.ts';
import { compileQuery } from '../../src/sql/compile.ts';
import { parseQuery } from '../../src/sql/parse/parse.ts';
import { types } from '../../src/types/data-type.ts';
import { engine } from '../support/engine.ts';

const fields = [
  { name: 'a', type: types.int },
  { name: 'b', type: types.int },
  { name: 's', type: types.string },
];
const ROWS =
  "(VALUES (1, 1, 'x'), (1, NULL, 'y'), (2, 3, 'xy'), (NULL, 2, NULL), (3, 1, 'x'), (0, 0, '')) t(c0, c1, c2)";

async function run(sql, { obeys = true } = {}) {
  const requests = {};
  const relation = async ({ parts: [name] }) => ({
    kind: 'table',
    path: [name],
    source: {
      fields,
      async scan(_, { columns, filter }) {
        const where = predicateSql(
          obeys ? filter : ALWAYS,
          fields.map(({ type }) => type),
        );
        requests[name] = { columns, where: where.replace(/CAST\('?(.*?)'? AS \w+\)/g, '$1') };
        return { sql: `SELECT ${selectList(columns.map(column))} FROM ${ROWS} WHERE ${where}`, types: [] };
      },
    },
  });
  const context = { names: { relation, function: async () => undefined }, timeZone: 'UTC', now: 0, settings: {} };
  const rows = [];
  const text = await engine.withWork(async (work) => {
    const compiled = await compileQuery(work, parseQuery(sql), context);
    const result = await compiled.rows();
    for await (const batch of work.batches(result)) rows.push(...rowsOf(batch).map(String));
    return result.sql;
  });
  return { requests, text, rows: rows.sort() };
}

test('a scan reads only the columns that the result needs', async () => {
  for (const [sql, columns] of [
    ['SELECT COUNT(*) FROM t', []],
    ['SELECT s FROM (SELECT * FROM t UNION ALL SELECT * FROM u)', [2]],
    ['SELECT a FROM (SELECT a, MAX(s) FROM t GROUP BY a)', [0]],
    ['SELECT a FROM (SELECT a, RANK() OVER (ORDER BY s) FROM t)', [0]],
    ['SELECT 1 FROM u WHERE EXISTS (SELECT * FROM t WHERE t.b = u.a)', [1]],
  ]) {
    assert.deepEqual((await run(sql)).requests.t.columns, columns, sql);
  }
});

test('conditions reach the scan where they are sure to hold', async () => {
  for (const [sql, where] of [
    ['SELECT * FROM t WHERE 2 > a AND NOT (b <> 1 AND b <> 3)', '(c0 < 2 AND c1 IN (1, 3))'],
    ['SELECT * FROM t WHERE a = 1.0 AND b < 1.5 AND a < 5000000000', 'c0 = 1'],
    ["SELECT * FROM t WHERE s LIKE 'x_y%'", "starts_with(c2, 'x')"],
    ['SELECT * FROM t WHERE a = 1 OR a + b = 2', 'true'],
    ['SELECT * FROM u, t WHERE u.a = t.b AND u.a = 2', 'c1 = 2'],
    ['SELECT * FROM u LEFT JOIN t ON u.a = t.b WHERE u.a = 2', 'c1 = 2'],
    ['SELECT * FROM u LEFT JOIN t ON u.a = t.b WHERE t.a IS NULL', 'true'],
    ['SELECT * FROM t LEFT JOIN u ON u.a = t.b AND t.a = 1', 'true'],
    ['WITH v AS (SELECT b AS k, SUM(a) AS n FROM t GROUP BY b) SELECT * FROM v WHERE k = 1 AND n = 4', 'c1 = 1'],
    ['SELECT * FROM (SELECT * FROM t ORDER BY b LIMIT 2) WHERE a = 1', 'true'],
    ['SELECT * FROM (SELECT *, RANK() OVER (PARTITION BY a ORDER BY b) FROM t) WHERE a = 1 AND b = 1', 'c0 = 1'],
  ]) {
    assert.equal((await run(sql)).requests.t.where, where, sql);
  }
});

test('leaving out the rows that a scan may leave out never changes the answer', async () => {
  const name = fc.constantFrom('x.a', 'x.b', 'y.a', 'y.b');
  const check = fc.constantFrom(
    '= 1',
    '<> 1',
    '> 1',
    'IS NULL',
    'IS NOT NULL',
    'IN (1, NULL)',
    'NOT IN (2, 3)',
    '= y.b',
  );
  const atom = fc.tuple(name, check).map((parts) => parts.join(' '));
  const condition = fc
    .tuple(
      fc.constantFrom('', '', 'NOT'),
      fc.array(atom, { minLength: 1, maxLength: 3 }),
      fc.constantFrom(' AND ', ' OR '),
    )
    .map(([not, atoms, word]) => `${not} (${atoms.join(word)})`);
  const side = fc.constantFrom(
    't',
    '(SELECT b AS a, a AS b FROM t)',
    '(SELECT a, COUNT(*) AS b FROM t GROUP BY a)',
    '(SELECT a, b FROM t GROUP BY ROLLUP (a, b))',
    '(SELECT a, SUM(b) OVER (PARTITION BY a) AS b FROM t)',
    '(SELECT a, b FROM t EXCEPT SELECT b, a FROM t)',
    '(SELECT l.a, r.b FROM t l FULL JOIN t r ON l.b = r.a)',
  );
  const join = fc.constantFrom('INNER', 'LEFT', 'RIGHT', 'FULL');
  const property = fc.asyncProperty(
    side,
    join,
    side,
    fc.option(condition, { freq: 2 }),
    condition,
    async (x, type, y, on, where) => {
      const sql = `SELECT x.a, x.b, y.a, y.b FROM ${x} x ${type} JOIN ${y} y ON x.a = y.a AND ${on ?? 'TRUE'} WHERE ${where}`;
      assert.deepEqual((await run(sql)).rows, (await run(sql, { obeys: false })).rows, sql);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 80 });
});

test('an aggregation that a query has twice is computed once, unless the two could differ', async () => {
  const sums = 'WITH sums AS (SELECT a, SUM(b) AS n FROM t GROUP BY a)';
  const both = (one, other) => `SELECT (SELECT ${one} FROM t), (SELECT ${other} FROM t)`;
  for (const [sql, scans, rows] of [
    [`${sums} SELECT a, n FROM sums WHERE n = (SELECT MAX(n) FROM sums)`, 1, ['2,3']],
    [`${sums} SELECT a, n FROM sums WHERE n > (SELECT MAX(n) FROM sums o WHERE o.a < sums.a)`, 1, ['1,1', '2,3']],
    [
      `${sums}, top AS (SELECT MAX(n) AS n FROM sums) SELECT a FROM sums, top x, top y WHERE sums.n = x.n AND x.n = y.n`,
      1,
      ['2'],
    ],
    [both('SUM(a)', 'COUNT(a)'), 2, ['7,5']],
    [both('SUM(DISTINCT a * a)', 'SUM(DISTINCT a * b)'), 2, ['14,10']],
    [both("MAX(s || 'q1')", "MAX(s || 'q2')"), 2, ['yq1,yq2']],
    [both('MAX(a + RAND_INTEGER(1))', 'MAX(a + RAND_INTEGER(1))'), 2, ['3,3']],
  ]) {
    const result = await run(sql);
    assert.deepEqual([sql, result.text.split(ROWS).length - 1, result.rows], [sql, scans, rows]);
  }
});
