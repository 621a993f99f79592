// The columns that CREATE TABLE AS takes from its query.
import { firstSchema } from '../catalog/paimon-catalog.ts';
import { describeQuery } from '../sql/compile.ts';
import type { Query } from '../sql/parse/ast.ts';
import { type Column, physical, type TableDefinition } from '../table/schema/definition.ts';
import { withoutIds } from '../table/schema/field-ids.ts';
import { dimensionOf, isBlob, withNullable } from '../types/data-type.ts';
import { LochanError } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import type { Run } from './run.ts';

/**
 * As in Flink 2: a declared column replaces the query's of its name, and the other declared ones come first. With the
 * options of a Paimon catalog, a BLOB or a VECTOR stays one if the new table can hold it.
 */
export async function withQueryColumns(
  run: Run,
  declared: TableDefinition,
  query: Query,
  catalogOptions: Options | undefined,
): Promise<TableDefinition> {
  const described = await describeQuery(run.work, query, run);
  const having = (queried: readonly Column[]): TableDefinition => ({
    ...declared,
    columns: [
      ...declared.columns.filter((column) => !named(queried, column)),
      ...queried.map((column) => named(declared.columns, column) ?? column),
    ],
  });
  let columns = withoutIds(described.map(({ field }) => field)).map(physical);
  for (const [i, { field, storedType }] of described.entries()) {
    if (!catalogOptions || !storedType || !(isBlob(storedType) || dimensionOf(storedType))) continue;
    const kept = columns.with(i, physical({ name: field.name, type: withNullable(storedType, field.type.nullable) }));
    if (isStorable(run, having(kept), catalogOptions)) columns = kept;
  }
  return having(columns);
}

const named = (columns: readonly Column[], { name }: Column): Column | undefined =>
  columns.find((column) => column.name === name);

function isStorable({ session }: Run, definition: TableDefinition, catalogOptions: Options): boolean {
  try {
    firstSchema('', definition, catalogOptions, session.tableContext.environment);
    return true;
  } catch (error) {
    if (error instanceof LochanError) return false;
    throw error;
  }
}
