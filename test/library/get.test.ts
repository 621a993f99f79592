import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { EngineWork } from '../../src/engine/engine-work.ts';
import { openLake } from '../support/lake.ts';

const { lake } = await openLake();
let tables = 0;

async function create(definition) {
  await lake.query(`CREATE TABLE t${++tables} ${definition}`);
  return lake.table(`t${tables}`);
}

const keyed = (key, rest) => `(day INT, k STRING, n INT, v BIGINT, PRIMARY KEY (${key}) NOT ENFORCED) ${rest}`;
const PROFILES = {
  'fixed buckets in partitions': keyed('k, day, n', "PARTITIONED BY (day) WITH ('bucket' = '3')"),
  'a bucket key': keyed('k, n', "WITH ('bucket' = '3', 'bucket-key' = 'n', 'bucket-function.type' = 'mod')"),
  'keys that move between partitions': keyed('k, n', 'PARTITIONED BY (day)'),
  'deletion vectors': keyed('k, n', "WITH ('bucket' = '1', 'deletion-vectors.enabled' = 'true')"),
  'a sequence field': keyed('k, n', "WITH ('bucket' = '1', 'sequence.field' = 'v')"),
  sums: keyed('k, n', "WITH ('merge-engine' = 'aggregation', 'fields.v.aggregate-function' = 'sum')"),
};
const row = fc.record(
  {
    day: fc.nat(1),
    k: fc.constantFrom('', 'a', 'é', '😀', '～', 'a key of more than twelve bytes'),
    n: fc.integer({ min: -20, max: 20 }),
    v: fc.bigInt(0n, 1000n),
  },
  { noNullPrototype: true },
);

for (const [name, definition] of Object.entries(PROFILES)) {
  test(`with ${name}, getMany agrees with a scan before and after the files have indexes`, async (t) => {
    const table = await create(definition);
    const batch = (seed) => fc.sample(row, { seed, numRuns: 120 });
    for (const seed of [1, 2]) await table.write(batch(seed));
    if (name !== 'sums') await table.delete(batch(3));
    const keyOf = (found) => JSON.stringify(table.primaryKey.map((column) => found[column]));
    const stored = new Map((await table.scan().toArray()).map((found) => [keyOf(found), found]));
    const check = async (keys) =>
      assert.deepEqual(
        await table.getMany(keys),
        keys.map((key) => stored.get(keyOf(key))),
      );
    const queries = t.mock.method(EngineWork.prototype, 'rows');
    const readsFiles = () => queries.mock.calls.some((call) => call.arguments[0].includes('read_parquet'));
    await check(batch(1).slice(0, 5));
    assert.ok(readsFiles());
    let rounds = 0;
    do {
      queries.mock.resetCalls();
      await check([...batch(1), ...batch(4)]);
      assert.ok(++rounds < 30, 'the files get indexes');
    } while (readsFiles());
  });
}

test('nested values come back from an index as they were written', async () => {
  const table = await create(`(id INT PRIMARY KEY NOT ENFORCED,
    a ARRAY<ROW<b BOOLEAN, d DOUBLE, big BIGINT, wide DECIMAL(38, 2), raw BYTES, s STRING>>, m MAP<STRING, INT>)`);
  const members = [
    { b: true, d: -0, big: -(2n ** 63n), wide: `${'9'.repeat(36)}.01`, raw: Uint8Array.of(0, 255), s: '\ufeff😀' },
    { b: false, d: Number.NaN, big: -(2n ** 53n) + 1n, wide: '-0.01', raw: new Uint8Array(), s: '' },
    { b: null, d: 3, big: 0n, wide: null, raw: null, s: 'x'.repeat(1000) },
    null,
  ];
  const written = { id: 1, a: members, m: new Map([['least', -(2 ** 31)]]) };
  await table.write([written]);
  for (let i = 0; i < 4; i++) assert.deepEqual(await table.get({ id: 1 }), written);
});

test('a floating-point key is found by its value', async () => {
  const table = await create("(k DOUBLE PRIMARY KEY NOT ENFORCED) WITH ('bucket' = '4')");
  const rows = [Number.NaN, 0, -1.5, Number.POSITIVE_INFINITY].map((k) => ({ k }));
  await table.write(rows);
  const absent = Array.from({ length: 40 }, (_, i) => ({ k: i + 1 }));
  assert.deepEqual(await table.getMany(rows), rows);
  assert.deepEqual(await table.getMany([...rows, ...absent]), [...rows, ...absent.map(() => undefined)]);
});
