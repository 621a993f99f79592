// Operators that take each row by itself. A chain of them is one query, which the batch emitter writes.
import { answerCalls, awaitedCalls } from '../../emit/awaited.ts';
import { namedSql } from '../../emit/query-sql.ts';
import { namesOf } from '../../emit/scalars.ts';
import { operatorText } from '../../plan/describe.ts';
import { type Column, extend, outputsOf, type Plan, type PlanOf, passing, type Scalar } from '../../plan/plan.ts';
import { columnsIn, scalarsOf, varies } from '../../plan/traverse.ts';
import { hasColumn, KIND, MET, PART, staged, WEIGHT } from '../changes.ts';
import type { Changes, Need, Planner, Stream } from '../operator.ts';
import { windowsOf } from '../time/windows.ts';
import { stateless, writer } from './stateless.ts';

type RowPlan = PlanOf<'filter' | 'project' | 'unnest' | 'timeWindow'>;

interface Chain {
  readonly base: Stream;
  /** From the bottom up. */
  readonly plans: readonly RowPlan[];
}

const chains = new WeakMap<Stream, Chain>();

/** Keeps later operators from repeating this one's work in their own query. */
export function endChain(stream: Stream): Stream {
  chains.delete(stream);
  return stream;
}

export function rowStream(plan: RowPlan, need: Need, planner: Planner): Stream {
  const loose = planner.stream(plan.input, need);
  const above = (input: Stream, each = plan): Stream => chained(each, input, planner);
  if (loose.mode === 'inserts') return above(loose);
  const exact = (): Stream => (need === 'exact' ? loose : planner.stream(plan.input));
  if (!scalarsOf(plan).some(varies))
    return above(loose.mode === 'upserts' && !takesUpserts(plan, loose) ? exact() : loose);
  if (plan.kind !== 'project') return planner.remembering(exact(), above);
  // A reader of upserts never compares an old row with the one that it took.
  if (need === 'upserts' && loose.mode === 'upserts' && takesUpserts(plan, loose)) return above(loose);
  const varying = plan.bindings.filter(({ value }) => varies(value));
  const remembered = planner.remembering(exact(), (input) =>
    above(input, extend({ kind: 'values', columns: input.columns, rows: [] }, varying) as RowPlan),
  );
  const bindings = plan.bindings.map((binding) => (varying.includes(binding) ? passing(binding.column) : binding));
  return above(remembered, { ...plan, bindings });
}

/** A deletion among upserts may hold only its key. */
function takesUpserts(plan: RowPlan, { keys }: Stream): boolean {
  const readsKey = (scalar: Scalar): boolean =>
    keys.every((key) => columnsIn(scalar).every((column) => hasColumn(key, column)));
  const checks = (scalar: Scalar): boolean => scalar.kind === 'call' && scalar.name === 'UNLESS';
  if (plan.kind === 'project') return scalarsOf(plan).filter(checks).every(readsKey);
  return plan.kind === 'filter' && readsKey(plan.condition);
}

/** The input, once the operator's calls that need I/O are answered for its rows. */
function answering(plan: RowPlan, input: Stream): Stream {
  if (awaitedCalls(plan).length === 0) return input;
  return {
    ...stateless(input, { description: 'Await calls' }, (changes) => changes),
    open: () => ({
      async step([only], { work }) {
        const changes = await staged(work, only!.changes);
        if (changes) await answerCalls(work, plan, changes.table, writer);
        return { changes };
      },
    }),
  };
}

function chained(plan: RowPlan, given: Stream, planner: Planner): Stream {
  const input = answering(plan, given);
  const { base, plans: below } = chains.get(input) ?? { base: input, plans: [] };
  const plans = [...below, plan];
  const { mode, keys, times, window, kinds } = input;
  const stream = stateless(
    base,
    {
      ...{ mode, keys, times, window, kinds },
      ...propertiesOf(plan, input, planner),
      columns: outputsOf({ ...plan, input: { kind: 'values', columns: input.columns, rows: [] } }),
      description: plans.map(operatorText).reverse().join('\n'),
    },
    (changes) => applied({ base, plans }, changes),
  );
  chains.set(stream, { base, plans });
  return stream;
}

function applied({ base, plans }: Chain, changes: Changes): Changes {
  const { rowCount, met, part, table } = changes;
  const marks = [WEIGHT, ...(base.kinds ? [KIND] : []), ...(met ? [MET] : []), ...(part ? [PART] : [])];
  const leaf: Plan = { kind: 'values', columns: [...base.columns, ...marks], rows: [] };
  const root = plans.reduce<Plan>(
    (input, plan) =>
      plan.kind === 'project'
        ? { ...plan, input, bindings: [...plan.bindings, ...marks.map(passing)] }
        : { ...plan, input },
    leaf,
  );
  const rows = { sql: `SELECT ${namesOf(leaf.columns)} FROM ${table ?? `(${changes.sql})`}` };
  const repeatable = (changes.repeatable || table !== undefined) && !plans.flatMap(scalarsOf).some(varies);
  return { sql: namedSql(root, new Map([[leaf, rows]])), rowCount, met, part, repeatable };
}

function propertiesOf(plan: RowPlan, input: Stream, planner: Planner): Partial<Stream> {
  const kinds = input.kinds && 'ordered';
  switch (plan.kind) {
    case 'filter':
      return input.mode === 'upserts' ? {} : { kinds };
    case 'unnest':
      return { kinds, keys: plan.ordinal ? input.keys.map((key) => [...key, plan.ordinal!]) : [] };
    case 'timeWindow':
      return {
        kinds,
        keys: input.keys.map((key) => [...key, plan.start, plan.end]),
        window: windowsOf(plan, input, planner.binder),
      };
    case 'project':
      return projected(plan, input);
  }
}

/** What is known of the input's columns, under their new names. */
function projected({ bindings }: PlanOf<'project'>, { keys, times, window }: Stream): Partial<Stream> {
  const holding = (test: (value: Scalar) => boolean): Column[] =>
    bindings.filter(({ value }) => test(value)).map(({ column }) => column);
  const copies = (columns: readonly Column[]): Column[] =>
    holding((value) => value.kind === 'column' && hasColumn(columns, value));
  const isWindowTime = (value: Scalar): boolean =>
    value.kind === 'call' &&
    value.name === 'WINDOW_TIME' &&
    window?.byProcessingTime === false &&
    hasColumn(window.ends, value.args[0] as Column);
  const stands = (column: Column): Column[] => holding((value) => isOneToOne(value, column));
  const MOST_KEYS = 16;
  return {
    keys: keys
      .flatMap((key) =>
        key.reduce<Column[][]>(
          (found, column) =>
            found.flatMap((start) => stands(column).map((copy) => [...start, copy])).slice(0, MOST_KEYS),
          [[]],
        ),
      )
      .slice(0, MOST_KEYS),
    times: [...copies(times), ...holding(isWindowTime)],
    window: window && { ...window, starts: copies(window.starts), ends: copies(window.ends) },
  };
}

/** The value differs wherever the column does, as the column fitted to a sink's wider or NOT NULL one does. */
function isOneToOne(value: Scalar, column: Column): boolean {
  if (value.kind === 'column') return value.id === column.id;
  if (value.kind !== 'call') return false;
  if (value.name === 'UNLESS') return isOneToOne(value.args[1]!, column);
  const widths = ['TINYINT', 'SMALLINT', 'INT', 'BIGINT'];
  const from = widths.indexOf(value.args[0]?.type.kind ?? '');
  return (
    value.name === 'CAST' && from >= 0 && widths.indexOf(value.type.kind) > from && isOneToOne(value.args[0]!, column)
  );
}
