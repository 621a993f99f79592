// A curve is only as good as its coordinates. Raw values would let the column with the widest range decide alone, so
// each value is replaced by its rank in a sample, which spreads any distribution evenly.
import { holdsNanos } from '../../engine/sql-text.ts';
import type { Vector } from '../../engine/vector.ts';
import { type DataType, isBinary, isText, isTimestamp, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';

/** Values that agree in this many characters or bytes get one rank. */
const COMPARED_LENGTH = 256;

export interface Measure {
  readonly sql: string;
  /** DOUBLE or BYTES. */
  readonly type: DataType;
}

/** A number or bytes that order as the value does. NULL stays NULL. */
export function measureOf(value: string, type: DataType): Measure {
  if (isText(type)) return { sql: `encode(left(${value}, ${COMPARED_LENGTH}))`, type: types.bytes };
  if (isBinary(type)) return { sql: `${value}[:${COMPARED_LENGTH}]`, type: types.bytes };
  const number = (sql: string): Measure => ({ sql: `(${sql})::DOUBLE`, type: types.double });
  if (type.kind === 'DATE') return number(`${value} - DATE '1970-01-01'`);
  if (isTimestamp(type) && holdsNanos(type)) return number(`epoch_ns(${value})`);
  return number(isTimestamp(type) || type.kind === 'TIME' ? `epoch_us(${value})` : value);
}

/** One column's sample within one group of rows. NULL has the rank 0. */
export class Scale {
  private readonly numbers: Float64Array;
  private readonly strings: Uint8Array[];
  /** By the count of distinct sampled values that are not above a value. */
  private readonly ranks: Int32Array;

  constructor(sample: readonly Datum[], bits: number) {
    const present = sample.filter((value) => value !== null) as number[] | Uint8Array[];
    const sorted =
      typeof present[0] === 'number'
        ? [...Float64Array.from(present as number[]).sort()]
        : (present as Uint8Array[]).sort(Buffer.compare);
    const isNew = (value: number | Uint8Array, i: number): boolean =>
      i === 0 ||
      (typeof value === 'number' ? value !== sorted[i - 1] : Buffer.compare(value, sorted[i - 1] as Uint8Array) !== 0);
    const starts = sorted.flatMap((value, i) => (isNew(value, i) ? [i] : []));
    const distinct = starts.map((start) => sorted[start]!);
    this.numbers = Float64Array.from(distinct.filter((value) => typeof value === 'number'));
    this.strings = distinct.filter((value) => typeof value !== 'number');
    // A frequent value lies in the middle of its share, so that the curve's first cuts fall between such values.
    const nulls = sample.length - present.length;
    const middles = starts.map((start, i) => nulls + (start + (starts[i + 1] ?? sorted.length)) / 2);
    this.ranks = Int32Array.from([middles[0] ?? 0, ...middles], (middle) => (middle / sample.length) * 2 ** bits);
  }

  rankOfNumber(value: number): number {
    const { numbers } = this;
    let low = 0;
    // NaN is above everything.
    for (let count = numbers.length; count > 0; count >>= 1) {
      low += (count - (count >> 1)) & (Number(value < numbers[low + (count >> 1)]!) - 1);
    }
    return this.ranks[low]!;
  }

  rankOfBytes(bytes: Uint8Array, start: number, length: number): number {
    let [low, high] = [0, this.strings.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const other = this.strings[middle]!;
      const shared = Math.min(length, other.length);
      let i = 0;
      while (i < shared && bytes[start + i] === other[i]) i++;
      if (i < shared ? bytes[start + i]! < other[i]! : length < other.length) high = middle;
      else low = middle + 1;
    }
    return this.ranks[low]!;
  }
}

/** Fills `ranks` with those of a vector of measures. `scales` has the column's scale for each group. */
export function rankAll(vector: Vector, groups: Int32Array, scales: readonly Scale[], ranks: Int32Array): void {
  ranks.fill(0);
  if (vector.type.kind === 'DOUBLE') {
    const values = vector.view(Float64Array);
    for (let row = 0; row < values.length; row++) {
      if (!vector.isNull(row)) ranks[row] = scales[groups[row]!]!.rankOfNumber(values[row]!);
    }
  } else {
    vector.forEachBytes((row, bytes, start, length) => {
      ranks[row] = scales[groups[row]!]!.rankOfBytes(bytes, start, length);
    });
  }
}
