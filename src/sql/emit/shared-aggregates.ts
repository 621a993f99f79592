// A view or WITH query is bound anew for each use, and the engine shares no work between queries whose columns are
// named differently. An aggregation that a statement has several times is therefore written once.
import { outputsOf, type Plan } from '../plan/plan.ts';
import { inputsOf, operatorsOf, scalarsOf, standsAlone, subqueriesOf, varies } from '../plan/traverse.ts';
import type { Scan } from '../ports.ts';
import { namedSql } from './query-sql.ts';

/** Comparing costs the square of their depth. */
const MAX_AGGREGATES = 32;
/** A string, which stays as it is, or a name that is made anew for each use. */
const STRING_OR_NAME = /'[^']*'|\b[qt]\d+\b/g;

/** For a batch. Points `inputs` at the shared queries, and returns the WITH clause that defines them, if any. */
export function shareAggregates(root: Plan, inputs: Map<Plan, Scan>): string {
  const aggregates = unwritten(root, inputs).filter(({ kind }) => kind === 'aggregate');
  if (aggregates.length < 2 || aggregates.length > MAX_AGGREGATES) return '';
  const texts = [...inputs.values()].map(({ sql }) => sql);
  const numbered = new Map([...inputs].map(([plan, { sql }]) => [plan, { sql: `input ${texts.indexOf(sql)}` }]));
  const shapes = new Map(aggregates.filter(isRepeatable).map((plan) => [plan, shapeOf(namedSql(plan, numbered))]));
  const definitions: string[] = [];
  for (const [plan, shape] of shapes) {
    // Those within one that is shared already are no longer written.
    const alike = unwritten(root, inputs).filter((other) => shapes.get(other) === shape);
    if (alike.length < 2) continue;
    const name = `shared${definitions.length}`;
    definitions.push(`${name} AS MATERIALIZED (${namedSql(alike[0]!, inputs)})`);
    const types = outputsOf(plan).map(({ type }) => type);
    for (const each of alike) inputs.set(each, { sql: `SELECT * FROM ${name}`, types });
  }
  return definitions.length === 0 ? '' : `WITH ${definitions.join(', ')} `;
}

/** The operators that are still to be written as SQL, each before its inputs. */
function unwritten(plan: Plan, inputs: ReadonlyMap<Plan, Scan>, found: Plan[] = []): Plan[] {
  if (inputs.has(plan)) return found;
  found.push(plan);
  for (const child of [...inputsOf(plan), ...subqueriesOf(plan)]) unwritten(child, inputs, found);
  return found;
}

const isRepeatable = (plan: Plan): boolean => standsAlone(plan) && !operatorsOf(plan).flatMap(scalarsOf).some(varies);

/** The query with its names numbered as they first appear. */
function shapeOf(sql: string): string {
  const numbers = new Map<string, number>();
  return sql.replace(STRING_OR_NAME, (token) => {
    if (token.startsWith("'")) return token;
    if (!numbers.has(token)) numbers.set(token, numbers.size);
    return `#${numbers.get(token)}`;
  });
}
