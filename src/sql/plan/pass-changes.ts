import { type Column, type Plan, passing } from './plan.ts';

/**
 * If a plan only projects and filters one source of changes, the plan that passes those changes on, with their kinds
 * as its last column.
 */
export function passChanges(plan: Plan): Plan | undefined {
  return threaded(plan)?.plan;
}

function threaded(plan: Plan): { plan: Plan; rowKind: Column } | undefined {
  if (plan.kind === 'settle') return { plan: plan.input, rowKind: plan.rowKind };
  if (plan.kind !== 'project' && plan.kind !== 'filter') return undefined;
  const below = threaded(plan.input);
  if (!below) return undefined;
  const { plan: input, rowKind } = below;
  if (plan.kind === 'filter') return { plan: { ...plan, input, rowKind }, rowKind };
  return { plan: { ...plan, input, bindings: [...plan.bindings, passing(rowKind)] }, rowKind };
}
