import type { Binder } from '../../bind/binder.ts';
import {
  type Aggregation,
  type Binding,
  type Column,
  type Plan,
  passing,
  project,
  type Scalar,
} from '../../plan/plan.ts';
import { columnsIn } from '../../plan/traverse.ts';
import { distinctColumns } from '../changes.ts';

/**
 * Computes the calls' arguments and filters beforehand, as columns of their own beside `kept`. The projection then
 * answers for those that vary, and state can hold them.
 */
export function withOperands<Call extends Aggregation>(
  input: Plan,
  kept: readonly Column[],
  calls: readonly Call[],
  binder: Binder,
): { input: Plan; calls: Call[] } {
  const operands = new Map<number | Scalar, Binding>();
  const operand = (value: Scalar): Scalar => {
    if (value.kind === 'literal') return value;
    const key = value.kind === 'column' ? value.id : value;
    if (!operands.has(key)) operands.set(key, binder.define(value.kind === 'column' ? value.name : '', value));
    return operands.get(key)!.column;
  };
  const simple = calls.map((call) => ({
    ...call,
    args: call.args.map(operand),
    filter: call.filter && operand(call.filter),
  }));
  return { input: project(input, [...kept.map(passing), ...operands.values()]), calls: simple };
}

/** The columns that the calls read. */
export const operandsOf = (calls: readonly Pick<Aggregation, 'args' | 'filter'>[]): Column[] =>
  distinctColumns(calls.flatMap(({ args, filter }) => [...args, ...(filter ? [filter] : [])]).flatMap(columnsIn));
