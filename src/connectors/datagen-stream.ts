// Generated rows at a steady rate. A restart goes on with the next row number, so sequences have no gap and no repeat.

import type { Relation } from '../engine/relation.ts';
import type { JobContext, Reader, RowBatch } from '../sql/streams.ts';
import type { Environment } from '../types/environment.ts';
import type { Json } from '../types/json.ts';
import { sleepUnlessAborted } from '../types/waiting.ts';

const STEP_ROWS = 2 ** 20;

export interface Generator {
  /** Either may be infinite. */
  readonly rowCount: number;
  readonly rowsPerSecond: number;
  rows(from: number, to: number): Relation;
}

export function generatedStream(
  job: JobContext,
  environment: Environment,
  { rowCount, rowsPerSecond, rows }: Generator,
  position: Json | undefined,
): Reader<RowBatch> {
  const first = (position as { nextRow: number } | undefined)?.nextRow ?? 0;
  const began = environment.now();
  // A table without an end holds no rows at launch, so `once` takes one second's.
  const isSample = job.once && !Number.isFinite(rowCount);
  const end = isSample ? first + rowsPerSecond : rowCount;
  const isPaced = !isSample && Number.isFinite(rowsPerSecond);
  const due = (): number =>
    isPaced ? Math.min(end, first + 1 + Math.floor(((environment.now() - began) * rowsPerSecond) / 1000)) : end;
  let next = first;
  return {
    async wait(signal) {
      while (!signal.aborted && next < end && due() <= next) {
        const millis = began + ((next - first) * 1000) / rowsPerSecond - environment.now();
        await sleepUnlessAborted(environment, Math.max(1, Math.ceil(millis)), signal);
      }
    },
    async read() {
      const [from, available] = [next, due()];
      next = Math.max(from, Math.min(available, from + STEP_ROWS));
      return {
        rows: next > from ? rows(from, next) : undefined,
        position: { nextRow: next },
        rowCount: next - from,
        behind: next < available,
        ended: next >= end,
        sourceTime: environment.now(),
      };
    },
  };
}
