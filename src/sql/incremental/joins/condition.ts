// Takes a join's condition apart.
import { comparisonType } from '../../../expr/coercion.ts';
import { isFloating, isNested } from '../../../types/data-type.ts';
import type { Binder } from '../../bind/binder.ts';
import type { Column, Scalar } from '../../plan/plan.ts';
import { varies } from '../../plan/traverse.ts';
import { hasColumn } from '../changes.ts';
import { writer } from '../rows/stateless.ts';
import { columnsReached } from './scalars.ts';

/** A conjunct that equates a value of one side with one of the other. Both have one type. */
export interface Equality {
  readonly values: readonly [Scalar, Scalar];
  /** NULL equals NULL. */
  readonly nullSafe: boolean;
  /** Values that the engine takes for equal always meet the conjunct. That is not so for NaN. */
  readonly exact: boolean;
}

export const readsOnly = (scalar: Scalar, columns: readonly Column[]): boolean =>
  columnsReached(scalar).every((column) => hasColumn(columns, column));

export function equalityOf(
  conjunct: Scalar,
  first: readonly Column[],
  second: readonly Column[],
  binder: Binder,
): Equality | undefined {
  if (conjunct.kind !== 'call' || !['=', 'IS NOT DISTINCT FROM'].includes(conjunct.name)) return undefined;
  if (varies(conjunct) || conjunct.args.some((arg) => columnsReached(arg).length === 0)) return undefined;
  const [a, b] = readsOnly(conjunct.args[0]!, first) ? conjunct.args : conjunct.args.toReversed();
  const type = comparisonType(a!.type, b!.type);
  if (!type || !readsOnly(a!, first) || !readsOnly(b!, second)) return undefined;
  // Equal maps may differ in the order of their entries.
  if (type.kind === 'MAP' || type.kind === 'MULTISET') return undefined;
  return {
    values: [binder.cast(a!, type), binder.cast(b!, type)],
    nullSafe: conjunct.name !== '=',
    exact: !isFloating(type) && !isNested(type),
  };
}

export const conditionSql = (conjuncts: readonly Scalar[]): string => writer.all(conjuncts).join(' AND ') || 'true';
