// When a time window closes, and which rows come too late for theirs.
import { castSql } from '../../../expr/cast.ts';
import { types } from '../../../types/data-type.ts';
import { invalid } from '../../../types/errors.ts';
import { MILLIS_PER_DAY } from '../../../types/temporal.ts';
import { checkTimeZone, type TimeZone } from '../../../types/time-zone.ts';
import type { Binder } from '../../bind/binder.ts';
import { nameOf } from '../../emit/scalars.ts';
import type { Column, PlanOf } from '../../plan/plan.ts';
import { hasColumn, millisSql } from '../changes.ts';
import type { Changes, Step, Stream, WindowColumns } from '../operator.ts';

/** Well within the engine's timestamps, and before any that SQL can write. */
const LONG_AGO = -1e15;
const RECHECK_MILLIS = 200;

export function windowsOf(plan: PlanOf<'timeWindow'>, input: Stream, binder: Binder): WindowColumns {
  const attribute = plan.attribute!;
  const byProcessingTime = binder.isProcessingTime(attribute);
  if (!byProcessingTime && !hasColumn(input.times, attribute)) throw noTimeAttribute('a window', attribute);
  const zone = checkTimeZone(attribute.type.kind === 'TIMESTAMP_LTZ' ? binder.context.timeZone : 'UTC');
  return {
    starts: [plan.start],
    ends: [plan.end],
    byProcessingTime,
    closed: (time) => (Number.isFinite(time) ? leastWallTime(time + 1, zone) : time),
    closedSql: (time) =>
      castSql(`epoch_ms(greatest(${time}, ${LONG_AGO}) + 1)`, attribute.type, types.timestamp(3), {
        ...binder.context,
        mode: 'cast',
      }),
  };
}

export function noTimeAttribute(user: string, { name }: Column): Error {
  return invalid(
    `in a stream, ${user} needs a time attribute, and '${name}' is none: use a table's column with a WATERMARK, or PROCTIME(), before any join or GROUP BY that keeps rows without a bound in time`,
  );
}

/** The earliest time that the zone's clocks show from this instant on. They may yet be put back. */
function leastWallTime(instant: number, zone: TimeZone): number {
  const offset = zone.offsetAt(instant);
  let [low, high] = [instant, instant + MILLIS_PER_DAY];
  if (zone.offsetAt(high) >= offset) return instant + offset;
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (zone.offsetAt(middle) === offset) low = middle;
    else high = middle;
  }
  return Math.min(instant + offset, high + zone.offsetAt(high));
}

/** Closes the windows of an operator that takes each window by itself. */
export class WindowCloser {
  private constructor(
    private readonly window: WindowColumns,
    readonly end: Column,
  ) {}

  /** Undefined unless the keys tell the input's windows apart. */
  static of({ window }: Pick<Stream, 'window'>, keys: readonly Column[]): WindowCloser | undefined {
    const end = window?.ends.find((column) => hasColumn(keys, column));
    return end && window!.starts.some((column) => hasColumn(keys, column)) ? new WindowCloser(window!, end) : undefined;
  }

  /** Windows that end by this wall-clock time are closed after the step. */
  closed(step: Step): number {
    if (!this.window.byProcessingTime) return this.window.closed(step.watermark);
    return step.last ? Number.POSITIVE_INFINITY : this.window.closed(step.now - 1);
  }

  /** SQL for the latest wall-clock end, in milliseconds, of a window that was closed when a row arrived. */
  closedBeforeSql({ met }: Changes, step: Step): string {
    const { window } = this;
    const before = millisSql(window.closed(window.byProcessingTime ? step.earlier - 1 : step.before));
    return met && !window.byProcessingTime ? `greatest(${before}, epoch_ms(${window.closedSql('met')}))` : before;
  }

  /** SQL that tells whether a row's window was open when the row arrived. */
  isOpenSql(changes: Changes, step: Step): string {
    return `epoch_ms(${nameOf(this.end)}) > ${this.closedBeforeSql(changes, step)}`;
  }

  /** The changes without those that are late. */
  timely(changes: Changes | undefined, step: Step): Changes | undefined {
    const sql = changes && `SELECT * FROM (${changes.sql}) WHERE ${this.isOpenSql(changes, step)}`;
    return changes && { sql: sql!, rowCount: changes.rowCount };
  }

  /** The processing time at which a window that ends at `end` closes, judged from `now`. */
  wakeAt(end: number, now: number): number {
    if (!this.window.byProcessingTime) return Number.POSITIVE_INFINITY;
    const delay = end - this.window.closed(now - 1);
    // Of a file whose first windows have closed, state knows only that the others come later.
    return now + (delay > 1 ? delay : RECHECK_MILLIS);
  }
}
