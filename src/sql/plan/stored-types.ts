import { type DataType, typeName } from '../../types/data-type.ts';
import type { Column, Plan } from './plan.ts';
import { operatorsOf } from './traverse.ts';

/** For each of the plan's columns that is a table's, unchanged: the type with which that table stores it. */
export function storedTypesOf(plan: Plan, columns: readonly Column[]): (DataType | undefined)[] {
  const stored = new Map<number, DataType | undefined>();
  // Each operator comes after its inputs.
  for (const operator of operatorsOf(plan).reverse()) {
    if (operator.kind === 'scan') {
      for (const { field, column } of operator.fields) stored.set(column.id, operator.source.storedTypes?.[field]);
    } else if (operator.kind === 'project') {
      for (const { column, value } of operator.bindings)
        stored.set(column.id, value.kind === 'column' ? stored.get(value.id) : undefined);
    } else if (operator.kind === 'setOperation') {
      for (const [i, { id }] of operator.columns.entries())
        stored.set(id, sharedType(operator.branches.map((branch) => stored.get(branch.columns[i]!.id))));
    }
  }
  return columns.map(({ id }) => stored.get(id));
}

function sharedType([first, ...others]: readonly (DataType | undefined)[]): DataType | undefined {
  return first && others.every((other) => other && typeName(other) === typeName(first)) ? first : undefined;
}
