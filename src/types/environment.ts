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

export const systemEnvironment: Environment = {
  now: Date.now,
  uuid: randomUUID,
  random: Math.random,
  sleep: (millis, signal) => setTimeout(millis, undefined, { signal }),
};
