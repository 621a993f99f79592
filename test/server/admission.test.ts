import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { Admission } from '../../src/server/admission.ts';

test('queries begin a few at a time, and one that fails or goes on for long makes way', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const admission = new Admission(1);
  const begun = [];
  const queries = [0, 1, 2, 3, 4].map(() =>
    admission.run(() => new Promise((resolve, reject) => begun.push({ resolve, reject }))),
  );
  const counts = [0];
  const countBegun = async () => {
    for (let round = 0; round < 5; round++) counts.push(await setImmediate().then(() => begun.length));
    return begun.length;
  };
  assert.equal(await countBegun(), 2);
  begun[0].reject(new Error('first'));
  await assert.rejects(queries[0], /first/);
  assert.equal(await countBegun(), 3);
  t.mock.timers.tick(50);
  assert.equal(await countBegun(), 5);
  assert.ok(counts.every((count, i) => i === 0 || count - counts[i - 1] <= 1));
  begun[1].resolve('late');
  assert.equal(await queries[1], 'late');
});
