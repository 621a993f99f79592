import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { holds } from '../../src/expr/predicate.ts';
import { compactManifests } from '../../src/table/commit/commit.ts';
import { referencedFiles } from '../../src/table/history/references.ts';
import { liveBuckets, partitionOf } from '../../src/table/log/live-files.ts';
import { entryCount, manifestsOf } from '../../src/table/log/manifests.ts';
import { openTable } from '../../src/table/table.ts';
import { projectPath } from '../support/folders.ts';
import {
  added,
  bareTable,
  change,
  deleted,
  interceptedStore,
  liveNames,
  newContext,
  reopenCold,
} from '../support/metadata.ts';

test("every file that a golden table's snapshots name is where we look for it", async () => {
  const database = projectPath('test/golden/warehouse/default.db');
  for (const name of readdirSync(database)) {
    const table = await openTable(newContext(), { path: `${database}/${name}`, name });
    for (const id of await table.snapshots.ids()) {
      const snapshot = await table.snapshots.get(id);
      for (const path of await referencedFiles(table, snapshot)) assert.ok(existsSync(path), path);
      const buckets = await liveBuckets(table, snapshot);
      const rows = buckets.flatMap(({ files }) => files).reduce((sum, file) => sum + file.rowCount, 0);
      assert.equal(rows, snapshot.totalRecordCount, name);
      for (const { partition } of buckets) assert.equal(partitionOf(table, partition.values).key, partition.key, name);
    }
  }
});

test('hints that are stale, too high or damaged do not mislead', async () => {
  const table = await bareTable();
  for (let i = 1; i <= 22; i++) await change(table, [added(table, `f${i}`)]);
  for (const id of [1, 2]) rmSync(table.snapshots.path(id));
  for (const text of ['1', '2', '3', '20', '22', '23', '900', '', 'x']) {
    for (const hint of ['LATEST', 'EARLIEST']) writeFileSync(`${table.path}/snapshot/${hint}`, text);
    assert.deepEqual([(await table.snapshots.earliest()).id, (await table.snapshots.latest()).id], [3, 22], text);
  }
  await assert.rejects(table.snapshots.get(2), /snapshot 2 of table t has expired; the table has snapshots 3 to 22/);
});

test('caches survive a rollback and a table made anew', async () => {
  const table = await bareTable();
  await change(table, [added(table, 'a')]);
  await change(table, [added(table, 'undone')]);
  rmSync(table.snapshots.path(2));
  const other = await reopenCold(table);
  await change(other, [added(table, 'b')]);
  await change(other, [added(table, 'c')]);
  assert.deepEqual(await liveNames(table), ['a', 'b', 'c']);

  rmSync(table.path, { recursive: true });
  const anew = await bareTable({ path: table.path });
  for (const name of 'wxyz') await change(anew, [added(anew, name)]);
  assert.deepEqual(await liveNames(await table.reopen()), [...'wxyz']);
});

test('a cold read skips manifests by partition, and a warm one reads only what is new', async () => {
  const table = await bareTable({ options: { 'manifest.target-file-size': '10 kb' } });
  for (const round of [0, 1]) {
    await change(
      table,
      Array.from({ length: 50 }, (_, p) => added(table, `f${p}-${round}`, { p })),
    );
  }
  await compactManifests(table);
  let reads = 0;
  const counting = interceptedStore((method, [path], proceed) => {
    if (method === 'read' && /\/manifest-(?!list)[^/]*$/.test(path)) reads++;
    return proceed();
  });
  const reader = await reopenCold(table, counting);
  assert.deepEqual(await liveNames(reader, undefined, holds(0, 17)), ['f17-0', 'f17-1']);
  assert.equal(reads, 1);
  assert.equal((await liveNames(reader)).length, 100);
  await change(table, [added(table, 'new', { p: 3 })]);
  reads = 0;
  assert.deepEqual(await liveNames(reader, undefined, [partitionOf(table, [3])]), ['f3-0', 'f3-1', 'new']);
  assert.equal(reads, 1);
});

test('a reader that trails the writer also moves forward by commits, not from the start', async () => {
  const table = await bareTable();
  const snapshots = [];
  for (const name of 'abcd') snapshots.push(await change(table, [added(table, name)]));
  const trailing = await reopenCold(table);
  await liveNames(trailing);
  await liveNames(trailing, snapshots[0]);
  for (const { baseManifestList } of snapshots.slice(1, 3)) rmSync(table.paths.manifest(baseManifestList));
  assert.deepEqual(await liveNames(trailing, snapshots[1]), [...'ab']);
  assert.deepEqual(await liveNames(trailing), [...'abcd']);
  assert.deepEqual(await liveNames(trailing, snapshots[2]), [...'abc']);
});

test('merged manifests stay few, and give the files of every snapshot in creation order', async () => {
  const step = fc.record({
    adds: fc.array(fc.nat(2), { maxLength: 6 }),
    deletes: fc.array(fc.nat(), { maxLength: 4 }),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 40 }), async (steps) => {
    const table = await bareTable({
      options: { 'manifest.merge-min-count': '4', 'manifest.target-file-size': '16 kb' },
    });
    const history = [];
    let live = [];
    for (const [i, { adds, deletes }] of steps.entries()) {
      const gone = live.filter((_, position) => deletes.some((pick) => pick % live.length === position));
      const fresh = adds.map((p, n) => added(table, `${p}-${i}-${n}`, { p }));
      const snapshot = await change(table, [...gone.map(deleted), ...fresh]);
      live = [...live.filter((entry) => !gone.includes(entry)), ...fresh];
      history.push([snapshot, live.map(({ file }) => file.name)]);
      const manifests = await manifestsOf(table, snapshot);
      assert.ok(manifests.length <= 6 + entryCount(manifests) / 8);
      assert.ok(entryCount(manifests) <= 2 * live.length + 50);
    }
    const cold = await reopenCold(table);
    for (const [snapshot, names] of history) {
      for (const p of [0, 1, 2]) {
        const expected = names.filter((name) => name.startsWith(`${p}-`));
        for (const reader of [table, cold]) assert.deepEqual(await liveNames(reader, snapshot, holds(0, p)), expected);
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 4 });
});

test('a missing or cut manifest is an error that names it', async () => {
  const table = await bareTable();
  const [manifest] = await manifestsOf(table, await change(table, [added(table, 'a')]));
  const path = table.paths.manifest(manifest.name);
  for (const damage of [() => truncateSync(path, manifest.size - 1), () => rmSync(path)]) {
    damage();
    await assert.rejects(liveNames(await reopenCold(table)), { kind: 'corrupt', message: new RegExp(manifest.name) });
  }
});

test('names stay in their folders, and external paths are followed', async () => {
  const table = await bareTable({
    options: { 'data-file.path-directory': 'data', 'index-file-in-data-file-dir': 'true' },
  });
  const place = { partition: { values: [1] }, bucket: 2 };
  assert.equal(table.paths.indexFile(place, { name: 'i' }), `${table.path}/data/p=1/bucket-2/i`);
  assert.equal(table.paths.dataFile(place, { name: 'f', externalPath: 'file:/else/a%2Fb/f' }), '/else/a%2Fb/f');
  assert.throws(() => table.paths.dataFile(place, { name: 'f', externalPath: 'oss://b/f' }), { kind: 'unsupported' });
  assert.throws(() => table.paths.dataFile(place, { name: 'f', externalPath: '/else/other' }), { kind: 'corrupt' });
  assert.throws(() => table.paths.dataFile(place, { name: '../f' }), { kind: 'invalid' });
  await assert.rejects(openTable(table.context, { ...table, branch: 'x/../..' }), /cannot be the name of a file/);
  const escaping = await bareTable({ options: { 'data-file.path-directory': '../out' } });
  assert.throws(() => escaping.paths.bucketFolder(place), { kind: 'invalid' });
});
