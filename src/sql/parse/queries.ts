import type { Position } from '../../types/errors.ts';
import type { CommonTable, Expression, Grouping, JoinHint, Query, Select, SelectItem, SetOperator } from './ast.ts';
import type { Cursor } from './cursor.ts';
import { expression, rowItems } from './expressions.ts';
import { fromClause, tableReference } from './from.ts';
import { withJoinHints } from './join-hints.ts';
import { hints } from './options.ts';
import { orderBy, windowSpec } from './windows.ts';

const STARTS_QUERY = new Set(['SELECT', 'VALUES', 'WITH', 'TABLE']);
const CONTINUES_QUERY = new Set([')', 'UNION', 'INTERSECT', 'EXCEPT', 'ORDER', 'LIMIT', 'OFFSET', 'FETCH']);

export function seesQuery(cursor: Cursor): boolean {
  return [...STARTS_QUERY].some((key) => cursor.sees(key)) || seesSubquery(cursor);
}

/** Whether the parenthesis ahead holds a query, as in `((SELECT 1) UNION …)` but not in `((SELECT 1) + 1)`. */
export function seesSubquery(cursor: Cursor): boolean {
  let open = 0;
  while (cursor.peek(open).key === '(') open++;
  const first = cursor.peek(open).key;
  if (open === 0 || !STARTS_QUERY.has(first) || (first === 'TABLE' && cursor.peek(open + 1).key === '(')) return false;
  for (let ahead = open, depth = open; open > 1; ahead++) {
    const { key, kind } = cursor.peek(ahead);
    if (kind === 'end' || key === ';') break;
    depth += key === '(' ? 1 : key === ')' ? -1 : 0;
    if (depth === open - 1) {
      if (!CONTINUES_QUERY.has(cursor.peek(ahead + 1).key)) return false;
      open--;
    }
  }
  return true;
}

export function query(cursor: Cursor): Query {
  return cursor.nested(() => {
    const { at } = cursor;
    if (!cursor.accept('WITH')) return ordered(cursor);
    cursor.refuse(['RECURSIVE'], 'WITH RECURSIVE', 'write a join for each level');
    return { kind: 'with', at, definitions: cursor.list(commonTable), body: ordered(cursor) };
  });
}

function commonTable(cursor: Cursor): CommonTable {
  const name = cursor.identifier();
  const columns = cursor.sees('(') ? cursor.identifiers() : undefined;
  cursor.expect('AS');
  return { ...name, columns, query: cursor.parenthesized(query) };
}

function ordered(cursor: Cursor): Query {
  const input = setOperations(cursor, ['UNION', 'EXCEPT'], () => setOperations(cursor, ['INTERSECT'], simpleQuery));
  const keys = orderBy(cursor);
  const limitClause = (): bigint | undefined =>
    cursor.accept('LIMIT') && !cursor.accept('ALL') ? cursor.wholeNumber() : undefined;
  let limit = limitClause();
  const offset = cursor.accept('OFFSET') ? cursor.wholeNumber() : undefined;
  if (offset !== undefined) cursor.acceptOneOf('ROW', 'ROWS');
  limit ??= limitClause() ?? fetchClause(cursor);
  if (keys.length === 0 && limit === undefined && offset === undefined) return input;
  return { kind: 'ordered', at: input.at, input, orderBy: keys, limit, offset };
}

function fetchClause(cursor: Cursor): bigint | undefined {
  if (!cursor.accept('FETCH')) return undefined;
  cursor.oneOf('FIRST', 'NEXT');
  const count = cursor.sees('ROW') || cursor.sees('ROWS') ? 1n : cursor.wholeNumber();
  cursor.oneOf('ROW', 'ROWS');
  cursor.expect('ONLY');
  return count;
}

function setOperations(cursor: Cursor, operators: SetOperator[], operand: (cursor: Cursor) => Query): Query {
  let result = operand(cursor);
  let chain: { operator: SetOperator; all: boolean; inputs: Query[] } | undefined;
  for (;;) {
    const { at } = cursor;
    const operator = cursor.acceptOneOf(...operators);
    if (!operator) return result;
    const all = cursor.acceptOneOf('ALL', 'DISTINCT') === 'ALL';
    if (chain?.operator !== operator || chain.all !== all) {
      chain = { operator, all, inputs: [result] };
      result = { kind: 'setOperation', at, ...chain };
    }
    chain.inputs.push(operand(cursor));
  }
}

export function selectAll(at: Position): Select {
  const items = [{ expression: { kind: 'star', at, qualifier: [] }, alias: undefined }] as const;
  const absent = { from: undefined, where: undefined, groupBy: undefined, having: undefined };
  return { kind: 'select', distinct: false, items, windows: [], ...absent };
}

function simpleQuery(cursor: Cursor): Query {
  const { at } = cursor;
  if (cursor.sees('(')) return cursor.parenthesized(query);
  switch (cursor.oneOf('SELECT', 'VALUES', 'TABLE')) {
    case 'SELECT':
      return { at, ...select(cursor) };
    case 'VALUES':
      return { kind: 'values', at, rows: cursor.list(valuesRow) };
    case 'TABLE':
      return { ...selectAll(at), at, from: tableReference(cursor) };
  }
}

export function valuesRow(cursor: Cursor): readonly Expression[] {
  // `(ROW(1, 2))` is one column, and `ROW(1, 2)` is two.
  return cursor.sees('(') && !seesSubquery(cursor) ? cursor.tuple(expression) : rowItems(expression(cursor));
}

function select(cursor: Cursor): Select {
  const joinHints: JoinHint[] = [];
  const ttls: number[] = [];
  hints(cursor, joinHints, ttls);
  return {
    kind: 'select',
    ...(ttls.length > 0 && { ttls }),
    ...(joinHints.length > 0 && { joinHints }),
    distinct: cursor.acceptOneOf('DISTINCT', 'ALL') === 'DISTINCT',
    items: cursor.list(selectItem),
    from: withJoinHints(cursor.accept('FROM') ? fromClause(cursor) : undefined, joinHints),
    where: cursor.accept('WHERE') ? expression(cursor) : undefined,
    groupBy: groupBy(cursor),
    having: cursor.accept('HAVING') ? expression(cursor) : undefined,
    windows: cursor.accept('WINDOW') ? cursor.list(namedWindow) : [],
  };
}

function namedWindow(cursor: Cursor): Select['windows'][number] {
  const name = cursor.identifier();
  cursor.expect('AS');
  return { name, spec: windowSpec(cursor) };
}

function selectItem(cursor: Cursor): SelectItem {
  const { at } = cursor;
  if (cursor.accept('*')) return { expression: { kind: 'star', at, qualifier: [] }, alias: undefined };
  const value = expression(cursor);
  const aliased = value.kind !== 'star' && (cursor.accept('AS') || cursor.seesIdentifier());
  return { expression: value, alias: aliased ? cursor.identifier().name : undefined };
}

function groupBy(cursor: Cursor): Grouping[] | undefined {
  if (!cursor.accept('GROUP')) return undefined;
  cursor.expect('BY');
  return cursor.list(grouping);
}

function grouping(cursor: Cursor): Grouping {
  if (cursor.accept('GROUPING', 'SETS')) return { kind: 'sets', sets: cursor.nested(() => cursor.tuple(grouping)) };
  if (cursor.sees('ROLLUP', '(') || cursor.sees('CUBE', '(')) {
    return { kind: cursor.advance().key === 'CUBE' ? 'cube' : 'rollup', units: cursor.tuple(groupingKeys) };
  }
  return { kind: 'keys', keys: groupingKeys(cursor) };
}

function groupingKeys(cursor: Cursor): readonly Expression[] {
  if (cursor.accept('(', ')')) return [];
  return cursor.sees('(') ? rowItems(expression(cursor)) : [expression(cursor)];
}
