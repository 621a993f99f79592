import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openLake } from '../support/lake.ts';

const { lake } = await openLake();

const KEYS = {
  integer: { columns: 'a BIGINT', names: 'a', of: (k) => `${k - 40}` },
  text: { columns: 'a STRING', names: 'a', of: (k) => `'key ${k}'` },
  composite: { columns: 'a INT, b STRING', names: 'a, b', of: (k) => `${k % 3}, '${Math.floor(k / 3)}'` },
};

for (const [name, { columns, names, of }] of Object.entries(KEYS)) {
  test(`what is remembered of shared ${name} keys holds after more commits, and for older snapshots`, async () => {
    await lake.query(`CREATE TABLE t_${name} (${columns}, k INT, v INT, PRIMARY KEY (${names}) NOT ENFORCED)
      WITH ('bucket' = '2', 'write-only' = 'true')`);
    const read = async (snapshot) => {
      const sql = `SELECT k, v FROM t_${name} /*+ OPTIONS('scan.snapshot-id' = '${snapshot}') */ ORDER BY k`;
      return (await lake.query(sql)).map(({ k, v }) => [k, v]);
    };
    const [model, states] = [new Map(), []];
    for (const [v, step] of [1, 2, 7, 45].entries()) {
      const keys = Array.from({ length: 200 }, (_, k) => k).filter((k) => k % step === 0 && k < 150 + 20 * v);
      await lake.query(`INSERT INTO t_${name} VALUES ${keys.map((k) => `(${of(k)}, ${k}, ${v})`)}`);
      for (const k of keys) model.set(k, v);
      states.push([...model].sort(([left], [right]) => left - right));
      assert.deepEqual(await read(v + 1), states[v]);
    }
    for (const snapshot of [4, 2, 4, 3]) assert.deepEqual(await read(snapshot), states[snapshot - 1]);
  });
}
