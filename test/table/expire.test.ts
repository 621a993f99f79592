import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { encodeSnapshot, encodeTag } from '../../src/format/snapshot.ts';
import { readConsumers, saveConsumer } from '../../src/table/history/consumers.ts';
import { expireSnapshots } from '../../src/table/history/expire.ts';
import { pinSnapshot } from '../../src/table/history/pins.ts';
import { referencedFiles } from '../../src/table/history/references.ts';
import { tagPath } from '../../src/table/log/tags.ts';
import { openTable, schemaLogAt } from '../../src/table/table.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import {
  added,
  addedIndex,
  bareTable,
  change,
  changeOnDisk,
  deleted,
  filesBelow,
  interceptedStore,
  liveNames,
  newContext,
  reopenCold,
} from '../support/metadata.ts';

const LAST_ONLY = { retainMin: 1, retainMax: 1 };

/** Snapshots 1 to `count`, a minute apart, on a clock that the test moves. */
async function history(count, options = {}) {
  const clock = { now: Date.now() };
  const table = await bareTable({
    options,
    context: newContext(undefined, { ...systemEnvironment, now: () => clock.now }),
  });
  for (let i = 1; i <= count; i++, clock.now += 60_000) await change(table, [added(table, `f${i}`)]);
  return { table, clock };
}

const earliestId = async (table) => (await table.snapshots.earliest()).id;

test('age, the two counts and the limit decide what stays', async () => {
  const { table, clock } = await history(20);
  assert.equal(await expireSnapshots(table), 0);
  assert.equal(await expireSnapshots(table.withOptions({ 'snapshot.num-retained.max': '18' })), 2);
  assert.equal(await expireSnapshots(table.withOptions({ 'snapshot.time-retained': '16 min' })), 2);
  clock.now += 3_600_000;
  assert.equal(await expireSnapshots(table.withOptions({ 'changelog.time-retained': '1 d' })), 0);
  assert.equal(await expireSnapshots(table, { maxDeletes: 1 }), 1);
  assert.equal(await expireSnapshots(table), 5);
  assert.equal(await earliestId(table), 11);
  await assert.rejects(expireSnapshots(table, { retainMax: 3 }), /at most 3 snapshots and at least 10/);
});

test('a consumer holds snapshots until it lapses', async () => {
  const { table } = await history(5);
  await saveConsumer(table, 'mailer', 3, { keepsPrevious: true });
  assert.equal(await expireSnapshots(table, LAST_ONLY), 1);
  await saveConsumer(table, 'mailer', 3);
  await expireSnapshots(table, LAST_ONLY);
  assert.equal(await earliestId(table), 3);
  await expireSnapshots(table.withOptions({ 'consumer.expiration-time': '1 min' }), LAST_ONLY);
  assert.deepEqual([await earliestId(table), await readConsumers(table)], [5, []]);
  await assert.rejects(saveConsumer(table, '/../../out', 1), { kind: 'invalid' });
});

test('a reader holds its snapshot, and tells other processes once it runs long', async (t) => {
  const { table, clock } = await history(4);
  const cleanups = [];
  t.mock.timers.enable({ apis: ['setInterval'] });
  pinSnapshot({ defer: (cleanup) => cleanups.push(cleanup) }, table, await table.snapshots.get(2));
  await expireSnapshots(table, LAST_ONLY);
  assert.deepEqual([await earliestId(table), await readConsumers(table)], [2, []]);
  t.mock.timers.tick(10_000);
  while ((await readConsumers(table)).length === 0) await systemEnvironment.sleep(5);
  const [consumer] = await readConsumers(table);
  assert.equal(consumer.nextSnapshot, 2);
  await cleanups[0]();
  assert.deepEqual(await readConsumers(table), []);

  // The same file, left by a process that died.
  await saveConsumer(table, consumer.id, 2);
  assert.equal(await expireSnapshots(table, LAST_ONLY), 0);
  clock.now += 3_600_000;
  assert.equal(await expireSnapshots(table, LAST_ONLY), 2);
});

test('an old snapshot outlasts its replacement until its readers can have announced themselves', async () => {
  const { table, clock } = await history(2, { 'snapshot.num-retained.min': '1' });
  clock.now += 7_200_000;
  await change(table, [added(table, 'after a pause')]);
  assert.equal(await expireSnapshots(table), 1);
  clock.now += 30_000;
  assert.equal(await expireSnapshots(table), 1);
});

test('a tag made while expiry runs keeps its files', async () => {
  const table = await bareTable();
  const snapshot = await changeOnDisk(table, [added(table, 'a')]);
  await change(table, [deleted(added(table, 'a'))]);
  const tagging = interceptedStore(async (method, [path], proceed) => {
    const isLastMoment = method === 'delete' && path === table.snapshots.path(1);
    if (isLastMoment) await table.context.store.replace(tagPath(table, 'late'), encodeTag({ snapshot }));
    return proceed();
  });
  assert.equal(await expireSnapshots(await reopenCold(table, tagging), LAST_ONLY), 1);
  for (const path of await referencedFiles(await reopenCold(table), snapshot)) assert.ok(existsSync(path), path);
});

test('an expiry that Java left half done is finished', async () => {
  const { table } = await history(3);
  rmSync(table.paths.manifest((await table.snapshots.get(1)).deltaManifestList));
  assert.equal(await expireSnapshots(await reopenCold(table), LAST_ONLY), 2);
  assert.deepEqual(await liveNames(await reopenCold(table)), ['f1', 'f2', 'f3']);
});

test('whatever happened, expiry leaves the files that snapshots, tags and branches need', async () => {
  const actions = ['write', 'write', 'compact', 'upgrade', 'index', 'tag', 'branch', 'expire'];
  const step = fc.tuple(fc.constantFrom(...actions), fc.nat(5));
  let removed = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 30 }), async (steps) => {
    const main = await bareTable({ options: { 'manifest.merge-min-count': '3' } });
    const branches = [{ table: main, live: [], index: undefined }];
    const tagged = [];
    for (const [i, [action, pick]] of steps.entries()) {
      const branch = branches[pick % branches.length];
      const { table, live, index } = branch;
      const latest = await table.snapshots.latest();
      const fresh = added(table, `data${i}`, { extraFiles: [`data${i}.index`] });
      if (action === 'write' || !latest) {
        await changeOnDisk(table, [fresh], { changelog: [added(table, `changelog${i}`)] });
        branch.live = [...live, fresh];
      } else if (action === 'compact' || action === 'upgrade') {
        const next = action === 'compact' ? [fresh] : live.map((one) => ({ ...one, file: { ...one.file, level: i } }));
        await changeOnDisk(table, [...live.map(deleted), ...next], { kind: 'COMPACT' });
        branch.live = next;
      } else if (action === 'index') {
        branch.index = addedIndex(table, `index${i}`);
        await changeOnDisk(table, [], { indexes: [...(index ? [deleted(index)] : []), branch.index] });
      } else if (action === 'tag') {
        await table.context.store.replace(tagPath(table, `t${i}`), encodeTag({ snapshot: latest }));
        tagged.push(latest);
      } else if (action === 'branch') {
        const location = { ...table, branch: `b${i}` };
        await schemaLogAt(table.context, location).publish(table.schema);
        const fork = await openTable(table.context, location);
        await table.context.store.replace(fork.snapshots.path(latest.id), encodeSnapshot(latest));
        branches.push({ ...branch, table: fork });
      } else {
        removed += await expireSnapshots(table, { retainMin: 1, retainMax: 1 + (pick % 3) });
      }
    }
    for (const { table } of branches) await expireSnapshots(table, LAST_ONLY);

    const cold = await reopenCold(main);
    const needed = new Set();
    for (const snapshot of [...tagged, ...(await Promise.all(branches.map(({ table }) => table.snapshots.latest())))]) {
      for (const path of await referencedFiles(cold, snapshot)) needed.add(path);
    }
    const stored = filesBelow(main.path).filter(
      (path) => !/^(schema-|snapshot-|tag-|LATEST|EARLIEST)/.test(basename(path)),
    );
    assert.deepEqual(stored, [...needed].sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 12, endOnFailure: true });
  assert.ok(removed > 30);
});
