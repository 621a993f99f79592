import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';

/** Time and chance are handed in, so that a test can replay a run from a seed. */
export interface Environment {
  /** Milliseconds since 1970. */
  now(): number;
  uuid(): string;
  /** In [0, 1). */
  random(): number;
  sleep(millis: number, signal?: AbortSignal): Promise<void>;
}

/** A longer timer would fire at once. */
const LONGEST_TIMER_MILLIS = 2 ** 31 - 1;

export const systemEnvironment: Environment = {
  now: Date.now,
  uuid: randomUUID,
  random: Math.random,
  async sleep(millis, signal) {
    let left = millis;
    for (; left > LONGEST_TIMER_MILLIS; left -= LONGEST_TIMER_MILLIS)
      await setTimeout(LONGEST_TIMER_MILLIS, undefined, { signal });
    await setTimeout(left, undefined, { signal });
  },
};
