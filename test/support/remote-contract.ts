import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import type { RemoteClient } from '../../src/storage/remote/client.ts';
import { readRange } from '../../src/storage/remote/client.ts';
import { scratchFolder } from './folders.ts';

const AWKWARD_NAMES = [
  'a b',
  'a+b',
  'dt=2024-01-01 10%3A00',
  '100%',
  'é中😀',
  "q?x=1&y#z'(*)!",
  '<a>"b"',
  '~;,@$=',
  ' x ',
];

export const text = (content: string) => Buffer.from(content);

export function localFile(bytes: Uint8Array) {
  const file = join(scratchFolder(), 'upload');
  writeFileSync(file, bytes);
  return file;
}

export const namesIn = async (client: RemoteClient, folder: string) =>
  (await client.list(folder)).map(({ name, isFolder }) => (isFolder ? `${name}/` : name)).sort();

/** What every service's client must do. `open` gives a client and a folder that nothing has used. */
export function remoteContract(open: () => Promise<{ client: RemoteClient; root: string }>) {
  it('answers for what is not there', async () => {
    const { client, root } = await open();
    assert.equal(await client.status(`${root}/none`), undefined);
    assert.equal(await client.read(`${root}/none`), undefined);
    assert.equal(await readRange(client, `${root}/none`, { offset: 3, length: 4 }), undefined);
    assert.deepEqual(await client.list(`${root}/none`), []);
    await client.delete(`${root}/none`);
    await client.deleteTree(`${root}/none`);
  });

  it('writes, inspects, replaces and deletes', async () => {
    const { client, root } = await open();
    const path = `${root}/a/b/file`;
    await client.write(path, text('first'));
    const { modified, ...status } = (await client.status(path))!;
    assert.deepEqual(status, { size: 5, isFolder: false });
    assert.ok(Math.abs(modified - Date.now()) < 120_000);
    await client.replace(path, text('the second'));
    assert.equal(String(await client.read(path)), 'the second');
    assert.equal(await client.read(`${root}/a/b`), undefined);
    assert.notEqual((await client.status(`${root}/a/b`))?.isFolder, false);
    await client.delete(path);
    assert.equal(await client.read(path), undefined);
  });

  it('reads ranges, which are short only at the end', async () => {
    const { client, root } = await open();
    const bytes = randomBytes(300_000);
    await client.write(`${root}/f`, localFile(bytes));
    await client.write(`${root}/empty`, localFile(text('')));
    const ranges = [
      [0, 1],
      [5, 0],
      [1000, 200_000],
      [299_990, 10],
      [299_990, 99],
      [300_000, 5],
      [400_000, 5],
      [0, 999_999],
    ] as const;
    for (const [offset, length] of ranges) {
      const found = await readRange(client, `${root}/f`, { offset, length });
      assert.ok(found?.equals(bytes.subarray(offset, offset + length)), `${length} bytes at ${offset}`);
    }
    assert.deepEqual(await readRange(client, `${root}/empty`, { offset: 0, length: 8 }), text(''));
    assert.deepEqual(await client.read(`${root}/empty`), text(''));
    assert.equal((await client.status(`${root}/empty`))?.size, 0);
    await assert.rejects(readRange(client, `${root}/f`, { offset: 0, length: 9 }, AbortSignal.abort()), {
      kind: 'cancelled',
    });
  });

  it('keeps awkward names as they are', async () => {
    const { client, root } = await open();
    await Promise.all(AWKWARD_NAMES.map((name) => client.replace(`${root}/${name}/${name}`, text(name))));
    assert.deepEqual(await namesIn(client, root), AWKWARD_NAMES.map((name) => `${name}/`).sort());
    for (const name of AWKWARD_NAMES) {
      assert.deepEqual(await namesIn(client, `${root}/${name}`), [name]);
      const [from, to] = [`${root}/${name}/${name}`, `${root}/moved/${name}`];
      await (client.moves.kind === 'copy'
        ? client.moves.copy(from, to, text(name).length)
        : client.moves.rename(from, to));
      assert.equal(String(await client.read(to)), name);
    }
    await client.deleteTree(root);
    assert.deepEqual(await client.list(root), []);
  });

  it('shows an empty folder, and deletes a tree without its neighbours', async () => {
    const { client, root } = await open();
    await client.makeFolder(`${root}/db`);
    await client.makeFolder(`${root}/db`);
    assert.deepEqual(await namesIn(client, root), ['db/']);
    assert.deepEqual(await client.list(`${root}/db`), []);
    await client.makeFolder(`${root}/db/empty`);
    for (const name of ['db/t/x/1', 'db/t/2', 'db/3', 'db2/4', 'db.5'])
      await client.replace(`${root}/${name}`, text(name));
    assert.deepEqual(await namesIn(client, `${root}/db/`), ['3', 'empty/', 't/']);
    await client.deleteTree(`${root}/db`);
    assert.deepEqual(await namesIn(client, root), ['db.5', 'db2/']);
  });

  it('lets one of several creators win, and leaves nothing else behind', async () => {
    const { client, root } = await open();
    const path = `${root}/snapshot/snapshot-1`;
    const outcomes = await Promise.all(['0', '1', '2', '3'].map((who) => client.createIfAbsent(path, text(who))));
    assert.deepEqual(outcomes.toSorted(), ['created', 'taken', 'taken', 'taken']);
    const winner = String(outcomes.indexOf('created'));
    assert.equal(await client.createIfAbsent(path, text(winner)), 'taken');
    assert.equal(String(await client.read(path)), winner);
    assert.deepEqual(await namesIn(client, `${root}/snapshot`), ['snapshot-1']);
  });
}
