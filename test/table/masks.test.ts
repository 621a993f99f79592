import assert from 'node:assert/strict';
import { test } from 'node:test';
import { maskOf, unmasked } from '../../src/table/scan/masks.ts';
import { types } from '../../src/types/data-type.ts';
import { engine } from '../support/engine.ts';

test('masks hide the same rows as constants and through a function, and a whole scan needs no function', async () => {
  const hidden = [undefined, [0, 7, 8, 4098], undefined, undefined, [1], [], [2047, 2048]];
  const masks = hidden.map((positions) => maskOf(4099, positions && Uint32Array.from(positions), undefined));
  const expected = hidden.flatMap((positions = [], file) => positions.map((position) => [file, BigInt(position)]));
  const records = 'SELECT f::INTEGER AS file, pos FROM range(7) AS files (f), range(4099) AS positions (pos)';
  await engine.withWork(async (work) => {
    for (const readsAll of [true, false]) {
      const sql = `SELECT * FROM (${records}) WHERE NOT (${unmasked(work, masks, readsAll)}) ORDER BY ALL`;
      assert.deepEqual(await work.rows(sql, [types.int, types.bigint]), expected);
      assert.equal(engine.functions.length, readsAll ? 0 : 1);
    }
  });
});
