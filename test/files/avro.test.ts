import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import avsc from 'avsc';
import { avroFormat as avro } from '../../src/files/avro/format.ts';
import { decodeContainer } from '../../src/format/avro.ts';
import { types, withNullable } from '../../src/types/data-type.ts';
import { avroFile } from '../support/avro.ts';
import { fileOf, named, readRows, testFormat, writeQuery, writeRows } from '../support/columns.ts';
import { engine } from '../support/engine.ts';
import { openLake } from '../support/lake.ts';

testFormat(avro, [
  ...['zstd', 'snappy', 'deflate', 'null'].map((name) => ({ 'file.compression': name })),
  { 'file.compression': 'lz4', 'avro.codec': 'deflate' },
]);

const record = (fields, name = 'r') => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
});
const fieldsOf = (byName) => Object.entries(byName).map(([name, type]) => ({ name, type }));
const read = (bytes, byName) => engine.withWork((work) => readRows(work, avro, [fileOf(bytes)], fieldsOf(byName)));

function written(schema, records) {
  const type = avsc.Type.forSchema(schema);
  return avroFile(schema, 'null', records.length, Buffer.concat(records.map((one) => type.toBuffer(one))));
}

test('another Avro library reads the records', () =>
  engine.withWork(async (work) => {
    const fields = fieldsOf({
      n: withNullable(types.int, false),
      at: types.timestamp(3),
      price: types.decimal(20, 2),
      tags: types.map(types.string, types.array(types.double)),
      byId: types.map(types.int, types.string),
    });
    const rows = [
      [-7, -1_000_000n, -129n, [['k', [0.5, null]]], [[3, 'é']]],
      [null, null, 128n, [], null],
    ];
    const [file] = await writeRows(work, avro, rows, fields);
    assert.deepEqual(JSON.parse(JSON.stringify(decodeContainer(readFileSync(file.path), 'it').records)), [
      {
        n: -7,
        at: -1,
        price: { type: 'Buffer', data: [255, 127] },
        tags: { k: [0.5, null] },
        byId: [{ key: 3, value: 'é' }],
      },
      { n: null, at: null, price: { type: 'Buffer', data: [0, 128] }, tags: {}, byId: null },
    ]);
  }));

test("other writers' forms are read, and whatever is not wanted is stepped over", async () => {
  const schema = {
    ...record({
      color: { type: 'enum', name: 'Color', symbols: ['RED', 'BLUE'] },
      any: ['null', 'string', { type: 'map', values: 'double' }],
      from: record({ x: 'int', y: ['float', 'null'] }, 'Point'),
      to: ['null', 'geo.Point'],
      price: { type: 'fixed', name: 'Price', size: 3, logicalType: 'decimal', precision: 5, scale: 2 },
      at: { type: 'long', logicalType: 'timestamp-millis' },
      count: 'int',
    }),
    namespace: 'geo',
  };
  const bytes = written(schema, [
    {
      color: 'BLUE',
      any: { a: 1 },
      from: { x: 1, y: null },
      to: { x: 2, y: 0.5 },
      price: Buffer.of(255, 255, 254),
      at: -1,
      count: -3,
    },
    { color: 'RED', any: 'text', from: { x: 3, y: 1 }, to: null, price: Buffer.of(0, 1, 0), at: 2, count: 4 },
  ]);
  const point = types.row(fieldsOf({ z: types.string, y: types.float }));
  assert.deepEqual(
    await read(bytes, { count: types.bigint, to: point, price: types.decimal(5, 2), at: types.timestamp(6) }),
    [
      [-3n, [null, 0.5], -2n, -1_000_000n],
      [4n, null, 256n, 2_000_000n],
    ],
  );
  await assert.rejects(read(bytes, { count: types.string }), /column 'count' holds Avro's int, not STRING/);
  await assert.rejects(read(bytes, { price: types.decimal(5, 1) }), /column 'price' holds Avro's decimal/);
});

test('an array may come in several runs, which may state their size', async () => {
  const schema = record({ xs: { type: 'array', items: 'int' }, last: 'int' });
  const bytes = avroFile(schema, 'null', 1, Buffer.of(3, 4, 2, 4, 2, 6, 0, 8));
  assert.deepEqual(await read(bytes, { xs: types.array(types.int) }), [[[1, 2, 3]]]);
  assert.deepEqual(await read(bytes, { last: types.int }), [[4]]);
});

test('files that would take without end, or that Lochan cannot unpack, are refused', async () => {
  const wanted = { x: types.int };
  const nothings = avroFile(
    record({ xs: { type: 'array', items: 'null' } }),
    'null',
    1,
    Buffer.from('feffffff0f00', 'hex'),
  );
  await assert.rejects(read(nothings, wanted), { kind: 'corrupt', message: /more items than it has bytes/ });
  await assert.rejects(
    read(avroFile(record({ next: ['null', 'r'] }), 'null', 1, Buffer.of(0)), wanted),
    /the type 'r'/,
  );
  let doubling = record({}, 'level0');
  for (let level = 1; level < 60; level++) doubling = record({ a: doubling, b: `level${level - 1}` }, `level${level}`);
  await assert.rejects(read(avroFile(doubling, 'null', 1, Buffer.of(0)), wanted), /its schema is too large/);
  await assert.rejects(read(avroFile(record({ x: 'int' }), 'xz', 1, Buffer.of(0)), wanted), {
    kind: 'unsupported',
    message: /the compression 'xz' of the Avro file/,
  });
});

test('a file is read in pieces, also where one record is larger than a piece', () =>
  engine.withWork(async (work) => {
    const fields = named([types.string]);
    const sql =
      'SELECT repeat(md5(range::VARCHAR), CASE WHEN range = 5000 THEN 300000 ELSE 20 END) AS c0, range FROM range(12000)';
    const files = await writeQuery(work, avro, sql, fields, { options: { 'file.compression': 'null' } });
    const { sql: stored } = await avro.read(work, files, fields);
    const same = `SELECT count(*) FROM (${stored}) a JOIN (${sql}) b ON pos = range WHERE a.c0 = b.c0`;
    assert.deepEqual(await work.rows(same, [types.bigint]), [[12000n]]);
  }));

test('CREATE refuses what Avro cannot hold or do', async () => {
  const { lake } = await openLake();
  const create = (type, more = '') => lake.query(`CREATE TABLE t (x ${type}) WITH ('file.format' = 'avro'${more})`);
  for (const type of ['TIMESTAMP(9)', 'ARRAY<TIMESTAMP_LTZ(7)>', 'MULTISET<INT>']) {
    await assert.rejects(create(type), /'avro' cannot hold/);
  }
  await assert.rejects(create('INT', ", 'file.compression' = 'lz4'"), /Avro files cannot be compressed with 'lz4'/);
});
