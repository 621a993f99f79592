// The aggregates that need more than a running value. Each keeps state of its own, and feeds a group's slots from it.
import type { Work } from '../../../engine/work.ts';
import { nameOf } from '../../emit/scalars.ts';
import type { Column, Scalar } from '../../plan/plan.ts';
import { type Arrivals, netSql, ONE, type StagedChanges, sameKeysSql, stageRows } from '../changes.ts';
import type { OperatorContext } from '../operator.ts';
import { RowLog } from '../row-log.ts';
import { type RowShape, RowState } from '../row-state.ts';
import { writer } from '../rows/stateless.ts';

export interface Feed {
  readonly state: RowState;
  /** Rows with the groups' keys. `groups` has each changed group once. */
  rows(work: Work, input: StagedChanges, groups: StagedChanges): Promise<string>;
}

export interface FeedSite extends Pick<RowShape, 'key' | 'time' | 'lasting'> {
  readonly context: OperatorContext;
  readonly name: string;
  readonly arrivals: Arrivals;
}

const where = (input: StagedChanges, filter: Scalar | undefined, values: readonly Column[]): string => {
  const conditions = [
    ...(filter ? [writer.scalar(filter)] : []),
    ...values.map((value) => `${nameOf(value)} IS NOT NULL`),
  ];
  return `${input.sql} WHERE ${conditions.join(' AND ') || 'true'}`;
};

/** The values that enter or leave a group, with a weight of 1 or -1. It counts each value's rows. */
export function distinctValues(site: FeedSite, values: readonly Column[], filter: Scalar | undefined): Feed {
  const key = [...site.key, ...values];
  const state = new RowState(site.context, site.name, { ...site, key, identity: [], values: [] });
  return {
    state,
    async rows(work, input) {
      const net = await stageRows(work, netSql(key, where(input, filter, values)));
      if (!net) return state.nothing;
      const counts = (await stageRows(
        work,
        `SELECT net.* REPLACE (net.weight + coalesce(old.weight, 0) AS weight), old.weight IS NOT NULL AS held
        FROM ${net.table} AS net LEFT JOIN (${await state.fetch(work, net)}) AS old ON ${sameKeysSql(key, 'net', 'old')}`,
      ))!;
      await state.write(work, counts.sql, counts.rowCount);
      return `SELECT * REPLACE (CASE WHEN held THEN -1 ELSE ${ONE} END AS weight) FROM ${counts.table} WHERE held <> (weight > 0)`;
    },
  };
}

/** Each changed group's least or greatest value, from an ordered state, so that the others are not read. */
export function extremeValues(site: FeedSite, value: Column, filter: Scalar | undefined, descending: boolean): Feed {
  const order = [{ value, descending, nullsFirst: false }];
  const state = new RowState(site.context, site.name, { ...site, values: [value], order });
  return {
    state,
    async rows(work, input, groups) {
      await state.write(work, netSql(state.columns, where(input, filter, [value])), input.rowCount);
      return state.first(work, groups, 1);
    },
  };
}

/** All the rows of each changed group, with their `arrival`. */
export function wholeGroups(site: FeedSite, values: readonly Column[]): Feed {
  const log = new RowLog(site.context, site.name, { ...site, values });
  return {
    state: log.state,
    async rows(work, input) {
      const rows = await log.update(work, input, site.arrivals);
      return rows ? `${rows.sql} WHERE stays` : log.state.nothing;
    },
  };
}
