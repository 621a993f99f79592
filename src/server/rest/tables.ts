import type { ObjectId } from '../../catalog/catalog.ts';
import { tableDefaults } from '../../catalog/options.ts';
import { decodeStatedSchema, encodeStatedSchema, requirePaimonTable } from '../../catalog/rest/protocol/tables.ts';
import { alterTable } from '../../table/schema/alter.ts';
import { definitionOf } from '../../table/schema/definition.ts';
import { birthOf, bucketOptions, type Table } from '../../table/table.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { type Call, DATABASE, type Route, TABLE } from './call.ts';
import { auditOf, idOf, locationOf } from './describe.ts';
import { missing, taken } from './failure.ts';
import { nameTest, page, pageAcrossDatabases } from './paging.ts';
import { applyChanges, decodeChanges } from './schema-changes.ts';

/** How long a client may go without asking again for the token that it will not get. */
const TOKEN_LIFETIME = 86_400_000;

/** The same for all branches. It changes when the table is renamed, as its folder does. */
export async function tableIdOf(table: Table): Promise<string> {
  return idOf(table.path, await birthOf(table));
}

async function describeTable({ database, name }: ObjectId, table: Table): Promise<object> {
  const { schema, path } = table;
  return {
    id: await tableIdOf(table),
    database,
    name,
    path: locationOf(path),
    isExternal: false,
    schemaId: schema.id,
    schema: encodeStatedSchema(schema),
    ...auditOf(await birthOf(table), schema.timeMillis),
  };
}

/** Without `show` the page holds names, and a table is opened only to tell its type. */
async function listTables(call: Call, member: string, show?: typeof describeTable): Promise<object> {
  const database = await call.database();
  const { tableType } = call.query;
  const names = await call.catalog.tables(database, nameTest(call, 'tableNamePattern'));
  return page(call, member, names, async (name) => {
    if (!show && !tableType) return name;
    const table = await call.findTable({ database, name });
    if (!table || (tableType && tableType !== (table.options.type ?? 'table'))) return undefined;
    return show ? show({ database, name }, table) : name;
  });
}

function requireWholeTable({ name }: ObjectId): void {
  if (name.includes('$')) throw invalid(`'${name}' is part of another table`);
}

export const tableRoutes: readonly Route[] = [
  { method: 'GET', path: `${DATABASE}/tables`, handle: (call) => listTables(call, 'tables') },
  {
    method: 'GET',
    path: `${DATABASE}/table-details`,
    handle: (call) => listTables(call, 'tableDetails', describeTable),
  },
  {
    method: 'GET',
    path: '/tables',
    handle: (call) => pageAcrossDatabases(call, 'table', (database) => call.catalog.tables(database)),
  },
  {
    method: 'POST',
    path: `${DATABASE}/tables`,
    async handle(call) {
      const [id, stated] = [call.newId(), call.body((json) => decodeStatedSchema(json.object('schema')))];
      const name = `${id.database}.${id.name}`;
      requirePaimonTable(name, stated.options);
      if ('path' in stated.options)
        throw unsupported("a table outside the warehouse (the option 'path')", { remedy: 'leave the option out' });
      await call.requireFree('table', id);
      // An absent `bucket` means -1 to the client, whatever Lochan's SQL would choose.
      const { key, default: unset } = bucketOptions.bucket;
      const options = { [key]: unset!, ...tableDefaults(call.catalog.options), ...stated.options };
      if (!(await call.catalog.createTable(id, definitionOf({ ...stated, options })))) throw taken('TABLE', name);
    },
  },
  { method: 'GET', path: TABLE, handle: async (call) => describeTable(call.id('table'), await call.table()) },
  {
    method: 'POST',
    path: TABLE,
    async handle(call) {
      const [changes, table] = [call.body(decodeChanges), await call.table()];
      await call.session.engine.withWork((work) =>
        alterTable(work, table, (definition) => applyChanges(definition, changes)),
      );
    },
  },
  {
    method: 'DELETE',
    path: TABLE,
    async handle(call) {
      const id = call.id('table');
      requireWholeTable(id);
      if (!(await call.catalog.dropTable(id))) throw missing('TABLE', `${id.database}.${id.name}`);
    },
  },
  {
    method: 'POST',
    path: '/tables/rename',
    async handle(call) {
      const [source, destination] = call.renaming();
      requireWholeTable(source);
      await call.table(source);
      await call.requireFree('table', destination);
      if (await call.catalog.renameTable(source, destination)) return;
      await call.table(source);
      throw taken('TABLE', `${destination.database}.${destination.name}`);
    },
  },
  {
    method: 'GET',
    path: `${TABLE}/token`,
    // The server's own credentials stay with it, and clients bring theirs.
    async handle(call) {
      const { context } = await call.table();
      return { token: {}, expiresAtMillis: context.environment.now() + TOKEN_LIFETIME };
    },
  },
  {
    method: 'POST',
    path: `${TABLE}/auth`,
    onlyReads: true,
    // Whoever has a token may read every row and column.
    handle: (call) => call.table().then(() => ({ filter: [] })),
  },
];
