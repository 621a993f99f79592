// The simulation trusts the store's word that a write survives a power cut. This holds the local store to it, by
// following which files and folders have changed since they were last synced.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { scratchFolder } from '../support/folders.ts';

const unsynced = new Set();
const publishedUnsynced = [];
const opened = new Map();

function follow(owner, name, note) {
  const original = owner[name];
  owner[name] = (...args) => {
    const result = original(...args);
    note(result, ...args);
    return result;
  };
}

function notePublished(_, from, to) {
  if (unsynced.has(from)) publishedUnsynced.push(to);
  if (unsynced.has(from)) unsynced.add(to);
  unsynced.add(dirname(to));
}

follow(fs, 'openSync', (descriptor, path) => opened.set(descriptor, path));
follow(fs, 'writeFileSync', (_, file) => unsynced.add(opened.get(file) ?? file).add(dirname(opened.get(file) ?? file)));
follow(fs, 'mkdirSync', (first, path) => {
  for (let made = path; first && made.length >= first.length; made = dirname(made)) unsynced.add(dirname(made));
});
follow(fs, 'linkSync', notePublished);
follow(fs, 'renameSync', notePublished);
follow(fs.promises, 'rename', notePublished);
const { fsync } = fs;
fs.fsync = (descriptor, done) => {
  const path = opened.get(descriptor);
  fsync(descriptor, (error) => {
    unsynced.delete(path);
    done(error);
  });
};

const { LocalStore } = await import('../../src/storage/local-store.ts');
const store = new LocalStore();
const bytes = Buffer.from('rows');

/** With `atomic`, the content must be synced before it gets its name. */
const WRITES = {
  createIfAbsent: [(path) => store.createIfAbsent(path, bytes), 'atomic'],
  replace: [(path) => store.replace(path, bytes), 'atomic'],
  write: [(path) => store.write([{ path, bytes }])],
  adopt: [(path) => store.adopt([{ path, localFile: `${scratchFolder({ staged: bytes })}/staged` }])],
};

const unsyncedOnTheWayTo = (path, root) =>
  [...unsynced].filter((other) => other.startsWith(root) && `${path}/`.startsWith(`${other}/`));

for (const [name, [write, atomic]] of Object.entries(WRITES)) {
  test(`${name} returns only once the file and each new folder are synced`, async () => {
    const root = scratchFolder();
    const path = `${root}/new/deeper/file`;
    await write(path);
    assert.deepEqual(unsyncedOnTheWayTo(path, root), []);
    if (atomic) assert.ok(!publishedUnsynced.includes(path));
  });
}

test('a hint is not synced', async () => {
  const root = scratchFolder();
  await store.replace(`${root}/hint`, bytes, { hint: true });
  assert.deepEqual(unsyncedOnTheWayTo(`${root}/hint`, root).sort(), [root, `${root}/hint`]);
});
