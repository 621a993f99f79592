// The job loop. A step reads, prepares its commits, saves them with its position in one checkpoint, and then commits.
// A restart makes the checkpoint's commits, which are idempotent, and reads on from its position.

import type { Work } from '../engine/work.ts';
import type { JobContext } from '../sql/streams.ts';
import { withInnerSignal } from '../types/waiting.ts';
import { type Checkpoint, CheckpointLog } from './checkpoint.ts';
import type { Flow, JobDefinition, JobHost, Step } from './flow.ts';
import type { JobHold } from './hand-over.ts';
import type { Journal } from './journal.ts';
import { Lease } from './lease.ts';
import type { Meter } from './meter.ts';
import { Pace } from './pace.ts';
import { Sinks } from './sinks.ts';

/** How often a job with nothing to read looks up, to refresh its status and settle its sinks. */
const IDLE_MILLIS = 2000;
/** A sink that has had no rows for this long is settled. */
const SETTLE_MILLIS = 5000;
const PAUSE_POLL_MILLIS = 50;

export class Loop {
  readonly sinks: Sinks;
  private readonly pace: Pace;
  private checkpoint: Checkpoint;
  /** By unsettled sink, when it last had rows. */
  private readonly lastUse: Map<string, number>;

  constructor(
    private readonly host: JobHost,
    private readonly definition: JobDefinition,
    private readonly job: JobContext,
    private readonly journal: Journal,
    private readonly meter: Meter,
    private readonly stopping: AbortSignal,
  ) {
    this.sinks = new Sinks(host.engine, definition);
    this.pace = new Pace(host.environment, definition.intervalMillis);
    this.checkpoint = journal.first;
    this.lastUse = new Map(journal.first.unsettled.map((id) => [id, host.environment.now()]));
  }

  /** True if the flow has ended, and false if the job was stopped. */
  async run(): Promise<boolean> {
    const { job, stopping, meter } = this;
    await this.withWork((work) => this.commit(work, true));
    const flow = await this.definition.start(job, this.checkpoint.position);
    meter.update({ state: 'running' });
    let last: Step | undefined;
    while (!stopping.aborted) {
      // The first step is taken even if nothing has come, which tells whether the job has caught up.
      const hasInput = (await this.waitFor(flow)) || !last;
      if (hasInput && !last?.behind && !job.once) await this.pace.wait(stopping);
      if (hasInput) await this.whilePaused();
      if (stopping.aborted) break;
      if (hasInput) last = await this.withWork((work) => this.step(work, flow));
      else meter.idled();
      if (last?.ended) return true;
      await this.settleIdleSinks();
      await this.sinks.maintain(hasInput && last!.behind);
    }
    return false;
  }

  /** Makes the commits that the last run has left, and takes no step. */
  async drained(): Promise<JobHold> {
    const { job, meter } = this;
    await this.withWork((work) => this.commit(work, true));
    await this.finish(false);
    return { job, meter, checkpoint: this.checkpoint, mark: (away) => this.save({ away }) };
  }

  async finish(ended: boolean): Promise<void> {
    await (ended ? this.sinks.finishUpkeep() : this.sinks.cancelUpkeep());
    await this.settle([...this.lastUse.keys()]);
  }

  /** If another copy has taken over, releases what this one holds and no checkpoint needs. */
  async letGo(): Promise<void> {
    const { run, step } = this.checkpoint;
    const { latest } = await CheckpointLog.open(this.host.store, this.definition.folder);
    if (latest?.run === run) return;
    const needed = new Set(latest?.commits.map(({ sink }) => sink));
    await this.sinks.abandon(needed, { job: this.job, run, step });
  }

  private async whilePaused(): Promise<void> {
    const { store, environment } = this.host;
    const pause = new Lease(store, environment, this.definition.folder, 'pause');
    while (!this.stopping.aborted && (await pause.isHeld())) await environment.sleep(PAUSE_POLL_MILLIS);
  }

  /** False if nothing came for a while. */
  private waitFor(flow: Flow): Promise<boolean> {
    return withInnerSignal(this.stopping, async (waiting, abort) => {
      const timer = setTimeout(abort, IDLE_MILLIS);
      await flow.wait(waiting).finally(() => clearTimeout(timer));
      return !waiting.aborted;
    });
  }

  private async step(work: Work, flow: Flow): Promise<Step> {
    const { job, checkpoint, lastUse } = this;
    const began = this.host.environment.now();
    const read = await flow.read(work);
    const { outputs, position } = read;
    const step = checkpoint.step + 1;
    const commits = await this.sinks.prepare(work, outputs, { job, run: checkpoint.run, step });
    for (const { sink } of outputs) lastUse.set(sink, began);
    if (outputs.length > 0 || JSON.stringify(position) !== JSON.stringify(checkpoint.position)) {
      await this.save({ step, position, commits, unsettled: [...lastUse.keys()] });
      await this.commit(work, false);
    }
    if (read.dropsSinks) await this.sinks.finishUpkeep();
    await flow.committed?.();
    if (outputs.length > 0)
      this.pace.stepped(began, outputs.length, this.sinks.isAnyRemote || !!this.host.store.remote);
    this.meter.stepped(read, commits.length > 0);
    return read;
  }

  private commit(work: Work, recovering: boolean): Promise<void> {
    const { commits, run, step } = this.checkpoint;
    return this.sinks.commit(work, commits, { job: this.job, run, step, recovering }, (sink, prepared) =>
      this.save({
        commits: this.checkpoint.commits.map((commit) => (commit.sink === sink ? { sink, prepared } : commit)),
      }),
    );
  }

  private settleIdleSinks(): Promise<void> {
    const idleSince = this.host.environment.now() - SETTLE_MILLIS;
    return this.settle([...this.lastUse].flatMap(([id, used]) => (used <= idleSince ? [id] : [])));
  }

  private async settle(ids: readonly string[]): Promise<void> {
    if (ids.length === 0) return;
    if (this.checkpoint.commits.length > 0) await this.save({ commits: [] });
    await this.sinks.settle(ids, { job: this.job, run: this.checkpoint.run, step: this.checkpoint.step });
    for (const id of ids) this.lastUse.delete(id);
    await this.save({ unsettled: [...this.lastUse.keys()] });
  }

  private save(changes: Partial<Checkpoint>): Promise<void> {
    this.checkpoint = { ...this.checkpoint, ...changes };
    return this.journal.save(this.checkpoint);
  }

  private withWork<T>(task: (work: Work) => Promise<T>): Promise<T> {
    return this.host.engine.withWork(task, { signal: this.job.lifetime.signal });
  }
}
