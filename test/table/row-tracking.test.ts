import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { test } from 'node:test';
import { numbers, withOptions } from '../../scripts/statements.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { openLake, recordedRows } from '../support/lake.ts';
import { EVOLVING, hex, trackedHistory } from '../support/tracked-rows.ts';

const SEEDS = Number(process.env.TRACKING_SEEDS ?? 1);
const SIDE_FILES = { ...EVOLVING, 'vector.file.format': 'parquet', 'blob.target-file-size': '60 b' };
const PROFILES = {
  'rewritten files': { options: { 'row-tracking.enabled': 'true' } },
  'deletion vectors': { options: { ...EVOLVING, 'data-evolution.enabled': 'false' }, partitioned: true },
  'column files': { options: { ...EVOLVING, 'file.format': 'orc', 'file-index.bitmap.columns': 'n' } },
  'side files': { options: SIDE_FILES, bytes: 'BLOB' },
  'side files in partitions': { options: SIDE_FILES, bytes: 'BLOB', partitioned: true },
};

const plain = ({ k, p, n, b, v }) => ({ k, p, n, b: hex(b), v });

for (const [index, [name, profile]] of Object.entries(PROFILES).entries()) {
  for (let seed = 0; seed < SEEDS; seed++) {
    test(`rows keep their ids and values through a random history, with ${name} (seed ${seed})`, async () => {
      const { lake } = await openLake();
      const { create, steps } = trackedHistory(profile, seed * 10 + index, 16);
      await lake.query(create);
      const ids = new Map();
      for (const { statement, rows } of steps) {
        await lake.query(statement);
        const found = await lake.query('SELECT * FROM `t$row_tracking` ORDER BY k');
        assert.deepEqual(found.map(plain), rows, statement);
        for (const { k, _ROW_ID } of found) assert.equal(_ROW_ID, ids.get(k) ?? ids.set(k, _ROW_ID).get(k), statement);
      }
      assert.equal(new Set(ids.values()).size, ids.size);

      const { rows } = steps.at(-1);
      const where = async (condition) =>
        (await lake.query(`SELECT * FROM \`t$row_tracking\` WHERE ${condition} ORDER BY k`)).map(plain);
      const some = rows.filter((_, i) => i % 3 === 0);
      assert.deepEqual(await where(`_ROW_ID IN (${[-1, ...some.map(({ k }) => ids.get(k))]})`), some);
      assert.deepEqual(
        await where('_ROW_ID > 2 AND _ROW_ID <= 9'),
        rows.filter(({ k }) => ids.get(k) > 2 && ids.get(k) <= 9),
      );
      const n = rows.findLast((row) => row.n !== null)?.n ?? 0;
      assert.deepEqual(
        await where(`n = ${n}`),
        rows.filter((row) => row.n === n),
      );

      const replica = new Map();
      const table = await lake.table('t');
      for await (const { kind, row } of table.changes({ from: { snapshot: 1 }, follow: false })) {
        assert.deepEqual(replica.get(row.k), kind.startsWith('-') ? plain(row) : undefined);
        if (kind.startsWith('-')) replica.delete(row.k);
        else replica.set(row.k, plain(row));
      }
      assert.deepEqual(
        [...replica.values()].sort((left, right) => left.k - right.k),
        rows,
      );

      await lake.query(`CALL sys.expire_snapshots(\`table\` => 'default.t', retain_max => 1, retain_min => 1)`);
      assert.deepEqual(await where('TRUE'), rows);
      for await (const { findings } of lake.doctor('t'))
        assert.deepEqual(
          findings.filter(({ severity }) => severity === 'error'),
          [],
        );
    });
  }
}

test('an update writes only its columns, and compaction folds them in', async () => {
  const { lake } = await openLake();
  await lake.query(`${numbers('many', 300_000)};
    CREATE TABLE t (n BIGINT, wide STRING, flag INT) ${withOptions({ ...EVOLVING, 'target-file-size': '2 mb' })};
    INSERT INTO t SELECT n, MD5(CAST(n AS STRING)), 0 FROM many`);
  const files = async () =>
    (await lake.query('SELECT COUNT(*) AS n, SUM(file_size_in_bytes) AS size FROM `t$files`'))[0];
  const before = await files();
  assert.ok(before.n > 1n);
  await lake.query('UPDATE t SET flag = 1 WHERE MOD(n, 1000) = 7');
  assert.ok((await files()).size < (before.size * 101n) / 100n);
  const check =
    'SELECT COUNT(*), SUM(flag) FROM t WHERE wide = MD5(CAST(n AS STRING)) AND (flag = 1) = (MOD(n, 1000) = 7)';
  assert.deepEqual(await recordedRows(lake, check), ['[300000,300]']);
  await lake.query("CALL sys.compact('default.t')");
  assert.deepEqual(await recordedRows(lake, check), ['[300000,300]']);
  assert.ok((await files()).n <= before.n);
});

test('a stream shows a column update by another writer as a change, never as new rows', async () => {
  const warehouse = scratchFolder();
  const folder = 'default.db/py_data_evolution';
  cpSync(projectPath(`test/golden/warehouse/${folder}`), `${warehouse}/${folder}`, { recursive: true });
  const { lake } = await openLake({ warehouse });
  const table = await lake.table('py_data_evolution');
  const changes = async (stored) =>
    (await table.changes({ from: { snapshot: 1 }, follow: false, stored }).toArray()).map(
      ({ kind, row }) => kind + row.b,
    );
  assert.deepEqual(await changes(false), ['+I10', '+I20', '+I30', '-D20', '+I21']);
  assert.deepEqual(await changes(true), ['+I10', '+I20', '+I30']);
  await assert.rejects(lake.query('DELETE FROM py_data_evolution WHERE id = 1'), /'deletion-vectors.enabled' = 'true'/);
  await lake.query(`ALTER TABLE py_data_evolution SET ('deletion-vectors.enabled' = 'true');
    DELETE FROM py_data_evolution WHERE id = 1`);
  assert.deepEqual(await recordedRows(lake, 'SELECT id, b FROM py_data_evolution'), ['[2,21]', '[3,30]']);
});

test('updates, inserts and compactions of several writers lose nothing', async () => {
  const { lake, warehouse } = await openLake();
  await lake.query(`CREATE TABLE t (k INT, n INT, b BLOB) WITH ('compaction.min.file-num' = '2');
    INSERT INTO t VALUES (0, 0, X'00')`);
  const writer = async (statementOf) => {
    const { lake: other } = await openLake({ warehouse });
    for (let i = 1; i <= 6; i++) await other.query(statementOf(i));
  };
  await Promise.all([
    writer((i) => `INSERT INTO t VALUES (${i}, 0, X'0${i}')`),
    writer(() => 'UPDATE t SET n = n + 1 WHERE k = 0'),
    writer(() => "CALL sys.compact('default.t')"),
  ]);
  assert.deepEqual(
    (await lake.query('SELECT * FROM `t$row_tracking` ORDER BY k')).map(({ k, n, b, _ROW_ID }) => [
      k,
      n,
      b[0],
      _ROW_ID,
    ]),
    Array.from({ length: 7 }, (_, k) => [k, k === 0 ? 6 : 0, k, BigInt(k)]),
  );
});

test('a read of the files since some time gives whole rows', async () => {
  let now = Date.now();
  const { lake } = await openLake({ environment: { ...systemEnvironment, now: () => now } });
  await lake.query(
    `CREATE TABLE t (k INT, n INT) ${withOptions(EVOLVING)}; INSERT INTO t VALUES (1, 1); INSERT INTO t VALUES (2, 2)`,
  );
  now += 1000;
  await lake.query('UPDATE t SET n = 9 WHERE k = 2');
  const hint = `/*+ OPTIONS('scan.file-creation-time-millis' = '${now}') */`;
  assert.deepEqual(await recordedRows(lake, `SELECT * FROM t ${hint}`), ['[2,9]']);
});

test('what would move a row is refused', async () => {
  const { lake } = await openLake();
  await lake.query(`CREATE TABLE plain (k INT); CREATE TABLE t (k INT, p INT) PARTITIONED BY (p) ${withOptions(EVOLVING)};
    INSERT INTO t VALUES (1, 1)`);
  for (const [statement, message] of [
    ['UPDATE t SET p = 2', /cannot move to another partition/],
    ["CALL sys.compact(`table` => 'default.t', order_strategy => 'order', order_by => 'k')", /cannot be sorted/],
    ["ALTER TABLE t SET ('clustering.columns' = 'k')", /cannot be clustered/],
    ["ALTER TABLE t SET ('data-evolution.enabled' = 'false')", /cannot change once/],
    ['SELECT * FROM `plain$row_tracking`', /has no row ids/],
  ])
    await assert.rejects(lake.query(statement), { kind: 'invalid', message });
});
