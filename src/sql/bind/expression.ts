import { bareTypeName, isInteger, typeName, types } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { isAggregate, needsWindow } from '../functions/registry.ts';
import { userFunction } from '../functions/user-function.ts';
import type { Expression, ExpressionOf } from '../parse/ast.ts';
import { rowItems } from '../parse/expressions.ts';
import { constant, fieldOf } from '../plan/intrinsics.ts';
import type { Scalar } from '../plan/plan.ts';
import { applied, type Binder } from './binder.ts';
import { findColumn, noSuchName, type Scope, unknownName } from './scope.ts';
import { bindSubquery } from './subquery.ts';

/** Where an expression stands. */
export interface Site {
  readonly binder: Binder;
  readonly scope: Scope;
  /** Completes "… is not allowed in". */
  readonly clause: string;
  /** Takes over the expressions that another operator computes, such as aggregates and grouping keys. */
  readonly intercept?: ((expression: Expression, site: Site) => Scalar | undefined) | undefined;
}

export function bindExpression(expression: Expression, site: Site): Scalar {
  if (expression.kind === 'literal') return { kind: 'literal', type: expression.type, constant: expression.value };
  return site.binder.within(expression.at, () => site.intercept?.(expression, site) ?? bindNode(expression, site));
}

/** A condition that only has to tell TRUE from FALSE and NULL. */
export function bindCondition(expression: Expression, site: Site): Scalar {
  const { binder } = site;
  return binder.within(expression.at, () => {
    if (!site.intercept && expression.kind === 'quantified') return bindSubquery(expression, site, true);
    if (!site.intercept && expression.kind === 'operator' && expression.name === 'AND') {
      return binder.apply(
        'AND',
        expression.operands.map((operand) => bindCondition(operand, site)),
      );
    }
    const condition = bindExpression(expression, site);
    if (
      condition.type.kind === 'BOOLEAN' ||
      condition.type.kind === 'NULL' ||
      condition.type.kind === 'VARIANT' ||
      (binder.looseTypes && isInteger(condition.type))
    )
      return binder.cast(condition, types.boolean);
    throw invalid(`${site.clause} needs a BOOLEAN condition, not ${bareTypeName(condition.type)}`);
  });
}

function bindNode(expression: Exclude<Expression, { kind: 'literal' }>, site: Site): Scalar {
  const { binder } = site;
  const bind = (operand: Expression): Scalar => bindExpression(operand, site);
  switch (expression.kind) {
    case 'name':
      return bindName(expression.parts, site);
    case 'star':
      throw invalid("'*' can stand only in the SELECT list or in COUNT(*)");
    case 'symbol':
      return constant(expression.name, types.char(expression.name.length));
    case 'type':
      return constant(null, expression.type);
    case 'operator':
      return binder.apply(expression.name, expression.operands.map(bind));
    case 'call':
      return bindCall(expression, site);
    case 'cast':
      return binder.cast(bind(expression.operand), expression.type, expression.lenient ? 'try' : 'cast');
    case 'field':
      return fieldNamed(bind(expression.operand), expression.name, binder);
    case 'inList':
      return bindInList(expression, site);
    default:
      return bindSubquery(expression, site, false);
  }
}

function bindName(parts: readonly string[], { binder, scope }: Site): Scalar {
  const found = findColumn(scope, parts);
  if (found) {
    const column = found.scope.regroup?.(found.column) ?? found.column;
    return found.fields.reduce<Scalar>((row, name) => fieldNamed(row, name, binder), column);
  }
  if (parts.length === 1 && parts[0]!.toUpperCase() === 'PI') return binder.call('PI');
  throw unknownName(scope, parts);
}

function fieldNamed(row: Scalar, name: string, binder: Binder): Scalar {
  const { type } = row;
  if (type.kind === 'VARIANT') return binder.call('ITEM', row, constant(name, types.string));
  if (type.kind !== 'ROW') throw invalid(`only a ROW has fields, so there is no '${name}' in ${typeName(type)}`);
  const index = type.fields.findIndex((field) => field.name === name);
  if (index < 0) throw noSuchName('field', name, typeName(type), type.fields);
  return fieldOf(row, index);
}

/** The name of a call that no user's function answers, in upper case. */
export function builtInName(expression: Expression, binder: Binder): string | undefined {
  if (expression.kind !== 'call' || binder.resolution.functions.has(expression)) return undefined;
  return expression.parts.join('.').toUpperCase();
}

const NEEDS_GROUPING = /^(GROUPING|GROUPING_ID|GROUP_ID|(TUMBLE|HOP|SESSION)_(START|END|ROWTIME|PROCTIME))$/;

function bindCall(call: ExpressionOf<'call'>, site: Site): Scalar {
  const { binder, clause } = site;
  const written = call.parts.join('.');
  const name = builtInName(call, binder);
  if (name !== undefined) refuseMisplaced(call, name, clause);
  if (name === 'CURRENT_DATABASE' && call.operands.length === 0) return constant(binder.database, types.string);
  const args = call.operands.map((operand) => bindExpression(operand, site));
  const definition = binder.resolution.functions.get(call);
  const result = definition
    ? applied(written, userFunction(definition)(args, binder.context), args)
    : binder.apply(written, args);
  if (call.distinct || call.filter || call.over || call.nulls) {
    throw invalid(`${written} is no aggregate function, so it takes no DISTINCT, FILTER, OVER or IGNORE NULLS`);
  }
  return result;
}

function refuseMisplaced(call: ExpressionOf<'call'>, name: string, clause: string): void {
  if (NEEDS_GROUPING.test(name)) throw invalid(`${name} needs a matching GROUP BY, and is not allowed in ${clause}`);
  if (/^(TUMBLE|HOP|SESSION)$/.test(name)) throw invalid(`${name} can stand only in GROUP BY, or in FROM TABLE(…)`);
  if (!isAggregate(name)) return;
  if (call.over) throw invalid(`OVER is not allowed in ${clause}; compute it in a subquery`);
  if (needsWindow(name)) throw invalid(`${name} needs an OVER clause`);
  throw invalid(`the aggregate ${name} is not allowed in ${clause}${clause === 'WHERE' ? '; use HAVING' : ''}`);
}

function bindInList({ operand, list }: ExpressionOf<'inList'>, site: Site): Scalar {
  const { binder } = site;
  const bind = (item: Expression): Scalar => bindExpression(item, site);
  if (rowItems(operand).length === 1) return binder.apply('IN', [operand, ...list].map(bind));
  const left = rowItems(operand).map(bind);
  const matches = list.map((row) => equalRows(binder, left, rowItems(row).map(bind)));
  return matches.length === 1 ? matches[0]! : binder.apply('OR', matches);
}

export function equalRows(binder: Binder, left: readonly Scalar[], right: readonly Scalar[]): Scalar {
  if (left.length !== right.length) throw invalid(`IN compares ${left.length} values with ${right.length}`);
  return binder.all(left.map((value, i) => binder.call('=', value, right[i]!)))!;
}
