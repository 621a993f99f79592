import { quoteText, raise } from '../../../engine/sql-text.ts';
import type { Work } from '../../../engine/work.ts';
import { types } from '../../../types/data-type.ts';
import { RowKind } from '../../../types/datum.ts';
import { invalid } from '../../../types/errors.ts';
import type { Binder } from '../../bind/binder.ts';
import { nameOf } from '../../emit/scalars.ts';
import type { Column, PlanOf } from '../../plan/plan.ts';
import { hasColumn, listOf, millisSql, ONE, partitionSql, type StagedChanges, stageRows } from '../changes.ts';
import type { Changes, Input, Operator, OperatorContext, Result, Step, Stream } from '../operator.ts';
import { RowState } from '../row-state.ts';
import { conditionSql } from './condition.ts';
import { columnsOfJoin, describeJoin, type Join } from './join.ts';
import { Side } from './side.ts';

type Times = NonNullable<PlanOf<'join'>['temporal']>;

/** When a version starts, in milliseconds since 1970. */
const SINCE: Column = { kind: 'column', id: -11, name: 'since', type: types.bigint };
/** False for the version that a deletion leaves. */
const PRESENT: Column = { kind: 'column', id: -12, name: 'present', type: types.boolean };

/** Joins each left row, once the watermark has reached it, with the version of its key that held at its time. */
export function temporalJoin(join: Join, times: Times, binder: Binder): Stream {
  const [left, right] = join.sides;
  if (left.mode !== 'inserts') {
    throw invalid(
      'a temporal join on event time needs a left side that only inserts; join without FOR SYSTEM_TIME AS OF',
    );
  }
  const equalityFor = (column: Column): Join['equalities'][number] | undefined =>
    join.equalities.find(({ values: [, value] }) => value.kind === 'column' && hasColumn([value], column));
  const key = right.keys.find((columns) => columns.every(equalityFor));
  if (!key)
    throw invalid(
      "a temporal join on event time needs a primary key on its right side, and an equality with each of the key's columns",
    );
  const keyed = { ...join, equalities: key.map((column) => equalityFor(column)!) };
  const sides = [new Side(keyed, 0, binder), new Side(keyed, 1, binder)] as const;
  return {
    description: describeJoin('TemporalJoin', join),
    inputs: join.sides,
    columns: columnsOfJoin(join),
    mode: 'inserts',
    keys: left.keys,
    times: [times.time],
    open: (context) => new TemporalJoin(join, sides, times, context),
  };
}

class TemporalJoin implements Operator {
  private readonly waiting: RowState;
  private readonly versions: RowState;
  private readonly partition: string;

  constructor(
    private readonly join: Join,
    private readonly sides: readonly [Side, Side],
    private readonly times: Times,
    context: OperatorContext,
  ) {
    const [left, { key, values }] = sides;
    this.waiting = new RowState(context, 'waiting', {
      key: [],
      values: left.columns,
      time: times.time,
      appendOnly: true,
    });
    this.versions = new RowState(context, 'versions', {
      key,
      identity: [SINCE],
      values: [PRESENT, ...values],
      lasting: true,
    });
    this.partition = partitionSql(key);
  }

  async step([lefts, rights]: readonly Input[], { work, watermark, before }: Step): Promise<Result> {
    const [left, right] = this.sides;
    const updates = await right.keyed(work, rights!.changes);
    if (updates) await this.record(work, updates, before, rights!.before);
    const arrived = await left.keyed(work, lefts!.changes);
    if (arrived)
      await this.waiting.write(work, `SELECT * FROM ${arrived.table} WHERE ${this.hasTime}`, arrived.rowCount);
    const reached = await this.waiting.due(work, watermark);
    const due = reached === undefined ? undefined : await stageRows(work, reached);
    await this.waiting.drop(work, watermark);
    return { changes: due && (await this.joined(work, due)) };
  }

  private get hasTime(): string {
    const { time } = this.times;
    const failure = raise(quoteText(`'${time.name}' is NULL, but a temporal join needs each row's event time`));
    return `CASE WHEN ${nameOf(time)} IS NULL THEN ${failure} ELSE true END`;
  }

  /** Stores new versions, and forgets those of the same keys that no row can ask for any more. */
  private async record(work: Work, updates: StagedChanges, watermark: number, ownWatermark: number): Promise<void> {
    const { versions, partition } = this;
    const right = this.sides[1];
    const key = right.key.map(nameOf);
    // The first half of an update ends no version: the second half starts one.
    const counts = this.join.sides[1].kinds
      ? `WHERE kind <> ${RowKind.updateBefore}`
      : `QUALIFY weight > 0 OR max(weight) OVER (${partition}) < 0`;
    // A deletion that holds only a key takes effect now.
    const since = `coalesce(epoch_ms(${nameOf(this.times.version)}), ${millisSql(ownWatermark)} + 1)`;
    const arrived = `SELECT *, ${since} AS since, weight > 0 AS present, rowid AS arrival FROM ${updates.table} ${counts}`;
    const latest = `SELECT * REPLACE (${ONE} AS weight) FROM (${arrived}) WHERE ${right.matchable}
      QUALIFY row_number() OVER (PARTITION BY ${listOf(key, 'since')} ORDER BY arrival DESC) = 1`;
    await versions.write(work, latest, updates.rowCount);
    const outdated = await stageRows(
      work,
      `SELECT * REPLACE (-1 AS weight) FROM (${await versions.fetch(work, updates)})
       WHERE since <= ${millisSql(watermark)} QUALIFY since < max(since) OVER (${partition})`,
    );
    if (outdated) await versions.write(work, outdated.sql, outdated.rowCount);
  }

  private async joined(work: Work, due: StagedChanges): Promise<Changes | undefined> {
    const { join, times } = this;
    const [left, right] = this.sides;
    const versions = await this.versions.fetch(work, left.keysFor(right, due));
    const on = [...left.meets(right), `epoch_ms(${nameOf(times.time)}) >= since`].join(' AND ');
    const matched = `present AND ${conditionSql(join.conjuncts)}`;
    const padded = join.sides[1].columns.map(
      (column) => `CASE WHEN matched THEN ${nameOf(column)} END AS ${nameOf(column)}`,
    );
    return stageRows(
      work,
      `SELECT ${listOf(join.sides[0].columns.map(nameOf), padded, `${ONE} AS weight`)}
       FROM (SELECT *, ${matched} AS matched FROM ${due.table} AS x ASOF LEFT JOIN (${versions}) AS y ON ${on})
       WHERE ${join.kind === 'left' ? 'true' : 'matched'} ORDER BY ${nameOf(times.time)}`,
    );
  }
}
