// OVER in the order of a time attribute. Each row gets its values once, from the rows before it.
import { invalid, unsupported } from '../../../types/errors.ts';
import { nameOf, namesOf } from '../../emit/scalars.ts';
import { operatorText } from '../../plan/describe.ts';
import {
  type Column,
  type OverWindow,
  outputsOf,
  type PlanOf,
  passing,
  project,
  type WindowedAggregation,
} from '../../plan/plan.ts';
import { Accumulators, isAdditive, isExtreme, isPositional, primitivesOf } from '../aggregate/accumulators.ts';
import { addedName, slotColumns, slotName } from '../aggregate/groups.ts';
import { operandsOf, withOperands } from '../aggregate/operands.ts';
import {
  ARRIVAL,
  Arrivals,
  distinctColumns,
  hasColumn,
  listOf,
  ONE,
  partitionSql,
  type StagedChanges,
  sameKeysSql,
  staged,
  stageRows,
  withoutColumns,
} from '../changes.ts';
import type { Operator, OperatorContext, Planner, Step, Stream } from '../operator.ts';
import { RowState } from '../row-state.ts';
import { writer } from '../rows/stateless.ts';
import { inTimeOrder } from './time-order.ts';
import { noTimeAttribute } from './windows.ts';

/** One window's calls, with the partition's columns and the time that orders its rows. */
interface Series {
  readonly key: readonly Column[];
  readonly time: Column;
  readonly byEventTime: boolean;
  readonly calls: readonly WindowedAggregation[];
}

/** Adds its calls' columns to rows that have an `arrival`, in any order. */
type Stage = (rows: StagedChanges, step: Step) => Promise<StagedChanges>;

export function overStream(plan: PlanOf<'over'>, planner: Planner): Stream {
  const { binder } = planner;
  const { input: operands, calls } = withOperands(plan.input, outputsOf(plan.input), plan.calls, binder);
  const input = planner.stream(operands);
  const time = timeOf(calls, input, planner);
  const byEventTime = hasColumn(input.times, time);
  const ordered = byEventTime ? inTimeOrder(input, calls[0]!.over.orderBy) : input;
  const framed = calls.map((call) => ({ ...call, over: framedWindow(call, byEventTime) }));
  const stream: Stream = {
    description: operatorText(plan),
    inputs: [ordered],
    columns: [...input.columns, ...calls.map(({ column }) => column)],
    mode: 'inserts',
    keys: input.keys,
    times: ordered.times,
    open: (context) => overOperator(input.columns, { time, byEventTime, calls: framed }, context),
  };
  return planner.stream(project(planner.given(stream), outputsOf(plan).map(passing)));
}

function timeOf(calls: readonly WindowedAggregation[], input: Stream, { binder }: Planner): Column {
  const time = calls[0]!.over.orderBy[0]?.value;
  for (const { name, over } of calls) {
    const [first, second] = over.orderBy;
    const isTime =
      first?.value.kind === 'column' && (hasColumn(input.times, first.value) || binder.isProcessingTime(first.value));
    if (
      /^(ROW_NUMBER|RANK|DENSE_RANK)$/.test(name) &&
      (!isTime || first.descending || second || input.mode !== 'inserts')
    ) {
      throw invalid(
        `in a stream, ${name} needs a bound in an outer query, as in WHERE place <= 10, and no other OVER beside it`,
      );
    }
    if (/^(LEAD|NTILE|PERCENT_RANK|CUME_DIST)$/.test(name) || (over.frame && over.frame.end.side === 'FOLLOWING')) {
      throw unsupported(`${over.frame ? 'FOLLOWING' : name} in a stream, which needs rows that have not come yet,`, {
        remedy: 'run the query in batch mode',
      });
    }
    if (first?.value.kind === 'column' && !isTime) throw noTimeAttribute('OVER', first.value);
    if (!isTime || first.descending || second || (first.value as Column).id !== (time as Column).id) {
      throw invalid('in a stream, every OVER of a SELECT needs ORDER BY the same time attribute alone, ascending');
    }
  }
  if (input.mode !== 'inserts')
    throw unsupported('OVER on a stream that updates or deletes rows', {
      remedy: 'run the query in batch mode, or on a stream that only inserts',
    });
  return time as Column;
}

/** Rows of one time are peers only under RANGE, and by processing time only if that has a length. */
function framedWindow({ name, over }: WindowedAggregation, byEventTime: boolean): OverWindow {
  const frame = over.frame ?? { unit: 'RANGE', start: { side: 'PRECEDING' }, end: { side: 'CURRENT ROW' } };
  const measured = frame.start.offset !== undefined || frame.end.offset !== undefined;
  const isRank = /^(RANK|DENSE_RANK)$/.test(name);
  const hasPeers = !/^(ROW_NUMBER|LAG)$/.test(name) && (frame.unit === 'RANGE' || isRank) && (byEventTime || measured);
  if (hasPeers) return { ...over, frame };
  const orderBy = [{ value: ARRIVAL, descending: false, nullsFirst: false }];
  return { ...over, orderBy, frame: { ...frame, unit: 'ROWS' } };
}

function overOperator(columns: readonly Column[], all: Omit<Series, 'key'>, context: OperatorContext): Operator {
  const arrivals = new Arrivals(context.saved);
  const series = new Map<string, Series>();
  for (const call of all.calls) {
    const key = distinctColumns(call.over.partitionBy.filter((value) => value.kind === 'column'));
    const name = `${isRunning(call) ? call.over.frame!.unit : ''} ${namesOf(key)}`;
    series.set(name, { ...all, key, calls: [...(series.get(name)?.calls ?? []), call] });
  }
  const stages = [...series.values()].map((each, i) =>
    (isRunning(each.calls[0]!) ? runningStage : trailingStage)(each, `series${i}`, context),
  );
  return {
    save: () => arrivals.save(),
    async step([input], step) {
      const fresh = await staged(step.work, input!.changes);
      if (!fresh) return { changes: undefined };
      const items = listOf(namesOf(columns), `${arrivals.number(fresh)} AS arrival`);
      let rows = { ...fresh, sql: `SELECT ${items} FROM ${fresh.table}` };
      for (const stage of stages) rows = await stage(rows, step);
      return {
        changes: { sql: `SELECT *, ${ONE} AS weight FROM (${rows.sql}) ORDER BY arrival`, rowCount: rows.rowCount },
      };
    },
  };
}

/** Its value follows from what the rows before have accumulated. */
function isRunning(call: WindowedAggregation): boolean {
  if (call.name === 'ROW_NUMBER') return true;
  const { start, end } = call.over.frame!;
  if (start.side !== 'PRECEDING' || start.offset || end.side !== 'CURRENT ROW') return false;
  return primitivesOf(call).every(
    (each) => !each.distinct && (isAdditive(each) || isExtreme(each) || isPositional(each)),
  );
}

function runningStage({ key, calls }: Series, name: string, context: OperatorContext): Stage {
  const accumulators = new Accumulators(false);
  const results = calls.map((call) => (call.name === 'ROW_NUMBER' ? slotName(0) : accumulators.add(call)(slotName)));
  const { slots } = accumulators;
  const state = new RowState(context, name, { key, identity: [], values: slotColumns(slots) });
  return async (rows, { work }) => {
    const window = writer.window(calls[0]!.over);
    const added = slots.map((slot, i) => `${slot.partial(window)} AS ${addedName(i)}`);
    const merged = slots.map((slot, i) => `${slot.merged(`old.${slotName(i)}`, addedName(i))} AS ${slotName(i)}`);
    const all = (await stageRows(
      work,
      `SELECT fresh.* EXCLUDE (${listOf(slots.map((_, i) => addedName(i)))}), ${listOf(merged)}
      FROM (SELECT *, ${listOf(added)}, arrival = max(arrival) OVER (${partitionSql(key)}) AS latest FROM (${rows.sql})) AS fresh
      LEFT JOIN (${await state.fetch(work, rows)}) AS old ON ${sameKeysSql(key, 'fresh', 'old')}`,
    ))!;
    await state.write(work, `SELECT *, ${ONE} AS weight FROM ${all.table} WHERE latest`, all.rowCount);
    const items = results.map((sql, i) => `${sql} AS ${nameOf(calls[i]!.column)}`);
    return {
      ...all,
      sql: `SELECT * EXCLUDE (latest, ${namesOf(slotColumns(slots))}), ${listOf(items)} FROM ${all.table}`,
    };
  };
}

/** How far back a call can look from a later row. */
function reachOf({ name, args, over }: WindowedAggregation): { rows: number; millis: number } {
  const { unit, start } = over.frame!;
  const offset = name === 'LAG' ? args[1] : start.offset;
  const length = offset?.kind === 'literal' ? Number(offset.constant) : Number.POSITIVE_INFINITY;
  if (name === 'LAG') return { rows: offset ? length : 1, millis: -1 };
  const isEndless = /RANK$/.test(name) || (start.side === 'PRECEDING' && !start.offset);
  if (isEndless) return { rows: Number.POSITIVE_INFINITY, millis: -1 };
  const reach = start.offset ? length : 0;
  return unit === 'ROWS' ? { rows: reach, millis: -1 } : { rows: 0, millis: reach };
}

/** Keeps each partition's last rows, and runs the calls over those and the new ones. */
function trailingStage({ key, time, byEventTime, calls }: Series, name: string, context: OperatorContext): Stage {
  const reaches = calls.map(reachOf);
  const [count, millis] = [
    Math.max(...reaches.map((each) => each.rows)),
    Math.max(...reaches.map((each) => each.millis)),
  ];
  const values = withoutColumns(distinctColumns([time, ...operandsOf(calls)]), key);
  const expires = count === 0;
  const state = new RowState(context, name, { key, identity: [ARRIVAL], values, time: expires ? time : undefined });
  const partition = partitionSql(key);
  const needed = [
    `row_number() OVER (${partition} ORDER BY arrival DESC) <= ${Math.min(count, Number.MAX_SAFE_INTEGER)}`,
    ...(millis < 0
      ? []
      : [`epoch_ms(${nameOf(time)}) >= epoch_ms(max(${nameOf(time)}) OVER (${partition})) - ${millis}`]),
  ];
  return async (rows, { work, before, now }) => {
    const both = `SELECT *, false AS held FROM (${rows.sql}) UNION ALL BY NAME
      SELECT * EXCLUDE (weight), true AS held FROM (${await state.fetch(work, rows)})`;
    const results = calls.map((call) => writer.aggregation(call, call.over));
    const all = (await stageRows(
      work,
      `SELECT *, ${listOf(results)}, ${needed.join(' OR ')} AS needed FROM (${both})`,
    ))!;
    const weight = `CASE WHEN needed THEN ${ONE} ELSE -1 END AS weight`;
    await state.write(work, `SELECT *, ${weight} FROM ${all.table} WHERE held <> needed`, all.rowCount);
    if (expires) await state.drop(work, (byEventTime ? before : now - 1) - millis);
    return { ...rows, sql: `SELECT * EXCLUDE (held, needed) FROM ${all.table} WHERE NOT held` };
  };
}
