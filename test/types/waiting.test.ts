import assert from 'node:assert/strict';
import { getEventListeners, once } from 'node:events';
import { test } from 'node:test';
import { systemEnvironment } from '../../src/types/environment.ts';
import { withInnerSignal } from '../../src/types/waiting.ts';

test("a sleep of a month outlasts a short one, though Node's timers end at 25 days", async () => {
  const waking = new AbortController();
  const month = systemEnvironment.sleep(30 * 86_400_000, waking.signal);
  await systemEnvironment.sleep(10);
  waking.abort();
  await assert.rejects(month, { name: 'AbortError' });
});

test('an inner signal follows the outer one, ends with its task, and leaves no listener', async () => {
  const outer = new AbortController();
  assert.equal((await withInnerSignal(outer.signal, async (signal) => signal)).aborted, true);
  assert.deepEqual([outer.signal.aborted, getEventListeners(outer.signal, 'abort')], [false, []]);
  const waiting = withInnerSignal(outer.signal, (signal) => once(signal, 'abort'));
  outer.abort();
  await waiting;
  assert.equal(await withInnerSignal(outer.signal, async (signal) => signal.aborted), true);
});
