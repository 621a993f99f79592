import assert from 'node:assert/strict';
import { test } from 'node:test';
import { canEvolve, evolveSql } from '../../src/expr/evolve.ts';
import { types } from '../../src/types/data-type.ts';
import { parseTimestamp } from '../../src/types/temporal.ts';
import { evaluateOver } from '../support/expressions.ts';

function evolve(values, from, to) {
  assert.ok(canEvolve(from, to));
  const build = ([sql], context) => ({ sql: evolveSql(sql, from, to, context), type: to });
  return evaluateOver(
    [from],
    values.map((value) => [value]),
    build,
    'Asia/Tokyo',
  );
}

const row = (...fields) => types.row(fields.map(([id, name, type]) => ({ id, name, type })));

test("values become text in Paimon's spelling", async () => {
  assert.deepEqual(await evolve([true, null], types.boolean, types.string), ['true', null]);
  assert.deepEqual(await evolve([[['a', null]]], types.map(types.string, types.int), types.string), ['{a -> null}']);
  assert.deepEqual(await evolve([[1, false]], row([1, 'a', types.int], [2, 'b', types.boolean]), types.string), [
    '{1, false}',
  ]);
});

test('numbers and digits count from 1970, whatever the time zone', async () => {
  const time = parseTimestamp('1970-01-02 00:00:01');
  assert.deepEqual(await evolve([86_401], types.int, types.timestampLtz(3)), [time]);
  assert.deepEqual(await evolve([time], types.timestampLtz(3), types.bigint), [86_401n]);
  assert.deepEqual(await evolve(['86401000', '1970-01-02 00:00:01'], types.string, types.timestamp(3)), [time, time]);
  assert.deepEqual(await evolve(['3', '1970-01-04', null], types.string, types.date), [3, 3, null]);
});

test('nested fields follow their ids through renames, drops and additions', async () => {
  const from = row([1, 'a', types.int], [2, 'b', types.string], [3, 'c', types.int]);
  const to = row([3, 'a', types.bigint], [4, 'b', types.string], [1, 'z', types.int]);
  const wrap = (type) => types.map(types.string, types.array(type));
  const evolved = await evolve([[['k', [[1, 'x', 2], null]]], null], wrap(from), wrap(to));
  assert.deepEqual(evolved, [[['k', [[2n, null, 1], null]]], null]);
});

test('unrelated types and map keys cannot change', () => {
  assert.ok(!canEvolve(types.double, types.date));
  assert.ok(!canEvolve(types.double, types.boolean));
  assert.ok(!canEvolve(types.date, types.varchar(10)));
  assert.ok(!canEvolve(types.int, types.array(types.int)));
  assert.ok(!canEvolve(types.map(types.int, types.int), types.map(types.bigint, types.int)));
});
