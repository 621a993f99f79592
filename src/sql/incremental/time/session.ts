// Session windows. Rows wait until their session closes, and a step reads only the bounds of the open sessions.
import { unsupported } from '../../../types/errors.ts';
import { nameOf, namesOf } from '../../emit/scalars.ts';
import { operatorText } from '../../plan/describe.ts';
import { type Column, outputsOf, type PlanOf } from '../../plan/plan.ts';
import {
  ARRIVAL,
  Arrivals,
  distinctColumns,
  listOf,
  millisSql,
  ONE,
  partitionSql,
  type StagedChanges,
  sameKeysSql,
  stageRows,
  withoutColumns,
} from '../changes.ts';
import type { Changes, Input, Operator, OperatorContext, Planner, Result, Step, Stream } from '../operator.ts';
import { RowState } from '../row-state.ts';
import { replaySessions } from './late-sessions.ts';
import { WindowCloser, windowsOf } from './windows.ts';

type SessionPlan = PlanOf<'timeWindow'> & { readonly windows: { readonly kind: 'session' } };

export function sessionStream(plan: PlanOf<'timeWindow'>, planner: Planner): Stream {
  const input = planner.stream(plan.input);
  if (input.mode !== 'inserts')
    throw unsupported('a SESSION window over a stream that updates or deletes rows', {
      remedy: 'run the query in batch mode, or on a stream that only inserts',
    });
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
    const { work } = step;
    const { key, plan } = this;
    const [start, end, time, keys] = [nameOf(plan.start), nameOf(plan.end), nameOf(plan.time), namesOf(key)];
    this.now = step.now;
    const bound = this.closer.closed(step);
    const isDue = `epoch_ms(closes) <= ${millisSql(bound)}`;
    const spans = input!.changes && (await this.merged(input!.changes, step));
    const ending: string[] = [];
    const closing: string[] = [];
    if (spans) {
      const [fresh, old] = [`${spans.sql} WHERE arrival IS NOT NULL`, `${spans.sql} WHERE arrival IS NULL`];
      const outgrown = `SELECT ${listOf(keys, start, end)}, -${ONE} AS weight FROM (${old})
        WHERE ${isDue} OR ${start} <> opened OR ${end} <> closes`;
      const current = `SELECT DISTINCT ${listOf(keys, 'opened, closes')}, ${ONE} FROM ${spans.table} WHERE NOT ${isDue}`;
      await this.sessions.write(work, `${outgrown} UNION ALL ${current}`, spans.rowCount);
      ending.push(`SELECT ${listOf(keys, start, end)}, opened, closes FROM (${old}) WHERE ${isDue}`);
      closing.push(`${fresh} AND ${isDue}`);
    }
    const due = await this.sessions.due(work, bound);
    if (due) ending.push(`SELECT ${listOf(keys, start, end)}, ${start} AS opened, ${end} AS closes FROM (${due})`);
    const ended = ending.length > 0 ? await stageRows(work, ending.join(' UNION ALL ')) : undefined;
    const held =
      ended &&
      (await stageRows(
        work,
        `SELECT held.*, opened, closes FROM (${await this.rows.fetch(work, ended)}) AS held ASOF JOIN ${ended.table} AS ended
        ON ${sameKeysSql(key, 'held', 'ended')} AND ${time} >= ${start} WHERE ${time} < ${end}`,
      ));
    await this.sessions.drop(work, bound);
    if (held) {
      await this.rows.write(work, `SELECT * REPLACE (-weight AS weight) FROM ${held.table}`, held.rowCount);
      closing.push(held.sql);
    }
    if (spans)
      await this.rows.write(
        work,
        `SELECT *, ${ONE} AS weight FROM ${spans.table} WHERE arrival IS NOT NULL AND NOT ${isDue}`,
        spans.rowCount,
      );
    if (closing.length === 0) return { changes: undefined };
    const items = `${namesOf(this.columns)}, opened AS ${start}, closes AS ${end}, ${ONE} AS weight`;
    const rows = closing.map((sql) => `SELECT ${items}, arrival FROM (${sql})`).join(' UNION ALL ');
    return { changes: await stageRows(work, `SELECT * EXCLUDE (arrival) FROM (${rows}) ORDER BY ${end}, arrival`) };
  }

  /**
   * The new rows that are not late, which have an `arrival`, and the open sessions of their keys. Each has its own span
   * in the window's columns, and the session that it is now part of in `opened` and `closes`.
   */
  private async merged(changes: Changes, step: Step): Promise<StagedChanges | undefined> {
    const { work } = step;
    const { key, plan } = this;
    const [start, end, time, keys] = [nameOf(plan.start), nameOf(plan.end), nameOf(plan.time), namesOf(key)];
    // One partition may be ahead of the watermark, which alone closes a session.
    const closed = `least(${this.closer.closedBeforeSql(changes, step)}, ${millisSql(this.closer.closed(step))})`;
    const fresh = await stageRows(
      work,
      `SELECT ${namesOf(this.columns)}, ${time} AS ${start}, ${time} + to_milliseconds(${plan.windows.gap}) AS ${end},
        ${closed} AS closed FROM (${changes.sql}) WHERE ${time} IS NOT NULL`,
    );
    if (!fresh) return undefined;
    const all = (await stageRows(
      work,
      `SELECT *, ${this.arrivals.number(fresh)} AS arrival FROM ${fresh.table} UNION ALL BY NAME
      SELECT * EXCLUDE (weight) FROM (${await this.sessions.fetch(work, fresh)})`,
    ))!;
    const behind = await stageRows(
      work,
      `SELECT DISTINCT ${listOf(keys, 'true')} FROM ${fresh.table} WHERE epoch_ms(${start}) <= closed`,
    );
    const ofKeys = (join: string): string =>
      `${all.table} AS spans${behind ? ` ${join} JOIN ${behind.table} AS behind ON ${sameKeysSql(key, 'spans', 'behind')}` : ''}`;
    const inOrder = `${partitionSql(key)} ORDER BY ${start}, arrival`;
    const reach = `max(${end}) OVER (${inOrder} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)`;
    const opening = `SELECT spans.*, CASE WHEN ${start} <= ${reach} THEN NULL ELSE ${start} END AS opens FROM (SELECT spans.* FROM ${ofKeys('ANTI')}) AS spans`;
    const opened = `SELECT * EXCLUDE (opens), max(opens) OVER (${inOrder}) AS opened FROM (${opening})`;
    const timely = `SELECT *, max(${end}) OVER (PARTITION BY ${listOf(keys, 'opened')}) AS closes FROM (${opened})`;
    if (!behind) return stageRows(work, timely);
    const numbers = [
      'behind.rowid',
      'spans.rowid',
      `epoch_ms(${start})`,
      `epoch_ms(${end})`,
      `coalesce(closed, ${millisSql(Number.NEGATIVE_INFINITY)})`,
    ];
    const { table } = await replaySessions(
      work,
      `SELECT ${listOf(numbers.map((sql) => `CAST(${sql} AS DOUBLE)`))} FROM ${ofKeys('INNER')} ORDER BY behind.rowid, arrival NULLS FIRST`,
    );
    const replayed = `SELECT spans.*, epoch_ms(CAST(c1 AS BIGINT)), epoch_ms(CAST(c2 AS BIGINT))
      FROM ${all.table} AS spans JOIN ${table} ON spans.rowid = CAST(c0 AS BIGINT)`;
    return stageRows(work, `${timely} UNION ALL ${replayed}`);
  }
}
