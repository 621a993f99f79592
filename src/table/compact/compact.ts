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

export function compactTable(
  work: Work,
  table: Table,
  { partitions = ALWAYS, strategy }: CompactRequest = {},
): Promise<void> {
  return compactOnRequest(table, () => compactBuckets(work, table, { partitions, full: strategy !== 'minor' }));
}

/** Compacts, and then does the upkeep that the writers of a `write-only` table leave undone. */
export function compactOnRequest(table: Table, compact: () => Promise<void>): Promise<void> {
  requireSupport(table, 'compact');
  return inTurn(table, async () => {
    await compact();
    await upkeep(table.withOptions({ [compactionOptions.writeOnly.key]: 'false' }));
  });
}
