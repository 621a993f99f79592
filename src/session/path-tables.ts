import { canonicalPath } from '../catalog/location.ts';
import { isStoreOption, openStore } from '../storage/open-store.ts';
import { newSchema, withKeysSettled } from '../table/schema/create.ts';
import { physicalFields, type TableDefinition } from '../table/schema/definition.ts';
import { definitionOptions } from '../table/schema/options.ts';
import { findTable, openTable, schemaLogAt, type Table } from '../table/table.ts';
import { type Field, typeName, types } from '../types/data-type.ts';
import { invalid } from '../types/errors.ts';
import { type Options, withoutOptions } from '../types/options.ts';
import { isSecretOption } from '../types/secrecy.ts';
import { type FullName, nameText, type Session } from './session.ts';

/** Opens a table declared with `'connector' = 'paimon'`, and gives the options that it is to be used with. */
export async function openByPath(
  session: Session,
  name: FullName,
  stated: TableDefinition,
  overrides: Options,
): Promise<{ table: Table; options: Options }> {
  const definition = withKeysSettled(stated);
  const { path, autoCreate, branch } = definitionOptions;
  const declared = await session.access.admit({ ...definition.options, ...overrides });
  if (!path.isSet(declared))
    throw invalid(`table ${nameText(name)} needs the option 'path', the Paimon table's folder`);
  const resolved = await session.secrets.resolve(
    Object.fromEntries(Object.entries(declared).filter(([key]) => key === path.key || isStoreOption(key))),
  );
  const location = { name: nameText(name), path: await canonicalPath(path.read(resolved)!) };
  const context = { ...session.tableContext, store: await openStore(location.path, resolved, session.tableContext) };
  const ofConnection = Object.keys(declared).filter(
    (key) => ['connector', path.key, autoCreate.key].includes(key) || isStoreOption(key) || isSecretOption(key),
  );

  let table = await findTable(context, location);
  if (!table) {
    if (!autoCreate.read(declared)) {
      throw invalid(`there is no Paimon table at ${location.path}; set 'auto-create' = 'true' to create one`);
    }
    const options = withoutOptions(definition.options, [...ofConnection, branch.key]);
    const schema = newSchema(location.name, { ...definition, options }, session.tableContext.environment.now());
    await schemaLogAt(context, location).publish(schema);
    table = await openTable(context, location);
  }
  requireSameShape(table, definition);
  return { table: session.access.guard(table), options: withoutOptions(declared, ofConnection) };
}

function requireSameShape(table: Table, definition: TableDefinition): void {
  if (definition.columns.length === 0) return;
  const columns = (fields: readonly Field[]): string => typeName(types.row(fields)).slice('ROW<'.length, -1);
  const aspects = [
    ['columns', columns(table.fields), columns(physicalFields(definition))],
    ['primary key', table.schema.primaryKeys.join(', '), definition.primaryKey.join(', ')],
    ['partition key', table.schema.partitionKeys.join(', '), definition.partitionKeys.join(', ')],
  ];
  for (const [aspect, stored, stated] of aspects) {
    if (stored === stated) continue;
    throw invalid(
      `table ${table.name} declares the ${aspect} (${stated}), but ${table.path} has (${stored}); declare the same, or no columns at all`,
    );
  }
}
