// Subqueries and lateral joins become joins.
import { literal } from '../../../engine/sql-text.ts';
import { types, withNullable } from '../../../types/data-type.ts';
import { nullable } from '../../bind/binder.ts';
import { constant } from '../../plan/intrinsics.ts';
import {
  type Aggregation,
  type Binding,
  conjunctsOf,
  extend,
  filter,
  outputsOf,
  type Plan,
  type PlanOf,
  type Scalar,
  type Subquery,
} from '../../plan/plan.ts';
import { hasColumn } from '../changes.ts';
import type { Planner } from '../operator.ts';
import { writer } from '../rows/stateless.ts';
import { Decorrelator, type Pulled } from './decorrelate.ts';
import { type JoinRequest, planJoin } from './plan-join.ts';
import { hasSubquery, substituted, when } from './scalars.ts';

const TRUE = constant(true, types.boolean);

/** A subquery's test, as a search among its rows: TRUE if `found` has one, else NULL if `doubt` has one, else FALSE. */
interface Search {
  readonly found: Pick<Pulled, 'plan' | 'conjuncts'>;
  readonly doubt: Pick<Pulled, 'plan' | 'conjuncts'> | undefined;
  /** The test is the opposite of that. */
  readonly negated: boolean;
}

/** Rows to which subqueries are joined, one after another. */
export class OuterRows {
  constructor(
    public plan: Plan,
    private readonly planner: Planner,
  ) {}

  /** The expression without subqueries. Their results are now columns of the rows. */
  resolve(scalar: Scalar): Scalar {
    if (!('args' in scalar) || !hasSubquery(scalar)) return scalar;
    const resolved = { ...scalar, args: scalar.args.map((arg) => this.resolve(arg)) };
    return resolved.kind === 'subquery' ? this.resultOf(resolved) : resolved;
  }

  /** Keeps the rows that meet the condition. */
  keep(condition: Scalar): void {
    const { binder } = this.planner;
    const conjuncts = conjunctsOf(condition);
    this.plan = filter(this.plan, binder.all(conjuncts.filter((each) => !hasSubquery(each))));
    for (const conjunct of conjuncts.filter(hasSubquery)) {
      const inverted = conjunct.kind === 'call' && conjunct.name === 'NOT';
      const test = inverted ? conjunct.args[0]! : conjunct;
      if (test.kind !== 'subquery' || test.test === 'value' || this.aggregateOf(test.plan)) {
        const resolved = this.resolve(conjunct);
        this.plan = filter(this.plan, resolved);
        continue;
      }
      const { found, doubt, negated } = this.search({ ...test, args: test.args.map((arg) => this.resolve(arg)) });
      this.join(negated === inverted ? 'semi' : 'anti', found);
      if (negated !== inverted && doubt) this.join('anti', doubt);
    }
  }

  /** Joins each row with its rows of `plan`, and gives the values of that plan's outputs. */
  apply(plan: Plan, kind: 'inner' | 'left', single = false): Scalar[] {
    const aggregate = this.aggregateOf(plan);
    if (aggregate) {
      const present = this.applyOneRow(plan, aggregate);
      if (kind === 'inner') this.plan = filter(this.plan, present);
      return outputsOf(plan).map((column) => (present && kind === 'left' ? when(present, column) : column));
    }
    const pulled = this.decorrelator.joinable(plan);
    if (kind === 'inner' || pulled.deferred.length === 0) {
      this.join(kind, pulled, { single });
      return outputsOf(plan).map((column) => substituted(kind === 'left' ? nullable(column) : column, pulled.deferred));
    }
    const matched = this.joinMatched(pulled, single);
    return outputsOf(plan).map((column) => when(matched, substituted(column, pulled.deferred)));
  }

  private get decorrelator(): Decorrelator {
    return new Decorrelator(this.plan, this.planner.binder);
  }

  private resultOf(subquery: Subquery): Scalar {
    const { binder } = this.planner;
    const { test, plan } = subquery;
    if (test === 'value') return this.apply(plan, 'left', true)[0]!;
    const aggregate = this.aggregateOf(plan);
    if (aggregate) {
      const present = binder.call('IS TRUE', this.applyOneRow(plan, aggregate) ?? TRUE);
      if (test === 'exists') return present;
      return when(present, binder.call(test.operator, subquery.args[0]!, outputsOf(plan)[0]!), `${test.all}`);
    }
    const { found, doubt, negated } = this.search(subquery);
    const marked = (rows: Search['found']): Scalar => {
      const mark = binder.column('found', withNullable(types.boolean, false));
      this.join('mark', rows, { mark });
      return mark;
    };
    const sure = marked(found);
    const result = doubt
      ? binder.call('OR', sure, binder.call('AND', marked(doubt), constant(null, types.boolean)))
      : sure;
    return negated ? binder.call('NOT', result) : result;
  }

  private search({ test, plan, args: [operand] }: Subquery): Search {
    const { binder } = this.planner;
    const pulled = this.decorrelator.joinable(plan);
    if (typeof test === 'string') return { found: pulled, doubt: undefined, negated: false };
    const value = substituted(outputsOf(plan)[0]!, pulled.deferred);
    const compared = binder.call(test.operator, operand!, value);
    // ALL holds unless there is a row to the contrary.
    const contrary = test.operator === '<>' ? binder.call('=', operand!, value) : binder.call('NOT', compared);
    const found = { plan: pulled.plan, conjuncts: [...pulled.conjuncts, test.all ? contrary : compared] };
    if (!operand!.type.nullable && !value.type.nullable) return { found, doubt: undefined, negated: test.all };
    // As a column this has two distinct values, so that the rows seldom change.
    const isNull = binder.define('is_null', binder.call('IS NULL', value));
    const early = pulled.deferred.length === 0;
    const either = [
      early ? isNull.column : isNull.value,
      ...(operand!.type.nullable ? [binder.call('IS NULL', operand!)] : []),
    ];
    const conjuncts = [...pulled.conjuncts, either.length > 1 ? binder.apply('OR', either) : either[0]!];
    return { found, doubt: { plan: extend(pulled.plan, early ? [isNull] : []), conjuncts }, negated: test.all };
  }

  /** The correlated aggregate without keys from whose one row the plan is made, if there is one. */
  private aggregateOf(plan: Plan): PlanOf<'aggregate'> | undefined {
    if (plan.kind === 'aggregate') {
      return plan.keys.length === 0 && !plan.sets && this.decorrelator.isCorrelated(plan) ? plan : undefined;
    }
    const keepsRow = plan.kind === 'sort' && plan.limit !== 0n && !plan.offset;
    return plan.kind === 'project' || plan.kind === 'filter' || keepsRow ? this.aggregateOf(plan.input) : undefined;
  }

  /** Adds the columns of a plan that has at most one row for each of these. Gives the test for its having one, if any. */
  private applyOneRow(plan: Plan, aggregate: PlanOf<'aggregate'>): Scalar | undefined {
    const { binder } = this.planner;
    if (plan === aggregate) {
      const calls = aggregate.calls.map((call) => ({
        ...call,
        column: binder.column(call.column.name, call.column.type),
      }));
      const matched = this.joinMatched(this.decorrelator.grouped({ ...aggregate, calls }), false);
      this.extend(
        aggregate.calls.map(({ column }, i) => ({
          column,
          value: when(matched, calls[i]!.column, ofNoRows(calls[i]!)),
        })),
      );
      return undefined;
    }
    const present = this.applyOneRow((plan as PlanOf<'project' | 'filter' | 'sort'>).input, aggregate);
    if (plan.kind === 'project') {
      const added = plan.bindings.filter(({ column }) => !hasColumn(outputsOf(this.plan), column));
      this.extend(added.map(({ column, value }) => ({ column, value: present ? when(present, value) : value })));
    }
    if (plan.kind !== 'filter') return present;
    const kept = binder.define('present', binder.all([...(present ? [present] : []), plan.condition])!);
    this.extend([kept]);
    return kept.column;
  }

  /** A left join. Gives a column that is NULL where there was no match. */
  private joinMatched({ plan, conjuncts }: Pulled, single: boolean): Scalar {
    const matched = this.planner.binder.define('matched', TRUE);
    this.join('left', { plan: extend(plan, [matched]), conjuncts }, { single });
    return nullable(matched.column);
  }

  private extend(bindings: readonly Binding[]): void {
    this.plan = extend(this.plan, bindings);
  }

  private join(kind: JoinRequest['kind'], { plan, conjuncts }: Search['found'], more: Partial<JoinRequest> = {}): void {
    this.plan = this.planner.given(planJoin({ kind, sides: [this.plan, plan], conjuncts, ...more }, this.planner));
  }
}

/** The engine's SQL for the aggregate of no rows. */
function ofNoRows({ call, args, column }: Aggregation): string {
  if (column.type.nullable) return 'NULL';
  const nothing = args.map((arg) => (arg.kind === 'literal' ? writer.scalar(arg) : literal(null, arg.type)));
  return `(SELECT ${call.emit(nothing)} WHERE false)`;
}
