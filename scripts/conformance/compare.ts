import { isInteger, parse } from 'lossless-json';
import type { Answer } from './script.ts';

type Rows = Extract<Answer, { kind: 'rows' }>;

/** Integers are exact and floats are not, so the two are kept apart. */
type Value = null | boolean | string | bigint | number | readonly Value[];

interface Row {
  readonly text: string;
  /** Everything but the floats, which rows must share to be equal. */
  readonly exact: string;
  readonly floats: readonly { value: number; tolerance: number }[];
}

const FLOAT_TOLERANCE = 3e-7;
const DOUBLE_TOLERANCE = 1e-12;
const MOST_ROWS_SHOWN = 8;

export interface Comparison {
  readonly ordered: boolean;
  /** The relative error allowed in a DOUBLE. */
  readonly tolerance?: number;
}

/** How `actual` differs from `expected`, in lines for a person; none if they agree. */
export function differences(expected: Rows, actual: Rows, comparison: Comparison): string[] {
  const lines: string[] = [];
  if (expected.types !== actual.types) lines.push(`expected types ${expected.types}`, `but got        ${actual.types}`);
  const tolerances = columnTypes(expected.types).map((type) =>
    /\bFLOAT\b/.test(type) ? FLOAT_TOLERANCE : (comparison.tolerance ?? DOUBLE_TOLERANCE),
  );
  const wanted = expected.rows.map((text) => parseRow(text, tolerances));
  const given = actual.rows.map((text) => parseRow(text, tolerances));
  const missing = without(wanted, given);
  const extra = without(given, wanted);
  lines.push(...shown('missing', missing), ...shown('extra  ', extra));
  if (missing.length === 1 && extra.length === 1) lines.push(...differingColumns(missing[0]!, extra[0]!, tolerances));
  const key = actual.orderedBy ?? (comparison.ordered ? [] : undefined);
  if (key && missing.length + extra.length === 0) {
    const [left, right] = [groupedBy(wanted, key), groupedBy(given, key)];
    const at = left.findIndex((row, i) => !equal(row, right[i]!));
    if (at >= 0)
      lines.push(
        `wrong order: row ${wanted.indexOf(left[at]!) + 1} should be ${left[at]!.text}, not ${right[at]!.text}`,
      );
  }
  return lines;
}

/** Rows that agree in the columns keep their order. */
function groupedBy(rows: readonly Row[], columns: readonly number[]): Row[] {
  const keyed = rows.map((row) => {
    const values = parseValues(row.text);
    return {
      row,
      key: rowOf(
        columns.map((column) => values[column]!),
        [],
      ).exact,
    };
  });
  return keyed.sort((left, right) => Number(left.key > right.key) - Number(left.key < right.key)).map(({ row }) => row);
}

/** Splits at the commas outside brackets. */
function columnTypes(types: string): string[] {
  const columns = [''];
  let depth = 0;
  for (const token of types.match(/`[^`]*`|./g) ?? []) {
    if (token === '(' || token === '<') depth++;
    if (token === ')' || token === '>') depth--;
    if (token === ',' && depth === 0) columns.push('');
    else columns[columns.length - 1] += token;
  }
  return columns;
}

function parseValues(text: string): Value[] {
  const json = text.slice(text.indexOf('['));
  return parse(json, null, (number) => (isInteger(number) ? BigInt(number) : Number(number))) as Value[];
}

function parseRow(text: string, tolerances: readonly number[]): Row {
  const changeKind = text.slice(0, text.indexOf('['));
  const row = rowOf(parseValues(text), tolerances);
  return { ...row, text, exact: changeKind + row.exact };
}

function rowOf(values: readonly Value[], tolerances: readonly number[]): Row {
  const floats: { value: number; tolerance: number }[] = [];
  const mask = (value: Value, tolerance: number): string => {
    if (Array.isArray(value)) return `[${value.map((item) => mask(item, tolerance))}]`;
    if (typeof value !== 'number') return typeof value === 'string' ? JSON.stringify(value) : String(value);
    floats.push({ value, tolerance });
    return '~';
  };
  const exact = values.map((value, i) => mask(value, tolerances[i] ?? DOUBLE_TOLERANCE)).join();
  const text = floats.reduce((shown, float) => shown.replace('~', String(float.value)), exact);
  return { text, exact, floats };
}

function equal(left: Row, right: Row): boolean {
  return (
    left.exact === right.exact &&
    left.floats.every(({ value, tolerance }, i) => {
      const other = right.floats[i]!.value;
      // Among the smallest FLOATs, the shortest digits that name a value are far from it.
      if (tolerance === FLOAT_TOLERANCE && Math.fround(value) === Math.fround(other)) return true;
      return Math.abs(value - other) <= tolerance * Math.abs(value);
    })
  );
}

/** The rows that are left when each of `others` has cancelled at most one. */
function without(rows: readonly Row[], others: readonly Row[]): Row[] {
  const groups = new Map<string, Row[]>();
  for (const other of others) groups.get(other.exact)?.push(other) ?? groups.set(other.exact, [other]);
  return rows.filter((row) => {
    const group = groups.get(row.exact) ?? [];
    const at = group.findIndex((other) => equal(row, other));
    if (at >= 0) group.splice(at, 1);
    return at < 0;
  });
}

function shown(label: string, rows: readonly Row[]): string[] {
  const lines = rows.slice(0, MOST_ROWS_SHOWN).map((row) => `${label} ${row.text}`);
  return rows.length > lines.length ? [...lines, `${label} and ${rows.length - lines.length} more`] : lines;
}

function differingColumns(expected: Row, actual: Row, tolerances: readonly number[]): string[] {
  const [wanted, given] = [parseValues(expected.text), parseValues(actual.text)];
  if (wanted.length !== given.length || wanted.length < 4) return [];
  return wanted.flatMap((value, i) => {
    const [left, right] = [rowOf([value], tolerances.slice(i)), rowOf([given[i]!], tolerances.slice(i))];
    return equal(left, right) ? [] : `column ${i + 1} should be ${left.text}, not ${right.text}`;
  });
}
