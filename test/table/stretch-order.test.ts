import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { inFewStretches } from '../../src/table/scan/stretch-order.ts';
import { openLake } from '../support/lake.ts';

const filesOf = (buckets) =>
  buckets.flatMap((schemas, number) => {
    const bucket = { number };
    return schemas.map((schemaId, i) => ({ bucket, file: { schemaId, name: `${number}-${i}.parquet` } }));
  });

test('files of one schema come together, and those of each bucket stay in order', () => {
  const evolved = inFewStretches(filesOf(Array.from({ length: 40 }, (_, i) => [0, 1, 2].slice(i % 3))));
  assert.equal(evolved.filter(({ file }, i) => file.schemaId !== evolved[i - 1]?.file.schemaId).length, 3);
  const buckets = fc.array(fc.array(fc.nat(3), { maxLength: 6 }), { minLength: 20, maxLength: 30 });
  for (const files of fc.sample(buckets, { seed: 1, numRuns: 30 }).map(filesOf)) {
    assert.deepEqual(
      inFewStretches(files).toSorted((left, right) => left.bucket.number - right.bucket.number),
      files,
    );
  }
});

test('many partitions with files from before and after a new column read rightly', async () => {
  const { lake } = await openLake();
  const rows = (make) => Array.from({ length: 20 }, (_, p) => make(p));
  for (const [name, key, expected] of [
    [
      'keyed',
      ', PRIMARY KEY (p, k) NOT ENFORCED',
      (p) => [
        [p, 1, null],
        [p, 2, p],
      ],
    ],
    [
      'appended',
      '',
      (p) => [
        [p, 1, null],
        [p, 2, null],
        [p, 2, p],
      ],
    ],
  ]) {
    await lake.query(`CREATE TABLE ${name} (p INT, k INT${key}) PARTITIONED BY (p) ${key && "WITH ('bucket' = '1')"}`);
    await lake.query(`INSERT INTO ${name} VALUES ${rows((p) => `(${p}, 1), (${p}, 2)`)}`);
    await lake.query(`ALTER TABLE ${name} ADD v INT`);
    await lake.query(`INSERT INTO ${name} VALUES ${rows((p) => `(${p}, 2, ${p})`)}`);
    for (const where of ['WHERE k > 0', '']) {
      const found = await lake.query(`SELECT * FROM ${name} ${where} ORDER BY p, k, v`);
      assert.deepEqual(found.map(Object.values), rows(expected).flat());
    }
  }
});
