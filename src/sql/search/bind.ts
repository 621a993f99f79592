import { ALWAYS } from '../../expr/predicate.ts';
import { type Field, isNumeric, typeName, types, withNullable } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import type { Binder } from '../bind/binder.ts';
import { bindExpression } from '../bind/expression.ts';
import { aliased, type BoundFrom } from '../bind/from.ts';
import { requireColumn, type Scope } from '../bind/scope.ts';
import type { FromOf } from '../parse/ast.ts';
import { conjunctsOf, filter, type Plan, type PlanOf, type Scalar } from '../plan/plan.ts';
import { columnsIn, subqueriesOf, varies } from '../plan/traverse.ts';
import { QUERY_TYPE, SCORE, SearchSource } from './source.ts';

/** A search for each row is a scan that yields the query vector too, under a filter that matches it to the row's. */
export function bindSearch(item: FromOf<'search'>, binder: Binder, scope: Scope): BoundFrom {
  const named = binder.resolution.relations.get(item.table)!;
  if (named.kind !== 'table' || !named.source.search) {
    throw invalid(`VECTOR_SEARCH needs a Paimon table, which '${item.table.name.parts.join('.')}' is not`);
  }
  const table = named.path.join('.');
  const stored = named.source.fields.map(({ name, type }) => binder.column(name, type));
  const scoreField = scoreOf(item, named.source.fields, table);
  const column = stored.indexOf(requireColumn(stored, item.column, table));
  const vector = queryVector(item, binder, scope);
  const source = new SearchSource(
    named.source,
    stored,
    { column, limit: item.limit },
    vector,
    scoreField,
    binder.context.timeZone,
  );
  const [score, query] = source.fields.slice(-2).map(({ name, type }) => binder.column(name, type));
  const fields = [...stored, score!, ...(source.isCorrelated ? [query!] : [])].map((column, field) => ({
    column,
    field,
  }));
  const scan: Plan = { kind: 'scan', table, source, fields, filter: ALWAYS };
  const plan = source.isCorrelated ? filter(scan, sameVector(binder, query!, vector)) : scan;
  const all = [...stored, score!];
  const columns = item.flinkForm?.output?.map((name) => requireColumn(all, name, table)) ?? all;
  return aliased({ plan, columns }, item.alias, named.path);
}

/** Flink numbers its `score` if the table has a column of that name. */
function scoreOf({ flinkForm }: FromOf<'search'>, fields: readonly Field[], table: string): Field {
  const taken = new Set(fields.map(({ name }) => name));
  if (!flinkForm && taken.has(SCORE)) throw invalid(`to search ${table}, rename its column '${SCORE}'`);
  let name = flinkForm ? 'score' : SCORE;
  for (let i = 0; taken.has(name); i++) name = `score${i}`;
  return { name, type: withNullable(flinkForm ? types.double : types.float, false) };
}

/** The engine's own equality, which it can hash. */
function sameVector(binder: Binder, query: Scalar, vector: Scalar): Scalar {
  return { ...(binder.call('=', query, vector) as Scalar & { kind: 'call' }), emit: ([a, b]) => `(${a} = ${b})` };
}

const hasSubquery = (condition: Scalar): boolean =>
  subqueriesOf({ kind: 'values', columns: [], rows: [[condition]] }).length > 0;

function queryVector({ vector }: FromOf<'search'>, binder: Binder, scope: Scope): Scalar {
  const value = bindExpression(vector, { binder, scope, clause: 'VECTOR_SEARCH' });
  const { type } = value;
  const place = { position: vector.at };
  if (type.kind !== 'ARRAY' || !isNumeric(type.element)) {
    throw invalid(`the query vector must be an ARRAY of numbers, not ${typeName(type)}`, place);
  }
  if (columnsIn(value).length > 0 && (varies(value) || hasSubquery(value))) {
    throw unsupported('a query vector for each row that is random or has a subquery, unless it is a column first,', {
      ...place,
      remedy: 'compute it in a subquery, and name that column',
    });
  }
  return binder.cast(value, QUERY_TYPE);
}

/** The searches whose rows a condition above the plan can only keep or drop. */
function searchesIn(plan: Plan): SearchSource[] {
  if (plan.kind === 'scan') return plan.source instanceof SearchSource ? [plan.source] : [];
  if (plan.kind === 'filter' || plan.kind === 'project' || plan.kind === 'unnest') return searchesIn(plan.input);
  if (plan.kind !== 'join') return [];
  const sides = { inner: [plan.left, plan.right], left: [plan.left], right: [plan.right], full: [] };
  return sides[plan.type].flatMap(searchesIn);
}

/** As in Paimon, a condition on only the searched table's columns chooses the rows before the nearest are found. */
export function narrowSearches(plan: Plan, condition: Scalar | undefined, binder: Binder): void {
  if (!condition) return;
  for (const search of searchesIn(plan)) {
    const own = new Set(search.columns.map(({ id }) => id));
    const parts = conjunctsOf(condition).filter((part) => {
      const read = columnsIn(part);
      return read.length > 0 && read.every(({ id }) => own.has(id)) && !varies(part) && !hasSubquery(part);
    });
    search.condition = binder.all([...(search.condition ? [search.condition] : []), ...parts]);
  }
}

/** A join with a search for each row is a look-up by the query vector, in a stream too. */
export function searchJoin(
  { type, left, right }: Pick<PlanOf<'join'>, 'type' | 'left' | 'right'>,
  on: Scalar | undefined,
  binder: Binder,
): Plan {
  if (type === 'inner' || type === 'left') narrowSearches(right, on, binder);
  if (right.kind !== 'filter') return { kind: 'join', type, left, right, condition: on, lateral: false };
  const condition = binder.all([right.condition, ...(on ? [on] : [])]);
  return { kind: 'join', type, left, right: right.input, condition, lateral: false, lookup: binder.streaming };
}
