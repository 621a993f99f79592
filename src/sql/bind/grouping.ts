import { types } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import type { AggregateUse } from '../functions/call.ts';
import { isAggregate, needsWindow, resolveAggregate } from '../functions/registry.ts';
import type { Expression, ExpressionOf, Grouping, Ordering, Select } from '../parse/ast.ts';
import { childrenOf, windowParts } from '../parse/children.ts';
import { constant, GROUPING } from '../plan/intrinsics.ts';
import { type Aggregation, type Binding, type Column, extend, type Plan, type Scalar } from '../plan/plan.ts';
import { mapSubqueries } from '../plan/traverse.ts';
import { type Binder, nullable } from './binder.ts';
import { bindCondition, bindExpression, builtInName, type Site } from './expression.ts';
import type { Fingerprints } from './fingerprints.ts';
import { groupingSets } from './grouping-sets.ts';
import type { Scope } from './scope.ts';
import { bindGroupWindow, type GroupWindow } from './time-windows.ts';
import { withVariantsCast } from './variants.ts';

export function isGrouped(select: Select, ordering: Ordering | undefined, binder: Binder): boolean {
  if (select.groupBy || select.having) return true;
  const pending = [...select.items, ...(ordering?.orderBy ?? [])].map((item) => item.expression);
  pending.push(...select.windows.flatMap(({ spec }) => windowParts(spec)));
  for (const expression of pending) {
    if (isAggregateCall(expression, binder)) return true;
    for (const child of childrenOf(expression)) pending.push(child);
  }
  return false;
}

function isAggregateCall(expression: Expression, binder: Binder): expression is ExpressionOf<'call'> {
  const name = builtInName(expression, binder);
  return (
    name !== undefined && expression.kind === 'call' && !expression.over && isAggregate(name) && !needsWindow(name)
  );
}

/** Collects the keys and aggregates of one SELECT while its expressions are bound. */
export class Grouper {
  /** For expressions that are evaluated once for each group. */
  readonly site: Site;
  private readonly input: Site;
  /** By fingerprint. */
  private readonly keys = new Map<number, Binding>();
  private readonly calls = new Map<number, Aggregation>();
  private readonly operands: Binding[] = [];
  private readonly sets: Set<number>[];
  private window: GroupWindow | undefined;

  constructor(
    groupBy: readonly Grouping[],
    private readonly binder: Binder,
    scope: Scope,
    private readonly fingerprints: Fingerprints,
  ) {
    this.input = { binder, scope, clause: 'GROUP BY' };
    this.sets = groupingSets(groupBy).map((set) => new Set(set.flatMap((key) => this.addKey(key) ?? [])));
    const regroup = (column: Column): Column => {
      const key = this.key(fingerprints.ofColumn(column));
      if (key) return key;
      throw invalid(`column '${column.name}' is neither in GROUP BY nor inside an aggregate function`);
    };
    this.site = {
      binder,
      scope: { ...scope, regroup },
      clause: 'SELECT',
      intercept: (expression) => this.intercept(expression),
    };
  }

  above(input: Plan): Plan {
    const { window } = this;
    const keyed = extend(input, [...this.keys.values(), ...this.operands]);
    const columnsOf = (keys: Iterable<number>): Column[] => [
      ...[...keys].map((key) => this.key(key)!),
      ...(window?.keys ?? []),
    ];
    return {
      kind: 'aggregate',
      input:
        window?.above(
          keyed,
          [...this.keys.values()].map(({ column }) => column),
        ) ?? keyed,
      keys: columnsOf(this.keys.keys()),
      sets: this.sets.length > 1 ? this.sets.map(columnsOf) : undefined,
      calls: [...this.calls.values()],
    };
  }

  private addKey(expression: Expression): number | undefined {
    const name = builtInName(expression, this.binder);
    if (expression.kind === 'call' && (name === 'TUMBLE' || name === 'HOP' || name === 'SESSION')) {
      if (this.window && this.window.call !== expression)
        throw invalid('GROUP BY can have only one window', { position: expression.at });
      this.window ??= bindGroupWindow(name, expression, this.input);
      return undefined;
    }
    const fingerprint = this.fingerprints.of(expression);
    if (!this.keys.has(fingerprint)) {
      const value = bindExpression(expression, this.input);
      this.keys.set(
        fingerprint,
        this.binder.define(value.kind === 'column' ? value.name : `$key${this.keys.size}`, value),
      );
    }
    return fingerprint;
  }

  private key(fingerprint: number): Column | undefined {
    const column = this.keys.get(fingerprint)?.column;
    return column && !this.sets.every((set) => set.has(fingerprint)) ? nullable(column) : column;
  }

  private intercept(expression: Expression): Scalar | undefined {
    const fingerprint = this.fingerprints.of(expression);
    const known = this.key(fingerprint) ?? this.calls.get(fingerprint)?.column;
    if (known || expression.kind !== 'call') return known;
    const name = builtInName(expression, this.binder) ?? '';
    if (name === 'GROUP_ID') return constant(0n, types.bigint);
    if (name === 'GROUPING' || name === 'GROUPING_ID') return this.grouping(expression, fingerprint);
    if (!isAggregateCall(expression, this.binder)) return this.window?.property(name, expression, this.fingerprints);
    const neverEmpty = !expression.filter && (this.window !== undefined || this.sets.every((set) => set.size > 0));
    const call = bindAggregation(expression, { ...this.input, clause: 'an aggregate function' }, { neverEmpty });
    this.calls.set(fingerprint, this.input.scope.outer ? this.confined(call) : call);
    return call.column;
  }

  /** The engine would move an aggregate to the outer query if it saw only that query's columns in it. */
  private confined(call: Aggregation): Aggregation {
    refuseOuterAggregate(call, this.input.scope);
    const own = (value: Scalar): Scalar => {
      if (value.kind === 'literal' || value.kind === 'column') return value;
      this.operands.push(this.binder.define(`$operand${this.operands.length}`, value));
      return this.operands.at(-1)!.column;
    };
    return { ...call, args: call.args.map(own), filter: call.filter && own(this.binder.call('IS TRUE', call.filter)) };
  }

  private grouping({ operands }: ExpressionOf<'call'>, fingerprint: number): Scalar {
    const args = operands.map((operand) => {
      const key = this.key(this.fingerprints.of(operand));
      if (!key) throw invalid('the arguments of GROUPING must be in GROUP BY', { position: operand.at });
      return key;
    });
    if (args.length === 0 || args.length > 63) throw invalid('GROUPING takes from 1 to 63 arguments');
    const column = this.binder.column('GROUPING', GROUPING.type);
    this.calls.set(fingerprint, { column, name: 'GROUPING', call: GROUPING, args });
    return column;
  }
}

export function bindAggregation(expression: ExpressionOf<'call'>, site: Site, use: AggregateUse): Aggregation {
  const { binder } = site;
  const { operands, distinct, nulls } = expression;
  const name = builtInName(expression, binder)!;
  const countsRows = name === 'COUNT' && !distinct && operands.length === 1 && operands[0]!.kind === 'star';
  const given = countsRows ? [] : operands.map((operand) => bindExpression(operand, site));
  const used = { ...use, distinct, nulls };
  const { args, call } = withVariantsCast(name, given, binder, (args) => ({
    args,
    call: resolveAggregate(name, args, used, binder.context),
  }));
  const filter = expression.filter && bindCondition(expression.filter, { ...site, clause: 'FILTER' });
  return { column: binder.column(name, call.type), name, call, use: used, args, filter };
}

/** By the standard, such an aggregate belongs to the outer query. */
function refuseOuterAggregate({ name, args }: Aggregation, scope: Scope): void {
  const own = new Set([scope, ...scope.tables].flatMap(({ columns }) => columns.map(({ id }) => id)));
  const read: number[] = [];
  for (const arg of args)
    mapSubqueries(
      arg,
      (plan) => plan,
      ({ id }) => read.push(id),
    );
  if (read.length > 0 && !read.some((id) => own.has(id)))
    throw unsupported(`${name} of an outer query's columns alone`, { remedy: 'compute it in the outer query' });
}
