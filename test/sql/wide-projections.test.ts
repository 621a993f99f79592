import assert from 'node:assert/strict';
import { test } from 'node:test';
import { numbers } from '../../scripts/statements.ts';
import { EngineWork } from '../../src/engine/engine-work.ts';
import { openLake } from '../support/lake.ts';

const COLUMNS = 250;
const values = Array.from({ length: COLUMNS }, (_, i) => `MOD(n * ${i}, 1000) + 600 / (n - 2500) AS v${i}`).join(', ');
const rowFor = (n) => Array.from({ length: COLUMNS }, (_, i) => ((n * i) % 1000) + Math.trunc(600 / (n - 2500)));

test('more computed columns than the memory allows are worked out in slices, and the rows stay whole', async (t) => {
  const { lake } = await openLake({ memory: '256MB' });
  await lake.query(numbers('numbers', 3000, 'INT'));
  const stage = t.mock.method(EngineWork.prototype, 'stage');
  const rowsOf = async (sql) => (await lake.query(sql)).map(Object.values);
  assert.deepEqual(
    await rowsOf(`SELECT ${values} FROM (SELECT n FROM numbers WHERE n < 2100 ORDER BY n DESC LIMIT 2100)`),
    Array.from({ length: 2100 }, (_, i) => rowFor(2099 - i)),
  );
  const widths = stage.mock.calls.map(({ arguments: [{ types }] }) => types.length);
  assert.ok(widths.length > 4 && Math.max(...widths) < COLUMNS / 4, `${widths}`);
  // The row that would divide by zero lies past the limit.
  const ordered = '(SELECT n FROM numbers ORDER BY n LIMIT 3000)';
  assert.deepEqual(await rowsOf(`SELECT ${values} FROM ${ordered} LIMIT 2 OFFSET 1`), [rowFor(1), rowFor(2)]);
});
