import type { FrameBound, SortItem, WindowSpec } from './ast.ts';
import type { Cursor } from './cursor.ts';
import { arithmetic, expression } from './expressions.ts';

export function orderBy(cursor: Cursor): SortItem[] {
  if (!cursor.accept('ORDER')) return [];
  cursor.expect('BY');
  return cursor.list(() => ({
    expression: expression(cursor),
    descending: cursor.acceptOneOf('ASC', 'DESC') === 'DESC',
    nulls: cursor.accept('NULLS') ? (cursor.oneOf('FIRST', 'LAST') === 'FIRST' ? 'first' : 'last') : undefined,
  }));
}

export function overClause(cursor: Cursor): WindowSpec {
  if (cursor.sees('(')) return windowSpec(cursor);
  return { at: cursor.at, base: cursor.identifier(), partitionBy: [], orderBy: [], frame: undefined };
}

export function windowSpec(cursor: Cursor): WindowSpec {
  const { at } = cursor;
  return cursor.parenthesized(() => ({
    at,
    base: cursor.seesIdentifier() && !cursor.sees('ROWS') && !cursor.sees('RANGE') ? cursor.identifier() : undefined,
    partitionBy: cursor.accept('PARTITION', 'BY') ? cursor.list(expression) : [],
    orderBy: orderBy(cursor),
    frame: frame(cursor),
  }));
}

function frame(cursor: Cursor): WindowSpec['frame'] {
  const unit = cursor.acceptOneOf('ROWS', 'RANGE');
  if (!unit) return undefined;
  if (!cursor.accept('BETWEEN')) return { unit, start: frameBound(cursor), end: { side: 'CURRENT ROW' } };
  const start = frameBound(cursor);
  cursor.expect('AND');
  return { unit, start, end: frameBound(cursor) };
}

function frameBound(cursor: Cursor): FrameBound {
  if (cursor.accept('CURRENT', 'ROW')) return { side: 'CURRENT ROW' };
  const offset = cursor.accept('UNBOUNDED') ? undefined : arithmetic(cursor);
  return { side: cursor.oneOf('PRECEDING', 'FOLLOWING'), offset };
}
