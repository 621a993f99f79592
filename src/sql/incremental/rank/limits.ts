// Finds the queries that keep only the first rows of an order.
import { isInteger, types } from '../../../types/data-type.ts';
import { invalid } from '../../../types/errors.ts';
import type { Binder } from '../../bind/binder.ts';
import { resolveAggregate } from '../../functions/registry.ts';
import { constant } from '../../plan/intrinsics.ts';
import {
  type Column,
  conjunctsOf,
  filter,
  outputsOf,
  type Plan,
  type PlanOf,
  passing,
  project,
  type Scalar,
} from '../../plan/plan.ts';
import { hasColumn } from '../changes.ts';
import type { Need, Planner, Stream } from '../operator.ts';
import { inTimeOrder } from '../time/time-order.ts';

/** Moves a filter's bound on a rank into the operator that computes the rank. Any other plan is returned as it is. */
export function withRankLimits(plan: Plan, binder: Binder): Plan {
  if (plan.kind !== 'filter') return plan;
  const conjuncts = conjunctsOf(plan.condition);
  for (const conjunct of conjuncts) {
    const bound = boundOf(conjunct);
    const input = bound && limited(plan.input, bound.column, bound.most);
    if (input) return filter(input, binder.all(conjuncts.filter((each) => each !== conjunct || !bound.isAll)));
  }
  return plan;
}

const MIRRORED: Readonly<Record<string, string>> = { '>=': '<=', '>': '<', '=': '=' };

/** The highest value that a condition allows a column. With `isAll`, it allows every rank up to that. */
function boundOf(condition: Scalar): { column: Column; most: number; isAll: boolean } | undefined {
  if (condition.kind !== 'call') return undefined;
  const mirrored = condition.args[0]?.kind === 'literal';
  const [column, ...others] = mirrored ? condition.args.toReversed() : condition.args;
  const numbers = others.map((each) =>
    each.kind === 'literal' && isInteger(each.type) && each.constant !== null ? Number(each.constant) : Number.NaN,
  );
  const operator = mirrored ? MIRRORED[condition.name] : condition.name;
  if (column?.kind !== 'column' || !/^(<|<=|=|BETWEEN|IN)$/.test(operator ?? '') || numbers.some(Number.isNaN)) {
    return undefined;
  }
  const most = numbers.reduce((a, b) => Math.max(a, b)) - Number(operator === '<');
  const isAll = operator!.startsWith('<') || (operator === '=' && most === 1);
  return { column, most: Math.max(1, Math.min(most, Number.MAX_SAFE_INTEGER)), isAll: isAll && most >= 1 };
}

function limited(plan: Plan, rank: Column, most: number): Plan | undefined {
  if (plan.kind === 'over') {
    const [call, other] = plan.calls;
    const isRank = !other && call!.column.id === rank.id && /^(ROW_NUMBER|RANK|DENSE_RANK)$/.test(call!.name);
    return isRank && most < (plan.limit ?? Number.POSITIVE_INFINITY) ? { ...plan, limit: most } : undefined;
  }
  if (plan.kind !== 'project' && plan.kind !== 'filter' && plan.kind !== 'unnest') return undefined;
  const value = plan.kind !== 'project' ? rank : plan.bindings.find(({ column }) => column.id === rank.id)?.value;
  const input = value?.kind === 'column' ? limited(plan.input, value, most) : undefined;
  return input && { ...plan, input };
}

/** ORDER BY and LIMIT. */
export function limitStream(plan: PlanOf<'sort'>, need: Need, planner: Planner): Stream {
  const { binder } = planner;
  const { keys, limit, offset = 0n } = plan;
  if (limit === undefined) {
    if (offset > 0n) throw invalid('in a stream, OFFSET needs a LIMIT');
    const input = planner.stream(plan.input);
    const [{ value, descending } = { value: undefined, descending: false }] = keys;
    if (!value) return input;
    const isTime = value.kind === 'column' && (hasColumn(input.times, value) || binder.isProcessingTime(value));
    if (isTime && !descending && input.mode === 'inserts') return inTimeOrder(input, keys);
    throw invalid(
      'a stream never ends, so ORDER BY needs a LIMIT, or else a time attribute first and rows that only come',
    );
  }
  const call = resolveAggregate('ROW_NUMBER', [], { windowed: true }, binder.context);
  const rank = binder.column('rank', call.type);
  const over = { partitionBy: [], orderBy: keys };
  const ranked: Plan = {
    kind: 'over',
    input: plan.input,
    calls: [{ column: rank, name: 'ROW_NUMBER', call, args: [], over }],
  };
  const last = offset + limit < 2n ** 62n ? offset + limit : 2n ** 62n;
  const bounds = [
    binder.call('<=', rank, constant(last, types.bigint)),
    ...(offset > 0n ? [binder.call('>', rank, constant(offset, types.bigint))] : []),
  ];
  return planner.stream(project(filter(ranked, binder.all(bounds)), outputsOf(plan).map(passing)), need);
}
