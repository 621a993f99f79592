import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { types, withNullable } from '../../src/types/data-type.ts';
import { columnMaker, datumConverter } from '../../src/types/given-values.ts';
import { rowMaker, valueConverter } from '../../src/types/values.ts';

const nanos = fc.bigInt({ min: -62_000_000_000n * 10n ** 9n, max: 253_000_000_000n * 10n ** 9n });
const scalars = [
  [types.bigint, fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })],
  [types.decimal(38, 10), fc.bigInt({ min: 1n - 10n ** 38n, max: 10n ** 38n - 1n })],
  [types.date, fc.integer({ min: -719_000, max: 2_900_000 })],
  [types.time(3), fc.integer({ min: 0, max: 86_399_999 })],
  [types.timestamp(9), nanos],
  [types.timestampLtz(9), nanos],
  [types.double, fc.double()],
];

test('a value converts back to the datum that it came from, nested or not', () => {
  for (const [scalar, datums] of scalars) {
    const type = types.row([
      { name: 'one', type: scalar },
      { name: 'many', type: types.map(types.string, types.array(scalar)) },
    ]);
    const [toValue, toDatum] = [valueConverter(type), datumConverter(type)];
    const property = fc.property(fc.option(datums), fc.array(fc.option(datums)), (one, many) => {
      const datum = [one, [['k', many]]];
      assert.deepEqual(toDatum(toValue(datum)), datum);
    });
    fc.assert(property, { seed: 1 });
  }
});

test('input may take the nearest JavaScript form', () => {
  const noon = new Date('2024-02-29T12:00:00.999Z');
  const cases = [
    [types.int, 7n, 7],
    [types.bigint, 7, 7n],
    [types.bigint, '-9223372036854775808', -(2n ** 63n)],
    [types.decimal(5, 2), 1.005, 101n],
    [types.decimal(5, 2), 3n, 300n],
    [types.date, noon, 19_782],
    [types.timestamp(0), noon, 1_709_208_000n * 10n ** 9n],
    [types.timestampLtz(0), '2024-02-29T13:30:00+01:30', 1_709_208_000n * 10n ** 9n],
    [types.map(types.string, types.int), { a: 1 }, [['a', 1]]],
  ];
  for (const [type, value, datum] of cases) assert.deepEqual(datumConverter(type)(value), datum);
});

test('input that would lose its meaning is refused', () => {
  const cases = [
    [types.tinyint, 128],
    [types.int, 1.5],
    [types.int, '1'],
    [types.bigint, 2 ** 53],
    [types.bigint, 2n ** 63n],
    [types.float, 1e300],
    [types.decimal(5, 2), '1000'],
    [types.decimal(5, 2), Number.NaN],
    [types.string, 1],
    [types.string, 'half a pair: \ud83d'],
    [types.date, '2023-02-29'],
    [types.date, new Date(Number.NaN)],
    [types.timestampLtz(3), '2024-02-29 12:00:00'],
    [types.array(withNullable(types.int, false)), [1, null]],
    [types.map(types.bigint, types.int), new Map().set(1, 1).set(1n, 2)],
    [types.map(types.string, types.int), new Map().set(null, 1)],
    [types.row([{ name: 'a', type: types.int }]), { b: 1 }],
  ];
  for (const [type, value] of cases)
    assert.throws(() => datumConverter(type)(value), { kind: 'invalid' }, String(value));
});

test('an error names the row and the column', () => {
  const toColumns = columnMaker([{ name: 'price', type: types.int }]);
  assert.throws(() => toColumns([{ price: 1 }, { price: 'x' }], 10), /row 12, column 'price': INT takes .* not 'x'/);
  assert.throws(() => toColumns([{ prise: 1 }], 0), /row 1: unknown column 'prise'; did you mean 'price'\?/);
  assert.throws(() => toColumns([null], 0), /row 1: expected an object/);
});

test("columns may have the names of Object's own members", () => {
  const fields = ['__proto__', 'constructor'].map((name) => ({ name, type: types.int }));
  const [row] = rowMaker(fields)([[1], [2]], 1);
  assert.deepEqual(Object.values(row), [1, 2]);
  assert.deepEqual(columnMaker(fields)([row, {}], 0), [
    [1, null],
    [2, null],
  ]);
});
