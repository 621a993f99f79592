// A job that a real cluster has stopped with a savepoint. Bringing it home needs no cluster.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { startFlinkCluster } from '../../scripts/cluster/flink-cluster.ts';
import { recordedRows } from '../support/lake.ts';
import { openLakeIn, storedTests } from '../support/stored.ts';

const JOB = `
  SET 'execution.runtime-mode' = 'streaming';
  SET 'execution.checkpointing.interval' = '500 ms';
  SET 'pipeline.name' = 'copies';
  INSERT INTO copies SELECT id * 2 FROM clicks;
  RESET 'execution.runtime-mode'`;
const copies = (lake) => recordedRows(lake, 'SELECT id FROM copies ORDER BY id');

async function begin(folder) {
  const { lake } = await openLakeIn(folder);
  await lake.query('CREATE TABLE clicks (id INT); CREATE TABLE copies (id INT); INSERT INTO clicks VALUES (1)');
  await lake.query(JOB, { once: true });
  await lake.query('INSERT INTO clicks VALUES (2)');
  const cluster = await startFlinkCluster();
  try {
    await lake.query(JOB, { on: cluster.gateway });
    const job = lake.jobs.at(-1);
    while ((await copies(lake)).length < 2) await Promise.race([setTimeout(1000), job.done]);
    await job.stop();
  } finally {
    await cluster.stop();
  }
}

storedTests('cluster', begin, (folder) => {
  test('the job comes home, and goes on where Flink stopped', async () => {
    const { lake } = await openLakeIn(folder);
    assert.deepEqual(await copies(lake), ['[2]', '[4]']);
    await lake.query('INSERT INTO clicks VALUES (3)');
    await lake.query(JOB, { once: true });
    assert.deepEqual(await copies(lake), ['[2]', '[4]', '[6]']);
  });
});
