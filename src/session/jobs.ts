// The jobs that a session runs.
import type { JobDefinition, JobHost } from '../jobs/flow.ts';
import type { Job, JobOptions } from '../jobs/status.ts';
import { invalid } from '../types/errors.ts';
import { didYouMean } from '../types/suggest.ts';

export interface StartedJob {
  readonly job: Job;
  readonly fingerprint: string;
  /** Milliseconds since 1970. */
  readonly startedAt: number;
}

export const isActive = ({ status }: Job): boolean => status.state === 'starting' || status.state === 'running';

export class Jobs {
  /** By name, the last run of each job. */
  private readonly runs = new Map<string, StartedJob>();

  constructor(
    private readonly host: JobHost,
    /** The error as the caller may see it. */
    private readonly present: (error: unknown) => unknown,
  ) {}

  get all(): StartedJob[] {
    return [...this.runs.values()];
  }

  get active(): StartedJob[] {
    return this.all.filter(({ job }) => isActive(job));
  }

  /** The job is listed by SHOW JOBS, and stops when the session closes. */
  async start(definition: JobDefinition, options: JobOptions): Promise<Job> {
    const startJob =
      options.on === undefined
        ? (await import('../jobs/job.ts')).startJob
        : (await import('../cluster/job.ts')).startClusterJob;
    const { name, fingerprint } = definition;
    if (this.active.some(({ job }) => job.status.name === name))
      throw invalid(`job '${name}' is already running; stop it with STOP JOB, or SET another 'pipeline.name'`);
    const started = startJob(this.host, definition, options);
    const done = started.done.catch((error) => Promise.reject(this.present(error)));
    // A failure is for whoever awaits it.
    done.catch(() => undefined);
    const job: Job = {
      get status() {
        return started.status;
      },
      done,
      stop: () => started.stop().catch(() => done),
    };
    this.runs.delete(name);
    this.runs.set(name, { job, fingerprint, startedAt: this.host.environment.now() });
    return job;
  }

  async stop(name: string): Promise<void> {
    const job = this.runs.get(name)?.job;
    if (!job) {
      throw invalid(`this session has no job '${name}'${didYouMean(name, this.runs.keys()) || '; see SHOW JOBS'}`);
    }
    await job.stop();
  }

  async stopAll(): Promise<void> {
    await Promise.allSettled(this.active.map(({ job }) => job.stop()));
  }
}
