import { isIdentityCast } from '../../expr/cast-rules.ts';
import type { ExpressionContext } from '../../expr/context.ts';
import { type DataType, withNullable } from '../../types/data-type.ts';
import type { Position } from '../../types/errors.ts';
import type { ScalarCall } from '../functions/call.ts';
import { resolveCast, resolveScalar } from '../functions/registry.ts';
import type { CommonTable } from '../parse/ast.ts';
import { enforce, limits } from '../parse/limits.ts';
import type { Binding, Column, Plan, Scalar } from '../plan/plan.ts';
import { looseCall, looselyResolved } from './loose-types.ts';
import { type Resolution, rethrowAt } from './resolve-names.ts';
import type { Scope } from './scope.ts';
import { isVariantValue, variantCall } from './variants.ts';

/** A query's plan, whose outputs are exactly `columns`. */
export interface BoundQuery {
  readonly plan: Plan;
  readonly columns: readonly Column[];
}

/** What binding one statement keeps track of. */
export class Binder {
  /** For each WITH query in sight, the scope around its definition. */
  readonly commonTables = new Map<CommonTable, { readonly outer: Scope | undefined; used: boolean }>();
  /** The milliseconds of every STATE_TTL hint, those of views included. */
  readonly hintedTtls: number[] = [];
  /** The calls of PROCTIME() and the ids of the columns that hold one. */
  private readonly processingTimes = new Set<Scalar | number>();
  /** The ids of the columns that repeat a table's event time. */
  private readonly eventTimes = new Set<number>();
  /** The ids of those among them that hold a window's last millisecond. */
  private readonly windowTimes = new Set<number>();
  private columns = 0;
  private queries = 0;
  private queryDepth = 0;
  private height = 0;

  constructor(
    readonly context: ExpressionContext,
    readonly resolution: Resolution,
    readonly database: string,
    readonly looseTypes = false,
  ) {}

  column(name: string, type: DataType): Column {
    return { kind: 'column', id: this.columns++, name, type };
  }

  /** A new column that holds `value`. */
  define(name: string, value: Scalar): Binding {
    const column = this.column(name, value.type);
    if (this.isProcessingTime(value)) this.processingTimes.add(column.id);
    if (this.isWindowTime(value)) this.windowTimes.add(column.id);
    if (this.isEventTime(value) || this.isWindowTime(value)) this.markEventTime(column);
    return { column, value };
  }

  /** A new column that holds any of `values`, as one of a union does. */
  merged(name: string, type: DataType, values: readonly Scalar[]): Column {
    const column = this.column(name, type);
    if (values.every((value) => this.isProcessingTime(value))) this.processingTimes.add(column.id);
    if (values.every((value) => this.isEventTime(value))) this.markEventTime(column);
    return column;
  }

  get streaming(): boolean {
    return this.context.clock !== undefined;
  }

  /** The query that is being bound stands inside another. */
  get nested(): boolean {
    return this.queryDepth > 1;
  }

  markEventTime({ id }: Column): void {
    this.eventTimes.add(id);
  }

  isWindowTime(value: Scalar): boolean {
    return value.kind === 'column'
      ? this.windowTimes.has(value.id)
      : value.kind === 'call' && value.name === 'WINDOW_TIME';
  }

  isEventTime(value: Scalar): boolean {
    return value.kind === 'column' && this.eventTimes.has(value.id);
  }

  isProcessingTime(value: Scalar): boolean {
    return this.processingTimes.has(value.kind === 'column' ? value.id : value);
  }

  call(name: string, ...args: Scalar[]): Scalar {
    return this.apply(name, args);
  }

  apply(name: string, given: readonly Scalar[]): Scalar {
    const upperName = name.toUpperCase();
    const loose = this.looseTypes ? looseCall(upperName, given, this) : undefined;
    if (loose) return loose;
    const resolve = (operands: readonly Scalar[]): Scalar =>
      applied(upperName, resolveScalar(name, operands, this.context), operands);
    const resolveAny = (args: readonly Scalar[]): Scalar =>
      args.some(isVariantValue) ? variantCall(upperName, args, this, resolve) : resolve(args);
    const result = this.looseTypes ? looselyResolved(upperName, given, this, resolveAny) : resolveAny(given);
    if (upperName === 'PROCTIME') this.processingTimes.add(result);
    return result;
  }

  /** All of the conditions; nothing if there are none. */
  all(conditions: readonly Scalar[]): Scalar | undefined {
    return conditions.length > 1 ? this.apply('AND', conditions) : conditions[0];
  }

  cast(value: Scalar, type: DataType, mode: 'cast' | 'try' = 'cast'): Scalar {
    if (!isIdentityCast(value.type, type)) {
      return applied(mode === 'cast' ? 'CAST' : 'TRY_CAST', resolveCast(value, type, mode, this.context), [value]);
    }
    // A column stays a column, so that conditions on it still prune files.
    return { ...value, type: withNullable(type, value.type.nullable || mode === 'try') };
  }

  /** Every recursive step passes through here: it bounds the depth and gives errors their place. */
  within<T>(at: Position, bind: () => T): T {
    enforce(limits.operators, ++this.height, at);
    try {
      return bind();
    } catch (error) {
      return rethrowAt(error, at);
    } finally {
      this.height--;
    }
  }

  withinQuery<T>(at: Position, bind: () => T): T {
    enforce(limits.queries, ++this.queries, at);
    enforce(limits.nesting, ++this.queryDepth, at);
    const result = this.within(at, bind);
    this.queryDepth--;
    return result;
  }
}

export function applied(name: string, call: ScalarCall, args: readonly Scalar[]): Scalar {
  const { constant, type, json } = call;
  if (constant !== undefined && !json) return { kind: 'literal', type, constant };
  return { ...call, kind: 'call', name, args };
}

export function nullable(column: Column): Column {
  return column.type.nullable ? column : { ...column, type: withNullable(column.type, true) };
}
