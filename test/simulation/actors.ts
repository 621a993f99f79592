// What the simulated processes do, each checked as it ends.
import { startJob } from '../../src/jobs/job.ts';
import { removeOrphans } from '../../src/table/history/orphans.ts';
import { openTable } from '../../src/table/table.ts';
import { RowKind } from '../../src/types/datum.ts';
import { scriptedJob } from '../support/scripted-job.ts';
import { sqlOf } from './kinds.ts';

/** What a statement may say without having met a fault: others were in its way, or expired what it had just begun to read. */
const FAIR_FAILURE =
  /was in the way|may or may not be committed|expired|is missing|does not exist|has taken over|already running/;

export const tableOf = (process) => openTable(process, { path: `${process.warehouse}/default.db/t`, name: 't' });

export class Actors {
  /** By process, the write that it is busy with. */
  private writing = new Map();
  private steps = [];
  /** When each statement that is under way began. */
  private running = new Map();
  private warnings = 0;
  private values = 0;
  /** Once the faults are over and a process is alone, every statement must succeed. */
  strict = false;

  constructor(world, checker, random) {
    Object.assign(this, { world, checker, random });
    process.emitWarning = (message) => {
      this.warnings++;
      checker.expect(!this.strict, `a warning without a fault: ${message}`);
    };
    world.disk.onCreate = (path, bytes) =>
      checker.created(
        path,
        bytes,
        ({ commitIdentifier }) => this.writing.get(world.caller) ?? this.steps[Number(commitIdentifier) - 1],
      );
  }

  /** Its values are like no other write's. */
  newWrite(verb = this.random.pick(['insert', ...this.checker.kind.writes])) {
    const { below } = this.random;
    const rows = Array.from({ length: 1 + below(3) }, () => [below(5), below(2), 1000 * ++this.values]);
    return verb === 'update' || verb === 'delete' ? { verb, key: below(5), amount: ++this.values } : { verb, rows };
  }

  async write(process, write = this.newWrite()) {
    const { checker } = this;
    const [began, warnings] = [checker.newest, this.warnings];
    this.writing.set(process, write);
    const error = await this.attempt(process, () => process.lake.query(sqlOf(write)));
    this.writing.delete(process);
    if (process.dead) return;
    if (!error) checker.acknowledged(write, began, this.warnings === warnings);
    else if (!/may or may not be committed/.test(error.message)) checker.refused(write);
  }

  read(process, snapshot = undefined) {
    const { checker } = this;
    const first = snapshot === undefined ? checker.visible : checker.kind.lagging ? 0 : snapshot;
    const hint = snapshot === undefined ? '' : `/*+ OPTIONS('scan.snapshot-id' = '${snapshot}') */`;
    return this.attempt(process, async () => {
      const rows = await process.lake.query(`SELECT k, p, v FROM t ${hint}`);
      checker.read(rows.map(Object.values), first, snapshot);
    });
  }

  sql(process, statement) {
    return this.attempt(process, () => process.lake.query(statement));
  }

  /** As boldly as is safe: it takes all that is older than the statements under way, though not than the jobs. */
  removeOrphans(process) {
    const olderThan = Math.min(this.world.now, ...this.running.values());
    return this.attempt(process, async () => removeOrphans(await tableOf(process), { olderThan }));
  }

  get hasJob() {
    return this.steps.length > 0;
  }

  addJobSteps(count) {
    for (let i = 0; i < count; i++) this.steps.push(this.newWrite('insert'));
  }

  /** Runs the job to its end, taking it over from any copy that has stalled. */
  async job(process) {
    const { checker, steps, world } = this;
    const script = steps.map(({ rows }) => rows.map((row) => [...row, RowKind.insert]));
    world.disk.delete('/lake/.jobs/scripted/lease');
    const run = () => startJob(process, scriptedJob(process, process.warehouse, ['t'], script)).done;
    if ((await this.outcomeOf(process, run)) || process.dead) return;
    for (const step of steps) checker.expect(step.snapshot !== undefined, `the job lost ${JSON.stringify(step)}`);
  }

  private async attempt(process, task) {
    this.running.set(process, this.world.now);
    return this.outcomeOf(process, task).finally(() => this.running.delete(process));
  }

  /** The error, if there is one. */
  private async outcomeOf(process, task) {
    const { faults } = process;
    try {
      await task();
      return undefined;
    } catch (error) {
      const isExpected = error.kind !== undefined && error.kind !== 'internal';
      const isFair = process.faults > faults || process.dead || (!this.strict && FAIR_FAILURE.test(error.message));
      this.checker.expect(isExpected && isFair, `${process.name} failed: ${error.stack}`);
      return error;
    }
  }
}
