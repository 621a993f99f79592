// Starts and stops the whole server.

import { type AddressInfo, isIPv6 } from 'node:net';
import manifest from '../../package.json' with { type: 'json' };
import { Lake } from '../library/lake.ts';
import { overriding } from '../session/access/overriding.ts';
import { LochanError, messageOf } from '../types/errors.ts';
import { Admission } from './admission.ts';
import { Scripts } from './api/scripts.ts';
import { type AppParts, createApp, mount } from './app.ts';
import { BlobLinks } from './blob-links.ts';
import type { ServerContext } from './context.ts';
import { JobManager } from './jobs/job-manager.ts';
import { Metrics } from './metrics.ts';
import type { MysqlPort } from './mysql/port.ts';
import { type ServerOptions, type ServerSettings, settingsOf } from './settings.ts';

/** How long a stopping server lets the requests under way go on. */
const GRACE_MILLIS = 3000;
/** How long those that it has then cancelled have to tell their clients. */
const FAREWELL_MILLIS = 1000;

export interface Server {
  /** Such as `http://127.0.0.1:8181`. */
  readonly url: string;
  readonly mysqlPort: number | undefined;
  readonly log: ServerContext['log'];
  readonly jobs: Pick<JobManager, 'deploy'>;
  /** Stops the jobs at their next checkpoint, and ends the requests. The lake stays open. */
  close(): Promise<void>;
}

export async function startServer(lake: Lake, options: ServerOptions): Promise<Server> {
  const settings = settingsOf(options);
  const { host, port, tls, variables, allowedPaths, allowedModules, allowedClusters = [] } = settings;
  const { session } = lake;
  const { environment } = session.tableContext;
  const app = createApp(settings);
  const { log } = app;
  const ownUrl = (): string => {
    const name = ['0.0.0.0', '::'].includes(host) ? 'localhost' : isIPv6(host) ? `[${host}]` : host;
    return `${tls ? 'https' : 'http'}://${name}:${(app.server.address() as AddressInfo).port}`;
  };
  const links = new BlobLinks(environment, () => settings.publicUrl ?? ownUrl());
  const confined = session.fork(
    { allowedPaths, allowedModules, allowedClusters },
    {
      jobs: overriding(session.jobs, { start: (definition, given) => jobs.adopt(definition, given) }),
      blobLinks: links.urlOf,
      print: async (text) => log.info({ connector: 'print' }, text.trimEnd()),
    },
  );
  const clients = new Lake(confined, lake.home, variables, false);
  const context: ServerContext = {
    lake,
    environment,
    log,
    variables,
    admission: new Admission(session.engine.threads),
    openSession: (access) => clients.openSession({ readOnly: access !== 'full' }),
  };
  const jobs = new JobManager(context);
  const metrics = new Metrics(jobs);
  const scripts = new Scripts(context, metrics);
  const startedAt = environment.now();
  let mysql: MysqlPort | undefined;
  const info: AppParts['info'] = () => ({
    version: manifest.version,
    warehouse: session.warehouse,
    startedAt,
    clusters: allowedClusters,
    mysqlPort: mysql?.port,
  });
  mount(app, settings, { context, jobs, scripts, metrics, info });
  links.mount(app);

  const close = async (): Promise<void> => {
    const timers = [
      setTimeout(() => scripts.cancelAll(), GRACE_MILLIS),
      setTimeout(() => app.server.closeAllConnections(), GRACE_MILLIS + FAREWELL_MILLIS),
    ];
    await Promise.all([app.close(), mysql?.close(), jobs.close()]);
    for (const timer of timers) clearTimeout(timer);
  };

  try {
    await app.listen({ host, port, listenTextResolver: (address) => `listening on ${address}` }).catch((cause) => {
      throw new LochanError(
        'unavailable',
        `cannot listen on ${host}:${port}: ${messageOf(cause)}; choose another --port or --host`,
        { cause },
      );
    });
    mysql = await openMysqlPort(settings, context, metrics);
    // Only now, so that a second server that finds its port taken has touched no job.
    await jobs.open();
  } catch (error) {
    await close();
    throw error;
  }
  const bound = app.server.address() as AddressInfo;
  if (!tls && !/^(127\.|::1$)/.test(bound.address))
    log.warn(
      'other machines can reach the server without TLS, so tokens travel in the clear; pass --tls-cert and --tls-key',
    );
  return { url: ownUrl(), mysqlPort: mysql?.port, log, jobs, close };
}

async function openMysqlPort(
  { host, mysqlPort: port, tls, tokens, maxRequestBytes }: ServerSettings,
  { openSession, log, admission }: ServerContext,
  metrics: Metrics,
): Promise<MysqlPort | undefined> {
  if (port === undefined) return undefined;
  const { startMysqlPort } = await import('./mysql/port.ts');
  const opened = await startMysqlPort({
    ...{ host, port, tls, tokens, maxRequestBytes, openSession, log, admission },
    onQuery: (outcome, millis) => metrics.queried('mysql', outcome, millis),
  });
  metrics.gauge('mysql_connections', 'Clients of the MySQL port.', () => opened.connections);
  log.info(`listening for MySQL clients on port ${opened.port}`);
  return opened;
}
