import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { literal } from '../../src/engine/sql-text.ts';
import { compileRegex } from '../../src/sql/functions/java-regex.ts';
import { parseJson } from '../../src/sql/functions/json-parse.ts';
import { lookUp } from '../../src/sql/functions/json-path.ts';
import { printJson } from '../../src/sql/functions/json-value.ts';
import { resolveScalar } from '../../src/sql/functions/registry.ts';
import { typeName, types } from '../../src/types/data-type.ts';
import { LochanError } from '../../src/types/errors.ts';
import { evaluateOver } from '../support/expressions.ts';
import { assertScript, openLake } from '../support/lake.ts';
import { anyValue } from '../support/values.ts';

const plainContext = { timeZone: 'UTC', now: 0, function: () => 'script' };
const constant = (value, type) => ({ type, constant: value });

/** On constants a function runs in JavaScript, and on columns in the engine: the two must agree. */
async function assertAgreement(name, columnTypes, rows, ...constants) {
  const actual = await evaluateOver(columnTypes, rows, (columns, context) => {
    const call = resolveScalar(name, [...columnTypes.map((type) => ({ type })), ...constants], context);
    return {
      type: call.type,
      sql: call.emit([...columns, ...constants.map((arg) => literal(arg.constant, arg.type))]),
    };
  });
  for (const [i, row] of rows.entries()) {
    const args = [...row.map((value, at) => constant(value, columnTypes[at])), ...constants];
    const described = `${name} of ${args.map((arg) => `${arg.constant} as ${typeName(arg.type)}`).join(', ')}`;
    assert.deepEqual(actual[i], resolveScalar(name, args, plainContext).constant, described);
  }
}

/** Values of every length, and those that make ties. */
function decimals({ precision }) {
  const ofAnyLength = fc
    .integer({ min: 1, max: precision })
    .chain((digits) => fc.bigInt(1n - 10n ** BigInt(digits), 10n ** BigInt(digits) - 1n));
  return fc.oneof(
    ofAnyLength,
    fc.constantFrom(1n, -1n, 2n, 5n, -8n, 10n ** BigInt(precision) - 1n),
    fc.nat(precision - 1).map((power) => 2n ** BigInt(power * 3)),
  );
}

for (const operator of ['+', '-', '*', '/', '%']) {
  const usable = ([, divisor]) => !'/%'.includes(operator) || BigInt(divisor) !== 0n;

  test(`${operator} is exact on decimals of any precision and scale`, async () => {
    const type = fc
      .oneof(fc.integer({ min: 1, max: 38 }), fc.constantFrom(9, 18, 38))
      .chain((precision) => fc.nat(precision).map((scale) => types.decimal(precision, scale)));
    for (const [seed, pair] of fc.sample(fc.tuple(type, type), { seed: 2, numRuns: 40 }).entries()) {
      await assertAgreement(
        operator,
        pair,
        fc.sample(fc.tuple(...pair.map(decimals)), { seed, numRuns: 60 }).filter(usable),
      );
    }
  });

  test(`${operator} wraps around on integers`, async () => {
    for (const [type, lowest, minusOne] of [
      [types.tinyint, -128, -1],
      [types.int, -(2 ** 31), -1],
      [types.bigint, -(2n ** 63n), -1n],
    ]) {
      const rows = fc
        .sample(fc.tuple(anyValue(type), anyValue(type)), { seed: 3, numRuns: 200 })
        .filter((row) => !row.includes(null));
      await assertAgreement(operator, [type, type], [[lowest, minusOne], [lowest, lowest], ...rows.filter(usable)]);
    }
  });
}

test('a chain of decimal products is exact on both sides of 64 bits', async () => {
  const type = types.decimal(12, 2);
  const factor = fc.option(decimals(type), { freq: 20 });
  const rows = fc.sample(fc.tuple(factor, factor, factor), { seed: 10, numRuns: 2000 });
  const actual = await evaluateOver([type, type, type], rows, ([a, b, c], context) => {
    const inner = resolveScalar('*', [{ type }, { type }], context);
    const outer = resolveScalar('*', [inner, { type }], context);
    return { type: outer.type, sql: outer.emit([inner.emit([a, b]), c]) };
  });
  assert.deepEqual(
    actual,
    rows.map(([a, b, c]) => ([a, b, c].includes(null) ? null : a * b * c)),
  );
});

test('doubles are rounded by their printed digits', async () => {
  const nearTies = fc
    .tuple(fc.integer({ min: -1e6, max: 1e6 }), fc.nat(5))
    .map(([digits, places]) => Number(`${digits}5e-${places}`));
  const rows = fc.sample(fc.oneof(nearTies, fc.double()), { seed: 4, numRuns: 1000 }).map((value) => [value]);
  for (const name of ['ROUND', 'TRUNCATE'])
    for (const places of [0, 2, 3]) await assertAgreement(name, [types.double], rows, constant(places, types.int));
});

const REGEX_PARTS =
  String.raw`a b A \d \w \W \s . [ab] [^a] [a-c&&[^b]] ( ) (?: (?i) | * + ? *? ++ {2} {1,} ^ $ \b \1 (?= (?<! \Q \E \p{L} é 🌊 \ [ ]`.split(
    ' ',
  );
const anyPattern = fc
  .array(fc.constantFrom(...REGEX_PARTS), { minLength: 1, maxLength: 6 })
  .map((parts) => parts.join(''));

test('any pattern is translated, found not valid, or refused by name', () => {
  const check = (pattern) => {
    try {
      compileRegex(pattern)?.script.test('ab');
    } catch (error) {
      assert.equal(error.kind, 'unsupported', pattern);
    }
  };
  fc.assert(fc.property(fc.oneof(anyPattern, fc.string()), check), { seed: 5, numRuns: 3000 });
});

test("the engine's regular expressions match what JavaScript's do", async () => {
  const texts = fc
    .sample(fc.string({ unit: fc.constantFrom(...'aabA1 \né🌊'), maxLength: 6 }), { seed: 6, numRuns: 40 })
    .map((text) => [text]);
  const native = fc
    .sample(anyPattern, { seed: 7, numRuns: 250 })
    .filter((pattern) => !pattern.includes('\\1') && compileRegex(pattern)?.native);
  assert.ok(native.length > 40);
  for (const pattern of native.map((text) => constant(text, types.string))) {
    await assertAgreement('REGEXP_EXTRACT', [types.string], texts, pattern);
    await assertAgreement('REGEXP_REPLACE', [types.string], texts, pattern, constant('\\1', types.string));
  }
});

test('JSON is accepted just when JSON.parse accepts it, and keeps its value', () => {
  const scrambled = fc
    .array(fc.constantFrom(...'{}[]:,"\\ 01-.e', '"a"', 'null'), { maxLength: 8 })
    .map((parts) => parts.join(''));
  const check = (text) => {
    const parsed = parseJson(text);
    if (parsed === undefined) assert.throws(() => JSON.parse(text), text);
    else assert.equal(JSON.stringify(JSON.parse(printJson(parsed))), JSON.stringify(JSON.parse(text)));
  };
  fc.assert(fc.property(fc.oneof(fc.json(), scrambled), check), { seed: 8, numRuns: 5000 });
});

test('any JSON path is followed, found not valid, or refused by name', () => {
  const path = fc
    .array(fc.constantFrom(..."$.[]*?()@:,01a'", '..', '==', '[?(@', ')]'), { maxLength: 9 })
    .map((parts) => parts.join(''));
  const check = (text) => {
    try {
      lookUp('{"a":[{"a":1},0]}', text);
    } catch (error) {
      assert.ok(error instanceof LochanError, text);
    }
  };
  fc.assert(fc.property(path, check), { seed: 9, numRuns: 5000 });
});

test('the SQL of nested calls grows with their number, not exponentially', () => {
  for (const [name, type] of [
    ['/', types.int],
    ['*', types.decimal(38, 2)],
    ['NULLIF', types.double],
    ['GREATEST', types.string],
  ]) {
    const call = resolveScalar(name, [{ type }, { type }], plainContext);
    let sql = 'c0';
    for (let depth = 0; depth < 50; depth++) sql = call.emit([sql, 'c1']);
    assert.ok(sql.length < 50 * 1000, `${name}: ${sql.length}`);
  }
});

test('a column compared with a constant is left bare, so that scans can filter by it', () => {
  for (const [type, value] of [
    [types.smallint, constant(7, types.int)],
    [types.decimal(10, 2), constant(5, types.int)],
    [types.date, constant('2024-01-01', types.char(10))],
  ]) {
    assert.match(
      resolveScalar('=', [{ type }, value], plainContext).emit(['c0', 'unused']),
      /^\(c0 = CAST\('[\d.-]+' AS [^ ]+\)\)$/,
    );
  }
});

test('operands are evaluated once, and only when they are needed', async () => {
  const { lake } = await openLake();
  await assertScript(
    lake,
    `CREATE TEMPORARY VIEW ten (n) AS VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
    SELECT COUNT(*) FROM ten a, ten b WHERE NULLIF(RAND_INTEGER(2), 0) = 0 OR CASE RAND_INTEGER(2) WHEN 0 THEN FALSE WHEN 1 THEN FALSE ELSE TRUE END;
    --: BIGINT
    --> [0]
    SELECT n <> 0 AND 10 / n > 2, n = 0 OR 10 / n > 2 FROM ten WHERE n IN (0, 5);
    --: BOOLEAN, BOOLEAN
    --> [false,true]
    --> [false,false]
    SELECT s FROM (VALUES ('12'), ('x')) AS t (s) WHERE IS_DIGIT(s) AND CAST(s AS INT) > 1;
    --: STRING
    --> ["12"]`,
  );
});

test('a misspelt function is refused with the nearest name', () => {
  assert.throws(
    () => resolveScalar('date_fromat', [], plainContext),
    /no function 'date_fromat'; did you mean 'DATE_FORMAT'/,
  );
  assert.throws(() => resolveScalar('read_csv', [], plainContext), /no function 'read_csv'/);
});

test('a damaged document is JSON just when JSON.parse takes it, whichever part of it is built', () => {
  const damage = fc.tuple(fc.nat(), fc.constantFrom(...'{}[],:"\\ \n\t0-+.eEu1n', ''), fc.nat(1));
  fc.assert(
    fc.property(fc.json({ maxDepth: 3 }), damage, (whole, [place, character, removed]) => {
      const at = place % whole.length;
      const text = whole.slice(0, at) + character + whole.slice(at + removed);
      let isValid = true;
      try {
        JSON.parse(text);
      } catch {
        isValid = false;
      }
      for (const route of [[], ['a'], [1, 0]]) assert.equal(parseJson(text, route) !== undefined, isValid, text);
    }),
    { seed: 1, numRuns: 3000 },
  );
  assert.equal(
    printJson(parseJson('{"a":[1,{"b":2},3],"c":4,"\\u0061":[5,{"b":6,"d":7}]}', ['a', 1])!),
    '{"a":[null,{"b":6,"d":7}]}',
  );
});
