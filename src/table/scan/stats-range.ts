import { bitsOf } from '../../expr/numbers.ts';
import type { ColumnRange } from '../../expr/predicate.ts';
import type { ColumnStats } from '../../format/stats.ts';
import { bareTypeName, type DataType, isFloating, isInteger } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';

/** What the statistics of some rows, stored as the type `from`, say of the column now that its type is `to`. */
export function rangeOfStats(
  stats: ColumnStats,
  rowCount: number,
  from: DataType,
  to: DataType,
  boundsFloats = false,
): ColumnRange | undefined {
  if (!keepsValues(from, to)) return undefined;
  // A NaN spoils some of Java's bounds, so those of floats count only if the caller vouches for them.
  const bounded = boundsFloats || !isFloating(to);
  const widen = (bound: Datum): Datum => (bound !== null && to.kind === 'BIGINT' ? BigInt(bound as number) : bound);
  // ORC gives a CHAR without its trailing spaces, which its bounds may have.
  const min = to.kind === 'CHAR' ? ((stats.min as string | null)?.replace(/[^!-\uffff].*/s, '') ?? null) : stats.min;
  return {
    min: bounded ? widen(min) : null,
    max: bounded ? widen(stats.max) : null,
    mayHaveNulls: stats.nullCount !== 0,
    mayHaveValues: stats.nullCount !== rowCount,
  };
}

/** After any other change of type, an old file's statistics say nothing about the values that it now gives. */
export function keepsValues(from: DataType, to: DataType): boolean {
  if (isInteger(from) && isInteger(to)) return bitsOf(from) <= bitsOf(to);
  if (from.kind === 'VARCHAR' && to.kind === 'VARCHAR') return from.length <= to.length;
  return bareTypeName(from) === bareTypeName(to);
}
