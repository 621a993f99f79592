// Scans, counts and look-ups each have short cuts of their own. All must agree with a plain model, for any type of key.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { withOptions } from '../../scripts/statements.ts';
import { parseType } from '../../src/sql/parse/parse.ts';
import { valueConverter } from '../../src/types/values.ts';
import { openLake } from '../support/lake.ts';
import { anyValue } from '../support/values.ts';

const { lake } = await openLake();
const VALUE = 'MAP<STRING, ARRAY<DOUBLE>>';
const show = (value) => inspect(value, { depth: null, sorted: true });

function valuesOf(text) {
  const type = parseType(text);
  return anyValue(type).map(valueConverter(type));
}

const MERGES = {
  deduplicate: (_, row) => row,
  'first-row': (old) => old,
  'partial-update': (old, row) => ({ ...row, n: row.n ?? old.n, v: row.v ?? old.v }),
};

for (const [seed, [a, b, engine, options]] of [
  ['STRING', 'TIMESTAMP(6)', 'deduplicate', { bucket: 3, 'write-only': true }],
  ['STRING', 'TIMESTAMP(3)', 'partial-update', { bucket: 3, 'write-only': true }],
  ['DECIMAL(30, 5)', 'BYTES', 'deduplicate', { bucket: -1, 'deletion-vectors.enabled': true }],
  ['BOOLEAN', 'DECIMAL(4, 1)', 'first-row', { bucket: 2 }],
].entries()) {
  test(`keys of ${a} and ${b} under ${engine} are scanned, counted and looked up alike`, async () => {
    const name = `t${seed}`;
    await lake.query(`CREATE TABLE ${name} (a ${a}, b ${b}, p INT, n INT, v ${VALUE}, PRIMARY KEY (a, b, p) NOT ENFORCED)
      PARTITIONED BY (p) ${withOptions({ 'merge-engine': engine, ...options })}`);
    const table = await lake.table(`default.${name}`);
    const anyKey = fc.record({ a: valuesOf(`${a} NOT NULL`), b: valuesOf(`${b} NOT NULL`), p: fc.nat(1) });
    const keys = fc.sample(anyKey, { seed, numRuns: 80 }).map((key) => ({ ...key }));
    const write = fc.tuple(fc.constantFrom(...keys), fc.record({ n: valuesOf('INT'), v: valuesOf(VALUE) }));
    const model = new Map();
    for (const [step, count] of [90, 1, 30].entries()) {
      const written = fc.sample(write, { seed: step, numRuns: count });
      await table.write(written.map(([key, values]) => ({ ...key, ...values })));
      for (const [key, values] of written) {
        const [old, row] = [model.get(show(key)), { ...key, ...values }];
        model.set(show(key), old ? MERGES[engine](old, row) : row);
      }
      const rows = [...model.values()];
      const [{ n }] = await lake.query(`SELECT COUNT(*) AS n FROM ${name} WHERE p = 1`);
      assert.equal(Number(n), rows.filter(({ p }) => p === 1).length);
      assert.deepEqual((await table.scan().toArray()).map(show).sort(), rows.map(show).sort());
    }
    // Files get their indexes after a few look-ups.
    for (let round = 0; round < 14; round++) {
      const wanted = keys.slice(round % 2 === 0 ? 0 : -3);
      assert.deepEqual(
        await table.getMany(wanted),
        wanted.map((key) => model.get(show(key))),
      );
    }
  });
}
