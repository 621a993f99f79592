// What an aggregate function sees of a key's records, and how it combines them.
import { engineType } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { lambda } from '../../expr/share.ts';
import type { DataType, Field } from '../../types/data-type.ts';
import type { Options } from '../../types/options.ts';
import { where } from './records.ts';

/** Expressions over one record. `value`, `order` and `arrival` are NULL for a record that plays no part. */
export interface FoldInput {
  readonly value: string;
  /** Rises in the order in which the values combine. */
  readonly order: string;
  /** Rises in the order in which records merge. It differs from `order` only if some are `late`. */
  readonly arrival: string;
  /** The record retracts its value. Absent if none does. */
  readonly retracts: string | undefined;
  /** The record's sequence group is behind the row's, so its value goes before the others. Absent if none is. */
  readonly late: string | undefined;
  /** There are too many records to sort them only for the last digit of a floating-point result. */
  readonly many: boolean;
  readonly work: Work;
}

/** A value of one run's record of a key. */
export interface Side {
  readonly value: string;
  /** The run has such a record. Otherwise `value` is NULL. */
  readonly present: string;
}

/** A fold of two values at a time, whose result does not depend on which neighbours are folded first. */
export interface Pairwise {
  /** Neither retracts. If one is not present, gives the other. */
  sql(earlier: Side, later: Side): string;
  /** Brings a result that `sql` has widened back to the column's type. */
  finish?(value: string): string;
}

/** The most values that a pairwise fold must have room for. */
export const MAX_PAIRED = 16;

/** Passes over NULL. */
export function pairingValues(add: Steps['add']): Pairwise {
  return {
    sql: ({ value: earlier }, { value: later }) =>
      `CASE WHEN ${later} IS NULL THEN ${earlier} WHEN ${earlier} IS NULL THEN ${later} ELSE ${add(earlier, later)} END`,
  };
}

/** An aggregate function, bound to a column. */
export interface Fold {
  /** An aggregate expression of the column's type. */
  sql(input: FoldInput): string;
  /** The same fold as a scalar expression, if it has one. `many` is as in `FoldInput`. */
  pairwise?(many: boolean): Pairwise | undefined;
  /** The order of the values makes no difference, but for rounding. */
  readonly commutes?: boolean;
  readonly canRetract?: boolean;
  /** A condition on a value that cannot be retracted although others can. */
  cannotRetract?(value: string): string;
  /** A condition on a value that it cannot take at all. */
  cannotTake?(value: string): string;
  /** Folding a single value may give another. */
  readonly altersOne?: boolean;
}

export interface AggregateFunction {
  /** The types that it takes, if not all. `name` completes "needs …". */
  readonly takes?: { readonly name: string; test(type: DataType): boolean };
  bind(field: Field, options: Options): Fold;
}

export interface Steps {
  /** Combines two values, neither of which is NULL. */
  add(earlier: string, later: string): string;
  /** Takes a value, which is not NULL, out of the total, which may be. */
  retract(total: string, value: string): string;
}

/** Folds one value at a time, passing over NULL. It holds all of a key's values in memory, so it is the last resort. */
export function stepwise(input: FoldInput, type: DataType, steps: Steps): string {
  const entry = (value: string, retracts = 'false', late = 'false'): string =>
    `{total: CAST(${value} AS ${engineType(type)}), retracts: ${retracts}, late: ${late}}`;
  const entries = `list(${entry(input.value, input.retracts, input.late)} ORDER BY ${input.arrival}) FILTER (${input.value} IS NOT NULL)`;
  const step = lambda(2, (state, next) => {
    const [total, value] = [`${state}.total`, `${next}.total`];
    const cases = [
      ...(input.retracts ? [`WHEN ${next}.retracts THEN ${steps.retract(total, value)}`] : []),
      `WHEN ${total} IS NULL THEN ${value}`,
      ...(input.late ? [`WHEN ${next}.late THEN ${steps.add(value, total)}`] : []),
    ];
    return entry(`CASE ${cases.join(' ')} ELSE ${steps.add(total, value)} END`);
  });
  return `list_reduce(${entries}, ${step}, ${entry('NULL')}).total`;
}

/** The record's value, or NULL if it retracts. */
export function added({ value, retracts }: FoldInput): string {
  return where(retracts && `NOT ${retracts}`, value);
}
