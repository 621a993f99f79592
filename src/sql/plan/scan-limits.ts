import type { Plan } from './plan.ts';
import { operatorsOf } from './traverse.ts';

/** For each scan whose rows go straight to a LIMIT, how many of them can matter. */
export function scanLimits(plan: Plan): Map<Plan, number> {
  const operators = operatorsOf(plan);
  const limits = new Map<Plan, number>();
  for (const operator of operators) {
    if (operator.kind !== 'sort' || operator.keys.length > 0 || operator.limit === undefined) continue;
    let scan = operator.input;
    while (scan.kind === 'project') scan = scan.input;
    const isShared = operators.indexOf(scan) !== operators.lastIndexOf(scan);
    if (scan.kind === 'scan' && !isShared) limits.set(scan, Number(operator.limit + (operator.offset ?? 0n)));
  }
  return limits;
}
