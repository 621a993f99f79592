// GROUP BY: it updates its rows as the groups change or, by time windows, gives each once its window has closed.
import { nameOf, namesOf } from '../../emit/scalars.ts';
import { operatorText } from '../../plan/describe.ts';
import { GROUPING } from '../../plan/intrinsics.ts';
import { outputsOf, type PlanOf } from '../../plan/plan.ts';
import { distinctColumns, hasColumn, listOf, ONE, type StagedChanges, stageRows } from '../changes.ts';
import type { Need, Operator, Planner, Stream } from '../operator.ts';
import { noRowsSql } from '../row-state.ts';
import { WindowCloser } from '../time/windows.ts';
import { updatesSql } from '../updates.ts';
import { withoutGroupingSets } from './grouping-sets.ts';
import { Groups, oldSlotName, slotName } from './groups.ts';
import { withOperands } from './operands.ts';
import { slicedStream } from './slices.ts';

type Aggregate = PlanOf<'aggregate'>;

export function aggregateStream(plan: Aggregate, need: Need, planner: Planner): Stream {
  if (plan.sets || plan.calls.some(({ call }) => call === GROUPING)) {
    return planner.stream(withoutGroupingSets(plan, planner.binder), need);
  }
  const key = distinctColumns(plan.keys);
  const { input: operands, calls } = withOperands(plan.input, key, plan.calls, planner.binder);
  const sliced = slicedStream(plan, operands, calls, planner);
  if (sliced) return sliced;
  const input = planner.stream(operands);
  const retracts = input.mode !== 'inserts';
  const closer = WindowCloser.of(input, key);
  const common = { inputs: [input], columns: outputsOf(plan) };
  if (closer) {
    const times = input.times.filter((time) => hasColumn(key, time) && planner.binder.isWindowTime(time));
    return {
      ...common,
      description: `Window ${operatorText(plan).replace('A', 'a')}`,
      mode: 'inserts',
      keys: [key],
      times,
      window: input.window,
      open: (context) => byWindows(plan, new Groups(context, { key, time: closer.end }, calls, retracts), closer),
    };
  }
  // Without keys there is a result even for no rows. Flink does not show it, so neither does a SELECT here.
  const lasting = key.length === 0 && need !== 'shown';
  const inserts = !retracts && calls.length === 0;
  const mode = inserts ? 'inserts' : need === 'upserts' ? 'upserts' : 'changelog';
  return {
    ...common,
    description: operatorText(plan),
    mode,
    kinds: inserts ? undefined : 'paired',
    keys: [key],
    times: [],
    open(context) {
      const groups = new Groups(context, { key, lasting }, calls, retracts);
      return {
        save: () => groups.arrivals.save(),
        async step([rows], { work, begun }) {
          const first = lasting && begun && groups.state.empty;
          const changes = rows!.changes ?? (first ? { sql: noRowsSql(input.columns), rowCount: 1 } : undefined);
          const updated = changes && (await groups.update(work, changes));
          const sql = updated && changesSql(plan, groups, updated, mode === 'changelog');
          return { changes: updated && { sql: sql!, rowCount: updated.rowCount } };
        },
      };
    },
  };
}

function changesSql({ keys, calls }: Aggregate, groups: Groups, updated: StagedChanges, oldRows: boolean): string {
  const [existed, exists] = [groups.existsSql(oldSlotName), groups.existsSql(slotName)];
  const names = calls.map(({ column }) => nameOf(column));
  const results = groups.results.flatMap((read, i) => [
    `CASE WHEN ${existed} THEN ${read(oldSlotName)} END AS old_${names[i]}`,
    `CASE WHEN ${exists} THEN ${read(slotName)} END AS new_${names[i]}`,
  ]);
  const key = distinctColumns(keys);
  const compared = `SELECT ${listOf(namesOf(key), results, `${existed} AS existed`)}, ${exists} AS remains FROM ${updated.table}`;
  return updatesSql(
    key,
    calls.map(({ column }) => column),
    compared,
    oldRows,
  );
}

function byWindows({ keys, calls }: Aggregate, groups: Groups, closer: WindowCloser): Operator {
  let now = 0;
  return {
    save: () => groups.arrivals.save(),
    wakeAt: () => closer.wakeAt(groups.state.earliest, now),
    async step([input], step) {
      const { work } = step;
      now = step.now;
      const rows = closer.timely(input!.changes, step);
      if (rows) await groups.update(work, rows);
      const due = await groups.state.due(work, closer.closed(step));
      if (!due) return { changes: undefined };
      const results = groups.results.map((read, i) => `${read(slotName)} AS ${nameOf(calls[i]!.column)}`);
      const items = listOf(namesOf(distinctColumns(keys)), results, `${ONE} AS weight`);
      const changes = await stageRows(work, `SELECT ${items} FROM (${due}) ORDER BY ${nameOf(closer.end)}`);
      await groups.drop(work, closer.closed(step));
      return { changes };
    },
  };
}
