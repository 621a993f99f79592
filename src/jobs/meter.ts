import type { Environment } from '../types/environment.ts';
import type { Output, Step } from './flow.ts';
import type { JobStatus, SinkProgress } from './status.ts';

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
      sinks: [],
    };
    this.samples = [{ at: environment.now(), rows: 0 }];
  }

  stepped({ rowCount, behind, sourceTime, copies, outputs }: Step, wrote: boolean): void {
    const { status } = this;
    const rows = status.rows + rowCount;
    this.update({
      rows,
      rowsPerSecond: this.rate(rows),
      commits: status.commits + Number(wrote),
      caughtUp: !behind,
      lagMillis: sourceTime === undefined ? status.lagMillis : Math.max(0, this.environment.now() - sourceTime),
      copies: copies ?? status.copies,
      sinks: outputs.length > 0 ? this.written(outputs) : status.sinks,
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

  private written(outputs: readonly Output[]): SinkProgress[] {
    const sinks = new Map(this.status.sinks.map((sink) => [sink.table, sink]));
    const lastCommitAt = this.environment.now();
    for (const { sink, table = sink, rowCount = 0 } of outputs) {
      const { rows = 0, commits = 0 } = sinks.get(table) ?? {};
      sinks.set(table, { table, rows: rows + rowCount, commits: commits + 1, lastCommitAt });
    }
    return [...sinks.values()];
  }

  private rate(rows: number): number {
    const { samples } = this;
    const now = this.environment.now();
    while (samples.length > 1 && now - samples[1]!.at >= RATE_WINDOW_MILLIS) samples.shift();
    samples.push({ at: now, rows });
    return Math.round((1000 * (rows - samples[0]!.rows)) / Math.max(1, now - samples[0]!.at));
  }
}
