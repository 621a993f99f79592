import type { Plan } from './plan.ts';
import { operatorsOf } from './traverse.ts';

/** For each operator whose rows go through nothing but projections to a LIMIT, how many of them can matter. */
export function projectedLimits(plan: Plan): Map<Plan, number> {
  const operators = operatorsOf(plan);
  const isShared = (operator: Plan): boolean => operators.indexOf(operator) !== operators.lastIndexOf(operator);
  const limits = new Map<Plan, number>();
  for (const operator of operators) {
    if (operator.kind !== 'sort' || operator.keys.length > 0 || operator.limit === undefined) continue;
    let below = operator.input;
    for (; below.kind === 'project' || below.kind === 'scan'; below = below.input) {
      if (!isShared(below)) limits.set(below, Number(operator.limit + (operator.offset ?? 0n)));
      if (below.kind === 'scan') break;
    }
  }
  return limits;
}
