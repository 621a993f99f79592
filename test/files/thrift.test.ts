import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { footerCodec } from '../../src/files/parquet/metadata.ts';
import {
  binary,
  bool,
  decode,
  encode,
  i8,
  i32,
  i64,
  list,
  struct,
  ThriftReader,
  text,
} from '../../src/files/parquet/thrift.ts';
import { LochanError } from '../../src/types/errors.ts';
import { projectPath } from '../support/folders.ts';

const inner = struct({ flag: [1, bool] }, { small: [40, i8] });
const outer = struct(
  { last: [300, text] },
  { count: [1, i64], items: [2, list(inner)], bytes: [20, binary], id: [21, i32] },
);
const values = fc.record(
  {
    last: fc.string({ unit: 'binary' }),
    count: fc.integer({ min: -(2 ** 51), max: 2 ** 51 }),
    items: fc.array(
      fc.record({ flag: fc.boolean(), small: fc.integer({ min: -128, max: 127 }) }, { noNullPrototype: true }),
      { maxLength: 40, size: 'max' },
    ),
    bytes: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    id: fc.integer(),
  },
  { requiredKeys: ['last'], noNullPrototype: true },
);

test('values come back, and unknown fields are skipped', () => {
  const onlyLast = struct({ last: [300, text] }, {});
  fc.assert(
    fc.property(values, (value) => {
      const bytes = encode(outer, value);
      assert.deepEqual(decode(outer, new ThriftReader(bytes)), value);
      assert.deepEqual(decode(onlyLast, new ThriftReader(bytes)), { last: value.last });
    }),
    { seed: 1 },
  );
});

test('a damaged footer is decoded or called corrupt', () => {
  const file = readFileSync(projectPath('test/files/fixtures/nan-outside-bounds.parquet'));
  const footer = file.subarray(-8 - file.readUInt32LE(file.length - 8), -8);
  assert.equal(decode(footerCodec, new ThriftReader(footer)).rowCount, 3);
  const edits = fc.array(fc.tuple(fc.nat(footer.length - 1), fc.nat(255)), { minLength: 1 });
  let refused = 0;
  fc.assert(
    fc.property(edits, (changes) => {
      const bytes = Buffer.from(footer);
      for (const [at, byte] of changes) bytes[at] = byte;
      try {
        decode(footerCodec, new ThriftReader(bytes));
      } catch (error) {
        assert.ok(error instanceof LochanError && error.kind === 'corrupt', String(error));
        refused++;
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
  assert.ok(refused > 1000);
  assert.throws(() => decode(footerCodec, new ThriftReader(Buffer.alloc(100_000, 0xfc))), /nested too deeply/);
});
