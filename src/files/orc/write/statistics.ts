import { type ColumnStats, cutUpperBound, leadingCodePoints } from '../../../format/stats.ts';
import type { DataType } from '../../../types/data-type.ts';
import { formatDecimal } from '../../../types/decimal.ts';
import { millisOf, nanosOf, type TimeZone, toInstant } from '../../../types/time-zone.ts';
import { type Column, countPresent } from '../../columns/column.ts';
import { mergeStats } from '../../columns/statistics.ts';
import type { Statistics } from '../metadata.ts';

/** Readers expect a longer bound to be cut, and marked as such. */
const BOUND_CODE_POINTS = 256;
/** No zone's offset changes by more. */
const OFFSET_SLACK = nanosOf(86_400_000);

/** What is known of a column in a row group, a stripe or a file. */
export interface Summary {
  readonly stats: ColumnStats;
  readonly valueCount: number;
  /** The bytes of strings, or how many booleans are true. */
  readonly total: number;
}

export const NO_VALUES: Summary = { stats: { min: null, max: null, nullCount: 0 }, valueCount: 0, total: 0 };

export function summaryOf(column: Column, type: DataType, stats: ColumnStats): Summary {
  const { count } = column;
  let total = 0;
  if (column.kind === 'bytes') total = column.offsets[count]! - column.offsets[0]!;
  if (column.kind === 'fixed' && type.kind === 'BOOLEAN') total = countPresent(new Uint8Array(column.words), 0, count);
  return { stats, valueCount: count, total };
}

export const together = (left: Summary, right: Summary): Summary => ({
  stats: mergeStats(left.stats, right.stats),
  valueCount: left.valueCount + right.valueCount,
  total: left.total + right.total,
});

/** Java skips row groups by these, so a bound must be given wherever its type has one. */
export function statisticsOf(summary: Summary, type: DataType, instantZone: TimeZone): Statistics {
  const { stats, valueCount } = summary;
  return {
    valueCount,
    hasNull: stats.nullCount !== 0,
    ...(stats.min !== null && boundsOf(summary, type, instantZone)),
  };
}

function boundsOf({ stats: { min, max }, total }: Summary, type: DataType, instantZone: TimeZone): Statistics {
  switch (type.kind) {
    case 'BOOLEAN':
      return { booleans: { trueCounts: [total] } };
    case 'FLOAT':
    case 'DOUBLE':
      // A sum of NaN tells readers not to rely on the bounds.
      return { doubles: { min: min as number, max: max as number, sum: Number.isNaN(max) ? Number.NaN : undefined } };
    case 'DECIMAL':
      return {
        decimals: { min: formatDecimal(min as bigint, type.scale), max: formatDecimal(max as bigint, type.scale) },
      };
    case 'CHAR':
    case 'VARCHAR': {
      const lowerBound = leadingCodePoints(min as string, BOUND_CODE_POINTS).join('');
      const upperBound = cutUpperBound(max as string, BOUND_CODE_POINTS) ?? (max as string);
      return {
        strings: {
          ...(lowerBound === min ? { min } : { lowerBound }),
          ...(upperBound === max ? { max } : { upperBound }),
          byteCount: BigInt(total),
        },
      };
    }
    case 'BINARY':
    case 'VARBINARY':
      return { binaries: { byteCount: BigInt(total) } };
    case 'TIMESTAMP':
      return timestampBounds(min as bigint, max as bigint);
    case 'TIMESTAMP_LTZ': {
      const slack = instantZone.fixedOffset === undefined ? OFFSET_SLACK : 0n;
      return timestampBounds(
        toInstant(min as bigint, instantZone) - slack,
        toInstant(max as bigint, instantZone) + slack,
      );
    }
    default:
      return {
        [type.kind === 'DATE' ? 'dates' : 'integers']: { min: BigInt(min as number), max: BigInt(max as number) },
      };
  }
}

function timestampBounds(min: bigint, max: bigint): Statistics {
  const [minMillis, maxMillis] = [millisOf(min), millisOf(max)];
  return {
    timestamps: {
      minMillis: BigInt(minMillis),
      maxMillis: BigInt(maxMillis),
      minNanos: Number(min - nanosOf(minMillis)) + 1,
      maxNanos: Number(max - nanosOf(maxMillis)) + 1,
    },
  };
}
