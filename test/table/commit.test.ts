import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { ALWAYS, holds } from '../../src/expr/predicate.ts';
import { UncertainCommit } from '../../src/table/commit/publish.ts';
import { expireSnapshots } from '../../src/table/history/expire.ts';
import { indexEntries } from '../../src/table/log/manifests.ts';
import { types } from '../../src/types/data-type.ts';
import { LochanError } from '../../src/types/errors.ts';
import {
  added,
  addedIndex,
  bareTable,
  change,
  deleted,
  filesBelow,
  interceptedStore,
  liveNames,
  reopenCold,
  tryChange,
} from '../support/metadata.ts';

const reasonOf = async (table, files, rest) => (await tryChange(table, files, rest)).reason ?? 'committed';

/** A writer whose first `times` attempts to create a snapshot go through `meddle(proceed)`. */
function meddledWriter(table, meddle, times = 1) {
  let calls = 0;
  return reopenCold(
    table,
    interceptedStore((method, _, proceed) =>
      method === 'createIfAbsent' && calls++ < times ? meddle(proceed) : proceed(),
    ),
  );
}

test('a lost race is retried on top of the winner, and leaves no manifest behind', async () => {
  const table = await bareTable();
  const loser = await meddledWriter(table, (proceed) => change(table, [added(table, 'winner')]).then(proceed));
  const snapshot = await change(loser, [added(table, 'loser')]);
  assert.deepEqual([snapshot.id, snapshot.totalRecordCount], [2, 2]);
  assert.deepEqual(await liveNames(table), ['winner', 'loser']);
  assert.equal(filesBelow(`${table.path}/manifest`).length, 6);
});

test('retries end at the limit', async () => {
  const table = await bareTable({ options: { 'commit.max-retries': '2' } });
  let rivals = 0;
  const loser = await meddledWriter(table, (proceed) => change(table, [added(table, `r${rivals++}`)]).then(proceed), 9);
  await assert.rejects(tryChange(loser, [added(table, 'a')]), { kind: 'conflict', message: /3 times/ });
});

test('files must be live to be deleted, new to be added, and apart within a level', async () => {
  const table = await bareTable({ keyed: true });
  const high = (name, keys) => added(table, name, { keys, level: 5, source: 'compaction' });
  await change(table, [high('a', [10, 20])]);
  assert.equal(await reasonOf(table, [deleted(added(table, 'a'))]), 'files');
  assert.equal(await reasonOf(table, [high('a', [10, 20])]), 'files');
  assert.equal(await reasonOf(table, [high('b', [20, 30])]), 'files');
  assert.equal(await reasonOf(table, [high('b', [21, 30])]), 'committed');
  assert.equal(await reasonOf(table, [deleted(high('a', [10, 20])), high('c', [5, 15])]), 'committed');
});

test('new records must be numbered after the live records of their keys', async () => {
  const table = await bareTable({ keyed: true });
  const first = added(table, 'a', { keys: [0, 9], sequence: [0, 5] });
  await change(table, [first]);
  assert.equal(await reasonOf(table, [added(table, 'b', { keys: [9, 12], sequence: [5, 8] })]), 'sequence');
  assert.equal(await reasonOf(table, [added(table, 'b', { keys: [10, 12], sequence: [0, 1] })]), 'committed');
  assert.equal(await reasonOf(table, [added(table, 'c', { keys: [0, 12], sequence: [6, 8] })]), 'committed');
  const upgrade = [deleted(first), { ...first, file: { ...first.file, level: 5 } }];
  assert.equal(await reasonOf(table, upgrade, { kind: 'COMPACT' }), 'committed');
});

test('a partition has one bucket count, which only an overwrite changes', async () => {
  const table = await bareTable({ keyed: true });
  await change(table, [added(table, 'a'), added(table, 'other', { p: 1 })], { indexes: [addedIndex(table, 'i')] });
  const wider = [added(table.withOptions({ bucket: '4' }), 'b', { bucket: 3 })];
  assert.equal(await reasonOf(table, wider), 'buckets');
  const snapshot = await change(table, wider, { kind: 'OVERWRITE', overwrite: holds(0, 0) });
  assert.deepEqual(await liveNames(table), ['b', 'other']);
  assert.deepEqual(await indexEntries(table, snapshot), []);
});

test('an overwrite tells the partition NaN from the others', async () => {
  const table = await bareTable({ partitionType: types.double });
  await change(
    table,
    [1, 2, Number.NaN].map((p) => added(table, `${p}`, { p })),
  );
  await change(table, [], { kind: 'OVERWRITE', overwrite: holds(0, 1) });
  assert.deepEqual(await liveNames(await reopenCold(table)), ['2', 'NaN']);
  await change(table, [], { kind: 'OVERWRITE', overwrite: holds(0, Number.NaN) });
  assert.deepEqual(await liveNames(table), ['2']);
});

test('an index is replaced only by who has seen it', async () => {
  const table = await bareTable({ keyed: true, options: { bucket: '-1' } });
  const [one, two, three] = ['1', '2', '3'].map((name) => addedIndex(table, name));
  await change(table, [], { indexes: [one] });
  assert.equal(await reasonOf(table, [], { indexes: [two] }), 'index');
  assert.equal(await reasonOf(table, [], { indexes: [deleted(one), two] }), 'committed');
  assert.equal(await reasonOf(table, [], { indexes: [deleted(one), three] }), 'index');
  const carried = await indexEntries(table, await change(table, [added(table, 'a')]));
  assert.deepEqual(carried, [two]);
});

test('deletion vectors neither dangle nor get lost', async () => {
  const table = await bareTable();
  const [a, b] = [added(table, 'a'), added(table, 'b')];
  const vector = (name, ...marks) => addedIndex(table, name, { marks });
  await change(table, [a, b], { indexes: [vector('1', 'a')] });
  assert.equal(await reasonOf(table, [deleted(a)]), 'index');
  assert.equal(await reasonOf(table, [], { indexes: [vector('2', 'a')] }), 'index');
  assert.equal(await reasonOf(table, [], { indexes: [vector('2', 'gone')] }), 'index');
  assert.equal(await reasonOf(table, [], { indexes: [vector('2', 'b')] }), 'committed');
  assert.equal(await reasonOf(table, [deleted(a)], { indexes: [deleted(vector('1', 'a'))] }), 'committed');
});

test('a change conflicts with new rows where it read, but not with compaction', async () => {
  const table = await bareTable();
  const base = await change(table, [added(table, 'a')]);
  await change(table, [deleted(added(table, 'a')), added(table, 'compacted')], { kind: 'COMPACT' });
  await change(table, [added(table, 'b', { p: 1 })]);
  assert.equal(await reasonOf(table, [added(table, 'c')], { base, read: holds(0, 1) }), 'read');
  assert.equal(await reasonOf(table, [added(table, 'c', { p: 2 })], { base, read: holds(0, 0) }), 'committed');
  await expireSnapshots(table, { retainMin: 1, retainMax: 1 });
  assert.equal(await reasonOf(table, [], { base, read: holds(0, 9) }), 'read');
});

test('a schema change conflicts only if it moves keys, and a dropped table is not brought back', async () => {
  const table = await bareTable({ keyed: true });
  await table.schemas.publish({ ...table.schema, id: 1, comment: 'harmless' });
  assert.equal((await change(table, [added(table, 'a')])).schemaId, 1);
  await table.schemas.publish({ ...table.schema, id: 2, options: { bucket: '2' } });
  assert.equal(await reasonOf(table, [added(table, 'b', { p: 1 })]), 'schema');
  rmSync(table.path, { recursive: true });
  assert.equal(await reasonOf(table, [added(table, 'b')]), 'schema');
  assert.equal(existsSync(table.path), false);
});

for (const earlier of [0, 1]) {
  for (const retained of [1, 2]) {
    test(`a writer stalled after ${earlier} commits does not settle for an id that expiry freed (${retained} kept)`, async () => {
      const table = await bareTable();
      if (earlier) await change(table, [added(table, 'first')]);
      const stalled = await meddledWriter(table, async (proceed) => {
        for (const name of 'xyz') await change(table, [added(table, name)]);
        await expireSnapshots(table, { retainMin: retained, retainMax: retained });
        return proceed();
      });
      assert.equal((await change(stalled, [added(table, 'late')])).id, earlier + 4);
      assert.deepEqual((await liveNames(table)).slice(earlier), [...'xyz', 'late']);
      assert.equal((await table.snapshots.ids()).length, retained + 1);
    });
  }
}

test('a commit stands, once, when others build on it and expire it before it is confirmed', async () => {
  for (const later of [0, 1, 5]) {
    const table = await bareTable({ options: { 'manifest.merge-min-count': '2' } });
    await change(table, [added(table, 'first')]);
    const slow = await meddledWriter(table, async (proceed) => {
      const creation = await proceed();
      for (let i = 0; i < later; i++) await change(table, [added(table, `later${i}`)]);
      await expireSnapshots(table, { retainMin: 1, retainMax: 1 });
      return creation;
    });
    assert.equal((await change(slow, [added(table, 'ours')])).id, 2);
    assert.equal((await liveNames(table)).length, 2 + later);
  }
});

test('a snapshot that Java replaces is committed again', async () => {
  const table = await bareTable();
  await change(table, [added(table, 'first')]);
  await change(table, [added(table, 'java')]);
  const theirs = readFileSync(table.snapshots.path(2));
  rmSync(table.snapshots.path(2));
  const writer = await meddledWriter(table, async (proceed) => {
    await proceed();
    writeFileSync(table.snapshots.path(2), theirs);
    return 'unknown';
  });
  assert.equal((await change(writer, [added(table, 'ours')])).id, 3);
  assert.deepEqual(await liveNames(table), ['first', 'java', 'ours']);
});

test("a commit in doubt that adds no file does not take a rival's snapshot for its own", async () => {
  const compacted = (table) => [deleted(added(table, 'first')), added(table, 'merged')];
  const inDoubt = async (rivalsFiles) => {
    const table = await bareTable();
    await change(table, [added(table, 'first')]);
    const writer = await meddledWriter(table, async () => {
      await change(table, rivalsFiles(table));
      await change(table, [added(table, 'later')]);
      return 'unknown';
    });
    return writer;
  };
  assert.equal((await change(await inDoubt((table) => [added(table, 'rival')]), [])).id, 4);
  const writer = await inDoubt(compacted);
  await change(writer, [], { kind: 'OVERWRITE', overwrite: ALWAYS });
  assert.deepEqual(await liveNames(writer), []);
});

test('whichever call to the store fails, before or after its effect, the outcome is told truly', async () => {
  const seen = new Set();
  for (const afterEffect of [false, true]) {
    for (let failing = 1, calls = failing; failing <= calls; failing++) {
      const table = await bareTable();
      await change(table, [added(table, 'first')]);
      calls = Number.NEGATIVE_INFINITY;
      const store = interceptedStore(async (_method, _args, proceed) => {
        if (++calls !== failing) return proceed();
        if (afterEffect) await proceed();
        throw new LochanError('unavailable', 'injected');
      });
      const writer = await reopenCold(table, store);
      calls = 0;
      const told = await tryChange(writer, [added(table, 'ours')]).then(
        (outcome) => outcome.kind,
        (error) => (error instanceof UncertainCommit ? 'uncertain' : error.message),
      );
      seen.add(told);
      assert.deepEqual(await liveNames(await reopenCold(table)), told === 'injected' ? ['first'] : ['first', 'ours']);
      calls++;
      if (calls <= failing) break;
    }
  }
  assert.deepEqual([...seen].sort(), ['committed', 'injected', 'uncertain']);
});
