import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { allOf, anyOf, holds } from '../../src/expr/predicate.ts';
import { BitmapIndex, BitmapIndexWriter } from '../../src/format/file-index/bitmap.ts';
import { decodeFileIndexes, encodeFileIndexes } from '../../src/format/file-index/container.ts';
import { loadRoaring } from '../../src/format/roaring.ts';
import { indexesAdmit } from '../../src/table/file-index/match.ts';
import { types } from '../../src/types/data-type.ts';
import { damagedCopies } from '../support/damage.ts';
import { projectPath } from '../support/folders.ts';

const SEEDED = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: 100 };

test('a head holds any column name', () => {
  const name = fc.string({ unit: fc.oneof(fc.constant('\0'), fc.string({ unit: 'binary', maxLength: 1 })) });
  const bodies = fc.dictionary(name, fc.uint8Array().map(Buffer.from), { maxKeys: 3 });
  fc.assert(
    fc.property(fc.dictionary(name, bodies, { maxKeys: 3 }), (columns) => {
      const indexes = new Map(
        Object.entries(columns).map(([column, kinds]) => [column, new Map(Object.entries(kinds))]),
      );
      assert.deepEqual(decodeFileIndexes(encodeFileIndexes(indexes)), indexes);
    }),
    SEEDED,
  );
});

test('a bitmap index gives exactly the rows of each value', async () => {
  const roaring = await loadRoaring();
  const keys = [null, ...Array.from({ length: 41 }, (_, i) => BigInt(i - 20))];
  const columns = fc.array(fc.constantFrom(...keys), { maxLength: 200, size: 'max' });
  fc.assert(
    fc.property(columns, fc.constantFrom(1, 2), fc.nat(100), (column, version, blockSize) => {
      const rowsOf = (key) => Uint32Array.from(column.flatMap((value, row) => (value === key ? row : [])));
      const writer = new BitmapIndexWriter(types.smallint, version, blockSize, roaring);
      for (const key of keys) if (column.includes(key)) writer.add(key, rowsOf(key));
      const index = BitmapIndex.decode(writer.finish(), types.smallint, roaring);
      for (const key of keys) assert.deepEqual(index.find(key)?.(), column.includes(key) ? rowsOf(key) : undefined);
    }),
    SEEDED,
  );
});

test('a damaged index gives an answer or an error, and spoils no later one', async () => {
  const folder = projectPath('test/golden/warehouse/default.db/file_indexes/bucket-0');
  const largest = readdirSync(folder)
    .flatMap((name) => (name.endsWith('.index') ? [readFileSync(`${folder}/${name}`)] : []))
    .reduce((left, right) => (left.length > right.length ? left : right));
  const fields = { id: types.bigint, name: types.string, colour: types.string, size: types.int };
  const stored = new Map(Object.entries(fields).map(([name, type], position) => [position, { name, type }]));
  const sizes = { kind: 'in', column: 3, values: [...Array(100).keys()] };
  const colours = anyOf([null, 'red', 'blue', 'grün'].map((colour) => holds(2, colour)));
  const filter = allOf([holds(0, -100n), holds(1, 'name-0'), colours, sizes]);
  const admits = async (bytes) => indexesAdmit(decodeFileIndexes(bytes), 200, stored, filter);
  const outcomes = new Set();
  for (const copy of damagedCopies(largest, 1500)) {
    outcomes.add(await admits(copy).catch((error) => (error instanceof TypeError ? error.stack : 'refused')));
  }
  assert.deepEqual(outcomes, new Set([true, false, 'refused']));
  assert.equal(await admits(largest), true);
  assert.ok(process.memoryUsage.rss() < 2 ** 30);
});
