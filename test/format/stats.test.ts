import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { columnStatsOf, valueStatsOf } from '../../src/format/stats.ts';
import { types } from '../../src/types/data-type.ts';
import { compareDatums } from '../../src/types/datum.ts';

const fields = [
  { name: 'n', type: types.int },
  { name: 's', type: types.string },
];
const numbers = { min: 1, max: 2, nullCount: 3 };
const texts = { min: 'a'.repeat(20), max: 'b'.repeat(20), nullCount: 0 };
const unknown = { min: null, max: null, nullCount: null };

function stored(options, columns = [numbers, texts], of = fields, level = 0) {
  const file = valueStatsOf(columns, of, options, level);
  return { names: file.valueStatsColumns, columns: of.map((_, i) => columnStatsOf(file, of, i)) };
}

test('each mode keeps what it says', () => {
  const cut = { ...texts, min: 'a'.repeat(16), max: `${'b'.repeat(15)}c` };
  assert.deepEqual(stored({}), { names: undefined, columns: [numbers, cut] });
  assert.deepEqual(stored({ 'metadata.stats-mode': 'FULL' }).columns, [numbers, texts]);
  assert.deepEqual(stored({ 'metadata.stats-mode': 'counts' }).columns[0], { ...unknown, nullCount: 3 });
  assert.deepEqual(stored({ 'metadata.stats-mode': 'none' }), { names: [], columns: [unknown, unknown] });
  assert.deepEqual(stored({ 'fields.n.stats-mode': 'none' }), { names: ['s'], columns: [unknown, cut] });
  assert.deepEqual(stored({ 'metadata.stats-keep-first-n-columns': '1' }).names, ['n']);
  const sparse = { 'fields.n.stats-mode': 'none', 'metadata.stats-dense-store': 'false' };
  assert.deepEqual(stored(sparse), { names: undefined, columns: [unknown, cut] });
  const byLevel = { 'metadata.stats-mode.per.level': '0:none, 2:full' };
  assert.deepEqual(
    [0, 1, 2].map((level) => stored(byLevel, undefined, fields, level).columns[1]),
    [unknown, cut, texts],
  );
  assert.throws(() => stored({ 'metadata.stats-mode': 'truncate(0)' }), /must be none, counts, full or truncate/);
});

test('NaN leaves no bounds, and a zero bound covers both zeros', () => {
  const of = [{ name: 'd', type: types.double }];
  assert.deepEqual(stored({}, [{ min: 1, max: Number.NaN, nullCount: 0 }], of).columns, [{ ...unknown, nullCount: 0 }]);
  assert.deepEqual(stored({}, [{ min: 0, max: -0, nullCount: 0 }], of).columns, [{ min: -0, max: 0, nullCount: 0 }]);
});

test('cut bounds still hold', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\ud7ff', '\uffff', '😀', '\u{10ffff}'), maxLength: 5 });
  const property = fc.property(text, (value) => {
    const column = { min: value, max: value, nullCount: 0 };
    const { min, max } = stored({ 'metadata.stats-mode': 'truncate(2)' }, [numbers, column]).columns[1];
    if (max === null) return value.startsWith('\u{10ffff}\u{10ffff}');
    return compareDatums(min, value) <= 0 && compareDatums(max, value) >= 0 && [...max].length <= 2;
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
