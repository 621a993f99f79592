// What the ways of joining two streams share.
import { literal } from '../../../engine/sql-text.ts';
import { nameOf } from '../../emit/scalars.ts';
import type { JoinType } from '../../parse/ast.ts';
import type { Column, Scalar } from '../../plan/plan.ts';
import { hasColumn, listOf, ONE } from '../changes.ts';
import type { Stream } from '../operator.ts';
import type { Equality } from './condition.ts';

/** `semi` and `anti` give the left rows with and without a match, and `mark` gives all with a column that tells. */
type JoinKind = JoinType | 'semi' | 'anti' | 'mark';

export type SideIndex = 0 | 1;

export interface Join {
  readonly kind: JoinKind;
  readonly sides: readonly [Stream, Stream];
  readonly conjuncts: readonly Scalar[];
  readonly equalities: readonly Equality[];
  /** What must hold beside the equalities. */
  readonly residual: readonly Scalar[];
  readonly mark?: Column | undefined;
  /** A second match for a left row is an error. */
  readonly single?: boolean | undefined;
}

export const givesPairs = (kind: JoinKind): boolean => kind !== 'semi' && kind !== 'anti' && kind !== 'mark';

/** Whether the result depends on which rows of this side have no match. */
export const isPreserved = (kind: JoinKind, side: SideIndex): boolean =>
  kind === 'full' || (side === 1 ? kind === 'right' : kind !== 'inner' && kind !== 'right');

export function columnsOfJoin({ kind, sides: [left, right], mark }: Join): Column[] {
  return [...left.columns, ...(givesPairs(kind) ? right.columns : mark ? [mark] : [])];
}

/** The result's columns for a row of one side alone. */
export function paddedItems(join: Join, side: SideIndex): string[] {
  return columnsOfJoin(join).map((column) => {
    if (hasColumn(join.sides[side].columns, column)) return nameOf(column);
    return `${column === join.mark ? 'matches > 0' : literal(null, column.type)} AS ${nameOf(column)}`;
  });
}

/** Whether a row of the other side meets at most one row of this side. */
export function isUniqueOnKey({ sides, equalities }: Join, side: SideIndex): boolean {
  const equated = equalities.map(({ values }) => values[side]).filter((value) => value.kind === 'column');
  return sides[side].keys.some((key) => key.every((column) => hasColumn(equated, column)));
}

export function keysOfJoin(join: Join): Stream['keys'] {
  const { kind, sides } = join;
  if (!givesPairs(kind)) return sides[0].keys;
  const kept = ([0, 1] as const).flatMap((side) => {
    const other = (1 - side) as SideIndex;
    const unique = isUniqueOnKey(join, other) || (side === 0 && join.single);
    return unique && !isPreserved(kind, other) ? sides[side].keys : [];
  });
  const [[left], [right]] = [sides[0].keys, sides[1].keys];
  if (!left || !right) return kept;
  // Two padded rows of a full join could both have a key of NULLs.
  const distinct = kind !== 'full' || [...left, ...right].some(({ type }) => !type.nullable);
  return distinct ? [...kept, [...left, ...right]] : kept;
}

export const describeJoin = (name: string, { kind, equalities }: Join): string =>
  `${name}: ${kind}, ${equalities.length === 0 ? 'without a key' : `on ${equalities.map(({ values: [value] }) => (value.kind === 'column' ? value.name : 'an expression')).join(', ')}`}`;

/** Each row as often as its weight says, as a stream of inserts has them. */
export function oneByOne(columns: readonly Column[], sql: string): string {
  const items = listOf(columns.map(nameOf), `${ONE} AS weight`);
  return `SELECT ${items} FROM (SELECT *, unnest(range(weight)) FROM (${sql}))`;
}
