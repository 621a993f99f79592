// One seed: a kind of table, a mix of faults, and processes that race until the faults stop.
import { referencedFiles } from '../../src/table/history/references.ts';
import { Actors, tableOf } from './actors.ts';
import { Checker } from './checker.ts';
import { createSql, KINDS } from './kinds.ts';
import { seeded } from './random.ts';
import { World } from './world.ts';

const FAULTS = ['fail', 'lose-reply', 'crash', 'crash-after', 'power-cut', 'stall', 'full-disk'];
/** Writes are a tenth of the calls, and where most goes wrong. */
const FAULT_RATE = { read: 0.002, write: 0.04 };

/** Runs `play(world, actors)` on a new table, then heals all and checks what is left. Throws what the checker finds. */
export async function onTable(seed, kind, retained, play) {
  const world = new World(seed);
  const checker = new Checker(kind);
  const actors = new Actors(world, checker, seeded(`${seed}/actors`));
  try {
    await world.run(() => world.spawn('creator').lake.query(createSql(kind, retained)));
    await play(world, actors);
    world.faultOf = () => undefined;
    actors.strict = true;
    await world.run(() => heal(world, actors, retained));
  } finally {
    world.disk.close();
  }
  checker.verdict();
  return world;
}

async function heal(world, actors, retained) {
  const { checker } = actors;
  const process = world.spawn('healer');
  // Its next write also clears the pin that a fenced copy may have left.
  if (actors.hasJob) actors.addJobSteps(1);
  await actors.job(process);
  await actors.write(process, actors.newWrite('insert'));
  await actors.removeOrphans(process);
  const reader = world.spawn('auditor');
  await actors.read(reader);
  const table = await tableOf(reader);
  const ids = [];
  for (const id of await table.snapshots.ids()) if (!(await table.snapshots.isStray(id))) ids.push(id);
  checker.expect(ids.length <= retained, `expiry has left snapshots ${ids}`);
  for (const id of ids) {
    for (const path of await referencedFiles(table, await table.snapshots.get(id))) {
      checker.expect(world.disk.status(path.slice(path.indexOf('/lake/'))), `snapshot ${id} has lost ${path}`);
    }
  }
  await actors.read(reader, world.random.pick(ids));
}

/** `prepare(world)` may break the disk on purpose. */
export function simulate(seed, prepare = () => undefined) {
  const random = seeded(`${seed}/plan`);
  const kinds = Object.values(KINDS);
  return onTable(seed, kinds[seed % kinds.length], random.pick([1, 2, 50]), async (world, actors) => {
    let columns = 0;
    const chores = [
      (process) => actors.sql(process, "CALL sys.compact('default.t')"),
      (process) =>
        actors.sql(process, "CALL sys.expire_snapshots(`table` => 'default.t', retain_max => 1, retain_min => 1)"),
      (process) => actors.sql(process, `ALTER TABLE t ADD extra${columns++} INT FIRST`),
      (process) => actors.removeOrphans(process),
      (process) => actors.read(process),
    ];
    const write = (process) => actors.write(process);
    const job = (process) => actors.job(process);
    const hasJob = random.chance(0.6);
    if (hasJob) actors.addJobSteps(2);
    const scripts = [
      ['writer', [write, write]],
      ['writer', hasJob ? [write] : [write, write]],
      ['keeper', [0, 1, 2].map(() => random.pick(chores))],
      ...(hasJob ? [['job', [job]]] : []),
      ...(hasJob && random.chance(0.3) ? [['job', [job]]] : []),
    ];
    world.isRemote = seeded(`${seed}/storage`).chance(0.5);
    world.faultOf = faultsOf(world, random);
    prepare(world);
    await world.run(
      ...scripts.map(
        ([role, tasks]) =>
          () =>
            perform(world, role, tasks),
      ),
    );
  });
}

async function perform(world, role, tasks) {
  let process = world.spawn(role);
  for (const task of tasks) {
    await process.environment.sleep(world.random.below(80)).catch(() => undefined);
    if (process.dead) process = world.spawn(role);
    await task(process);
  }
}

/** Each seed has only some of the faults, so that none always gets in the way of another. */
function faultsOf(world, random) {
  const enabled = FAULTS.filter(() => random.chance(0.4));
  let fullUntil = 0;
  return ({ process, writes }) => {
    if (writes && world.now < fullUntil) return 'fail';
    if (enabled.length === 0 || !random.chance(writes ? FAULT_RATE.write : FAULT_RATE.read)) return undefined;
    const fault = random.pick(enabled);
    if (fault === 'stall') process.stalledUntil = world.now + random.pick([100, 1000, 100_000]);
    else if (fault === 'full-disk') fullUntil = world.now + random.below(100);
    else return fault;
    return undefined;
  };
}
