// The HTTP side of the server: its guards, its way of failing, its log, and all that is mounted on it.
import { existsSync } from 'node:fs';
import fastifyStatic from '@fastify/static';
import Fastify, {
  type FastifyError,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
  LogController,
} from 'fastify';
import { PROCEDURES } from '../session/procedures/call.ts';
import { FUNCTION_NAMES } from '../sql/functions/registry.ts';
import { type Access, bearerCheck, siteCheck } from './access.ts';
import { catalogRoutes } from './api/catalogs.ts';
import { downloadRoutes } from './api/downloads.ts';
import { jobRoutes } from './api/jobs.ts';
import { Router } from './api/router.ts';
import type { Scripts } from './api/scripts.ts';
import { Sessions } from './api/sessions.ts';
import { sqlRoutes } from './api/sql.ts';
import { tableRoutes } from './api/tables.ts';
import type { ErrorAnswer, Failure, ServerInfo } from './api/types.ts';
import type { ServerContext } from './context.ts';
import { failureOf, Refusal, STATUS_OF } from './failure.ts';
import type { JobManager } from './jobs/job-manager.ts';
import type { Metrics } from './metrics.ts';
import { restCatalog } from './rest/plugin.ts';
import type { ServerSettings } from './settings.ts';

/** For a request to arrive whole. Its answer may take any time. */
const REQUEST_MILLIS = 30_000;
const MAX_REQUEST_BYTES = 2 ** 20;
const MAX_NAME_LENGTH = 2048;

/** The routes whose requests hold SQL or YAML. */
const HOLDS_TEXT = /^\/api\/(sql|csv|downloads|job)/;

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

export interface AppParts {
  readonly context: ServerContext;
  readonly jobs: JobManager;
  readonly scripts: Scripts;
  readonly metrics: Metrics;
  info(): Omit<ServerInfo, 'readOnly'>;
}

export function createApp({
  tls,
  log,
  logLevel,
  maxRequestBytes = MAX_REQUEST_BYTES,
}: ServerSettings): FastifyInstance {
  return Fastify({
    ...(tls && { https: tls }),
    logger: {
      level: log ? logLevel : 'silent',
      ...(log && { stream: log }),
      base: null,
      formatters: { level: (level) => ({ level }) },
      timestamp: () => `,"time":"${new Date().toISOString()}"`,
    },
    // Fastify's own lines have the whole URL, which for a download is a credential.
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: maxRequestBytes,
    requestTimeout: REQUEST_MILLIS,
    routerOptions: { maxParamLength: MAX_NAME_LENGTH },
    frameworkErrors: (error, _, reply) => void fail(reply, { kind: 'invalid', message: error.message }),
  });
}

function fail(reply: FastifyReply, error: Failure, status = STATUS_OF[error.kind]): FastifyReply {
  if (error.kind === 'unauthorized') reply.header('www-authenticate', 'Bearer');
  return reply.code(status).send({ error } satisfies ErrorAnswer);
}

export function mount(app: FastifyInstance, settings: ServerSettings, parts: AppParts): void {
  const { context, metrics } = parts;
  const accessOf = bearerCheck(settings.tokens);
  const requireOwnSite = siteCheck(settings.host, settings.allowedHosts);
  const authenticate = ({ headers }: FastifyRequest): Access => {
    const access = accessOf(headers);
    if (access) return access;
    const problem = headers.authorization ? 'the token is wrong' : 'a token is needed';
    throw new Refusal('unauthorized', `${problem}; send the header 'Authorization: Bearer TOKEN'`);
  };

  app.addHook('onRequest', async (request, reply) => {
    reply.headers(HEADERS);
    // Unlike the hook for responses, this also tells of one that the client left.
    reply.raw.once('close', () => {
      const { method, routeOptions, ip } = request;
      const [route, millis] = [routeOptions.url ?? 'unknown', reply.elapsedTime];
      const status = reply.raw.headersSent ? reply.statusCode : STATUS_OF.cancelled;
      metrics.answered(method, route, status, millis);
      // The console and Prometheus ask all the time.
      const level = method === 'GET' && status < 400 ? 'debug' : 'info';
      request.log[level](
        { method, route, status, millis: Math.round(millis), access: accessOf(request.headers), client: ip },
        'request',
      );
    });
    requireOwnSite(request.headers);
  });

  app.setErrorHandler((error: FastifyError, request, reply) => {
    if (error.statusCode !== undefined && error.statusCode < 500)
      return fail(reply, { kind: 'invalid', message: requestProblem(error, settings) }, error.statusCode);
    const shown = context.lake.session.presentError(error);
    // A place in SQL that the server wrote itself would mean nothing to the client.
    const failure = { ...failureOf(shown), ...(!HOLDS_TEXT.test(request.url) && { position: undefined }) };
    if (failure.kind === 'internal') request.log.error({ stack: (shown as Error).stack }, failure.message);
    return fail(reply, failure);
  });

  app.setNotFoundHandler((request, reply) =>
    fail(reply, { kind: 'not-found', message: `there is no route for ${request.method} ${request.url.split('?')[0]}` }),
  );

  app.get('/health', async () => ({ status: 'ok' }));

  app.get('/metrics', async (request, reply) => {
    authenticate(request);
    return reply.type(metrics.registry.contentType).send(await metrics.registry.metrics());
  });

  app.register(async (api) => {
    // A form or a script of another site can post plain text without the browser asking first.
    api.removeAllContentTypeParsers();
    // Clients commonly declare JSON on all their requests, also on those without a body.
    const parseJson = api.getDefaultJsonParser('error', 'error');
    api.addContentTypeParser<string>('application/json', { parseAs: 'string' }, (request, body, done) =>
      body === '' ? done(null) : parseJson(request, body, done),
    );
    apiRoutes(api, new Router(api, context, authenticate), parts);
  });

  app.register(restCatalog, {
    prefix: '/v1',
    lake: context.openSession('full'),
    accessOf: ({ headers }) => accessOf(headers),
  });

  // The page holds no data, and has to load in order to ask for the token.
  const { consoleFolder: root } = settings;
  if (root !== undefined && existsSync(root))
    app.register(fastifyStatic, { root, wildcard: false, cacheControl: false });
}

function requestProblem(
  { code, message }: FastifyError,
  { maxRequestBytes = MAX_REQUEST_BYTES }: ServerSettings,
): string {
  if (code === 'FST_ERR_CTP_INVALID_MEDIA_TYPE')
    return "the body must be JSON, sent with 'Content-Type: application/json'";
  if (code !== 'FST_ERR_CTP_BODY_TOO_LARGE') return message;
  return `the request is larger than ${maxRequestBytes} bytes; send less, or start the server with --max-request-size`;
}

function apiRoutes(api: FastifyInstance, router: Router, { context, jobs, scripts, metrics, info }: AppParts): void {
  const sessions = new Sessions(context);
  metrics.gauge('http_sessions', 'Sessions that clients of the HTTP API keep.', () => sessions.count);
  metrics.gauge('http_running_queries', 'Scripts under way for the HTTP API.', () => scripts.count);

  router.on('GET /api/info', { needs: 'read-only' }, async ({ access }) => ({
    ...info(),
    readOnly: access !== 'full',
  }));
  router.on('GET /api/vocabulary', { needs: 'read-only' }, async () => ({
    functions: FUNCTION_NAMES,
    procedures: PROCEDURES.map(({ name }) => name),
  }));
  catalogRoutes(router);
  tableRoutes(router, context, scripts);
  sqlRoutes(router, context, sessions, scripts);
  downloadRoutes(api, router, context, sessions, scripts);
  jobRoutes(router, jobs);
}
