import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { unreadable } from '../connectors/filesystem/folder.ts';
import type { Lake } from '../index.ts';
import { type Server, startServer } from '../server/server.ts';
import type { ServerOptions } from '../server/settings.ts';
import { invalid, messageOf } from '../types/errors.ts';
import { optionTypes } from '../types/options.ts';
import { favourMainThread } from './favour-main-thread.ts';
import { write } from './output.ts';
import type { LakeFlags } from './program.ts';
import { harmless, styled } from './terminal-text.ts';
import { interruption, withLake } from './with-lake.ts';

/** Container runtimes kill after 30 seconds. A job that is cut off sooner still resumes from its checkpoint. */
const STOP_MILLIS = 20_000;
/** From the bundle's chunks, and from the source. */
const CONSOLE_FOLDERS = ['../console/', '../../dist/console/'];

export interface ServeFlags
  extends LakeFlags,
    Pick<ServerOptions, 'port' | 'host' | 'mysqlPort' | 'logLevel' | 'publicUrl'> {
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly allowHost?: readonly string[];
  readonly allowPath?: readonly string[];
  readonly allowCluster?: readonly string[];
  readonly allowModules?: readonly string[];
  readonly maxRequestSize?: string;
  readonly var?: ServerOptions['variables'];
}

const newToken = (): string => randomBytes(24).toString('base64url');

async function tlsOf({ tlsCert, tlsKey }: ServeFlags): Promise<ServerOptions['tls']> {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined) throw invalid('TLS needs both --tls-cert and --tls-key');
  const read = (path: string): Promise<Buffer> =>
    readFile(path).catch((error) => Promise.reject(unreadable(path, error)));
  return { cert: await read(tlsCert), key: await read(tlsKey) };
}

async function optionsOf(flags: ServeFlags): Promise<ServerOptions> {
  const { port, host, mysqlPort, logLevel, maxRequestSize } = flags;
  const { LOCHAN_TOKEN, LOCHAN_READ_ONLY_TOKEN } = process.env;
  const maxRequestBytes = maxRequestSize === undefined ? undefined : optionTypes.size.parse(maxRequestSize);
  if (maxRequestSize !== undefined && !maxRequestBytes)
    throw invalid(`--max-request-size must be a size such as 4MB, not '${maxRequestSize}'`);
  return {
    port,
    host,
    mysqlPort,
    token: LOCHAN_TOKEN || newToken(),
    readOnlyToken: LOCHAN_READ_ONLY_TOKEN || (LOCHAN_TOKEN ? undefined : newToken()),
    tls: await tlsOf(flags),
    allowedHosts: flags.allowHost,
    publicUrl: flags.publicUrl,
    allowedPaths: flags.allowPath,
    allowedClusters: flags.allowCluster,
    allowedModules: flags.allowModules,
    maxRequestBytes,
    variables: flags.var,
    consoleFolder: CONSOLE_FOLDERS.map((folder) => fileURLToPath(new URL(folder, import.meta.url))).find(existsSync),
    log: process.stderr,
    logLevel,
  };
}

/** It shows only the tokens that the server has made up, as the output may well be kept. */
function greeting({ url, mysqlPort }: Server, { token, readOnlyToken }: ServerOptions, warehouse: string): string {
  const { LOCHAN_TOKEN, LOCHAN_READ_ONLY_TOKEN } = process.env;
  const lines = {
    Console: LOCHAN_TOKEN ? `${url}/` : `${url}/#token=${token}`,
    'REST catalog': `${url}, warehouse lake`,
    MySQL: mysqlPort && `port ${mysqlPort}, with a token as the password`,
    'Read-only token': !LOCHAN_READ_ONLY_TOKEN && readOnlyToken,
  };
  const listed = Object.entries(lines).flatMap(([what, where]) => (where ? `  ${what.padEnd(17)}${where}\n` : []));
  return `${styled(`Lochan is serving ${harmless(warehouse)}`, 'bold')}\n${listed.join('')}`;
}

/** Serves until the process is interrupted. `prepare` runs before the addresses are printed. */
export async function serveCommand(
  flags: ServeFlags,
  prepare?: (lake: Lake, server: Server) => Promise<void>,
): Promise<void> {
  const signal = interruption();
  const options = await optionsOf(flags);
  // A sandbox may have no /proc, or may forbid this. The server is then only slower to answer under load.
  await favourMainThread().catch(() => undefined);
  await withLake(flags, async (lake) => {
    const server = await startServer(lake, options);
    const { log } = server;
    // One job's stray failure must not end the others.
    process.on('unhandledRejection', (error) => log.error(messageOf(lake.session.presentError(error))));
    try {
      await prepare?.(lake, server);
      await write(greeting(server, options, lake.session.warehouse));
      if (!signal.aborted) await once(signal, 'abort');
    } finally {
      log.info('stopping');
      setTimeout(() => {
        log.error(`not stopped after ${STOP_MILLIS / 1000} s; jobs will resume from their last checkpoints`);
        process.exit(1);
      }, STOP_MILLIS).unref();
      await server.close();
      log.info('stopped');
    }
  });
}
