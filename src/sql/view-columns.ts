// A view sees each table with the columns that it had when the view was made, as if every `*` had been written out.
import type { Names, RelationRequest } from './context.ts';
import type { Name } from './parse/ast.ts';

/** Column names, by each table's name as the view's query writes it. */
type ViewedColumns = Readonly<Record<string, readonly string[]>>;

/** A hint or time travel may give another version of the table, with other columns. */
function keyOf({ parts }: Name, { options, asOf }: RelationRequest): string {
  return JSON.stringify([parts, Object.keys(options), asOf !== undefined]);
}

/** `viewed` fills as a query is compiled with `names`. */
export function recordingColumns(inner: Names): { names: Names; viewed: ViewedColumns } {
  const viewed: Record<string, string[]> = {};
  const relation: Names['relation'] = async (name, request) => {
    const found = await inner.relation(name, request);
    if (found.kind === 'table')
      viewed[keyOf(name, request)] = (found.columns ?? found.source.fields).map((each) => each.name);
    return found;
  };
  return { names: { relation, function: (name) => inner.function(name) }, viewed };
}

export function showingColumns(inner: Names, viewed: ViewedColumns): Names {
  const relation: Names['relation'] = async (name, request) => {
    const found = await inner.relation(name, request);
    const key = keyOf(name, request);
    if (found.kind !== 'table' || !Object.hasOwn(viewed, key)) return found;
    const current = new Map((found.columns ?? found.source.fields).map((column) => [column.name, column]));
    return { ...found, columns: viewed[key]!.flatMap((column) => current.get(column) ?? []) };
  };
  return { relation, function: (name) => inner.function(name) };
}
