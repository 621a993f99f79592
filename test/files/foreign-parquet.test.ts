import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileFormat } from '../../src/files/formats.ts';
import { parquetFields } from '../../src/files/parquet/read.ts';
import { typeName, types } from '../../src/types/data-type.ts';
import { engine } from '../support/engine.ts';
import { projectPath } from '../support/folders.ts';

const file = { path: projectPath('test/files/fixtures/foreign-types.parquet'), size: 0 };
const read = (fields) =>
  engine.withWork(async (work) => {
    const relation = await fileFormat('parquet').read(work, [file], fields);
    return (await work.rows(relation.sql, relation.types))[0];
  });

test('types that Paimon does not write are inferred and read', async () => {
  const fields = await parquetFields(file);
  const values = await read(fields);
  assert.deepEqual(
    fields.map(({ type }, i) => [typeName(type), values[i]]),
    [
      ['DECIMAL(20, 0)', 2n ** 64n - 1n],
      ['TIME(9)', 3_723_123],
      ['TIMESTAMP_LTZ(9)', -1n],
      ['STRING', '00000000-0000-0000-0000-000000000000'],
      ['MAP<STRING, ROW<`x` FLOAT>>', [['a', [1.5]]]],
      ['ARRAY<TIMESTAMP_LTZ(3)>', [1_500_000_000n, null]],
    ],
  );
});

test('a column is read as its declared type, or refused by name', async () => {
  assert.deepEqual(await read([{ name: 'instant', type: types.timestampLtz(3) }]), [-1_000_000n]);
  await assert.rejects(
    read([{ name: 'by_name', type: types.string }]),
    /'by_name' of .*foreign-types.* cannot be read as STRING/,
  );
});
