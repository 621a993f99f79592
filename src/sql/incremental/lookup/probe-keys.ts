// Which fields of a lookup join's table the condition equates with values of the probing rows.

import { engineType } from '../../../engine/sql-text.ts';
import { bitsOf } from '../../../expr/numbers.ts';
import { type DataType, isFloating, isInteger, isNested, isText } from '../../../types/data-type.ts';
import { type Column, conjunctsOf, outputsOf, type Plan, type PlanOf, type Scalar } from '../../plan/plan.ts';
import { mapSubqueries } from '../../plan/traverse.ts';
import { QUERY_TYPE } from '../../search/source.ts';
import { hasColumn } from '../changes.ts';

export interface ProbeKey {
  /** A position in the source's fields. */
  readonly field: number;
  readonly type: DataType;
  /** Of the probing row. It has the field's type, unless both are integers. */
  readonly value: Scalar;
}

/** The right side's scan, if it is only filtered and projected. */
export function probedScan(right: Plan): PlanOf<'scan'> | undefined {
  if (right.kind === 'scan') return right;
  return right.kind === 'project' || right.kind === 'filter' || right.kind === 'watermark'
    ? probedScan(right.input)
    : undefined;
}

export function probeKeys({ condition, right }: PlanOf<'join'>): ProbeKey[] {
  const keys = new Map<number, ProbeKey>();
  for (const conjunct of condition ? conjunctsOf(condition) : []) {
    if (conjunct.kind !== 'call' || conjunct.name !== '=') continue;
    for (const [own, value] of [conjunct.args, conjunct.args.toReversed()] as [Scalar, Scalar][]) {
      const stored = storedAs(own, right);
      if (!stored || readsAny(value, outputsOf(right))) continue;
      if (!equalAlike(stored.column.type, value.type) && stored.column.type !== QUERY_TYPE) continue;
      keys.set(stored.field, { field: stored.field, type: stored.column.type, value });
    }
  }
  return [...keys.values()];
}

/** The field that a value above the plan simply repeats. */
function storedAs(value: Scalar, plan: Plan): PlanOf<'scan'>['fields'][number] | undefined {
  if (value.kind === 'call' && value.name === 'CAST' && widens(value.args[0]!.type, value.type))
    return storedAs(value.args[0]!, plan);
  if (value.kind !== 'column') return undefined;
  if (plan.kind === 'scan') return plan.fields.find(({ column }) => column.id === value.id);
  if (plan.kind === 'filter' || plan.kind === 'watermark') return storedAs(value, plan.input);
  const binding = plan.kind === 'project' && plan.bindings.find(({ column }) => column.id === value.id);
  return binding ? storedAs(binding.value, plan.input) : undefined;
}

function widens(from: DataType, to: DataType): boolean {
  if (isInteger(from) && isInteger(to)) return bitsOf(from) <= bitsOf(to);
  return isText(from) && to.kind === 'VARCHAR' && to.length >= from.length;
}

/** Values of the two types are equal just where their stored forms are. */
function equalAlike(field: DataType, value: DataType): boolean {
  if (isFloating(field) || isNested(field)) return false;
  if ((isInteger(field) && isInteger(value)) || (isText(field) && isText(value))) return true;
  return field.kind === value.kind && engineType(field) === engineType(value);
}

/** A subquery might read any. */
function readsAny(value: Scalar, columns: readonly Column[]): boolean {
  let reads = false;
  const found = (plan: Plan): Plan => {
    reads = true;
    return plan;
  };
  mapSubqueries(value, found, (column) => {
    reads ||= hasColumn(columns, column);
  });
  return reads;
}
