import type { LimitFunction } from 'p-limit';

/** A reader that takes longer over a batch is slow, or is itself waiting for a query. */
const PATIENCE_MILLIS = 100;

/** One query's place among those that may use the engine's memory at a time. */
export class Turn {
  private giveBack: (() => void) | undefined;
  private idle: NodeJS.Timeout | undefined;
  private hasStalled = false;

  constructor(
    private readonly queue: LimitFunction,
    private readonly signal: AbortSignal,
  ) {}

  /** Waits for the turn, unless it is held. A cancelled query does not wait. */
  async take(): Promise<void> {
    clearTimeout(this.idle);
    const { queue, signal } = this;
    signal.throwIfAborted();
    this.giveBack ??= await new Promise<() => void>((resolve, reject) => {
      const cancel = (): void => reject(signal.reason);
      signal.addEventListener('abort', cancel);
      void queue(() => {
        signal.removeEventListener('abort', cancel);
        return signal.aborted ? undefined : new Promise<void>((end) => resolve(end));
      });
    });
  }

  /** Keeps the turn between two batches of a result, for as long as its reader keeps up. */
  pause(): void {
    if (this.hasStalled) {
      this.end();
      return;
    }
    this.idle = setTimeout(() => {
      this.hasStalled = true;
      this.end();
    }, PATIENCE_MILLIS);
  }

  end(): void {
    clearTimeout(this.idle);
    this.giveBack?.();
    this.giveBack = undefined;
  }
}
