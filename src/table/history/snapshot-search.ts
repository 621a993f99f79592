import type { Snapshot } from '../../format/snapshot.ts';
import type { Table } from '../table.ts';

const NO_WATERMARK = -(2n ** 63n);

export function watermarkOf({ watermark }: Snapshot): bigint | undefined {
  return watermark === NO_WATERMARK ? undefined : watermark;
}

export function hasReached(snapshot: Snapshot, watermark: bigint): boolean {
  return (watermarkOf(snapshot) ?? NO_WATERMARK - 1n) >= watermark;
}

/**
 * Bisects the history by a test that stays true once it is true, such as one of the commit time or the watermark.
 * Gives the last snapshot that fails the test and the first that passes it.
 */
export async function snapshotsAround(
  table: Table,
  passes: (snapshot: Snapshot) => boolean,
): Promise<{ before: Snapshot | undefined; from: Snapshot | undefined }> {
  let low = (await table.snapshots.earliest())?.id ?? 1;
  let high = (await table.snapshots.latest())?.id ?? 0;
  let before: Snapshot | undefined;
  let from: Snapshot | undefined;
  while (low <= high) {
    const middle = Math.floor((low + high) / 2);
    // One that is missing has just expired, like all before it.
    const snapshot = await table.snapshots.find(middle);
    if (snapshot && passes(snapshot)) [from, high] = [snapshot, middle - 1];
    else [before, low] = [snapshot, middle + 1];
  }
  return { before, from };
}
