import { comparer, isNumeric, isTime, type RowSet, secondsOf, timeText } from './values.ts';

const BARS = 16;

interface Scale {
  place(value: string): number;
  label(place: number): string;
}

const NUMBERS: Scale = { place: Number, label: (place) => String(Number(place.toPrecision(6))) };
const TIMES: Scale = { place: secondsOf, label: (place) => timeText(Math.round(place)) };

export interface Profile {
  readonly nulls: number;
  readonly distinct: number;
  readonly least: string | undefined;
  readonly greatest: string | undefined;
  /** Equal ranges of a column with many numbers or times; otherwise the commonest values. */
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
  const scale = isNumeric(columns[column]!) ? NUMBERS : isTime(columns[column]!) ? TIMES : undefined;
  const ranges = scale && counts.size > BARS ? histogram(counts, least!, greatest!, scale) : undefined;
  const bars = ranges ?? [...counts].sort((a, b) => b[1] - a[1]).slice(0, BARS);
  return { nulls, distinct: counts.size, least, greatest, bars };
}

function histogram(
  counts: ReadonlyMap<string, number>,
  least: string,
  greatest: string,
  { place, label }: Scale,
): Profile['bars'] | undefined {
  const from = place(least);
  const width = (place(greatest) - from) / BARS;
  if (!(Number.isFinite(width) && width > 0)) return undefined;
  const edge = (bar: number): string => label(from + bar * width);
  const bars = Array.from({ length: BARS }, (_, bar): [string, number] => [`${edge(bar)} to ${edge(bar + 1)}`, 0]);
  for (const [value, count] of counts) {
    const bar = bars[Math.min(BARS - 1, Math.floor((place(value) - from) / width))];
    if (bar) bar[1] += count;
  }
  return bars;
}
