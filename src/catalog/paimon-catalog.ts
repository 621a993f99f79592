// What Paimon catalogs share, whatever their metastore.

import type { TableSchema } from '../format/schema.ts';
import type { FileStore } from '../storage/file-store.ts';
import { newSchema } from '../table/schema/create.ts';
import type { TableDefinition } from '../table/schema/definition.ts';
import { sha256 } from '../types/digest.ts';
import type { Environment } from '../types/environment.ts';
import { invalid, LochanError } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import type { ModuleFunction } from './catalog.ts';
import { type Documents, objectKind, PrivateDocuments } from './documents.ts';
import { tableDefaults } from './options.ts';

const SAVED_FUNCTION = objectKind('function', (json) => [json.text('path'), json.text('exportName')]);

/** The refusal of a table that a catalog lists, but that has none of Paimon's files. */
export class ForeignTable extends LochanError {
  /** `what` is such as "Iceberg table shop.orders". */
  constructor(what: string) {
    super('unsupported', `the ${what}, as opposed to a Paimon table, is not supported`);
  }
}

/** Of a new table in a catalog with these options. */
export function firstSchema(
  name: string,
  definition: TableDefinition,
  catalogOptions: Options,
  environment: Environment,
): TableSchema {
  const { connector = 'paimon' } = definition.options;
  if (connector !== 'paimon') {
    throw invalid(`a Paimon catalog holds only Paimon tables; use CREATE TEMPORARY TABLE for '${connector}'`);
  }
  const options = { ...tableDefaults(catalogOptions), ...definition.options };
  return newSchema(name, { ...definition, options }, environment.now());
}

/**
 * Functions are kept in the user's home: who can write to a catalog must not decide what code its readers run.
 * `database` tells the database from those of all other catalogs.
 */
export function functionFolder(home: string, database: string): string {
  return `${home}/functions/${sha256(database).slice(0, 32)}`;
}

export function savedFunctions(localStore: FileStore, folder: string): Documents<ModuleFunction> {
  return new PrivateDocuments(localStore, folder, SAVED_FUNCTION);
}
