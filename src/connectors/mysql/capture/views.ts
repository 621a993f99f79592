// Whether a read view shows some tables just as the binlog has left them.
import { GtidSet } from '../binlog/gtid-set.ts';
import type { MysqlTable } from '../schema/table.ts';
import type { Follower } from './follower.ts';
import { isBefore } from './position.ts';
import type { ViewBounds } from './server.ts';

export type Verdict = 'clear' | 'touched' | 'redefined';

/** Follows the binlog through all that a view may show. */
export async function judge(
  follower: Follower,
  tables: readonly MysqlTable[],
  { atLeast, atMost }: ViewBounds,
  changes: 'given' | 'withheld',
): Promise<Verdict> {
  let verdict: Verdict = 'clear';
  follower.watch = {
    tables: new Set(tables),
    withholds: changes === 'withheld',
    touched(gtid, start) {
      const isShown = atLeast instanceof GtidSet ? gtid && atLeast.has(gtid) : atLeast && isBefore(start, atLeast);
      if (!isShown && verdict === 'clear') verdict = 'touched';
    },
    broken() {
      verdict = 'redefined';
    },
  };
  follower.reroute();
  try {
    await follower.follow(() => verdict === 'redefined' || follower.hasReached(atMost));
  } finally {
    follower.watch = undefined;
    follower.reroute();
  }
  return verdict;
}
