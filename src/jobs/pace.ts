import type { Environment } from '../types/environment.ts';
import type { JobDefinition } from './flow.ts';

const JOB_INTERVAL_MILLIS = 500;
const QUERY_INTERVAL_MILLIS = 100;
/** Each commit costs files and syncs, so a step of many lengthens the default interval. */
const MILLIS_PER_COMMIT = 10;

/**
 * Keeps steps an interval apart on average. A step that came late lets the next come early, or each job in a chain
 * would add a whole interval to the lag.
 */
export class Pace {
  private due = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly environment: Environment,
    private readonly definition: JobDefinition,
  ) {}

  /** Resolves early on abort. */
  async wait(signal: AbortSignal): Promise<void> {
    const millis = this.due - this.environment.now();
    if (millis > 0) await this.environment.sleep(millis, signal).catch(() => undefined);
  }

  stepped(began: number, outputs: number): void {
    const { intervalMillis, folder } = this.definition;
    const usual = folder === undefined ? QUERY_INTERVAL_MILLIS : JOB_INTERVAL_MILLIS;
    const interval = intervalMillis ?? Math.max(usual, outputs * MILLIS_PER_COMMIT);
    this.due = Math.min(Math.max(this.due, began - interval / 2), began) + interval;
  }
}
