// A walk passes through rows that a filter rejects. Where it rejects most, weighing all the others is cheaper and surer.
import type { Probe } from '../index-kind.ts';
import type { Nearest } from '../nearest.ts';
import type { Measure } from './walk.ts';

/** About how many nodes a walk weighs for each that it keeps. */
const WEIGHED_PER_KEPT = 12;
/** A walk keeps its nodes in a sorted list, which gets slow past this. */
const WIDEST_WALK = 4096;
const BATCH = 256;

export const sharePassing = (filter: Probe['filter'], rowCount: number): number =>
  filter ? Math.min(1, filter.count / rowCount) : 1;

/**
 * The widths to walk at: first that at which about `width` rows should pass, and then more, as the rows near the query
 * may be the rejected ones. They end where a scan is the better way.
 */
export function* widthsToTry(share: number, width: number, size: number): Generator<number> {
  const widest = Math.min(WIDEST_WALK, share < 1 ? (share * size) / WEIGHED_PER_KEPT : size - 1);
  for (let widened = Math.ceil(width / share); widened <= widest; widened *= 2) yield widened;
}

/** Whether a walk found about as many rows that pass as were wanted. */
export const isEnough = (found: number, width: number, nearest: Nearest): boolean =>
  found >= Math.max(0.75 * width, nearest.limit);

/** Weighs every node whose row passes. */
export function scanNodes(
  ids: Int32Array,
  accepts: Uint8Array | undefined,
  measure: Measure,
  offer: (node: number, distance: number) => void,
): void {
  const [nodes, distances] = [new Int32Array(BATCH), new Float32Array(BATCH)];
  for (let next = 0; next < ids.length; ) {
    let count = 0;
    for (; next < ids.length && count < BATCH; next++) if (!accepts || accepts[ids[next]!]) nodes[count++] = next;
    measure(nodes, count, distances);
    for (let i = 0; i < count; i++) offer(nodes[i]!, distances[i]!);
  }
}
