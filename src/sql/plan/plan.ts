// A typed relational algebra. Every column of a statement has its own id, so no operator renumbers its input and a
// subquery refers to an outer column as to any other.
import type { Predicate } from '../../expr/predicate.ts';
import type { DataType } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import type { AggregateCall, AggregateUse, ScalarCall } from '../functions/call.ts';
import type { JoinType, LookupHint, SetOperator } from '../parse/ast.ts';
import type { Source } from '../ports.ts';

export interface Column {
  readonly kind: 'column';
  readonly id: number;
  readonly name: string;
  readonly type: DataType;
}

export interface Literal {
  readonly kind: 'literal';
  readonly type: DataType;
  readonly constant: Datum;
}

export interface Call extends ScalarCall {
  readonly kind: 'call';
  /** In upper case; an operator's is its symbol. */
  readonly name: string;
  readonly args: readonly Scalar[];
}

/** Its plan has one column, unless it only tests for rows. */
export interface Subquery {
  readonly kind: 'subquery';
  readonly type: DataType;
  readonly plan: Plan;
  /** A comparison has the one argument, which has the type of the plan's column. */
  readonly test: 'value' | 'exists' | { readonly operator: string; readonly all: boolean };
  readonly args: readonly Scalar[];
}

export type Scalar = Column | Literal | Call | Subquery;

export interface Binding {
  readonly column: Column;
  readonly value: Scalar;
}

export interface SortKey {
  readonly value: Scalar;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface Aggregation {
  readonly column: Column;
  readonly name: string;
  readonly call: AggregateCall;
  readonly use?: AggregateUse | undefined;
  readonly args: readonly Scalar[];
  readonly filter?: Scalar | undefined;
}

export interface FrameEdge {
  readonly side: 'PRECEDING' | 'CURRENT ROW' | 'FOLLOWING';
  readonly offset?: Literal | undefined;
}

export interface OverWindow {
  readonly partitionBy: readonly Scalar[];
  readonly orderBy: readonly SortKey[];
  readonly frame?: Readonly<{ unit: 'ROWS' | 'RANGE'; start: FrameEdge; end: FrameEdge }> | undefined;
}

export interface WindowedAggregation extends Aggregation {
  readonly over: OverWindow;
}

/** All lengths are milliseconds. A tumbling window is a hopping one that slides by its size. */
export type TimeWindows = Readonly<
  | { kind: 'hop' | 'cumulate'; size: bigint; step: bigint; offset: bigint }
  | { kind: 'session'; gap: bigint; partitionBy: readonly Column[] }
>;

/** One input of a set operation, with the columns that it contributes. */
export interface Branch {
  readonly plan: Plan;
  readonly columns: readonly Column[];
}

export type Plan = Readonly<
  | {
      kind: 'scan';
      table: string;
      source: Source;
      /** `field` is a position in the source's fields, as the columns of `filter` are. */
      fields: readonly { readonly field: number; readonly column: Column }[];
      filter: Predicate;
      /** Each row's kind, if the source yields changes. */
      rowKind?: Column | undefined;
      /** The columns that describe a change, and not the row that changed. */
      metadata?: readonly Column[] | undefined;
    }
  | { kind: 'values'; columns: readonly Column[]; rows: readonly (readonly Scalar[])[] }
  /** The rows that a sequence of changes leaves. With `unique`, the identity is a key. */
  | { kind: 'settle'; input: Plan; rowKind: Column; identity: readonly Column[]; unique: boolean }
  /** With `rowKind` the rows are changes, and an update that leaves the filter becomes a deletion. */
  | { kind: 'filter'; input: Plan; condition: Scalar; rowKind?: Column | undefined }
  | { kind: 'project'; input: Plan; bindings: readonly Binding[] }
  /** If `lateral`, the right side may refer to the left side's columns. */
  | {
      kind: 'join';
      type: JoinType;
      left: Plan;
      right: Plan;
      condition: Scalar | undefined;
      lateral: boolean;
      /** Only in a stream: each left row sees the right side as it is when the row arrives. */
      lookup?: boolean | undefined;
      lookupHint?: LookupHint | undefined;
      /** Only in a stream: each left row sees the right rows whose `version` was the latest at its `time`. */
      temporal?: { readonly time: Column; readonly version: Column } | undefined;
    }
  /** Only in a stream: `time` is event time. `watermark` is what each row raises the watermark to. */
  | { kind: 'watermark'; input: Plan; time: Column; watermark: Scalar }
  /** Adds a row for each element. A map's element is a row of key and value. */
  | { kind: 'unnest'; input: Plan; collection: Scalar; element: Column; ordinal: Column | undefined; outer: boolean }
  | {
      kind: 'aggregate';
      input: Plan;
      keys: readonly Column[];
      /** Only if there are several grouping sets. */
      sets?: readonly (readonly Column[])[] | undefined;
      calls: readonly Aggregation[];
    }
  /** With a `limit`, its one call is a rank, and it yields only the rows that rank no higher. Streams use that. */
  | { kind: 'over'; input: Plan; calls: readonly WindowedAggregation[]; limit?: number | undefined }
  /** Adds a row for each window that holds `time`, a TIMESTAMP(3). */
  | {
      kind: 'timeWindow';
      input: Plan;
      time: Column;
      windows: TimeWindows;
      start: Column;
      end: Column;
      /** Only in a stream: the column of which `time` is the wall-clock time. */
      attribute?: Column | undefined;
    }
  | { kind: 'sort'; input: Plan; keys: readonly SortKey[]; limit: bigint | undefined; offset: bigint | undefined }
  | {
      kind: 'setOperation';
      operator: SetOperator;
      all: boolean;
      branches: readonly Branch[];
      columns: readonly Column[];
    }
>;

export type PlanOf<Kind extends Plan['kind']> = Plan & { readonly kind: Kind };

/** The input of a query without FROM. */
export const ONE_ROW: Plan = { kind: 'values', columns: [], rows: [[]] };

export function outputsOf(plan: Plan): readonly Column[] {
  switch (plan.kind) {
    case 'scan':
      return [...plan.fields.map(({ column }) => column), ...(plan.rowKind ? [plan.rowKind] : [])];
    case 'values':
    case 'setOperation':
      return plan.columns;
    case 'settle':
      return outputsOf(plan.input).filter(({ id }) => id !== plan.rowKind.id);
    case 'filter':
    case 'watermark':
    case 'sort':
      return outputsOf(plan.input);
    case 'project':
      return plan.bindings.map(({ column }) => column);
    case 'join':
      return [...outputsOf(plan.left), ...outputsOf(plan.right)];
    case 'unnest':
      return [...outputsOf(plan.input), plan.element, ...(plan.ordinal ? [plan.ordinal] : [])];
    case 'aggregate':
      return [...plan.keys, ...plan.calls.map(({ column }) => column)];
    case 'over':
      return [...outputsOf(plan.input), ...plan.calls.map(({ column }) => column)];
    case 'timeWindow':
      return [...outputsOf(plan.input), plan.start, plan.end];
  }
}

export const passing = (column: Column): Binding => ({ column, value: column });

export function project(input: Plan, bindings: readonly Binding[]): Plan {
  return { kind: 'project', input, bindings };
}

/** Adds columns to those of the input. */
export function extend(input: Plan, bindings: readonly Binding[]): Plan {
  return bindings.length === 0 ? input : project(input, [...outputsOf(input).map(passing), ...bindings]);
}

export function filter(input: Plan, condition: Scalar | undefined): Plan {
  return condition ? { kind: 'filter', input, condition } : input;
}

export function conjunctsOf(condition: Scalar): readonly Scalar[] {
  return condition.kind === 'call' && condition.name === 'AND' ? condition.args.flatMap(conjunctsOf) : [condition];
}

/** The two columns of `a = b`; none for any other condition. */
export function equatedColumns(condition: Scalar): readonly Column[] {
  const isEquality = condition.kind === 'call' && condition.name === '=';
  return isEquality && condition.args.every((arg) => arg.kind === 'column') ? condition.args : [];
}
