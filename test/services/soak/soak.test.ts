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
import { chance } from '../../model/model.ts';
import { scratchFolder } from '../../support/folders.ts';
import { openLake } from '../../support/lake.ts';
import { needsMysql, pipelineFrom, sharedMysql } from '../../support/mysql.ts';
import { needsS3, sharedS3 } from '../../support/s3.ts';
import { judge } from './judge.ts';
import { startWorkload } from './workload.ts';

const { SOAK_SEED = 1, SOAK_SEEDS = 1 } = process.env;
/** The last of the early kills waits for the first copy to end. */
const [EARLY_KILLS, KILLS] = [4, 7];
/** The command as it is shipped, which starts much sooner than from source. */
const build = scratchFolder();

const SOURCE_OPTIONS = { 'scan.incremental.snapshot.chunk.size': 50, 'scan.binlog.newly-added-table.enabled': true };

const pipelineOf = (mysql, warehouse, behavior, reach) => `${pipelineFrom(mysql, warehouse, SOURCE_OPTIONS)}
${Object.entries(reach)
  .map(([key, value]) => `  catalog.properties.${key}: '${value}'`)
  .join('\n')}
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

/** `reach` has the options by which the job gets to a remote warehouse. */
async function prepare(mysql, behavior, place = {}, reach = {}) {
  const { lake, warehouse } = await openLake(place);
  const { store } = lake.session.catalogs.jobHome();
  const yaml = pipelineOf(mysql, warehouse, behavior, reach);
  const file = join(scratchFolder({ 'soak.yaml': yaml }), 'soak.yaml');
  const checkpoint = async () => (await CheckpointLog.open(store, jobFolder(warehouse, 'soak'))).latest;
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

async function soak(t, mysql, seed, jobs) {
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
}

const FAULTS = ['error', 'slow-down', 'reset', 'lost-reply', 'late-error', 'cut-body'];

describe('soak', { skip: needsMysql.skip || needsS3.skip }, () => {
  const [mysql, s3] = [sharedMysql(), sharedS3()];
  before(async () => {
    await bundleAside({ cli: 'src/cli/main.ts' }, build);
  });

  for (let seed = Number(SOAK_SEED); seed < Number(SOAK_SEED) + Number(SOAK_SEEDS); seed++) {
    test(`killed pipelines end up equal to MySQL, one of them on a failing S3, seed ${seed}`, async (t) => {
      const [proxy, random] = [await s3.proxy(), chance(seed)];
      proxy.inject = ({ method }) => (random.oneIn(method === 'PUT' ? 15 : 60) ? random.pick(FAULTS) : undefined);
      const place = { warehouse: s3.freshFolder(), warehouseOptions: s3.options };
      const behaviors = ['lenient', seed % 2 ? 'evolve' : 'try_evolve'];
      if (seed % 4 > 1) behaviors.reverse();
      const jobs = [await prepare(mysql, behaviors[0]), await prepare(mysql, behaviors[1], place, proxy.options)];
      await soak(t, mysql, seed, jobs);
      const faults = proxy.requests.filter(({ fault }) => fault);
      t.diagnostic(`${faults.length} faults in ${proxy.requests.length} requests`);
      assert.ok(faults.some(({ fault, key }) => /lost|late/.test(fault) && /snapshot-|checkpoint-/.test(key)));
    });
  }
});
