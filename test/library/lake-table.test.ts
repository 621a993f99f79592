import assert from 'node:assert/strict';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { connect } from '../../src/index.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';

const { lake } = await openLake();
let tables = 0;

async function create(definition) {
  await lake.query(`CREATE TABLE t${++tables} ${definition}`);
  return lake.table(`t${tables}`);
}

const ids = async (rows) => (await rows.toArray()).map(({ id }) => id).sort();

test('every type comes back as it was written', async () => {
  const table = await create(`(
    id BIGINT PRIMARY KEY NOT ENFORCED, ok BOOLEAN, tiny TINYINT, ratio FLOAT, price DECIMAL(38, 9), name STRING,
    raw BYTES, born DATE, opens TIME, seen TIMESTAMP(9), sent TIMESTAMP_LTZ(6), tags ARRAY<DATE>,
    stock MAP<STRING, BIGINT>, bag MULTISET<STRING>, home ROW<city STRING, since TIMESTAMP(3)>)`);
  const row = {
    id: 2n ** 63n - 1n,
    ok: true,
    tiny: -128,
    ratio: 0.25,
    price: '-99999999999999999999999999999.000000001',
    name: 'naïve 😀\0',
    raw: Uint8Array.of(0, 255),
    born: '0001-01-01',
    opens: '23:59:59',
    seen: '1969-12-31 23:59:59.999999999',
    sent: '2024-02-29T12:00:00.000001Z',
    tags: ['2024-02-29', null],
    stock: new Map([['oar', -1n]]),
    bag: new Map([['net', 2]]),
    home: { city: 'Oban', since: null },
  };
  assert.equal(await table.write([row, { id: 1 }]), 2);
  const blank = Object.fromEntries(Object.keys(row).map((name) => [name, name === 'id' ? 1n : null]));
  assert.deepEqual(await table.getMany([row, { id: 5 }, { id: 1 }, { id: 1n }]), [row, undefined, blank, blank]);
  assert.deepEqual(await table.scan({ where: { sent: row.sent } }).toArray(), [row]);
});

test('a stream of rows and batches is one commit, in which the later row of a key wins', async () => {
  const table = await create('(id INT PRIMARY KEY NOT ENFORCED, n INT)');
  const batch = Array.from({ length: 5000 }, (_, n) => ({ id: n % 3, n }));
  assert.equal(await table.write(Readable.from([{ id: 9, n: 9 }, batch, { id: 0, n: -1 }])), 5002);
  assert.deepEqual(await table.scan({ columns: ['n'], at: 1 }).toArray(), [
    { n: -1 },
    { n: 4999 },
    { n: 4997 },
    { n: 9 },
  ]);
});

test('a bad row, or a source that fails, commits nothing', async () => {
  const table = await create('(id INT PRIMARY KEY NOT ENFORCED)');
  const good = Array.from({ length: 3000 }, (_, id) => ({ id }));
  await assert.rejects(table.write([...good, {}]), /row 3001, column 'id': a value is required/);
  await assert.rejects(table.write({ id: 1 }), /put a single row in an array/);
  async function* failing() {
    yield good;
    throw new Error('the source broke');
  }
  await assert.rejects(table.write(failing()), /the source broke/);
  assert.deepEqual(await ids(table.scan()), []);
});

test('delete needs only the key, whatever else the table requires', async () => {
  const table = await create(
    "(shop STRING, id INT, version INT NOT NULL, PRIMARY KEY (id, shop) NOT ENFORCED) PARTITIONED BY (shop) WITH ('sequence.field' = 'version')",
  );
  await table.write([1, 2, 3].map((id) => ({ shop: id < 3 ? 'a' : 'b', id, version: 7 })));
  assert.equal(
    await table.delete([
      { shop: 'a', id: 1 },
      { shop: 'a', id: 3 },
      { shop: 'a', id: 1 },
    ]),
    1,
  );
  assert.deepEqual(await ids(table.scan()), [2, 3]);
  await assert.rejects(table.delete([{ id: 2 }]), /column 'shop'/);
  await assert.rejects((await create('(id INT)')).get({ id: 1 }), /no primary key/);
});

test('overwrite replaces the partitions that it writes, and scan reads any point of the past', async () => {
  const table = await create('(id INT, shop STRING) PARTITIONED BY (shop)');
  await table.write([{ id: 1, shop: 'a' }, { id: 2, shop: 'b' }, { id: 3 }]);
  await lake.sql`CALL sys.create_tag(${`default.t${tables}`}, 'first', 1)`;
  await table.overwrite([{ id: 4, shop: 'a' }]);
  assert.deepEqual(await ids(table.scan()), [2, 3, 4]);
  assert.deepEqual(await ids(table.scan({ at: 'first' })), [1, 2, 3]);
  assert.deepEqual(await ids(table.scan({ at: new Date(Date.now() + 1000), where: { shop: ['a', null] } })), [3, 4]);
  assert.deepEqual(await ids(table.scan({ where: 'id > ? AND shop IS NOT NULL', parameters: [2] })), [4]);
  assert.deepEqual(await ids(table.scan({ where: { id: [] } })), []);
  await assert.rejects(ids(table.scan({ where: { shoo: 'a' } })), /did you mean 'shop'/);
  await assert.rejects(ids(table.scan({ where: { shop: undefined } })), /pass null/);
});

test('a handle follows ALTER TABLE and fills in defaults', async () => {
  const table = await create("(id INT, state STRING NOT NULL DEFAULT 'new')");
  await lake.query(`ALTER TABLE t${tables} ADD note STRING`);
  await table.write([{ id: 1, note: 'n' }]);
  const rows = [];
  for await (const row of table.scan()) rows.push(row);
  assert.deepEqual(rows, [{ id: 1, state: 'new', note: 'n' }]);
});

test('a stream that fails before it is read fails the call, not the process', async () => {
  const table = await create('(id INT PRIMARY KEY NOT ENFORCED)');
  const missing = () => createReadStream(join(scratchFolder(), 'missing'));
  for (const method of ['write', 'overwrite', 'delete']) await assert.rejects(table[method](missing()), /ENOENT/);
  await assert.rejects(lake.load(missing(), 'unloaded'), /ENOENT/);
});

test('a misspelt option or a misshapen argument is refused, not taken for the default', async () => {
  const table = await create('(id INT PRIMARY KEY NOT ENFORCED)');
  for (const [call, message] of [
    [() => connect({ warehous: 'w' }), /did you mean 'warehouse'/],
    [() => connect('./w'), /must be an object/],
    [() => lake.query('SELECT 1', { signl: AbortSignal.abort() }), /did you mean 'signal'/],
    [() => lake.query(undefined), /expected SQL/],
    [() => lake.load('a.csv', 'a', { keys: ['id'] }), /did you mean 'key'/],
    [() => lake.table('my-table'), /'my-table' is not a table's name/],
    [() => table.write([{ id: 1 }], { overwrite: true }), /no option 'overwrite'/],
    [() => table.scan({ filter: 'id = 1' }).toArray(), /no option 'filter'; it has where/],
    [() => table.changes({ consumr: 'a', follow: false }).toArray(), /did you mean 'consumer'/],
    [() => table.getMany({ id: 1 }), /array of keys/],
  ])
    await assert.rejects(call, { kind: 'invalid', message });
});
