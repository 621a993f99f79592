import type { Assignment, Expression, FromItem, Grouping, Modification, Select, WindowSpec } from './ast.ts';

/** The expressions directly inside one, not counting those of a subquery. */
export function childrenOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case 'operator':
      return expression.operands;
    case 'call': {
      const { operands, filter, over } = expression;
      return filter || over ? [...operands, ...(filter ? [filter] : []), ...(over ? windowParts(over) : [])] : operands;
    }
    case 'cast':
    case 'field':
    case 'quantified':
      return [expression.operand];
    case 'inList':
      return [expression.operand, ...expression.list];
    default:
      return [];
  }
}

export function windowParts(spec: WindowSpec): Expression[] {
  const offsets = [spec.frame?.start.offset, spec.frame?.end.offset].filter((offset) => offset !== undefined);
  return [...spec.partitionBy, ...spec.orderBy.map((item) => item.expression), ...offsets];
}

/** The expressions of all clauses but FROM. */
export function expressionsOf(select: Select): Expression[] {
  return [
    ...select.items.map((item) => item.expression),
    ...[select.where, select.having].filter((condition) => condition !== undefined),
    ...(select.groupBy ?? []).flatMap(groupingKeys),
    ...select.windows.flatMap(({ spec }) => windowParts(spec)),
  ];
}

function groupingKeys(grouping: Grouping): readonly Expression[] {
  if (grouping.kind === 'keys') return grouping.keys;
  return grouping.kind === 'sets' ? grouping.sets.flatMap(groupingKeys) : grouping.units.flat();
}

/** All that a modification reads, apart from its target. */
export function partsOfModification(statement: Modification): (Expression | FromItem | undefined)[] {
  const assigned = (assignments: readonly Assignment[] | '*'): Expression[] =>
    assignments === '*' ? [] : assignments.map(({ value }) => value);
  if (statement.kind === 'delete') return [statement.where];
  if (statement.kind === 'update') return [statement.where, ...assigned(statement.assignments)];
  const clauses = statement.clauses.flatMap(({ condition, action }) => [
    condition,
    ...(action.kind === 'update' ? assigned(action.assignments) : []),
    ...(action.kind === 'insert' && action.values !== '*' ? action.values : []),
  ]);
  return [statement.source, statement.on, ...clauses];
}
