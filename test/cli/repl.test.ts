// The shell's loop in a real terminal, which util-linux's `script` provides.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { stripVTControlCharacters } from 'node:util';
import { projectPath, scratchFolder } from '../support/folders.ts';

const hasScript = /util-linux/.test(spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout ?? '');
const needsTerminal = { skip: !hasScript && "needs util-linux's script", timeout: 120_000 };
const [ENTER, TAB, UP, CTRL_C, CTRL_D] = ['\r', '\t', '\x1b[A', '\x03', '\x04'];

async function openShell(context, home = scratchFolder()) {
  const command = 'exec "$NODE" --import tsx src/cli/main.ts sql --warehouse "$WAREHOUSE"';
  const env = {
    ...process.env,
    SHELL: '/bin/sh',
    NODE: process.execPath,
    WAREHOUSE: scratchFolder(),
    LOCHAN_HOME: home,
  };
  const child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
    cwd: projectPath(),
    env,
  });
  context.after(() => child.kill());
  const exit = once(child, 'exit');
  const output = child.stdout.setEncoding('utf8')[Symbol.asyncIterator]();
  /** Types the keys, and waits until what the shell prints after them matches. */
  async function type(keys, expected) {
    child.stdin.write(keys);
    let seen = '';
    while (!expected.test(stripVTControlCharacters(seen))) {
      const { value, done } = await output.next();
      assert.ok(!done, `the shell ended without printing ${expected}:\n${seen}`);
      seen += value;
    }
  }
  async function leave(keys) {
    child.stdin.write(keys);
    return (await exit)[0];
  }
  await type('', /lake\.default> /);
  return { type, leave };
}

test('the shell runs statements of several lines, and outlives an error and Ctrl-C', needsTerminal, async (context) => {
  const { type, leave } = await openShell(context);
  await type(`CREATE TABLE harbours (${ENTER}town STRING);${ENTER}`, /OK \(\d/);
  await type(`INSERT INTO harb${TAB} VALUES ('港;'), ('Oban');${ENTER}`, /2 rows written/);
  await type(`SELECT twon FROM harbours;${ENTER}`, /did you mean 'town'\?\s+at line 1, column 8/);
  const endless =
    "CREATE TEMPORARY TABLE g (n BIGINT) WITH ('connector' = 'datagen', 'number-of-rows' = '1000000000000')";
  await type(`${endless}; SELECT MAX(n) FROM g;${ENTER}`, /OK \(\d/);
  await type(CTRL_C, /the statement was cancelled.*lake\.default> /s);
  await type(`DROP TABLE harbours${CTRL_C}SELECT * FROM harbours;${ENTER}`, /│ 港; {2}│\s+│ Oban │/);
  await type(`\\format csv${ENTER}${UP}${UP}${ENTER}`, /town\s+港;\s+Oban/);
  await type(`\\i${ENTER}`, /write it as \\i FILE/);
  await type(`CREATE DATABASE north; USE north;${ENTER}`, /lake\.north> /);
  assert.equal(await leave(CTRL_D), 0);
});

test('the shell follows a stream until Ctrl-C, while its jobs run on', needsTerminal, async (context) => {
  const { type, leave } = await openShell(context);
  await type(
    `CREATE TABLE t (s STRING); CREATE TABLE u (n INT); SET 'execution.runtime-mode' = 'streaming';${ENTER}`,
    /(OK.*){3}> /s,
  );
  await type(`INSERT INTO u SELECT CAST(s AS INT) FROM t;${ENTER}`, /job 'lake.default.u' is running/);
  await type(`INSERT INTO t VALUES ('7'); SELECT * FROM u;${ENTER}`, /│ \+I │ +7 │/);
  await type(CTRL_C, /┘.*lake\.default> /s);
  await type(`INSERT INTO t VALUES ('seven');${ENTER}`, /has failed.*error: .*seven.*lake\.default> /s);
  assert.equal(await leave(CTRL_D), 0);
});

test('the next shell recalls the history, which holds no password', needsTerminal, async (context) => {
  const home = scratchFolder();
  const first = await openShell(context, home);
  await first.type(`SELECT 6 *${ENTER}7 AS n;${ENTER}`, /│ 42 │/);
  await first.type(`SET 'db.password' = 'hunter2';${ENTER}`, /OK \(\d/);
  assert.doesNotMatch(readFileSync(join(home, 'history'), 'utf8'), /hunter2/);
  assert.equal(await first.leave(CTRL_D), 0);
  const second = await openShell(context, home);
  await second.type(UP + ENTER, /│ 42 │/);
  assert.equal(await second.leave(`exit${ENTER}`), 0);
});
