// A copy of a job that wakes up after another has taken over shares that one's folders.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { SeenFiles } from '../../src/connectors/filesystem/seen-files.ts';
import { folderSink } from '../../src/connectors/filesystem/stream-sink.ts';
import { openJournal } from '../../src/jobs/journal.ts';
import { overriding } from '../../src/session/access/overriding.ts';
import { StateFiles } from '../../src/sql/incremental/state/files.ts';
import { withLifetime } from '../../src/storage/file-store.ts';
import { LocalStore } from '../../src/storage/local-store.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { scratchFolder } from '../support/folders.ts';

/** Each call of `start` fences off the runs before it. */
function runsIn(folder) {
  let newest = 0;
  return () => {
    const run = ++newest;
    const requireOwnership = async () => assert.equal(run, newest, 'fenced off');
    return { run, job: { id: 'job', folder, durable: true, requireOwnership } };
  };
}

test("it does not spoil its successor's list of read files", async () => {
  const folder = scratchFolder();
  const start = runsIn(folder);
  const open = (position) => SeenFiles.open(start().job, '0', systemEnvironment, position);
  const first = await open(undefined);
  await first.add(['a']);
  const second = await open(first.position);
  await second.add(['b']);
  await first.add(['c']);
  const third = await open(second.position);
  assert.deepEqual(
    ['a', 'b', 'c'].map((path) => third.has(path)),
    [true, true, false],
  );
  assert.equal(readdirSync(folder).length, 1);
});

for (const hasWritten of [false, true]) {
  test(`its ${hasWritten ? 'next' : 'first'} step leaves the files that its successor has prepared`, async () => {
    const root = scratchFolder();
    const start = runsIn(scratchFolder());
    const open = () => {
      const ticket = { ...start(), sink: 'out' };
      const sink = folderSink({
        root,
        store: new LocalStore(),
        async write(_work, rows, staging) {
          mkdirSync(staging, { recursive: true });
          writeFileSync(`${staging}/part`, rows);
          return { files: [{ localFile: `${staging}/part`, path: `${root}/${rows}` }], rowCount: 1 };
        },
        markSuccess: async () => {},
      });
      return { ...sink, prepare: (rows, step) => sink.prepare(null, { rows }, { ...ticket, step }) };
    };
    const first = open();
    if (hasWritten) await first.commit(null, await first.prepare('early', 1));
    const second = open();
    const prepared = await second.prepare('kept', 2);
    const late = first.prepare('late', 2);
    await (hasWritten ? late : assert.rejects(late, /fenced off/));
    await second.commit(null, prepared);
    assert.equal(readFileSync(`${root}/kept`, 'utf8'), 'kept');
  });
}

test('it does not take the state of its successor for leftovers', async () => {
  const folder = scratchFolder({ 'state/new.parquet': '' });
  const start = runsIn(folder);
  const [first, second] = [start(), start()].map(({ job }) => new StateFiles(job, systemEnvironment));
  await assert.rejects(first.recover([]), /fenced off/);
  assert.deepEqual(readdirSync(`${folder}/state`), ['new.parquet']);
  await second.recover([]);
  assert.deepEqual(readdirSync(`${folder}/state`), []);
});

for (const stallsAt of ['list', 'delete'] as const) {
  test(`if it stalls at a ${stallsAt} while it starts afresh, the state of its successor stays`, () =>
    withLifetime(async (lifetime) => {
      const folder = scratchFolder({ 'state/state/old.parquet': '' });
      const store = new LocalStore();
      const request = { store, lifetime, environment: systemEnvironment, signal: lifetime.signal, onFenced() {} };
      const open = (more) =>
        openJournal({ name: 'j', folder, fingerprint: 'f' }, { ...request, fresh: true, leaving: true, ...more });
      let takeOver: Promise<void> | undefined;
      const stalling = async (path) => {
        if (path.startsWith(`${folder}/state`))
          takeOver ??= open({}).then(({ stateFolder }) =>
            store.replace(`${stateFolder}/state/new.parquet`, Buffer.of(1)),
          );
        await takeOver;
        return store[stallsAt](path);
      };
      const stalled = open({ store: overriding(store, { [stallsAt]: stalling }) });
      await (stallsAt === 'list' ? assert.rejects(stalled, /has taken over/) : stalled);
      assert.deepEqual(readdirSync(`${folder}/state/state`), ['new.parquet']);
    }));
}
