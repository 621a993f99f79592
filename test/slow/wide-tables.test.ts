// Wide enough that the engine runs most of these statements without its optimizer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openLake } from '../support/lake.ts';

const NAMES = Array.from({ length: 1050 }, (_, i) => `f${i}`);
const TYPES = ['INT', 'DOUBLE', 'STRING'];
const cellOf = (id, i) => (i % 7 === id ? null : i % 3 === 2 ? `${id}-${i}` : id * 10_000 + i);
const rowOf = (id) => ({ id, ...Object.fromEntries(NAMES.map((name, i) => [name, cellOf(id, i)])) });
const valuesOf = (id) =>
  `(${Object.values(rowOf(id)).map((cell) => (typeof cell === 'string' ? `'${cell}'` : `${cell}`))})`;

for (const format of ['parquet', 'mosaic']) {
  test(`a ${format} table of a thousand columns is written, merged, joined and altered`, async () => {
    const { lake } = await openLake();
    const columns = NAMES.map((name, i) => `${name} ${TYPES[i % 3]}`);
    await lake.query(
      `CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, ${columns}) WITH ('file.format' = '${format}', 'bucket' = '2')`,
    );
    await lake.query(`INSERT INTO t VALUES ${[3, 1, 2, 1].map(valuesOf)}`);
    await lake.query('UPDATE t SET f1049 = f2 || f5 WHERE id = 3');
    await lake.query('DELETE FROM t WHERE id = 2');
    const rows = [rowOf(1), { ...rowOf(3), f1049: '3-23-5' }];
    assert.deepEqual(await lake.query('SELECT * FROM t ORDER BY id'), rows);
    assert.deepEqual(await lake.query('SELECT * FROM t WHERE id IN (2, 3)'), [rows[1]]);
    await lake.query("CALL sys.compact(`table` => 'default.t')");
    await lake.query('ALTER TABLE t ADD extra INT');
    assert.deepEqual(await lake.query('SELECT a.*, b.f0 AS other FROM t a JOIN t b ON a.id = b.id - 2'), [
      { ...rows[0], extra: null, other: 30_000 },
    ]);
  });
}

test('partial updates merge across the slices of a wide table, whose sequence group spans them', async () => {
  const { lake } = await openLake();
  await lake.query(`CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, ${NAMES.map((name) => `${name} INT`)})
      WITH ('merge-engine' = 'partial-update', 'fields.f0.sequence-group' = 'f1049', 'file.format' = 'mosaic');
    INSERT INTO t (id, f0, f1, f1048, f1049) VALUES (1, 5, 10, 20, 30), (2, 1, 1, 1, 1), (1, 4, NULL, 21, 31);
    INSERT INTO t (id, f0, f1, f1047, f1049) VALUES (1, 3, 11, 40, 32), (2, 2, NULL, NULL, NULL)`);
  const filled = (row) => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));
  assert.deepEqual((await lake.query('SELECT * FROM t ORDER BY id')).map(filled), [
    { id: 1, f0: 5, f1: 11, f1047: 40, f1048: 21, f1049: 30 },
    { id: 2, f0: 2, f1: 1, f1048: 1 },
  ]);
});

test('a grouping that is too wide for the engine is refused', async () => {
  const { lake } = await openLake();
  const sums = Array.from({ length: 3750 }, (_, i) => `SUM(n + ${i})`);
  await assert.rejects(
    lake.query(`SELECT ${sums} FROM (VALUES (1)) AS v (n) GROUP BY n`),
    /15,000 keys in one grouping/,
  );
});
