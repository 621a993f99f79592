import type { ColumnStats } from '../../format/stats.ts';
import { type DataType, isFloating, isNested, isVariant } from '../../types/data-type.ts';
import { compareDatums, type Datum } from '../../types/datum.ts';
import { NANOS_PER_MILLI } from '../../types/temporal.ts';
import { isNanosecond } from './int96.ts';
import type { Layout } from './layout.ts';
import { type LocatedChunk, Physical, type RowGroup } from './metadata.ts';

const UNKNOWN: ColumnStats = { min: null, max: null, nullCount: null };

/** Each field's statistics over row groups as the engine wrote them. */
export function fieldStats(layout: Layout, groups: readonly RowGroup[]): ColumnStats[] {
  const stats = layout.fields.map(() => UNKNOWN);
  layout.leaves.forEach(({ field, type }, leaf) => {
    // A leaf's null count cannot tell a NULL row or list from a NULL inside it.
    if (![isNested, isVariant].some((is) => is(layout.fields[field]!.type)))
      stats[field] = chunkStats(
        groups.map((group) => group.columns[leaf]!.chunk),
        type,
      );
  });
  return stats;
}

export function chunkStats(chunks: readonly LocatedChunk[], type: DataType): ColumnStats {
  let min: Datum = null;
  let max: Datum = null;
  let nullCount = 0;
  let bounded = true;
  for (const { statistics, valueCount, type: physical } of chunks) {
    if (statistics?.nullCount === undefined) return UNKNOWN;
    nullCount += statistics.nullCount;
    if (statistics.nullCount === valueCount) continue;
    if (!statistics.min || !statistics.max || statistics.nanCount) {
      bounded = false;
      continue;
    }
    const [low, high] = [bound(statistics.min, physical, type), bound(statistics.max, physical, type)];
    if (min === null || compareDatums(low, min) < 0) min = low;
    if (max === null || compareDatums(high, max) > 0) max = high;
  }
  if (!bounded) return { ...UNKNOWN, nullCount };
  // The engine takes the two zeros for equal, and Java does not.
  if (isFloating(type)) return { min: min === 0 ? -0 : min, max: max === 0 ? 0 : max, nullCount };
  const exact = chunks.every(({ statistics }) => statistics?.minIsExact && statistics.maxIsExact);
  return { min, max, nullCount, exact };
}

/** A long string's bound is cut at a character, and raised if it is the upper one, so it still holds. */
export function bound(bytes: Buffer, physical: number, type: DataType): Datum {
  switch (type.kind) {
    case 'BOOLEAN':
      return bytes[0] === 1;
    case 'FLOAT':
      return bytes.readFloatLE();
    case 'DOUBLE':
      return bytes.readDoubleLE();
    case 'CHAR':
    case 'VARCHAR':
      return bytes.toString();
    case 'BINARY':
    case 'VARBINARY':
      return Uint8Array.from(bytes);
    case 'BIGINT':
      return bytes.readBigInt64LE();
    case 'DECIMAL':
      if (physical === Physical.fixed) return BigInt.asIntN(bytes.length * 8, BigInt(`0x${bytes.toString('hex')}`));
      return physical === Physical.int64 ? bytes.readBigInt64LE() : BigInt(bytes.readInt32LE());
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
      return bytes.readBigInt64LE() * (isNanosecond(type) ? 1n : type.precision > 3 ? 1000n : NANOS_PER_MILLI);
    default:
      return bytes.readInt32LE();
  }
}
