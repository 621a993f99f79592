import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { formatDouble, formatFloat } from '../../src/types/floating.ts';

test('doubles and floats print as in Java', () => {
  const shared = ['0.0', '-0.0', '1.0', '0.1', '0.001', '9.9E-4', '9999999.0', '1.0E7', '-1.25E10', 'NaN', '-Infinity'];
  for (const text of [...shared, '4.9E-324', '1.7976931348623157E308']) assert.equal(formatDouble(Number(text)), text);
  for (const text of [...shared, '1.4E-45', '3.4028235E38', '0.33333334'])
    assert.equal(formatFloat(Number(text)), text);
});

test('the text identifies the value', () => {
  const property = fc.property(fc.double(), fc.float(), (double, float) => {
    assert.equal(Number(formatDouble(double)), double);
    assert.equal(Math.fround(Number(formatFloat(float))), float);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
