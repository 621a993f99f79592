// What every file format must do, as tests that a format's own test file calls for.
import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { batchOf } from '../../src/engine/relation.ts';
import { childTypes, isNested, typeName, types } from '../../src/types/data-type.ts';
import { compareDatums } from '../../src/types/datum.ts';
import { assertReadOrRefused, damagedCopies } from './damage.ts';
import { engine } from './engine.ts';
import { scratchFolder } from './folders.ts';
import { anyValue } from './values.ts';

export const named = (list) => list.map((type, id) => ({ name: `field ${id}`, type, id }));
const typesOf = (fields) => fields.map((field) => field.type);

const row = types.row([
  { name: 'a', type: types.time(3), id: 100 },
  { name: 'A', type: types.array(types.timestamp(6)), id: 101 },
  { name: "it's", type: types.decimal(4, 1), id: 102 },
]);
const ALL_TYPES = [
  ...[types.boolean, types.tinyint, types.smallint, types.int, types.bigint, types.float, types.double],
  ...[4, 9, 18, 20, 38].map((precision) => types.decimal(precision, 2)),
  ...[types.string, types.varchar(1), types.bytes, types.date, types.time(3)],
  ...[0, 3, 6, 9].flatMap((precision) => [types.timestamp(precision), types.timestampLtz(precision)]),
  row,
  types.row([{ name: 'inner', type: row, id: 103 }]),
  types.array(row),
  types.array(types.boolean),
  types.array(types.array(types.string)),
  types.map(types.int, row),
  types.map(types.string, types.map(types.decimal(30, 2), types.float)),
  types.multiset(types.string),
];

const holds = (format, type) => !format.cannotHold?.(type) && childTypes(type).every((child) => holds(format, child));

/** A field of each type that the format holds. */
export const heldFields = (format) => named(ALL_TYPES.filter((type) => holds(format, type)));

export const sampleRows = (fields, count, seed = 1) =>
  fc.sample(fc.tuple(...typesOf(fields).map(anyValue)), { seed, numRuns: count });

export const writeQuery = (work, format, sql, fields, more = {}) =>
  format.write(work, { sql, fields, folder: scratchFolder(), targetSize: 2 ** 27, options: {}, ...more });

export async function writeRows(work, format, rows, fields, more = {}) {
  const staged = await work.load(typesOf(fields), [batchOf(rows, fields.length)]);
  return writeQuery(work, format, staged.sql, fields, more);
}

export async function readRows(work, format, files, fields, hints?) {
  const relation = await format.read(work, files, fields, hints);
  return work.rows(relation.sql, relation.types);
}

export const localFile = (path) => ({ path, size: statSync(path).size });

export function fileOf(bytes) {
  const path = join(scratchFolder(), 'file');
  writeFileSync(path, bytes);
  return localFile(path);
}

function assertBounded(stats, type, cells) {
  const values = cells.filter((value) => value !== null);
  assert.equal(stats.nullCount, cells.length - values.length, typeName(type));
  const unbounded = isNested(type) || values.length === 0 || values.some(Number.isNaN);
  const sorted = unbounded ? [null] : values.sort(compareDatums);
  assert.deepEqual(
    [compareDatums(stats.min, sorted[0]), compareDatums(stats.max, sorted.at(-1))],
    [0, 0],
    typeName(type),
  );
}

/** Each of `settings` is a set of table options to write under. */
export function testFormat(format, settings = [{}]) {
  const fields = heldFields(format);
  for (const [options, count] of [[settings[0], 1], [settings[0], 4500], ...settings.map((some) => [some, 30])]) {
    test(`${count} rows of every type come back, within their statistics, under ${JSON.stringify(options)}`, () =>
      engine.withWork(async (work) => {
        const rows = sampleRows(fields, count);
        const [file, ...more] = await writeRows(work, format, rows, fields, { options });
        assert.deepEqual([file.rowCount, file.size, more], [count, statSync(file.path).size, []]);
        assert.deepEqual(await readRows(work, format, [file], fields), rows);
        for (const [i, { type }] of fields.entries())
          assertBounded(
            file.stats[i],
            type,
            rows.map((cells) => cells[i]),
          );
      }));
  }

  test('columns with few values, one value or none come back', () =>
    engine.withWork(async (work) => {
      const few = sampleRows(fields, 9, 2);
      for (const distinct of [few, few.slice(0, 1), [fields.map(() => null)], [few[1], fields.map(() => null)]]) {
        const rows = Array.from({ length: 700 }, (_, i) => distinct[(i * i + (i >> 3)) % distinct.length]);
        assert.deepEqual(await readRows(work, format, await writeRows(work, format, rows, fields), fields), rows);
      }
    }));

  test('fields are found by name, and one that the file lacks is NULL', () =>
    engine.withWork(async (work) => {
      const rows = sampleRows(fields, 50);
      const files = await writeRows(work, format, rows, fields);
      const absent = { name: 'absent', type: types.string, id: 999 };
      for (const [i, field] of fields.entries()) {
        const other = (i + 7) % fields.length;
        assert.deepEqual(
          await readRows(work, format, files, [fields[other], absent, field]),
          rows.map((cells) => [cells[other], null, cells[i]]),
        );
      }
      const { sql } = await format.read(work, files, []);
      assert.deepEqual(await work.rows(`SELECT count(*) FROM (${sql})`, [types.bigint]), [[50n]]);
    }));

  test('files roll at the target size, and each row knows its file and position', () =>
    engine.withWork(async (work) => {
      const pair = named([types.bigint, types.string]);
      const sql = 'SELECT range AS c0, md5(range::VARCHAR) AS c1 FROM range(150000)';
      const files = await writeQuery(work, format, sql, pair, { targetSize: 1_000_000, tally: 'c0 % 10 = 0' });
      assert.ok(files.length > 1 && files.every(({ size }) => size < 2_000_000), `${files.map(({ size }) => size)}`);
      assert.equal(
        files.reduce((sum, { tally }) => sum + tally, 0),
        15_000,
      );
      const read = await format.read(work, files, pair);
      const summary = `SELECT count(*), min(c0 - pos), max(c0 - pos), bool_and(c1 = md5(c0::VARCHAR))
        FROM (${read.sql}) GROUP BY file ORDER BY file`;
      assert.deepEqual(
        await work.rows(summary, [types.bigint, types.bigint, types.bigint, types.boolean]),
        files.map(({ rowCount, stats }) => [BigInt(rowCount), stats[0].min, stats[0].min, true]),
      );
    }));

  test('groups go to files of their own, in order, and no rows give no file', () =>
    engine.withWork(async (work) => {
      const one = named([types.int]);
      const sql = 'SELECT range::INTEGER AS c0, -range AS tie, (range % 3 * 5)::INTEGER AS grp FROM range(9000)';
      const files = await writeQuery(work, format, sql, one, { grouped: true, orderBy: ['tie'] });
      assert.deepEqual(
        files.map(({ group }) => group),
        [0, 5, 10],
      );
      assert.deepEqual(
        await readRows(work, format, [files[1]], one),
        Array.from({ length: 3000 }, (_, i) => [8998 - 3 * i]),
      );
      assert.deepEqual(await writeQuery(work, format, `${sql} WHERE false`, one), []);
      assert.deepEqual(await readRows(work, format, [], one), []);
    }));
}

/** Damaged copies of `file`, or of one that the format writes under `options`, are read or refused by their name. */
export function fuzzFormat(format, { options = {}, count = 150, fields = heldFields(format), file = undefined } = {}) {
  return engine.withWork(async (work) => {
    const { path } = file ?? (await writeRows(work, format, sampleRows(fields, 40), fields, { options }))[0];
    const copy = join(scratchFolder(), 'damaged');
    await assertReadOrRefused(
      damagedCopies(readFileSync(path), count),
      (bytes) => {
        writeFileSync(copy, bytes);
        return engine.withWork(async (own) => {
          const { sql } = await format.read(own, [localFile(copy)], fields);
          await own.run(`SELECT max(hash(*COLUMNS(*))) FROM (${sql})`);
        });
      },
      (error) => error.kind === 'unsupported' || (error.kind === 'corrupt' && error.message.includes(copy)),
    );
  });
}
