import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { mosaicDecoder } from '../../src/files/mosaic/decoder.ts';
import { mosaicFormat as mosaic } from '../../src/files/mosaic/format.ts';
import { readTail } from '../../src/files/mosaic/tail.ts';
import { isBinary, isFloating, types } from '../../src/types/data-type.ts';
import {
  fileOf,
  heldFields,
  named,
  readRows,
  sampleRows,
  testFormat,
  writeQuery,
  writeRows,
} from '../support/columns.ts';
import { engine } from '../support/engine.ts';
import { assertScript, openLake } from '../support/lake.ts';

testFormat(mosaic, [{ 'mosaic.num-buckets': '4' }, {}, { 'mosaic.num-buckets': '1' }]);

const ONE = named([types.bigint]);
/** Each chunk of 2,048 rows becomes a row group. */
const SMALL_GROUPS = { 'file.block-size': '1 kb' };

/** The file as a remote one, which notes what is fetched of it. */
function watched(file) {
  const fetches = [];
  return { fetches, file: { ...file, fetch: async (ranges) => void fetches.push(ranges) } };
}

test('a projection fetches only its own pages, in two round trips after the tail', () =>
  engine.withWork(async (work) => {
    const fields = named(Array(300).fill(types.bigint));
    const sql = `SELECT ${fields.map((_, i) => `(hash(range, ${i}) >> 1)::BIGINT AS c${i}`)} FROM range(4000)`;
    const [written] = await writeQuery(work, mosaic, sql, fields, { options: { 'mosaic.num-buckets': '10' } });
    const { file, fetches } = watched(written);
    assert.deepEqual(
      await readRows(work, mosaic, [file], [fields[250], fields[7]]),
      await work.rows(`SELECT c250, c7 FROM (${sql})`, [types.bigint, types.bigint]),
    );
    assert.equal(fetches.length, 3);
    const bytes = fetches
      .slice(1)
      .flat()
      .reduce((sum, { length }) => sum + length, 0);
    assert.ok(bytes < written.size / 100, `${bytes} of ${written.size} bytes`);
  }));

test('the number of buckets is as asked, but no more than the columns or, unless set, than 100', () =>
  engine.withWork(async (work) => {
    const fields = named(Array(120).fill(types.int));
    const counts = [];
    for (const asked of ['0', '7', '500']) {
      const [file] = await writeRows(work, mosaic, sampleRows(fields, 1), fields, {
        options: { 'mosaic.num-buckets': asked },
      });
      counts.push((await readTail(file)).schema.bucketCount);
    }
    assert.deepEqual(counts, [100, 7, 120]);
  }));

test('row groups are skipped by their statistics, and other rows keep their positions', () =>
  engine.withWork(async (work) => {
    const options = { ...SMALL_GROUPS, 'mosaic.stats-columns': 'field 0' };
    const files = await writeQuery(work, mosaic, 'SELECT range AS c0 FROM range(10000)', ONE, { options });
    const { sql } = await mosaic.read(work, files, ONE, { wants: ([{ min, max }]) => min <= 5000n && max >= 5000n });
    assert.deepEqual(
      await work.rows(`SELECT min(pos), max(pos), max(abs(c0 - pos)) FROM (${sql})`, Array(3).fill(types.bigint)),
      [[4096n, 6143n, 0n]],
    );
  }));

test('statistics come back for every type that has them', () =>
  engine.withWork(async (work) => {
    const fields = heldFields(mosaic).filter(
      ({ type }) => !isBinary(type) && !isFloating(type) && !(type.precision > 18),
    );
    const options = { 'mosaic.stats-columns': fields.map(({ name }) => name).join(', ') };
    const [file] = await writeRows(work, mosaic, sampleRows(fields, 200), fields, { options });
    const seen = [];
    await mosaic.read(work, [file], fields, { wants: (stats) => seen.push(stats) > 0 });
    assert.deepEqual(seen, [file.stats.map(({ min, max, nullCount }) => ({ min, max, nullCount }))]);
  }));

test('row groups are read ahead as far as both limits allow', () =>
  engine.withWork(async (work) => {
    const [written] = await writeQuery(work, mosaic, 'SELECT range AS c0 FROM range(40960)', ONE, {
      options: SMALL_GROUPS,
    });
    const groupsAhead = async (options) => {
      const { file, fetches } = watched(written);
      await mosaicDecoder.parts(file, ONE, { options })[Symbol.asyncIterator]().next();
      await setImmediate();
      // The tail, and the group that is in hand.
      return fetches.length - 2;
    };
    assert.equal(await groupsAhead({}), 8);
    assert.equal(await groupsAhead({ 'mosaic.read.prefetch-row-groups': '0' }), 0);
    assert.equal(await groupsAhead({ 'mosaic.read.prefetch-max-bytes': '50 kb' }), 3);
    assert.equal(await groupsAhead({ 'mosaic.read.prefetch-max-bytes': '1 b' }), 0);
  }));

test('a later version, or a column of another type, is refused by name', () =>
  engine.withWork(async (work) => {
    const [file] = await writeRows(work, mosaic, [[1n]], ONE);
    await assert.rejects(mosaic.read(work, [file], named([types.double])), /column 'field 0' holds BIGINT, not DOUBLE/);
    const bytes = readFileSync(file.path);
    bytes[bytes.length - 7] = 2;
    await assert.rejects(mosaic.read(work, [fileOf(bytes)], ONE), {
      kind: 'unsupported',
      message: /version 2 of the Mosaic file/,
    });
  }));

test('CREATE and ALTER refuse what Mosaic cannot hold or do', async () => {
  const { lake } = await openLake();
  const create = (columns, more = '') =>
    lake.query(`CREATE TABLE t (${columns}) WITH ('file.format' = 'mosaic'${more})`);
  for (const type of ['ARRAY<INT>', 'MAP<INT, INT>', 'MULTISET<STRING>', 'ROW<a INT>']) {
    await assert.rejects(create(`x ${type}`), /'mosaic' cannot hold .* of column 'x'/);
  }
  await assert.rejects(create('x INT', ", 'file.compression' = 'lz4'"), /Mosaic files cannot be compressed with 'lz4'/);
  await assert.rejects(create('x INT', ", 'mosaic.num-buckets' = '-1'"), /mosaic.num-buckets/);
  await assert.rejects(create('price INT', ", 'mosaic.stats-columns' = 'prise'"), /names 'prise'.*'price'/);
  await assert.rejects(create('x BYTES', ", 'mosaic.stats-columns' = 'x'"), /keeps no bounds of BYTES/);
  await create('x INT, y INT', ", 'mosaic.stats-columns' = 'x, y'");
  await assert.rejects(lake.query('ALTER TABLE t ADD z ARRAY<INT>'), /cannot hold/);
  await assertScript(
    lake,
    `ALTER TABLE t RENAME y TO z;
    INSERT INTO t VALUES (1, 2);
    SELECT \`value\` FROM \`t$options\` WHERE \`key\` = 'mosaic.stats-columns';
    --: STRING
    --> ["x,z"]`,
  );
});
