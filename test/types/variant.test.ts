import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { LochanError } from '../../src/types/errors.ts';
import { variantAt } from '../../src/types/variant/extract.ts';
import { variantOfValue } from '../../src/types/variant/from-value.ts';
import { parseVariant } from '../../src/types/variant/parse-json.ts';
import { variantJson } from '../../src/types/variant/print-json.ts';
import { jsonOf, jsonValue } from '../support/variants.ts';

const parse = (text, lastWins = false) => parseVariant(Buffer.from(text), 0, Buffer.byteLength(text), lastWins);
const hex = (bytes) => Buffer.from(bytes).toString('hex');

test('values are encoded as Parquet specifies', () => {
  for (const [json, bytes] of [
    ['null', '110000 00'],
    ['-2', '110000 0cfe'],
    ['300', '110000 102c01'],
    ['-1.5', '110000 2001f1ffffff'],
    ['1e0', '110000 1c000000000000f03f'],
    ['"hi"', '110000 096869'],
    ['[true,false]', '110000 0302000102 0408'],
    ['{"b":1,"a":null}', '1102000102 6162 0202 0001 000103 00 0c01'],
  ])
    assert.equal(hex(parse(json)), bytes.replaceAll(' ', ''), json);
});

test('JSON comes back with all its digits, and equal values have equal bytes', () => {
  fc.assert(
    fc.property(jsonValue, (value) => {
      const variant = parse(jsonOf(value, true));
      assert.equal(variantJson(variant), jsonOf(value));
      assert.equal(hex(parse(` ${jsonOf(value)}\n`)), hex(variant));
      assert.equal(hex(variantAt(['k', 1], parse(`{"z":{"y":0},"k":[0,${jsonOf(value)}]}`))), hex(variant));
    }),
    { seed: 1, numRuns: 500 },
  );
  for (const [written, same] of [
    ['2.500', '2.5'],
    ['-0.0', '0'],
    ['4000000000.000000000000', '4000000000'],
    ['"\\u00e9\\ud83d\\ude00"', '"é😀"'],
    [`1${'0'.repeat(38)}`, '1e38'],
  ])
    assert.equal(hex(parse(written)), hex(parse(same)), written);
});

test('containers of any size get offsets and counts that are wide enough', () => {
  for (const count of [255, 256, 70_000]) {
    const keys = Array.from({ length: count }, (_, i) => `k${(i * 7919) % count}`);
    const object = Object.fromEntries(keys.map((key) => [key, [key]]));
    assert.deepEqual(JSON.parse(variantJson(parse(JSON.stringify([keys, object])))), [keys, object]);
  }
});

test('exactly the texts that are JSON are taken', () => {
  const pieces = [...'{}[],:"\\ \n\x01-+.0159eEé', '"a"', '"b":', 'true', 'nul', 'l', '\\u0041'];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 7 }), (parts) => {
      const text = parts.join('');
      const outcome = (read) => {
        try {
          return JSON.stringify(read(), (_, part) => (part === 1 / 0 || part === -1 / 0 ? assert.fail() : part));
        } catch {
          return 'refused';
        }
      };
      assert.equal(
        outcome(() => JSON.parse(variantJson(parse(text, true)))),
        outcome(() => JSON.parse(text)),
      );
    }),
    { seed: 2, numRuns: 20_000 },
  );
});

test('malformed JSON is refused with its place', () => {
  for (const [text, message] of [
    ['{"é":1,}', `malformed JSON: expected a key in double quotes at character 8 of '{"é":1,}'`],
    ['[1, 2', `malformed JSON: expected ',' or ']' at the end of '[1, 2'`],
    ['', /expected a value at the end/],
    ['"\\ud800"', /valid escapes at character 1/],
    ['[1e999]', /within the range of DOUBLE at character 2/],
    ['{"a":1,"a":2}', 'an object has the key "a" twice'],
    ['['.repeat(100_000), /at most 1000 levels/],
  ])
    assert.throws(() => parse(text), { kind: 'invalid', message });
  assert.equal(hex(parse('{"a":{"gone":1},"b":0,"a":2}', true)), hex(parse('{"a":2,"b":0}')));
  assert.equal(variantJson(parse(`${'['.repeat(1000)}${']'.repeat(1000)}`)).length, 2000);
});

test('damaged bytes give a value or an error of our own', () => {
  fc.assert(
    fc.property(
      jsonValue,
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 }),
      fc.nat(2),
      (value, changes, cut) => {
        const bytes = Buffer.from(parse(jsonOf(value)));
        for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
        for (const read of [variantJson, (damaged) => variantAt([], damaged)]) {
          try {
            read(bytes.subarray(0, bytes.length - cut));
          } catch (error) {
            assert.ok(error instanceof LochanError && /corrupt|unsupported/.test(error.kind), error);
          }
        }
      },
    ),
    { seed: 3, numRuns: 5000 },
  );
  // Each array has the next one as both of its elements.
  let doubling = Buffer.from([0]);
  for (let i = 0; i < 40; i++) doubling = Buffer.concat([Buffer.from([3, 2, 0, 0, doubling.length]), doubling]);
  const hostile = Buffer.concat([Buffer.from([1, 0, 0]), doubling]);
  assert.throws(() => variantJson(hostile), { kind: 'corrupt', message: /overlap/ });
  assert.throws(() => variantAt([], hostile), { kind: 'corrupt', message: /overlap/ });
});

test("JavaScript's values become what their JSON would, and more", () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue(), { maxLength: 2 }), (value) => {
      assert.equal(hex(variantOfValue(value)), hex(parse(JSON.stringify(value))));
    }),
    { seed: 4, numRuns: 500 },
  );
  const special = { n: 2n ** 70n, at: new Date(1500), bytes: Uint8Array.of(255), nan: Number.NaN, gone: undefined };
  assert.equal(
    variantJson(variantOfValue(special)),
    '{"at":"1970-01-01 00:00:01.5+00:00","bytes":"/w==","n":1180591620717411303424,"nan":"NaN"}',
  );
  const cycle = [];
  cycle.push(cycle);
  for (const value of [cycle, [() => 1], [10n ** 38n], new Map([[1, 2]]), ['\ud800']])
    assert.throws(() => variantOfValue(value), { kind: 'invalid' });
});
