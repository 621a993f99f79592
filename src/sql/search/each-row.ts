// In a batch, the rows that give a search its query vectors are evaluated once, and before the rest of the statement.
import type { Work } from '../../engine/work.ts';
import { unsupported } from '../../types/errors.ts';
import { namedSql } from '../emit/query-sql.ts';
import { namesOf, ScalarWriter } from '../emit/scalars.ts';
import { outputsOf, type Plan, type PlanOf } from '../plan/plan.ts';
import { columnsIn, inputsOf, operatorsOf, standsAlone, subqueriesOf } from '../plan/traverse.ts';
import type { Scan } from '../ports.ts';
import { SearchSource } from './source.ts';

type EachRowScan = PlanOf<'scan'> & { readonly source: SearchSource };

export function isSearchForEachRow(plan: Plan): boolean {
  return plan.kind === 'scan' && plan.source instanceof SearchSource && plan.source.isCorrelated;
}

/** `inputs` has all other scans, and gets these. */
export async function searchForEachRow(work: Work, root: Plan, inputs: Map<Plan, Scan>): Promise<void> {
  const operators = operatorsOf(root);
  // A search may take its vectors from one that is written before it.
  for (const scan of operators.filter(isSearchForEachRow) as EachRowScan[]) {
    const outer = outerRows(operators, scan);
    const columns = outputsOf(outer);
    const types = columns.map(({ type }) => type);
    const staged = await work.stage({ sql: namedSql(outer, inputs), types });
    inputs.set(outer, { sql: `SELECT ${namesOf(columns)} FROM ${staged.table}`, types });
    const vectors = `SELECT ${new ScalarWriter(() => '').scalar(scan.source.vector)} FROM ${staged.table}`;
    const fields = scan.fields.map(({ field }) => field);
    inputs.set(scan, await scan.source.searchEach(work, fields, vectors));
  }
}

/** The left side of a join that has the scan on its right, or the input of an operator that has it in a subquery. */
function outerRows(operators: readonly Plan[], scan: EachRowScan): Plan {
  const needed = columnsIn(scan.source.vector);
  for (const operator of operators.toReversed()) {
    const [outer, ...others] = inputsOf(operator);
    if (!outer || ![...others, ...subqueriesOf(operator)].some((inner) => operatorsOf(inner).includes(scan))) continue;
    const ids = new Set(outputsOf(outer).map(({ id }) => id));
    if (needed.every(({ id }) => ids.has(id)) && standsAlone(outer)) return outer;
  }
  throw unsupported('a VECTOR_SEARCH whose query vector depends on the rows of two nested queries', {
    remedy: 'compute the vector in one of them',
  });
}
