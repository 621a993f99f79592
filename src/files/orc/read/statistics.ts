import type { ColumnStats } from '../../../format/stats.ts';
import type { DataType, Field } from '../../../types/data-type.ts';
import type { Datum } from '../../../types/datum.ts';
import { parseDecimal } from '../../../types/decimal.ts';
import { NANOS_PER_MILLI } from '../../../types/temporal.ts';
import type { LocalFile } from '../../file-format.ts';
import { type Statistics, WriterVersion } from '../metadata.ts';
import { sourcesOf } from '../schema.ts';
import { readTail } from './tail.ts';

/** How far statistics can be believed. */
interface Trust {
  readonly writerVersion: number;
  /** The values of TIMESTAMP_LTZ are not the instants that are stored. */
  readonly shiftsInstants: boolean;
}

/** Writers differ by a second in how they round times before 1970. */
const SLACK_MILLIS = 1000n;
const SHIFTED_SLACK_MILLIS = 86_400_000n;

/** Of a top-level column, in `rowCount` rows. */
export function columnStats(
  stored: Statistics | undefined,
  type: DataType,
  rowCount: number,
  trust: Trust,
): ColumnStats | undefined {
  if (stored?.valueCount === undefined || stored.valueCount > rowCount) return undefined;
  const [min = null, max = null] = stored.valueCount > 0 ? boundsOf(stored, type, trust) : [];
  return { min, max, nullCount: rowCount - stored.valueCount };
}

/** Java loses the bounds of a group of rows that starts with NaN, but any NaN shows in the sum. */
export async function boundsFloats(file: LocalFile, field: Field): Promise<boolean> {
  const { footer } = await readTail(file, false);
  const [source] = sourcesOf(footer.types ?? [], [field]);
  const doubles = source && footer.statistics?.[source.column]?.doubles;
  return doubles !== undefined && !Number.isNaN(doubles.sum);
}

function boundsOf(stored: Statistics, type: DataType, { writerVersion, shiftsInstants }: Trust): (Datum | undefined)[] {
  const { integers, dates, strings, decimals, timestamps, booleans } = stored;
  switch (type.kind) {
    case 'BOOLEAN': {
      const trueCount = booleans?.trueCounts?.[0];
      return trueCount === undefined ? [] : [trueCount === stored.valueCount, trueCount > 0];
    }
    case 'TINYINT':
    case 'SMALLINT':
    case 'INT':
    case 'TIME':
    case 'DATE': {
      const { min, max } = integers ?? dates ?? {};
      return [min, max].map((bound) => (bound === undefined ? null : Number(bound)));
    }
    case 'BIGINT':
      return [integers?.min, integers?.max];
    case 'CHAR':
    case 'VARCHAR':
      if (writerVersion < WriterVersion.stringBounds) return [];
      return [strings?.min ?? strings?.lowerBound, strings?.max ?? strings?.upperBound];
    case 'DECIMAL':
      if (writerVersion < WriterVersion.decimalBounds) return [];
      return [decimals?.min, decimals?.max].map((bound) => parseDecimal(bound ?? '', type.precision, type.scale));
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ': {
      const { minMillis, maxMillis } = timestamps ?? {};
      if (writerVersion < WriterVersion.timestampBounds || minMillis === undefined || maxMillis === undefined)
        return [];
      const slack = shiftsInstants ? SHIFTED_SLACK_MILLIS : SLACK_MILLIS;
      return [(minMillis - slack) * NANOS_PER_MILLI, (maxMillis + slack + 1n) * NANOS_PER_MILLI];
    }
    default:
      return [];
  }
}
