import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { orcFormat } from '../../src/files/orc/format.ts';
import { unlzo } from '../../src/files/orc/lzo.ts';
import { Input } from '../../src/files/orc/read/input.ts';
import { IntegerRuns } from '../../src/files/orc/read/integer-runs.ts';
import { orcParts } from '../../src/files/orc/read/parts.ts';
import { readTail } from '../../src/files/orc/read/tail.ts';
import { IntegerStream } from '../../src/files/orc/write/runs.ts';
import { Packer } from '../../src/files/orc/write/stream.ts';
import { types } from '../../src/types/data-type.ts';
import { compareDatums } from '../../src/types/datum.ts';
import { parseTimestamp } from '../../src/types/temporal.ts';
import {
  fileOf,
  heldFields,
  localFile,
  named,
  readRows,
  sampleRows,
  testFormat,
  writeQuery,
  writeRows,
} from '../support/columns.ts';
import { engine } from '../support/engine.ts';
import { projectPath } from '../support/folders.ts';

// TIMESTAMP_LTZ is shifted by the zone of the process, unless the table says otherwise.
process.env.TZ = 'Europe/Berlin';

const SMALL_GROUPS = { 'orc.row.index.stride': '1000' };

testFormat(orcFormat, [
  { ...SMALL_GROUPS, 'orc.stripe.size': '500 kb' },
  ...['zlib', 'snappy', 'lz4', 'lzo', 'none'].map((name) => ({ 'file.compression': name })),
  { 'orc.row.index.stride': '0', 'orc.timestamp-ltz.legacy.type': 'false' },
]);

function integersIn(bytes, count, format) {
  const input = new Input(Buffer.from(bytes), { compression: 'none', chunkSize: 0 });
  return [...new BigInt64Array(new IntegerRuns(input, { ...format, words: 2 }).read(count).buffer)];
}

test('the runs of integers in the specification decode', () => {
  const decodes = (version, hex, values) =>
    assert.deepEqual(
      integersIn(Buffer.from(hex, 'hex'), values.length, { version, signed: false }),
      values.map(BigInt),
    );
  const from = (first, step, length) => Array.from({ length }, (_, i) => first + i * step);
  decodes(1, '61ff64', from(100, -1, 100));
  decodes(1, 'fb020306070b', [2, 3, 6, 7, 11]);
  decodes(2, '0a2710', from(10_000, 0, 5));
  decodes(2, '5e035ca1ab1edeadbeef', [23_713, 43_806, 57_005, 48_879]);
  decodes(2, 'c609020222424246', [2, 3, 5, 7, 11, 13, 17, 19, 23, 29]);
  const patched = '8e132b2107d01e00147028323c46505a646e78828c96a0aab4befce8';
  decodes(2, patched, [2030, 2000, 2020, 1_000_000, ...from(2040, 10, 16)]);
});

test('integers that rise, fall, repeat or scatter come back', async () => {
  const ofBits = fc.integer({ min: 0, max: 64 }).map((bits) => fc.bigInt(0n, 2n ** BigInt(bits) - 1n));
  const series = fc.tuple(
    ofBits.chain((first) => first),
    fc.constantFrom(1n, -1n),
    ofBits.chain((step) =>
      fc.oneof(
        fc.array(step, { maxLength: 600 }),
        step.map((same) => Array(520).fill(same)),
      ),
    ),
  );
  await fc.assert(
    fc.asyncProperty(series, fc.boolean(), async ([first, direction, steps], signed) => {
      const values = new BigInt64Array(steps.length + 1).fill(first);
      for (const [i, step] of steps.entries()) values[i + 1] = values[i] + direction * step;
      const stream = new IntegerStream(new Packer(undefined));
      stream.write(new Int32Array(values.buffer), 2, signed);
      const bytes = Buffer.concat((await stream.finish()).chunks);
      assert.deepEqual(integersIn(bytes, values.length, { version: 2, signed }), [...values]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('an LZO block gives no more than its limit, and nothing from before its start', () => {
  const block = (distance) => Buffer.from([17 + 2, 97, 98, 32 + 6, (distance - 1) << 2, 0, 17, 0, 0]);
  assert.equal(unlzo(block(2), 10).toString(), 'ababababab');
  assert.throws(() => unlzo(block(2), 9), /outside/);
  assert.throws(() => unlzo(block(3), 10), /outside/);
  assert.throws(() => unlzo(block(2).subarray(0, -1), 10), /ends early/);
});

test('any choice of row groups gives their rows and positions, within the statistics that it was made by', () =>
  engine.withWork(async (work) => {
    const fields = heldFields(orcFormat);
    const few = sampleRows(fields, 300);
    const rows = Array.from({ length: 5300 }, (_, i) =>
      i >= 3000 && i < 4000 ? fields.map(() => null) : few[(i * 7) % (20 + (i >> 5))],
    );
    for (const compression of ['zstd', 'none']) {
      const options = { ...SMALL_GROUPS, 'file.compression': compression };
      const files = await writeRows(work, orcFormat, rows, fields, { options });
      for (const chosen of [[1, 3, 4], [0, 5], []]) {
        const groups = [];
        const wants = (stats, rowCount) => rowCount > 1000 || chosen.includes(groups.push(stats) - 1);
        const { sql, types: read } = await orcFormat.read(work, files, fields, { wants });
        assert.deepEqual(
          await work.rows(`SELECT * EXCLUDE (file) FROM (${sql})`, [...read, types.bigint]),
          rows.flatMap((cells, i) => (chosen.includes(Math.floor(i / 1000)) ? [[...cells, BigInt(i)]] : [])),
        );
        for (const [group, stats] of groups.entries()) {
          for (const [i, { min, max, nullCount }] of stats.entries()) {
            const values = rows.slice(1000 * group, 1000 * (group + 1)).map((cells) => cells[i]);
            assert.equal(nullCount, values.filter((value) => value === null).length);
            const within = (value) => compareDatums(min, value) <= 0 && compareDatums(value, max) <= 0;
            assert.ok(min === null || values.every((value) => value === null || within(value)), fields[i].name);
          }
        }
      }
    }
  }));

test('a large stripe is read in parts, and a read takes only the bytes of its columns and rows', () =>
  engine.withWork(async (work) => {
    const fields = named([types.bigint, types.string, types.string]);
    // The last column outgrows its dictionary.
    const sql = `SELECT range AS c0, repeat(md5(range::VARCHAR), 8) AS c1,
      (CASE WHEN range < 30000 THEN range % 9 ELSE range END)::VARCHAR AS c2 FROM range(80000)`;
    const options = { 'file.compression': 'none', 'orc.stripe.size': '1 gb' };
    const [file] = await writeQuery(work, orcFormat, sql, fields, { options });
    const partSizes = async (some, hints = {}) => {
      const sizes = [];
      for await (const { bytes } of orcParts(file, some, hints)) sizes.push(Buffer.concat(bytes).length);
      return sizes;
    };
    assert.equal((await readTail(file, false)).stripes.length, 1);
    assert.ok((await partSizes(fields)).every((size) => size < file.size / 2));
    assert.ok((await partSizes(fields.slice(2)))[0] < file.size / 50);
    const wants = ([{ min, max }]) => min <= 41_000n && max >= 41_000n;
    assert.deepEqual(
      (await partSizes(fields, { wants })).map((size) => Math.round(file.size / size)),
      [8],
    );

    const read = await orcFormat.read(work, [file], fields);
    const same = `SELECT count(*) FROM (SELECT c0, c1, c2 FROM (${read.sql}) INTERSECT ${sql})`;
    assert.deepEqual(await work.rows(same, [types.bigint]), [[80_000n]]);
  }));

test('wide rows end a stripe within a row group', () =>
  engine.withWork(async (work) => {
    const fields = named([types.bigint, types.bytes]);
    const sql =
      'SELECT range AS c0, repeat(md5(range::VARCHAR), CASE WHEN range < 3000 THEN 20 ELSE 0 END)::BLOB AS c1 FROM range(30000)';
    const options = { 'file.compression': 'none', 'orc.stripe.size': '500 kb' };
    const files = await writeQuery(work, orcFormat, sql, fields, { options });
    assert.equal((await readTail(files[0], false)).stripes[0].rowCount, 2048);
    const read = await orcFormat.read(work, files, fields, { wants: ([{ max }]) => max > 25_000n });
    const summary = `SELECT min(c0), count(*), bool_and(c0 = pos) FROM (${read.sql})`;
    assert.deepEqual(await work.rows(summary, [types.bigint, types.bigint, types.boolean]), [[22_048n, 7952n, true]]);
  }));

test('times that Java cannot store come back: the last second of 1969, and the hour that the clocks skip', () =>
  engine.withWork(async (work) => {
    const fields = named([types.timestamp(9), types.timestampLtz(9)]);
    const times = ['1969-12-31 23:59:59', '1970-01-01 00:59:59', '1945-04-02 02:30:00', '2024-03-31 02:30:00'];
    const rows = [...times, '2024-10-27 02:30:00', '1969-12-31 23:59:58', '1970-01-01 00:00:00']
      .flatMap((time) =>
        ['0', '000000001', '001', '5', '999999999'].map((digits) => parseTimestamp(`${time}.${digits}`)),
      )
      .map((nanos) => [nanos, nanos]);
    assert.deepEqual(await readRows(work, orcFormat, await writeRows(work, orcFormat, rows, fields), fields), rows);
  }));

test('a file that Java wrote in another zone reads as it did there', () =>
  engine.withWork(async (work) => {
    const file = localFile(projectPath('test/files/fixtures/java-in-los-angeles.orc'));
    const fields = [
      { name: 'wall', type: types.timestamp(6) },
      { name: 'instant', type: types.timestampLtz(3) },
    ];
    const expected = [
      ['2024-01-15 12:00:00.123456', '2024-01-15 12:00:00.123'],
      ['2024-07-15 12:00:00', '2024-07-15 12:00:00'],
      ['2024-11-03 01:30:00', '2024-11-03 01:30:00'],
      ['1969-07-20 20:17:40.5', '1969-07-20 20:17:40.5'],
      ['1850-06-01 00:00:00.25', '1850-06-01 00:00:00'],
    ];
    assert.deepEqual(
      await readRows(work, orcFormat, [file], fields),
      expected.map((cells) => cells.map(parseTimestamp)),
    );
  }));

test('a column may be read as a wider integer, and as nothing else', () =>
  engine.withWork(async (work) => {
    const files = await writeRows(work, orcFormat, [[-128, -7]], named([types.tinyint, types.int]));
    assert.deepEqual(await readRows(work, orcFormat, files, named([types.bigint, types.bigint])), [[-128n, -7n]]);
    await assert.rejects(readRows(work, orcFormat, files, named([types.string])), {
      kind: 'corrupt',
      message: /holds 'field 0' as byte, which does not fit STRING/,
    });
    for (const bytes of [Buffer.alloc(0), Buffer.from('PAR1'), readFileSync(files[0].path).subarray(0, 40)]) {
      await assert.rejects(readRows(work, orcFormat, [fileOf(bytes)], []), { message: /does not end as ORC files do/ });
    }
  }));
