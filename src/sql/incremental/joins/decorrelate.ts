// Turns a plan that refers to outer columns into one that does not, and a condition by which to join it.
import { types } from '../../../types/data-type.ts';
import { unsupported } from '../../../types/errors.ts';
import type { Binder } from '../../bind/binder.ts';
import { resolveAggregate } from '../../functions/registry.ts';
import { constant } from '../../plan/intrinsics.ts';
import {
  type Binding,
  type Column,
  conjunctsOf,
  extend,
  filter,
  outputsOf,
  type Plan,
  type PlanOf,
  passing,
  project,
  type Scalar,
} from '../../plan/plan.ts';
import { scalarsOf } from '../../plan/traverse.ts';
import { hasColumn } from '../changes.ts';
import { equalityOf } from './condition.ts';
import { columnsInPlan, columnsReached, hasSubquery, substituted } from './scalars.ts';

export interface Pulled {
  /** It refers to no outer column. */
  readonly plan: Plan;
  /** Which of its rows belong to an outer row. */
  readonly conjuncts: readonly Scalar[];
  /** Outputs that depend on the outer row, and so are computed after the join. */
  readonly deferred: readonly Binding[];
}

const OPERATOR_NAMES: Partial<Record<Plan['kind'], string>> = {
  aggregate: 'a nested aggregate without GROUP BY, or grouping sets',
  join: 'an outer, lateral or temporal join',
  setOperation: 'UNION, INTERSECT or EXCEPT',
  timeWindow: 'a time window',
  values: 'VALUES',
};

export class Decorrelator {
  private readonly outerColumns: readonly Column[];

  constructor(
    private readonly outer: Plan,
    private readonly binder: Binder,
  ) {
    this.outerColumns = outputsOf(outer);
  }

  isCorrelated(plan: Plan): boolean {
    return columnsInPlan(plan).some((column) => hasColumn(this.outerColumns, column));
  }

  /** The conjuncts and the deferred values have no subqueries. */
  joinable(plan: Plan): Pulled {
    const pulled = this.pull(plan);
    const nested = [...pulled.conjuncts, ...pulled.deferred.map(({ value }) => value)].some(hasSubquery);
    return nested ? this.perOuterRow(plan, pulled, (input) => input) : pulled;
  }

  /** The aggregate of the rows of each outer row that has any. */
  grouped(plan: PlanOf<'aggregate'>): Pulled {
    return this.perOuterRow(plan, this.pull(plan.input), (input, keys) => ({
      ...plan,
      input,
      keys: [...keys, ...plan.keys],
    }));
  }

  private pull(plan: Plan): Pulled {
    if (!this.isCorrelated(plan)) return { plan, conjuncts: [], deferred: [] };
    switch (plan.kind) {
      case 'filter':
        return this.filtered(this.pull(plan.input), plan.condition);
      case 'project':
        return this.projected(this.pull(plan.input), plan.bindings);
      case 'join':
        return this.joined(plan);
      case 'aggregate':
        if (plan.keys.length > 0 && !plan.sets) return this.grouped(plan);
        break;
      case 'over':
        return this.perOuterRow(plan, this.pull(plan.input), (input, keys) => ({
          ...plan,
          input,
          calls: plan.calls.map((call) => ({
            ...call,
            over: { ...call.over, partitionBy: [...keys, ...call.over.partitionBy] },
          })),
        }));
      case 'unnest':
        return this.perOuterRow(plan, this.pull(plan.input), (input) => ({ ...plan, input }));
      case 'sort':
        if (plan.limit === undefined && !plan.offset) return this.pull(plan.input);
        return this.perOuterRow(plan, this.pull(plan.input), (input, keys) => this.firstRows(plan, input, keys));
    }
    return refuse(plan);
  }

  private isOuter = (scalar: Scalar): boolean =>
    columnsReached(scalar).some((column) => hasColumn(this.outerColumns, column));

  private filtered({ plan, conjuncts, deferred }: Pulled, condition: Scalar | undefined): Pulled {
    const all = condition ? conjunctsOf(substituted(condition, deferred)) : [];
    const local = this.binder.all(all.filter((each) => !this.isOuter(each)));
    return { plan: filter(plan, local), conjuncts: [...conjuncts, ...all.filter(this.isOuter)], deferred };
  }

  private projected(below: Pulled, bindings: readonly Binding[]): Pulled {
    const all = bindings.map(({ column, value }) => ({ column, value: substituted(value, below.deferred) }));
    const [deferred, local] = [
      all.filter(({ value }) => this.isOuter(value)),
      all.filter(({ value }) => !this.isOuter(value)),
    ];
    const needed = [...below.conjuncts, ...deferred.map(({ value }) => value)].flatMap(columnsReached);
    const bound = local.map(({ column }) => column);
    const passed = outputsOf(below.plan).filter((column) => hasColumn(needed, column) && !hasColumn(bound, column));
    return { plan: project(below.plan, [...local, ...passed.map(passing)]), conjuncts: below.conjuncts, deferred };
  }

  private joined(plan: PlanOf<'join'>): Pulled {
    const left = this.pull(plan.left);
    const onlyLeft =
      !this.isCorrelated(plan.right) && !scalarsOf(plan).some(this.isOuter) && left.deferred.length === 0;
    if (onlyLeft && (plan.type === 'inner' || plan.type === 'left'))
      return { ...left, plan: { ...plan, left: left.plan } };
    if (plan.type !== 'inner' || plan.lateral || plan.lookup || plan.temporal) return refuse(plan);
    const right = this.pull(plan.right);
    const crossed = {
      plan: { ...plan, left: left.plan, right: right.plan, condition: undefined },
      conjuncts: [...left.conjuncts, ...right.conjuncts],
      deferred: [...left.deferred, ...right.deferred],
    };
    return this.filtered(crossed, plan.condition);
  }

  /**
   * Lets `build` do for all outer rows at once what `plan` does with its input for one: it gets `keys` that tell the
   * outer rows' inputs apart. Equalities give such keys. Otherwise the input is joined with the distinct outer values.
   */
  private perOuterRow(plan: Plan, input: Pulled, build: (input: Plan, keys: Column[]) => Plan): Pulled {
    const { binder, outerColumns } = this;
    const inner = outputsOf(input.plan);
    const equalities = input.conjuncts.map((each) =>
      hasSubquery(each) ? undefined : equalityOf(each, inner, outerColumns, binder),
    );
    const simple =
      equalities.every((each) => each?.exact) && input.deferred.length === 0 && !scalarsOf(plan).some(this.isOuter);
    const parameters = outerColumns.filter((column) => hasColumn(columnsInPlan(plan), column));
    const ties = simple
      ? equalities.map((each) => each!)
      : parameters.map((column) => ({ values: [column, column], nullSafe: true }));
    const keys = ties.map(({ values }) => binder.define('key', values[0]!));
    const values: Plan = { kind: 'aggregate', input: this.outer, keys: parameters, calls: [] };
    const crossed: Plan = {
      kind: 'join',
      type: 'inner',
      left: values,
      right: input.plan,
      condition: undefined,
      lateral: false,
    };
    const rows = simple ? input.plan : filter(crossed, binder.all(input.conjuncts));
    const keyColumns = keys.map(({ column }) => column);
    const built = build(extend(rows, [...input.deferred, ...keys]), keyColumns);
    return {
      plan: project(built, [...outputsOf(plan), ...keyColumns].map(passing)),
      conjuncts: ties.map((tie, i) =>
        binder.call(tie.nullSafe ? 'IS NOT DISTINCT FROM' : '=', keyColumns[i]!, tie.values[1]!),
      ),
      deferred: [],
    };
  }

  private firstRows({ keys: orderBy, limit, offset = 0n }: PlanOf<'sort'>, input: Plan, partitionBy: Column[]): Plan {
    const { binder } = this;
    const call = resolveAggregate('ROW_NUMBER', [], { windowed: true }, binder.context);
    const column = binder.column('rank', call.type);
    const ranked: Plan = {
      kind: 'over',
      input,
      calls: [{ column, name: 'ROW_NUMBER', call, args: [], over: { partitionBy, orderBy } }],
    };
    const bound = (operator: string, rank: bigint): Scalar =>
      binder.call(operator, column, constant(rank, types.bigint));
    return filter(
      ranked,
      binder.all([
        ...(offset ? [bound('>', offset)] : []),
        ...(limit === undefined ? [] : [bound('<=', offset + limit)]),
      ]),
    );
  }
}

function refuse({ kind }: Plan): never {
  throw unsupported(`in a stream, a subquery that refers to outer columns within ${OPERATOR_NAMES[kind] ?? kind}`, {
    remedy: 'write it as a join, or run the query in batch mode',
  });
}
