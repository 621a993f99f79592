import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { differences } from '../../scripts/conformance/compare.ts';
import { runSteps } from '../../scripts/conformance/run.ts';
import { keepsOrder, parseSteps } from '../../scripts/conformance/script.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';

const compare = (types, expected, actual, ordered = false) =>
  differences({ kind: 'rows', types, rows: expected }, { kind: 'rows', types, rows: actual }, { ordered });

test('integers are exact, and floats are equal within the rounding of their type', () => {
  assert.equal(compare('BIGINT', ['[9007199254740993]'], ['[9007199254740992]']).length, 2);
  assert.deepEqual(compare('DOUBLE', ['[0.3]'], ['[0.30000000000000004]']), []);
  assert.deepEqual(compare('ARRAY<FLOAT>', ['[[0.1,1.4E-45]]'], ['[[0.10000000149011612,1.401298464324817e-45]]']), []);
  assert.equal(compare('DECIMAL(3, 1), DOUBLE', ['["1.0",0.1]'], ['["1.0",0.10000000149011612]']).length, 2);
  assert.equal(compare('DOUBLE', ['[0.0]'], ['[1e-300]']).length, 2);
});

test('rows count with their multiplicity and kind, and their order where it is asked for', () => {
  assert.deepEqual(compare('INT', ['[1]', '[1]', '[2]'], ['[1]', '[2]', '[2]']), ['missing [1]', 'extra   [2]']);
  assert.equal(compare('INT', ['+I [1]'], ['-D [1]']).length, 2);
  assert.deepEqual(compare('INT', ['[1]', '[2]'], ['[2]', '[1]']), []);
  assert.match(compare('INT', ['[1]', '[2]'], ['[2]', '[1]'], true)[0], /wrong order: row 1/);
  assert.ok(keepsOrder('SELECT a FROM t\nORDER BY a LIMIT 3') && keepsOrder('DESCRIBE t'));
  assert.ok(!keepsOrder('SELECT RANK() OVER (ORDER BY a) FROM t'));
});

test("a stream's changes keep their order for each key, and directives apply to the next statement", async () => {
  const script = `CREATE TABLE k (id INT PRIMARY KEY NOT ENFORCED, n INT);
CREATE TABLE a (n INT);
INSERT INTO k VALUES (1, 1), (2, 2);
INSERT INTO k VALUES (1, 3);
INSERT INTO a VALUES (1), (2);
SET 'execution.runtime-mode' = 'streaming';
SET 'scan.snapshot-id' = '1';
SELECT * FROM k;\n--: INT, INT\n--> +I [1,1]\n--> -U [1,1]\n--> +U [1,3]\n--> +I [2,2]
SELECT * FROM k;\n--: INT, INT\n--> -U [1,1]\n--> +I [1,1]\n--> +U [1,3]\n--> +I [2,2]
--@ final
SELECT * FROM k;\n--: INT, INT\n--> [1,3]\n--> [2,2]
SELECT * FROM a;\n--: INT\n--> +I [2]\n--> +I [1]`;
  const mismatches = await runSteps(parseSteps(script), '.');
  assert.deepEqual(
    mismatches.map(({ step, lines }) => [step.line, lines[0].slice(0, 11)]),
    [
      [14, 'wrong order'],
      [25, 'wrong order'],
    ],
  );
  assert.throws(() => parseSteps('--@ finally\nSELECT 1;'), /a directive must be one of/);
});

test('every kind of wrong answer is a mismatch', async () => {
  const script = `SELECT 1;\n--: BIGINT\n--> [1]
SELECT 1;\n--: INT\n--> [2]
SELECT 1;\n--! It should fail
SELECT 1;
SELECT nope;\n--: INT
CREATE TABLE t (a INT) WITH ('file.format' = 'lance');\n--! The number of buckets needs to be greater than 0
SELECT nope;\n--! Column 'nope' not found in any table
SELECT 1;\n--: INT\n--> [1]`;
  const mismatches = await runSteps(parseSteps(script), '.');
  assert.deepEqual(
    mismatches.map(({ step }) => step.line),
    [1, 4, 7, 9, 10, 12],
  );
});

test('the command counts scripts, keeps a given warehouse and fails if one script does', () => {
  const folder = scratchFolder({
    'a.sql': 'CREATE TABLE t (a INT);\n',
    'deeper/b.sql': 'SELECT 1;\n--: INT\n--> [2]\n',
  });
  const warehouse = scratchFolder();
  const args = ['--import=tsx', 'scripts/conformance/main.ts', '--warehouse', warehouse, folder];
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: projectPath(), encoding: 'utf8' });
  assert.match(stdout, /b\.sql:1: SELECT 1\n +missing \[2\]\n +extra +\[1\]\n1 passed, 1 failed\n$/);
  assert.equal(status, 1);
  assert.ok(existsSync(join(warehouse, 'default.db/t/schema/schema-0')));
});
