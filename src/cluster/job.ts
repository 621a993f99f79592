// A job that runs on a cluster, as its owner sees it here. Its Lochan checkpoint says which Flink job it is, so a later
// process finds it running, or resumes it from what it has saved.
import type { Work } from '../engine/work.ts';
import type { Checkpoint } from '../jobs/checkpoint.ts';
import type { JobDefinition, JobHost } from '../jobs/flow.ts';
import {
  type Away,
  awayFolder,
  type ClusterPlan,
  type Departure,
  type Elsewhere,
  type JobHold,
  type Submission,
  stillAway,
} from '../jobs/hand-over.ts';
import { startJob } from '../jobs/job.ts';
import { mismatchesOf } from '../jobs/journal.ts';
import type { Job, JobOptions } from '../jobs/status.ts';
import { invalid, LochanError, messageOf } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { type Explain, planMove, requireClusterJob } from './admission.ts';
import { flinkFailure } from './failure.ts';
import { FlinkJob, type FlinkState, isAlive } from './flink-job.ts';
import { Gateway } from './gateway.ts';
import { JobManager } from './job-manager.ts';
import { stopWhereReady } from './readiness.ts';
import { SavedStates } from './saved-states.ts';

/** `Away.details`. */
type FlinkRun = Readonly<{
  gateway: string;
  jobId: string;
  /** The savepoint or checkpoint that it was started from. */
  restoredFrom?: string | undefined;
  /** It is known to have completed a checkpoint, and so to have committed. */
  checkpointed?: boolean;
  /** It only rebuilds its state, and must then be resumed. */
  rebuilding?: boolean | undefined;
}>;

const WATCH_MILLIS = 1000;
const STOP_ATTEMPTS = 60;
const DEFAULT_INTERVAL_MILLIS = 10_000;

const runOf = (away: Away | undefined): FlinkRun | undefined => away?.details as FlinkRun | undefined;

export function startClusterJob(host: JobHost, definition: JobDefinition, options: JobOptions): Job {
  requireClusterJob(definition, options);
  const gateway = new Gateway(options.on!, host.environment);
  const states = new SavedStates(definition.store ?? host.store, awayFolder(definition.folder));
  // The job may run on here for a while before it moves, and must hear `stop` then too.
  const stopping = new AbortController();
  const signal = AbortSignal.any([stopping.signal, ...(options.signal ? [options.signal] : [])]);
  const own = { ...options, signal };
  const job = startJob(host, definition, own, new OnCluster(host, gateway, states, definition, own));
  return {
    get status() {
      return job.status;
    },
    done: job.done,
    stop() {
      stopping.abort();
      return job.done;
    },
  };
}

class OnCluster implements Elsewhere {
  private hold!: JobHold;
  private away: Away | undefined;
  private current!: FlinkRun;
  /** What Flink's earlier jobs have added to this run's status. */
  private before = { rows: 0, commits: 0 };

  constructor(
    private readonly host: JobHost,
    private readonly gateway: Gateway,
    private readonly states: SavedStates,
    private readonly definition: JobDefinition,
    private readonly options: JobOptions,
  ) {}

  /** Flink plans the job before a local copy is stopped for it. */
  async admit(work: Work, saved: Checkpoint | undefined): Promise<void> {
    await this.gateway.check();
    if (!saved || saved.away) return;
    const { host, definition, options, explain } = this;
    const [mismatch] = options.fresh ? [] : await mismatchesOf(definition, definition.store ?? host.store);
    if (mismatch) throw invalid(`the job cannot move: ${mismatch.problem}; undo that, or use --fresh`);
    await planMove(work, definition, { id: saved.id, position: options.fresh ? undefined : saved.position, explain });
    if (!options.fresh) await stopWhereReady(host, definition, options);
    options.signal?.throwIfAborted();
  }

  private readonly explain: Explain = (submission) =>
    this.gateway.explain({ ...submission, settings: this.settingsOf(submission) });

  async run(hold: JobHold): Promise<'finished' | 'stopped'> {
    this.hold = hold;
    const { away } = hold.checkpoint;
    this.away = away;
    const last = runOf(away);
    if (away && !last) throw stillAway(this.definition.name, this.definition.folder, away);
    if (away?.state === 'finished') return 'finished';
    const state = away?.state === 'running' ? await this.stateOf(last!, away) : undefined;
    const isRunning = isAlive(state);
    // A job that has ended for good while nobody watched must not start again.
    const hasFinished = state === 'FINISHED' && !(await this.states.latest(last!.jobId))?.isSavepoint;
    if (isRunning || hasFinished) this.current = last!;
    else await this.submit(last && (await this.restorePoint(last)));
    const manager = await JobManager.behind(this.gateway, this.current.jobId);
    const how = isRunning ? 'is already running' : this.current.restoredFrom ? 'has resumed' : 'has started';
    if (!hasFinished) hold.job.notice('info', `job '${this.definition.name}' ${how} on the cluster: ${manager.page}`);
    const outcome = await this.watch(manager);
    return outcome === 'rebuilt' ? this.readOn() : outcome;
  }

  private async readOn(): Promise<'finished' | 'stopped'> {
    const { job, meter } = this.hold;
    this.before = meter.status;
    await this.submit(await this.restorePoint(this.current));
    const manager = await JobManager.behind(this.gateway, this.current.jobId);
    job.notice('info', `job '${job.name}' has rebuilt its state, and reads on: ${manager.page}`);
    const outcome = await this.watch(manager);
    return outcome === 'rebuilt' ? this.readOn() : outcome;
  }

  private async stateOf({ gateway, jobId }: FlinkRun, away: Away): Promise<FlinkState> {
    const state = await new FlinkJob(this.gateway, jobId).state();
    if (state !== undefined) return state;
    const former = new FlinkJob(new Gateway(gateway, this.gateway.environment), jobId);
    if (former.gateway.url !== this.gateway.url && isAlive(await former.state()))
      throw stillAway(this.definition.name, this.definition.folder, away);
    return undefined;
  }

  private async restorePoint({ jobId, restoredFrom, checkpointed }: FlinkRun): Promise<string | undefined> {
    const latest = await this.states.latest(jobId);
    if (latest || !checkpointed) return latest?.uri ?? restoredFrom;
    throw invalid(
      `job '${this.definition.name}' has committed on the cluster, but its checkpoints are not in ${this.states.folder}/${jobId}; the warehouse must be one place for this machine and the cluster. Use --fresh to start from the beginning`,
    );
  }

  private plan(departure: Pick<Departure, 'resuming' | 'explain'>): Promise<ClusterPlan> {
    const { job, checkpoint } = this.hold;
    return this.definition.onCluster!(job.lifetime, { id: job.id, position: checkpoint.position, ...departure });
  }

  private async submit(restoredFrom: string | undefined): Promise<void> {
    const plan = await this.plan({ resuming: restoredFrom !== undefined, explain: this.explain });
    const flink = new FlinkJob(this.gateway);
    const restoring = restoredFrom && { 'execution.state-recovery.path': restoredFrom };
    const submission = await flink.own({ ...plan, settings: { ...this.settingsOf(plan), ...restoring } });
    const before = this.away;
    const rebuilding = plan.isRebuilt && true;
    await this.mark('running', { gateway: this.gateway.url, jobId: flink.id, restoredFrom, rebuilding });
    try {
      await plan.prepare?.();
      await this.gateway.rows(submission);
    } catch (error) {
      // If the cluster cannot say that it has not taken the job, it must count as running.
      const [asked] = await Promise.allSettled([flink.state()]);
      if (asked.status === 'fulfilled' && asked.value === undefined) {
        await this.hold.mark(before);
        await plan.abandoned?.();
      }
      throw error;
    }
    await plan.started?.();
  }

  private settingsOf(plan: Submission): Options {
    const { name, intervalMillis = DEFAULT_INTERVAL_MILLIS } = this.definition;
    return {
      ...plan.settings,
      'execution.runtime-mode': 'streaming',
      'pipeline.name': name,
      'table.dml-sync': 'false',
      'execution.checkpointing.interval': `${Math.max(10, Math.round(intervalMillis))} ms`,
      'execution.checkpointing.mode': 'EXACTLY_ONCE',
      'execution.checkpointing.storage': 'filesystem',
      'execution.checkpointing.dir': this.states.uri(),
      'execution.checkpointing.create-subdir': 'true',
      'execution.checkpointing.externalized-checkpoint-retention': 'RETAIN_ON_CANCELLATION',
    };
  }

  private async watch(manager: JobManager): Promise<'finished' | 'stopped' | 'rebuilt'> {
    const flink = new FlinkJob(this.gateway, this.current.jobId);
    const { job, meter } = this.hold;
    const { environment } = this.gateway;
    let reached: (() => void) | undefined;
    let reported: string | undefined;
    let refusals = 0;
    const isRebuilt = this.current.rebuilding
      ? ((await this.plan({ resuming: true })).isRebuilt ?? (async () => true))
      : undefined;
    for (;;) {
      let state: FlinkState;
      try {
        state = await flink.state();
        reached?.();
        reached = undefined;
      } catch (error) {
        if (job.stopping.aborted) throw error;
        if (!reached) job.notice('warning', `job '${job.name}' is out of sight, and goes on: ${messageOf(error)}`);
        reached ??= meter.outage();
      }
      if (!reached && !isAlive(state)) return this.ended(state, manager);
      if (state === 'RUNNING') await this.measure(manager);
      if (state === 'RESTARTING') {
        const trace = await manager.failure();
        const message = trace && flinkFailure(trace, `a task of job '${job.name}'`).message;
        if (message && message !== reported) job.notice('warning', `${message}; the job restarts`);
        reported = message;
      }
      const isDue = job.stopping.aborted || (state === 'RUNNING' && (await isRebuilt?.()));
      if (isDue && (await this.stop(flink, ++refusals))) return job.stopping.aborted ? 'stopped' : 'rebuilt';
      await environment.sleep(WATCH_MILLIS, job.stopping.aborted ? undefined : job.stopping).catch(() => undefined);
    }
  }

  private async measure(manager: JobManager): Promise<void> {
    const { meter } = this.hold;
    const progress = await manager.progress();
    if (progress && progress.checkpoints > 0 && !this.current.checkpointed)
      await this.mark('running', { ...this.current, checkpointed: true });
    const { rows, commits } = this.before;
    meter.observed(progress ? rows + progress.rows : meter.status.rows, {
      state: 'running',
      ...(progress && {
        commits: commits + progress.checkpoints,
        caughtUp: progress.keepsUp && !this.current.rebuilding,
      }),
    });
  }

  /** False if it should be tried again: Flink takes no savepoint while a task is starting. */
  private async stop(flink: FlinkJob, attempt: number): Promise<boolean> {
    // A copy that has been fenced off must leave the job to its successor.
    await this.mark('running');
    try {
      await flink.stop(this.states.uri(flink.id));
    } catch (error) {
      if (attempt < STOP_ATTEMPTS) return false;
      const message = `job '${this.definition.name}' would not stop with a savepoint, and is still on the cluster: ${messageOf(error)}`;
      throw new LochanError('unavailable', message);
    }
    await this.stopped();
    return true;
  }

  private async stopped(): Promise<void> {
    const { jobId } = this.current;
    await (await this.plan({ resuming: true })).stopped?.();
    // They are listed before the mark, which proves that none is a successor's.
    const runs = await this.states.runs();
    await this.mark('stopped', { ...this.current, checkpointed: true });
    // A savepoint needs no file outside its own folder.
    for (const run of runs) if (run !== jobId) await this.states.remove(run);
  }

  private async ended(state: FlinkState, manager: JobManager): Promise<'finished' | 'stopped'> {
    const subject = `job '${this.definition.name}'`;
    if (state === 'FINISHED' && (await this.states.latest(this.current.jobId))?.isSavepoint) {
      await this.stopped();
      return 'stopped';
    }
    await this.mark(state === 'FINISHED' ? 'finished' : 'interrupted');
    if (state === 'FINISHED') return 'finished';
    const trace = state === 'FAILED' && (await manager.failure());
    if (trace) throw flinkFailure(trace, subject);
    const fate =
      { FAILED: `has failed (see ${manager.page})`, CANCELED: 'was cancelled' }[state ?? ''] ?? 'is no longer known';
    throw new LochanError(
      'unavailable',
      `${subject} ${fate} on the cluster; the next run resumes from its last checkpoint`,
    );
  }

  private mark(state: Away['state'], run = this.current): Promise<void> {
    this.current = run;
    this.away = { place: `the cluster at ${run.gateway}`, state, details: run };
    return this.hold.mark(this.away);
  }
}
