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

interface Metric {
  readonly id: string;
  readonly sum?: number;
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

/** `end` follows Paimon's committer, and gets no rows. */
const WRITTEN_ROWS = /^(Writer|Sink__|(?!end__).*__Writer).*\.numRecordsIn$/;
const TIMEOUTS = { connectMillis: 2000, idleMillis: 10_000 };
const OWN_MACHINE = /^(localhost|0\.0\.0\.0|127\.0\.0\.1)$/;

export class JobManager {
  private heldBackMillis = 0;
  private counted = 0;
  private rows = 0;
  /** By vertex, the names of the metrics that count rows. */
  private readonly counters = new Map<string, string[]>();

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
    const before = this.heldBackMillis;
    this.heldBackMillis = sum(vertices.map(({ metrics }) => metrics['accumulated-backpressured-time'] ?? 0));
    const counted = sum(await Promise.all(vertices.map((vertex) => this.rowsWritten(vertex))));
    // Flink counts from nought after each restart.
    this.rows += Math.max(0, counted - this.counted);
    this.counted = counted;
    return {
      rows: this.rows,
      checkpoints: counts.completed,
      keepsUp: counts.completed > 0 && this.heldBackMillis <= before,
    };
  }

  private async rowsWritten({ id, name }: Vertex): Promise<number> {
    if (!/Writer|Sink/.test(name)) return 0;
    const metrics = async (query: string): Promise<Metric[]> =>
      [await this.get<Metric[]>(`/vertices/${id}/subtasks/metrics${query}`)].flat() as Metric[];
    // Flink lists a task's metrics only some seconds after its start.
    if (!this.counters.get(id)?.length)
      this.counters.set(
        id,
        (await metrics('')).flatMap((metric) => (WRITTEN_ROWS.test(metric.id) ? metric.id : [])),
      );
    const names = this.counters.get(id)!.map(encodeURIComponent);
    return names.length === 0 ? 0 : sum((await metrics(`?agg=sum&get=${names}`)).map((metric) => metric.sum ?? 0));
  }

  private async get<Shape>(path: string): Promise<Partial<Shape>> {
    const request = { origin: this.origin, method: 'GET', target: `/jobs/${this.jobId}${path}` } as const;
    return exchange(request, TIMEOUTS).then(
      ({ body }) => jsonOf<Shape>(body),
      () => ({}),
    );
  }
}
