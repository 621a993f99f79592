// A deployed job: it is kept running, and started again after a passing fault.

import pLimit from 'p-limit';
import type { JobOptions } from '../../jobs/status.ts';
import { messageOf } from '../../types/errors.ts';
import { sleepUnlessAborted } from '../../types/waiting.ts';
import type { JobState, JobSummary, StartRequest } from '../api/types.ts';
import type { ServerContext } from '../context.ts';
import { failureOf } from '../failure.ts';
import { JobRecord } from './job-record.ts';
import { runJob } from './run-job.ts';
import type { SavedJob, SavedJobs } from './saved-jobs.ts';

const FIRST_PAUSE_MILLIS = 1000;
const LONGEST_PAUSE_MILLIS = 60_000;
/** A run that lasted this long was sound, so the pauses after it start short again. */
const SOUND_RUN_MILLIS = 60_000;
/** A fatal error of the engine fails whatever was using it, so even an internal error may be another job's. */
const INTERNAL_RETRIES = 3;

export class ManagedJob {
  readonly record: JobRecord;
  private state: JobState;
  private retryAt: number | undefined;
  private supervision: { readonly stopping: AbortController; readonly ended: Promise<void> } | undefined;
  /** Its files are written in the order of the changes. */
  private readonly writes = pLimit(1);
  private eventsAreUnsaved = false;

  constructor(
    private readonly context: ServerContext,
    private readonly files: SavedJobs,
    readonly name: string,
    public saved: SavedJob,
  ) {
    this.record = new JobRecord(context.environment, context.log.child({ job: name }), () => this.saveEvents());
    this.state = saved.state === 'finished' ? 'finished' : 'stopped';
  }

  get text(): string {
    return this.saved.text;
  }

  get isActive(): boolean {
    return this.supervision !== undefined;
  }

  get summary(): JobSummary {
    const { name, state, retryAt } = this;
    return { name, kind: this.saved.language, state, retryAt, ...this.record.figures };
  }

  save(changes: Partial<SavedJob>): Promise<void> {
    return this.writes(async () => {
      const changed = { ...this.saved, ...changes };
      await this.files.definitions.replace(this.name, changed);
      this.saved = changed;
    });
  }

  /** `request` is never saved: a restart of the server must not forget a checkpoint a second time. */
  start(request: StartRequest = {}): void {
    const stopping = new AbortController();
    const ended = this.supervise(request, stopping.signal).then((state) => {
      [this.state, this.retryAt, this.supervision] = [state, undefined, undefined];
    });
    this.supervision = { stopping, ended };
  }

  /** Ends the run, after the step under way. The job stays saved as it is. */
  async halt(): Promise<void> {
    this.state = this.supervision ? 'stopping' : this.state === 'failed' ? 'stopped' : this.state;
    this.supervision?.stopping.abort();
    await this.supervision?.ended;
    await this.writes(() => undefined);
  }

  private async supervise({ fresh, reload }: StartRequest, signal: AbortSignal): Promise<JobState> {
    const { context, record, name } = this;
    const { environment } = context;
    // A part owes its new start until it has run, and its reload until it has taken a step, which a checkpoint records.
    const [hasRun, hasStepped] = [new Set<string>(), new Set<string>()];
    const optionsFor = (part: string, options: JobOptions): JobOptions =>
      record.watching({
        ...options,
        fresh: options.fresh || (fresh && !hasRun.has(part)),
        onStatus: (status) => {
          if (status.state === 'running') hasRun.add(part);
          if (status.commits > 0) hasStepped.add(part);
          if (status.state === 'running' && this.state === 'starting') this.state = 'running';
          options.onStatus?.(status);
        },
      });
    record.note({ level: 'info', message: fresh ? 'starting from the beginning' : 'starting' });
    for (let faults = 0; ; faults++) {
      const began = environment.now();
      [this.state, this.retryAt] = ['starting', undefined];
      record.beginRun();
      try {
        const isReloaded = this.saved.checkpoints.every((part) => hasStepped.has(part));
        const state = await runJob(
          context,
          { name, ...this.saved },
          { signal, optionsFor, reload: isReloaded ? undefined : reload },
        );
        if (!signal.aborted || state === 'finished') await this.save({ state });
        record.note({ level: 'info', message: state });
        return state;
      } catch (error) {
        if (environment.now() - began >= SOUND_RUN_MILLIS) faults = 0;
        const willRetry = !signal.aborted && isPassing(error, faults);
        record.failed(error, willRetry);
        if (!willRetry) return signal.aborted ? 'stopped' : 'failed';
      }
      const pause = Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS * 2 ** faults) * (1 - environment.random() / 4);
      [this.state, this.retryAt] = ['retrying', Math.round(environment.now() + pause)];
      await sleepUnlessAborted(environment, pause, signal);
      if (signal.aborted) return 'stopped';
      record.restarts++;
    }
  }

  /** A burst of events is one write. */
  private saveEvents(): void {
    if (this.eventsAreUnsaved) return;
    this.eventsAreUnsaved = true;
    this.writes(() => {
      this.eventsAreUnsaved = false;
      return this.files.events.replace(this.name, { events: this.record.events });
    }).catch((error) => this.context.log.warn({ job: this.name }, `cannot save the job's events: ${messageOf(error)}`));
  }
}

function isPassing(error: unknown, earlierFaults: number): boolean {
  const { kind } = failureOf(error);
  return kind === 'unavailable' || kind === 'conflict' || (kind === 'internal' && earlierFaults < INTERNAL_RETRIES);
}
