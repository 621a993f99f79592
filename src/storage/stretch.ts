// A chain of synchronous reads never returns to the event loop, however many `await`s it has.
import { setImmediate } from 'node:timers/promises';

const LONGEST_MILLIS = 10;

let current: { readonly began: number; readonly ended: Promise<void> } | undefined;

/** Once reads have held the thread for long, gives what the next one should wait for, so that other work is heard. */
export function pauseIfDue(): Promise<void> | undefined {
  current ??= {
    began: performance.now(),
    ended: setImmediate().then(() => {
      current = undefined;
    }),
  };
  return performance.now() - current.began > LONGEST_MILLIS ? current.ended : undefined;
}
