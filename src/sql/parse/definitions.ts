// CREATE, ALTER and DROP, from after their first word.
import type { FunctionDefinition, FunctionScope, StatementBody, StoredQuery } from './ast.ts';
import type { Cursor } from './cursor.ts';
import { comment, withClause } from './options.ts';
import { query } from './queries.ts';
import { databaseSync } from './sync.ts';
import { alterTable, createTable, optionChange } from './table-definitions.ts';

type ObjectKind = 'CATALOG' | 'DATABASE' | 'TABLE' | 'VIEW' | 'FUNCTION';

function objectKind(cursor: Cursor): { object: ObjectKind; scope: FunctionScope } {
  cursor.refuse(
    ['MATERIALIZED', 'TABLE'],
    'a materialized table',
    'create a table, and keep it fresh with a streaming INSERT',
  );
  cursor.refuse(['MODEL'], 'a model', 'call it from a function of your own, made with CREATE FUNCTION');
  if (cursor.accept('TEMPORARY', 'SYSTEM', 'FUNCTION')) return { object: 'FUNCTION', scope: 'temporarySystem' };
  if (cursor.accept('TEMPORARY')) return { object: cursor.oneOf('TABLE', 'VIEW', 'FUNCTION'), scope: 'temporary' };
  return { object: cursor.oneOf('CATALOG', 'DATABASE', 'TABLE', 'VIEW', 'FUNCTION'), scope: 'catalog' };
}

export function create(cursor: Cursor): StatementBody {
  const orReplace = cursor.accept('OR', 'REPLACE');
  const start = cursor.index;
  const { object, scope } = objectKind(cursor);
  const temporary = scope !== 'catalog';
  if (object === 'TABLE') return createTable(cursor, orReplace ? 'createOrReplace' : 'create', temporary);
  if (orReplace && object !== 'VIEW') {
    cursor.index = start;
    throw cursor.expected('TABLE or VIEW');
  }
  const ifNotExists = cursor.accept('IF', 'NOT', 'EXISTS');
  if (object === 'FUNCTION') return { kind: 'createFunction', ifNotExists, ...functionDefinition(cursor, scope) };
  const name = cursor.name();
  if (object === 'VIEW') {
    const columns = cursor.sees('(') ? cursor.identifiers() : undefined;
    const view = { name, temporary, ifNotExists, orReplace, columns, comment: comment(cursor) };
    return { kind: 'createView', ...view, ...storedQuery(cursor) };
  }
  const definition = { name, ifNotExists, comment: comment(cursor), options: withClause(cursor) };
  if (object === 'DATABASE' && cursor.accept('AS', 'DATABASE')) return databaseSync(cursor, definition);
  return { kind: object === 'CATALOG' ? 'createCatalog' : 'createDatabase', ...definition };
}

function storedQuery(cursor: Cursor): StoredQuery {
  cursor.expect('AS');
  const from = cursor.index;
  return { query: query(cursor), queryText: cursor.storedText(from) };
}

function functionDefinition(cursor: Cursor, scope: FunctionScope): FunctionDefinition {
  const name = cursor.name();
  cursor.expect('AS');
  const resource = (): string => {
    cursor.oneOf('JAR', 'FILE');
    return cursor.string();
  };
  return {
    name,
    scope,
    identifier: cursor.string(),
    language: cursor.accept('LANGUAGE') ? cursor.identifier().name.toUpperCase() : undefined,
    resources: cursor.accept('USING') ? cursor.list(resource) : [],
  };
}

export function alter(cursor: Cursor): StatementBody {
  const { object, scope } = objectKind(cursor);
  if (object === 'TABLE') return alterTable(cursor);
  if (object === 'FUNCTION') {
    return { kind: 'alterFunction', ifExists: cursor.accept('IF', 'EXISTS'), ...functionDefinition(cursor, scope) };
  }
  const name = cursor.name();
  if (object === 'VIEW') {
    if (cursor.accept('RENAME', 'TO'))
      return { kind: 'alterView', name, change: { kind: 'rename', to: cursor.name() } };
    return { kind: 'alterView', name, change: { kind: 'query', ...storedQuery(cursor) } };
  }
  const verb = cursor.oneOf('SET', 'RESET', 'COMMENT');
  return {
    kind: object === 'CATALOG' ? 'alterCatalog' : 'alterDatabase',
    name,
    change: verb === 'COMMENT' ? { kind: 'comment', comment: cursor.string() } : optionChange(cursor, verb),
  };
}

export function drop(cursor: Cursor): StatementBody {
  const { object, scope } = objectKind(cursor);
  const target = { ifExists: cursor.accept('IF', 'EXISTS'), name: cursor.name() };
  switch (object) {
    case 'CATALOG':
      return { kind: 'dropCatalog', ...target };
    case 'DATABASE':
      return { kind: 'dropDatabase', ...target, cascade: cursor.acceptOneOf('CASCADE', 'RESTRICT') === 'CASCADE' };
    case 'FUNCTION':
      return { kind: 'dropFunction', ...target, scope };
    default:
      return { kind: object === 'TABLE' ? 'dropTable' : 'dropView', ...target, temporary: scope !== 'catalog' };
  }
}
