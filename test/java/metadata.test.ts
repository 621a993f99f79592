import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scratchFolder } from '../support/folders.ts';
import { needsJava, runOnJava } from '../support/java.ts';
import { openLake, recordedRows } from '../support/lake.ts';

const COLUMNS = '(k INT, s STRING, d DOUBLE, p DATE, PRIMARY KEY (k, p) NOT ENFORCED) PARTITIONED BY (p)';
const text = (k) => `a prefix longer than the statistics ${k}`;
const row = (k) =>
  `(${k}, '${text(k)}', ${k % 3 === 0 ? 'CAST(NULL AS DOUBLE)' : `${k}E0`}, DATE '2024-01-0${1 + (k % 5)}')`;
const keys = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);
const recorded = (some) => some.map((k) => `[${k}]`).sort();

async function rowsOnJava(warehouse, statements) {
  return (await runOnJava(warehouse, statements)).flatMap(({ sql, answer }) => {
    assert.notEqual(answer.kind, 'failure', `${sql}: ${answer.message}`);
    return sql.startsWith('SELECT') ? [answer.rows.toSorted()] : [];
  });
}

test('Java prunes by, adds to and expires manifests that Lochan has merged', needsJava, async () => {
  const { lake, warehouse } = await openLake();
  await lake.query(`CREATE TABLE t ${COLUMNS} WITH ('bucket' = '-1', 'num-sorted-run.compaction-trigger' = '2',
    'manifest.merge-min-count' = '4', 'manifest.target-file-size' = '6 kb', 'fields.k.stats-mode' = 'none',
    'snapshot.num-retained.min' = '3', 'snapshot.num-retained.max' = '3',
    'data-file.path-directory' = 'data', 'data-file.prefix' = 'part-', 'index-file-in-data-file-dir' = 'true')`);
  for (const k of keys(0, 40)) await lake.query(`INSERT INTO t VALUES ${row(k)}`);

  const filters = [
    ["p = DATE '2024-01-03'", (k) => k % 5 === 2],
    [`s = '${text(17)}'`, (k) => k === 17],
    ['d IS NULL', (k) => k % 3 === 0],
    ['d >= 38', (k) => k >= 38 && k % 3 !== 0],
  ];
  const answers = await rowsOnJava(warehouse, [
    ...filters.map(([filter]) => `SELECT k FROM t WHERE ${filter}`),
    `INSERT INTO t VALUES ${keys(35, 45).map(row).join(', ')}`,
    "CALL sys.expire_snapshots('default.t', 1, 1)",
    'SELECT k FROM t',
  ]);
  assert.deepEqual(answers, [
    ...filters.map(([, holds]) => recorded(keys(0, 40).filter(holds))),
    recorded(keys(0, 45)),
  ]);
  assert.deepEqual((await recordedRows(lake, 'SELECT k FROM t')).toSorted(), recorded(keys(0, 45)));
});

test("Lochan reads Java's bzip2 manifests and external files", needsJava, async () => {
  const { lake, warehouse } = await openLake();
  await rowsOnJava(warehouse, [
    `CREATE TABLE t ${COLUMNS} WITH ('bucket' = '1', 'manifest.compression' = 'bzip2', 'deletion-vectors.enabled' = 'true',
      'data-file.external-paths' = 'file://${scratchFolder()}', 'data-file.external-paths.strategy' = 'round-robin',
      'index-file-in-data-file-dir' = 'true')`,
    `INSERT INTO t VALUES ${keys(0, 10).map(row).join(', ')}`,
    `INSERT INTO t VALUES ${keys(8, 12).map(row).join(', ')}`,
  ]);
  assert.deepEqual((await recordedRows(lake, 'SELECT k FROM t')).toSorted(), recorded(keys(0, 12)));
});
