// Questions about expressions, and rewrites of them, that reach into their subqueries.
import { withNullable } from '../../../types/data-type.ts';
import type { Binding, Column, Plan, Scalar } from '../../plan/plan.ts';
import { mapOperators, mapScalars, operatorsOf, scalarsOf } from '../../plan/traverse.ts';

/** The expression and all of its operands, but not the plans of its subqueries. */
const partsOf = (scalar: Scalar): Scalar[] => [scalar, ...('args' in scalar ? scalar.args.flatMap(partsOf) : [])];

export const columnsInPlan = (plan: Plan): Column[] =>
  operatorsOf(plan)
    .flatMap(scalarsOf)
    .flatMap(partsOf)
    .filter((part) => part.kind === 'column');

export const columnsReached = (scalar: Scalar): Column[] =>
  partsOf(scalar).flatMap((part) =>
    part.kind === 'subquery' ? columnsInPlan(part.plan) : part.kind === 'column' ? [part] : [],
  );

export const hasSubquery = (scalar: Scalar): boolean => partsOf(scalar).some(({ kind }) => kind === 'subquery');

/** The expression with the bindings' values in place of their columns. */
export function substituted(scalar: Scalar, bindings: readonly Binding[]): Scalar {
  if (bindings.length === 0 || scalar.kind === 'literal') return scalar;
  if (scalar.kind === 'column') return bindings.find(({ column }) => column.id === scalar.id)?.value ?? scalar;
  const within = (part: Scalar): Scalar => substituted(part, bindings);
  const args = scalar.args.map(within);
  if (scalar.kind === 'call') return { ...scalar, args };
  return { ...scalar, args, plan: mapOperators(scalar.plan, (operator) => mapScalars(operator, within)) };
}

/** `value` if `test` holds, else `otherwise`, which is the engine's SQL. */
export function when(test: Scalar, value: Scalar, otherwise?: string): Scalar {
  return {
    kind: 'call',
    name: 'IF',
    args: [test, value],
    type: otherwise === undefined ? withNullable(value.type, true) : value.type,
    emit: ([condition, result]) => `CASE WHEN ${condition} THEN ${result} ELSE ${otherwise ?? 'NULL'} END`,
  };
}
