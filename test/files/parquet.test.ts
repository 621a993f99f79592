import assert from 'node:assert/strict';
import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { batchOf } from '../../src/engine/relation.ts';
import { quoteText } from '../../src/engine/sql-text.ts';
import { fileFormat } from '../../src/files/formats.ts';
import { parquetFields } from '../../src/files/parquet/read.ts';
import { isNested, typeName, types } from '../../src/types/data-type.ts';
import { compareDatums } from '../../src/types/datum.ts';
import { engine } from '../support/engine.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { anyValue } from '../support/values.ts';

const parquet = fileFormat('parquet');
const named = (list) => list.map((type, id) => ({ name: `field ${id}`, type, id }));
const write = (work, sql, fields, more = {}) =>
  parquet.write(work, { sql, fields, folder: scratchFolder(), targetSize: 2 ** 27, options: {}, ...more });
const writeRows = async (work, rows, fields, more = {}) => {
  const staged = await work.load(
    fields.map((field) => field.type),
    [batchOf(rows, fields.length)],
  );
  return write(work, staged.sql, fields, more);
};
const read = async (work, files, fields) => {
  const relation = await parquet.read(work, files, fields);
  return work.rows(relation.sql, relation.types);
};
const fixture = (name) => ({ path: projectPath(`test/files/fixtures/${name}.parquet`), size: 0 });

const scalars = [
  ...[types.boolean, types.tinyint, types.smallint, types.int, types.bigint, types.float, types.double],
  ...[4, 9, 18, 20, 38].map((precision) => types.decimal(precision, 2)),
  ...[types.string, types.bytes, types.date, types.time(3)],
  ...[0, 3, 6, 9].flatMap((precision) => [types.timestamp(precision), types.timestampLtz(precision)]),
];
const row = types.row([
  { name: 'a', type: types.time(3), id: 100 },
  { name: 'A', type: types.array(types.timestamp(9)), id: 101 },
  { name: "it's", type: types.double, id: 102 },
]);
const everyType = named([
  ...scalars,
  row,
  types.array(row),
  types.array(types.array(types.timestampLtz(3))),
  types.map(types.timestamp(9), row),
  types.map(types.string, types.float),
  types.multiset(types.string),
]);
const sampleRows = (fields, count) =>
  fc.sample(fc.tuple(...fields.map((field) => anyValue(field.type))), { seed: 1, numRuns: count });

for (const [count, compression] of [
  [30, 'zstd'],
  [30, 'none'],
  [30, 'snappy'],
  [7000, 'zstd'],
] as const) {
  test(`${count} rows of every type come back from ${compression} files, within their statistics`, () =>
    engine.withWork(async (work) => {
      const rows = sampleRows(everyType, count);
      const files = await writeRows(work, rows, everyType, { options: { 'file.compression': compression } });
      assert.deepEqual(await read(work, files, everyType), rows);
      assert.deepEqual(
        files.map((file) => [file.rowCount, file.size]),
        [[count, statSync(files[0].path).size]],
      );
      for (const [i, { type }] of everyType.entries()) {
        const { min, max, nullCount } = files[0].stats[i];
        if (isNested(type)) {
          assert.deepEqual([min, max, nullCount], [null, null, null]);
          continue;
        }
        const values = rows
          .map((cells) => cells[i])
          .filter((value) => value !== null)
          .sort(compareDatums);
        assert.equal(nullCount, count - values.length, typeName(type));
        const bounds = values.some(Number.isNaN) ? [null, null] : [values[0], values.at(-1)];
        assert.deepEqual([compareDatums(min, bounds[0]), compareDatums(max, bounds[1])], [0, 0], typeName(type));
      }
    }));
}

test('the footer has the real names, types and field ids', () =>
  engine.withWork(async (work) => {
    const fields = [
      { name: 'file_index', type: types.map(types.time(3), types.array(types.timestampLtz(3))), id: 1 },
      { name: 'FILE_INDEX', type: row, id: 2 },
    ];
    const rows = sampleRows(fields, 5);
    const files = await writeRows(work, rows, fields);
    const describe = (list) => list.map((field) => `${field.name} ${typeName(field.type)}`);
    assert.deepEqual(describe(await parquetFields(files[0])), describe(fields));
    assert.deepEqual(
      await read(work, files, [fields[1]]),
      rows.map(([, second]) => [second]),
    );
    const ids = await work.rows(
      `SELECT field_id FROM parquet_schema(${quoteText(files[0].path)}) WHERE field_id IS NOT NULL`,
      [types.bigint],
    );
    assert.deepEqual(ids.flat().map(Number), [1, 536869886, 536871936, 536871937, 2, 100, 101, 536974336, 102]);
  }));

for (const type of [types.bigint, types.timestamp(9)]) {
  test(`rolled files of ${typeName(type)} keep the order of rows`, () =>
    engine.withWork(async (work) => {
      const fields = named([type, types.string]);
      const first = type.kind === 'BIGINT' ? 'i' : 'make_timestamp_ns(i)';
      const sql = `SELECT ${first} AS c0, md5(i::VARCHAR) AS c1 FROM range(50000) t(i) ORDER BY i DESC`;
      const files = await write(work, sql, fields, { targetSize: 100_000 });
      assert.ok(files.length > 4);
      assert.equal(readdirSync(join(files[0].path, '..')).length, files.length);
      let next = 49_999n;
      for (const file of files) {
        assert.equal(file.size, statSync(file.path).size);
        assert.equal(file.stats[0].max, next);
        next -= BigInt(file.rowCount);
        assert.equal(file.stats[0].min, next + 1n);
      }
      const values = (await read(work, files, fields.slice(0, 1))).flat();
      assert.deepEqual(
        values,
        Array.from({ length: 50_000 }, (_, i) => BigInt(49_999 - i)),
      );
    }));
}

test('large groups are each sorted as a whole, even by a column that is not stored', () =>
  engine.withWork(async (work) => {
    const fields = named([types.bigint]);
    const sql = 'SELECT i AS c0, -i AS arrival, (i % 2)::INTEGER AS grp FROM range(2400000) t(i)';
    const files = await write(work, sql, fields, { grouped: true, orderBy: ['arrival'] });
    assert.deepEqual(
      files.map((file) => [file.group, file.rowCount]),
      [
        [0, 1_200_000],
        [1, 1_200_000],
      ],
    );
    assert.equal((await parquetFields(files[0])).length, 1);
    const { sql: scan } = await parquet.read(work, files, fields);
    const misplaced = `SELECT count(*) FROM (${scan}) WHERE c0 <> 2399998 + file - 2 * pos`;
    assert.deepEqual(await work.rows(misplaced, [types.bigint]), [[0n]]);
  }));

test('no rows give no file', () =>
  engine.withWork(async (work) => {
    for (const grouped of [false, true]) {
      const folder = scratchFolder();
      assert.deepEqual(
        await write(work, 'SELECT 1 AS c0, 0 AS grp WHERE false', named([types.int]), { folder, grouped }),
        [],
      );
    }
  }));

test('bounds of long strings hold, and NaN leaves none', () =>
  engine.withWork(async (work) => {
    for (const text of ['é'.repeat(300), `a${'😀'.repeat(300)}`, '\x7f'.repeat(300), '']) {
      const [{ stats }] = await writeRows(
        work,
        [
          [text, Number.NaN],
          [text, 1],
        ],
        named([types.string, types.double]),
      );
      assert.ok(
        compareDatums(stats[0].min, text) <= 0 && (stats[0].max === null || compareDatums(stats[0].max, text) >= 0),
      );
      assert.deepEqual(stats[1], { min: null, max: null, nullCount: 0 });
    }
  }));

test('a NaN that its writer left out of the bounds is still found', () =>
  engine.withWork(async (work) => {
    const fields = ['with_nan', 'without_nan'].map((name) => ({ name, type: types.double }));
    const { sql } = await parquet.read(work, [fixture('nan-outside-bounds')], fields);
    const doubles = [types.double, types.double];
    assert.deepEqual(await work.rows(`SELECT max(c0), max(c1) FROM (${sql})`, doubles), [[Number.NaN, 3]]);
    assert.deepEqual(await work.rows(`SELECT c0, c1 FROM (${sql}) WHERE c0 <> 1`, doubles), [[Number.NaN, 2]]);
  }));

test('an INT96 beyond 64 bits of nanoseconds is an error, unless fewer digits are asked for', () =>
  engine.withWork(async (work) => {
    const files = [fixture('int96-year-9999')];
    await assert.rejects(read(work, files, [{ name: 'at', type: types.timestamp(9) }]), /'at'.*outside 1677 to 2262/);
    assert.deepEqual(await read(work, files, [{ name: 'at', type: types.timestamp(6) }]), [
      [253370764800n * 10n ** 9n],
    ]);
  }));

test('finer times are cut, not rounded, and a missing column is NULL', () =>
  engine.withWork(async (work) => {
    const files = [{ path: join(scratchFolder(), 'fine.parquet'), size: 0 }];
    const values = "make_timestamp_ns(n) AS ns, make_timestamp(n) AS us, TIME '00:00:00.0019' AS clock";
    await work.run(`COPY (SELECT ${values} FROM unnest([-1100, 1999900]) t(n)) TO ${quoteText(files[0].path)}`);
    const asked = { ns: types.timestamp(6), us: types.timestamp(3), clock: types.time(3), absent: types.int };
    assert.deepEqual(
      await read(
        work,
        files,
        Object.entries(asked).map(([name, type]) => ({ name, type })),
      ),
      [
        [-2000n, -2_000_000n, 1, null],
        [1_999_000n, 1_999_000_000n, 1, null],
      ],
    );
  }));

test('paths are neither patterns nor partitions', () =>
  engine.withWork(async (work) => {
    const fields = [{ name: 'x', type: types.int }];
    const folder = join(scratchFolder({ 'x=9/other': '' }), 'x=9');
    const names = ['a*', 'a?', 'a[b]', 'ab', "a'{b,c}", 'a\\b'];
    for (const [i, name] of names.entries()) {
      renameSync((await writeRows(work, [[i]], fields))[0].path, join(folder, name));
    }
    const files = names.map((name) => ({ path: join(folder, name), size: 0 }));
    assert.deepEqual((await read(work, files, fields)).flat(), [0, 1, 2, 3, 4, 5]);
  }));

test('a missing, cut or damaged file is named', () =>
  engine.withWork(async (work) => {
    const fields = named([types.string]);
    const [good] = await write(work, 'SELECT md5(i::VARCHAR) AS c0 FROM range(9000) t(i)', fields);
    const bytes = readFileSync(good.path);
    const damaged = {
      missing: undefined,
      empty: '',
      cut: bytes.subarray(0, 900),
      zeroed: Buffer.from(bytes).fill(255, 40, 9000),
    };
    for (const [name, content] of Object.entries(damaged)) {
      const bad = { path: join(scratchFolder(), name), size: 0 };
      if (content !== undefined) writeFileSync(bad.path, content);
      for (const files of [[bad], [good, bad]]) {
        const reading = engine.withWork((own) => read(own, files, fields));
        await assert.rejects(reading, (error: Error) => error.message.includes(bad.path));
      }
    }
  }));

test('other formats are refused by name', () => {
  assert.throws(() => fileFormat('vortex'), { kind: 'unsupported', message: /'vortex'/ });
});
