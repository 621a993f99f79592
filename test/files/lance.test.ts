import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lanceFormat } from '../../src/files/lance/format.ts';
import { types } from '../../src/types/data-type.ts';
import { fuzzFormat, named, testFormat, writeQuery } from '../support/columns.ts';
import { engine } from '../support/engine.ts';
import { openLake } from '../support/lake.ts';

testFormat(lanceFormat);

test('damaged files are read or refused', () => fuzzFormat(lanceFormat));

test('batches straddle the pages of a large file, and a projection fetches only its own', () =>
  engine.withWork(async (work) => {
    const pair = types.row(named([types.boolean, types.string]));
    const fields = named([types.string, types.array(pair), types.bigint]);
    const values = (n) => [
      `CASE WHEN ${n} % 7 > 0 THEN repeat(md5(${n}::VARCHAR), ${n} % 13) END`,
      `CASE WHEN ${n} % 5 > 0 THEN [{f0: ${n} % 3 = 0, f1: ${n}::VARCHAR}, NULL, {f0: NULL, f1: ''}][:${n} % 4] END`,
      `nullif(${n} % 11, 0)`,
    ];
    const [file] = await writeQuery(
      work,
      lanceFormat,
      `SELECT ${values('range').map((sql, i) => `${sql} AS c${i}`)} FROM range(200000)`,
      fields,
    );
    assert.ok(file.size > 2 ** 25);
    const { sql } = await lanceFormat.read(work, [file], fields);
    const same = values('pos').map((value, i) => `c${i} IS NOT DISTINCT FROM ${value}`);
    assert.deepEqual(await work.rows(`SELECT count(*) FROM (${sql}) WHERE ${same.join(' AND ')}`, [types.bigint]), [
      [200000n],
    ]);

    const fetched = new Uint8Array(Math.ceil(file.size / 4096));
    const fetch = async (ranges) => {
      for (const { offset, length } of ranges) fetched.fill(1, offset / 4096, (offset + length) / 4096 + 1);
    };
    await lanceFormat.read(work, [{ ...file, fetch }], [fields[2]]);
    const bytes = fetched.reduce((sum, block) => sum + block * 4096, 0);
    assert.ok(bytes > 8 * 200000 && bytes < 9 * 200000, `${bytes}`);
  }));

test('what Lance cannot hold is refused at CREATE and ALTER', async () => {
  const { lake } = await openLake();
  const create = (columns) => lake.query(`CREATE TABLE t (${columns}) WITH ('file.format' = 'lance')`);
  await assert.rejects(create('m ARRAY<MAP<INT, INT>>'), /'lance' cannot hold the MAP<INT, INT> of column 'm'/);
  await assert.rejects(create('`a.b` INT'), /the dot in the column name 'a.b'/);
  await create('a INT');
  await assert.rejects(lake.query('ALTER TABLE t ADD s MULTISET<STRING>'), /it has no maps/);
});
