import type { Standing } from '../sql/streams.ts';
import type { Environment } from '../types/environment.ts';
import type { JobStatus } from './status.ts';

const RATE_WINDOW_MILLIS = 5000;

/** Keeps a job's status. */
export class Meter {
  status: JobStatus;
  /** The row count at some recent times, oldest first. */
  private readonly samples: { readonly at: number; readonly rows: number }[];

  constructor(
    name: string,
    private readonly environment: Environment,
    private readonly onStatus: ((status: JobStatus) => void) | undefined,
  ) {
    this.status = {
      name,
      state: 'starting',
      rows: 0,
      rowsPerSecond: 0,
      commits: 0,
      caughtUp: false,
      lagMillis: undefined,
      copies: [],
    };
    this.samples = [{ at: environment.now(), rows: 0 }];
  }

  stepped({ rowCount, behind, sourceTime, copies }: Standing, wrote: boolean): void {
    const { status } = this;
    const rows = status.rows + rowCount;
    this.update({
      rows,
      rowsPerSecond: this.rate(rows),
      commits: status.commits + Number(wrote),
      caughtUp: !behind,
      lagMillis: sourceTime === undefined ? status.lagMillis : Math.max(0, this.environment.now() - sourceTime),
      copies: copies ?? status.copies,
    });
  }

  idled(): void {
    const { rows, caughtUp, lagMillis } = this.status;
    this.update({ rowsPerSecond: this.rate(rows), lagMillis: caughtUp ? 0 : lagMillis });
  }

  update(changes: Partial<JobStatus>): void {
    this.status = { ...this.status, ...changes };
    this.onStatus?.(this.status);
  }

  private rate(rows: number): number {
    const { samples } = this;
    const now = this.environment.now();
    while (samples.length > 1 && now - samples[1]!.at >= RATE_WINDOW_MILLIS) samples.shift();
    samples.push({ at: now, rows });
    return Math.round((1000 * (rows - samples[0]!.rows)) / Math.max(1, now - samples[0]!.at));
  }
}
