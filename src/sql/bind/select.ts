import { invalid } from '../../types/errors.ts';
import type { Expression, ExpressionOf, Ordering, Select } from '../parse/ast.ts';
import { enforce, limits } from '../parse/limits.ts';
import { fieldOf } from '../plan/intrinsics.ts';
import { type Binding, extend, filter, type Plan, passing, project, type Scalar } from '../plan/plan.ts';
import { narrowSearches } from '../search/bind.ts';
import type { Binder, BoundQuery } from './binder.ts';
import { bindCondition, bindExpression, type Site } from './expression.ts';
import { Fingerprints } from './fingerprints.ts';
import type { BoundFrom } from './from.ts';
import { Grouper, isGrouped } from './grouping.ts';
import { bindOrdering, type Output } from './ordering.ts';
import { OverWindows } from './over.ts';
import { findColumn, findTable, type Scope, uniqueNamer, unknownName } from './scope.ts';

export function bindSelect(
  select: Select,
  from: BoundFrom,
  ordering: Ordering | undefined,
  binder: Binder,
  outer: Scope | undefined,
): BoundQuery {
  binder.hintedTtls.push(...(select.ttls ?? []));
  const scope: Scope = { tables: from.tables, columns: from.columns, outer };
  const where = select.where && bindCondition(select.where, { binder, scope, clause: 'WHERE' });
  narrowSearches(from.plan, where, binder);
  const filtered = filter(from.plan, where);
  const fingerprints = new Fingerprints(binder, scope);
  const grouper = isGrouped(select, ordering, binder)
    ? new Grouper(select.groupBy ?? [], binder, scope, fingerprints)
    : undefined;
  const plain: Site = grouper?.site ?? { binder, scope, clause: 'SELECT' };
  const having = select.having && bindCondition(select.having, { ...plain, clause: 'HAVING' });
  const windows = new OverWindows(select.windows, plain, fingerprints);
  const outputs = bindItems(select, windows.site, fingerprints);
  const { keys, extras } = bindOrdering(ordering?.orderBy ?? [], outputs, select.distinct, windows.site, fingerprints);

  // Only now are all aggregates and windows known.
  const computed = windows.above(filter(grouper?.above(filtered) ?? filtered, having));
  const columns = outputs.map(({ column }) => column);
  const selected = select.distinct ? distinct(computed, outputs, extras) : project(computed, [...outputs, ...extras]);
  if (!ordering) return { plan: selected, columns };
  const { limit, offset } = ordering;
  // A stream cannot sort, and an outer query does not depend on the order.
  const isMoot = binder.streaming && binder.nested && limit === undefined && !offset;
  const sorted: Plan = isMoot ? selected : { kind: 'sort', input: selected, keys, limit, offset };
  return { plan: extras.length === 0 ? sorted : project(sorted, columns.map(passing)), columns };
}

function distinct(input: Plan, outputs: readonly Binding[], extras: readonly Binding[]): Plan {
  const keys = outputs.map(({ column }) => column);
  return extend({ kind: 'aggregate', input: project(input, outputs), keys, calls: [] }, extras);
}

function bindItems(select: Select, site: Site, fingerprints: Fingerprints): Output[] {
  const { binder } = site;
  const unique = uniqueNamer();
  const outputs: Output[] = [];
  for (const { expression, alias } of select.items) {
    if (expression.kind !== 'star') {
      const written = alias ?? naturalName(expression) ?? `EXPR$${outputs.length}`;
      const binding = binder.define(unique(written), bindExpression(expression, site));
      outputs.push({ ...binding, written, fingerprint: () => fingerprints.of(expression) });
    } else {
      const columns = binder.within(expression.at, () => expandStar(expression, site, fingerprints));
      for (const { name, value, fingerprint } of columns)
        outputs.push({ ...binder.define(unique(name), value), written: name, fingerprint });
    }
    enforce(limits.columns, outputs.length, expression.at);
  }
  return outputs;
}

function naturalName(expression: Expression): string | undefined {
  if (expression.kind === 'name') return expression.parts.at(-1);
  const isBareWord = expression.kind === 'operator' && /^(CURRENT_|LOCALTIME)/.test(expression.name);
  return isBareWord ? expression.name : undefined;
}

function expandStar(
  { qualifier, at }: ExpressionOf<'star'>,
  site: Site,
  fingerprints: Fingerprints,
): { name: string; value: Scalar; fingerprint(): number }[] {
  const { scope } = site;
  const columns = qualifier.length === 0 ? scope.columns : findTable(scope, qualifier)?.columns;
  if (columns?.length === 0) throw invalid('SELECT * needs a FROM clause');
  if (columns) {
    return columns.map((column) => ({
      name: column.name,
      value: scope.regroup?.(column) ?? column,
      fingerprint: () => fingerprints.ofColumn(column),
    }));
  }
  const row = findColumn(scope, qualifier) && bindExpression({ kind: 'name', at, parts: qualifier }, site);
  if (row?.type.kind !== 'ROW') throw unknownName(scope, [...qualifier, '*']);
  return row.type.fields.map(({ name }, i) => ({
    name,
    value: fieldOf(row, i),
    fingerprint: () => fingerprints.of({ kind: 'name', at, parts: [...qualifier, name] }),
  }));
}
