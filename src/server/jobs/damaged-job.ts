import type { JobSummary } from '../api/types.ts';
import type { JobRecord } from './job-record.ts';

/** A saved job whose file cannot be read. It is shown as failed, and can only be deleted. */
export class DamagedJob {
  readonly text = '';
  readonly isActive = false;

  constructor(
    private readonly name: string,
    readonly record: JobRecord,
    error: unknown,
  ) {
    record.failed(
      error,
      false,
      'Restore the file and restart the server, or delete the job and deploy it again. Its checkpoint stays.',
    );
  }

  get summary(): JobSummary {
    return { name: this.name, kind: 'sql', state: 'failed', ...this.record.figures };
  }

  async halt(): Promise<void> {}
}
