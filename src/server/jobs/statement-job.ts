import type { Job } from '../../jobs/status.ts';
import { isActive } from '../../session/jobs.ts';
import type { JobSummary } from '../api/types.ts';
import type { JobRecord } from './job-record.ts';

/** A job that a client's statement has started. It is shown and can be stopped, but nothing starts it again. */
export class StatementJob {
  readonly text = '';

  constructor(
    private readonly job: Job,
    readonly record: JobRecord,
  ) {
    job.done.then(
      () => record.note({ level: 'info', message: job.status.state }),
      (error) => record.failed(error, false),
    );
  }

  get isActive(): boolean {
    return isActive(this.job);
  }

  get summary(): JobSummary {
    const { name, state } = this.job.status;
    return { name, kind: 'statement', state, ...this.record.figures };
  }

  async halt(): Promise<void> {
    // The record has its failure.
    await this.job.stop().catch(() => undefined);
  }
}
