import { comparisonType } from '../../expr/coercion.ts';
import { typeName, types, withNullable } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { ExpressionOf } from '../parse/ast.ts';
import { rowItems } from '../parse/expressions.ts';
import { constant } from '../plan/intrinsics.ts';
import { filter, type Plan, project, type Scalar } from '../plan/plan.ts';
import { bindExpression, equalRows, type Site } from './expression.ts';
import { bindQuery } from './query.ts';

/** With `twoValued`, the caller treats NULL as FALSE. */
export function bindSubquery(
  expression: ExpressionOf<'subquery' | 'exists' | 'quantified'>,
  site: Site,
  twoValued: boolean,
): Scalar {
  const { binder, scope } = site;
  if (expression.kind === 'quantified' && rowItems(expression.operand).length > 1)
    return bindRowIn(expression, site, twoValued);
  const { plan, columns } = bindQuery(expression.query, binder, scope);
  if (expression.kind === 'exists') return exists(plan);
  if (columns.length !== 1) throw invalid(`this subquery must have one column, not ${columns.length}`);
  const column = columns[0]!;
  if (expression.kind !== 'quantified') {
    return { kind: 'subquery', test: 'value', args: [], plan, type: withNullable(column.type, true) };
  }
  const operand = bindExpression(expression.operand, site);
  const common = comparisonType(operand.type, column.type);
  if (!common) throw invalid(`cannot compare ${typeName(operand.type)} with the subquery's ${typeName(column.type)}`);
  return {
    kind: 'subquery',
    test: { operator: expression.operator, all: expression.all },
    args: [binder.cast(operand, common)],
    plan: project(plan, [binder.define(column.name, binder.cast(column, common))]),
    type: withNullable(types.boolean, operand.type.nullable || column.type.nullable),
  };
}

function exists(plan: Plan): Scalar {
  return {
    kind: 'subquery',
    test: 'exists',
    args: [],
    plan: project(plan, []),
    type: withNullable(types.boolean, false),
  };
}

/** `(a, b) IN (…)` is TRUE if a row is equal, else NULL if one might be. */
function bindRowIn(expression: ExpressionOf<'quantified'>, site: Site, twoValued: boolean): Scalar {
  const { binder, scope } = site;
  if (expression.operator !== '=' || expression.all) throw invalid('a row can be compared with a subquery only by IN');
  const left = rowItems(expression.operand).map((item) => bindExpression(item, site));
  const compared = (): { plan: Plan; equal: Scalar } => {
    const { plan, columns } = bindQuery(expression.query, binder, scope);
    return { plan, equal: equalRows(binder, left, columns) };
  };
  const sure = compared();
  const found = exists(filter(sure.plan, sure.equal));
  if (twoValued || !sure.equal.type.nullable) return found;
  const unsure = compared();
  const possible = exists(filter(unsure.plan, binder.call('IS NULL', unsure.equal)));
  return binder.call('OR', found, binder.call('AND', possible, constant(null, types.boolean)));
}
