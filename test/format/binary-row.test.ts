import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { bucketOf, decodeRow, encodeRow, hashRow, RowWriter } from '../../src/format/binary-row.ts';
import { partitionPath } from '../../src/format/partition-path.ts';
import { decodeScalarType } from '../../src/format/type-json.ts';
import { types } from '../../src/types/data-type.ts';
import { parseDecimal } from '../../src/types/decimal.ts';
import { parseDate, parseTime, parseTimestamp } from '../../src/types/temporal.ts';
import { projectPath } from '../support/folders.ts';
import { anyValue } from '../support/values.ts';

const vectors = JSON.parse(readFileSync(projectPath('test/golden/vectors.json'), 'utf8'));

function datumOf(text, type) {
  if (text === null || type.kind.endsWith('CHAR')) return text;
  if (type.kind.endsWith('BINARY')) return new Uint8Array(Buffer.from(text.slice(2, -1), 'hex'));
  if (type.kind.startsWith('TIMESTAMP')) return parseTimestamp(text.replace('Z', ''));
  if (type.kind === 'DECIMAL') return parseDecimal(text, type.precision, type.scale);
  const parsers = { BOOLEAN: JSON.parse, BIGINT: BigInt, DATE: parseDate, TIME: parseTime, FLOAT: Math.fround };
  return (parsers[type.kind] ?? Number)(text);
}

function rowOf(vector) {
  const rowTypes = vector.types.map(decodeScalarType);
  return [vector.values.map((text, i) => datumOf(text, rowTypes[i])), rowTypes];
}

test("rows have Java's bytes, hashes and buckets", () => {
  assert.equal(vectors.rows.length, 83);
  for (const vector of vectors.rows) {
    const [values, rowTypes] = rowOf(vector);
    const bytes = encodeRow(values, rowTypes);
    const actual = {
      hex: Buffer.from(bytes).toString('hex', 4),
      hashCode: hashRow(values, rowTypes),
      buckets: [1, 4, 7].map((count) => bucketOf(values, rowTypes, count)),
    };
    assert.deepEqual({ ...vector, ...actual }, vector);
    assert.deepEqual(decodeRow(bytes, rowTypes), values);
  }
});

test("partition folders have Java's names in both styles", () => {
  for (const vector of vectors.partitions) {
    const [values, rowTypes] = rowOf(vector);
    const fields = rowTypes.map((type, i) => ({ name: `p${i}`, type }));
    assert.equal(`${partitionPath(fields, values, { 'partition.legacy-name': 'false' })}/`, vector.castPath);
    if (vector.legacyPath === null) assert.throws(() => partitionPath(fields, values, {}), { kind: 'unsupported' });
    else assert.equal(`${partitionPath(fields, values, {})}/`, vector.legacyPath);
  }
});

test('the mod function is a floor modulus', () => {
  assert.deepEqual(
    [-7, -4, 0, 5].map((key) => bucketOf([key], [types.int], 4, 'mod')),
    [1, 0, 0, 1],
  );
  assert.equal(bucketOf([2n ** 63n - 1n], [types.bigint], 10, 'mod'), 7);
});

const scalars = [...new Set(vectors.rows.flatMap((vector) => vector.types))].map(decodeScalarType);
const rows = fc
  .array(fc.constantFrom(...scalars), { maxLength: 70, size: 'max' })
  .chain((rowTypes) =>
    fc.tuple(fc.constant(rowTypes), fc.array(fc.tuple(...rowTypes.map(anyValue)), { maxLength: 3 })),
  );

test('a reused writer leaves nothing of one row in the next', () => {
  const property = fc.property(rows, ([rowTypes, some]) => {
    const writer = new RowWriter(rowTypes);
    for (const values of some) {
      const bytes = writer.setRow(values).toBytes();
      assert.deepEqual(bytes, encodeRow(values, rowTypes));
      assert.equal(writer.hash(), hashRow(values, rowTypes));
      assert.deepEqual(decodeRow(bytes, rowTypes), [...values]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a cut row is corrupt', () => {
  const rowTypes = [types.decimal(30, 0), types.timestamp(9), types.string];
  const bytes = encodeRow([1n, 2n, 'sixteen-bytes-16'], rowTypes);
  for (let length = 0; length < bytes.length; length++) {
    assert.throws(() => decodeRow(bytes.subarray(0, length), rowTypes, 'the key'), {
      kind: 'corrupt',
      message: /^the key/,
    });
  }
});
