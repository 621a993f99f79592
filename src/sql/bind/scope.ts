import type { DataType } from '../../types/data-type.ts';
import { invalid, type LochanError, type Position } from '../../types/errors.ts';
import { positionsOfName } from '../../types/search.ts';
import { nearestOrAll } from '../../types/suggest.ts';
import type { Identifier } from '../parse/ast.ts';
import type { Column } from '../plan/plan.ts';

export interface ScopeTable {
  /** An alias, or a table's full name. Any tail of it qualifies the columns. */
  readonly path: readonly string[];
  readonly columns: readonly Column[];
}

/** The names that a FROM clause provides. */
export interface Namespace {
  readonly tables: readonly ScopeTable[];
  /** What `*` and unqualified names see. USING replaces its pairs of columns here. */
  readonly columns: readonly Column[];
}

export interface Scope extends Namespace {
  readonly outer?: Scope | undefined;
  /** Under GROUP BY, gives the key that stands for a column, or throws. */
  readonly regroup?: ((column: Column) => Column) | undefined;
}

export const EMPTY_SCOPE: Scope = { tables: [], columns: [] };

export interface Found {
  readonly column: Column;
  /** The parts of the name after the column's: fields of a ROW. */
  readonly fields: readonly string[];
  readonly scope: Scope;
}

export function findColumn(innermost: Scope, parts: readonly string[]): Found | undefined {
  for (let scope: Scope | undefined = innermost; scope; scope = scope.outer) {
    for (let length = Math.min(3, parts.length - 1); length > 0; length--) {
      const column = columnNamed(findTable(scope, parts.slice(0, length))?.columns ?? [], parts[length]!);
      if (column) return { column, fields: parts.slice(length + 1), scope };
    }
    const column = columnNamed(scope.columns, parts[0]!);
    if (column && (parts.length === 1 || column.type.kind === 'ROW' || column.type.kind === 'VARIANT'))
      return { column, fields: parts.slice(1), scope };
  }
  return findField(innermost, parts);
}

/** As in Flink, a ROW's field can be named without its column, if no column has that name. */
function findField(scope: Scope, parts: readonly string[]): Found | undefined {
  const table = parts.length > 1 ? findTable(scope, parts.slice(0, 1)) : undefined;
  const [name, ...rest] = table ? parts.slice(1) : parts;
  const paths = (type: DataType): string[][] =>
    type.kind !== 'ROW'
      ? []
      : type.fields.flatMap((field) =>
          field.name === name ? [[name]] : paths(field.type).map((path) => [field.name, ...path]),
        );
  const [found, other] = (table ?? scope).columns.flatMap((column) =>
    paths(column.type).map((path) => ({ column, fields: [...path, ...rest], scope })),
  );
  if (other) throw invalid(`field '${name}' is ambiguous; put its column's name before it`);
  return found;
}

export function findTable(scope: Scope, qualifier: readonly string[]): ScopeTable | undefined {
  const [table, other] = scope.tables.filter(({ path }) =>
    qualifier.every((part, i) => part === path.at(i - qualifier.length)),
  );
  if (other) throw invalid(`'${qualifier.join('.')}' names two tables here; give each its own alias`);
  return table;
}

function columnNamed(columns: readonly Column[], name: string): Column | undefined {
  const [column, ...others] = positionsOfName(columns, name).map((position) => columns[position]);
  if (others.every((other) => other === column)) return column;
  throw invalid(`column '${name}' is ambiguous; put its table's name before it, or rename one of the two`);
}

export function requireColumn(columns: readonly Column[], { name, at }: Identifier, owner: string): Column {
  const column = columnNamed(columns, name);
  if (!column) throw noSuchName('column', name, owner, columns, at);
  return column;
}

export function noSuchName(
  what: string,
  name: string,
  owner: string,
  candidates: readonly { readonly name: string }[],
  position?: Position,
): LochanError {
  const advice = nearestOrAll(
    name,
    candidates.map((each) => each.name),
  );
  return invalid(`there is no ${what} '${name}' in ${owner}${advice}`, { position });
}

/** Why `findColumn` found nothing. */
export function unknownName(innermost: Scope, parts: readonly string[]): LochanError {
  const scopes: Scope[] = [];
  for (let scope: Scope | undefined = innermost; scope; scope = scope.outer) scopes.push(scope);
  const tables = scopes.flatMap((scope) => scope.tables);
  if (parts.length === 1) {
    const owner = tables.length === 1 ? `'${tables[0]!.path.at(-1)}'` : 'any table of the query';
    return noSuchName(
      'column',
      parts[0]!,
      owner,
      scopes.flatMap((scope) => scope.columns),
    );
  }
  const qualifier = parts.slice(0, -1);
  const table = scopes.map((scope) => findTable(scope, qualifier)).find((found) => found !== undefined);
  if (table) return noSuchName('column', parts.at(-1)!, `'${qualifier.join('.')}'`, table.columns);
  return noSuchName(
    'table',
    qualifier.join('.'),
    'the FROM clause',
    tables.map(({ path }) => ({ name: path.at(-1)! })),
  );
}

/** Renames columns in order, as `AS t (a, b)` does. */
export function withNames(
  columns: readonly Column[],
  names: readonly string[] | undefined,
  owner: string,
): readonly Column[] {
  if (!names) return columns;
  if (names.length !== columns.length) {
    throw invalid(`'${owner}' has ${columns.length} columns, but ${names.length} names are given for them`);
  }
  requireDistinct(names, `'${owner}'`);
  return columns.map((column, i) => ({ ...column, name: names[i]! }));
}

export function requireDistinct(names: readonly string[], owner: string): void {
  const seen = new Set<string>();
  const repeated = names.find((name) => seen.size === seen.add(name).size);
  if (repeated !== undefined) throw invalid(`column '${repeated}' is named twice in ${owner}`);
}

/** Flink's names for columns that would share one: `id`, `id0`, `id1`. */
export function uniqueNamer(): (name: string) => string {
  const taken = new Set<string>();
  const suffixes = new Map<string, number>();
  return (name) => {
    let unique = name;
    while (taken.has(unique)) {
      const suffix = suffixes.get(name) ?? 0;
      suffixes.set(name, suffix + 1);
      unique = `${name}${suffix}`;
    }
    taken.add(unique);
    return unique;
  };
}
