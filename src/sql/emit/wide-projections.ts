// The engine keeps buffers for every step of every expression, outside its budget. A projection with too many for
// that is computed a few columns at a time, into tables that can spill.
import type { Work } from '../../engine/work.ts';
import { type Binding, outputsOf, type Plan, type PlanOf } from '../plan/plan.ts';
import { projectedLimits } from '../plan/scan-limits.ts';
import { operatorsOf, standsAlone } from '../plan/traverse.ts';
import type { Scan } from '../ports.ts';
import { namedSql } from './query-sql.ts';
import { ScalarWriter } from './scalars.ts';

/** With fewer calls, long SQL comes from constants, which take no buffers. */
const LEAST_CALLS = 200;
/** What the engine takes for each character of an expression's SQL, as measured for arithmetic. */
const BYTES_PER_CHARACTER = 600;
const MOST_SHARE = 1 / 4;
const SLICE_SHARE = 1 / 16;

/** For a batch. `inputs` has the scans, and gets the rows of the projections that were computed. */
export async function computeWideProjections(work: Work, root: Plan, inputs: Map<Plan, Scan>): Promise<void> {
  for (const operator of operatorsOf(root).reverse()) {
    if (operator.kind !== 'project' || inputs.has(operator)) continue;
    const slices = slicesOf(operator, inputs, work.memory);
    if (!slices) continue;
    const limit = projectedLimits(root).get(operator);
    const rows = namedSql(operator.input, inputs);
    const input = await work.stage({
      sql: limit === undefined ? rows : `SELECT * FROM (${rows}) LIMIT ${limit}`,
      types: outputsOf(operator.input).map(({ type }) => type),
    });
    const sources = new Map([...inputs, [operator.input, input]]);
    const tables: string[] = [];
    for (const bindings of slices) {
      const sql = namedSql({ ...operator, bindings }, sources);
      tables.push((await work.stage({ sql, types: bindings.map(({ column }) => column.type) })).table);
    }
    const types = outputsOf(operator).map(({ type }) => type);
    inputs.set(operator, { sql: `SELECT * FROM ${tables.join(' POSITIONAL JOIN ')}`, types });
  }
}

/** Undefined if the projection is computed as a whole. */
function slicesOf(plan: PlanOf<'project'>, inputs: ReadonlyMap<Plan, Scan>, memory: number): Binding[][] | undefined {
  if (plan.bindings.filter(({ value }) => value.kind === 'call').length < LEAST_CALLS || !standsAlone(plan))
    return undefined;
  const writer = new ScalarWriter((subquery) => namedSql(subquery, inputs));
  const slices: Binding[][] = [];
  let bytes = 0;
  for (const binding of plan.bindings) {
    if (bytes >= slices.length * memory * SLICE_SHARE) slices.push([]);
    slices.at(-1)!.push(binding);
    bytes += writer.scalar(binding.value).length * BYTES_PER_CHARACTER;
  }
  return bytes > memory * MOST_SHARE ? slices : undefined;
}
