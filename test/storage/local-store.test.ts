import assert from 'node:assert/strict';
import { promises, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { LocalStore } from '../../src/storage/local-store.ts';
import { scratchFolder } from '../support/folders.ts';

const store = new LocalStore();
const text = async (path) => (await store.read(path))?.toString();

test('of many creators one wins, and no temporary file stays', async () => {
  const folder = `${scratchFolder()}/new`;
  const results = await Promise.all([...'01234567'].map((i) => store.createIfAbsent(`${folder}/f`, Buffer.from(i))));
  assert.deepEqual(results.toSorted(), ['created', ...Array(7).fill('taken')]);
  assert.equal(await text(`${folder}/f`), String(results.indexOf('created')));
  assert.deepEqual(readdirSync(folder), ['f']);
});

test('a long run of small reads lets the event loop turn', async () => {
  const path = `${scratchFolder({ small: 'x' })}/small`;
  let hasTurned = false;
  setImmediate(() => {
    hasTurned = true;
  });
  for (let reads = 0; reads < 100_000 && !hasTurned; reads++) assert.equal(await text(path), 'x');
  assert.ok(hasTurned);
});

for (const others of [0, 1500]) {
  test(`beside ${others} files, a Java writer that is about to rename over ours loses its source`, async () => {
    const folder = scratchFolder(Object.fromEntries(Array.from({ length: others }, (_, i) => [`old-${i}`, ''])));
    const hidden = () => readdirSync(folder).filter((name) => name.startsWith('.'));
    for (const id of [1, 2, 3, 4]) {
      writeFileSync(`${folder}/.snapshot-${id}.java.tmp`, 'theirs');
      writeFileSync(`${folder}/.snapshot-${id + 1}.early.tmp`, 'theirs');
      assert.equal(await store.createIfAbsent(`${folder}/snapshot-${id}`, Buffer.from('ours')), 'created');
      assert.deepEqual(hidden(), [`.snapshot-${id + 1}.early.tmp`]);
    }
  });
}

test('a large folder is not listed again, unless it has been replaced', {
  skip: process.platform !== 'linux',
}, async (t) => {
  const files = Object.fromEntries(Array.from({ length: 600 }, (_, i) => [`old-${i}`, '']));
  const folder = scratchFolder(files);
  await store.createIfAbsent(`${folder}/a`, Buffer.of());
  const listing = t.mock.method(promises, 'readdir');
  for (const name of 'bcdefghi') await store.createIfAbsent(`${folder}/${name}`, Buffer.of());
  assert.ok(listing.mock.callCount() < 8);

  renameSync(folder, `${folder}-moved`);
  renameSync(scratchFolder({ '.z.java.tmp': '' }), folder);
  await store.createIfAbsent(`${folder}/z`, Buffer.of());
  assert.deepEqual(readdirSync(folder), ['z']);
});

test('what is missing is an answer, and other failures name the path', async () => {
  const folder = scratchFolder({ file: 'x' });
  assert.equal(await store.read(`${folder}/no`), undefined);
  assert.equal(await store.status(`${folder}/file/no`), undefined);
  assert.deepEqual(await store.list(`${folder}/no`), []);
  assert.equal(await store.delete(`${folder}/no`), false);
  await assert.rejects(store.write([{ path: `${folder}/file/a`, bytes: Buffer.of() }]), {
    kind: 'unavailable',
    message: `cannot write ${folder}/file/a: ENOTDIR: not a directory`,
  });
  await assert.rejects(store.replace(`${folder}/${'n'.repeat(300)}`, Buffer.of()), { kind: 'invalid' });
});

test('files are written, replaced, adopted and moved', async () => {
  const folder = scratchFolder();
  await store.write([{ path: `${folder}/a/b/one`, bytes: Buffer.alloc(1 << 20, 'x') }]);
  assert.equal((await text(`${folder}/a/b/one`)).length, 1 << 20);
  await store.replace(`${folder}/a/b/one`, Buffer.from('1'));
  const localFile = `${await store.stagingFolder(folder)}/staged`;
  writeFileSync(localFile, '2');
  await store.adopt([{ localFile, path: `${folder}/a/c/two` }]);
  await assert.rejects(store.move(`${folder}/a/b`, `${folder}/a/c`), { kind: 'conflict' });
  await store.move(`${folder}/a`, `${folder}/x/y`);
  assert.deepEqual([await text(`${folder}/x/y/b/one`), await text(`${folder}/x/y/c/two`)], ['1', '2']);
  await store.deleteTree(`${folder}/x/y/b`);
  assert.deepEqual(await store.list(`${folder}/x/y`), [{ name: 'c', isFolder: true }]);
});
