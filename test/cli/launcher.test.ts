// The launcher, around a small script in place of the command's bundle.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { projectPath, scratchFolder } from '../support/folders.ts';

const printing = (word) => `(function () { console.log('${word}'); })`;

function install() {
  const root = scratchFolder({
    'bin/lochan.cjs': readFileSync(projectPath('bin/lochan.cjs')),
    'dist/command/lochan.cjs': printing('paid'),
  });
  const [launcher, folder] = [join(root, 'bin/lochan.cjs'), join(root, 'dist/command')];
  const run = () => execFileSync(process.execPath, [launcher, 'sql'], { encoding: 'utf8' });
  assert.equal(run(), 'paid\n');
  const cache = readdirSync(folder).find((name) => name !== 'lochan.cjs');
  return { run, launcher, folder, script: join(folder, 'lochan.cjs'), cache: join(folder, cache) };
}

test('sound compiled code is kept, and damaged code is replaced without being run', () => {
  const { run, cache } = install();
  const { ino } = statSync(cache);
  assert.deepEqual([run(), statSync(cache).ino], ['paid\n', ino]);
  for (const damaged of [readFileSync(cache, 'latin1').replace('paid', 'void'), '']) {
    writeFileSync(cache, damaged, 'latin1');
    assert.equal(run(), 'paid\n');
    assert.match(readFileSync(cache, 'latin1'), /paid/);
  }
});

test('the code of another script of the same length is not run', () => {
  const { run, script } = install();
  writeFileSync(script, printing('owed'));
  assert.equal(run(), 'owed\n');
});

test('the command runs where its compiled code can be neither read nor saved', () => {
  const { run, folder, cache } = install();
  rmSync(cache);
  mkdirSync(cache);
  assert.deepEqual([run(), readdirSync(folder).length], ['paid\n', 2]);
});

test('a Node that cannot require modules is told which one would do', () => {
  const { stderr, status } = spawnSync(process.execPath, ['--no-experimental-require-module', install().launcher]);
  assert.match(String(stderr), /^error: Lochan needs Node 20.19, or 22.12 or later, and this is v\d/);
  assert.equal(status, 1);
});
