import { invalid, unsupported } from '../../types/errors.ts';
import type { Alias, CommonTable, FromItem, LookupHint, TableReference } from '../parse/ast.ts';
import { ONE_ROW, type Plan, type Scalar } from '../plan/plan.ts';
import { bindSearch } from '../search/bind.ts';
import type { Binder, BoundQuery } from './binder.ts';
import { bindExpression } from './expression.ts';
import { bindJoin } from './join.ts';
import { bindQuery } from './query.ts';
import { isTemporalJoin, rethrowWithin } from './resolve-names.ts';
import { EMPTY_SCOPE, type Namespace, type Scope, withNames } from './scope.ts';
import { bindTable } from './table.ts';
import { bindWindowFunction } from './time-windows.ts';
import { bindUnnest } from './unnest.ts';

export interface BoundFrom extends Namespace {
  readonly plan: Plan;
  /** Only in a stream: the time of `FOR SYSTEM_TIME AS OF`, if that is a time of the rows to its left. */
  readonly asOf?: Scalar | undefined;
  readonly lookupHint?: LookupHint | undefined;
}

/** `lateral` is the scope with the tables to the item's left, which only a lateral item may see. */
export function bindFrom(
  item: FromItem | undefined,
  binder: Binder,
  outer: Scope | undefined,
  lateral = outer,
): BoundFrom {
  if (!item) return { plan: ONE_ROW, ...EMPTY_SCOPE };
  return binder.within(item.at, () => {
    switch (item.kind) {
      case 'join':
        return bindJoin(item, binder, outer);
      case 'table': {
        const asOf = bindJoinTime(item, binder, lateral);
        const bound = bindReference(item, binder, asOf !== undefined && binder.isProcessingTime(asOf));
        return binder.streaming ? { ...bound, asOf, lookupHint: item.lookupHint } : bound;
      }
      case 'derived': {
        const bound = bindQuery(item.query, binder, item.lateral ? lateral : outer);
        return aliased(bound, item.query.kind === 'values' ? namingLoneColumn(item.alias, bound) : item.alias);
      }
      case 'unnest':
        return bindUnnest(item, ONE_ROW, false, binder, lateral ?? EMPTY_SCOPE);
      case 'search':
        return bindSearch(item, binder, lateral ?? EMPTY_SCOPE);
      case 'windowed':
        return aliased(bindWindowFunction(item, bindFrom(item.input, binder, outer), binder), item.alias);
    }
  });
}

export function aliased({ plan, columns }: BoundQuery, alias: Alias | undefined, path?: readonly string[]): BoundFrom {
  const named = alias
    ? withNames(
        columns,
        alias.columns?.map(({ name }) => name),
        alias.name,
      )
    : columns;
  const qualifier = alias ? [alias.name] : path;
  return { plan, columns: named, tables: qualifier ? [{ path: qualifier, columns: named }] : [] };
}

/** As in Flink, `(VALUES (1)) AS n` and `UNNEST(a) AS n` name their one column too. */
export function namingLoneColumn(alias: Alias | undefined, { columns }: BoundQuery): Alias | undefined {
  return alias && !alias.columns && columns.length === 1 ? { ...alias, columns: [alias] } : alias;
}

function bindJoinTime({ asOf }: TableReference, binder: Binder, lateral: Scope | undefined): Scalar | undefined {
  if (!asOf || !isTemporalJoin(asOf)) return undefined;
  const time = bindExpression(asOf, { binder, scope: lateral ?? EMPTY_SCOPE, clause: 'FOR SYSTEM_TIME AS OF' });
  // In a batch, a lookup at processing time sees the table as it is now, as any join does.
  if (binder.streaming || binder.isProcessingTime(time)) return time;
  throw unsupported('a temporal join on event time, which only a stream can run,', {
    position: asOf.at,
    remedy: "SET 'execution.runtime-mode' = 'streaming'",
  });
}

function bindReference(reference: TableReference, binder: Binder, lookup: boolean): BoundFrom {
  const { relations, dimensions } = binder.resolution;
  const referent = (lookup && dimensions.get(reference)) || relations.get(reference)!;
  const { alias, asOf } = reference;
  if (asOf && !isTemporalJoin(asOf) && referent.kind !== 'table') {
    throw invalid('FOR SYSTEM_TIME AS OF needs a table, not a view or a WITH query');
  }
  if (referent.kind !== 'table' && Object.keys(reference.options).length > 0) {
    throw invalid('the OPTIONS hint needs a table, not a view or a WITH query');
  }
  if (referent.kind === 'common')
    return aliased(bindCommonTable(referent.definition, binder), alias, [referent.definition.name]);
  let bound: BoundQuery;
  try {
    bound =
      referent.kind === 'table'
        ? bindTable(referent, binder, binder.streaming && !lookup)
        : renamed(bindQuery(referent.query, binder), referent.columnNames, referent.path.at(-1)!);
  } catch (error) {
    rethrowWithin(error, referent);
  }
  return aliased(bound, alias, referent.path);
}

function renamed({ plan, columns }: BoundQuery, names: readonly string[] | undefined, owner: string): BoundQuery {
  return { plan, columns: withNames(columns, names, owner) };
}

/** Each use is bound anew, so that each can be pruned for itself. */
export function bindCommonTable(definition: CommonTable, binder: Binder): BoundQuery {
  const state = binder.commonTables.get(definition)!;
  state.used = true;
  return binder.within(definition.at, () => aliased(bindQuery(definition.query, binder, state.outer), definition));
}
