// Plans joins, INTERSECT, EXCEPT and subqueries as streams.
import { unsupported } from '../../../types/errors.ts';
import {
  conjunctsOf,
  filter,
  ONE_ROW,
  outputsOf,
  type Plan,
  type PlanOf,
  passing,
  project,
  type Scalar,
} from '../../plan/plan.ts';
import { mapInputs, mapScalars } from '../../plan/traverse.ts';
import { hasColumn } from '../changes.ts';
import type { Planner, Stream } from '../operator.ts';
import { joinOf, planJoin } from './plan-join.ts';
import { columnsReached, hasSubquery } from './scalars.ts';
import { setOperation } from './set-operation.ts';
import { OuterRows } from './subqueries.ts';
import { temporalJoin } from './temporal-join.ts';

export function joinStream(plan: PlanOf<'join'>, planner: Planner): Stream {
  const { type: kind, left, right, condition, temporal } = plan;
  const conjuncts = condition ? conjunctsOf(condition) : [];
  if (temporal) {
    const join = joinOf({ kind, conjuncts }, [planner.stream(left), planner.stream(right, 'upserts')], planner);
    return temporalJoin(join, temporal, planner.binder);
  }
  if (!plan.lateral) return planJoin({ kind, sides: [left, right], conjuncts }, planner);
  const rows = new OuterRows(left, planner);
  const values = rows.apply(right, kind === 'left' ? 'left' : 'inner');
  const bindings = outputsOf(right).map((column, i) => ({ column, value: values[i]! }));
  return planner.stream(filter(project(rows.plan, [...outputsOf(left).map(passing), ...bindings]), condition));
}

export function setOperationStream(plan: PlanOf<'setOperation'>, planner: Planner): Stream {
  const branches = plan.branches.map((branch) => ({ stream: planner.stream(branch.plan), columns: branch.columns }));
  return setOperation({ ...plan, operator: plan.operator === 'EXCEPT' ? 'EXCEPT' : 'INTERSECT', branches });
}

/** For an operator whose expressions have subqueries. */
export function subqueryStream(plan: Plan, planner: Planner): Stream {
  return planner.stream(project(withoutSubqueries(plan, planner), outputsOf(plan).map(passing)));
}

function withoutSubqueries(plan: Plan, planner: Planner): Plan {
  if (plan.kind === 'values') return valuesAsProjections(plan, planner);
  if (plan.kind === 'join') return joinWithoutSubqueries(plan, planner);
  const rows = new OuterRows((plan as PlanOf<'filter'>).input, planner);
  if (plan.kind !== 'filter') {
    const resolved = mapScalars(plan, (scalar) => rows.resolve(scalar));
    return mapInputs(resolved, () => rows.plan);
  }
  rows.keep(plan.condition);
  return rows.plan;
}

function valuesAsProjections({ columns, rows }: PlanOf<'values'>, { binder }: Planner): Plan {
  const branches = rows.map((row) => {
    const plan = project(
      ONE_ROW,
      row.map((value, i) => binder.define(columns[i]!.name, value)),
    );
    return { plan, columns: outputsOf(plan) };
  });
  return { kind: 'setOperation', operator: 'UNION', all: true, branches, columns };
}

function joinWithoutSubqueries(plan: PlanOf<'join'>, planner: Planner): Plan {
  const { binder } = planner;
  const conjuncts = conjunctsOf(plan.condition!);
  if (plan.type === 'inner') {
    const condition = binder.all(conjuncts.filter((each) => !hasSubquery(each)));
    // Given, so that the subqueries are not merged into the join's condition again.
    const rows = new OuterRows(planner.given(planner.stream({ ...plan, condition })), planner);
    rows.keep(binder.all(conjuncts.filter(hasSubquery))!);
    return rows.plan;
  }
  const [left, right] = [new OuterRows(plan.left, planner), new OuterRows(plan.right, planner)];
  const resolve = (scalar: Scalar): Scalar => {
    if (scalar.kind === 'call') return { ...scalar, args: scalar.args.map(resolve) };
    if (scalar.kind !== 'subquery') return scalar;
    const reads = (side: Plan): boolean => columnsReached(scalar).some((column) => hasColumn(outputsOf(side), column));
    if (!reads(plan.right)) return left.resolve(scalar);
    if (!reads(plan.left) && !plan.lookup && !plan.temporal) return right.resolve(scalar);
    throw unsupported(
      "in a stream, a subquery in an outer join's ON that refers to both sides, or to a table in time",
      { remedy: 'write it as a join of its own, or run the query in batch mode' },
    );
  };
  const condition = resolve(plan.condition!);
  return { ...plan, left: left.plan, right: right.plan, condition };
}
