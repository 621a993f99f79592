import { commonType } from '../../expr/coercion.ts';
import { bareTypeName, type DataType } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Query, QueryOf } from '../parse/ast.ts';
import { enforce, limits } from '../parse/limits.ts';
import { selectAll } from '../parse/queries.ts';
import { type Branch, project } from '../plan/plan.ts';
import type { Binder, BoundQuery } from './binder.ts';
import { bindCommonTable, bindFrom } from './from.ts';
import type { Scope } from './scope.ts';
import { bindSelect } from './select.ts';
import { bindValues } from './values.ts';

/** `outer` has the columns that a correlated query may use. */
export function bindQuery(query: Query, binder: Binder, outer?: Scope): BoundQuery {
  if (query.kind === 'with') return binder.within(query.at, () => bindWith(query, binder, outer));
  return binder.withinQuery(query.at, () => {
    if (query.kind === 'values') return bindValues(query.rows, binder, outer);
    if (query.kind === 'setOperation') return bindSetOperation(query, binder, outer);
    const [ordering, body] = query.kind === 'ordered' ? [query, query.input] : [undefined, query];
    if (body.kind === 'select') return bindSelect(body, bindFrom(body.from, binder, outer), ordering, binder, outer);
    const { plan, columns } = bindQuery(body, binder, outer);
    return bindSelect(selectAll(body.at), { plan, columns, tables: [] }, ordering, binder, outer);
  });
}

function bindWith({ definitions, body }: QueryOf<'with'>, binder: Binder, outer: Scope | undefined): BoundQuery {
  enforce(limits.queries, definitions.length);
  const names = definitions.map(({ name }) => name);
  const repeated = definitions.find(({ name }, i) => names.indexOf(name) !== i);
  if (repeated) throw invalid(`WITH defines '${repeated.name}' twice`, { position: repeated.at });
  for (const definition of definitions) binder.commonTables.set(definition, { outer, used: false });
  const bound = bindQuery(body, binder, outer);
  // A mistake is reported even if nothing uses the query that has it.
  for (const definition of definitions.toReversed()) {
    if (!binder.commonTables.get(definition)!.used) bindCommonTable(definition, binder);
  }
  return bound;
}

function bindSetOperation(query: QueryOf<'setOperation'>, binder: Binder, outer: Scope | undefined): BoundQuery {
  const { operator, all } = query;
  const inputs = query.inputs.map((input) => bindQuery(input, binder, outer));
  const first = inputs[0]!.columns;
  inputs.forEach(({ columns }, i) => {
    if (columns.length === first.length) return;
    const message = `the queries of ${operator} must have as many columns, but these have ${first.length} and ${columns.length}`;
    throw invalid(message, { position: query.inputs[i]!.at });
  });
  const columns = first.map(({ name }, i) => {
    const values = inputs.map((input) => input.columns[i]!);
    const type = requireCommonType(
      values.map((value) => value.type),
      `column ${i + 1} of ${operator}`,
    );
    return binder.merged(name, type, values);
  });
  const branches = inputs.map((input): Branch => {
    const casts = input.columns.map((column, i) => binder.cast(column, columns[i]!.type));
    if (casts.every((cast) => cast.kind === 'column')) return input;
    const bindings = casts.map((cast, i) => binder.define(columns[i]!.name, cast));
    return { plan: project(input.plan, bindings), columns: bindings.map(({ column }) => column) };
  });
  return { plan: { kind: 'setOperation', operator, all, branches, columns }, columns };
}

export function requireCommonType(members: readonly DataType[], owner: string): DataType {
  const common = commonType(members);
  if (common) return common;
  const names = new Map(members.map((type) => [type.kind, bareTypeName(type)]));
  throw invalid(`${owner} mixes the types ${[...names.values()].join(' and ')}; use CAST to make them agree`);
}
