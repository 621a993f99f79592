import type { Work } from '../../engine/work.ts';
import { ALWAYS, type Predicate } from '../../expr/predicate.ts';
import { upkeep } from '../history/upkeep.ts';
import { requireSupport } from '../options/support.ts';
import type { Table } from '../table.ts';
import { inTurn } from '../write/turns.ts';
import { compactBuckets } from './compact-buckets.ts';
import { compactionOptions } from './options.ts';

export interface CompactRequest {
  readonly partitions?: Predicate | undefined;
  /** By default `full`. */
  readonly strategy?: 'full' | 'minor' | undefined;
}

/** Compacts on request, and then does the upkeep that the writers of a `write-only` table leave undone. */
export function compactTable(
  work: Work,
  table: Table,
  { partitions = ALWAYS, strategy }: CompactRequest = {},
): Promise<void> {
  requireSupport(table, 'compact');
  return inTurn(table, async () => {
    await compactBuckets(work, table, { partitions, full: strategy !== 'minor' });
    await upkeep(table.withOptions({ [compactionOptions.writeOnly.key]: 'false' }));
  });
}
