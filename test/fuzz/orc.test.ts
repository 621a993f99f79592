import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { orcFormat } from '../../src/files/orc/format.ts';
import { unlzo } from '../../src/files/orc/lzo.ts';
import { types } from '../../src/types/data-type.ts';
import { fuzzFormat, named, writeQuery } from '../support/columns.ts';
import { engine } from '../support/engine.ts';

for (const compression of ['none', 'zstd', 'lz4']) {
  test(`a damaged ORC file is read or refused by name: ${compression}`, () =>
    fuzzFormat(orcFormat, { options: { 'file.compression': compression }, count: compression === 'none' ? 150 : 40 }));
}

test('so is one whose row groups are sought by a damaged index', () =>
  engine.withWork(async (work) => {
    const fields = named([types.bigint, types.string, types.boolean, types.decimal(9, 2)]);
    // These values take so little room that most of the file is its index.
    const sql = `SELECT range AS c0, (range // 900)::VARCHAR AS c1, CASE WHEN range > 1500 THEN true END AS c2,
      CASE WHEN range % 1000 = 0 THEN 1.5 END::DECIMAL(9, 2) AS c3 FROM range(4500)`;
    const options = { 'file.compression': 'none', 'orc.row.index.stride': '1000' };
    const [file] = await writeQuery(work, orcFormat, sql, fields, { options });
    const wants = ([ids]) => ids?.min !== 0n || ids.max !== 999n;
    const read = (own, files) => orcFormat.read(own, files, fields, { wants });
    await fuzzFormat({ ...orcFormat, read }, { file, fields });
  }));

test('any LZO block is refused, or gives only bytes that it holds', () => {
  let accepted = 0;
  const code = fc.oneof(fc.nat(255), fc.nat(3));
  fc.assert(
    fc.property(fc.array(code, { maxLength: 12 }), (codes) => {
      const block = Buffer.from([17 + 8, ...Buffer.from('literals'), ...codes, 17, 0, 0]);
      let plain: Buffer;
      try {
        plain = unlzo(block, 64);
      } catch (error) {
        return assert.match(error.message, /LZO/);
      }
      accepted++;
      assert.ok(plain.length <= 64 && plain.every((byte) => block.includes(byte)));
    }),
    { seed: 1, numRuns: 3000 },
  );
  assert.ok(accepted > 100);
});
