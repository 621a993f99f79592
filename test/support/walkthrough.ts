// Follows a page of the manual as its reader would. docs/development.md says what each kind of block does.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { freePort } from '../../scripts/peers/servers.ts';
import { projectPath, scratchFolder } from './folders.ts';
import type { MysqlServer } from './mysql.ts';
import { eventually, until } from './waiting.ts';

/** A block, and the `text` block that directly follows it. */
const BLOCK = /^```(?<language>\w+)(?: title=(?<title>\S+))?\n(?<code>.*?)^```\n(?:\n```text\n(?<shown>.*?)^```\n)?/gms;

function openTerminals(t) {
  const [cwd, bin] = [scratchFolder(), scratchFolder()];
  symlinkSync(projectPath('bin/lochan.cjs'), join(bin, 'lochan'));
  const env = { ...process.env, PATH: bin + delimiter + process.env.PATH, LOCHAN_HOME: scratchFolder(), no_proxy: '*' };
  const start = (code: string) => {
    const child = spawn('bash', ['-eo', 'pipefail', '-c', code], { cwd, env, detached: true });
    child.stdin.end();
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const closed = once(child, 'close');
    const isRunning = () => child.exitCode === null && child.signalCode === null;
    const signal = (name) => isRunning() && process.kill(-child.pid, name);
    t.after(() => signal('SIGKILL'));
    const printed = async () => {
      assert.equal((await closed)[0], 0, `${code}${output.stdout}${output.stderr}`);
      return output.stdout;
    };
    return { output, isRunning, signal, printed };
  };
  return { cwd, start };
}

export async function followPage(t, page: string, mysql?: MysqlServer) {
  const ports = { 8181: await freePort(), 3306: mysql?.port };
  const text = readFileSync(projectPath(page), 'utf8').replace(/\b(8181|3306)\b/g, (port) => ports[port]);
  const { cwd, start } = openTerminals(t);
  let compared = 0;
  for (const section of text.split(/^## /m)) {
    const background = [];
    for (const { groups } of section.matchAll(BLOCK)) {
      const { language, title, code, shown } = groups;
      const run = async () => {
        const printed = await start(code).printed();
        return shown && printed;
      };
      if (title === 'mysql') await mysql.query(code);
      else if (title?.includes('.')) writeFileSync(join(cwd, title), code);
      else if (language !== 'sh') assert.fail(`${page} has a block that is not tried:\n${code}`);
      else if (title === 'background') background.push(start(code));
      else if (title === 'eventually') await eventually(run, shown);
      else assert.equal(await run(), shown);
      if (shown) compared++;
    }
    for (const { output, isRunning, signal, printed } of background) {
      // A server that has printed nothing may not yet be listening for Ctrl-C.
      await until(() => !isRunning() || output.stdout + output.stderr !== '');
      assert.ok(isRunning(), output.stderr);
      signal('SIGINT');
      await printed();
    }
  }
  assert.ok(compared > 0, `${page} shows no output`);
}
