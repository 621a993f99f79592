import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openLake } from '../support/lake.ts';

const { lake } = await openLake();

for (const [i, [type, value]] of [
  ['STRING', "'a'"],
  ['BYTES', "x'61'"],
  ['INT', '7'],
  ['BOOLEAN', 'TRUE'],
  ['DECIMAL(30, 2)', '1.50'],
].entries()) {
  test(`filters tell NULL from the only value that a page of ${type} holds`, async () => {
    await lake.query(
      `CREATE TABLE t${i} (k INT, v ${type}); INSERT INTO t${i} VALUES (1, ${value}), (2, CAST(NULL AS ${type}))`,
    );
    const keys = async (filter) => (await lake.query(`SELECT k FROM t${i} WHERE ${filter}`)).map(({ k }) => k);
    assert.deepEqual(await keys('v IS NULL'), [2]);
    assert.deepEqual(await keys(`v IS DISTINCT FROM ${value}`), [2]);
    assert.deepEqual(await keys('v IS NOT NULL'), [1]);
  });
}
