import type { Environment } from '../types/environment.ts';
import type { Output, Step } from './flow.ts';
import type { JobStatus, SinkProgress } from './status.ts';

const RATE_WINDOW_MILLIS = 5000;

/** Keeps a job's status. */
export class Meter {
  status: JobStatus;
  /** The row count at some recent times, oldest first. */
  private readonly samples: { readonly at: number; readonly rows: number }[];
  /** When each source that is out of reach was lost. */
  private readonly outages = new Set<{ readonly since: number }>();
  private wasBehind = true;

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
    this.wasBehind = behind;
    this.update({
      rows,
      rowsPerSecond: this.rate(rows),
      commits: status.commits + Number(wrote),
      caughtUp: !behind,
      lagMillis: sourceTime === undefined ? status.lagMillis : Math.max(0, this.environment.now() - sourceTime),
      copies: copies ?? status.copies,
      sinks: outputs.length > 0 ? this.written(outputs) : status.sinks,
      ...this.whileCutOff(),
    });
  }

  idled(): void {
    const { rows, lagMillis } = this.status;
    const caughtUp = !this.wasBehind;
    this.update({
      rowsPerSecond: this.rate(rows),
      caughtUp,
      lagMillis: caughtUp ? 0 : lagMillis,
      ...this.whileCutOff(),
    });
  }

  /** For a job that takes its steps elsewhere. */
  observed(rows: number, changes: Partial<JobStatus>): void {
    this.update({ ...changes, rows, rowsPerSecond: Math.max(0, this.rate(rows)), lagMillis: undefined });
  }

  /** See `JobContext.outage`. */
  outage(): () => void {
    const outage = { since: this.environment.now() };
    this.outages.add(outage);
    this.update(this.whileCutOff());
    return () => void this.outages.delete(outage);
  }

  update(changes: Partial<JobStatus>): void {
    this.status = { ...this.status, ...changes };
    this.onStatus?.(this.status);
  }

  /** Nobody knows what a lost source holds, so the lag is the time since it was last heard. */
  private whileCutOff(): Partial<JobStatus> {
    const [oldest] = this.outages;
    return oldest ? { caughtUp: false, lagMillis: this.environment.now() - oldest.since } : {};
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
