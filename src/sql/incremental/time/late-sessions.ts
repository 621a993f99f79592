// Which session a row behind the watermark joins depends on the sessions that were open when it came. That is a fold in
// the order of arrival, which the engine cannot do, so it is done here, for the keys that have such rows.
import type { Staged, Work } from '../../../engine/work.ts';
import { types } from '../../../types/data-type.ts';

interface Session {
  readonly start: number;
  readonly end: number;
  readonly members: number[];
}

/**
 * `spans` gives DOUBLEs: a key's number, the span's id, its bounds, and the end up to which sessions had closed before
 * it, sorted by key and arrival. The result has the id of each span that is not late, and its session's bounds.
 */
export async function replaySessions(work: Work, spans: string): Promise<Staged> {
  const found: [ids: number[], starts: number[], ends: number[]] = [[], [], []];
  const settle = ({ start, end, members }: Session): void => {
    for (const id of members) {
      found[0].push(id);
      found[1].push(start);
      found[2].push(end);
    }
  };
  const open: Session[] = [];
  let current: number | undefined;
  for await (const { length, columns } of work.batches({ sql: spans, types: Array(5).fill(types.double) })) {
    const [keys, ids, starts, ends, bounds] = columns as [number[], number[], number[], number[], number[]];
    for (let i = 0; i < length; i++) {
      const closed = keys[i] === current ? bounds[i]! : Number.POSITIVE_INFINITY;
      current = keys[i];
      while (open.length > 0 && open[0]!.end <= closed) settle(open.shift()!);
      join(open, { start: starts[i]!, end: ends[i]!, members: [ids[i]!] }, bounds[i]!);
    }
  }
  open.forEach(settle);
  return work.load([types.double, types.double, types.double], [{ length: found[0].length, columns: found }]);
}

/** `open` is in the order of time, and its sessions do not touch. */
function join(open: Session[], span: Session, closed: number): void {
  let after = open.length;
  while (after > 0 && open[after - 1]!.start > span.end) after--;
  let first = after;
  while (first > 0 && open[first - 1]!.end >= span.start) first--;
  if (first === after && span.end <= closed) return;
  open.splice(first, after - first, open.slice(first, after).reduce(merged, span));
}

function merged(a: Session, b: Session): Session {
  const [large, small] = a.members.length > b.members.length ? [a, b] : [b, a];
  for (const id of small.members) large.members.push(id);
  return { start: Math.min(a.start, b.start), end: Math.max(a.end, b.end), members: large.members };
}
