// Which stored partitions make up each partition that a chain table shows.
import type { BucketFiles } from '../log/live-files.ts';
import type { Partition } from '../log/partition.ts';
import { type Chain, type Group, noTime, type Part } from './chain.ts';

/** A partition as it is shown, and its parts: the anchor if there is one, and the deltas after it. */
export interface Link {
  readonly partition: Partition;
  readonly parts: readonly Part[];
}

/** The group's partitions that are wanted: a full one as it is, and any other merged. */
export function linksOf(chain: Chain, group: Group, isWanted: (partition: Partition) => boolean): Link[] {
  const links: Link[] = [];
  let run: Part[] = [];
  for (const [i, part] of group.entries()) {
    const { side, partition } = part;
    if (side === 'snapshot') run = [];
    run.push(part);
    const isShadowed = group[i + 1]?.partition.key === partition.key;
    if (isShadowed || !isWanted(partition)) continue;
    if (side === 'delta') requireOrder(chain, group);
    links.push({ partition, parts: [...run] });
  }
  return links;
}

/** The group's present state. */
export function latestLink(chain: Chain, group: Group): Link {
  requireOrder(chain, group);
  const anchor = group.findLastIndex(({ side }) => side === 'snapshot');
  return { partition: group.at(-1)!.partition, parts: group.slice(Math.max(anchor, 0)) };
}

function requireOrder(chain: Chain, [first]: Group): void {
  const { side, partition, time } = first!;
  if (time === undefined) throw noTime(chain[side], partition, 'so it has no place in the chain; drop it');
}

/** The links' buckets, each marked with where it comes from and which others it merges with. */
export function linkedBuckets(chain: Chain, links: readonly Link[]): BucketFiles[] {
  return links.flatMap(({ partition, parts }) => {
    const counts = new Set(parts.flatMap(({ buckets }) => buckets.map(({ totalBuckets }) => totalBuckets)));
    return parts.flatMap(({ side, buckets }, rank) =>
      buckets.map((bucket) => ({
        ...bucket,
        // After a rescale, a key may lie in any bucket of another part.
        link: { table: chain[side], partition, rank, unit: `${counts.size > 1 ? '' : bucket.bucket}/${partition.key}` },
      })),
    );
  });
}
