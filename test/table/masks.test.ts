import assert from 'node:assert/strict';
import { test } from 'node:test';
import { maskOf } from '../../src/table/scan/masks.ts';
import { valueAt } from '../../src/table/scan/records.ts';
import { unmasked } from '../../src/table/scan/unmasked.ts';
import { types } from '../../src/types/data-type.ts';
import { engine } from '../support/engine.ts';

/** Each file's row count and hidden positions. The large ones span several pieces, or part small ones. */
const FILES = [
  [4099],
  [4099, [0, 7, 8, 4098]],
  [20_000],
  [3, [1]],
  [4099, []],
  [1_100_000, [0, 524_287, 1_048_576, 1_099_999]],
  [600_000],
  [9, [8]],
  [300_000, [2047, 2048]],
  [300_000, [299_999]],
];

test('masks hide the same rows as constants and through a function', () =>
  engine.withWork(async (work) => {
    const files = FILES.map(([rowCount, hidden]) => ({
      rowCount,
      mask: maskOf(rowCount, hidden && Uint32Array.from(hidden), undefined),
    }));
    const expected = FILES.flatMap(([, hidden = []], file) => hidden.map((position) => [file, BigInt(position)]));
    const { sql: records } = await work.stage({
      sql: FILES.map(([rows], file) => `SELECT ${file} AS file, range AS pos FROM range(${rows})`).join(' UNION ALL '),
      types: [],
    });
    for (const readsAll of [true, false]) {
      const condition = unmasked(work, files, readsAll);
      assert.equal(condition.includes('get_bit'), readsAll);
      const sql = `SELECT * FROM (${records}) WHERE NOT (${condition}) ORDER BY ALL`;
      assert.deepEqual(await work.rows(sql, [types.int, types.bigint]), expected);
    }
  }));

test('a value is found by its index among any number', () =>
  engine.withWork(async (work) => {
    for (const [type, valueFor] of [
      [types.bigint, (i) => (i < 150 ? -(2n ** 63n) : BigInt(i))],
      [types.int, (i) => (i === 200 ? null : i >> 1)],
      [types.string, (i) => `it's ${i}`],
    ]) {
      const values = Array.from({ length: 301 }, (_, i) => valueFor(i));
      const rows = await work.rows(`SELECT ${valueAt('range', values, type)} FROM range(301)`, [type]);
      assert.deepEqual(rows.flat(), values);
    }
  }));
