// What /metrics tells Prometheus.
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { JobState } from './api/types.ts';
import type { JobManager, ServerJob } from './jobs/job-manager.ts';

const SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];
const JOB_STATES: readonly JobState[] = [
  'starting',
  'running',
  'retrying',
  'stopping',
  'stopped',
  'finished',
  'failed',
];

/** A value, or none, under the labels besides `name`. Prometheus keeps the label `job` for itself. */
type Reading = readonly [value: number | undefined, labels?: Readonly<Record<string, string>>];

interface JobMetric {
  readonly name: string;
  readonly help: string;
  readonly label?: string;
  read(job: ServerJob): readonly Reading[];
}

const JOB_METRICS: readonly JobMetric[] = [
  {
    name: 'state',
    help: '1 for the state that the job is in.',
    label: 'state',
    read: ({ summary }) => JOB_STATES.map((state) => [Number(state === summary.state), { state }]),
  },
  { name: 'rows_total', help: 'Source rows committed.', read: ({ summary }) => [[summary.rows]] },
  { name: 'commits_total', help: 'Steps that wrote something.', read: ({ summary }) => [[summary.commits]] },
  { name: 'restarts_total', help: 'Starts after a passing fault.', read: ({ summary }) => [[summary.restarts]] },
  {
    name: 'lag_seconds',
    help: 'From the source taking the newest committed change to its commit.',
    read: ({ summary: { lagMillis } }) => [[lagMillis && lagMillis / 1000]],
  },
  {
    name: 'caught_up',
    help: '1 if all that the sources held is committed.',
    read: ({ summary }) => [[Number(summary.caughtUp)]],
  },
  {
    name: 'schema_changes_total',
    help: "Changes to source tables' schemas.",
    label: 'outcome',
    read: ({ record }) => Object.entries(record.schemaChanges).map(([outcome, count]) => [count, { outcome }]),
  },
];

export class Metrics {
  readonly registry = new Registry();
  private readonly requests = this.histogram('http_request', 'Time to answer an HTTP request.', [
    'method',
    'route',
    'status',
  ]);
  private readonly scripts = this.histogram('query', "Time to run a client's SQL and send its result.", [
    'protocol',
    'outcome',
  ]);

  constructor(jobs: JobManager) {
    collectDefaultMetrics({ register: this.registry });
    for (const metric of JOB_METRICS) this.addJobMetric(jobs, metric);
  }

  answered(method: string, route: string, status: number, millis: number): void {
    this.requests.observe({ method, route, status }, millis / 1000);
  }

  queried(protocol: 'http' | 'mysql', outcome: 'ok' | 'error' | 'cancelled', millis: number): void {
    this.scripts.observe({ protocol, outcome }, millis / 1000);
  }

  /** `read` is asked at each scrape. */
  gauge(name: string, help: string, read: () => number): void {
    new Gauge({
      name: `lochan_${name}`,
      help,
      registers: [this.registry],
      collect() {
        this.set(read());
      },
    });
  }

  private histogram(name: string, help: string, labelNames: readonly string[]): Histogram {
    return new Histogram({
      name: `lochan_${name}_duration_seconds`,
      help,
      labelNames,
      buckets: SECONDS,
      registers: [this.registry],
    });
  }

  private addJobMetric(jobs: JobManager, { name, help, label, read }: JobMetric): void {
    const metric: Counter | Gauge = new (name.endsWith('_total') ? Counter : Gauge)({
      name: `lochan_job_${name}`,
      help,
      labelNames: label ? ['name', label] : ['name'],
      registers: [this.registry],
      collect() {
        metric.reset();
        for (const job of jobs.all)
          for (const [value, labels] of read(job))
            if (value !== undefined) metric.inc({ name: job.summary.name, ...labels }, value);
      },
    });
  }
}
