// The aggregates that need more than a running value. Each keeps state of its own, and feeds a group's slots from it.
import type { Work } from '../../../engine/work.ts';
import { nameOf, namesOf } from '../../emit/scalars.ts';
import type { Column, Scalar } from '../../plan/plan.ts';
import { type Arrivals, listOf, netSql, ONE, type StagedChanges, sameKeysSql, stageRows } from '../changes.ts';
import type { OperatorContext } from '../operator.ts';
import { RowLog } from '../row-log.ts';
import { type RowShape, RowState } from '../row-state.ts';
import { writer } from '../rows/stateless.ts';

export interface Feed {
  readonly state: RowState;
  readonly readsOld?: boolean;
  /** Rows with the groups' keys. `old` has the changed groups as they were, if the feed `readsOld`. */
  rows(work: Work, input: StagedChanges, old: string): Promise<string>;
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

/**
 * Values among which is each changed group's least or greatest. All are kept in order, and the next in line is read only
 * if the one that the group's `slot` holds is taken back.
 */
export function extremeValues(
  site: FeedSite,
  value: Column,
  filter: Scalar | undefined,
  descending: boolean,
  slot: string,
): Feed {
  const { key } = site;
  const order = [{ value, descending, nullsFirst: false }];
  const state = new RowState(site.context, site.name, { ...site, values: [value], order });
  return {
    state,
    readsOld: true,
    async rows(work, input, old) {
      const held = `SELECT ${listOf(namesOf(key), `${slot} AS ${nameOf(value)}`)}, weight FROM (${old})`;
      const net = await stageRows(work, netSql(state.columns, where(input, filter, [value])));
      if (!net) return held;
      await state.write(work, net.sql, net.rowCount);
      const taken = `(${net.sql} WHERE weight < 0) AS net ON ${sameKeysSql(state.columns, 'held', 'net')}`;
      const lost = await stageRows(work, `SELECT * FROM (${held}) AS held SEMI JOIN ${taken}`);
      const next = lost ? ` UNION ALL ${await state.first(work, lost, 1)}` : '';
      return `${net.sql} WHERE weight > 0 UNION ALL SELECT * FROM (${held}) AS held${lost ? ` ANTI JOIN ${taken}` : ''}${next}`;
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
