import type { ArrayBatch } from './arrays.ts';

/** Rows that arrive in bounded memory. Leaving a loop early releases the query. */
export class Rows<T> implements AsyncIterable<T> {
  /** @param batches The same rows, a few thousand at a time: the fastest way through a large result. */
  constructor(readonly batches: () => AsyncIterable<T[]>) {}

  async toArray(): Promise<T[]> {
    const all: T[] = [];
    for await (const batch of this.batches()) for (const row of batch) all.push(row);
    return all;
  }

  // Written out, since a generator costs several promises for each row.
  [Symbol.asyncIterator](): AsyncIterator<T> {
    const batches = this.batches()[Symbol.asyncIterator]();
    let batch: T[] = [];
    let position = 0;
    return {
      async next() {
        while (position >= batch.length) {
          const next = await batches.next();
          if (next.done) return next;
          [batch, position] = [next.value, 0];
        }
        return { done: false, value: batch[position++]! };
      },
      async return() {
        await batches.return?.();
        return { done: true, value: undefined };
      },
    };
  }
}

export class ScannedRows<T> extends Rows<T> {
  /** @param arrays The same rows as typed arrays, and in no particular order, as all of the engine's threads read them. */
  constructor(
    batches: () => AsyncIterable<T[]>,
    readonly arrays: () => AsyncIterable<ArrayBatch>,
  ) {
    super(batches);
  }
}
