// Runs processes one storage call at a time, in an order that a seed decides. Time is simulated, and the engine's calls
// are made one by one between the storage calls, so a seed always gives the same run.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { copyFileSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { Engine } from '../../src/engine/engine.ts';
import { duckdb } from '../../src/engine/native.ts';
import { Lake } from '../../src/library/lake.ts';
import { openConnection, Session } from '../../src/session/session.ts';
import { LochanError } from '../../src/types/errors.ts';
import { Disk } from './disk.ts';
import { engineCalls, queuedBindings } from './engine-calls.ts';
import { seeded } from './random.ts';

const READS = ['read', 'status', 'list'];
const WRITES = ['createIfAbsent', 'replace', 'write', 'adopt', 'makeFolder', 'stagingFolder'];
const METHODS = [...READS, ...WRITES, 'move', 'delete', 'deleteTree'];
const MAX_CALLS = 50_000;
const MAX_IDLE_ROUNDS = 20_000;

const engine = new Engine({ threads: 1 });
assert.equal(duckdb, queuedBindings, 'engine-calls.ts is imported first');
// Leases and long reads are renewed by real timers, which no seed governs.
globalThis.setInterval = () => ({ unref: () => undefined });

let worlds = 0;

/** One process: its caches, its connection and its view of the disk. */
class Process {
  dead = false;
  /** The faults that it has met so far. */
  faults = 0;
  stalledUntil = 0;

  constructor(world, name) {
    const random = seeded(`${world.seed}/${name}`);
    // Caches that a real process has to itself go by path, so each sees the disk under a path of its own.
    const mount = `/${worlds}-${name}`;
    const inside = (argument) => {
      if (typeof argument === 'string') return argument.slice(mount.length);
      return argument.map((file) => ({ ...file, path: inside(file.path) }));
    };
    const call = (method, first, second, ...rest) =>
      world.park(this, method, [inside(first), method === 'move' ? inside(second) : second, ...rest]);
    this.name = name;
    this.engine = engine;
    this.warehouse = `${mount}/lake`;
    this.store = Object.fromEntries(METHODS.map((method) => [method, call.bind(null, method)]));
    this.store.watch = () => undefined;
    this.store.localCopy = (path) => ({ path: world.disk.realPath(path) });
    if (world.isRemote) {
      const { status, adopt } = this.store;
      this.store.remote = { status, moves: { kind: 'rename' } };
      this.store.adopt = (files) => {
        for (const { localFile, path } of files) copyFileSync(localFile, world.disk.realPath(path));
        return adopt(files);
      };
    }
    this.environment = {
      now: () => world.now,
      uuid: random.uuid,
      random: random.next,
      sleep: (millis) => world.park(this, 'sleep', [], world.now + Math.ceil(millis)),
    };
    const connection = openConnection({ ...this, home: `${mount}/home`, print: () => undefined });
    this.lake = new Lake(new Session(connection), connection.home, {});
  }
}

export class World {
  now = Date.UTC(2027, 0, 1);
  calls = 0;
  /** Processes treat the disk as remote storage, so they guess and ask for several things at once. */
  isRemote = false;
  /** The process whose call is being made. */
  caller = undefined;
  /** Picks the fault that a call meets, if any: 'fail', 'lose-reply', 'crash', 'crash-after' or 'power-cut'. */
  faultOf = (_call) => undefined;
  /** Stands in for the disk, to break its contract on purpose. */
  perform = (method, args) => this.disk[method](...args);
  private parked = [];
  private processes = [];
  private trace = createHash('sha256');

  constructor(seed) {
    worlds++;
    this.seed = seed;
    this.random = seeded(seed);
    this.disk = new Disk(mkdtempSync(`${tmpdir()}/lochan-simulation-`), () => this.now);
  }

  spawn(role) {
    this.processes.push(new Process(this, `${role}${this.processes.length}`));
    return this.processes.at(-1);
  }

  /** Sums up every call made so far. */
  get digest() {
    return this.trace.copy().digest('hex');
  }

  park(process, method, args, due = 0) {
    if (process.dead) return Promise.reject(killed());
    return new Promise((done, fail) => this.parked.push({ process, method, args, due, done, fail }));
  }

  /** Runs the tasks to their end. Throws if they make no progress. */
  async run(...tasks) {
    let running = true;
    const all = Promise.all(tasks.map((task) => task()));
    const end = () => {
      running = false;
    };
    all.then(end, end);
    let current = null;
    for (let idleRounds = 0; ; ) {
      await quiet();
      if (engineCalls.length > 0) await engineCalls.shift()();
      else if (this.parked.length > 0) {
        const call = this.next(current);
        current = call.process;
        this.make(call);
      } else if (!running) return all;
      else if (idleRounds++ > MAX_IDLE_ROUNDS) throw new Error('no progress: every process waits');
      // A module is being loaded.
      else await setTimeout(1);
    }
  }

  /** The same process usually goes on, or no commit would ever get through. */
  private next(current) {
    const dueAt = ({ due, process }) => Math.max(due, process.stalledUntil);
    this.now = Math.max(this.now + 1, Math.min(...this.parked.map(dueAt)));
    const ready = this.parked.filter((call) => dueAt(call) <= this.now);
    const own = ready.filter(({ process }) => process === current);
    const call = this.random.pick(own.length > 0 && this.random.chance(0.8) ? own : ready);
    this.parked.splice(this.parked.indexOf(call), 1);
    return call;
  }

  private make(call) {
    const { process, method, args, done, fail } = call;
    if (method === 'sleep') return done();
    // Failing every call unwinds processes that would go on for ever.
    if (++this.calls > MAX_CALLS) return fail(new Error('no progress: too many storage calls'));
    const fault = this.faultOf({
      process,
      method,
      path: args[0],
      writes: WRITES.includes(method),
      reads: READS.includes(method),
    });
    const paths = [args[0]].flat().map((file) => file.path ?? file);
    const line = `${process.name} ${method} ${paths.join(' ')} ${fault ?? ''}`;
    this.trace.update(line);
    if (globalThis.process.env.SIMULATION_TRACE) console.log(line);
    this.caller = process;
    if (!fault) return attempt(() => this.perform(method, args), done, fail);

    process.faults++;
    const takesEffect = fault === 'lose-reply' || fault === 'crash-after';
    if (takesEffect && method !== 'stagingFolder') attempt(() => this.perform(method, args), noop, noop);
    else if (Array.isArray(args[0])) this.perform(method, [args[0].filter(() => this.random.chance(0.5))]);
    if (fault === 'power-cut') this.disk.cutPower(this.random);
    const victims = fault === 'power-cut' ? this.processes : fault.startsWith('crash') ? [process] : [];
    for (const victim of victims) this.kill(victim);
    fail(new LochanError('unavailable', `cannot ${method} ${paths[0]}: simulated ${fault}`));
  }

  private kill(process) {
    process.dead = true;
    process.faults++;
    for (const { fail } of this.parked.filter((call) => call.process === process)) fail(killed());
    this.parked = this.parked.filter((call) => call.process !== process);
  }
}

const noop = () => undefined;
const killed = () => new LochanError('unavailable', 'simulated death');

function attempt(action, done, fail) {
  try {
    done(action());
  } catch (error) {
    fail(error);
  }
}

/** Until nothing is under way but parked calls. Each `import()` holds a port open while it asks the loader's thread. */
async function quiet() {
  do await setImmediate();
  while (process.getActiveResourcesInfo().some((kind) => /^(FSReq|CloseReq|Immediate|MessagePort)/.test(kind)));
}
