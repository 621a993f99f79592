import { setImmediate } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';

/** By then a query is at work in the engine, or is waiting for its source or its client. */
const TURN_MILLIS = 50;

/**
 * Lets only a few of the clients' queries begin at a time. Planning them and sending their rows is work for the one
 * thread that also answers every other request and runs the jobs, and a crowd of them would make all of those wait.
 */
export class Admission {
  private readonly turns: LimitFunction;
  /** One begins in each round of the event loop, so that the other requests are heard in between. */
  private readonly rounds = pLimit(1);

  constructor(threads: number) {
    this.turns = pLimit(2 * threads);
  }

  /** The turn ends with the query, or soon, so a long one holds nobody up. */
  run<T>(query: () => Promise<T>): Promise<T> {
    return new Promise((resolve) => {
      void this.turns(async () => {
        await this.rounds(() => setImmediate());
        await new Promise<void>((endTurn) => {
          const timer = setTimeout(endTurn, TURN_MILLIS);
          const running = (async () => query())().finally(() => {
            clearTimeout(timer);
            endTurn();
          });
          resolve(running);
        });
      });
    });
  }
}
