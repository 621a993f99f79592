import type { DataType } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import type { VariantPath } from '../../types/variant/encoding.ts';

export interface Argument {
  readonly type: DataType;
  /** The value, if it is known before the query runs. Keywords such as `YEAR` arrive as constant text. */
  readonly constant?: Datum | undefined;
  /** The text comes straight from JSON_OBJECT or JSON_ARRAY, so another of them nests it unquoted. */
  readonly json?: boolean | undefined;
}

/** A scalar function applied to arguments of known types. */
export interface ScalarCall extends Argument {
  /** Two evaluations may differ, as with RAND(). */
  readonly volatile?: boolean;
  /** It gives the part of its first argument, a VARIANT, that lies there. */
  readonly path?: VariantPath;
  /** From the arguments' SQL, an operand of exactly `engineType(type)`. Neither needs more parentheses. */
  emit(args: readonly string[]): string;
}

/** How a query uses an aggregate or window function. */
export interface AggregateUse {
  readonly distinct?: boolean;
  /** It has an OVER clause. */
  readonly windowed?: boolean;
  /** It always sees a row: there are GROUP BY keys and no FILTER. */
  readonly neverEmpty?: boolean;
  readonly nulls?: 'ignore' | 'respect' | undefined;
}

export interface AggregateClauses {
  /** The condition of FILTER (WHERE …). */
  readonly filter?: string | undefined;
  /** What stands between the parentheses of OVER (…). */
  readonly over?: string | undefined;
  /** Writes each of the engine's aggregates in place of the usual call, as a stream does with what it has accumulated. */
  readonly fold?: ((primitive: Primitive) => string) | undefined;
}

/** One of the engine's own aggregates. */
export interface Primitive {
  readonly name: string;
  readonly args: string;
  readonly distinct: boolean;
  /** A condition, or empty. */
  readonly filter: string;
  /** For `sum`, the type of its argument. */
  readonly type?: DataType | undefined;
}

export interface AggregateCall {
  readonly type: DataType;
  /** An expression of exactly `engineType(type)`, which may combine several of the engine's aggregates. */
  emit(args: readonly string[], clauses?: AggregateClauses): string;
}
