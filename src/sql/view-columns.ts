// A view sees each table with the columns that it had when the view was made, as if every `*` had been written out.
import type { Names } from './context.ts';

/** Column names, by each table's name as the view's query writes it. */
export type ViewedColumns = Readonly<Record<string, readonly string[]>>;

/** `viewed` fills as a query is compiled with `names`. */
export function recordingColumns(inner: Names): { names: Names; viewed: ViewedColumns } {
  const viewed: Record<string, string[]> = Object.create(null);
  const relation: Names['relation'] = async (name, request) => {
    const found = await inner.relation(name, request);
    if (found.kind === 'table')
      viewed[name.parts.join('.')] = (found.columns ?? found.source.fields).map((each) => each.name);
    return found;
  };
  return { names: { relation, function: (name) => inner.function(name) }, viewed };
}

export function showingColumns(inner: Names, viewed: ViewedColumns): Names {
  const relation: Names['relation'] = async (name, request) => {
    const found = await inner.relation(name, request);
    const key = name.parts.join('.');
    if (found.kind !== 'table' || !Object.hasOwn(viewed, key)) return found;
    const current = new Map((found.columns ?? found.source.fields).map((column) => [column.name, column]));
    return { ...found, columns: viewed[key]!.flatMap((column) => current.get(column) ?? []) };
  };
  return { relation, function: (name) => inner.function(name) };
}
