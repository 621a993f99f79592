import { type Column, filter, outputsOf, type Plan, passing, project } from '../../plan/plan.ts';
import { columnsIn, varies } from '../../plan/traverse.ts';
import { hasColumn } from '../changes.ts';
import type { Operator, Planner, Stream } from '../operator.ts';
import { equalityOf, readsOnly } from './condition.ts';
import { intervalJoin } from './interval-join.ts';
import { givesPairs, isPreserved, isUniqueOnKey, type Join, type SideIndex } from './join.ts';
import { regularJoin } from './regular-join.ts';
import { setOperation } from './set-operation.ts';
import { windowJoin } from './window-join.ts';

/** A join whose conjuncts have no subqueries, and whose right side does not refer to its left. */
export interface JoinRequest extends Pick<Join, 'kind' | 'conjuncts' | 'mark' | 'single'> {
  readonly sides: readonly [Plan, Plan];
}

/** Chooses the way of joining. */
export function planJoin(request: JoinRequest, planner: Planner): Stream {
  const { binder } = planner;
  let { conjuncts } = request;
  // Rows that can play no part are left out before they are stored.
  const [left, right] = request.sides.map((side, i) => {
    const filtered = request.kind === 'semi' || !isPreserved(request.kind, i as SideIndex);
    const own = conjuncts.filter((each) => filtered && !varies(each) && readsOnly(each, outputsOf(side)));
    conjuncts = conjuncts.filter((each) => !own.includes(each));
    return planner.stream(filter(side, binder.all(own)));
  }) as [Stream, Stream];
  const analysed = joinOf({ ...request, conjuncts }, [left, right], planner);
  const join = { ...analysed, single: analysed.single && !isUniqueOnKey(analysed, 1) };
  const timed = windowJoin(join) ?? intervalJoin(join, binder);
  if (timed) return timed;
  if (givesPairs(join.kind)) return regularJoin(join, binder);
  const compared = right.columns.filter((column) => hasColumn(conjuncts.flatMap(columnsIn), column));
  return regularJoin({ ...join, sides: [left, distinct(right, compared, planner)] }, binder);
}

export function joinOf(request: Omit<JoinRequest, 'sides'>, sides: Join['sides'], { binder }: Planner): Join {
  const found = request.conjuncts.map((each) => equalityOf(each, sides[0].columns, sides[1].columns, binder));
  const residual = request.conjuncts.filter((_, i) => !found[i]?.exact);
  return { ...request, sides, equalities: found.filter((each) => each !== undefined), residual };
}

/** Where only the presence of a match counts, a repeated row need not disturb the rows that it matches. */
function distinct(stream: Stream, columns: readonly Column[], planner: Planner): Stream {
  if (stream.keys.some((key) => key.every((column) => hasColumn(columns, column)))) {
    return planner.stream(project(planner.given(stream), columns.map(passing)));
  }
  const once = setOperation({ operator: 'INTERSECT', all: false, branches: [{ stream, columns }], columns });
  // With a TTL, a repeat must reach the join to keep its row alive.
  const passOn: Operator = { step: async ([input]) => ({ changes: input!.changes }) };
  return { ...once, keys: [], open: (context) => (context.ttlMillis ? passOn : once.open(context)) };
}
