import type { Cells, ResultColumn } from '../api/types.ts';

export interface RowSet {
  readonly columns: readonly ResultColumn[];
  readonly rows: readonly Cells[];
}

export interface Order {
  readonly column: number;
  readonly descending: boolean;
}

export const isNumeric = ({ type }: ResultColumn): boolean =>
  /^((TINY|SMALL|BIG)?INT|DECIMAL|FLOAT|DOUBLE)\b/.test(type);
export const isTime = ({ type }: ResultColumn): boolean => /^(DATE|TIMESTAMP)/.test(type);

/** Since 1970. A time without a zone is put on UTC's clock, on which `timeText` shows it again. */
export function secondsOf(time: string): number {
  return Date.parse(time.includes(':') ? time.replace(' ', 'T').replace(/Z?$/, 'Z') : time) / 1000;
}

export function timeText(seconds: number): string {
  return new Date(seconds * 1000)
    .toISOString()
    .replace('T', ' ')
    .replace(/(\.000)?Z/, '');
}

const compareText = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

function compareNumbers(a: string, b: string): number {
  const [x, y] = [Number(a), Number(b)];
  if (Number.isNaN(x) || Number.isNaN(y)) return Number(Number.isNaN(x)) - Number(Number.isNaN(y));
  // BIGINTs and DECIMALs can differ in digits that a double does not hold. One column has one scale.
  return x === y ? Math.sign(x) * (a.length - b.length || compareText(a, b)) : x - y;
}

export const comparer = (column: ResultColumn): ((a: string, b: string) => number) =>
  isNumeric(column) ? compareNumbers : compareText;

/** NULL comes last in both directions. */
export function sortedRows({ columns, rows }: RowSet, { column, descending }: Order): Cells[] {
  const compare = comparer(columns[column]!);
  const known = rows.filter((row) => row[column] !== null);
  // Most pairs of numbers differ as doubles, which are parsed once.
  const doubles = isNumeric(columns[column]!) ? Float64Array.from(known, (row) => Number(row[column])) : undefined;
  const ascending = (a: number, b: number): number =>
    (doubles && doubles[a]! - doubles[b]!) || compare(known[a]![column]!, known[b]![column]!);
  const places = [...known.keys()].sort(descending ? (a, b) => ascending(b, a) : ascending);
  return [...places.map((place) => known[place]!), ...rows.filter((row) => row[column] === null)];
}

export function rowsWith(rows: readonly Cells[], text: string): readonly Cells[] {
  const wanted = text.toLowerCase();
  return wanted ? rows.filter((row) => row.some((cell) => cell?.toLowerCase().includes(wanted))) : rows;
}

/** One value as it is, or several as spreadsheets paste them. */
export function clipboardText(rows: readonly Cells[]): string {
  if (rows.length === 1 && rows[0]!.length === 1) return rows[0]![0] ?? '';
  const field = (cell: string | null): string =>
    cell !== null && /["\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : (cell ?? '');
  return rows.map((row) => row.map(field).join('\t')).join('\n');
}
