import { comparer, isNumeric, type RowSet } from './values.ts';

const BARS = 16;

export interface Profile {
  readonly nulls: number;
  readonly distinct: number;
  readonly least: string | undefined;
  readonly greatest: string | undefined;
  /** Equal ranges of a column with many numbers; otherwise the commonest values. */
  readonly bars: readonly (readonly [label: string, count: number])[];
}

export function profileOf({ columns, rows }: RowSet, column: number): Profile {
  const counts = new Map<string, number>();
  let nulls = 0;
  for (const { [column]: value } of rows) {
    if (value == null) nulls++;
    else counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const compare = comparer(columns[column]!);
  let [least] = counts.keys();
  let greatest = least;
  for (const value of counts.keys()) {
    if (compare(value, least!) < 0) least = value;
    if (compare(value, greatest!) > 0) greatest = value;
  }
  const width = (Number(greatest) - Number(least)) / BARS;
  const bars =
    isNumeric(columns[column]!) && counts.size > BARS && Number.isFinite(width) && width > 0
      ? histogram(counts, Number(least), width)
      : [...counts].sort((a, b) => b[1] - a[1]).slice(0, BARS);
  return { nulls, distinct: counts.size, least, greatest, bars };
}

function histogram(counts: ReadonlyMap<string, number>, from: number, width: number): Profile['bars'] {
  const edge = (bar: number): number => Number((from + bar * width).toPrecision(6));
  const bars = Array.from({ length: BARS }, (_, bar): [string, number] => [`${edge(bar)} to ${edge(bar + 1)}`, 0]);
  for (const [value, count] of counts)
    bars[Math.min(BARS - 1, Math.floor((Number(value) - from) / width))]![1] += count;
  return bars;
}
