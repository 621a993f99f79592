import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect } from '../../src/index.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';

const { lake } = await openLake({ variables: { greeting: "it's me" } });

test('template values are bound as parameters of their own types', async () => {
  const text = "x'); DROP TABLE t; --";
  const [row] = await lake.sql`
    SELECT ${text} AS a, ${2n ** 62n} + ${1} AS b, ${0.5} AS c, ${new Date(1)} AS d, ${Uint8Array.of(0, 255)} AS e,
      ${[1, null, 2 ** 40]} AS f, ${new Map([['k', true]])} AS g, CAST(${null} AS INT) AS h, ${{ n: 1 }} AS i`;
  assert.deepEqual(row, {
    a: text,
    b: 2n ** 62n + 1n,
    c: 0.5,
    d: '1970-01-01T00:00:00.001Z',
    e: Uint8Array.of(0, 255),
    f: [1n, null, 2n ** 40n],
    g: new Map([['k', true]]),
    h: null,
    i: { n: 1 },
  });
});

test('mistakes with parameters are named', async () => {
  await assert.rejects(lake.sql`SELECT ${undefined}`, /parameter 1: undefined has no SQL type; pass null/);
  await assert.rejects(lake.sql`SELECT '${1}'`, /cannot stand inside quotes/);
  await assert.rejects(lake.sql('SELECT 1'), /template tag/);
});

test('variables stay values, and those of a call win', async () => {
  assert.deepEqual(await lake.query("SELECT '${greeting}' AS s"), [{ s: "it's me" }]);
  assert.deepEqual(await lake.query("SELECT '${greeting}' AS s", { variables: { greeting: 'hi' } }), [{ s: 'hi' }]);
});

test('a script runs statement by statement, up to its first failure', async () => {
  const seen = [];
  const script =
    'CREATE TABLE steps (n INT);\nINSERT INTO steps VALUES (1), (2);\n DROP TABLE stepz;\nDROP TABLE steps';
  const run = async () => {
    for await (const result of lake.execute(script)) seen.push([result.kind, result.count, result.position.line]);
  };
  await assert.rejects(run, { kind: 'invalid', message: /did you mean 'steps'/, position: { line: 3, column: 2 } });
  assert.deepEqual(seen, [
    ['done', undefined, 1],
    ['count', 2, 2],
  ]);
  assert.deepEqual(await lake.columns('steps'), ['n']);
  assert.ok((await lake.names()).tables.includes('steps'));
});

test('a cancelled INSERT commits nothing, and the connection goes on', async () => {
  await lake.query(`
    CREATE TEMPORARY TABLE many (n BIGINT) WITH ('connector' = 'datagen', 'number-of-rows' = '100000000000');
    CREATE TABLE total (n BIGINT)`);
  const stop = new AbortController();
  const options = { signal: stop.signal, onProgress: () => stop.abort() };
  await assert.rejects(lake.query('INSERT INTO total SELECT MAX(n) FROM many', options), { kind: 'cancelled' });
  await assert.rejects(lake.query('DROP TABLE total', options), { kind: 'cancelled' });
  assert.deepEqual(await lake.query('SELECT * FROM total'), []);
});

test('a registered function takes and gives library values', async () => {
  lake.registerFunction('NextDay', {
    parameters: ['DATE'],
    returns: 'DATE',
    evaluate: (day) => day && new Date(Date.parse(day) + 86_400_000),
  });
  assert.deepEqual(await lake.sql`SELECT nextday(DATE '2024-02-28') AS d, NEXTDAY(NULL) AS n`, [
    { d: '2024-02-29', n: null },
  ]);
  assert.throws(
    () => lake.registerFunction('upper', { parameters: [], returns: 'INT', evaluate: () => 1 }),
    /built-in/,
  );
  assert.throws(() => lake.registerFunction('bare', () => 1), /must look like/);
});

test('reading creates no folder, and a closed connection refuses work', async () => {
  const [warehouse, home] = ['w', 'h'].map((name) => join(scratchFolder(), name));
  const idle = await connect({ warehouse, home, memory: '1GB' });
  assert.deepEqual(await idle.query('SELECT 1; SHOW CATALOGS; SHOW DATABASES'), [{ 'database name': 'default' }]);
  assert.deepEqual([warehouse, home].filter(existsSync), []);
  await idle.close();
  await assert.rejects(idle.query('SHOW TABLES'), /closed/);
  await assert.rejects(connect({ warehouse, memory: 'plenty' }), /memory must be a size/);
  await assert.rejects(connect({ warehouse: 'ftp://host/lake' }), { kind: 'unsupported' });
  await assert.rejects(connect({ warehouse, warehouseOptions: { bucket: '2' } }), /no option of a store/);
});
