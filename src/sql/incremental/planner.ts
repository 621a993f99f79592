// Chooses the incremental operator for each node of a plan.
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import type { Binder } from '../bind/binder.ts';
import { inStages } from '../emit/tall-expressions.ts';
import { mayUseEventTime } from '../plan/event-time.ts';
import type { Column, Plan, PlanOf } from '../plan/plan.ts';
import { columnsIn, inputsOf, subqueriesOf } from '../plan/traverse.ts';
import { aggregateStream } from './aggregate/aggregate.ts';
import { hasColumn } from './changes.ts';
import { withFilterInJoin } from './filter-joins.ts';
import { joinStream, setOperationStream, subqueryStream } from './joins/joins.ts';
import { lookupStream } from './lookup/lookup-join.ts';
import type { Need, Planner, Stream } from './operator.ts';
import { limitStream, withRankLimits } from './rank/limits.ts';
import { topStream } from './rank/top-n.ts';
import { endChain, rowStream } from './rows/chain.ts';
import { remembering } from './rows/remember.ts';
import { changesStream, scanStream, valuesStream } from './rows/scan.ts';
import { unionStream } from './rows/union.ts';
import { overStream } from './time/over.ts';
import { sessionStream } from './time/session.ts';
import { watermarkStream } from './time/watermark.ts';

export class StreamPlanner implements Planner {
  /** Some operator of the statement may go by event time. */
  readonly timed: boolean;
  /** The ids of the ranks that pick a temporal join's versions. */
  readonly versioned = new Set<number>();
  /** By their lists of columns, which a rewrite of the plan leaves as they are. */
  private readonly leaves = new Map<readonly Column[], Stream>();
  /** The stages into which tall expressions have been split. */
  private readonly lowered = new Set<Plan>();
  /** The scans below a watermark that an operator goes by. */
  private readonly watermarked = new Set<Plan>();

  constructor(
    readonly binder: Binder,
    readonly settings: Options,
    /** The rows go to a SELECT, and not into a table. */
    readonly shown: boolean,
    private readonly root: Plan,
  ) {
    this.timed = mayUseEventTime(root);
  }

  /** No operator between the scan and the statement's output keeps rows or totals. */
  passesThrough(scan: Plan, plan = this.root): boolean {
    const passes =
      /^(project|filter|unnest|watermark|settle)$/.test(plan.kind) ||
      (plan.kind === 'setOperation' && plan.operator === 'UNION' && plan.all) ||
      (plan.kind === 'join' && plan.lookup === true);
    return plan === scan || (passes && inputsOf(plan).some((input) => this.passesThrough(scan, input)));
  }

  given(stream: Stream): Plan {
    const leaf: Plan = { kind: 'values', columns: [...stream.columns], rows: [] };
    this.leaves.set(leaf.columns, endChain(stream));
    return leaf;
  }

  remembering(input: Stream, build: (input: Stream) => Stream): Stream {
    return input.mode === 'inserts' ? build(input) : remembering(endChain(input), build, this.binder);
  }

  hasEventTime(scan: Plan): boolean {
    return this.watermarked.has(scan);
  }

  stream(plan: Plan, need: Need = 'exact'): Stream {
    const given = plan.kind === 'values' && this.leaves.get(plan.columns);
    if (given) return given;
    const { binder } = this;
    const narrowed = withRankLimits(withFilterInJoin(plan, binder), binder);
    if (narrowed !== plan) return this.stream(narrowed, need);
    if (subqueriesOf(plan).length > 0) return subqueryStream(plan, this);
    const lowered = this.lowered.has(plan) ? plan : inStages(plan, ({ type }) => binder.column('', type));
    if (lowered !== plan) {
      for (let stage = lowered; stage !== inputsOf(plan)[0]; stage = inputsOf(stage)[0]!) this.lowered.add(stage);
      return this.stream(lowered, need);
    }
    switch (plan.kind) {
      case 'scan':
        return scanStream(plan, this);
      case 'settle':
        return changesStream(plan, need, this);
      case 'values':
        return valuesStream(plan);
      case 'watermark':
        return this.watermark(plan, need);
      case 'timeWindow':
        return plan.windows.kind === 'session' ? sessionStream(plan, this) : rowStream(plan, need, this);
      case 'filter':
      case 'project':
      case 'unnest':
        return rowStream(plan, need, this);
      case 'aggregate':
        return aggregateStream(plan, need, this);
      case 'over':
        return plan.limit === undefined ? overStream(plan, this) : topStream(plan, need, this);
      case 'sort':
        return limitStream(plan, need, this);
      case 'join':
        if (plan.temporal) this.markVersioned(plan.right);
        return plan.lookup ? this.lookup(plan, need) : joinStream(plan, this);
      case 'setOperation':
        return plan.operator === 'UNION' ? unionStream(plan, need, this) : setOperationStream(plan, this);
    }
  }

  /** `filtered` has the columns that the filters above the plan read. */
  private markVersioned(plan: Plan, filtered: readonly Column[] = []): void {
    if (plan.kind === 'filter') this.markVersioned(plan.input, [...filtered, ...columnsIn(plan.condition)]);
    else if (plan.kind === 'watermark') this.markVersioned(plan.input, filtered);
    else if (plan.kind === 'project') {
      const read = plan.bindings.flatMap(({ column, value }) => (hasColumn(filtered, column) ? columnsIn(value) : []));
      this.markVersioned(plan.input, read);
    } else if (plan.kind === 'over' || plan.kind === 'settle') {
      const harmless =
        plan.kind === 'over'
          ? plan.calls.flatMap(({ column, over }) => [
              column,
              ...over.partitionBy.filter((value) => value.kind === 'column'),
            ])
          : plan.identity;
      // A version that a filter leaves out would not end the one before it.
      const hider = filtered.find((column) => !hasColumn(harmless, column));
      if (hider)
        throw invalid(
          `the right side of a temporal join cannot be filtered by '${hider.name}'; move the condition to the join's ON`,
        );
      if (plan.kind === 'over') this.versioned.add(plan.calls[0]!.column.id);
    }
  }

  private watermark(plan: PlanOf<'watermark'>, need: Need): Stream {
    let scan = plan.input;
    while ('input' in scan) scan = scan.input;
    if (this.timed) this.watermarked.add(scan);
    return watermarkStream(plan, scan as PlanOf<'scan'>, this.stream(plan.input, need), this);
  }

  private lookup(plan: PlanOf<'join'>, need: Need): Stream {
    const build = (left: Stream): Stream => lookupStream(plan, left);
    const shown = need === 'shown' ? this.stream(plan.left, need) : undefined;
    return shown?.kinds ? build(shown) : this.remembering(this.stream(plan.left), build);
  }
}
