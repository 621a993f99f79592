import { setImmediate } from 'node:timers/promises';
import type { Work } from '../../engine/work.ts';
import type { Pause } from '../../format/vector-index/index-kind.ts';

const TURN = 10;

/** For long computations on the main thread. It costs next to nothing until a turn is used up. */
export function pauseOf(work: Work): Pause {
  let since = performance.now();
  return async () => {
    work.signal.throwIfAborted();
    if (performance.now() - since < TURN) return;
    await setImmediate();
    await work.giveWay();
    since = performance.now();
  };
}
