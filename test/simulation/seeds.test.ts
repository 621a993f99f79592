import './engine-calls.ts';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulate } from './scenario.ts';

const SEEDS = 260;
/** Each once found a fault. */
const REGRESSIONS = [355, 461, 620, 1292, 1783];

test(`${SEEDS} seeds keep a serial order, each write once, and progress`, async () => {
  for (const seed of [...Array(SEEDS).keys(), ...REGRESSIONS]) {
    await simulate(seed).catch((error) => assert.fail(`npm run simulate -- ${seed}\n${error.message}`));
  }
});

test('a seed always gives the same run', async () => {
  const digests = async () => {
    const all = [];
    for (let seed = 0; seed < 13; seed++) all.push((await simulate(seed)).digest);
    return all;
  };
  const first = await digests();
  assert.deepEqual(await digests(), first);
  assert.equal(new Set(first).size, first.length);
});

const editing =
  (pattern, from, to) =>
  (disk, method, [path, ...rest]) => {
    const answer = disk[method](path, ...rest);
    return method === 'read' && pattern.test(path) && answer
      ? Buffer.from(answer.toString().replace(from, to))
      : answer;
  };

/** Each takes away one thing on which a protocol rests, and says what the checker must then find. */
const BROKEN = {
  'a store that ignores the condition of a create': [
    (disk, method, args) => {
      if (method === 'createIfAbsent') disk.files.delete(args[0]);
      return disk[method](...args);
    },
    /acknowledged and lost|a read gave/,
  ],
  'a job that cannot tell its own commits': [editing(/snapshot-/, 'lochan.commit', 'other'), /committed twice/],
  'an UPDATE that overlooks newer writes': [editing(/snapshot-/, '"APPEND"', '"COMPACT"'), /a read gave/],
  'a clean-up that overlooks prepared commits': [
    (disk, method, args) => (method === 'list' && args[0].endsWith('/consumer') ? [] : disk[method](...args)),
    /is unfinished|cannot tell whether/,
  ],
};

for (const [flaw, [perform, finding]] of Object.entries(BROKEN)) {
  test(`the checker catches ${flaw}`, async () => {
    const breakDisk = (world) => {
      world.perform = (method, args) => perform(world.disk, method, args);
    };
    for (let seed = 0; seed < SEEDS; seed++) {
      const faults = await simulate(seed, breakDisk).catch((error) => error.actual);
      if (Array.isArray(faults) && faults.some((fault) => finding.test(fault))) return;
    }
    assert.fail('no seed showed it');
  });
}
