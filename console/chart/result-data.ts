import type { ResultColumn } from '../api/types.ts';
import { isNumeric, isTime, type RowSet, secondsOf } from '../grid/values.ts';

export interface ChartData {
  /** Seconds since 1970 on a time axis; places in `labels` on an axis of categories. They ascend. */
  readonly x: readonly number[];
  readonly labels?: readonly string[];
  readonly series: readonly { readonly name: string; readonly values: readonly (number | null)[] }[];
}

export type ResultAxis = 'time' | 'number' | 'category';

export function axisOf(column: ResultColumn | undefined): ResultAxis {
  return !column || isNumeric(column) ? 'number' : isTime(column) ? 'time' : 'category';
}

const finite = (text: string | null | undefined): number | null =>
  text != null && Number.isFinite(Number(text)) ? Number(text) : null;

/** Each row is one point. An `x` that is no column stands for the row's number. */
export function resultData({ columns, rows }: RowSet, x: number, ys: readonly number[], axis: ResultAxis): ChartData {
  const labels = rows.map((row, i) => (columns[x] ? (row[x] ?? 'NULL') : String(i + 1)));
  const points = labels
    .map((label, row) => ({ row, at: axis === 'category' ? row : axis === 'time' ? secondsOf(label) : Number(label) }))
    .filter(({ at }) => Number.isFinite(at))
    .sort((a, b) => a.at - b.at);
  return {
    x: points.map(({ at }) => at),
    labels,
    series: ys.map((y) => ({ name: columns[y]!.name, values: points.map(({ row }) => finite(rows[row]![y])) })),
  };
}
