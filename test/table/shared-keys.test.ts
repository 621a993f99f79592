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
      const [{ n }] = await lake.query(`SELECT CAST(COUNT(*) AS INT) AS n FROM t_${name}`);
      assert.equal(n, model.size);
    }
    for (const snapshot of [4, 2, 4, 3]) assert.deepEqual(await read(snapshot), states[snapshot - 1]);
  });
}

test('a range of keys reads the same by a join and by remembered masks', async () => {
  await lake.query("CREATE TABLE ranged (k INT PRIMARY KEY NOT ENFORCED, v INT) WITH ('bucket' = '1')");
  await lake.query('INSERT INTO ranged VALUES (1, 0), (2, 0), (5, 0), (8, 0), (9, 0)');
  await lake.query('INSERT INTO ranged VALUES (1, 1), (2, 1)');
  await lake.query('INSERT INTO ranged VALUES (2, 2), (8, 2)');
  const values = async (where) => (await lake.query(`SELECT v FROM ranged ${where} ORDER BY k`)).map(({ v }) => v);
  for (let round = 0; round < 2; round++) {
    assert.deepEqual(await values('WHERE k > 1'), [2, 0, 2, 0]);
    assert.deepEqual(await values('WHERE k > 2'), [0, 2, 0]);
    assert.deepEqual(await values(''), [1, 2, 0, 2, 0]);
  }
});
