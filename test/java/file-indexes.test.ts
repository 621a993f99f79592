import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { checkStep, describeMismatch } from '../../scripts/conformance/run.ts';
import { numbers } from '../../scripts/statements.ts';
import { decodeFileIndexes } from '../../src/format/file-index/container.ts';
import type { Lake } from '../../src/index.ts';
import { columnsFor, createIndexed, insertIndexed, THOUSAND, valueFor } from '../support/indexed-columns.ts';
import { needsJava, runOnJava } from '../support/java.ts';
import { openLake } from '../support/lake.ts';
import { filesRead } from '../support/pruning.ts';

const VARIANTS = [
  ['bloom', 'bloom-filter', { items: 3000, fpp: 0.001 }],
  ['listed', 'bitmap', { version: 1 }],
  ['blocks', 'bitmap', { 'index-block-size': '200 b' }],
];

/** Java returns just the rows that a bitmap names, so a wrong position shows as a wrong answer. */
const lookUps = (table, kind) =>
  columnsFor(kind)
    .map((column, i) => {
      // Java finds no row for several BYTES values at once, in any table.
      const values = (column.type === 'BYTES' ? [3] : [1, 3, 500, 801, 899]).map(
        (n) => `${column.quoted} = ${valueFor(column, n)}`,
      );
      const conditions = [...values, ...(i % 5 === 0 ? [`${column.quoted} IS NULL`] : [])];
      return `SELECT ${i}, n FROM ${table} WHERE ${conditions.join(' OR ')}`;
    })
    .join(' UNION ALL ');

const MAPS = (table) => [
  `CREATE TABLE ${table} (m MAP<STRING, INT>, d INT) WITH ('file-index.bloom-filter.columns' = 'm[a],m[b]',
    'file-index.bloom-filter.m.items' = '2000')`,
  `INSERT INTO ${table} SELECT MAP[CASE WHEN n < 600 THEN 'a' ELSE 'b' END, n], n FROM numbers`,
];

/** The second stride of an ORC file starts with NaN, and the last row group of a Parquet file ends with one. */
const ODD_ROWS = `SELECT CASE WHEN n IN (1000, 1499) THEN CAST('NaN' AS DOUBLE) ELSE n END, CAST('a  ' AS CHAR(3)) FROM longer`;

describe('file indexes and clustering, with Java on the other side', needsJava, () => {
  let lake: Lake;
  let warehouse: string;
  const answers = new Map();
  const filesOf = (table, suffix) => {
    const folder = join(warehouse, 'default.db', table, 'bucket-0');
    return readdirSync(folder).flatMap((name) => (name.endsWith(suffix) ? join(folder, name) : []));
  };
  const filled = (table, kind, settings) => [createIndexed(table, kind, settings), insertIndexed(table, 'n <= 900')];

  before(async () => {
    ({ lake, warehouse } = await openLake());
    const onJava = [THOUSAND, numbers('longer', 1500), ...MAPS('java_maps')];
    await lake.query([THOUSAND, ...MAPS('our_maps')].join(';'));
    for (const [name, kind, settings] of VARIANTS) {
      await lake.query(filled(`our_${name}`, kind, settings).join(';'));
      onJava.push(...filled(`java_${name}`, kind, settings), lookUps(`our_${name}`, kind));
    }
    // Only a reader that heeds both indexes can do without the files that are gone.
    await lake.query(`CREATE TABLE gone (a INT, b STRING) WITH ('metadata.stats-mode' = 'none',
        'file-index.bloom-filter.columns' = 'a', 'file-index.bitmap.columns' = 'b');
      INSERT INTO gone VALUES (1, 'y'); INSERT INTO gone VALUES (2, 'x')`);
    for (const path of filesOf('gone', '.parquet')) rmSync(path);
    await lake.query(`INSERT INTO gone VALUES (2, 'y');
      CREATE TABLE sorted (x INT, y INT) WITH ('sink.clustering.by-columns' = 'x,y');
      INSERT INTO sorted SELECT MOD(n * 7, 31), MOD(n, 29) FROM numbers;
      CALL sys.compact(\`table\` => 'default.sorted', order_strategy => 'hilbert', order_by => 'y,x')`);
    onJava.push(
      "SELECT * FROM gone WHERE a = 2 AND b = 'y'",
      'INSERT INTO sorted VALUES (3, 4), (2, 50)',
      'SELECT * FROM sorted WHERE x < 5 AND y < 9',
      `CREATE TABLE other_kinds (n INT, s STRING) WITH ('metadata.stats-mode' = 'none', 'file-index.bsi.columns' = 'n',
        'file-index.range-bitmap.columns' = 's', 'file-index.bitmap.columns' = 's')`,
      'INSERT INTO other_kinds SELECT n, CAST(n AS STRING) FROM numbers',
      ...['parquet', 'orc', 'avro'].map(
        (format) => `CREATE TABLE odd_${format} (x DOUBLE, c CHAR(3)) WITH ('file.format' = '${format}',
          'orc.row.index.stride' = '1000', 'metadata.stats-mode' = 'none', 'fields.x.stats-mode' = 'full', 'file-index.bitmap.columns' = 'c')`,
      ),
      // The table's options do not show that the Parquet file has several row groups.
      `EXECUTE STATEMENT SET BEGIN ${['parquet', 'orc', 'avro'].map((format) => `INSERT INTO odd_${format} /*+ OPTIONS('file.block-size' = '${format === 'parquet' ? '4 kb' : '1 mb'}') */ ${ODD_ROWS};`).join(' ')} END`,
    );
    for (const step of await runOnJava(warehouse, onJava)) {
      assert.notEqual(step.answer.kind, 'failure', `${step.sql}: ${step.answer.message}`);
      answers.set(/FROM (\w+)/.exec(step.sql)?.[1], step);
    }
  });

  async function assertAgrees(step, sql = step.sql) {
    assert.notEqual(step.answer.rows.length, 0);
    const mismatch = await checkStep(lake, { ...step, sql });
    assert.equal(mismatch && describeMismatch('Lochan against Java', mismatch), undefined);
  }

  for (const [name, kind] of VARIANTS) {
    test(`Java finds every type's values through our ${name} indexes, and we through its`, async () => {
      const step = answers.get(`our_${name}`);
      await assertAgrees(step);
      await assertAgrees(step, step.sql.replaceAll('our_', 'java_'));
      for (const column of columnsFor(kind).filter(({ type }) => type !== 'BOOLEAN')) {
        const reads = async (n) =>
          (await filesRead(lake, `SELECT n FROM java_${name} WHERE ${column.quoted} = ${valueFor(column, n)}`)).read;
        assert.deepEqual([await reads(2), await reads(502), await reads(950)], [1, 1, 0], column.name);
      }
    });
  }

  test("our Bloom filters have the same bytes as Java's, those of a map's keys too", () => {
    for (const [name, count] of [
      ['bloom', columnsFor('bloom-filter').length],
      ['maps', 2],
    ]) {
      const [ours, java] = ['our', 'java'].map((side) =>
        decodeFileIndexes(readFileSync(filesOf(`${side}_${name}`, '.index')[0])),
      );
      assert.equal(ours.size, count);
      for (const [column, kinds] of ours)
        assert.ok(kinds.get('bloom-filter').equals(java.get(column).get('bloom-filter')), column);
    }
  });

  test('Java skips files by our embedded indexes', () => assertAgrees(answers.get('gone')));

  test('Java reads and appends to a sorted table', () => assertAgrees(answers.get('sorted')));

  test("no row is lost to Java's bounds around a NaN, nor to its index of a padded CHAR", async () => {
    for (const format of ['parquet', 'orc', 'avro']) {
      const count = async (condition) => (await lake.query(`SELECT x FROM odd_${format} WHERE ${condition}`)).length;
      const counts = await Promise.all(
        ['x = 1400', 'x < 2', 'x BETWEEN 1200.5 AND 1202.5', 'x > 2000.5', 'x > 2000', 'x = 1498'].map(count),
      );
      assert.deepEqual(counts, [1, 2, 2, 2, 0, 1], format);
      assert.equal(await count(`c = '${format === 'orc' ? 'a' : 'a  '}'`), 1500, format);
    }
  });

  test('indexes of other kinds do no harm', async () => {
    assert.deepEqual(await lake.query("SELECT n FROM other_kinds WHERE n = 7 AND s = '7'"), [{ n: 7 }]);
    assert.equal((await filesRead(lake, "SELECT n FROM other_kinds WHERE s = 'x'")).read, 0);
    const [index] = filesOf('other_kinds', '.index');
    await lake.query("INSERT INTO other_kinds VALUES (-1, 'x'); CALL sys.remove_orphan_files('default.other_kinds')");
    assert.deepEqual([...decodeFileIndexes(readFileSync(index)).get('n').keys()], ['bsi']);
  });
});
