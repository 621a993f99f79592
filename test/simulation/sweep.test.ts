// Fails each storage call of an operation in turn, and lets the checker judge what is left.
import './engine-calls.ts';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { KINDS } from './kinds.ts';
import { onTable } from './scenario.ts';

const insertTwice = async (world, actors) => {
  const process = world.spawn('writer');
  for (let i = 0; i < 2; i++) await actors.write(process, actors.newWrite('insert'));
};

/** The job dies with a commit in its checkpoint and not in the table. */
const dieBeforeCommit = async (world, actors) => {
  actors.addJobSteps(1);
  world.faultOf = ({ method, path }) =>
    method === 'createIfAbsent' && path.includes('/snapshot/') ? 'crash' : undefined;
  await actors.job(world.spawn('job'));
  world.faultOf = () => undefined;
  await actors.write(world.spawn('writer'), { verb: 'insert', rows: [0, 1, 2, 3, 4].map((k) => [k, 0, k]) });
};

async function renameBack(world) {
  const { lake } = world.spawn('healer');
  const names = (await lake.query('SHOW TABLES')).flatMap(Object.values);
  assert.match(String(names), /^[tu]$/);
  if (names[0] === 'u') await lake.query('ALTER TABLE u RENAME TO t');
}

const call = (sql) => (actors, process) => actors.sql(process, sql);
const OPERATIONS = {
  'a commit': { kind: 'dynamic buckets', run: (actors, process) => actors.write(process, actors.newWrite('insert')) },
  'an UPDATE': {
    kind: 'append with deletion vectors',
    run: (actors, process) => actors.write(process, { verb: 'update', key: 4, amount: 1 }),
  },
  'a compaction': { kind: 'append', run: call("CALL sys.compact('default.t')") },
  'an expiry': {
    kind: 'fixed buckets',
    run: call("CALL sys.expire_snapshots(`table` => 'default.t', retain_max => 1, retain_min => 1)"),
  },
  'a rename': { kind: 'append', run: call('ALTER TABLE t RENAME TO u'), after: renameBack },
  "a job's recovery": { kind: 'aggregation', before: dieBeforeCommit, run: (actors, process) => actors.job(process) },
};

for (const [name, { kind, before = insertTwice, run, after }] of Object.entries(OPERATIONS)) {
  test(`${name} survives a fault at each of its storage calls`, async () => {
    const calls = [];
    const play = (faultOf) =>
      onTable(0, KINDS[kind], 5, async (world, actors) => {
        await world.run(() => before(world, actors));
        world.faultOf = faultOf;
        await world.run(() => run(actors, world.spawn('subject')));
        world.faultOf = () => undefined;
        if (after) await world.run(() => after(world));
      });
    await play((made) => void calls.push(made));
    assert.ok(calls.some(({ reads }) => !reads));
    for (const [target, { method, path, reads }] of calls.entries()) {
      for (const fault of reads ? ['fail'] : ['fail', 'lose-reply', 'power-cut']) {
        let number = 0;
        await play(() => (number++ === target ? fault : undefined)).catch((error) =>
          assert.fail(`${fault} at call ${target}, ${method} ${JSON.stringify(path)}\n${error.message}`),
        );
        assert.ok(number > target, 'the fault was met');
      }
    }
  });
}
