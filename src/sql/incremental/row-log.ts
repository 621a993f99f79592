import type { Work } from '../../engine/work.ts';
import { namesOf } from '../emit/scalars.ts';
import type { Column } from '../plan/plan.ts';
import { ARRIVAL, type Arrivals, listOf, ONE, partitionSql, type StagedChanges, stageRows } from './changes.ts';
import type { OperatorContext } from './operator.ts';
import { type RowShape, RowState } from './row-state.ts';

/** Each key's rows in their order of arrival. A step costs as much as the keys that it touches hold. */
export class RowLog {
  readonly state: RowState;
  private readonly columns: readonly Column[];

  constructor(context: OperatorContext, name: string, shape: Pick<RowShape, 'key' | 'values' | 'time' | 'lasting'>) {
    this.columns = [...shape.key, ...shape.values];
    this.state = new RowState(context, name, { ...shape, identity: [ARRIVAL] });
  }

  /**
   * Gives the rows of the changed keys with `arrival`, and with `held` and `stays`: whether each was there before, and
   * is there now. A retraction takes the earliest equal row.
   */
  async update(work: Work, changes: StagedChanges, arrivals: Arrivals): Promise<StagedChanges | undefined> {
    const names = namesOf(this.columns);
    const copies = await stageRows(
      work,
      `SELECT ${listOf(names, 'sign(weight) AS weight')}, unnest(range(abs(weight))) AS copy FROM ${changes.table}`,
    );
    if (!copies) return undefined;
    const fresh = `SELECT ${listOf(names, 'weight')}, ${arrivals.number(copies)} AS arrival, false AS held FROM ${copies.table}`;
    const rows = `${fresh} UNION ALL BY NAME SELECT *, true AS held FROM (${await this.state.fetch(work, changes)})`;
    const equal = partitionSql(this.columns);
    const stays = `weight > 0 AND count(*) FILTER (weight > 0) OVER (${equal} ORDER BY arrival) > count(*) FILTER (weight < 0) OVER (${equal})`;
    const log = (await stageRows(work, `SELECT ${listOf(names, 'arrival, held')}, ${stays} AS stays FROM (${rows})`))!;
    const weight = `CASE WHEN stays THEN ${ONE} ELSE -1 END AS weight`;
    await this.state.write(work, `SELECT *, ${weight} FROM ${log.table} WHERE held <> stays`, log.rowCount);
    return log;
  }
}
