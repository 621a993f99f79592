// Queries for callers that do not write SQL.
import type { Constant, Expression, FromItem, Query, TableReference } from '../sql/parse/ast.ts';
import type { Options } from '../types/options.ts';
import { type FullName, pathOf } from './session.ts';

const at = { line: 1, column: 1 };

export function tableNamed(name: FullName, options: Options): TableReference {
  return { kind: 'table', at, name: { at, parts: pathOf(name) }, options, asOf: undefined, alias: undefined };
}

export function searchIn(table: TableReference, column: string, vector: Constant, limit: number): FromItem {
  return {
    kind: 'search',
    at,
    table,
    column: { at, name: column },
    vector: { kind: 'literal', at, ...vector },
    limit,
    alias: undefined,
  };
}

export function selectFrom(from: FromItem, columns: readonly string[], where: Expression | undefined): Query {
  return {
    kind: 'select',
    at,
    distinct: false,
    items: columns.map((column) => ({ expression: { kind: 'name', at, parts: [column] }, alias: undefined })),
    from,
    where,
    groupBy: undefined,
    having: undefined,
    windows: [],
  };
}
