import { holdsNanos, literal } from '../../engine/sql-text.ts';
import { isInteger, isNumeric, isTimestamp } from '../../types/data-type.ts';
import type { AggregateClauses } from '../functions/call.ts';
import { enforce, limits } from '../parse/limits.ts';
import type { Aggregation, Column, FrameEdge, OverWindow, Plan, Scalar, SortKey } from '../plan/plan.ts';

/** The engine's name for a column. It is unique in the statement, so it needs no table before it. */
export const nameOf = (column: Column): string => (column.id < 0 ? column.name : `q${column.id}`);

export const namesOf = (columns: readonly Column[]): string => columns.map(nameOf).join(', ');

/** Writes expressions. It is handed the way to write a subquery. */
export class ScalarWriter {
  constructor(
    private readonly query: (plan: Plan) => string,
    private readonly name = nameOf,
  ) {}

  scalar(scalar: Scalar): string {
    switch (scalar.kind) {
      case 'column':
        return this.name(scalar);
      case 'literal':
        return literal(scalar.constant, scalar.type);
      case 'call': {
        const sql = scalar.emit(this.all(scalar.args));
        enforce(limits.expression, sql.length);
        return sql;
      }
      case 'subquery': {
        const { test } = scalar;
        const query = `(${this.query(scalar.plan)})`;
        if (typeof test === 'string') return test === 'exists' ? `(EXISTS ${query})` : query;
        return `(${this.scalar(scalar.args[0]!)} ${test.operator} ${test.all ? 'ALL' : 'ANY'} ${query})`;
      }
    }
  }

  all(scalars: readonly Scalar[]): string[] {
    return scalars.map((scalar) => this.scalar(scalar));
  }

  aggregation(aggregation: Aggregation, over?: OverWindow): string {
    return `${this.aggregated(aggregation, { over: over && this.window(over) })} AS ${nameOf(aggregation.column)}`;
  }

  aggregated({ call, args, filter }: Aggregation, clauses: AggregateClauses): string {
    return call.emit(this.all(args), { ...clauses, filter: filter && this.scalar(filter) });
  }

  orderBy(keys: readonly SortKey[], measure = (sql: string): string => sql): string {
    const items = keys.map(
      ({ value, descending, nullsFirst }) =>
        `${measure(this.scalar(value))}${descending ? ' DESC' : ''} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`,
    );
    return items.length === 0 ? '' : ` ORDER BY ${items.join(', ')}`;
  }

  window({ partitionBy, orderBy, frame }: OverWindow): string {
    const partitions = partitionBy.length === 0 ? '' : `PARTITION BY ${this.all(partitionBy).join(', ')}`;
    if (!frame) return partitions + this.orderBy(orderBy);
    const measured = frame.unit === 'RANGE' && (frame.start.offset || frame.end.offset);
    const { measure, unit } = measured ? rangeScale(orderBy[0]!.value) : { measure: undefined, unit: '' };
    const edge = ({ side, offset }: FrameEdge): string =>
      side === 'CURRENT ROW' ? side : `${offset ? this.scalar(offset) + unit : 'UNBOUNDED'} ${side}`;
    return `${partitions}${this.orderBy(orderBy, measure)} ${frame.unit} BETWEEN ${edge(frame.start)} AND ${edge(frame.end)}`;
  }
}

/** A RANGE key as a number that cannot overflow when the offset is added, and what turns the offset into its unit. */
function rangeScale({ type }: Scalar): { measure(sql: string): string; unit: string } {
  if (isNumeric(type)) return { measure: (sql) => (isInteger(type) ? `CAST(${sql} AS HUGEINT)` : sql), unit: '' };
  const nanos = isTimestamp(type) && holdsNanos(type);
  return {
    measure: (sql) => `CAST(epoch_${nanos ? 'ns' : 'us'}(${sql}) AS HUGEINT)`,
    unit: ` * ${nanos ? 1_000_000 : 1000}::HUGEINT`,
  };
}
