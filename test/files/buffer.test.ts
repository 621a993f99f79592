import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import fc from 'fast-check';
import { Engine } from '../../src/engine/engine.ts';
import { batchOf } from '../../src/engine/relation.ts';
import { buffersOf } from '../../src/files/buffer/row-buffer.ts';
import { sortRows } from '../../src/files/buffer/sort.ts';
import { FileRoller } from '../../src/files/file-roller.ts';
import { fileFormat } from '../../src/files/formats.ts';
import { hashRow } from '../../src/format/binary-row.ts';
import { VectorRows } from '../../src/table/buckets/vector-rows.ts';
import { typeName, types, withNullable } from '../../src/types/data-type.ts';
import { compareRows } from '../../src/types/datum.ts';
import { engine } from '../support/engine.ts';
import { scratchFolder } from '../support/folders.ts';
import { anyValue } from '../support/values.ts';

const small = new Engine({ memory: 2 ** 28 });
after(() => small.close());

const scalars = [
  ...[types.boolean, types.tinyint, types.smallint, types.int, types.bigint, types.float, types.double],
  ...[4, 9, 18, 38].map((precision) => types.decimal(precision, 2)),
  ...[types.string, types.bytes, types.date, types.time(3), types.timestamp(3), types.timestamp(6), types.timestamp(9)],
];
const alike = fc.string({ unit: fc.constantFrom('a', '\0', '～', '😀'), maxLength: 9 });
const keyValue = (type) =>
  type.kind === 'VARCHAR' ? alike : anyValue(withNullable(type, false)).filter((value) => !Number.isNaN(value));

for (const type of scalars) {
  test(`rows sort by ${typeName(type)} as Paimon orders keys, and ties keep their order`, () =>
    engine.withWork(async (work) => {
      const few = fc.constantFrom(...fc.sample(keyValue(type), { seed: 2, numRuns: 40 }));
      const rows = fc.sample(fc.tuple(few, fc.oneof(few, keyValue(type))), { seed: 3, numRuns: 3000 });
      const expected = [...rows.keys()].sort((left, right) => compareRows(rows[left], rows[right]));
      const loaded = await work.load([type, type], [batchOf(rows, 2)]);
      let sorted = [];
      for await (const { rows: buffer, ids } of buffersOf(work, loaded)) {
        const arrival = new Map(Array.from(ids, (id, position) => [id, position]));
        const repeats = sortRows(ids, buffer.columns);
        sorted = Array.from(ids, (id, i) => [arrival.get(id), repeats[i] === 1]);
      }
      const repeats = (i) => i > 0 && compareRows(rows[expected[i]], rows[expected[i - 1]]) === 0;
      assert.deepEqual(
        sorted,
        expected.map((position, i) => [position, repeats(i)]),
      );
    }));
}

test('vectors hash as their values do', () =>
  engine.withWork(async (work) => {
    const rows = fc.sample(fc.tuple(...scalars.map(anyValue)), { seed: 4, numRuns: 500 });
    const hasher = new VectorRows(scalars);
    const hashes = [];
    for await (const vectors of work.vectors(await work.load(scalars, [batchOf(rows, scalars.length)]))) {
      hasher.use(vectors);
      for (let row = 0; row < vectors[0].length; row++) hashes.push(hasher.at(row).hash());
    }
    assert.deepEqual(
      hashes,
      rows.map((row) => hashRow(row, scalars)),
    );
  }));

const mixed = {
  types: [
    types.bigint,
    types.string,
    types.string,
    types.decimal(30, 2),
    types.row([{ name: 'list', type: types.array(types.string) }]),
    types.boolean,
  ],
  sql: `SELECT i * 7919 % 400009 AS c0, if(i % 11 = 0, NULL, md5(i::VARCHAR) || repeat('é', i % 30)) AS c1,
    if(i = 77, repeat('long', 100000), 'kind ' || i % 5) AS c2, nullif(i, 5)::DECIMAL(30,2) AS c3,
    if(i % 13 = 0, NULL, {f0: if(i % 3 = 0, [], [i::VARCHAR, NULL])}) AS c4, i % 2 = 0 AS c5 FROM range(400000) t(i)`,
};

for (const [name, chosen, buffers] of [
  ['one buffer', engine, (count) => count === 1],
  ['several buffers, when memory is short', small, (count) => count > 1],
]) {
  test(`scattered rows are sorted and written whole through ${name}`, () =>
    chosen.withWork(async (work) => {
      const parquet = fileFormat('parquet');
      const fields = mixed.types.map((type, i) => ({ name: `c${i}`, type }));
      const roller = new FileRoller(await parquet.writers(fields, {}), scratchFolder(), 2 ** 30);
      let count = 0;
      for await (const { rows, ids } of buffersOf(work, mixed)) {
        sortRows(ids, rows.columns.slice(0, 1));
        rows.arrange(ids);
        await roller.write(rows.columns, ids, work.signal);
        roller.endFile();
        count++;
      }
      assert.ok(buffers(count));
      const { sql } = await parquet.read(work, await roller.finish(), fields);
      const checksum = (rows) =>
        work.rows(`SELECT count(*), sum(hash(c0, c1, c2, c3, c4, c5))::VARCHAR FROM (${rows})`, [
          types.bigint,
          types.string,
        ]);
      assert.deepEqual(await checksum(sql), await checksum(mixed.sql));
      const falls = `SELECT c0 <= lag(c0) OVER () AND pos > 0 AS falls FROM (${sql})`;
      assert.deepEqual(await work.rows(`SELECT count(*) FROM (${falls}) WHERE falls`, [types.bigint]), [[0n]]);
    }));
}

test('rows that several threads hand over are listed in the order of the query', () =>
  engine.withWork(async (work) => {
    const staged = await work.stage({ sql: 'SELECT range::INTEGER AS c0 FROM range(1500000)', types: [types.int] });
    let misplaced = -1;
    for await (const { rows, ids } of buffersOf(work, staged)) {
      misplaced = ids.filter((id, position) => rows.columns[0].values.word(id, 0) !== position).length;
    }
    assert.equal(misplaced, 0);
  }));
