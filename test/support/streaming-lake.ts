import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { openLake, recordedRows } from './lake.ts';

/** Two connections to one warehouse: `lake` in batch mode, and `streaming`, whose jobs commit without delay. */
export async function openStreamingLake(options = {}) {
  const { lake, warehouse } = await openLake(options);
  const streaming = (await openLake({ ...options, warehouse })).lake;
  await streaming.query("SET 'execution.runtime-mode' = 'streaming'; SET 'execution.checkpointing.interval' = '1 ms'");
  const rows = async (sql) => (await recordedRows(lake, sql)).sort();
  return {
    lake,
    streaming,
    warehouse,
    rows,
    /** Runs the statements' jobs until they have caught up. */
    catchUp: (sql, more = {}) => streaming.query(sql, { once: true, ...more }),
    /** Starts a job, and leaves it running. */
    start: (sql, more = {}) => streaming.query(sql, more).then(() => streaming.jobs.at(-1)),
    /** Waits until the running jobs bring the rows about. */
    async eventually(sql, expected) {
      const deadline = Date.now() + 60_000;
      while (Date.now() < deadline && !isDeepStrictEqual(await rows(sql), expected)) {
        await Promise.race([
          setTimeout(20),
          ...streaming.jobs.filter(({ status }) => status.state === 'failed').map(({ done }) => done),
        ]);
      }
      assert.deepEqual(await rows(sql), expected);
    },
  };
}
