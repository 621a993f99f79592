import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';

/** Only a test that has failed waits this long. */
const PATIENCE_MILLIS = 120_000;

/** Waits until `read` gives what is expected, and otherwise fails with what it gave or threw last. */
export async function eventually(read, expected) {
  for (const deadline = performance.now() + PATIENCE_MILLIS; ; await setTimeout(50)) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
  }
}

/** For a condition that is cheap to ask. If it throws, so does this. */
export async function until(condition) {
  for (const deadline = performance.now() + PATIENCE_MILLIS; !(await condition()); await setTimeout(5))
    assert.ok(performance.now() < deadline, `never came true: ${condition}`);
}
