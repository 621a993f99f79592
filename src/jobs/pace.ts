import type { Environment } from '../types/environment.ts';
import { sleepUnlessAborted } from '../types/waiting.ts';

const INTERVAL_MILLIS = 500;
/** There each file is a request, which is slow and may be paid for. */
const REMOTE_INTERVAL_MILLIS = 5000;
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
    private readonly intervalMillis: number | undefined,
  ) {}

  /** Resolves early on abort. */
  async wait(signal: AbortSignal): Promise<void> {
    const millis = this.due - this.environment.now();
    if (millis > 0) await sleepUnlessAborted(this.environment, millis, signal);
  }

  stepped(began: number, outputs: number, isRemote: boolean): void {
    const least = isRemote ? REMOTE_INTERVAL_MILLIS : INTERVAL_MILLIS;
    const interval = this.intervalMillis ?? Math.max(least, outputs * MILLIS_PER_COMMIT);
    this.due = Math.min(Math.max(this.due, began - interval / 2), began) + interval;
  }
}
