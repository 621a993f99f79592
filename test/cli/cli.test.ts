import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { projectPath, scratchFolder } from '../support/folders.ts';

const home = scratchFolder();

function start(args, warehouse = scratchFolder()) {
  const command = ['--import', 'tsx', projectPath('src/cli/main.ts'), ...args, '--warehouse', warehouse];
  return spawn(process.execPath, command, { cwd: projectPath(), env: { ...process.env, LOCHAN_HOME: home } });
}

async function finish(child, output = text(child.stdout)) {
  const [stdout, stderr, [status]] = await Promise.all([output, text(child.stderr), once(child, 'exit')]);
  // A busy machine adds progress lines.
  return { stdout, stderr: stderr.replace(/^.*\(\d+ s\)\n/gm, ''), status };
}

function run(args, { input = '', warehouse } = {}) {
  const child = start(args, warehouse);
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
  const child = start(['sql', '--format', 'csv', '-e', `${ENDLESS} SELECT * FROM g`]);
  const { stderr, status } = await finish(
    child,
    once(child.stdout, 'data').then(() => child.stdout.destroy()),
  );
  assert.deepEqual([stderr, status], ['', 0]);
});

test('Ctrl-C cancels the statement', async () => {
  const child = start(['sql', '-e', `${ENDLESS} SELECT 1; SELECT MAX(n) FROM g`]);
  const { stderr, status } = await finish(
    child,
    once(child.stdout, 'data').then(() => child.kill('SIGINT')),
  );
  assert.deepEqual([stderr, status], ['error: the statement was cancelled\n', 130]);
});

test('secrets are listed by name only', async () => {
  assert.equal((await run(['secret', 'set', 'db.password'], { input: 'hunter2\n' })).status, 0);
  assert.equal((await run(['secret', 'list'])).stdout, 'db.password\n');
  assert.match((await run(['secret', 'remove', 'db.pasword'])).stderr, /did you mean 'db.password'/);
});

test('the demo merges its changes, and keeps clear of a database of its name', async () => {
  const warehouse = scratchFolder();
  await run(['sql', '-e', 'CREATE DATABASE demo'], { warehouse });
  const { stdout, stderr, status } = await run(['demo'], { warehouse });
  assert.deepEqual([stderr, status], ['', 0]);
  const kept = { booked: 0, sailed: 0 };
  for (let n = 1; n <= 1_000_000; n++) {
    const deleted = ((n * n) % 7919) % 4 === 3 && (n * 7919) % 9000 < 200;
    if (!deleted) kept[n % 10 === 0 ? 'sailed' : 'booked']++;
  }
  assert.match(stdout, new RegExp(`│ booked │ +${kept.booked} │.*\n│ sailed │ +${kept.sailed} │`));
  assert.match(stdout, /│ 10 │ booked +│ sailed +│/);
  assert.match(stdout, /The table is demo_2.bookings in /);
});
