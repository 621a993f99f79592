import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BinaryWriter } from '@bufbuild/protobuf/wire';
import fc from 'fast-check';
import { ByteCursor, EndOfBytes, ReportingCursor } from '../../src/types/bytes/cursor.ts';
import { ByteSink } from '../../src/types/bytes/sink.ts';

test("whole numbers have the bytes of Protobuf's varints, and read back exactly", () => {
  const nearPowers = fc.tuple(fc.nat(52), fc.integer({ min: -1, max: 1 }), fc.boolean());
  const numbers = fc.oneof(
    fc.maxSafeInteger(),
    nearPowers.map(([power, step, negative]) => (negative ? -1 : 1) * 2 ** power + step),
  );
  const property = fc.property(numbers, (value) => {
    const sink = new ByteSink(1);
    sink.signed(value);
    sink.unsigned(Math.abs(value));
    const expected = new BinaryWriter().sint64(BigInt(value)).uint64(BigInt(Math.abs(value)));
    assert.deepEqual([...sink.view()], [...expected.finish()]);
    const cursor = new ByteCursor(sink.view());
    assert.deepEqual([cursor.signed(), cursor.unsigned(), cursor.remaining], [value, Math.abs(value), 0]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a cursor never leaves its bytes', () => {
  const bytes = Buffer.of(0x80, 0x80);
  for (const size of [-1, 3, Number.NaN]) assert.throws(() => new ByteCursor(bytes).take(size), EndOfBytes);
  assert.throws(() => new ByteCursor(bytes, -1).take(1), EndOfBytes);
  assert.throws(() => new ReportingCursor(bytes).unsigned(), { kind: 'corrupt', message: 'the data ends early' });
  assert.throws(() => new ReportingCursor(Buffer.alloc(20, 0x80)).unsigned(), { kind: 'corrupt', message: /too long/ });
});
