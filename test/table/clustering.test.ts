import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { numbers, withOptions } from '../../scripts/statements.ts';
import { ALWAYS } from '../../src/expr/predicate.ts';
import { LocalStore } from '../../src/storage/local-store.ts';
import { hilbert, zOrder } from '../../src/table/clustering/curves.ts';
import { sortTable } from '../../src/table/compact/sort.ts';
import { openTable } from '../../src/table/table.ts';
import { engine } from '../support/engine.ts';
import { INDEXED_COLUMNS, insertIndexed, THOUSAND } from '../support/indexed-columns.ts';
import { openLake, recordedRows } from '../support/lake.ts';
import { newContext } from '../support/metadata.ts';
import { filesRead } from '../support/pruning.ts';

const sortBy = (table, strategy, columns, more = '') =>
  `CALL sys.compact(\`table\` => 'default.${table}', order_strategy => '${strategy}', order_by => '${columns}'${more})`;
const valuesOf = async (lake, query) => (await lake.query(query)).flatMap(Object.values);

describe('curves', () => {
  function cellsInOrder(curve, axes, bits) {
    const path = [];
    for (let index = 0; index < 2 ** (axes * bits); index++) {
      const cell = Array.from({ length: axes }, (_, axis) => (index >> (axis * bits)) & (2 ** bits - 1));
      path[curve(Int32Array.from(cell), bits)] = cell;
    }
    assert.equal(Object.keys(path).length, 2 ** (axes * bits));
    assert.equal(path.length, 2 ** (axes * bits));
    return path;
  }

  test('Z-order visits the quarters in turn', () => {
    assert.equal(
      cellsInOrder(zOrder, 2, 2)
        .map((cell) => cell.join(''))
        .join(' '),
      '00 01 10 11 02 03 12 13 20 21 30 31 22 23 32 33',
    );
  });

  test("Hilbert's curve visits every cell, each next to the one before", () => {
    for (const [axes, bits] of [
      [2, 1],
      [2, 6],
      [3, 4],
      [5, 3],
      [12, 1],
    ]) {
      const path = cellsInOrder(hilbert, axes, bits);
      for (let i = 1; i < path.length; i++) {
        assert.equal(
          path[i].reduce((sum, value, axis) => sum + Math.abs(value - path[i - 1][axis]), 0),
          1,
        );
      }
    }
  });
});

describe('a range query on two columns', () => {
  const ROWS = 160_000;
  /** The columns are independent, and alike in nothing: one is skewed, and the other has a long common prefix. */
  const POINTS = `SELECT POWER(1.01, MOD(n * 7919, 997)), 'https://example.com/products/' || CAST(1000 + MOD(n * 104729, 1009) AS STRING) FROM numbers`;
  const X = 'x BETWEEN POWER(1.01, 300) AND POWER(1.01, 380)';
  const Y = "y BETWEEN 'https://example.com/products/1600' AND 'https://example.com/products/1680'";
  const SMALL_FILES = { 'target-file-size': '1 kb', 'metadata.stats-mode': 'full' };

  async function assertClustered(lake, table, where = 'TRUE') {
    const query = (condition) => `SELECT COUNT(*) FROM ${table} WHERE ${where} AND ${condition}`;
    const share = async (condition) => {
      const { read, total } = await filesRead(lake, query(condition));
      assert.ok(total > 60);
      return read / total;
    };
    assert.ok((await share(`${X} AND ${Y}`)) < 0.1);
    assert.ok((await share(X)) < 0.4);
    assert.ok((await share(Y)) < 0.4);
    assert.deepEqual(
      await valuesOf(lake, query(`${X} AND ${Y}`)),
      await valuesOf(lake, `SELECT COUNT(*) FROM (${POINTS}) AS p (x, y) WHERE ${X} AND ${Y}`),
    );
  }

  test('reads under a tenth of the files that a clustered write leaves', async () => {
    const { lake } = await openLake();
    await lake.query(`${numbers('numbers', ROWS)};
      CREATE TABLE t (x DOUBLE, y STRING) ${withOptions({ ...SMALL_FILES, 'sink.clustering.by-columns': 'x,y' })};
      INSERT INTO t ${POINTS}`);
    await assertClustered(lake, 't');
  });

  test('reads every file before a sort compaction, and under a tenth after it', async () => {
    const { lake } = await openLake();
    await lake.query(`${numbers('numbers', ROWS)};
      CREATE TABLE t (x DOUBLE, y STRING, p INT) PARTITIONED BY (p) ${withOptions(SMALL_FILES)};
      INSERT INTO t SELECT *, 1 FROM (${POINTS}) UNION ALL SELECT -CAST(n AS DOUBLE), 'a', 2 FROM numbers WHERE n < 9000`);
    const { read, total } = await filesRead(lake, `SELECT * FROM t WHERE p = 1 AND ${X} AND ${Y}`);
    assert.equal(read, total);
    await lake.query(sortBy('t', 'hilbert', 'x,y'));
    await assertClustered(lake, 't', 'p = 1');
  });
});

for (const format of ['parquet', 'orc', 'avro']) {
  test(`the bounds of floats rule ${format} files out, and lose neither zero nor a NaN`, async () => {
    const { lake } = await openLake();
    await lake.query(`CREATE TABLE t (x DOUBLE) WITH ('file.format' = '${format}')`);
    const table = await lake.table('t');
    for (const values of [
      [-2, -0],
      [1, 2],
      [3, Number.NaN],
    ])
      await table.write(values.map((x) => ({ x })));
    for (const [condition, values, files] of [
      ['x BETWEEN 0.0 AND 0.5', [-0], 2],
      ['x < -2', [], 1],
      ['x > 3.5', [Number.NaN], 3],
      ['x <> 1 AND x < 2.5', [-2, -0, 2], 3],
    ]) {
      const query = `SELECT x FROM t WHERE ${condition}`;
      assert.deepEqual([await valuesOf(lake, query), (await filesRead(lake, query)).read], [values, files], condition);
    }
  });
}

test('every type sorts by every strategy, and no row changes', async () => {
  const { lake } = await openLake();
  const columns = INDEXED_COLUMNS.map(({ quoted, type }) => `${quoted} ${type}`);
  await lake.query(`${THOUSAND}; CREATE TABLE t (n INT, ${columns}) PARTITIONED BY (flag); ${insertIndexed('t', 'TRUE')};
    ALTER TABLE t ADD price DECIMAL(30, 2); INSERT INTO t (n, single, twice, price) VALUES (0, -CAST(0 AS FLOAT), CAST('NaN' AS DOUBLE), 1.5)`);
  const rows = async () => (await recordedRows(lake, 'SELECT *, CAST(single AS STRING) FROM t')).sort();
  const before = await rows();
  const names = ['single', 'price', ...INDEXED_COLUMNS.map(({ name }) => name)];
  for (const strategy of ['order', 'zorder', 'hilbert']) {
    await lake.query(sortBy('t', strategy, names));
    assert.deepEqual(await rows(), before);
  }
});

test('`order` sorts each partition with NULL first, in writes and in the compactions after them', async () => {
  const { lake } = await openLake();
  await lake.query(`CREATE TABLE t (p INT, a INT, b STRING) PARTITIONED BY (p)
      WITH ('clustering.columns' = 'a,b', 'clustering.strategy' = 'order', 'compaction.min.file-num' = '2');
    INSERT INTO t VALUES (1, 2, 'b'), (2, 9, 'z'), (1, CAST(NULL AS INT), 'c'), (1, 2, 'a'), (2, 0, 'y'), (1, -1, 'd')`);
  const read = async () => (await valuesOf(lake, 'SELECT b FROM t')).join('');
  assert.equal(await read(), 'cdabyz');
  await lake.query("INSERT INTO t VALUES (1, 0, 'e')");
  assert.equal(await read(), 'cdabeyz');
  await lake.query("CALL sys.compact('default.t')");
  assert.equal(await read(), 'cdeabyz');
  await lake.query(
    `CREATE TABLE u (a INT); INSERT INTO u /*+ OPTIONS('sink.clustering.by-columns' = 'a') */ VALUES (2), (3), (1)`,
  );
  assert.deepEqual(await valuesOf(lake, 'SELECT a FROM u'), [1, 2, 3]);
});

test('a sort keeps to its partitions, drops deleted rows, and is no change to a stream', async () => {
  const { lake } = await openLake();
  await lake.query(`CREATE TABLE t (p INT, a INT) PARTITIONED BY (p) WITH ('deletion-vectors.enabled' = 'true');
    ${sortBy('t', 'zorder', 'a,p')};
    INSERT INTO t VALUES (1, 3), (1, 2), (1, 1), (1, 6), (1, 7), (1, 8), (2, 5), (2, 4); DELETE FROM t WHERE a = 2;
    ${sortBy('t', 'order', 'a', ", partitions => 'p=1'")}`);
  assert.deepEqual(await valuesOf(lake, 'SELECT a FROM t'), [1, 3, 6, 7, 8, 5, 4]);
  assert.deepEqual(await valuesOf(lake, 'SELECT commit_kind FROM t$snapshots ORDER BY snapshot_id DESC LIMIT 1'), [
    'COMPACT',
  ]);
  assert.deepEqual(await valuesOf(lake, 'SELECT COUNT(*) FROM t$table_indexes'), [0n]);
});

test('a sort makes the dynamic buckets of a primary-key table into clusters', async () => {
  const { lake } = await openLake();
  await lake.query(`${THOUSAND};
    CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, x INT, y INT) WITH ('bucket' = '-1', 'dynamic-bucket.target-row-num' = '50');
    INSERT INTO t SELECT n, MOD(n * 17, 31), MOD(n * 11, 29) FROM numbers; DELETE FROM t WHERE id = 5`);
  const query = 'SELECT id FROM t WHERE x < 5 AND y < 5';
  const before = (await valuesOf(lake, query)).sort();
  await lake.query(`${sortBy('t', 'hilbert', 'x,y')}; INSERT INTO t VALUES (999, 30, 30)`);
  assert.deepEqual((await valuesOf(lake, query)).sort(), before);
  assert.ok((await filesRead(lake, query)).read <= 3);
  assert.deepEqual(await valuesOf(lake, 'SELECT COUNT(*) FROM t'), [999n]);
});

describe('a sort beside other writers', () => {
  /** Sorts `t` by `a`. Each time that it has written its files, `rival` gets to commit first. Gives the sort's attempts. */
  async function sortAgainst(warehouse, rival) {
    let attempts = 0;
    class Interrupted extends LocalStore {
      async adopt(files) {
        await super.adopt(files);
        await rival(attempts++);
      }
    }
    const table = await openTable(newContext(new Interrupted()), { path: join(warehouse, 'default.db/t'), name: 't' });
    await engine.withWork((work) => sortTable(work, table, { strategy: 'order', columns: [0] }, ALWAYS));
    return attempts;
  }

  test('keeps the rows that are appended meanwhile, and need not start again', async () => {
    const { lake, warehouse } = await openLake();
    await lake.query('CREATE TABLE t (a INT); INSERT INTO t VALUES (3), (1); INSERT INTO t VALUES (2)');
    assert.equal(await sortAgainst(warehouse, () => lake.query('INSERT INTO t VALUES (9), (0)')), 1);
    assert.deepEqual(await valuesOf(lake, 'SELECT a FROM t'), [1, 2, 3, 9, 0]);
  });

  for (const vectors of [false, true]) {
    test(`does not bring back a row that is deleted meanwhile${vectors ? ' by a vector' : ''}`, async () => {
      const { lake, warehouse } = await openLake();
      await lake.query(
        `CREATE TABLE t (a INT) WITH ('deletion-vectors.enabled' = '${vectors}'); INSERT INTO t VALUES (3), (1), (2)`,
      );
      assert.equal(
        await sortAgainst(warehouse, (attempt) => attempt === 0 && lake.query('DELETE FROM t WHERE a = 2')),
        2,
      );
      assert.deepEqual(await valuesOf(lake, 'SELECT a FROM t'), [1, 3]);
    });
  }

  test('keeps to its column when the table is altered meanwhile', async () => {
    const { lake, warehouse } = await openLake();
    await lake.query('CREATE TABLE t (a INT); INSERT INTO t VALUES (3), (1), (2)');
    const rival = 'ALTER TABLE t ADD b INT FIRST; UPDATE t SET b = -a';
    assert.equal(await sortAgainst(warehouse, (attempt) => attempt === 0 && lake.query(rival)), 2);
    assert.deepEqual(await valuesOf(lake, 'SELECT b FROM t'), [-1, -2, -3]);
  });

  test('finishes though a writer deletes from one file during every attempt', async () => {
    const { lake, warehouse } = await openLake();
    await lake.query(`CREATE TABLE t (a INT) WITH ('deletion-vectors.enabled' = 'true', 'write-only' = 'true');
      INSERT INTO t VALUES (5), (3), (4), (1), (2); INSERT INTO t VALUES (10), (11), (12), (13)`);
    assert.equal(await sortAgainst(warehouse, (attempt) => lake.query(`DELETE FROM t WHERE a = ${10 + attempt}`)), 2);
    assert.deepEqual(await valuesOf(lake, 'SELECT a FROM t'), [1, 2, 3, 4, 5, 12, 13]);
  });

  test('finishes though a writer merges the newest files during every attempt', async () => {
    const { lake, warehouse } = await openLake();
    await lake.query(`${numbers('numbers', 100_000, 'INT')}; CREATE TABLE t (a INT, noise STRING) WITH ('compaction.min.file-num' = '1');
      INSERT INTO t SELECT 99999 - n, MD5(CAST(n AS STRING)) FROM numbers; INSERT INTO t VALUES (-1, '')`);
    assert.equal(await sortAgainst(warehouse, () => lake.query("INSERT INTO t VALUES (-1, '')")), 2);
    assert.deepEqual(await valuesOf(lake, 'SELECT a FROM t'), [...Array(100_000).keys(), -1, -1, -1]);
  });
});

test('what cannot be sorted is refused, with the reason', async () => {
  const { lake } = await openLake();
  await lake.query(`CREATE TABLE t (x INT, tags ARRAY<INT>);
    CREATE TABLE fixed (x INT) WITH ('bucket' = '1', 'bucket-key' = 'x', 'sink.clustering.by-columns' = 'x');
    INSERT INTO fixed VALUES (2), (1)`);
  assert.deepEqual(await valuesOf(lake, 'SELECT x FROM fixed'), [2, 1]);
  for (const [statement, message] of [
    [sortBy('t', 'zorder', 'X'), /order_by names 'X', which is no stored column; did you mean 'x'/],
    ["ALTER TABLE t SET ('clustering.columns' = 'latitude')", /no stored column; take the name out/],
    [sortBy('t', 'order', 'tags'), /ARRAY has no order/],
    [sortBy('t', 'peano', 'x'), /one of order, zorder, hilbert/],
    [sortBy('t', 'order', ' , '), /needs both order_strategy and order_by/],
    [sortBy('t', '', 'x'), /needs both order_strategy and order_by/],
    [sortBy('fixed', 'order', 'x'), /fixed number of buckets/],
    ["ALTER TABLE t SET ('sink.clustering.by-columns' = 'y')", /'sink.clustering.by-columns' names 'y'/],
  ]) {
    await assert.rejects(lake.query(statement), { kind: 'invalid', message });
  }
});
