import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { KEYWORDS } from '../../src/sql/parse/keywords.ts';
import { parseExpression, parseName, parseScript, parseType } from '../../src/sql/parse/parse.ts';
import { splitScript } from '../../src/sql/parse/split.ts';
import { typeName, types } from '../../src/types/data-type.ts';
import { LochanError } from '../../src/types/errors.ts';
import { projectPath } from '../support/folders.ts';

const parse = (text, options?) => [...parseScript(text, options)];

function shape(node) {
  if (node.kind === 'literal') return String(node.value);
  if (node.kind === 'name') return node.parts.join('.');
  return `${node.name}(${node.operands.map(shape).join(', ')})`;
}

test('operators bind as in Flink', () => {
  for (const [text, expected] of [
    ['a OR b AND NOT c = d', 'OR(a, AND(b, NOT(=(c, d))))'],
    ['a - b - c * -d', '-(-(a, b), *(c, -(d)))'],
    ['a + b || c', '+(a, ||(b, c))'],
    ['a = b IS NOT NULL', 'IS NOT NULL(=(a, b))'],
    ['a NOT BETWEEN 1 AND 2 AND b', 'AND(NOT(BETWEEN(a, 1, 2)), b)'],
    ['a OR b OR c', 'OR(a, b, c)'],
  ]) {
    assert.equal(shape(parseExpression(text)), expected);
  }
});

test('literals have their values and types', () => {
  for (const [text, value, type] of [
    ['-2147483648', -2147483648, 'INT'],
    ['2147483648', 2147483648n, 'BIGINT'],
    ['0.010', 10n, 'DECIMAL(4, 3)'],
    ['1e3', 1000, 'DOUBLE'],
    ["'😀'''", "😀'", 'CHAR(2)'],
    ["'a'\n'b'", 'ab', 'CHAR(2)'],
    ["U&'#00e9#+01F600##' UESCAPE '#'", 'é😀#', 'CHAR(3)'],
    ["TIMESTAMP '1970-01-01 00:00:01.50'", 1_500_000_000n, 'TIMESTAMP(2)'],
    ["INTERVAL -'1 00:00:01.5' DAY TO SECOND", -86_401_500n, 'INTERVAL SECOND(3)'],
    ["INTERVAL '1-2' YEAR TO MONTH", 14, 'INTERVAL MONTH'],
  ]) {
    const literal = parseExpression(text);
    assert.deepEqual([literal.value, typeName(literal.type)], [value, `${type} NOT NULL`]);
  }
});

test('a printed type parses back', () => {
  const text = 'MAP<STRING, ARRAY<ROW<`a``b` DECIMAL(5, 2) NOT NULL, `select` TIMESTAMP_LTZ(3)>> NOT NULL>';
  assert.equal(typeName(parseType(text)), text);
  assert.deepEqual(parseName('a.`b.c`').parts, ['a', 'b.c']);
});

test('syntax errors give the place and a remedy', () => {
  for (const [text, line, column, message] of [
    ['SELEC 1', 1, 1, /did you mean 'SELECT'/],
    ['SELECT 1;\nSELECT a\n  FROMM t', 3, 9, /did you mean 'FROM'/],
    ['SELECT "a"', 1, 8, /single quotes/],
    ['SELECT ‘a’', 1, 8, /type ' in its place/],
    ['SELECT 1，2', 1, 9, /type , in its place/],
    ['SELECT \u200b1', 1, 8, /the invisible character U\+200B/],
    ['# note', 1, 1, /a comment starts with --/],
    ['SELECT 1 AS a\nSELECT 2', 2, 1, /is a ; missing/],
    ["SELECT\r\n 'a", 2, 2, /never closed/],
    ['CREATE TABLE t (order INT)', 1, 17, /write `order`/],
    ['CREATE TABLE t (a STRNG)', 1, 19, /did you mean 'STRING'/],
    ["SELECT DATE '2023-02-29'", 1, 8, /is no DATE/],
    ['SELECT * FROM t MATCH_RECOGNIZE (', 1, 17, /MATCH_RECOGNIZE is not supported/],
  ]) {
    assert.throws(() => parse(text), { position: { line, column }, message });
  }
});

test('a variable stays one value, also in a stored query', () => {
  const variable = (name) => ({ who: "x' OR '1'='1", table: 'a`; DROP', n: '-5' })[name];
  const [view] = parse("CREATE VIEW v AS SELECT ${who}, '${who}!', 1-${n}, '${unset}' FROM ${table}", { variable });
  for (const { query } of [view, ...parse(view.queryText)]) {
    assert.deepEqual(
      query.items.map((item) => shape(item.expression)),
      ["x' OR '1'='1", "x' OR '1'='1!", '-(1, -5)', '${unset}'],
    );
    assert.deepEqual(query.from.name.parts, ['a`; DROP']);
  }
});

test('parameters are taken in order, and one inside quotes is refused', () => {
  const parameters = [1, 2].map((value) => ({ value, type: types.int }));
  const [first, second] = parse('SELECT ?; SELECT 0 LIMIT ?', { parameters });
  assert.deepEqual([first.query.items[0].expression.value, second.query.limit], [1, 2n]);
  assert.throws(() => parse("SELECT '?', ?", { parameters }), /cannot stand inside quotes/);
});

test('a script splits only at the semicolons that end statements', () => {
  const set = 'EXECUTE STATEMENT SET BEGIN INSERT INTO t SELECT CASE WHEN a THEN 1 END; INSERT INTO t VALUES (2); END;';
  const whole = ["SELECT ';', `;` /* ; */;", set];
  const { statements, rest } = splitScript(`${whole.join(' -- ;\n')};; -- done`);
  assert.deepEqual([statements.map(({ text }) => text), rest], [whole, '']);
  for (const unfinished of ['SELECT 1', "SELECT ';", '/* ;', set.slice(0, -5)]) {
    assert.deepEqual(splitScript(unfinished), { statements: [], rest: unfinished });
  }
});

test('any damage to a statement gives a tree or an error with a place', () => {
  const samples = ['ddl', 'sql', 'history']
    .flatMap((area) => readdirSync(projectPath('test/conformance', area)).map((file) => `${area}/${file}`))
    .filter((file) => file.endsWith('.sql'))
    .flatMap((file) => splitScript(readFileSync(projectPath('test/conformance', file), 'utf8')).statements)
    .map(({ text }) => text.match(/\w+|\s+|./gsu));
  const piece = fc.oneof(
    fc.constantFrom(...KEYWORDS.map((word) => ` ${word} `)),
    fc.constantFrom(..."()[],.;*'`?-", '', '/*+', '*/', '${a}', '=>', '1e999', 'constructor'),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  const outcomes = new Set();
  const property = fc.property(fc.nat(), fc.array(fc.tuple(fc.nat(), piece), { maxLength: 3 }), (sample, edits) => {
    const pieces = [...samples[sample % samples.length]];
    for (const [index, text] of edits) pieces[index % pieces.length] = text;
    try {
      parse(pieces.join(''));
      outcomes.add('tree');
    } catch (error) {
      assert.ok(error instanceof LochanError && error.position, error);
      outcomes.add(error.kind);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 5000 });
  assert.ok(outcomes.has('tree') && outcomes.has('invalid') && !outcomes.has('internal'));
});
