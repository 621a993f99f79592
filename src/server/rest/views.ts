// The same views as those of Lochan's SQL, which reads the dialect `flink`.
import type { ObjectId, View } from '../../catalog/catalog.ts';
import { decodeView, encodeView, type ViewSchema } from '../../catalog/rest/protocol/views.ts';
import { JsonObject } from '../../format/json.ts';
import { shapeOf } from '../../session/describe.ts';
import { beginRun } from '../../session/run.ts';
import { sharedFields } from '../../session/views.ts';
import { physicalFields } from '../../table/schema/definition.ts';
import { unsupported } from '../../types/errors.ts';
import { withoutOptions } from '../../types/options.ts';
import { type Call, DATABASE, type Route } from './call.ts';
import { auditOf, idOf } from './describe.ts';
import { missing, taken } from './failure.ts';
import { nameTest, page, pageAcrossDatabases } from './paging.ts';

const VIEW = `${DATABASE}/views/:view`;

type ViewChange = (schema: ViewSchema) => Partial<ViewSchema>;

async function viewAt({ catalog }: Call, { database, name }: ObjectId): Promise<View> {
  const view = await catalog.views(database).find(name);
  if (view) return view;
  throw missing('VIEW', `${database}.${name}`);
}

/** A view that was saved without its columns' types is compiled to find them. */
async function schemaOf(call: Call, id: ObjectId, view: View): Promise<ViewSchema> {
  const { session } = call;
  const name = { parts: [call.parameter('catalog'), id.database, id.name], at: { line: 1, column: 1 } };
  const fields =
    view.fields ??
    sharedFields(physicalFields(await session.engine.withWork((work) => shapeOf(beginRun(session, work), name))));
  if (!fields)
    throw unsupported(`sharing the view ${id.database}.${id.name}, with a column of type NULL or INTERVAL,`, {
      remedy: 'CAST that column, for example to STRING',
    });
  return encodeView(view, fields, id.database);
}

async function describeView(call: Call, id: ObjectId, view: View): Promise<object> {
  const schema = await schemaOf(call, id, view);
  return { id: idOf(call.catalog.databasePath(id.database), id.name), name: id.name, schema, ...auditOf(0, 0) };
}

async function listViews(call: Call, member: string, isDetailed: boolean): Promise<object> {
  const database = await call.database();
  const views = call.catalog.views(database);
  return page(call, member, (await views.names()).filter(nameTest(call, 'viewNamePattern')), async (name) => {
    if (!isDetailed) return name;
    const view = await views.find(name);
    return view && describeView(call, { database, name }, view);
  });
}

async function create(call: Call, id: ObjectId, view: View): Promise<void> {
  await call.requireFree('view', id);
  if (!(await call.catalog.views(id.database).create(id.name, view))) throw taken('VIEW', `${id.database}.${id.name}`);
}

function decodeChange(json: JsonObject): ViewChange {
  const action = json.text('action');
  if (action === 'updateComment') {
    const comment = json.optional('comment', json.text);
    return () => ({ comment });
  }
  if (action === 'setOption' || action === 'removeOption') {
    const key = json.text('key');
    const set = action === 'setOption' && { [key]: json.text('value') };
    return ({ options }) => ({ options: { ...withoutOptions(options, [key]), ...set } });
  }
  if (!/^(add|update|drop)Dialect$/.test(action))
    throw unsupported(`the change '${action}' to a view`, { remedy: 'drop the view and create it again' });
  const dialect = json.text('dialect');
  const set = action !== 'dropDialect' && { [dialect]: json.text('query') };
  return ({ dialects }) => {
    const exists = Object.hasOwn(dialects, dialect);
    if (exists === (action === 'addDialect')) throw (exists ? taken : missing)('DIALECT', dialect);
    return { dialects: { ...withoutOptions(dialects, [dialect]), ...set } };
  };
}

export const viewRoutes: readonly Route[] = [
  { method: 'GET', path: `${DATABASE}/views`, handle: (call) => listViews(call, 'views', false) },
  { method: 'GET', path: `${DATABASE}/view-details`, handle: (call) => listViews(call, 'viewDetails', true) },
  {
    method: 'GET',
    path: '/views',
    handle: (call) => pageAcrossDatabases(call, 'view', (database) => call.catalog.views(database).names()),
  },
  {
    method: 'POST',
    path: `${DATABASE}/views`,
    async handle(call) {
      const id = call.newId();
      await create(
        call,
        id,
        call.body((json) => decodeView(json.object('schema'), id.database)),
      );
    },
  },
  {
    method: 'GET',
    path: VIEW,
    handle: async (call) => describeView(call, call.id('view'), await viewAt(call, call.id('view'))),
  },
  {
    method: 'POST',
    path: VIEW,
    async handle(call) {
      const [id, changes] = [call.id('view'), call.body((json) => json.objects('changes').map(decodeChange))];
      let after = await schemaOf(call, id, await viewAt(call, id));
      for (const change of changes) after = { ...after, ...change(after) };
      await call.catalog.views(id.database).replace(id.name, decodeView(new JsonObject(after, id.name), id.database));
    },
  },
  {
    method: 'DELETE',
    path: VIEW,
    async handle(call) {
      const { database, name } = call.id('view');
      if (!(await call.catalog.views(database).delete(name))) throw missing('VIEW', `${database}.${name}`);
    },
  },
  {
    method: 'POST',
    path: '/views/rename',
    async handle(call) {
      const [source, destination] = call.renaming();
      await create(call, destination, await viewAt(call, source));
      await call.catalog.views(source.database).delete(source.name);
    },
  },
];
