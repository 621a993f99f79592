// Session windows. Rows wait until their session closes, and a step reads only the bounds of the open sessions.
import type { Work } from '../../../engine/work.ts';
import { unsupported } from '../../../types/errors.ts';
import { nameOf, namesOf } from '../../emit/scalars.ts';
import { operatorText } from '../../plan/describe.ts';
import { type Column, outputsOf, type PlanOf } from '../../plan/plan.ts';
import {
  ARRIVAL,
  Arrivals,
  distinctColumns,
  listOf,
  ONE,
  partitionSql,
  type StagedChanges,
  sameKeysSql,
  stageRows,
  withoutColumns,
} from '../changes.ts';
import type { Changes, Input, Operator, OperatorContext, Planner, Result, Step, Stream } from '../operator.ts';
import { RowState } from '../row-state.ts';
import { WindowCloser, windowsOf } from './windows.ts';

type SessionPlan = PlanOf<'timeWindow'> & { readonly windows: { readonly kind: 'session' } };

export function sessionStream(plan: PlanOf<'timeWindow'>, planner: Planner): Stream {
  const input = planner.stream(plan.input);
  if (input.mode !== 'inserts') throw unsupported('a SESSION window over a stream that updates or deletes rows');
  const window = windowsOf(plan, input, planner.binder);
  const closer = WindowCloser.of({ window }, [plan.start, plan.end])!;
  return {
    description: operatorText(plan),
    inputs: [input],
    columns: outputsOf(plan),
    mode: 'inserts',
    keys: input.keys,
    times: [],
    window,
    open: (context) => new Sessions(plan as SessionPlan, input.columns, closer, context),
  };
}

class Sessions implements Operator {
  private readonly key: readonly Column[];
  private readonly sessions: RowState;
  private readonly rows: RowState;
  private readonly arrivals: Arrivals;
  private now = 0;

  constructor(
    private readonly plan: SessionPlan,
    private readonly columns: readonly Column[],
    private readonly closer: WindowCloser,
    context: OperatorContext,
  ) {
    const key = distinctColumns(plan.windows.partitionBy);
    this.key = key;
    this.arrivals = new Arrivals(context.saved);
    this.sessions = new RowState(context, 'sessions', {
      key,
      identity: [plan.start, plan.end],
      values: [],
      time: plan.end,
    });
    this.rows = new RowState(context, 'rows', {
      key,
      identity: [ARRIVAL],
      values: withoutColumns(columns, key),
      lasting: true,
    });
  }

  save(): ReturnType<Arrivals['save']> {
    return this.arrivals.save();
  }

  wakeAt(): number {
    return this.closer.wakeAt(this.sessions.earliest, this.now);
  }

  async step([input]: readonly Input[], step: Step): Promise<Result> {
    this.now = step.now;
    if (input!.changes) await this.add(input!.changes, step);
    return { changes: await this.close(step.work, this.closer.closed(step)) };
  }

  /** A late row counts only if it joins a session that is open. */
  private async add(changes: Changes, step: Step): Promise<void> {
    const { work } = step;
    const { key, plan } = this;
    const [start, end, time, keys] = [nameOf(plan.start), nameOf(plan.end), nameOf(plan.time), namesOf(key)];
    const own = `(${time} + to_milliseconds(${plan.windows.gap}))`;
    const fresh = await stageRows(
      work,
      `SELECT ${namesOf(this.columns)}, ${time} AS ${start}, ${own} AS ${end}, ${this.closer.isOpenSql(changes, step, own)} AS open
      FROM (${changes.sql}) WHERE ${time} IS NOT NULL`,
    );
    if (!fresh) return;
    const spans = `SELECT *, ${this.arrivals.number(fresh)} AS arrival FROM ${fresh.table} UNION ALL BY NAME
      SELECT * EXCLUDE (weight), true AS open FROM (${await this.sessions.fetch(work, fresh)})`;
    const inOrder = `${partitionSql(key)} ORDER BY ${start}, arrival`;
    const reach = `max(${end}) OVER (${inOrder} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)`;
    const opening = `SELECT *, CASE WHEN ${start} <= ${reach} THEN NULL ELSE ${start} END AS opens FROM (${spans})`;
    const opened = `SELECT *, max(opens) OVER (${inOrder}) AS opened FROM (${opening})`;
    const merged = await stageRows(
      work,
      `SELECT *, max(${end}) OVER session AS closes FROM (${opened})
      WINDOW session AS (PARTITION BY ${listOf(keys, 'opened')}) QUALIFY bool_or(open) OVER session`,
    );
    if (!merged) return;
    const old = `SELECT ${listOf(keys, start, end)}, -${ONE} AS weight FROM ${merged.table}
      WHERE arrival IS NULL AND (${start} <> opened OR ${end} <> closes)`;
    const current = `SELECT DISTINCT ${listOf(keys, 'opened, closes')}, ${ONE} FROM ${merged.table}`;
    await this.sessions.write(work, `${old} UNION ALL ${current}`, merged.rowCount);
    await this.rows.write(
      work,
      `SELECT *, ${ONE} AS weight FROM ${merged.table} WHERE arrival IS NOT NULL`,
      merged.rowCount,
    );
  }

  private async close(work: Work, bound: number): Promise<StagedChanges | undefined> {
    const [start, end, time] = [this.plan.start, this.plan.end, this.plan.time].map(nameOf);
    const due = await this.sessions.due(work, bound);
    const closed = due && (await stageRows(work, due));
    if (!closed) return undefined;
    const rows = await stageRows(
      work,
      `SELECT held.*, ${start}, ${end} FROM (${await this.rows.fetch(work, closed)}) AS held ASOF JOIN ${closed.table} AS closed
      ON ${sameKeysSql(this.key, 'held', 'closed')} AND ${time} >= ${start} WHERE ${time} < ${end} ORDER BY ${end}, arrival`,
    );
    await this.sessions.drop(work, bound);
    if (rows) await this.rows.write(work, `SELECT * REPLACE (-weight AS weight) FROM ${rows.table}`, rows.rowCount);
    return rows;
  }
}
