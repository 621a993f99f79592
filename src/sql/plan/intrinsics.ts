// Calls that the compiler makes for itself, and that have no name in SQL.
import { member } from '../../engine/relation.ts';
import { quoteText, raise } from '../../engine/sql-text.ts';
import { type DataType, type TypeOf, types, withNullable } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import type { AggregateCall } from '../functions/call.ts';
import type { Column, Literal, Scalar } from './plan.ts';

export function constant(value: Datum, type: DataType): Literal {
  return { kind: 'literal', constant: value, type: withNullable(type, value === null) };
}

export function fieldOf(row: Scalar, index: number): Scalar {
  const field = (row.type as TypeOf<'ROW'>).fields[index]!;
  const type = withNullable(field.type, field.type.nullable || row.type.nullable);
  const emit = ([sql]: readonly string[]): string => `struct_extract(${sql}, '${member(index)}')`;
  return { kind: 'call', name: `FIELD ${field.name}`, args: [row], type, emit };
}

/** `value`, unless `violated` holds: then the statement fails. */
export function unless(violated: Scalar, message: string, value: Scalar): Scalar {
  const emit = ([test, result]: readonly string[]): string =>
    `CASE WHEN ${test} THEN ${raise(quoteText(message))} ELSE ${result} END`;
  return { kind: 'call', name: 'UNLESS', args: [violated, value], type: value.type, volatile: true, emit };
}

/** `value`, marked as the event time of the window that ends at `end`. */
export function windowTime(value: Scalar, end: Column): Scalar {
  return { kind: 'call', name: 'WINDOW_TIME', args: [end, value], type: value.type, emit: ([, sql]) => sql! };
}

/** A bit for each key, set where the row's grouping set lacks it. */
export const GROUPING: AggregateCall = {
  type: withNullable(types.bigint, false),
  emit: (keys) => `CAST(GROUPING(${keys.join(', ')}) AS BIGINT)`,
};
