/** From here on, optimizing a query can take longer than running it. */
const WIDE_COLUMNS = 1000;

/** Puts together other columns of the same rows, which like a POSITIONAL JOIN leaves nothing to optimize. */
export const SLICE_JOIN = '/* slices */ JOIN';

/** Marks SQL that relies on the optimizer to leave columns of a file unread, as they may not have been fetched. */
export const NEEDS_OPTIMIZER = '/*optimize*/';

/**
 * Whether a query with so many result columns should skip the engine's optimizer. Several of its passes take time
 * quadratic in the columns, and it can only be turned off as a whole. A query that merely converts, merges or sorts
 * all of its input gains nothing from it; one that joins, ranks or filters files may gain a great deal.
 */
export function isBetterAsWritten(sql: string, width: number): boolean {
  if (width < WIDE_COLUMNS || sql.includes(NEEDS_OPTIMIZER)) return false;
  const has = (...words: string[]): boolean => words.every((word) => sql.includes(word));
  return !(
    /(?<!POSITIONAL |slices \*\/ )JOIN/.test(sql) ||
    has('EXISTS') ||
    has('ORDER BY', 'LIMIT') ||
    has('WHERE', 'read_parquet(')
  );
}
