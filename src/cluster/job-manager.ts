// What only the job manager's own REST API tells: why a job fails, and how far it has come. It need not be in reach.
import { exchange, jsonOf } from '../storage/remote/http/exchange.ts';
import type { Gateway } from './gateway.ts';

export interface FlinkProgress {
  /** Those that have reached the tables' writers. */
  readonly rows: number;
  readonly checkpoints: number;
  /** No source is held back by the operators behind it. */
  readonly keepsUp: boolean;
}

interface Vertex {
  readonly id: string;
  readonly name: string;
  readonly metrics: Readonly<Record<string, number>>;
}

const TIMEOUTS = { connectMillis: 2000, idleMillis: 10_000 };
const OWN_MACHINE = /^(localhost|0\.0\.0\.0|127\.0\.0\.1)$/;

export class JobManager {
  private heldBackMillis = 0;

  private constructor(
    private readonly origin: URL,
    private readonly jobId: string,
  ) {}

  /** It is looked for where the gateway has it. */
  static async behind(gateway: Gateway, jobId: string): Promise<JobManager> {
    const settings = await gateway.clusterSettings();
    const address = settings['rest.address'] ?? settings['jobmanager.rpc.address'] ?? 'localhost';
    const origin = new URL(`${settings['security.ssl.rest.enabled'] === 'true' ? 'https' : 'http'}://localhost`);
    origin.hostname = OWN_MACHINE.test(address) ? new URL(gateway.url).hostname : address;
    origin.port = settings['rest.port'] ?? '8081';
    return new JobManager(origin, jobId);
  }

  /** The job's page in Flink's web interface. */
  get page(): string {
    return `${this.origin.origin}/#/job/running/${this.jobId}`;
  }

  /** The stack trace of the job's latest failure. */
  async failure(): Promise<string | undefined> {
    const { exceptionHistory } = await this.get<{ exceptionHistory: { entries: { stacktrace: string }[] } }>(
      '/exceptions?maxExceptions=1',
    );
    return exceptionHistory?.entries[0]?.stacktrace;
  }

  async progress(): Promise<FlinkProgress | undefined> {
    const [{ vertices }, { counts }] = await Promise.all([
      this.get<{ vertices: Vertex[] }>(''),
      this.get<{ counts: { completed: number } }>('/checkpoints'),
    ]);
    if (!vertices || !counts) return undefined;
    const total = (metric: string, some: readonly Vertex[]): number =>
      some.reduce((sum, { metrics }) => sum + (metrics[metric] ?? 0), 0);
    const before = this.heldBackMillis;
    this.heldBackMillis = total('accumulated-backpressured-time', vertices);
    const writers = vertices.filter(({ name }) => /Writer|Sink/.test(name) && !/^(Global )?Committer/.test(name));
    return {
      rows: total('read-records', writers),
      checkpoints: counts.completed,
      keepsUp: counts.completed > 0 && this.heldBackMillis <= before,
    };
  }

  private async get<Shape>(path: string): Promise<Partial<Shape>> {
    const request = { origin: this.origin, method: 'GET', target: `/jobs/${this.jobId}${path}` } as const;
    return exchange(request, TIMEOUTS).then(
      ({ body }) => jsonOf<Shape>(body),
      () => ({}),
    );
  }
}
