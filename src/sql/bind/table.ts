import { ALWAYS } from '../../expr/predicate.ts';
import { types, withNullable } from '../../types/data-type.ts';
import type { NamedTable } from '../context.ts';
import { type Binding, extend, type Plan } from '../plan/plan.ts';
import type { Binder, BoundQuery } from './binder.ts';
import { bindExpression } from './expression.ts';
import { noSuchName } from './scope.ts';

/** Here the plan may have more outputs than `columns`: the source's fields that the table does not show. */
export function bindTable(table: NamedTable, binder: Binder, streamed = false): BoundQuery {
  const { plan, columns } = bindRows(table, binder, streamed);
  const expression = streamed ? binder.resolution.watermarks.get(table.watermark) : undefined;
  if (!expression) return { plan, columns };
  const time = columns.find(({ name }) => name === table.watermark!.column)!;
  binder.markEventTime(time);
  const site = { binder, scope: { tables: [], columns }, clause: 'a watermark' };
  const watermark = bindExpression(expression, site);
  return { plan: { kind: 'watermark', input: plan, time, watermark }, columns };
}

function bindRows(
  { path, source, columns: declared, primaryKey = [] }: NamedTable,
  binder: Binder,
  streamed: boolean,
): BoundQuery {
  const table = path.join('.');
  const stored = source.fields.map(({ name, type }) => binder.column(name, type));
  const fields = stored.map((column, field) => ({ column, field }));
  const changes = streamed && source.stream ? source.stream.mode !== 'inserts' : source.changes;
  const metadataNames = new Set(declared?.filter((column) => column.metadata).map(({ name }) => name));
  const metadata = stored.filter(({ name }) => metadataNames.has(name));
  const rowKind = changes ? binder.column('kind', withNullable(types.tinyint, false)) : undefined;
  let plan: Plan = { kind: 'scan', table, source, fields, filter: ALWAYS, rowKind, metadata };
  if (rowKind) {
    const unique = primaryKey.length > 0;
    const identity = stored.filter((column) =>
      unique ? primaryKey.includes(column.name) : !metadata.includes(column),
    );
    plan = { kind: 'settle', input: plan, rowKind, identity, unique };
  }
  if (!declared) return { plan, columns: stored };

  const site = { binder, scope: { tables: [], columns: stored }, clause: 'a computed column' };
  const byName = new Map(stored.map((column) => [column.name, column]));
  const computed: Binding[] = [];
  const columns = declared.map((column) => {
    const expression = binder.resolution.computed.get(column);
    if (expression) computed.push(binder.define(column.name, bindExpression(expression, site)));
    const found = expression ? computed.at(-1)!.column : byName.get(column.name);
    if (!found) throw noSuchName('column', column.name, table, stored);
    return found;
  });
  return { plan: extend(plan, computed), columns };
}
