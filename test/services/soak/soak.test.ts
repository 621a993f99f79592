// Pipelines are killed at random while MySQL changes. SOAK_SEEDS=20 runs more histories, and SOAK_SEED picks the first.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { before, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { bundleAside } from '../../../scripts/bundle.ts';
import { CheckpointLog } from '../../../src/jobs/checkpoint.ts';
import { jobFolder } from '../../../src/jobs/folder.ts';
import { LocalStore } from '../../../src/storage/local-store.ts';
import { chance } from '../../model/model.ts';
import { scratchFolder } from '../../support/folders.ts';
import { openLake } from '../../support/lake.ts';
import { needsMysql, pipelineFrom, sharedMysql } from '../../support/mysql.ts';
import { judge } from './judge.ts';
import { startWorkload } from './workload.ts';

const { SOAK_SEED = 1, SOAK_SEEDS = 1 } = process.env;
/** The last of the early kills waits for the first copy to end. */
const [EARLY_KILLS, KILLS] = [4, 7];
/** The command as it is shipped, which starts much sooner than from source. */
const build = scratchFolder();

const SOURCE_OPTIONS = { 'scan.incremental.snapshot.chunk.size': 50, 'scan.binlog.newly-added-table.enabled': true };

const pipelineOf = (mysql, warehouse, behavior) => `${pipelineFrom(mysql, warehouse, SOURCE_OPTIONS)}
  table.properties.bucket: 2
transform:
  - source-table: shop.accounts
    projection: \\*
    table-options: changelog-producer=input
  - source-table: shop.payments
    projection: payer, amount, 1 AS n
    primary-keys: payer
    table-options: merge-engine=aggregation, fields.amount.aggregate-function=sum, fields.n.aggregate-function=sum
  - source-table: shop.shard_\\.*
    filter: units % 5 > 0
    partition-keys: region
route:
  - source-table: shop.shard_\\.*
    sink-table: shop.shards
pipeline:
  name: soak
  schema.change.behavior: ${behavior}
  execution.checkpointing.interval: 50 ms
`;

async function prepare(mysql, behavior) {
  const { lake, warehouse } = await openLake();
  const yaml = pipelineOf(mysql, warehouse, behavior);
  const file = join(scratchFolder({ 'soak.yaml': yaml }), 'soak.yaml');
  const checkpoint = async () => (await CheckpointLog.open(new LocalStore(), jobFolder(warehouse, 'soak'))).latest;
  return { lake, yaml, file, checkpoint, behavior };
}

/** Kills the job again and again: soon after a checkpoint, when its commits are under way, or at any later moment. */
async function torment(t, { file, checkpoint }, workload, random) {
  const isCopying = (saved) => saved?.position?.source.copies.length !== 0;
  let killsInCopy = 0;
  for (let kill = 1; kill <= KILLS && !t.signal.aborted; kill++) {
    const child = spawn(process.execPath, [join(build, 'cli.js'), 'run', file], {
      env: { ...process.env, LOCHAN_HOME: build },
    });
    t.after(() => child.kill('SIGKILL'));
    const [exit, stderr] = [once(child, 'exit'), text(child.stderr)];
    workload.allowSchemaChange();
    const goal = ((await checkpoint())?.step ?? 1) + 1 + random.below(kill === 1 ? 2 : 8);
    const isDue = (saved) => saved?.step >= goal && !(kill === EARLY_KILLS && isCopying(saved));
    while (child.exitCode === null && !child.killed && !isDue(await checkpoint())) await setTimeout(20);
    await setTimeout(random.below(kill === 1 || random.oneIn(2) ? 20 : 300));
    child.kill('SIGKILL');
    assert.equal((await exit)[1], 'SIGKILL', await stderr);
    if (isCopying(await checkpoint())) killsInCopy++;
  }
  assert.ok(killsInCopy > 0, 'no kill fell into the first copy');
}

describe('soak', needsMysql, () => {
  const mysql = sharedMysql();
  before(async () => {
    await bundleAside({ cli: 'src/cli/main.ts' }, build);
  });

  for (let seed = Number(SOAK_SEED); seed < Number(SOAK_SEED) + Number(SOAK_SEEDS); seed++) {
    test(`killed pipelines end up equal to MySQL, seed ${seed}`, async (t) => {
      const jobs = [await prepare(mysql, 'lenient'), await prepare(mysql, seed % 2 ? 'evolve' : 'try_evolve')];
      const workload = await startWorkload(mysql, seed);
      t.after(workload.stop);
      await Promise.all(jobs.map((job, i) => torment(t, job, workload, chance(-2 * seed - i))));
      const items = await workload.stop();
      t.diagnostic(`${items.epoch} schema changes`);
      for (const { lake, yaml, behavior } of jobs) {
        await (await lake.runPipeline(yaml, { once: true })).done;
        await judge(lake, mysql, items, behavior === 'lenient');
        const { tables } = await lake.verifyPipeline(yaml);
        const alarms = tables.filter(({ status }) => status !== 'equal' && status !== 'skipped');
        assert.deepEqual(alarms, [], 'verify disagrees with the judge');
      }
    });
  }
});
