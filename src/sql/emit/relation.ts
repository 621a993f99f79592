// Takes a bound plan the rest of the way: rewrites it, opens its scans and writes its SQL.

import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { allDone } from '../../types/all-done.ts';
import type { Datum } from '../../types/datum.ts';
import { hasKind } from '../../types/errors.ts';
import { describePlan } from '../plan/describe.ts';
import { type Column, outputsOf, type Plan, type PlanOf, type Scalar } from '../plan/plan.ts';
import { pruneColumns } from '../plan/prune-columns.ts';
import { pruneVariants } from '../plan/prune-variants.ts';
import { pushPredicates } from '../plan/push-predicates.ts';
import { projectedLimits } from '../plan/scan-limits.ts';
import { type Constants, comparedConstants } from '../plan/to-predicate.ts';
import { isLiteral, mapOperators, operatorsOf } from '../plan/traverse.ts';
import type { Scan } from '../ports.ts';
import { isSearchForEachRow, searchForEachRow } from '../search/each-row.ts';
import { answerAllCalls } from './awaited.ts';
import { loadValues, withListsAsValues } from './bulk.ts';
import { planSql } from './query-sql.ts';
import { scanCondition } from './scan-condition.ts';
import { shareAggregates } from './shared-aggregates.ts';
import { inStages } from './tall-expressions.ts';
import { computeWideProjections } from './wide-projections.ts';

/** Past the ids that binding gives out within the limits. */
const FIRST_SPARE_ID = 1e9;

export interface Execution {
  readonly work: Work;
  readonly timeZone: string;
  /** Opens a scan, if that is not left to its source. */
  readonly scan?: (scan: PlanOf<'scan'>) => Pick<PlanOf<'scan'>['source'], 'scan'>;
}

/** With `changes`, the plan's last column holds each row's kind. */
export async function relationOf(bound: Plan, execution: Execution, changes = false): Promise<Relation> {
  const { plan, inputs } = await open(bound, execution);
  const types = outputsOf(plan).map(({ type }) => type);
  const rowCount = rowsRead(plan, inputs);
  const shared = shareAggregates(plan, inputs);
  return {
    sql: shared + planSql(plan, inputs, changes),
    types: changes ? types.slice(0, -1) : types,
    changes,
    rowCount,
  };
}

/** Infinite if some source does not tell. */
function rowsRead(plan: Plan, inputs: ReadonlyMap<Plan, Scan>): number {
  const rowsOf = (each: Plan): number => {
    if (each.kind === 'values') return each.rows.length;
    return each.kind === 'scan' ? (inputs.get(each)?.rowCount ?? Number.POSITIVE_INFINITY) : 0;
  };
  return operatorsOf(plan).reduce((sum, each) => sum + rowsOf(each), 0);
}

export async function explanationOf(bound: Plan, execution: Execution): Promise<string> {
  const { plan, inputs } = await open(bound, execution, true);
  return describePlan(plan, (scan) => inputs.get(scan)?.summary);
}

/** The plan with each scan narrowed to the columns and rows that can reach the result. */
export async function optimised(bound: Plan, execution: Execution, streaming = false): Promise<Plan> {
  const pruned = pruneColumns(bound, streaming);
  const conditions = operatorsOf(pruned).flatMap((plan) => ('condition' in plan && plan.condition) || []);
  return pushPredicates(pruned, await foldConstants(conditions, execution));
}

async function open(
  bound: Plan,
  execution: Execution,
  toExplain = false,
): Promise<{ plan: Plan; inputs: Map<Plan, Scan> }> {
  const { work } = execution;
  const narrowed = await optimised(bound, execution);
  const plan = forEngine(execution.scan ? narrowed : pruneVariants(narrowed), execution);
  const inputs = new Map<Plan, Scan>();
  const limits = projectedLimits(plan);
  const operators = operatorsOf(plan);
  const opening = operators.map(async (each) => {
    if (!toExplain && isSearchForEachRow(each)) return;
    if (each.kind === 'scan' && !(toExplain && each.source.fetchesRows)) {
      const limit = toExplain ? 0 : limits.get(each);
      const columns = each.fields.map(({ field }) => field);
      const request = { columns, filter: each.filter, limit, condition: scanCondition(operators, each) };
      inputs.set(each, await (execution.scan?.(each) ?? each.source).scan(work, request));
    } else if (each.kind === 'values') {
      const loaded = await loadValues(work, each);
      if (loaded) inputs.set(each, loaded);
    }
  });
  // No scan may still be opening when a failure ends the work.
  await allDone(opening);
  if (!toExplain) await searchForEachRow(work, plan, inputs);
  if (!toExplain) await answerAllCalls(work, plan, inputs);
  if (!toExplain) await computeWideProjections(work, plan, inputs);
  return { plan, inputs };
}

/** Rewrites that change nothing but how quickly the engine plans. */
function forEngine(plan: Plan, execution: Execution): Plan {
  let id = FIRST_SPARE_ID;
  const newColumn = ({ type }: Scalar): Column => ({
    kind: 'column',
    id: id++,
    name: `$part${id - FIRST_SPARE_ID}`,
    type,
  });
  return mapOperators(plan, (operator) => inStages(withListsAsValues(operator, execution), newColumn));
}

/** Evaluates what the conditions compare columns with, such as yesterday's date as text, so that it can prune files. */
export async function foldConstants(conditions: readonly Scalar[], execution: Execution): Promise<Constants> {
  const calls = conditions.flatMap(comparedConstants);
  const values = await evaluate(calls, execution).catch((error): Datum[] => {
    // The query itself reports the failure, if it ever evaluates the expression.
    if (hasKind(error, 'invalid')) return [];
    throw error;
  });
  return { timeZone: execution.timeZone, folded: new Map(values.map((value, i) => [calls[i]!, value])) };
}

/** The values of expressions that read no column. */
export async function evaluate(scalars: readonly Scalar[], execution: Execution): Promise<Datum[]> {
  if (scalars.every(isLiteral)) return scalars.map((scalar) => scalar.constant);
  const columns = scalars.map(({ type }, id) => ({ kind: 'column', id, name: '', type }) as const);
  const { sql, types } = await relationOf({ kind: 'values', columns, rows: [scalars] }, execution);
  return (await execution.work.rows(sql, types))[0]!;
}
