import { type Documents, FileDocuments, objectKind } from '../../catalog/documents.ts';
import { optionsOf } from '../../catalog/rest/protocol/tables.ts';
import { SYSTEM_DATABASE } from '../../session/resolve.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { type Options, withoutOptions } from '../../types/options.ts';
import { secretsIn } from '../../types/secrecy.ts';
import { type Call, DATABASE, type Route } from './call.ts';
import { auditOf, idOf, locationOf } from './describe.ts';
import { missing, taken } from './failure.ts';
import { nameTest, page } from './paging.ts';

interface SavedDatabase {
  readonly options: Options;
}

const SAVED_DATABASE = objectKind('database', (json) => json.textMap('options'));
const DOCUMENT = 'options';

/** Within the database's folder, where Java's catalog passes over it. */
function documentsOf({ catalog }: Call, name: string): Documents<SavedDatabase> {
  return new FileDocuments(catalog.context.store, `${catalog.databasePath(name)}/.database`, SAVED_DATABASE);
}

async function savedOptions(call: Call, name: string): Promise<Options> {
  return (await documentsOf(call, name).find(DOCUMENT))?.options ?? {};
}

function requireStorable(options: Options): void {
  if ('location' in options)
    throw unsupported("a database outside its warehouse (the option 'location')", { remedy: 'leave the option out' });
  const secret = Object.keys(options).find((key) => secretsIn({ [key]: options[key]! }).length > 0);
  if (secret) throw invalid(`'${secret}' holds a secret, which the database's files would show`);
}

export const databaseRoutes: readonly Route[] = [
  {
    method: 'GET',
    path: '/databases',
    handle: async (call) =>
      page(call, 'databases', (await call.catalog.databases()).filter(nameTest(call, 'databaseNamePattern'))),
  },
  {
    method: 'POST',
    path: '/databases',
    async handle(call) {
      const [name, options] = call.body((json) => [json.text('name'), optionsOf(json)] as const);
      if (name === SYSTEM_DATABASE) throw invalid(`'${name}' is Paimon's system database`);
      requireStorable(options);
      if (!(await call.catalog.createDatabase(name))) throw taken('DATABASE', name);
      if (Object.keys(options).length > 0) await documentsOf(call, name).replace(DOCUMENT, { options });
    },
  },
  {
    method: 'GET',
    path: DATABASE,
    async handle(call) {
      const name = call.parameter('database');
      const [options] = await Promise.all([savedOptions(call, name), call.database()]);
      const path = call.catalog.databasePath(name);
      return { id: idOf(path), name, location: locationOf(path), options, ...auditOf(0, 0) };
    },
  },
  {
    method: 'POST',
    path: DATABASE,
    async handle(call) {
      const removals = call.body((json) => json.optional('removals', json.texts) ?? []);
      const updates = call.body((json) => optionsOf(json, 'updates'));
      requireStorable(updates);
      const name = await call.database();
      const old = await savedOptions(call, name);
      const options = { ...withoutOptions(old, removals), ...updates };
      await documentsOf(call, name).replace(DOCUMENT, { options });
      return {
        removed: removals.filter((key) => Object.hasOwn(old, key)),
        updated: Object.keys(updates),
        missing: removals.filter((key) => !Object.hasOwn(old, key)),
      };
    },
  },
  {
    method: 'DELETE',
    path: DATABASE,
    async handle(call) {
      const name = call.parameter('database');
      if (!(await call.catalog.dropDatabase(name))) throw missing('DATABASE', name);
    },
  },
];
