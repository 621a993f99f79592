import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { batchOf } from '../../src/engine/relation.ts';
import { hashRow } from '../../src/format/binary-row.ts';
import { VectorRows } from '../../src/table/buckets/vector-rows.ts';
import { types } from '../../src/types/data-type.ts';
import { engine } from '../support/engine.ts';
import { anyValue } from '../support/values.ts';

const scalars = [
  ...[types.boolean, types.tinyint, types.smallint, types.int, types.bigint, types.float, types.double],
  ...[4, 9, 18, 38].map((precision) => types.decimal(precision, 2)),
  ...[types.string, types.bytes, types.date, types.time(3), types.timestamp(3), types.timestamp(6), types.timestamp(9)],
];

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
