// Queries and expressions as they were written.
import type { DataType } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import type { Position } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';

export interface Located {
  readonly at: Position;
}

export interface Identifier extends Located {
  readonly name: string;
}

/** A dotted name, such as `lake.shop.orders`. */
export interface Name extends Located {
  readonly parts: readonly string[];
}

export interface Constant {
  readonly value: Datum;
  readonly type: DataType;
}

export type Expression = Located &
  Readonly<
    /** A literal, a variable or a bound parameter. */
    | ({ kind: 'literal' } & Constant)
    | { kind: 'name'; parts: readonly string[] }
    | { kind: 'star'; qualifier: readonly string[] }
    /** A keyword among a call's arguments, such as the `YEAR` of `EXTRACT(YEAR FROM d)`. */
    | { kind: 'symbol'; name: string }
    /** A type among a call's arguments, as in `JSON_VALUE(… RETURNING INT)`. */
    | { kind: 'type'; type: DataType }
    /** Built-in syntax, such as `+`, `LIKE` or `EXTRACT`. AND and OR have any number of operands. */
    | { kind: 'operator'; name: string; operands: readonly Expression[] }
    | Call
    | { kind: 'cast'; operand: Expression; type: DataType; lenient: boolean }
    | { kind: 'field'; operand: Expression; name: string }
    | { kind: 'inList'; operand: Expression; list: readonly Expression[] }
    | { kind: 'subquery' | 'exists'; query: Query }
    /** `x > SOME (…)`. `x IN (…)` is `x = SOME (…)`. */
    | { kind: 'quantified'; operand: Expression; operator: string; all: boolean; query: Query }
  >;

export type ExpressionOf<Kind extends Expression['kind']> = Expression & { readonly kind: Kind };

export interface Call {
  readonly kind: 'call';
  readonly parts: readonly string[];
  readonly operands: readonly Expression[];
  readonly distinct?: boolean;
  readonly filter?: Expression | undefined;
  readonly nulls?: 'ignore' | 'respect' | undefined;
  readonly over?: WindowSpec | undefined;
}

export interface SortItem {
  readonly expression: Expression;
  readonly descending: boolean;
  readonly nulls: 'first' | 'last' | undefined;
}

export interface WindowSpec extends Located {
  /** The named window that this one builds on. */
  readonly base: Identifier | undefined;
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly SortItem[];
  readonly frame: Readonly<{ unit: 'ROWS' | 'RANGE'; start: FrameBound; end: FrameBound }> | undefined;
}

/** PRECEDING or FOLLOWING without an offset is UNBOUNDED. */
export interface FrameBound {
  readonly side: 'PRECEDING' | 'CURRENT ROW' | 'FOLLOWING';
  readonly offset?: Expression;
}

export type SetOperator = 'UNION' | 'INTERSECT' | 'EXCEPT';

export type Query = Located &
  Readonly<
    | Select
    | { kind: 'values'; rows: readonly (readonly Expression[])[] }
    /** A chain of one operator is one node. */
    | { kind: 'setOperation'; operator: SetOperator; all: boolean; inputs: readonly Query[] }
    | { kind: 'with'; definitions: readonly CommonTable[]; body: Query }
    | ({ kind: 'ordered'; input: Query } & Ordering)
  >;

export type QueryOf<Kind extends Query['kind']> = Query & { readonly kind: Kind };

export interface Ordering {
  readonly orderBy: readonly SortItem[];
  readonly limit: bigint | undefined;
  readonly offset: bigint | undefined;
}

export interface Select {
  readonly kind: 'select';
  /** The milliseconds that its STATE_TTL hints give. */
  readonly ttls?: readonly number[];
  /** They change no answer here, but tune a cluster's joins. */
  readonly joinHints?: readonly JoinHint[];
  readonly distinct: boolean;
  readonly items: readonly SelectItem[];
  readonly from: FromItem | undefined;
  readonly where: Expression | undefined;
  readonly groupBy: readonly Grouping[] | undefined;
  readonly having: Expression | undefined;
  readonly windows: readonly { readonly name: Identifier; readonly spec: WindowSpec }[];
}

export interface SelectItem {
  readonly expression: Expression;
  readonly alias: string | undefined;
}

export type Grouping = Readonly<
  | { kind: 'keys'; keys: readonly Expression[] }
  | { kind: 'rollup' | 'cube'; units: readonly (readonly Expression[])[] }
  | { kind: 'sets'; sets: readonly Grouping[] }
>;

export interface Alias extends Identifier {
  readonly columns: readonly Identifier[] | undefined;
}

export interface CommonTable extends Alias {
  readonly query: Query;
}

/** `LOOKUP('table' = 'd', …)`, or with `tables` one such as `SHUFFLE_HASH(d)`. */
export interface JoinHint extends Located {
  readonly name: string;
  readonly options: Options;
  readonly tables: readonly string[];
}

export interface LookupHint {
  readonly shuffle: boolean;
  /** A row that finds nothing is looked up again. */
  readonly retry: { readonly attempts: number; readonly delayMillis: number } | undefined;
}

export interface TableReference extends Located {
  readonly kind: 'table';
  readonly name: Name;
  /** From the OPTIONS hint. */
  readonly options: Options;
  readonly lookupHint?: LookupHint | undefined;
  /** `FOR SYSTEM_TIME AS OF`. */
  readonly asOf: Expression | undefined;
  readonly alias: Alias | undefined;
}

export type JoinType = 'inner' | 'left' | 'right' | 'full';

export type FromItem =
  | TableReference
  | (Located &
      Readonly<
        | { kind: 'derived'; query: Query; lateral: boolean; alias: Alias | undefined }
        | { kind: 'unnest'; operands: readonly Expression[]; ordinality: boolean; alias: Alias | undefined }
        | {
            kind: 'search';
            table: TableReference;
            column: Identifier;
            vector: Expression;
            limit: number;
            /** In Flink's form the score has another name and type, and the columns may be chosen. */
            flinkForm?: { output: readonly Identifier[] | undefined };
            alias: Alias | undefined;
          }
        | {
            kind: 'windowed';
            function: 'TUMBLE' | 'HOP' | 'CUMULATE' | 'SESSION';
            input: FromItem;
            partitionBy: readonly Identifier[];
            time: Identifier;
            /** In the order of the positional form. */
            intervals: readonly Expression[];
            alias: Alias | undefined;
          }
        | {
            kind: 'join';
            type: JoinType;
            left: FromItem;
            right: FromItem;
            on?: Expression;
            using?: readonly Identifier[] | 'natural';
          }
      >);

export type FromOf<Kind extends FromItem['kind']> = FromItem & { readonly kind: Kind };
