import { invalid, type LochanError, type Position } from '../../types/errors.ts';

interface Limit {
  readonly most: number;
  /** Completes "more than N …". */
  readonly of: string;
  readonly remedy: string;
}

const SPLIT = 'store a part of the result in a table first';

/** What one statement may hold. docs/query/sql.md lists the same. */
export const limits = {
  length: { most: 100_000_000, of: 'characters', remedy: 'split it, or load the rows from a file' },
  nesting: { most: 128, of: 'levels of nesting', remedy: SPLIT },
  operators: { most: 500, of: 'operators applied one upon another', remedy: 'compute a part in a subquery' },
  repeats: { most: 2_000_000, of: 'words repeated by lists after WHEN or IN', remedy: 'nest them less' },
  joins: { most: 64, of: 'tables in one FROM clause', remedy: SPLIT },
  queries: { most: 10_000, of: 'queries, counting each use of a view or WITH query', remedy: SPLIT },
  columns: { most: 20_000, of: 'columns in one query', remedy: 'select fewer' },
  // The engine crashes if one group takes more than 256 kB.
  groupWidth: { most: 15_000, of: 'keys in one grouping, counting each aggregate as four', remedy: SPLIT },
  groupingSets: { most: 1024, of: 'grouping sets', remedy: 'name the sets that you need with GROUPING SETS' },
  windowsPerRow: { most: 1_000_000, of: 'windows for each row', remedy: 'use a longer slide or step' },
  expression: { most: 16_000_000, of: 'characters in one compiled expression', remedy: SPLIT },
} as const satisfies Record<string, Limit>;

export function enforce(limit: Limit, amount: number, position?: Position): void {
  if (amount > limit.most) throw pastLimit(limit, position);
}

export function pastLimit(limit: Limit, position?: Position): LochanError {
  const most = limit.most.toLocaleString('en-US');
  return invalid(`the statement has more than ${most} ${limit.of}, which is the limit; ${limit.remedy}`, { position });
}
