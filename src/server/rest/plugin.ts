// Paimon's REST catalog protocol, over the warehouses that this process keeps. A catalog's name is its prefix.

import type { FastifyPluginAsync, FastifyReply, FastifyRequest } from 'fastify';
import { LAKE } from '../../catalog/catalogs.ts';
import { encodeJson } from '../../format/json.ts';
import type { Lake } from '../../library/lake.ts';
import { formDecode } from '../../storage/remote/address.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import type { Access } from '../access.ts';
import { branchRoutes } from './branches.ts';
import { Call, DATABASE, type Route, servedCatalog } from './call.ts';
import { commitRoute } from './commit.ts';
import { databaseRoutes } from './databases.ts';
import { missing, RestFailure, restFailureOf } from './failure.ts';
import { partitionRoutes } from './partitions.ts';
import { snapshotRoutes } from './snapshots.ts';
import { tableRoutes } from './tables.ts';
import { tagRoutes } from './tags.ts';
import { viewRoutes } from './views.ts';

interface RestCatalogOptions {
  readonly lake: Lake;
  /** Undefined for a request without a valid token. */
  readonly accessOf: (request: FastifyRequest) => Access | undefined;
}

/** Enough for a schema of 50,000 columns, or a commit to as many partitions. */
const BODY_LIMIT = 16 * 2 ** 20;

const noneOf = (member: string): object => ({ [member]: [], nextPageToken: null });

/** A catalog's functions name code for others to run, so none are kept. Flink asks for them all the same. */
const functionRoutes: readonly Route[] = [
  { method: 'GET', path: '/functions', handle: async () => noneOf('functions') },
  { method: 'GET', path: `${DATABASE}/functions`, handle: (call) => call.database().then(() => noneOf('functions')) },
  {
    method: 'GET',
    path: `${DATABASE}/function-details`,
    handle: (call) => call.database().then(() => noneOf('functionDetails')),
  },
  {
    method: 'GET',
    path: `${DATABASE}/functions/:function`,
    handle: (call) => Promise.reject(missing('FUNCTION', call.parameter('function'))),
  },
];

const ROUTES = [
  databaseRoutes,
  tableRoutes,
  commitRoute,
  snapshotRoutes,
  branchRoutes,
  tagRoutes,
  partitionRoutes,
  viewRoutes,
  functionRoutes,
].flat();

export const restCatalog: FastifyPluginAsync<RestCatalogOptions> = async (app, { lake: { session }, accessOf }) => {
  app.addHook('onRequest', async (request) => {
    if (!accessOf(request)) throw new RestFailure(401, "the bearer token is missing, or is not this server's");
  });
  // Java labels its JSON as plain text.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'string' }, (_, body, done) => done(null, body));
  app.setErrorHandler((error, request, reply) => {
    const failure = restFailureOf(session.presentError(error), request.method === 'GET');
    const { code, message, resourceType = null, resourceName = null } = failure;
    if (code === 500) request.log.error({ err: failure }, 'a request to the REST catalog failed');
    return send(reply.code(code), { resourceType, resourceName, message, code });
  });
  // To a client, 404 would mean that the table does not exist.
  app.setNotFoundHandler(({ method, url }) => {
    throw new RestFailure(501, `${method} ${url.split('?')[0]} is not supported by this server`);
  });

  app.get('/config', async (request, reply) => {
    // Clients encode this one value twice.
    const name = formDecode(queryOf(request).warehouse || LAKE);
    await servedCatalog(session, name);
    return send(reply, { defaults: {}, overrides: { prefix: name } });
  });
  for (const { method, path, onlyReads = method === 'GET', handle } of ROUTES) {
    app.route({
      method,
      url: `/:catalog${path}`,
      bodyLimit: BODY_LIMIT,
      async onRequest(request) {
        if (!onlyReads && accessOf(request) !== 'full') throw new RestFailure(403, 'this token can only read');
      },
      async handler(request, reply) {
        const parameters = parametersOf(request);
        const parts = {
          parameters,
          query: queryOf(request),
          headers: request.headers,
          body: String(request.body ?? ''),
        };
        const call = new Call(session, await servedCatalog(session, parameters.catalog!), parts);
        return send(reply, (await handle(call)) ?? {});
      },
    });
  }
};

/** Not Fastify's own encoder, which cannot write 64-bit numbers. */
function send(reply: FastifyReply, body: object): FastifyReply {
  return reply.type('application/json; charset=utf-8').send(encodeJson(body));
}

/** Java writes a space in a path as `+`, which the router's decoding cannot tell from `%2B`. */
function parametersOf({ url, routeOptions }: FastifyRequest): Options {
  const steps = url.split('?')[0]!.split('/');
  const named = routeOptions.url!.split('/').map((step, i, all) => [step, steps.at(i - all.length)!] as const);
  return Object.fromEntries(
    named.flatMap(([step, text]) => (step[0] === ':' ? [[step.slice(1), formDecode(text)]] : [])),
  );
}

function queryOf(request: FastifyRequest): Options {
  const query = request.query as Readonly<Record<string, string | string[]>>;
  const repeated = Object.keys(query).find((name) => Array.isArray(query[name]));
  if (repeated !== undefined) throw invalid(`the query gives '${repeated}' more than once`);
  return query as Options;
}
