import type { Plan, Scalar } from './plan.ts';
import { columnsIn, operatorsOf } from './traverse.ts';

/** Whether some operator could go by a watermark. */
export function mayUseEventTime(root: Plan): boolean {
  const times = new Set<number>();
  const isTime = (value: Scalar | undefined): boolean => value?.kind === 'column' && times.has(value.id);
  const comparesTimes = (condition: Scalar | undefined): boolean =>
    new Set((condition ? columnsIn(condition) : []).filter(isTime).map(({ id }) => id)).size > 1;
  const uses = (plan: Plan): boolean => {
    switch (plan.kind) {
      case 'timeWindow':
        return isTime(plan.attribute);
      case 'over':
        return plan.calls.some(({ over: { orderBy } }) => isTime(orderBy[0]?.value) && !orderBy[0]!.descending);
      case 'sort':
        return plan.limit === undefined && isTime(plan.keys[0]?.value);
      case 'join':
        return plan.temporal !== undefined || comparesTimes(plan.condition);
      default:
        return plan.kind === 'filter' && comparesTimes(plan.condition);
    }
  };
  const operators = operatorsOf(root).reverse();
  for (const plan of operators) {
    if (plan.kind === 'watermark') times.add(plan.time.id);
    if (plan.kind === 'project') for (const { column, value } of plan.bindings) if (isTime(value)) times.add(column.id);
    if (plan.kind !== 'setOperation') continue;
    for (const [i, { id }] of plan.columns.entries()) if (isTime(plan.branches[0]!.columns[i])) times.add(id);
  }
  return operators.some(uses);
}
