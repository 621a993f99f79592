// Overlapping windows share their work: rows that fall in the same run of windows are accumulated once, as a slice, and
// a window that closes adds its slices up.
import type { Work } from '../../../engine/work.ts';
import { types } from '../../../types/data-type.ts';
import { windowFloorSql } from '../../emit/row-operators.ts';
import { nameOf, namesOf } from '../../emit/scalars.ts';
import { operatorText } from '../../plan/describe.ts';
import {
  type Aggregation,
  type Binding,
  type Column,
  filter,
  type Plan,
  type PlanOf,
  passing,
  project,
  type TimeWindows,
} from '../../plan/plan.ts';
import { columnsIn, subqueriesOf, varies } from '../../plan/traverse.ts';
import { hasColumn, listOf, millisSql, ONE, type StagedChanges, stageRows, withoutColumns } from '../changes.ts';
import { substituted } from '../joins/scalars.ts';
import type { Changes, Input, Operator, Planner, Result, Step, Stream } from '../operator.ts';
import { WindowCloser, windowsOf } from '../time/windows.ts';
import { isAdditive, isExtreme, primitivesOf } from './accumulators.ts';
import { Groups, slotName } from './groups.ts';
import { operandsOf } from './operands.ts';

type Overlapping = PlanOf<'timeWindow'> & { readonly windows: Extract<TimeWindows, { readonly step: bigint }> };

/** The ends of a slice's first and last window, in milliseconds of wall-clock time. */
const FIRST: Column = { kind: 'column', id: -30, name: 'first_end', type: types.bigint };
const LAST: Column = { kind: 'column', id: -31, name: 'last_end', type: types.bigint };

/** A plan with its windows taken out. */
interface Unwindowed {
  readonly windowed: Overlapping;
  /** The outputs that follow from a window's bounds alone. */
  readonly bounds: readonly Binding[];
  /** Yields the other outputs and the time, from the input of the windows. */
  above(input: Plan): Plan;
}

function unwindowed(plan: Plan): Unwindowed | undefined {
  if (plan.kind === 'timeWindow') {
    const overlaps = plan.windows.kind !== 'session' && plan.windows.size > plan.windows.step;
    const bounds = [plan.start, plan.end].map(passing);
    return overlaps ? { windowed: plan as Overlapping, bounds, above: (input) => input } : undefined;
  }
  if ((plan.kind !== 'project' && plan.kind !== 'filter') || subqueriesOf(plan).length > 0) return undefined;
  const below = unwindowed(plan.input);
  if (!below) return undefined;
  const isBound = ({ id }: Column): boolean => below.bounds.some(({ column }) => column.id === id);
  if (plan.kind === 'filter') {
    const above = (input: Plan): Plan => filter(below.above(input), plan.condition);
    return columnsIn(plan.condition).some(isBound) ? undefined : { ...below, above };
  }
  const bounds = plan.bindings.filter(({ value }) => columnsIn(value).some(isBound));
  if (bounds.some(({ value }) => varies(value) || !columnsIn(value).every(isBound))) return undefined;
  const { windowed } = below;
  const others = plan.bindings.filter((each) => !bounds.includes(each) && each.column.id !== windowed.time.id);
  return {
    windowed,
    bounds: bounds.map(({ column, value }) => ({ column, value: substituted(value, below.bounds) })),
    above: (input) => project(below.above(input), [...others, passing(windowed.time)]),
  };
}

/** Undefined unless it groups inserts by overlapping windows, with calls whose running values can be added up. */
export function slicedStream(
  plan: PlanOf<'aggregate'>,
  operands: Plan,
  calls: readonly Aggregation[],
  planner: Planner,
): Stream | undefined {
  const found = unwindowed(operands);
  const adds = calls.flatMap(primitivesOf).every((each) => isExtreme(each) || (isAdditive(each) && !each.distinct));
  if (!found || !adds) return undefined;
  const { windowed, bounds } = found;
  const { start, end } = windowed;
  const boundColumns = bounds.map(({ column }) => column);
  const isKey = (bound: Column): boolean =>
    bounds.some(({ value }) => value.kind === 'column' && value.id === bound.id);
  if (operandsOf(calls).some((operand) => hasColumn(boundColumns, operand)) || !isKey(start) || !isKey(end))
    return undefined;
  const rows = planner.stream(windowed.input);
  if (rows.mode !== 'inserts') return undefined;
  const window = windowsOf(windowed, rows, planner.binder);
  const closer = WindowCloser.of({ window }, [start, end])!;
  const key = withoutColumns(plan.keys, boundColumns);
  const results = calls.map(({ column }) => column);
  const sliced: Stream = {
    description: `Window ${operatorText(plan).replace('A', 'a')}\n${operatorText(windowed)}, in slices`,
    inputs: [planner.stream(found.above(planner.given(rows)))],
    columns: [...key, start, end, ...results],
    mode: 'inserts',
    keys: [[...key, start, end]],
    times: [],
    window,
    open(context) {
      const groups = new Groups(context, { key: [...key, FIRST, LAST], time: FIRST }, calls, false);
      return new Slices(windowed, key, results, groups, closer);
    },
  };
  const keys = plan.keys.map((column) => bounds.find((each) => each.column.id === column.id) ?? passing(column));
  return planner.stream(project(planner.given(sliced), [...keys, ...results.map(passing)]));
}

class Slices implements Operator {
  private now = 0;

  constructor(
    private readonly plan: Overlapping,
    private readonly key: readonly Column[],
    private readonly results: readonly Column[],
    private readonly groups: Groups,
    private readonly closer: WindowCloser,
  ) {}

  wakeAt(): number {
    return this.closer.wakeAt(this.groups.state.earliest, this.now);
  }

  async step([input]: readonly Input[], step: Step): Promise<Result> {
    this.now = step.now;
    if (input!.changes) await this.groups.update(step.work, this.sliced(input!.changes, step));
    return { changes: await this.close(step.work, this.closer.closed(step)) };
  }

  /** A row's slice begins with the first of its windows that was still open when it arrived. */
  private sliced(changes: Changes, step: Step): Changes {
    const { windows, time } = this.plan;
    const last = `${windowFloorSql(windows, windows.kind === 'hop' ? windows.step : windows.size)} + ${windows.size}`;
    const timed = `SELECT *, epoch_ms(${nameOf(time)}) AS moment, ${this.closer.closedBeforeSql(changes, step)} AS closed FROM (${changes.sql})`;
    return {
      sql: `SELECT *, ${this.firstEndAfter('greatest(moment, closed)')} AS first_end
        FROM (SELECT *, ${last} AS last_end FROM (${timed})) WHERE last_end > closed`,
      rowCount: changes.rowCount,
    };
  }

  private async close(work: Work, bound: number): Promise<StagedChanges | undefined> {
    const { groups, key } = this;
    const { windows, start, end } = this.plan;
    const found = await groups.state.due(work, bound);
    const due = found && (await stageRows(work, found));
    if (!due) return undefined;
    const closed = millisSql(bound);
    const ends = `SELECT *, unnest(range(first_end, least(last_end, ${closed}) + 1, ${windows.step})) AS closes FROM ${due.table}`;
    const opens = `${windows.kind === 'hop' ? 'closes' : 'last_end'} - ${windows.size}`;
    const bounded = `SELECT *, epoch_ms(${opens}) AS ${nameOf(start)}, epoch_ms(closes) AS ${nameOf(end)} FROM (${ends})`;
    const results = this.results.map((column, i) => `${groups.results[i]!(slotName)} AS ${nameOf(column)}`);
    const closing = await stageRows(
      work,
      `SELECT ${listOf(namesOf([...key, start, end]), results, `${ONE} AS weight`)}
      FROM (${groups.combinedSql([...key, start, end], bounded, slotName)}) ORDER BY ${nameOf(end)}`,
    );
    await groups.drop(work, bound);
    await groups.absorb(
      work,
      `SELECT * REPLACE (${this.firstEndAfter(closed)} AS first_end) FROM ${due.table} WHERE last_end > ${closed}`,
    );
    return closing;
  }

  private firstEndAfter(millis: string): string {
    const { step } = this.plan.windows;
    return `last_end - (last_end - ${millis} - 1) // ${step} * ${step}`;
  }
}
