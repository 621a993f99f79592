import { types } from '../../types/data-type.ts';
import { invalid, type Position, unsupported } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { Alias, Expression, FromItem, FromOf, Identifier, JoinType, TableReference } from './ast.ts';
import type { Cursor } from './cursor.ts';
import { arithmetic, expression } from './expressions.ts';
import { enforce, limits } from './limits.ts';
import { literalAt } from './literals.ts';
import { hints } from './options.ts';
import { query, seesSubquery } from './queries.ts';
import { vectorSearch } from './search.ts';

/** A comma binds more loosely than JOIN. */
export function fromClause(cursor: Cursor): FromItem {
  let tables = 0;
  const joinedTables = (): FromItem => {
    let item = fromItem(cursor);
    for (;;) {
      enforce(limits.joins, ++tables, item.at);
      const joined = join(cursor, item);
      if (!joined) return item;
      item = joined;
    }
  };
  return cursor
    .list(joinedTables)
    .reduce((left, right) => ({ kind: 'join', at: right.at, type: 'inner', left, right }));
}

function join(cursor: Cursor, left: FromItem): FromItem | undefined {
  const { at } = cursor;
  const base = { kind: 'join', at, left } as const;
  if (cursor.accept('CROSS', 'JOIN')) return { ...base, type: 'inner', right: fromItem(cursor) };
  if (cursor.accept('CROSS', 'APPLY')) return { ...base, type: 'inner', right: fromItem(cursor, true) };
  if (cursor.accept('OUTER', 'APPLY')) {
    return { ...base, type: 'left', right: fromItem(cursor, true), on: literalAt(at, true, types.boolean) };
  }
  const natural = cursor.accept('NATURAL');
  const side = cursor.acceptOneOf('INNER', 'LEFT', 'RIGHT', 'FULL');
  if (!natural && !side && !cursor.sees('JOIN')) return undefined;
  if (side && side !== 'INNER') cursor.accept('OUTER');
  cursor.expect('JOIN');
  const joined = { ...base, type: (side?.toLowerCase() ?? 'inner') as JoinType, right: fromItem(cursor) };
  if (natural) return { ...joined, using: 'natural' };
  if (cursor.oneOf('ON', 'USING') === 'USING') return { ...joined, using: cursor.identifiers() };
  return { ...joined, on: expression(cursor) };
}

export function fromItem(cursor: Cursor, applied = false): FromItem {
  const item = unaliased(cursor, cursor.accept('LATERAL') || applied);
  const refuseClauses = (): void => {
    cursor.refuse(['MATCH_RECOGNIZE'], 'MATCH_RECOGNIZE', 'LAG compares a row with those before it');
    cursor.refuse(['TABLESAMPLE'], 'TABLESAMPLE', 'WHERE RAND() < 0.1 keeps about a tenth of the rows');
    cursor.refuse(['PIVOT', '('], 'PIVOT', 'write an aggregate with FILTER (WHERE …) for each column');
    cursor.refuse(['UNPIVOT', '('], 'UNPIVOT', 'write a SELECT for each column, with UNION ALL between them');
  };
  refuseClauses();
  if (item.kind === 'join') return item;
  const aliased = { ...item, alias: alias(cursor) ?? item.alias };
  refuseClauses();
  return aliased;
}

export function alias(cursor: Cursor): Alias | undefined {
  if (!cursor.accept('AS') && !cursor.seesIdentifier()) return undefined;
  return { ...cursor.identifier(), columns: cursor.sees('(') ? cursor.identifiers() : undefined };
}

function unaliased(cursor: Cursor, lateral: boolean): FromItem {
  const { at } = cursor;
  if (seesSubquery(cursor))
    return { kind: 'derived', at, query: cursor.parenthesized(query), lateral, alias: undefined };
  if (cursor.sees('(')) return cursor.nested(() => cursor.parenthesized(fromClause));
  if (cursor.accept('TABLE')) return cursor.parenthesized(tableFunction);
  if (cursor.peek(1).key === '(') return tableFunction(cursor);
  const table = tableReference(cursor);
  if (!cursor.accept('FOR')) return table;
  cursor.expect('SYSTEM_TIME', 'AS', 'OF');
  return { ...table, asOf: arithmetic(cursor) };
}

/** A name with its hints. */
export function tableReference(cursor: Cursor): TableReference {
  return {
    kind: 'table',
    at: cursor.at,
    name: cursor.name(),
    options: hints(cursor),
    asOf: undefined,
    alias: undefined,
  };
}

/** The names of each window function's intervals. The last of them is optional, but for SESSION. */
const WINDOW_INTERVALS = {
  TUMBLE: ['SIZE', 'OFFSET'],
  HOP: ['SLIDE', 'SIZE', 'OFFSET'],
  CUMULATE: ['STEP', 'SIZE', 'OFFSET'],
  SESSION: ['GAP'],
} as const;

function tableFunction(cursor: Cursor): FromItem {
  const { at } = cursor;
  const written = cursor.name().parts.join('.');
  const name = written.toUpperCase();
  if (name === 'UNNEST') {
    const operands = cursor.tuple(expression);
    return { kind: 'unnest', at, operands, ordinality: cursor.accept('WITH', 'ORDINALITY'), alias: undefined };
  }
  if (name === 'VECTOR_SEARCH') return vectorSearch(cursor, at);
  if (!Object.hasOwn(WINDOW_INTERVALS, name))
    throw unsupported(`the table function '${written}'`, {
      position: at,
      remedy: `FROM TABLE(…) takes ${[...Object.keys(WINDOW_INTERVALS), 'VECTOR_SEARCH'].join(', ')}`,
    });
  return windowFunction(cursor, name as keyof typeof WINDOW_INTERVALS, at);
}

function windowFunction(cursor: Cursor, name: keyof typeof WINDOW_INTERVALS, at: Position): FromOf<'windowed'> {
  const names: readonly string[] = ['DATA', 'TIMECOL', ...WINDOW_INTERVALS[name]];
  let data: Pick<FromOf<'windowed'>, 'input' | 'partitionBy'> | undefined;
  let time: Identifier | undefined;
  const intervals: Expression[] = [];
  let count = 0;
  cursor.tuple(() => {
    const index = cursor.peek(1).key === '=>' ? parameterIndex(cursor, names) : count;
    count++;
    if (index === 0) data = windowInput(cursor);
    else if (index > 1) intervals[index - 2] = expression(cursor);
    else {
      cursor.expect('DESCRIPTOR');
      time = cursor.parenthesized(() => cursor.identifier());
    }
  });
  const given = Object.keys(intervals).length;
  const complete = given === intervals.length && given >= Math.max(1, names.length - 3) && given <= names.length - 2;
  if (!data || !time || !complete) throw invalid(`${name} takes the arguments ${names.join(', ')}`, { position: at });
  return { kind: 'windowed', at, function: name, ...data, time, intervals, alias: undefined };
}

export function parameterIndex(cursor: Cursor, names: readonly string[]): number {
  const { name, at } = cursor.anyIdentifier();
  cursor.expect('=>');
  const index = names.indexOf(name.toUpperCase());
  if (index < 0) throw invalid(`there is no argument '${name}'${didYouMean(name, names)}`, { position: at });
  return index;
}

function windowInput(cursor: Cursor): Pick<FromOf<'windowed'>, 'input' | 'partitionBy'> {
  if (!cursor.sees('(')) cursor.expect('TABLE');
  const input = cursor.sees('(') ? cursor.nested(() => unaliased(cursor, false)) : tableReference(cursor);
  if (!cursor.accept('PARTITION', 'BY')) return { input, partitionBy: [] };
  return { input, partitionBy: cursor.sees('(') ? cursor.identifiers() : [cursor.identifier()] };
}
