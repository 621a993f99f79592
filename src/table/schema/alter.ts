import { isDeepStrictEqual } from 'node:util';
import type { Work } from '../../engine/work.ts';
import type { TableSchema } from '../../format/schema.ts';
import { invalid, LochanError } from '../../types/errors.ts';
import { withDeclaredBlobs } from '../blob/columns.ts';
import { changedKeys, requireChangeable } from '../options/changes.ts';
import { checkOptions, tidyLists } from '../options/known.ts';
import { scanOptions } from '../scan/options.ts';
import { findTable, publishSchema, type Table } from '../table.ts';
import { requireEvolvable, requireSameKeys } from './column-changes.ts';
import { definitionOf, physicalFields, storedOptions, type TableDefinition } from './definition.ts';
import { assignIds } from './field-ids.ts';
import { definitionOptions } from './options.ts';
import { renameInOptions } from './rename-in-options.ts';
import { requireReadable } from './stored-data.ts';
import { requireStorable, validateSchema } from './validate.ts';
import { withDeclaredVectors } from './vectors.ts';

const MAX_ATTEMPTS = 100;

export type DefinitionChange = (definition: TableDefinition) => Promise<TableDefinition> | TableDefinition;

/** Publishes the next schema. If another writer is first, `change` is applied again to that writer's schema. */
export async function alterTable(work: Work, table: Table, change: DefinitionChange): Promise<void> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const current = await table.reopen();
    const schema = await nextSchema(work, current, await change(definitionOf(current.schema)));
    work.signal.throwIfAborted();
    if (await publishSchema(current, schema)) return;
  }
  throw new LochanError('conflict', `others kept altering table ${table.name}; run the statement again`);
}

/** The schema that the definition would publish. Throws if the table cannot change so. */
export async function nextSchema(work: Work, table: Table, definition: TableDefinition): Promise<TableSchema> {
  const old = table.schema;
  const { fields, highestFieldId } = assignIds(
    withDeclaredBlobs(withDeclaredVectors(physicalFields(definition), definition.options), definition.options),
    old.highestFieldId,
  );
  requireSameKeys(table, fields);
  if (!isDeepStrictEqual(definition.primaryKey, old.primaryKeys)) {
    throw invalid(`the primary key of table ${table.name} cannot change; copy the rows into a new table instead`);
  }
  requireEvolvable(old.fields, fields, old.options);

  const stated = storedOptions(definition);
  const given = Object.fromEntries(
    changedKeys(old.options, stated).flatMap((key) => (key in stated ? [[key, stated[key]!]] : [])),
  );
  checkOptions(given);
  requireStorable(given);
  const key = [definitionOptions.primaryKey, definitionOptions.partition].find((option) => option.isSet(given));
  if (key) throw invalid(`'${key.key}' can only be given when a table is created`);

  const options = tidyLists(renameInOptions(stated, old.fields, fields));
  const timeMillis = table.context.environment.now();
  const schema = { ...old, id: old.id + 1, fields, highestFieldId, options, comment: definition.comment, timeMillis };
  const snapshot = await table.snapshots.latest();
  if (snapshot) requireChangeable(table, old.options, stated);
  validateSchema(table.name, schema, old);
  const branch = scanOptions.fallbackBranch.read(given)?.trim();
  if (branch && !(await findTable(table.context, { ...table, branch }))) {
    throw invalid(`table ${table.name} has no branch '${branch}' to fall back to; create it first`);
  }
  if (snapshot) await requireReadable(work, table, snapshot, schema);
  return schema;
}
