import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openLake } from '../support/lake.ts';

const keys = Array.from({ length: 8 }, (_, i) => ({ k: `2024-01-01 00:00:${10 + i}` }));

for (const precisions of [
  [3, 6],
  [6, 3],
]) {
  test(`timestamp keys find their buckets when one connection writes precision ${precisions.join(' and then ')}`, async () => {
    const { lake } = await openLake();
    for (const precision of precisions) {
      await lake.query(`CREATE TABLE t${precision} (k TIMESTAMP(${precision}) PRIMARY KEY NOT ENFORCED)
        WITH ('bucket' = '4')`);
      const table = await lake.table(`default.t${precision}`);
      await table.write(keys);
      for (const key of keys) assert.deepEqual(await table.get(key), key);
    }
  });
}
