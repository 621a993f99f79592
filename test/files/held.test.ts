import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { batchOf, column } from '../../src/engine/relation.ts';
import { selectList } from '../../src/engine/sql-text.ts';
import { fileFormat } from '../../src/files/formats.ts';
import { holdRows } from '../../src/files/held/hold.ts';
import { sortRows } from '../../src/files/held/sort.ts';
import { readFooter } from '../../src/files/parquet/footer.ts';
import { footerCodec } from '../../src/files/parquet/metadata.ts';
import { types } from '../../src/types/data-type.ts';
import { compareRows } from '../../src/types/datum.ts';
import { engine } from '../support/engine.ts';
import { scratchFolder } from '../support/folders.ts';
import { anyValue } from '../support/values.ts';

const parquet = fileFormat('parquet');
const named = (list) => list.map((type, id) => ({ name: `field ${id}`, type, id }));
const load = (work, list, rows) => work.load(list, [batchOf(rows, list.length)]);
const upTo = (length) => Array.from({ length }, (_, i) => i);
const read = async (work, files, fields) => {
  const relation = await parquet.read(work, files, fields);
  return work.rows(relation.sql, relation.types);
};

/** Writes the rows last first, having been told to expect just one. */
async function writeHeld(work, sql, fields, more = {}) {
  const request = { fields, folder: scratchFolder(), targetSize: 2 ** 27, options: {}, key: [], ...more };
  const format = (await parquet.held!(fields, request.options))!;
  const stored = fields.map(({ type }, i) => format.stored(column(i), type));
  const relation = {
    sql: `SELECT ${selectList(stored.map((value) => value.sql))} FROM (${sql})`,
    types: stored.map(({ type }) => type),
  };
  const { length, columns } = (await holdRows(work, relation, 1))!;
  return format.writer(work, { ...request, columns }).write(Int32Array.from(upTo(length).reverse()));
}

const sortable = [
  ...[types.boolean, types.tinyint, types.smallint, types.int, types.bigint, types.string, types.bytes, types.date],
  ...[4, 9, 18, 20, 38].map((precision) => types.decimal(precision, 2)),
];
const row = types.row([
  { name: 'a', type: types.time(3), id: 100 },
  { name: 'b', type: types.array(types.timestamp(6)), id: 101 },
  { name: 'c', type: types.double, id: 102 },
]);
const everyType = [
  ...[...sortable, types.float, types.double, types.time(3), types.timestamp(3), types.timestampLtz(6)],
  ...[row, types.array(row), types.array(types.array(types.boolean)), types.multiset(types.string)],
  ...[types.map(types.timestamp(0), row), types.map(types.string, types.float)],
];

for (const [count, distinct, compression] of [
  [1, 1, 'zstd'],
  [40, 1, 'zstd'],
  [40, 40, 'none'],
  [2500, 300, 'zstd'],
] as const) {
  test(`${count} held rows, ${distinct} of them different, give what the engine writes under ${compression}`, () =>
    engine.withWork(async (work) => {
      const fields = named(everyType);
      const some = fc.sample(fc.tuple(...everyType.map(anyValue)), { seed: count, numRuns: distinct });
      const rows = upTo(count).map((i) => some[(i * 7) % distinct]!);
      const { sql } = await load(work, everyType, rows);
      const options = { 'file.compression': compression };
      const [held] = await writeHeld(work, sql, fields, { options });
      assert.deepEqual(await read(work, [held], fields), rows.toReversed());
      assert.equal(held!.size, statSync(held!.path).size);

      const [other] = await parquet.write(work, { sql, fields, folder: scratchFolder(), targetSize: 2 ** 27, options });
      const bounds = ({ stats }) => stats.map(({ min, max, nullCount }) => [min, max, nullCount]);
      assert.deepEqual(bounds(held!), bounds(other!));
      // The engine marks a column as required if it happens to know that it has no NULL.
      const schema = ({ path }) =>
        readFooter(path, footerCodec).schema.map((element) => ({ ...element, repetition: element.repetition === 2 }));
      assert.deepEqual(schema(held!), schema(other!));
    }));
}

test('held rows fill many pages, row groups and files', () =>
  engine.withWork(async (work) => {
    const fields = named([types.bigint, types.string, types.array(types.string), types.string]);
    const text = `md5(i::VARCHAR) || repeat('é', i % 150)`;
    const sql = `SELECT i AS c0, if(i % 5 = 0 OR i > 8000, NULL, ${text}) AS c1,
      CASE i % 4 WHEN 0 THEN [] WHEN 1 THEN [NULL, ${text}] WHEN 2 THEN [${text}, '', ${text}] END AS c2,
      if(i = 7, repeat('z', 2000000), (i % 5000)::VARCHAR) AS c3 FROM range(10000) AS numbers(i)`;
    const files = await writeHeld(work, sql, fields, {
      targetSize: 2 ** 20,
      options: { 'file.compression': 'none' },
      key: [0],
    });
    const rows = (
      await work.rows(
        sql,
        fields.map(({ type }) => type),
      )
    ).reverse();
    assert.deepEqual(await read(work, files, fields), rows);
    assert.ok(files.length > 1);
    for (const file of files) {
      const keys = await read(work, [file], fields.slice(0, 1));
      assert.deepEqual(file.ends, { first: keys[0], last: keys.at(-1) });
    }
    assert.equal(files.at(-1)!.stats[3]!.max, 'z'.repeat(2_000_000));
  }));

test('held rows sort as their values compare, and those that tie keep their order', () =>
  engine.withWork(async (work) => {
    const alike = fc
      .array(fc.constantFrom('\0', 'a', 'aaaa', 'é', '😀'), { maxLength: 8 })
      .map((parts) => parts.join(''));
    const keys = [...sortable.map((type) => [type, anyValue(type)] as const), [types.string, alike] as const];
    for (const [seed, [type, values]] of keys.entries()) {
      const list = [types.int, type];
      const rows = fc.sample(
        fc.tuple(
          fc.integer({ min: -1, max: 1 }),
          values.filter((value) => value !== null),
        ),
        { seed, numRuns: 600 },
      );
      const expected = upTo(rows.length).sort((left, right) => compareRows(rows[left]!, rows[right]!));
      const repeats = expected.map((at, i) => Number(i > 0 && compareRows(rows[at]!, rows[expected[i - 1]!]!) === 0));
      const held = (await holdRows(work, await load(work, list, rows), rows.length))!;
      const found = sortRows(held, held.columns, []);
      const sorted = [[...found.order], [...(found.repeats ?? new Uint8Array(rows.length))]];
      held.release();
      assert.deepEqual(sorted, [expected, repeats]);
    }
  }));

test('rows that outgrow the budget are given up, and leave it free', () =>
  engine.withWork(async (work) => {
    const small = Object.create(work, { memory: { value: 2 ** 23 } });
    const count = async (rows) => {
      const sql = `SELECT md5(i::VARCHAR) AS c0 FROM range(${rows}) AS numbers(i)`;
      return (await holdRows(small, { sql, types: [types.string] }, 1))?.length;
    };
    assert.deepEqual([await count(50_000), await count(10_000)], [undefined, 10_000]);
  }));
