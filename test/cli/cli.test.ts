import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { finish, startCli } from '../support/cli.ts';
import { scratchFolder } from '../support/folders.ts';

function run(args, { input = '', warehouse } = {}) {
  const child = startCli(args, warehouse);
  child.stdin.end(input);
  return finish(child);
}

const ENDLESS = `CREATE TEMPORARY TABLE g (n BIGINT) WITH ('connector' = 'datagen', 'number-of-rows' = '1000000000000');`;

test('a loaded file comes back as CSV, digit for digit', async () => {
  const warehouse = scratchFolder();
  const csv = 'id,"a,b",fare\n9223372036854775807,"say ""hi""\nthere",12345678901234567.89\n2,"",\n';
  const loaded = await run(['load', '-', 't', '--key', 'id'], { input: csv, warehouse });
  assert.match(loaded.stdout, /`fare` DECIMAL\(38, 2\)\n\)\nLoaded 2 rows into lake.default.t\n$/);
  const { stdout, stderr } = await run(['sql', '--format', 'csv', '--time', '-e', 'SELECT * FROM t ORDER BY id DESC'], {
    warehouse,
  });
  assert.equal(stdout, csv);
  assert.match(stderr, /^--~ \d+ ms\n$/);
});

test("a load takes the warehouse's flags", async () => {
  const flags = ['--warehouse-option', 's3.region=eu-west-2', '--memory', '1GB'];
  const { stdout, stderr } = await run([...flags, 'load', '-', 't'], { input: 'id,n\n1,2\n' });
  assert.match(stdout + stderr, /Loaded 1 row into lake.default.t\n$/);
});

test("MySQL's dump is refused before it drops a table", async () => {
  const warehouse = scratchFolder();
  await run(['sql', '-e', 'CREATE TABLE orders (id INT)'], { warehouse });
  const input = `-- MySQL dump 10.13  Distrib 8.4.2, for Linux (x86_64)
    DROP TABLE IF EXISTS orders;
    CREATE TABLE orders (id bigint NOT NULL AUTO_INCREMENT) ENGINE=InnoDB;`;
  assert.match((await run(['sql'], { input, warehouse })).stderr, /^error: standard input is a dump from MySQL/);
  assert.ok(existsSync(join(warehouse, 'default.db/orders/schema/schema-0')));
});

test('arguments in the wrong place are told their place', async () => {
  const file = join(scratchFolder({ 'a.csv': 'id\n1\n' }), 'a.csv');
  const [sql, load, doctor] = await Promise.all([
    run(['sql', 'SELECT 1']),
    run(['load', 'orders', file]),
    run(['doctor'], { warehouse: file }),
  ]);
  assert.match(doctor.stderr, /a.csv is a file; give --warehouse a folder/);
  assert.match(sql.stderr, /^error: give statements after -e/);
  assert.match(load.stderr, /^error: orders does not exist; the file comes first/);
});

test('a script in UTF-16 runs up to its error, which points at the place and shows no secret', async () => {
  const script =
    "\uFEFFSELECT '${who}' AS a, 0.10 AS b;\r\nSHOW DATABASES;\r\nCREATE CATALOG 港 WITH ('password' = 'hunter2' oops);\r\nSELECT 2;";
  const path = join(scratchFolder({ 'a.sql': Buffer.from(script, 'utf16le') }), 'a.sql');
  const { stdout, stderr, status } = await run(['sql', '-f', path, '--var', "who=it's", '--format', 'jsonl']);
  assert.deepEqual([stdout, status], ['{"a":"it\'s","b":"0.10"}\n{"database name":"default"}\n', 1]);
  assert.deepEqual(stderr.split('\n').slice(1, 4), [
    `  at line 3, column 47 of ${path}`,
    "  3 | CREATE CATALOG 港 WITH ('password' = '*******' oops);",
    `    | ${' '.repeat(47)}^`,
  ]);
});

test('a reader that leaves early ends the query quietly', async () => {
  const child = startCli(['sql', '--format', 'csv', '-e', `${ENDLESS} SELECT * FROM g`]);
  const { stderr, status } = await finish(
    child,
    once(child.stdout, 'data').then(() => child.stdout.destroy()),
  );
  assert.deepEqual([stderr, status], ['', 0]);
});

test('Ctrl-C cancels the statement', async () => {
  const child = startCli(['sql', '-e', `${ENDLESS} SELECT 1; SELECT MAX(n) FROM g`]);
  const { stderr, status } = await finish(
    child,
    once(child.stdout, 'data').then(() => child.kill('SIGINT')),
  );
  assert.deepEqual([stderr, status], ['error: the statement was cancelled\n', 130]);
});

test('a streaming query prints changes in each format, and Ctrl-C is its normal end', async () => {
  const warehouse = scratchFolder();
  const script = `CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, op STRING); INSERT INTO t VALUES (1, 'a'); INSERT INTO t VALUES (1, 'b');`;
  const query = `SET 'execution.runtime-mode' = 'streaming'; SELECT * FROM t /*+ OPTIONS('scan.snapshot-id' = '1') */`;
  const csv = await run(['sql', '--once', '--format', 'csv', '-e', script + query], { warehouse });
  assert.equal(csv.stdout, '_op,id,op\n+I,1,a\n-U,1,a\n+U,1,b\n');
  const child = startCli(['sql', '--format', 'jsonl', '-e', query], warehouse);
  const first = once(child.stdout, 'data').finally(() => child.kill('SIGINT'));
  const { stdout, stderr, status } = await finish(child, first);
  assert.deepEqual([String(stdout).split('\n')[0], stderr, status], ['{"_op":"+I","id":1,"op":"a"}', '', 0]);
});

test('a job that fails ends the script that started it', async () => {
  const script = `CREATE TABLE t (s STRING); CREATE TABLE u (n INT); SET 'execution.runtime-mode' = 'streaming';
    INSERT INTO u SELECT CAST(s AS INT) FROM t; INSERT INTO t VALUES ('seven'); SELECT * FROM u`;
  const { stderr, status } = await run(['sql', '-e', script]);
  assert.match(stderr, /job 'lake.default.u' has failed.*\nerror: .*seven/);
  assert.equal(status, 1);
});

test('secrets are listed by name only', async () => {
  assert.equal((await run(['secret', 'set', 'db.password'], { input: 'hunter2\n' })).status, 0);
  assert.equal((await run(['secret', 'list'])).stdout, 'db.password\n');
  assert.match((await run(['secret', 'remove', 'db.pasword'])).stderr, /did you mean 'db.password'/);
});

test('the demo keeps its totals right, and keeps clear of a database of its name', async () => {
  const warehouse = scratchFolder();
  await run(['sql', '-e', 'CREATE DATABASE demo'], { warehouse });
  const { stdout, stderr, status } = await run(['demo'], { warehouse });
  assert.deepEqual([stderr, status], ['', 0]);
  const oban = Array.from({ length: 100_000 }, (_, id) => id).filter(
    (id) => id % 10 !== 0 && ((id * 37) % 7919) % 4 === 0,
  );
  const takings = (oban.reduce((sum, id) => sum + ((id * 7919) % 9000) + 1000, 0) / 100).toFixed(2);
  assert.match(stdout, /│ \+I │ Oban /);
  assert.match(stdout, new RegExp(`\n│ Oban +│ +${oban.length} │ +${takings} │\n│ Ullapool .*\n└`));
  assert.match(stdout, /│ +0 │ placed +│ cancelled +│.*│ +2 │ placed +│ NULL +│/s);
  assert.match(stdout, /The tables are demo_2.orders and /);
});
