import type { Aggregation, Column, Literal, Plan, Scalar, SortKey } from './plan.ts';
import { outputsOf } from './plan.ts';

export function inputsOf(plan: Plan): readonly Plan[] {
  if (plan.kind === 'join') return [plan.left, plan.right];
  if (plan.kind === 'setOperation') return plan.branches.map((branch) => branch.plan);
  return 'input' in plan ? [plan.input] : [];
}

/** Rewrites an operator's inputs, a join's right side first since it may use columns of the left. */
export function mapInputs(plan: Plan, rewrite: (input: Plan, index: number) => Plan): Plan {
  if (plan.kind === 'join') return { ...plan, right: rewrite(plan.right, 1), left: rewrite(plan.left, 0) };
  if (plan.kind === 'setOperation') {
    return { ...plan, branches: plan.branches.map((branch, i) => ({ ...branch, plan: rewrite(branch.plan, i) })) };
  }
  return 'input' in plan ? { ...plan, input: rewrite(plan.input, 0) } : plan;
}

/** Rewrites the expressions that an operator evaluates. */
export function mapScalars(plan: Plan, rewrite: (scalar: Scalar) => Scalar): Plan {
  const sortKeys = (keys: readonly SortKey[]): SortKey[] => keys.map((key) => ({ ...key, value: rewrite(key.value) }));
  const aggregation = <Each extends Aggregation>(call: Each): Each => ({
    ...call,
    args: call.args.map(rewrite),
    filter: call.filter && rewrite(call.filter),
  });
  switch (plan.kind) {
    case 'values':
      return { ...plan, rows: plan.rows.map((row) => (row.every(isLiteral) ? row : row.map(rewrite))) };
    case 'filter':
      return { ...plan, condition: rewrite(plan.condition) };
    case 'project':
      return { ...plan, bindings: plan.bindings.map(({ column, value }) => ({ column, value: rewrite(value) })) };
    case 'join':
      return { ...plan, condition: plan.condition && rewrite(plan.condition) };
    case 'watermark':
      return { ...plan, watermark: rewrite(plan.watermark) };
    case 'unnest':
      return { ...plan, collection: rewrite(plan.collection) };
    case 'aggregate':
      return { ...plan, calls: plan.calls.map(aggregation) };
    case 'over':
      return {
        ...plan,
        calls: plan.calls.map((call) => ({
          ...aggregation(call),
          over: { ...call.over, partitionBy: call.over.partitionBy.map(rewrite), orderBy: sortKeys(call.over.orderBy) },
        })),
      };
    case 'sort':
      return { ...plan, keys: sortKeys(plan.keys) };
    default:
      return plan;
  }
}

export const isLiteral = (scalar: Scalar): scalar is Literal => scalar.kind === 'literal';

/** Rewrites the plans of an expression's subqueries, and shows `visit` its own columns. */
export function mapSubqueries(scalar: Scalar, rewrite: (plan: Plan) => Plan, visit?: (column: Column) => void): Scalar {
  if (scalar.kind === 'column') visit?.(scalar);
  if (scalar.kind === 'column' || scalar.kind === 'literal') return scalar;
  const args = scalar.args.map((arg) => mapSubqueries(arg, rewrite, visit));
  if (scalar.kind === 'subquery') return { ...scalar, args, plan: rewrite(scalar.plan) };
  return args.every((arg, i) => arg === scalar.args[i]) ? scalar : { ...scalar, args };
}

export function subqueriesOf(plan: Plan): Plan[] {
  const found: Plan[] = [];
  const collect = (subquery: Plan): Plan => {
    found.push(subquery);
    return subquery;
  };
  mapScalars(plan, (scalar) => mapSubqueries(scalar, collect));
  return found;
}

/** Every operator of a plan, those of its subqueries too. */
export function operatorsOf(plan: Plan, found: Plan[] = []): Plan[] {
  found.push(plan);
  for (const child of [...inputsOf(plan), ...subqueriesOf(plan)]) operatorsOf(child, found);
  return found;
}

/** Rewrites every operator, those of subqueries too, each after its inputs. */
export function mapOperators(plan: Plan, rewrite: (operator: Plan) => Plan): Plan {
  const below = (child: Plan): Plan => mapOperators(child, rewrite);
  return rewrite(
    mapInputs(
      mapScalars(plan, (scalar) => mapSubqueries(scalar, below)),
      below,
    ),
  );
}

/** Whether two evaluations of the expression on one row may differ. */
export function varies(scalar: Scalar): boolean {
  if (scalar.kind === 'column' || scalar.kind === 'literal') return false;
  // UNLESS is volatile only so that it is not folded.
  return (scalar.kind === 'call' && scalar.volatile === true && scalar.name !== 'UNLESS') || scalar.args.some(varies);
}

/** The expressions that an operator evaluates. */
export function scalarsOf(plan: Plan): Scalar[] {
  const found: Scalar[] = [];
  mapScalars(plan, (scalar) => found[found.push(scalar) - 1]!);
  return found;
}

export function columnsIn(scalar: Scalar): Column[] {
  if (scalar.kind === 'column') return [scalar];
  return scalar.kind === 'literal' ? [] : scalar.args.flatMap(columnsIn);
}

/** It uses no column of an outer query. */
export function standsAlone(plan: Plan): boolean {
  const operators = operatorsOf(plan);
  const ids = new Set(operators.flatMap(outputsOf).map(({ id }) => id));
  return operators
    .flatMap(scalarsOf)
    .flatMap(columnsIn)
    .every(({ id }) => ids.has(id));
}
