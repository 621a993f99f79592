// The paths that only many rows take: spilling, key indexes, and merges that skip the bulk of a bucket.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock, test } from 'node:test';
import { KeyIndex } from '../../src/table/scan/key-index.ts';
import { openLake } from '../support/lake.ts';

async function lakeWithNumbers(count, options) {
  const opened = await openLake(options);
  await opened.lake.query(`CREATE TEMPORARY TABLE numbers (n BIGINT) WITH ('connector' = 'datagen',
    'number-of-rows' = '${count}', 'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '${count - 1}')`);
  return opened;
}

const one = async (lake, sql) => Object.values((await lake.query(sql))[0]);
const SUMS = "'merge-engine' = 'aggregation', 'fields.v.aggregate-function' = 'sum'";
const keyOf = { BIGINT: (number) => number, STRING: (number) => `'key ' || CAST(${number} AS STRING)` };

for (const type of ['BIGINT', 'STRING']) {
  for (const [engine, options, merge] of [
    ['deduplicate', "'bucket' = '2'", (_, value) => value],
    ['aggregation', `'bucket' = '2', ${SUMS}`, (old = 0, value) => old + value],
    ['lookup', `'bucket' = '-1', 'changelog-producer' = 'lookup', ${SUMS}`, (old = 0, value) => old + value],
    ['deletion vectors', "'bucket' = '2', 'deletion-vectors.enabled' = 'true'", (_, value) => value],
  ]) {
    test(`${engine} by ${type} keys: a write larger than memory, upserts and compaction agree with a map`, async () => {
      const { lake } = await lakeWithNumbers(500_000, { memory: '256MB' });
      await lake.query(
        `CREATE TABLE t (k ${type} PRIMARY KEY NOT ENFORCED, id BIGINT, v BIGINT, pad STRING) WITH (${options})`,
      );
      const model = new Map();
      const write = async (count, step) => {
        const id = `MOD(n * ${step}, 450001) - 1000`;
        await lake.query(
          `INSERT INTO t SELECT ${keyOf[type](id)}, ${id}, n, MD5(CAST(n AS STRING)) FROM numbers WHERE n < ${count}`,
        );
        for (let n = 0; n < count; n++)
          model.set(((n * step) % 450001) - 1000, merge(model.get(((n * step) % 450001) - 1000), n));
      };
      const check = async () => {
        const weighted = [...model].reduce((sum, [id, value]) => sum + BigInt(id * value), 0n);
        assert.deepEqual(await one(lake, 'SELECT COUNT(*), SUM(id * v) FROM t'), [BigInt(model.size), weighted]);
      };
      await write(500_000, 7919);
      await check();
      await write(20_000, 104_729);
      await write(300, 15_485_863);
      await check();
      await lake.query("CALL sys.compact('default.t')");
      await check();
      assert.deepEqual(await one(lake, 'SELECT SUM(record_count) FROM `t$files`'), [BigInt(model.size)]);
    });
  }
}

for (const type of ['BIGINT', 'STRING']) {
  test(`one repeated ${type} key among many, which a sample misses, is still merged`, async () => {
    const { lake } = await lakeWithNumbers(600_001);
    await lake.query(
      `CREATE TABLE t (k ${type} PRIMARY KEY NOT ENFORCED, v BIGINT) WITH ('target-file-size' = '500 kb')`,
    );
    for (const repeated of [5, 6]) {
      const key = keyOf[type](`IF(n = 600000, ${repeated}, 599999 - n)`);
      await lake.query(`INSERT OVERWRITE t SELECT ${key}, n FROM numbers`);
      assert.deepEqual(await one(lake, 'SELECT SUM(record_count) FROM `t$files`'), [600_000n]);
      assert.deepEqual(await one(lake, `SELECT v FROM t WHERE k = ${keyOf[type](repeated)}`), [600_000n]);
    }
  });
}

for (const options of ["'changelog-producer' = 'lookup'", "'deletion-vectors.enabled' = 'true'"]) {
  test(`small commits probe a key index once their files are hot, with ${options}`, async () => {
    const { find } = KeyIndex.prototype;
    let found = 0;
    const probes = mock.method(KeyIndex.prototype, 'find', function (keys, take) {
      find.call(this, keys, (...record) => {
        found++;
        take(...record);
      });
    });
    const { lake } = await lakeWithNumbers(150_000);
    await lake.query(`CREATE TABLE t (day INT, k STRING, v BIGINT, tags ARRAY<STRING>, PRIMARY KEY (day, k) NOT ENFORCED)
      PARTITIONED BY (day) WITH (${options}, ${SUMS})`);
    await lake.query("INSERT INTO t SELECT 1, 'key ' || CAST(n AS STRING), n, ARRAY[CAST(n AS STRING)] FROM numbers");
    const table = await lake.table('default.t');
    for (let round = 1; round <= 6; round++) {
      const keys = [0, 77, 149_999, 150_000, round * 1000].map((n) => ({ day: 1, k: `key ${n}` }));
      await table.write(keys.map((key) => ({ ...key, v: 1 })));
      const rows = await table.getMany([...keys, { day: 2, k: 'key 0' }, { day: 1, k: 'key 5' }]);
      assert.deepEqual(
        rows.map((row) => row && [Number(row.v), row.tags]),
        [
          [round, ['0']],
          [77 + round, ['77']],
          [149_999 + round, ['149999']],
          [round, null],
          [round * 1000 + 1, [`${round * 1000}`]],
          undefined,
          [5, ['5']],
        ],
      );
    }
    assert.ok(found > 0);
    probes.mock.restore();
    assert.deepEqual(await one(lake, 'SELECT COUNT(*), SUM(v) FROM t'), [150_001n, (149_999n * 150_000n) / 2n + 30n]);
  });
}

test('an append table keeps its order and few files through many commits and partitions', async () => {
  const { lake } = await lakeWithNumbers(3000);
  await lake.query('CREATE TABLE t (n BIGINT, p INT) PARTITIONED BY (p)');
  for (let start = 0; start < 3000; start += 100) {
    await lake.query(
      `INSERT INTO t SELECT n, CAST(MOD(n, 3) AS INT) FROM numbers WHERE n >= ${start} AND n < ${start + 100}`,
    );
  }
  const order = (await lake.query('SELECT n FROM t')).map(({ n }) => Number(n));
  assert.deepEqual(
    order,
    [0, 1, 2].flatMap((p) => Array.from({ length: 1000 }, (_, i) => i * 3 + p)),
  );
  assert.ok((await one(lake, 'SELECT COUNT(*) FROM `t$files`'))[0] < 30n);
});

for (const [damage, harm] of [
  ['cut', (path) => truncateSync(path, 1000)],
  ['with a damaged page header', (path) => writeFileSync(path, readFileSync(path).fill(255, 4, 40))],
]) {
  test(`a data file ${damage} is named, and the compaction that met it commits nothing`, async () => {
    const { lake, warehouse } = await lakeWithNumbers(9000);
    await lake.query('CREATE TABLE t (pad STRING, n BIGINT)');
    for (let i = 0; i < 10; i++)
      await lake.query(
        "INSERT INTO t /*+ OPTIONS('write-only' = 'true') */ SELECT MD5(CAST(n AS STRING)), n FROM numbers",
      );
    const bucket = join(warehouse, 'default.db/t/bucket-0');
    const names = readdirSync(bucket);
    harm(join(bucket, names[3]));
    const named = (error) => error.kind === 'corrupt' && error.message.includes(names[3]);
    await assert.rejects(lake.query('SELECT COUNT(DISTINCT pad) FROM t'), named);
    await assert.rejects(lake.query("CALL sys.compact('default.t')"), named);
    assert.deepEqual(readdirSync(bucket), names);
    assert.deepEqual(await one(lake, 'SELECT MAX(snapshot_id) FROM `t$snapshots`'), [10n]);
  });
}
