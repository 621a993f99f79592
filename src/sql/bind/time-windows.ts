// TUMBLE, HOP, CUMULATE and SESSION, as table functions and in GROUP BY.
import { isTimestamp, typeName, types, withNullable } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import type { Expression, ExpressionOf, FromOf } from '../parse/ast.ts';
import { enforce, limits } from '../parse/limits.ts';
import { constant, windowTime } from '../plan/intrinsics.ts';
import { type Column, extend, type Plan, type Scalar, type TimeWindows } from '../plan/plan.ts';
import type { Binder, BoundQuery } from './binder.ts';
import { bindExpression, type Site } from './expression.ts';
import type { Fingerprints } from './fingerprints.ts';
import { EMPTY_SCOPE, requireColumn } from './scope.ts';

type WindowFunction = FromOf<'windowed'>['function'];

const BOUND = withNullable(types.timestamp(3), false);

interface Assigner {
  readonly start: Column;
  readonly end: Column;
  /** The window's last millisecond, in the type of the time column. */
  readonly last: Scalar;
  /** Sessions are found separately for each value of `partitionBy`. */
  above(input: Plan, partitionBy: readonly Column[]): Plan;
}

function assigner(name: WindowFunction, time: Scalar, intervals: readonly Expression[], binder: Binder): Assigner {
  if (!isTimestamp(time.type))
    throw invalid(`${name} needs a TIMESTAMP or TIMESTAMP_LTZ column, not ${typeName(time.type)}`);
  if (binder.isProcessingTime(time) && !binder.streaming) {
    throw unsupported('a window of processing time, which only a stream has,', {
      remedy: "use a stored time column, or SET 'execution.runtime-mode' = 'streaming'",
    });
  }
  const windows = shapeOf(
    name,
    intervals.map((interval) => millisOf(interval, binder)),
  );
  // A row is dealt to a window of processing time when it gets here, however long it was kept before.
  const current = binder.isProcessingTime(time) ? binder.call('PROCTIME') : time;
  const local = binder.define(time.kind === 'column' ? time.name : 'time', binder.cast(current, types.timestamp(3)));
  const [start, end] = [binder.column('window_start', BOUND), binder.column('window_end', BOUND)];
  const attribute = binder.streaming ? binder.define(local.column.name, current) : undefined;
  const last = binder.cast(binder.call('-', end, constant(1n, types.intervalMillis)), time.type);
  return {
    start,
    end,
    last: binder.streaming ? windowTime(last, end) : last,
    above: (input, partitionBy) => ({
      kind: 'timeWindow',
      input: extend(input, attribute ? [local, attribute] : [local]),
      attribute: attribute?.column,
      time: local.column,
      windows: windows.kind === 'session' ? { ...windows, partitionBy } : windows,
      start,
      end,
    }),
  };
}

function millisOf(interval: Expression, binder: Binder): bigint {
  const value = bindExpression(interval, { binder, scope: EMPTY_SCOPE, clause: "a window's length" });
  const isLength = value.type.kind === 'INTERVAL_MILLIS' || value.type.kind === 'TIME';
  if (isLength && value.kind === 'literal' && value.constant !== null) return BigInt(value.constant as bigint | number);
  throw invalid('a window needs a constant interval of days, hours, minutes or seconds', { position: interval.at });
}

function shapeOf(name: WindowFunction, lengths: readonly bigint[]): TimeWindows {
  const [step = 0n, size = 0n, offset = 0n] =
    name === 'TUMBLE' || name === 'SESSION' ? [lengths[0], ...lengths] : lengths;
  if (step <= 0n || size <= 0n) throw invalid(`the lengths of ${name} must be positive`);
  if (name === 'SESSION') return { kind: 'session', gap: size, partitionBy: [] };
  if (name === 'CUMULATE' && size % step !== 0n) throw invalid("CUMULATE's size must be a whole number of steps");
  enforce(limits.windowsPerRow, Number(size / step));
  return { kind: name === 'CUMULATE' ? 'cumulate' : 'hop', size, step, offset };
}

export function bindWindowFunction(item: FromOf<'windowed'>, input: BoundQuery, binder: Binder): BoundQuery {
  const owner = `the input of ${item.function}`;
  const windows = assigner(item.function, requireColumn(input.columns, item.time, owner), item.intervals, binder);
  const partitionBy = item.partitionBy.map((name) => requireColumn(input.columns, name, owner));
  const last = binder.define('window_time', windows.last);
  const columns = [...input.columns, windows.start, windows.end, last.column];
  return { plan: extend(windows.above(input.plan, partitionBy), [last]), columns };
}

export interface GroupWindow extends Pick<Assigner, 'above'> {
  readonly call: Expression;
  readonly keys: readonly Column[];
  /** The value of a call such as `TUMBLE_START(…)`, if it is one and has this window's arguments. */
  property(name: string, call: ExpressionOf<'call'>, fingerprints: Fingerprints): Scalar | undefined;
}

export function bindGroupWindow(name: WindowFunction, call: ExpressionOf<'call'>, site: Site): GroupWindow {
  const [time, ...intervals] = call.operands;
  const { start, end, last, above } = site.binder.within(call.at, () => {
    const least = name === 'HOP' ? 2 : 1;
    if (time && intervals.length >= least && intervals.length <= least + Number(name !== 'SESSION')) {
      return assigner(name, bindExpression(time, site), intervals, site.binder);
    }
    throw invalid(`${name} takes a time column and ${least === 1 ? 'an interval' : 'two intervals'}`);
  });
  const properties = new Map([
    [`${name}_START`, start],
    [`${name}_END`, end],
    [`${name}_ROWTIME`, last],
    [`${name}_PROCTIME`, site.binder.call('PROCTIME')],
  ]);
  return {
    call,
    keys: [start, end],
    above,
    property(property, { operands }, fingerprints) {
      const signature = (args: readonly Expression[]): string => args.map((arg) => fingerprints.of(arg)).join();
      return signature(operands) === signature(call.operands) ? properties.get(property) : undefined;
    },
  };
}
