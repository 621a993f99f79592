import { column } from '../engine/relation.ts';
import { literal, quoteText } from '../engine/sql-text.ts';
import type { DataType } from '../types/data-type.ts';
import { compareDatums, type Datum } from '../types/datum.ts';

export type Comparison = '=' | '<>' | '<' | '<=' | '>' | '>=';

/**
 * A condition simple enough to prune by. `column` is a position in the table's fields, and values are non-null
 * scalars of exactly that column's type. There is no NOT, so dropping a part of an AND only ever keeps more rows.
 */
export type Predicate =
  | { readonly kind: 'and' | 'or'; readonly parts: readonly Predicate[] }
  | { readonly kind: 'compare'; readonly column: number; readonly operator: Comparison; readonly value: Datum }
  | { readonly kind: 'in'; readonly column: number; readonly values: readonly Datum[] }
  | { readonly kind: 'prefix'; readonly column: number; readonly text: string }
  | { readonly kind: 'null' | 'notNull'; readonly column: number };

export const ALWAYS: Predicate = { kind: 'and', parts: [] };

export function allOf(parts: readonly Predicate[]): Predicate {
  const flat = parts.flatMap((part) => (part.kind === 'and' ? part.parts : [part]));
  return flat.length === 1 ? flat[0]! : { kind: 'and', parts: flat };
}

export function anyOf(parts: readonly Predicate[]): Predicate {
  if (parts.some(isAlways)) return ALWAYS;
  return parts.length === 1 ? parts[0]! : { kind: 'or', parts };
}

export function isAlways(predicate: Predicate): boolean {
  return predicate.kind === 'and' && predicate.parts.length === 0;
}

/** True where the column holds `value`, NULL included. */
export function holds(column: number, value: Datum): Predicate {
  return value === null ? { kind: 'null', column } : { kind: 'compare', column, operator: '=', value };
}

/** What the predicate implies about the given columns alone. */
export function restrictTo(predicate: Predicate, columns: readonly number[]): Predicate {
  if (!('parts' in predicate)) return columns.includes(predicate.column) ? predicate : ALWAYS;
  return (predicate.kind === 'and' ? allOf : anyOf)(predicate.parts.map((part) => restrictTo(part, columns)));
}

export function mapColumns(predicate: Predicate, moved: (column: number) => number): Predicate {
  return 'parts' in predicate
    ? { ...predicate, parts: predicate.parts.map((part) => mapColumns(part, moved)) }
    : { ...predicate, column: moved(predicate.column) };
}

export function columnsOf(predicate: Predicate): number[] {
  return 'parts' in predicate ? [...new Set(predicate.parts.flatMap(columnsOf))] : [predicate.column];
}

/** The only values that the predicate allows in a column; undefined if it does not list them. */
export function allowedValues(predicate: Predicate, column: number): readonly Datum[] | undefined {
  if ('parts' in predicate) {
    const lists = predicate.parts.map((part) => allowedValues(part, column));
    if (predicate.kind === 'and') return lists.find((list) => list !== undefined);
    return lists.includes(undefined) ? undefined : lists.flatMap((list) => list!);
  }
  if (predicate.column !== column) return undefined;
  if (predicate.kind === 'in') return predicate.values;
  if (predicate.kind === 'null') return [null];
  return predicate.kind === 'compare' && predicate.operator === '=' ? [predicate.value] : undefined;
}

/** What is known of a column within some rows. A null bound is unknown, and bounds need not be tight. */
export interface ColumnRange {
  readonly min: Datum;
  readonly max: Datum;
  readonly mayHaveNulls: boolean;
  readonly mayHaveValues: boolean;
  /** All the rows hold `min`. */
  readonly single?: boolean;
}

export function rangeOfValue(value: Datum): ColumnRange {
  return { min: value, max: value, mayHaveNulls: value === null, mayHaveValues: value !== null, single: true };
}

/** False only if no row within the ranges can match. It is exact for ranges of one value. */
export function mayMatch(predicate: Predicate, rangeOf: (column: number) => ColumnRange | undefined): boolean {
  if ('parts' in predicate) {
    const test = (part: Predicate): boolean => mayMatch(part, rangeOf);
    return predicate.kind === 'and' ? predicate.parts.every(test) : predicate.parts.some(test);
  }
  const range = rangeOf(predicate.column);
  if (!range) return true;
  if (predicate.kind === 'null') return range.mayHaveNulls;
  if (!range.mayHaveValues) return false;
  // Overwrites and drops choose partitions by equality, so it is exact for NaN too.
  if (
    range.single &&
    predicate.kind === 'compare' &&
    predicate.operator === '=' &&
    [range.min, predicate.value].some(Number.isNaN)
  ) {
    return Object.is(range.min, predicate.value);
  }
  if (range.min === null || range.max === null || Number.isNaN(range.min) || Number.isNaN(range.max)) return true;
  switch (predicate.kind) {
    case 'compare':
      return mayCompare(range, predicate.operator, predicate.value);
    case 'in':
      return predicate.values.some((value) => mayCompare(range, '=', value));
    case 'prefix':
      return (
        mayCompare(range, '>=', predicate.text) &&
        ((range.min as string).startsWith(predicate.text) || mayCompare(range, '<', predicate.text))
      );
    default:
      return true;
  }
}

function mayCompare(range: ColumnRange, operator: Comparison, value: Datum): boolean {
  if (Number.isNaN(value)) return true;
  const low = compareDatums(range.min, value);
  const high = compareDatums(range.max, value);
  switch (operator) {
    case '=':
      return low <= 0 && high >= 0;
    case '<>':
      return low !== 0 || high !== 0;
    case '<':
      return low < 0;
    case '<=':
      return low <= 0;
    case '>':
      return high > 0;
    case '>=':
      return high >= 0;
  }
}

/** The predicate as an engine condition over the columns `c<position>`. */
export function predicateSql(predicate: Predicate, types: readonly DataType[]): string {
  if ('parts' in predicate) {
    if (predicate.parts.length === 0) return String(predicate.kind === 'and');
    return `(${predicate.parts.map((part) => predicateSql(part, types)).join(` ${predicate.kind.toUpperCase()} `)})`;
  }
  const name = column(predicate.column);
  const constant = (value: Datum): string => literal(value, types[predicate.column]!);
  switch (predicate.kind) {
    case 'compare':
      return `${name} ${predicate.operator} ${constant(predicate.value)}`;
    case 'in':
      return predicate.values.length === 0 ? 'false' : `${name} IN (${predicate.values.map(constant).join(', ')})`;
    case 'prefix':
      return `starts_with(${name}, ${quoteText(predicate.text)})`;
    default:
      return `${name} IS ${predicate.kind === 'null' ? '' : 'NOT '}NULL`;
  }
}
