import type { Options } from '../../types/options.ts';
import { maskOptions } from '../../types/secrecy.ts';
import type { Table } from '../table.ts';
import { listing, nullable, type SystemTable, text } from './listing.ts';
import { optionsTable } from './schema-tables.ts';

/** What the tables of the database `sys` show of a catalog. */
export interface CatalogContents {
  readonly catalogOptions: Options;
  tables(): Promise<readonly { readonly database: string; readonly name: string; readonly table: Table }[]>;
}

function allTableOptions(catalog: CatalogContents): SystemTable {
  const rows = async (): Promise<string[][]> =>
    (await catalog.tables()).flatMap(({ database, name, table }) =>
      Object.entries({ ...maskOptions(table.schema.options), path: table.path }).map((entry) => [
        database,
        name,
        ...entry,
      ]),
    );
  const names = ['database_name', 'table_name', 'key', 'value'];
  return listing<string[]>(
    rows,
    names.map((name, i) => nullable(text(name, (row) => row[i]))),
  );
}

const GLOBAL_TABLES = new Map<string, (catalog: CatalogContents) => SystemTable>([
  ['all_table_options', allTableOptions],
  ['catalog_options', (catalog) => optionsTable(catalog.catalogOptions)],
]);

export const GLOBAL_TABLE_NAMES: readonly string[] = [...GLOBAL_TABLES.keys()];

export function globalTable(name: string, catalog: CatalogContents): SystemTable | undefined {
  return GLOBAL_TABLES.get(name.toLowerCase())?.(catalog);
}
