import { type DataType, types, withNullable } from '../../../types/data-type.ts';
import type { Datum } from '../../../types/datum.ts';
import type { Binder } from '../../bind/binder.ts';
import { constant, GROUPING } from '../../plan/intrinsics.ts';
import {
  type Binding,
  type Column,
  extend,
  type Plan,
  type PlanOf,
  passing,
  project,
  type Scalar,
} from '../../plan/plan.ts';
import { hasColumn } from '../changes.ts';
import { when } from '../joins/scalars.ts';

/** The same rows from a plain GROUP BY: each input row is repeated for each set, with NULL for the keys that it lacks. */
export function withoutGroupingSets(plan: PlanOf<'aggregate'>, binder: Binder): Plan {
  const sets = plan.sets ?? [plan.keys];
  const set = binder.column('set', withNullable(types.int, false));
  const numbers = constant([...sets.keys()], types.array(set.type));
  const repeated: Plan = {
    kind: 'unnest',
    input: plan.input,
    collection: numbers,
    element: set,
    ordinal: undefined,
    outer: false,
  };
  const bySet = (type: DataType, valueFor: (keys: readonly Column[]) => Datum): Scalar => ({
    kind: 'call',
    name: 'FOR SET',
    args: [constant(sets.map(valueFor), types.array(type)), set],
    type,
    emit: ([list, index]) => `(${list})[${index} + 1]`,
  });
  const keys = plan.keys.map((key): Binding => {
    if (sets.every((each) => hasColumn(each, key))) return passing(key);
    const kept = bySet(types.boolean, (each) => hasColumn(each, key));
    return binder.define(key.name, when(kept, key));
  });
  const bits = (args: readonly Scalar[], each: readonly Column[]): bigint =>
    args.reduce((sum, arg) => sum * 2n + (hasColumn(each, arg as Column) ? 0n : 1n), 0n);
  const grouped: Plan = {
    kind: 'aggregate',
    input: extend(
      repeated,
      keys.filter(({ column, value }) => column !== value),
    ),
    keys: [...keys.map(({ column }) => column), set],
    calls: plan.calls.filter(({ call }) => call !== GROUPING),
  };
  return project(grouped, [
    ...plan.keys.map((column, i) => ({ column, value: keys[i]!.column })),
    ...plan.calls.map(({ call, column, args }) =>
      call === GROUPING ? { column, value: bySet(column.type, (each) => bits(args, each)) } : passing(column),
    ),
  ]);
}
