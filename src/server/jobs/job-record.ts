// What the server has seen of one job: its figures, their recent history, and its events.
import type { FastifyBaseLogger } from 'fastify';
import type { JobOptions, JobStatus } from '../../jobs/status.ts';
import type { Environment } from '../../types/environment.ts';
import type { JobDetails, JobEvent, JobFailure, JobSample, JobSummary } from '../api/types.ts';
import { failureOf } from '../failure.ts';
import { remedyFor } from './remedy.ts';

export const SAMPLE_MILLIS = 2000;
const HISTORY_MILLIS = 3_600_000;
/** Of schema changes, and as many of other events, so that a night of retries does not push the former out. */
const MAX_EVENTS = 200;
const LOG_LEVELS = { info: 'info', warning: 'warn', error: 'error' } as const;

type Figures = Omit<JobSummary, 'name' | 'kind' | 'state' | 'retryAt'>;

export class JobRecord {
  events: readonly JobEvent[] = [];
  lastError: JobFailure | undefined;
  restarts = 0;
  readonly schemaChanges = { applied: 0, ignored: 0 };
  /** A script may start several jobs of the library's. These are the latest run's, by name. */
  private parts = new Map<string, JobStatus>();
  private ofEarlierRuns = { rows: 0, commits: 0 };
  private startedAt: number | undefined;
  private readonly samples: JobSample[] = [];

  constructor(
    private readonly environment: Environment,
    private readonly log: FastifyBaseLogger,
    private readonly onEvent?: () => void,
  ) {}

  beginRun(): void {
    const { rows, commits } = this.figures;
    this.ofEarlierRuns = { rows, commits };
    this.parts = new Map();
    this.startedAt = this.environment.now();
  }

  /** The options for one of the run's jobs, by which it reports here as well. */
  watching(options: JobOptions): JobOptions {
    const { parts } = this;
    return {
      ...options,
      onStatus(status) {
        parts.set(status.name, status);
        options.onStatus?.(status);
      },
      onNotice: (notice) => {
        if (notice.schemaChange) this.schemaChanges[notice.schemaChange]++;
        this.note(notice);
        options.onNotice?.(notice);
      },
    };
  }

  note(event: Omit<JobEvent, 'time'>): void {
    const { level, message, schemaChange } = event;
    this.log[LOG_LEVELS[level]]({ schemaChange }, message);
    let alike = 0;
    this.events = [{ time: this.environment.now(), ...event }, ...this.events].filter(
      (each) => !each.schemaChange !== !schemaChange || ++alike <= MAX_EVENTS,
    );
    this.onEvent?.();
  }

  failed(error: unknown, willRetry: boolean, remedy?: string): void {
    const failure = failureOf(error);
    this.lastError = { ...failure, time: this.environment.now(), remedy: remedy ?? remedyFor(failure, willRetry) };
    this.note({ level: 'error', message: failure.message });
  }

  sample(): void {
    const time = this.environment.now();
    const { rowsPerSecond, lagMillis } = this.figures;
    this.samples.push({ time, rowsPerSecond, lagMillis });
    while (this.samples[0]!.time < time - HISTORY_MILLIS) this.samples.shift();
  }

  get figures(): Figures {
    const parts = [...this.parts.values()];
    const running = parts.filter(({ state }) => state === 'running');
    const lags = running.flatMap(({ lagMillis }) => lagMillis ?? []);
    const total = (of: readonly JobStatus[], figure: 'rows' | 'commits' | 'rowsPerSecond'): number =>
      of.reduce((sum, part) => sum + part[figure], 0);
    return {
      startedAt: this.startedAt,
      rows: this.ofEarlierRuns.rows + total(parts, 'rows'),
      commits: this.ofEarlierRuns.commits + total(parts, 'commits'),
      restarts: this.restarts,
      rowsPerSecond: total(running, 'rowsPerSecond'),
      lagMillis: lags.length > 0 ? Math.max(...lags) : undefined,
      caughtUp: running.length > 0 && running.every(({ caughtUp }) => caughtUp),
      lastError: this.lastError,
    };
  }

  get history(): Pick<JobDetails, 'samples' | 'copies' | 'sinks' | 'events'> {
    const parts = [...this.parts.values()];
    const { samples, events } = this;
    return {
      samples,
      events,
      copies: parts.flatMap(({ copies }) => copies),
      sinks: parts.flatMap(({ sinks }) => sinks),
    };
  }
}
