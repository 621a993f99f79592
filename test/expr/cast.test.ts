import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { castSql } from '../../src/expr/cast.ts';
import { castDatum, exactDatum, fitsEngine, tryCastDatum } from '../../src/expr/cast-datum.ts';
import { canCast } from '../../src/expr/cast-rules.ts';
import { isText, typeName, types } from '../../src/types/data-type.ts';
import { parseTimestamp } from '../../src/types/temporal.ts';
import { evaluateOver } from '../support/expressions.ts';
import { anyValue } from '../support/values.ts';

const TYPES = [
  types.boolean,
  types.tinyint,
  types.int,
  types.bigint,
  types.float,
  types.double,
  types.decimal(4, 4),
  types.decimal(10, 2),
  types.decimal(38, 18),
  types.string,
  types.char(5),
  types.varbinary(3),
  types.date,
  types.time(0),
  types.timestamp(0),
  types.timestamp(4),
  types.timestamp(9),
  types.timestampLtz(3),
  types.timestampLtz(8),
];

const TEXTS = [
  '0',
  '-12',
  ' 7 ',
  '1.5',
  '-0.00005',
  '99999999.995',
  '1e3',
  '1e40',
  '0.1',
  '16777217',
  '3000000000',
  '1_0',
  '0x1F',
  'TRUE',
  'yes',
  '2024-02-29',
  '2023-02-29',
  '1969-12-31 23:59:59.9996',
  '2024-11-03 01:30:00',
  '2024-03-10 02:30:00.5',
  '2024-01-01 24:00:00',
  '2024-01-01 25:00:00',
  '23:59:59',
  '24:00:00',
];

const zoned = { timeZone: 'America/New_York' };

for (const from of TYPES) {
  test(`the engine casts ${typeName(from)} as JavaScript does`, async () => {
    const values = [null, ...fc.sample(anyValue(from), { seed: 1, numRuns: 40 })];
    if (isText(from)) values.push(...TEXTS);
    else if (canCast(types.string, from))
      values.push(...TEXTS.map((text) => tryCastDatum(text, types.string, from, zoned)));
    for (const to of TYPES.filter((type) => canCast(from, type))) {
      const cases = values
        .map((value) => [value, tryCastDatum(value, from, to, zoned)])
        .filter(([, cast]) => fitsEngine(cast, to));
      const build = ([sql], context) => ({ sql: castSql(sql, from, to, { ...context, mode: 'try' }), type: to });
      const actual = await evaluateOver(
        [from],
        cases.map(([value]) => [value]),
        build,
        zoned.timeZone,
      );
      for (const [i, [value, expected]] of cases.entries()) {
        const message = `${value} to ${typeName(to)}: ${actual[i]}, not ${expected}`;
        // The engine divides a long decimal by its scale in two steps.
        if (from.kind === 'DECIMAL' && to.kind === 'DOUBLE')
          assert.ok(Math.abs(actual[i] - expected) <= Math.abs(expected) * 4e-16, message);
        else assert.deepEqual(actual[i], expected, message);
      }
    }
  });
}

test('a time before 1970 stays on its day and is cut toward the past', () => {
  const time = parseTimestamp('1969-12-31 18:30:00.9996');
  assert.equal(castDatum(time, types.timestamp(6), types.date, zoned), -1);
  assert.equal(castDatum(time, types.timestamp(6), types.time(0), zoned), 66_600_999);
  assert.equal(castDatum(time, types.timestamp(6), types.timestamp(0), zoned), parseTimestamp('1969-12-31 18:30:00'));
});

test('a constant takes the type of its column only if that changes no comparison', () => {
  const exact = (value, from, to) => exactDatum(value, from, to, zoned);
  assert.equal(exact(7, types.int, types.bigint), 7n);
  assert.equal(exact(2500n, types.decimal(4, 3), types.decimal(6, 2)), 250n);
  assert.equal(exact('2024-01-02', types.char(10), types.date), 19_724);
  assert.equal(exact('abcdef', types.char(6), types.varchar(3)), 'abcdef');
  assert.equal(exact(2549n, types.decimal(4, 3), types.decimal(6, 2)), undefined);
  assert.equal(exact(300, types.int, types.tinyint), undefined);
  assert.equal(exact(0.1, types.double, types.float), undefined);
  assert.equal(exact(2 ** 60, types.double, types.bigint), undefined);
  assert.equal(exact(19_724, types.date, types.string), undefined);
  assert.equal(exact(5, types.int, types.string), undefined);
  assert.equal(exact(parseTimestamp('2024-01-02 00:00:01'), types.timestamp(0), types.date), undefined);
  assert.equal(exact(parseTimestamp('9999-01-01'), types.timestamp(0), types.timestamp(9)), undefined);
});
