// Tags, branches, rollback and orphan clean-up: which files stay, under seeded histories, crashes and races.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { ALWAYS } from '../../src/expr/predicate.ts';
import { createBranch, deleteBranches, fastForward } from '../../src/table/history/branches.ts';
import { expireSnapshots } from '../../src/table/history/expire.ts';
import { removeOrphans } from '../../src/table/history/orphans.ts';
import { purgeFiles } from '../../src/table/history/purge.ts';
import { referencedFiles } from '../../src/table/history/references.ts';
import { rollbackTo } from '../../src/table/history/rollback.ts';
import { createTag, deleteTags, renameTag, replaceTag } from '../../src/table/history/tags.ts';
import { listBranches } from '../../src/table/log/branches.ts';
import { entryOf, liveBuckets } from '../../src/table/log/live-files.ts';
import { getTag, listTags, tagNames } from '../../src/table/log/tags.ts';
import { openTable } from '../../src/table/table.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import {
  added,
  addedIndex,
  bareTable,
  changeOnDisk,
  deleted,
  filesBelow,
  interceptedStore,
  liveNames,
  newContext,
  reopenCold,
} from '../support/metadata.ts';

const LAST_ONLY = { retainMin: 1, retainMax: 1 };
const impatient = { ...systemEnvironment, sleep: async () => {} };

const onBranch = (table, branch) => openTable(table.context, { path: table.path, name: table.name, branch });
const overwrite = (table, name) => changeOnDisk(table, [added(table, name)], { kind: 'OVERWRITE', overwrite: ALWAYS });
const storedFiles = (table) => filesBelow(table.path).filter((path) => /\/(manifest|index|bucket-\d+)\//.test(path));

/** Asks each snapshot and tag for all its files, with no cache and none of the survey's short cuts. */
async function neededFiles(table) {
  const needed = new Set();
  for (const name of ['main', ...(await listBranches(table))]) {
    const branch = await reopenCold(await onBranch(table, name));
    const snapshots = await Promise.all((await branch.snapshots.ids()).map((id) => branch.snapshots.get(id)));
    for (const snapshot of [...snapshots, ...(await listTags(branch)).map(({ tag }) => tag.snapshot)]) {
      for (const path of await referencedFiles(branch, snapshot)) needed.add(path);
    }
  }
  return [...needed].sort();
}

async function overwritten(count) {
  const table = await bareTable({ context: newContext(undefined, impatient) });
  for (let i = 1; i <= count; i++) await overwrite(table, `f${i}`);
  return table;
}

function age(path, days) {
  const time = new Date(Date.now() - days * 86_400_000);
  utimesSync(path, time, time);
}

function plant(path, days) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, 'stray');
  age(path, days);
  return path;
}

const pick = (items, choice) => items[choice % items.length];

/** Each step gives false if the table's state does not allow it. */
const STEPS = {
  async append(table, choice, name) {
    const p = choice % 2;
    const old = (await liveBuckets(table, await table.snapshots.latest())).find(
      ({ partition }) => partition.values[0] === p,
    );
    const stale = (old?.indexes ?? []).map((file) => deleted({ ...addedIndex(table, '', { p }), file }));
    await changeOnDisk(table, [added(table, name, { p, extraFiles: [`${name}.index`] })], {
      changelog: [added(table, `${name}-changes`, { p })],
      indexes: [...stale, addedIndex(table, `${name}-hashes`, { p })],
    });
  },
  async compact(table, choice, name) {
    const bucket = pick(await liveBuckets(table, await table.snapshots.latest()), choice);
    if (!bucket?.files.length) return false;
    const files = bucket.files.map((file) => entryOf('delete', bucket, file));
    await changeOnDisk(table, [...files, added(table, name, { p: bucket.partition.values[0] })], { kind: 'COMPACT' });
  },
  overwrite: (table, _, name) => overwrite(table, name),
  async tag(table, choice, name) {
    const id = pick(await table.snapshots.ids(), choice);
    return id !== undefined && createTag(table, name, await table.snapshots.get(id));
  },
  async untag(table, choice) {
    const name = pick(await tagNames(table), choice);
    return name !== undefined && deleteTags(table, [name]);
  },
  async moveTag(table, choice) {
    const name = pick(await tagNames(table), choice);
    return name !== undefined && replaceTag(table, name, await table.snapshots.latest());
  },
  expire: async (table, choice) => (await expireSnapshots(table, { retainMin: 1, retainMax: 1 + (choice % 2) })) > 0,
  async rollBack(table, choice) {
    const id = pick(await table.snapshots.ids(), choice);
    const tagged = pick(await listTags(table), choice)?.tag.snapshot;
    if (id === undefined) return false;
    const target = (choice % 2 && tagged) || (await table.snapshots.get(id));
    const expected = await liveNames(table, target);
    await rollbackTo(table, target);
    assert.deepEqual(await liveNames(await reopenCold(table)), expected);
  },
  branch: async (table, choice, name) => createBranch(table, name, pick(await tagNames(table), choice)),
  async unbranch(table, choice) {
    const name = pick(await listBranches(table), choice);
    return name !== undefined && deleteBranches(table, [name]);
  },
  async fastForward(table, choice) {
    const name = pick(await listBranches(table), choice);
    const [main, branch] = [await onBranch(table, 'main'), name && (await onBranch(table, name))];
    if (!branch || !(await branch.snapshots.latest())) return false;
    await fastForward(main, name);
    assert.deepEqual(await liveNames(await reopenCold(main)), await liveNames(branch));
  },
};

test('through any history, the files on disk are exactly those that a snapshot or a tag needs', async () => {
  const kinds = [...Object.keys(STEPS), 'append', 'append', 'tag', 'expire', 'overwrite'];
  const steps = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.nat(99), fc.nat(99)), { minLength: 30, maxLength: 30 });
  const taken = new Set();
  await fc.assert(
    fc.asyncProperty(steps, async (history) => {
      const main = await bareTable();
      for (const [i, [kind, where, choice]] of history.entries()) {
        const table = await onBranch(main, pick(['main', ...(await listBranches(main))], where));
        if ((await STEPS[kind](table, choice, `n${i}`)) !== false) taken.add(kind);
        assert.deepEqual(storedFiles(main), await neededFiles(main), `after step ${i}, ${kind} on ${table.branch}`);
      }
      assert.deepEqual(await removeOrphans(main, { olderThan: Date.now() }), []);
    }),
    { seed: Number(process.env.SEED ?? 4), numRuns: Number(process.env.RUNS ?? 6), endOnFailure: true },
  );
  assert.deepEqual([...taken].sort(), Object.keys(STEPS).sort());
});

test('a branch keeps its files when the tag that it started from is deleted', async () => {
  const table = await overwritten(3);
  await createTag(table, 'first', await table.snapshots.get(1));
  await expireSnapshots(table, LAST_ONLY);
  await createBranch(table, 'old', 'first');
  await deleteTags(table, ['first']);
  assert.ok(existsSync(`${table.path}/p=0/bucket-0/f1`));
  await deleteBranches(table, ['old']);
  assert.ok(!existsSync(`${table.path}/p=0/bucket-0/f1`));
});

test('a branch is withdrawn if its tag is deleted while it is made', async () => {
  const table = await overwritten(2);
  await createTag(table, 'first', await table.snapshots.get(1));
  await expireSnapshots(table, LAST_ONLY);
  const racing = interceptedStore(async (method, _, proceed) => {
    if (method === 'move') await deleteTags(table, ['first']);
    return proceed();
  });
  await assert.rejects(createBranch(await reopenCold(table, racing), 'old', 'first'), { kind: 'conflict' });
  assert.deepEqual(await listBranches(table), []);
});

for (const expired of [false, true]) {
  test(`a rollback to ${expired ? 'an expired' : 'a live'} snapshot can be cut at any write and repeated`, async () => {
    for (let allowed = 0, finished = false; !finished; allowed++) {
      const table = await overwritten(5);
      await createTag(table, 'good', await table.snapshots.get(1));
      await createTag(table, 'bad', await table.snapshots.get(4));
      if (expired) await expireSnapshots(table, { retainMin: 1, retainMax: 3 });
      const { snapshot } = await getTag(table, 'good');
      let writes = 0;
      const failing = interceptedStore((method, _, proceed) => {
        if (['delete', 'replace'].includes(method) && writes++ >= allowed) throw new Error('power cut');
        return proceed();
      });
      finished = await rollbackTo(await reopenCold(table, failing), snapshot).then(
        () => true,
        (error) => assert.equal(error.message, 'power cut'),
      );

      const hint = Number(readFileSync(`${table.path}/snapshot/LATEST`, 'utf8'));
      assert.ok(await table.snapshots.exists(hint), 'the hint names a snapshot');
      assert.deepEqual(
        (await neededFiles(table)).filter((path) => !existsSync(path)),
        [],
      );
      await rollbackTo(table, snapshot);
      assert.deepEqual([await table.snapshots.ids(), await tagNames(table)], [[1], ['good']]);
    }
  });
}

test('a rollback is possible when the later snapshots are damaged', async () => {
  const table = await overwritten(2);
  rmSync(table.paths.manifest((await table.snapshots.get(2)).deltaManifestList));
  const cold = await reopenCold(table);
  await rollbackTo(cold, await cold.snapshots.get(1));
  assert.deepEqual(await liveNames(cold), ['f1']);
});

test('a damaged tag can be deleted', async () => {
  const table = await overwritten(1);
  plant(`${table.path}/tag/tag-torn`, 0);
  await deleteTags(table, ['torn']);
  assert.deepEqual(await tagNames(table), []);
});

test('a tag of a snapshot that expires meanwhile is withdrawn', async () => {
  const table = await overwritten(2);
  const first = await table.snapshots.get(1);
  await expireSnapshots(table, LAST_ONLY);
  await assert.rejects(createTag(table, 'late', first), /expired while it was being tagged/);
  assert.deepEqual(await tagNames(table), []);
});

test('names stay in their folder', async () => {
  const table = await overwritten(1);
  const snapshot = await table.snapshots.get(1);
  await createTag(table, 'fine', snapshot);
  const before = filesBelow(table.path);
  for (const name of ['x/../../schema/schema-0', 'a\\b', 'a\0', '', 'a,b', 'é'.repeat(101)]) {
    await assert.rejects(createTag(table, name, snapshot), { kind: 'invalid' });
    await assert.rejects(renameTag(table, 'fine', name), { kind: 'invalid' });
    await assert.rejects(createBranch(table, name), { kind: 'invalid' });
    await assert.rejects(createBranch(table, 'b', name), { kind: 'invalid' });
    await assert.rejects(deleteBranches(table, [name]), { kind: 'invalid' });
  }
  await assert.rejects(deleteTags(table, ['fine', 'x/../../schema/schema-0']), { kind: 'invalid' });
  assert.deepEqual(filesBelow(table.path), before);
});

test("orphan clean-up takes old strays and crashed writers' leavings, and nothing else", async () => {
  const table = await overwritten(2);
  for (const path of filesBelow(table.path)) age(path, 9);
  const old = [
    'p=0/bucket-0/lost',
    'p=7/bucket-3/lost2',
    'manifest/lost3',
    'index/lost4',
    'snapshot/.snapshot-3.a.tmp',
  ];
  const doomed = old.map((name) => plant(`${table.path}/${name}`, 2));
  plant(`${table.path}/.staging-dead/part`, 2);
  plant(`${table.path}/.staging-busy/part`, 0);
  for (const name of ['dead', 'busy']) age(`${table.path}/.staging-${name}`, 2);
  plant(`${table.path}/p=0/bucket-0/pending`, 0.5);
  plant(`${table.path}/notes/readme`, 9);
  const before = filesBelow(table.path);

  const expected = [...doomed, `${table.path}/.staging-dead`].sort().map((path) => ({ path, size: 5 }));
  const byPath = (orphans) => orphans.toSorted((left, right) => (left.path < right.path ? -1 : 1));
  assert.deepEqual(byPath(await removeOrphans(table, { dryRun: true })), expected);
  assert.deepEqual(filesBelow(table.path), before);
  assert.deepEqual(byPath(await removeOrphans(table)), expected);
  assert.deepEqual(
    filesBelow(table.path),
    before.filter((path) => !expected.some((orphan) => path.startsWith(orphan.path))),
  );
});

test('orphan clean-up starts again when expiry removes a manifest under it', async () => {
  const table = await bareTable({ context: newContext(undefined, impatient) });
  for (const name of ['a', 'b', 'c']) await changeOnDisk(table, [added(table, name)]);
  let expiry: Promise<number> | undefined;
  const racing = interceptedStore(async (method, [path], proceed) => {
    if (method === 'read' && path.includes('/manifest/')) expiry ??= expireSnapshots(table, LAST_ONLY);
    await expiry;
    return proceed();
  });
  assert.deepEqual(await removeOrphans(await reopenCold(table, racing), { olderThan: Date.now() }), []);
  assert.ok((await expiry) > 0);
  assert.deepEqual(storedFiles(table), await neededFiles(table));
});

test('orphan clean-up spares an old file that is committed while it runs', async () => {
  const table = await overwritten(1);
  const slow = plant(`${table.path}/p=0/bucket-0/slow`, 3);
  let raced = false;
  const racing = interceptedStore(async (method, [path], proceed) => {
    if (method === 'read' && path.includes('/manifest/') && !raced) {
      raced = true;
      await changeOnDisk(table, [added(table, 'slow')]);
      age(slow, 3);
    }
    return proceed();
  });
  assert.deepEqual(await removeOrphans(await reopenCold(table, racing)), []);
  assert.ok(raced);
});

test('orphan clean-up deletes nothing while a manifest is missing', async () => {
  const table = await overwritten(1);
  plant(`${table.path}/p=0/bucket-0/lost`, 3);
  rmSync(table.paths.manifest((await table.snapshots.get(1)).deltaManifestList));
  const before = filesBelow(table.path);
  await assert.rejects(removeOrphans(await reopenCold(table), { olderThan: Date.now() }), { kind: 'corrupt' });
  assert.deepEqual(filesBelow(table.path), before);
});

test('a purge leaves one empty snapshot and no data file', async () => {
  const table = await overwritten(3);
  await createTag(table, 'first', await table.snapshots.get(1));
  await createBranch(table, 'side', 'first');
  await overwrite(await onBranch(table, 'side'), 'aside');
  await purgeFiles(table);
  assert.deepEqual(await table.snapshots.ids(), [4]);
  assert.deepEqual(
    storedFiles(table).filter((path) => !basename(path).startsWith('manifest')),
    [],
  );
});
