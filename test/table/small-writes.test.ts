// Small writes are held in memory, and larger ones go through the engine. Both must give the same table.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { numbers, withOptions } from '../../scripts/statements.ts';
import { openLake, recordedRows } from '../support/lake.ts';

const { lake } = await openLake();
await lake.query(`${numbers('few', 400)}; ${numbers('many', 50_000)}`);
const create = (name, options) =>
  lake.query(`CREATE TABLE ${name} (k STRING, v BIGINT, PRIMARY KEY (k) NOT ENFORCED) ${withOptions(options)}`);

for (const [name, options, valueOfKey0] of [
  ['newest', { bucket: 1 }, (count) => count - 100],
  ['oldest', { bucket: -1, 'merge-engine': 'first-row' }, () => 0],
  [
    'summed',
    { bucket: 1, 'merge-engine': 'aggregation', 'fields.v.aggregate-function': 'sum' },
    (count) => ((count - 100) * count) / 200,
  ],
] as const) {
  test(`repeated keys are ${name} alike, and counted, in a small write and in a large one`, async () => {
    for (const [source, count] of [
      ['few', 400],
      ['many', 50_000],
    ] as const) {
      const table = `${name}_${source}`;
      await create(table, options);
      const { value } = await lake
        .execute(`INSERT INTO ${table} SELECT CAST(MOD(n, 100) AS STRING), n FROM ${source}`)
        .next();
      assert.equal(value?.kind === 'count' && value.count, count);
      assert.deepEqual(await recordedRows(lake, `SELECT v FROM ${table} WHERE k = '0'`), [`[${valueOfKey0(count)}]`]);
      assert.deepEqual(await recordedRows(lake, `SELECT SUM(record_count) FROM \`${table}$files\``), ['[100]']);
    }
  });
}

test('a small input that a join makes large is written once', async () => {
  await create('joined', { bucket: -1 });
  await lake.query('INSERT INTO joined SELECT CAST(a.n * 400 + b.n AS STRING), 1 FROM few a, few b');
  await lake.query("INSERT INTO joined VALUES ('7', 2)");
  assert.deepEqual(await recordedRows(lake, 'SELECT COUNT(*), SUM(v) FROM joined'), ['[160000,160001]']);
});
