// Top-N and deduplication: the rows of each partition that rank no higher than a limit.

import type { Work } from '../../../engine/work.ts';
import { isNested, types } from '../../../types/data-type.ts';
import { nameOf, namesOf } from '../../emit/scalars.ts';
import { operatorText } from '../../plan/describe.ts';
import { type Column, outputsOf, type PlanOf, type SortKey } from '../../plan/plan.ts';
import {
  distinctColumns,
  groupSql,
  hasColumn,
  kindSql,
  listOf,
  netSql,
  ONE,
  type StagedChanges,
  stageRows,
  withoutColumns,
} from '../changes.ts';
import type { Need, Operator, OperatorContext, Stream } from '../operator.ts';
import type { StreamPlanner } from '../planner.ts';
import { RowState } from '../row-state.ts';
import { stateless } from '../rows/stateless.ts';
import { WindowCloser } from '../time/windows.ts';
import { Leaders, type Ranking, rankSql } from './leaders.ts';

/** Reading more rows of every partition for the sake of one costs more than reading twice. */
const MOST_SPARE_ROWS = 24;

export function topStream(plan: PlanOf<'over'>, need: Need, planner: StreamPlanner): Stream {
  const { binder } = planner;
  const { column: rank, name, over } = plan.calls[0]!;
  const input = planner.stream(plan.input);
  const key = distinctColumns(over.partitionBy.filter((value) => value.kind === 'column'));
  const order = over.orderBy.filter(({ value }) => value.kind === 'column');
  const lead = order[0]?.value as Column | undefined;
  const byArrival = !lead || binder.isProcessingTime(lead);
  const byTime = lead !== undefined && (byArrival || binder.isEventTime(lead));
  const ranking: Ranking = {
    ...{ key, order, rank, name, limit: plan.limit! },
    values: withoutColumns(input.columns, key),
    latestWins: byTime && order[0]!.descending,
  };
  const isNumbered = name === 'ROW_NUMBER';
  const own = isNumbered ? [[...key, rank], ...(plan.limit === 1 ? [key] : [])] : [];
  const common = {
    description: `Top ${plan.limit} of ${operatorText(plan).replace(/^Over \[(.*)\]$/s, '$1')}`,
    inputs: [input],
    columns: outputsOf(plan),
    keys: [...own.toReversed(), ...input.keys],
    times: [],
  };
  if (input.mode !== 'inserts') return { ...common, mode: 'changelog', open: (context) => ofChanges(ranking, context) };
  if (need === 'upserts' && planner.versioned.has(rank.id) && isNumbered && plan.limit === 1 && ranking.latestWins) {
    // A temporal join needs every version, and orders them itself.
    const items = `${ONE} AS ${nameOf(rank)}, ${kindSql('updateAfter')} AS kind`;
    const shape = { ...common, keys: own, mode: 'upserts', kinds: 'paired', times: input.times } as const;
    return stateless(input, shape, ({ sql }) => `SELECT ${namesOf(input.columns)}, weight, ${items} FROM (${sql})`);
  }
  const closer = WindowCloser.of(input, key);
  if (closer) {
    const times = input.times.filter((time) => binder.isWindowTime(time));
    const open = (context: OperatorContext): Operator => ofWindows(new Leaders(context, ranking, closer.end), closer);
    return {
      ...common,
      description: `Window t${common.description.slice(1)}`,
      mode: 'inserts',
      times,
      window: input.window,
      open,
    };
  }
  const inArrival = isNumbered && byArrival && order.length <= 1;
  // A row that comes later cannot overtake those that are there.
  const firstWins = inArrival && !ranking.latestWins;
  const mode = firstWins ? 'inserts' : isNumbered && need === 'upserts' ? 'upserts' : 'changelog';
  return {
    ...common,
    mode,
    keys: mode === 'upserts' ? own : common.keys,
    kinds: mode === 'upserts' ? 'paired' : undefined,
    times: firstWins ? input.times : [],
    open: (context) => ofInserts(new Leaders(context, inArrival ? { ...ranking, order: [] } : ranking), ranking, mode),
  };
}

function ofInserts(leaders: Leaders, { key, values, rank }: Ranking, mode: Stream['mode']): Operator {
  const names = namesOf([...key, ...values]);
  return {
    async step([input], { work }) {
      const moved = await leaders.update(work, input!.changes);
      if (!moved) return { changes: undefined };
      const changed = `FROM ${moved.table} WHERE old_rank IS DISTINCT FROM new_rank`;
      const kind = mode === 'upserts' ? `${kindSql('updateAfter')} AS kind` : '';
      const order = mode === 'inserts' ? ' ORDER BY arrival' : '';
      const come = `SELECT ${listOf(names, `new_rank AS ${nameOf(rank)}, ${ONE} AS weight`, kind)} ${changed} AND new_rank IS NOT NULL${order}`;
      const go = `SELECT ${listOf(names, `old_rank, -${ONE}`)} ${changed} AND old_rank IS NOT NULL`;
      return { changes: { sql: mode === 'changelog' ? `${come} UNION ALL ${go}` : come, rowCount: moved.rowCount } };
    },
  };
}

function ofWindows(leaders: Leaders, closer: WindowCloser): Operator {
  const { state } = leaders;
  let now = 0;
  return {
    wakeAt: () => closer.wakeAt(state.earliest, now),
    async step([input], step) {
      const { work } = step;
      now = step.now;
      await leaders.update(work, closer.timely(input!.changes, step));
      const due = await state.due(work, closer.closed(step));
      if (!due) return { changes: undefined };
      const changes = await stageRows(work, `SELECT * FROM (${due}) ORDER BY ${nameOf(closer.end)}, place`);
      await state.drop(work, closer.closed(step));
      return { changes };
    },
  };
}

/** Any row may have to step in for a leader that goes, so all are kept, in order. Only the leaders are read. */
function ofChanges(ranking: Ranking, context: OperatorContext): Operator {
  const { key, values, rank, limit } = ranking;
  const ordered = ranking.order.map(({ value }) => value as Column);
  // Equal rows of ROW_NUMBER are told apart by their other columns, the same way at each step.
  const rest = ranking.name === 'ROW_NUMBER' ? withoutColumns(values, ordered) : [];
  const ties = rest.map((value): SortKey & { value: Column } => ({ value, descending: false, nullsFirst: true }));
  const own = ranking.order.filter(({ value }, i) => !hasColumn([...key, ...ordered.slice(0, i)], value as Column));
  const order = [...own, ...ties.filter(({ value }) => !isNested(value.type))];
  const state = new RowState(context, 'rows', { key, values, order });
  const top = (stored: string, weight: string): string => {
    const rows = netSql(state.columns, stored);
    // Copies past the limit would rank past it, but for RANK, where each counts.
    const count = ranking.name === 'ROW_NUMBER' ? `least(weight, ${limit})` : 'weight';
    const place = rankSql({ ...ranking, order: [...own, ...ties] });
    return `SELECT ${listOf(namesOf(state.columns), `${place} AS ${nameOf(rank)}`, `${weight} AS weight`)}
      FROM (SELECT *, unnest(range(${count})) AS copy FROM (${rows})) QUALIFY ${nameOf(rank)} <= ${limit}`;
  };
  return {
    async step([input], { work }) {
      const net = input!.changes && (await stageRows(work, netSql(state.columns, input!.changes.sql)));
      if (!net) return { changes: undefined };
      // With as many more rows as a key can lose, what is read now tells the new leaders too.
      const losses = await mostLosses(work, key, net);
      const readsOnce = losses <= Math.max(MOST_SPARE_ROWS, key.length === 0 ? net.rowCount : 0);
      const read = await state.first(work, net, limit + (readsOnce ? losses : 0));
      const old = (await work.stage({ sql: read, types: [] })).sql;
      await state.write(work, net.sql, net.rowCount);
      const now = readsOnce ? `${old} UNION ALL BY NAME ${net.sql}` : await state.first(work, net, limit);
      const [before, after] = [top(old, `-${ONE}`), top(now, ONE)];
      return { changes: await stageRows(work, netSql([...state.columns, rank], `${before} UNION ALL ${after}`)) };
    },
  };
}

/** The most different rows that the changes take from one partition. */
async function mostLosses(work: Work, key: readonly Column[], changes: StagedChanges): Promise<number> {
  const counts = `SELECT count(*) AS losses FROM ${changes.table} WHERE weight < 0 ${groupSql(key)}`;
  const [[most]] = (await work.rows(`SELECT coalesce(max(losses), 0) FROM (${counts})`, [types.bigint])) as [[bigint]];
  return Number(most);
}
