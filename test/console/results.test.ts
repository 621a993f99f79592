import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { axisOf, resultData } from '../../console/chart/result-data.ts';
import { profileOf } from '../../console/grid/profile.ts';
import { clipboardText, sortedRows } from '../../console/grid/values.ts';
import { LiveRows } from '../../console/sql/live-rows.ts';
import { MOST_ROWS, Result } from '../../console/sql/run.ts';
import { size, span } from '../../console/ui/format.ts';
import { formatDecimal } from '../../src/types/decimal.ts';

const oneColumn = (type, values) => ({ columns: [{ name: 'a', type }], rows: values.map((value) => [value]) });

test('live rows are what their changes add up to, however those are cut into batches', () => {
  const value = fc.constantFrom('a', 'b', 'null', '', null);
  const step = fc.tuple(fc.constantFrom('+I', '-U', '+U', '-D'), value, fc.boolean());
  const property = fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
    const live = new LiveRows(1000);
    const model = [];
    let batch = [];
    for (const [kind, cell, ends] of steps) {
      if (kind[0] === '+') model.push(cell);
      else if (model.includes(cell)) model.splice(model.indexOf(cell), 1);
      batch.push([kind, cell]);
      if (!ends) continue;
      live.apply(batch, 0);
      batch = [];
      assert.deepEqual(
        live
          .rows()
          .map((row) => JSON.stringify(row))
          .sort(),
        model.map((each) => JSON.stringify([each])).sort(),
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('an updated row keeps its place, and past the limit the oldest rows go', () => {
  const live = new LiveRows(3);
  live.apply(
    [...'abc'].map((cell) => ['+I', cell]),
    0,
  );
  live.apply(
    [
      ['-U', 'a'],
      ['+U', 'A'],
    ],
    0,
  );
  assert.deepEqual([live.rows().join(''), live.overflowed], ['Abc', false]);
  live.apply([['+I', 'd']], 0);
  live.apply(
    [
      ['-D', 'A'],
      ['-D', 'c'],
    ],
    0,
  );
  assert.deepEqual([live.rows().join(''), live.overflowed], ['bd', true]);
});

test('a result keeps no more rows than its limits allow', () => {
  const result = new Result([], false);
  for (let i = 0; i < 3; i++) result.add({ type: 'rows', rows: Array(MOST_ROWS * 0.6).fill([`${i}`]) });
  assert.deepEqual([result.shown.rows.length, result.shown.rows.at(-1)], [MOST_ROWS, ['1']]);
  const kept = (columns, value) => {
    const other = new Result(Array(columns), false);
    other.add({ type: 'rows', rows: Array(10_000).fill(Array(columns).fill(value)) });
    return other.size;
  };
  assert.deepEqual([kept(1000, 'x'), kept(1, 'x'.repeat(1e6))], [5000, 200]);
});

test('numbers sort exactly, beyond the digits of a double, with NULL last', () => {
  const near = fc.tuple(fc.constantFrom(0n, 10n ** 30n, -(10n ** 30n)), fc.bigInt(-200n, 200n)).map(([a, b]) => a + b);
  const property = fc.property(fc.array(near), fc.boolean(), (numbers, descending) => {
    const texts = (all) => all.map((number) => formatDecimal(number, 2));
    const expected = numbers.toSorted((a, b) => Number(descending ? b - a : a - b));
    const rows = sortedRows(oneColumn('DECIMAL(38, 2)', [null, ...texts(numbers)]), { column: 0, descending });
    assert.deepEqual(rows.flat(), [...texts(expected), null]);
  });
  fc.assert(property, { seed: 1 });
  const doubles = ['-Infinity', '-1.0E10', '0.5', '2.0', '1.0E10', 'Infinity', 'NaN'];
  assert.deepEqual(
    sortedRows(oneColumn('DOUBLE', doubles.toReversed()), { column: 0, descending: false }).flat(),
    doubles,
  );
});

test('a profile counts every value once', () => {
  const numbers = Array.from({ length: 160 }, (_, i) => String(i));
  const { bars, ...facts } = profileOf(oneColumn('INT', [...numbers, '7', null]), 0);
  assert.deepEqual(facts, { nulls: 1, distinct: 160, least: '0', greatest: '159' });
  assert.deepEqual(
    bars.map(([, count]) => count),
    [11, ...Array(15).fill(10)],
  );
  assert.deepEqual(profileOf(oneColumn('DOUBLE', [...numbers, 'NaN', 'NaN']), 0).bars[0], ['NaN', 2]);
});

test('a chart orders its points, and leaves out those without a place', () => {
  const columns = [
    { name: 'at', type: 'TIMESTAMP(0)' },
    { name: 'n', type: 'DOUBLE' },
  ];
  const rows = [
    ['1970-01-01 00:01:00', '2.5'],
    [null, '9'],
    ['1970-01-01 00:00:01', 'NaN'],
  ];
  const { x, series } = resultData({ columns, rows }, 0, [1], axisOf(columns[0]));
  assert.deepEqual([x, series], [[1, 60], [{ name: 'n', values: [null, 2.5] }]]);
});

test('copied cells keep their tabs, quotes and line breaks', () => {
  assert.equal(clipboardText([['a\t"b"']]), 'a\t"b"');
  assert.equal(
    clipboardText([
      ['a\t"b"', null],
      ['1\n2', 'x'],
    ]),
    '"a\t""b"""\t\n"1\n2"\tx',
  );
});

test('sizes and durations change their unit where they round up', () => {
  assert.deepEqual([0, 1023, 1536, 200 * 2 ** 30].map(size), ['0 B', '1023 B', '1.5 KB', '200 GB']);
  assert.deepEqual([0, 999.7, 1540, 59_900, 5_400_000, 3e8].map(span), [
    '0 ms',
    '1 s',
    '1.5 s',
    '1 min',
    '1.5 h',
    '3 days',
  ]);
});
