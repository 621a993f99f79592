import { invalid } from '../../types/errors.ts';
import type { FromOf, Identifier, JoinType } from '../parse/ast.ts';
import { extend, filter, type Plan, type PlanOf, type Scalar } from '../plan/plan.ts';
import { searchJoin } from '../search/bind.ts';
import { type Binder, nullable } from './binder.ts';
import { bindCondition, equalRows } from './expression.ts';
import { type BoundFrom, bindFrom } from './from.ts';
import { requireCommonType } from './query.ts';
import { type Namespace, requireColumn, requireDistinct, type Scope } from './scope.ts';
import { bindUnnest } from './unnest.ts';

export function bindJoin(join: FromOf<'join'>, binder: Binder, outer: Scope | undefined): BoundFrom {
  const { type, on, using } = join;
  const left = bindFrom(join.left, binder, outer);
  const leftScope = { tables: left.tables, columns: left.columns, outer };
  const lateral = join.right.kind === 'unnest' || (join.right.kind === 'derived' && join.right.lateral);
  if (lateral && (type === 'right' || type === 'full')) {
    throw invalid(`a ${type.toUpperCase()} JOIN cannot have LATERAL or UNNEST on its right`);
  }
  const condition = (names: Namespace): Scalar | undefined =>
    on && bindCondition(on, { binder, scope: { ...names, outer }, clause: 'ON' });

  if (join.right.kind === 'unnest' && !using && (type === 'inner' || (on?.kind === 'literal' && on.value === true))) {
    const elements = bindUnnest(join.right, left.plan, type === 'left', binder, leftScope);
    const names = sideBySide(left, elements);
    return { ...names, plan: filter(elements.plan, condition(names)) };
  }

  const right = bindFrom(join.right, binder, outer, leftScope);
  const inTime = joinInTime(type, right, binder);
  const searches = join.right.kind === 'search';
  if (searches && right.plan.kind === 'filter' && (type === 'right' || type === 'full')) {
    throw invalid(`a ${type.toUpperCase()} JOIN cannot have a VECTOR_SEARCH for each row on its right`);
  }
  const joined = (test: Scalar | undefined): Plan => {
    if (searches) return searchJoin({ type, left: left.plan, right: right.plan }, test, binder);
    // What a lateral side yields for one row can be filtered before the join, where the engine allows any condition.
    return lateral
      ? { kind: 'join', type, left: left.plan, right: filter(right.plan, test), condition: undefined, lateral }
      : { kind: 'join', type, left: left.plan, right: right.plan, condition: test, lateral, ...inTime };
  };
  const sides = padded(type, left, right);
  if (!using) return { ...sideBySide(...sides), plan: joined(condition(sideBySide(left, right))) };
  const shared = left.columns.filter(({ name }) => right.columns.some((column) => column.name === name));
  const names = using === 'natural' ? shared.map(({ name }) => ({ name, at: join.at })) : using;
  return bindUsing(names, type, sides, joined, binder);
}

/** What `FOR SYSTEM_TIME AS OF` makes of a join in a stream. */
function joinInTime(
  type: JoinType,
  { asOf, columns, lookupHint }: BoundFrom,
  binder: Binder,
): Pick<PlanOf<'join'>, 'lookup' | 'lookupHint' | 'temporal'> {
  if (!asOf) return {};
  if (type !== 'inner' && type !== 'left') throw invalid('FOR SYSTEM_TIME AS OF needs an inner join or a LEFT JOIN');
  if (binder.isProcessingTime(asOf)) return { lookup: true, lookupHint };
  if (asOf.kind !== 'column' || !binder.isEventTime(asOf)) {
    throw invalid("FOR SYSTEM_TIME AS OF needs the left side's PROCTIME() column, or its column with a WATERMARK");
  }
  const version = columns.find((column) => binder.isEventTime(column));
  if (version) return { temporal: { time: asOf, version } };
  throw invalid('a temporal join on event time needs a WATERMARK on its right side too');
}

function bindUsing(
  names: readonly Identifier[],
  type: JoinType,
  [left, right]: readonly [Namespace, Namespace],
  joined: (condition: Scalar | undefined) => Plan,
  binder: Binder,
): BoundFrom {
  requireDistinct(
    names.map(({ name }) => name),
    'USING',
  );
  const lefts = names.map((name) => requireColumn(left.columns, name, 'the left side of the join'));
  const rights = names.map((name) => requireColumn(right.columns, name, 'the right side of the join'));
  const merged = lefts.map((column, i) => {
    const common = requireCommonType([column.type, rights[i]!.type], `the join's column '${column.name}'`);
    const value =
      type === 'full' ? binder.call('COALESCE', column, rights[i]!) : type === 'right' ? rights[i]! : column;
    return binder.define(column.name, binder.cast(value, common));
  });
  const { tables, columns } = sideBySide(left, right);
  return {
    plan: extend(joined(names.length === 0 ? undefined : equalRows(binder, lefts, rights)), merged),
    tables,
    columns: [
      ...merged.map(({ column }) => column),
      ...columns.filter((column) => !lefts.includes(column) && !rights.includes(column)),
    ],
  };
}

export function sideBySide(left: Namespace, right: Namespace): Namespace {
  const repeated = right.tables.find(({ path }) =>
    left.tables.some((table) => table.path.join('\0') === path.join('\0')),
  );
  if (repeated) throw invalid(`'${repeated.path.at(-1)}' names two tables in one FROM clause; give each its own alias`);
  return { tables: [...left.tables, ...right.tables], columns: [...left.columns, ...right.columns] };
}

/** The two sides as they are seen above the join, where an outer join may have filled one with NULLs. */
function padded(type: JoinType, left: Namespace, right: Namespace): [Namespace, Namespace] {
  const optional = ({ tables, columns }: Namespace): Namespace => ({
    tables: tables.map((table) => ({ ...table, columns: table.columns.map(nullable) })),
    columns: columns.map(nullable),
  });
  return [
    type === 'right' || type === 'full' ? optional(left) : left,
    type === 'left' || type === 'full' ? optional(right) : right,
  ];
}
