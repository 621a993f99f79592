import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { columnsFor, createIndexed, insertIndexed, THOUSAND, valueFor } from '../support/indexed-columns.ts';
import { openLake, recordedRows } from '../support/lake.ts';
import { filesRead } from '../support/pruning.ts';

const NO_STATS = "'metadata.stats-mode' = 'none'";

/** The query must read just so many files, and answer as it does without indexes. */
async function assertReads(lake, table, condition, files) {
  const query = (hint = '') => `SELECT * FROM ${table} ${hint} WHERE ${condition}`;
  const plain = await recordedRows(lake, query("/*+ OPTIONS('file-index.read.enabled' = 'false') */"));
  assert.deepEqual((await recordedRows(lake, query())).sort(), plain.sort(), condition);
  assert.equal((await filesRead(lake, query())).read, files, condition);
  return plain;
}

const namesIn = (warehouse, table, suffix) =>
  readdirSync(join(warehouse, 'default.db', table), { recursive: true })
    .filter((name) => name.endsWith(suffix))
    .map((name) => join(warehouse, 'default.db', table, name))
    .sort();

for (const [kind, settings] of [
  ['bloom-filter', { fpp: 0.01 }],
  ['bitmap', { version: 1 }],
  ['bitmap', { 'index-block-size': '100 b' }],
]) {
  test(`a ${kind} with ${JSON.stringify(settings)} leads to the one file with a value, of every type`, async () => {
    const { lake } = await openLake();
    await lake.query(`${THOUSAND}; ${createIndexed('t', kind, settings)}`);
    for (const part of ['n < 400', 'n BETWEEN 400 AND 699', 'n BETWEEN 704 AND 900'])
      await lake.query(insertIndexed('t', part));
    for (const column of columnsFor(kind)) {
      const numbers = column.name === 'flag' ? [801] : [1, 500, 801];
      for (const n of numbers) {
        const rows = await assertReads(lake, 't', `${column.quoted} = ${valueFor(column, n)}`, 1);
        assert.notEqual(rows.length, 0, `${column.name} of ${n}`);
      }
      if (column.name !== 'flag') await assertReads(lake, 't', `${column.quoted} = ${valueFor(column, 950)}`, 0);
    }
  });
}

test("Java's indexes rule files out, whether embedded or beside them, in both versions", async () => {
  const warehouse = scratchFolder();
  const folder = 'default.db/file_indexes';
  cpSync(projectPath('test/golden/warehouse', folder), join(warehouse, folder), { recursive: true });
  const { lake } = await openLake({ warehouse });
  await assertReads(lake, 'file_indexes', 'id = 7', 1);
  await assertReads(lake, 'file_indexes', "name = 'name-11'", 1);
  await assertReads(lake, 'file_indexes', "colour = 'grün'", 1);
  await assertReads(lake, 'file_indexes', "colour = 'amber' AND size = 7", 1);
  await assertReads(lake, 'file_indexes', "colour = 'mauve'", 0);
});

test('bitmaps of several columns are combined row by row', async () => {
  const { lake } = await openLake();
  await lake.query(`CREATE TABLE t (a INT, b STRING, c INT) WITH (${NO_STATS}, 'file-index.bitmap.columns' = 'a,b');
    INSERT INTO t VALUES (1, 'x', 0), (1, 'x', 1), (2, 'y', 0), (2, CAST(NULL AS STRING), 0);
    INSERT INTO t VALUES (1, 'y', 0), (2, 'x', 1), (3, '', 0)`);
  await assertReads(lake, 't', "a = 1 AND b = 'x'", 1);
  await assertReads(lake, 't', "a = 3 AND b = 'x'", 0);
  await assertReads(lake, 't', "a IN (1, 3) AND (b = 'y' OR b = '')", 1);
  await assertReads(lake, 't', "(a = 1 AND b = 'x') OR (a = 1 AND b = 'y')", 2);
  await assertReads(lake, 't', "a = 3 AND (b = 'x' OR c = 0)", 1);
  await assertReads(lake, 't', 'b IS NULL', 1);
  await assertReads(lake, 't', 'a = 1 AND b IS NULL', 0);
  await assertReads(lake, 't', 'a = 9 OR c = 1', 2);
  await assertReads(lake, 't', 'a <> 1', 2);
});

test('either zero finds both, and infinities and NaN keep their place', async () => {
  const { lake } = await openLake();
  for (const [table, kind] of [
    ['bloom', 'bloom-filter'],
    ['bits', 'bitmap'],
  ]) {
    await lake.query(`CREATE TABLE ${table} (f FLOAT, d DOUBLE) WITH ('file-index.${kind}.columns' = 'f,d')`);
    const floats = await lake.table(table);
    for (const values of [
      [-0, -1, -2, Number.NaN],
      [0, 1, -Infinity],
      [2, Infinity],
    ]) {
      await floats.write(values.map((value) => ({ f: value, d: value })));
    }
    for (const [name, type] of [
      ['f', 'FLOAT'],
      ['d', 'DOUBLE'],
    ]) {
      assert.equal((await assertReads(lake, table, `${name} = CAST(0 AS ${type})`, 2)).length, 2);
      for (const value of [-2, -1, 1, 2]) await assertReads(lake, table, `${name} = CAST(${value} AS ${type})`, 1);
    }
  }
});

test('an old index follows its column through a rename and a wider type, and is passed over after another change', async () => {
  const { lake } = await openLake();
  await lake.query(`CREATE TABLE t (a SMALLINT, b INT, c INT, m MAP<STRING, INT>) WITH (${NO_STATS},
      'file-index.bitmap.columns' = 'a,m[k]', 'file-index.bloom-filter.columns' = 'b,c', 'file-index.bitmap.m[k].version' = '1');
    INSERT INTO t VALUES (CAST(1 AS SMALLINT), 10, 100, MAP['k', 1]); INSERT INTO t VALUES (CAST(2 AS SMALLINT), 20, 200, MAP['j', 1]);
    ALTER TABLE t RENAME a TO z; ALTER TABLE t RENAME b TO a; ALTER TABLE t RENAME m TO pairs;
    ALTER TABLE t MODIFY (z BIGINT, a BIGINT, c STRING)`);
  await assertReads(lake, 't', 'z = 1', 1);
  await assertReads(lake, 't', 'z = 65537', 0);
  await assertReads(lake, 't', 'a = 20', 1);
  assert.equal((await assertReads(lake, 't', "c = '100'", 2)).length, 1);
  assert.deepEqual(await lake.query("SELECT * FROM `t$options` WHERE `key` LIKE '%bitmap%' ORDER BY `key`"), [
    { key: 'file-index.bitmap.columns', value: 'z,pairs[k]' },
    { key: 'file-index.bitmap.pairs[k].version', value: '1' },
  ]);
});

test('a file that replaces a matching row is read though its index has no match', async () => {
  const { lake } = await openLake();
  const options = `${NO_STATS}, 'bucket' = '1', 'file-index.bitmap.columns' = 'a,b', 'file-index.bloom-filter.columns' = 'id'`;
  for (const [table, engine] of [
    ['whole', 'deduplicate'],
    ['parts', 'partial-update'],
  ]) {
    await lake.query(`CREATE TABLE ${table} (id INT PRIMARY KEY NOT ENFORCED, a INT, b INT) WITH (${options}, 'merge-engine' = '${engine}');
      INSERT INTO ${table} VALUES (1, 1, CAST(NULL AS INT)), (5, 5, 5), (9, 9, 9);
      INSERT INTO ${table} VALUES (1, CAST(NULL AS INT), 2), (9, 0, 0)`);
    assert.deepEqual(await assertReads(lake, table, 'a = 9', 2), []);
    await assertReads(lake, table, 'id = 5', 1);
  }
  await assertReads(lake, 'whole', 'a = 1 AND b = 2', 0);
  assert.deepEqual(await assertReads(lake, 'parts', 'a = 1 AND b = 2', 2), ['[1,1,2]']);
});

describe('index files', () => {
  const BESIDE = `${NO_STATS}, 'file-index.bitmap.columns' = 'a', 'file-index.in-manifest-threshold' = '0 b'`;
  const assertPaired = (warehouse, table, count) => {
    const data = namesIn(warehouse, table, '.parquet').filter((path) => path.includes('/data-'));
    assert.deepEqual(
      namesIn(warehouse, table, '.index'),
      data.map((path) => `${path}.index`),
    );
    assert.equal(data.length, count);
  };

  test('come and go with their data files, through changes, streams, compaction and expiry', async () => {
    const { lake, warehouse } = await openLake();
    await lake.query(`CREATE TABLE t (p INT, a INT) PARTITIONED BY (p) WITH (${BESIDE}, 'compaction.min.file-num' = '2');
      INSERT INTO t VALUES (1, 1), (2, 2); INSERT INTO t VALUES (1, 3), (1, 4); DELETE FROM t WHERE a = 3;
      CALL sys.compact('default.t'); CALL sys.expire_snapshots(\`table\` => 'default.t', retain_max => 1, retain_min => 1);
      CALL sys.remove_orphan_files('default.t')`);
    assertPaired(warehouse, 't', 2);
    await assertReads(lake, 't', 'a = 4', 1);
    await assertReads(lake, 't', 'a = 3', 0);

    await lake.query(`${THOUSAND};
      CREATE TABLE k (a INT PRIMARY KEY NOT ENFORCED) WITH (${BESIDE}, 'changelog-producer' = 'input');
      SET 'execution.runtime-mode' = 'streaming'`);
    for await (const { job } of lake.execute('INSERT INTO k SELECT 2 * n FROM numbers')) await job.done;
    await lake.query("SET 'execution.runtime-mode' = 'batch'");
    assertPaired(warehouse, 'k', 1);
    await assertReads(lake, 'k', 'a = 501', 0);
  });

  test('are left out for small indexes', async () => {
    const { lake, warehouse } = await openLake();
    await lake.query(
      `CREATE TABLE t (a INT) WITH ('file-index.bloom-filter.columns' = 'a'); INSERT INTO t VALUES (1), (3)`,
    );
    assert.deepEqual(namesIn(warehouse, 't', '.index'), []);
    await assertReads(lake, 't', 'a = 2', 0);
  });

  test('cost a warning and no answer when missing or cut short', async () => {
    for (const harm of [rmSync, (path) => writeFileSync(path, readFileSync(path).subarray(0, 60))]) {
      const { lake, warehouse } = await openLake();
      await lake.query(`CREATE TABLE t (a INT) WITH (${BESIDE}); INSERT INTO t VALUES (1), (3)`);
      harm(namesIn(warehouse, 't', '.index')[0]);
      const warned = once(process, 'warning');
      assert.deepEqual(await lake.query('SELECT a FROM t WHERE a = 3'), [{ a: 3 }]);
      assert.match((await warned)[0].message, /the index of .*data-.* is passed over/);
    }
  });
});

test('an index that cannot be built is refused in DDL, and other kinds are kept', async () => {
  const { lake } = await openLake();
  const create = (options) =>
    lake.query(`CREATE TABLE t (id INT, price DECIMAL(5, 2), ok BOOLEAN, raw BYTES) WITH (${options})`);
  await assert.rejects(create("'file-index.bitmap.columns' = 'prize'"), /names 'prize'.*did you mean 'price'/);
  await assert.rejects(create("'file-index.bitmap.columns' = 'price'"), /cannot hold DECIMAL\(5, 2\)/);
  await assert.rejects(create("'file-index.bitmap.columns' = 'raw'"), /cannot hold BYTES/);
  await assert.rejects(create("'file-index.bloom-filter.columns' = 'ok'"), /cannot hold BOOLEAN/);
  await assert.rejects(create("'file-index.bloom-filter.columns' = 'id[k]'"), /no MAP with string keys/);
  await assert.rejects(create("'file-index.bloom-filter.id.fpp' = '1'"), /between 0 and 1/);
  await assert.rejects(
    create("'file-index.bloomfilter.columns' = 'id'"),
    /did you mean 'file-index.bloom-filter.columns'/,
  );
  await create("'file-index.bsi.columns' = 'price', 'file-index.bitmap.columns' = 'id'");
  await assert.rejects(lake.query('ALTER TABLE t DROP id'), /names 'id'.*RESET/);
  await assert.rejects(lake.query('ALTER TABLE t MODIFY id DECIMAL(12, 0)'), /cannot hold DECIMAL/);
  await lake.query('INSERT INTO t (id, price) VALUES (1, 2.5)');
  assert.deepEqual(await lake.query('SELECT id FROM t WHERE price = 2.5'), [{ id: 1 }]);
});
