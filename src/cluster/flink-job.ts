// One job on the cluster, under an id that is chosen before it is submitted, so that it can always be found again.
import type { Submission } from '../jobs/hand-over.ts';
import { LochanError } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { quoteString } from '../types/scalar-text.ts';
import type { Gateway } from './gateway.ts';

/** Flink's own word, or undefined for a job that the cluster does not know. */
export type FlinkState = string | undefined;

export const isAlive = (state: FlinkState): boolean =>
  state !== undefined && !/^(FINISHED|FAILED|CANCELED)$/.test(state);

/** The job goes on after a lost task manager, and a fault of its own ends it within half a minute. */
const RESTARTS: Options = {
  'restart-strategy.type': 'exponential-delay',
  'restart-strategy.exponential-delay.attempts-before-reset-backoff': '6',
  'restart-strategy.exponential-delay.reset-backoff-threshold': '1 min',
};

export class FlinkJob {
  constructor(
    readonly gateway: Gateway,
    readonly id = gateway.environment.uuid().replaceAll('-', ''),
  ) {}

  /** The submission as this job's. A restart strategy of the script's or the cluster's stays. */
  async own(submission: Submission): Promise<Submission> {
    const given = Object.keys({ ...(await this.gateway.clusterSettings()), ...submission.settings });
    const restarts = given.some((key) => /^restart-strategy(\.type)?$/.test(key)) ? {} : RESTARTS;
    return { ...submission, settings: { ...restarts, ...submission.settings, '$internal.pipeline.job-id': this.id } };
  }

  async state(): Promise<FlinkState> {
    const jobs = await this.ask('SHOW JOBS');
    return jobs.find(({ fields }) => fields[0] === this.id)?.fields[2] as FlinkState;
  }

  /** Resolves once the job has made its last commits and ended. */
  async stop(savepoints: string): Promise<void> {
    await this.ask(`STOP JOB ${quoteString(this.id)} WITH SAVEPOINT`, {
      'execution.checkpointing.savepoint-dir': savepoints,
      'client.timeout': '10 min',
    });
  }

  async cancel(): Promise<void> {
    await this.ask(`STOP JOB ${quoteString(this.id)}`);
  }

  /** Runs a statement that ends by itself, or a query. Whoever leaves early cancels its job. */
  async *run(submission: Submission, signal: AbortSignal): ReturnType<Gateway['stream']> {
    let ended = false;
    try {
      yield* this.gateway.stream(await this.own(submission), signal);
      ended = true;
    } catch (error) {
      throw signal.aborted ? new LochanError('cancelled', 'the statement was cancelled') : error;
    } finally {
      if (!ended)
        await Promise.allSettled([this.state().then((state) => (isAlive(state) ? this.cancel() : undefined))]);
    }
  }

  private ask(statement: string, settings: Options = {}): ReturnType<Gateway['rows']> {
    return this.gateway.rows({ settings, declarations: [], statement });
  }
}
