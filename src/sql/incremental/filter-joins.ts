import type { Binder } from '../bind/binder.ts';
import { conjunctsOf, filter, outputsOf, type Plan, type Scalar } from '../plan/plan.ts';
import { mapInputs, varies } from '../plan/traverse.ts';
import { readsOnly } from './joins/condition.ts';
import { hasSubquery } from './joins/scalars.ts';

/** Moves what it can of a filter into the join below it, or to the side that the join keeps whole, so less is stored. */
export function withFilterInJoin(plan: Plan, binder: Binder): Plan {
  if (plan.kind !== 'filter' || plan.input.kind !== 'join') return plan;
  const join = plan.input;
  if (join.type === 'full' || join.lateral) return plan;
  const merges = join.type === 'inner' && !join.lookup && !join.temporal;
  const side = join.type === 'right' ? 1 : 0;
  const whole = outputsOf(side === 0 ? join.left : join.right);
  const moves = (each: Scalar): boolean => !varies(each) && !hasSubquery(each) && (merges || readsOnly(each, whole));
  const conjuncts = conjunctsOf(plan.condition);
  const moved = conjuncts.filter(moves);
  if (moved.length === 0) return plan;
  const below = merges
    ? { ...join, condition: binder.all([...(join.condition ? conjunctsOf(join.condition) : []), ...moved]) }
    : mapInputs(join, (input, i) => (i === side ? filter(input, binder.all(moved)) : input));
  return filter(below, binder.all(conjuncts.filter((each) => !moves(each))));
}
