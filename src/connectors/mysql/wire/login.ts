// mysql2 logs in, and then hands over its socket.
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { connect, type Socket } from 'node:net';
import { fileURLToPath } from 'node:url';
import type * as Mysql from 'mysql2';
import { invalid, LochanError, messageOf } from '../../../types/errors.ts';
import { closedByCaller, serverError } from './errors.ts';
import { type ConnectionSettings, connectionOptions, serverName } from './settings.ts';

export interface Login {
  readonly socket: Socket;
  readonly id: number;
  readonly serverVersion: string;
}

/** Each would change the packets that follow the login, or let the server ask for local files. */
const FLAGS = ['-LOCAL_FILES', '-SESSION_TRACK', '-CLIENT_QUERY_ATTRIBUTES', '-MULTI_RESULTS', '-IGNORE_SPACE'];
const KEEP_ALIVE_MILLIS = 30_000;
const NETWORK_FAILURE = /^(E[A-Z_]+|PROTOCOL_CONNECTION_LOST)$/;
const PLUGIN_NOT_LOADED = 1524;
const PEM_START = '-----BEGIN';

type Failure = Error & { code?: string; errno?: number; sqlMessage?: string };

export async function logIn(settings: ConnectionSettings, signal: AbortSignal | undefined): Promise<Login> {
  const ssl = settings.tlsMode === 'DISABLED' ? undefined : await tlsOptions(settings);
  const serverPublicKey = await fileOf(settings, 'serverKey');
  const attempt = (security: Mysql.SslOptions | undefined): Promise<Login> =>
    handshake(settings, { ssl: security, serverPublicKey }, signal);
  try {
    return await attempt(ssl).catch((error: Failure) => {
      if (settings.tlsMode === 'PREFERRED' && error.code === 'HANDSHAKE_NO_SSL_SUPPORT') return attempt(undefined);
      throw error;
    });
  } catch (error) {
    throw explain(settings, error as Failure);
  }
}

async function handshake(
  settings: ConnectionSettings,
  security: Mysql.ConnectionOptions,
  signal: AbortSignal | undefined,
): Promise<Login> {
  if (signal?.aborted) throw closedByCaller();
  const mysql: typeof Mysql = createRequire(import.meta.url)('mysql2');
  const { host, port, user, password, connectTimeout } = settings;
  const plain = connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MILLIS });
  // Node checks the certificate against this name, which for an address it would otherwise take to be localhost.
  Object.assign(plain, { _host: host });
  const abort = (): void => void plain.destroy(closedByCaller());
  signal?.addEventListener('abort', abort);
  try {
    return await new Promise<Login>((resolve, reject) => {
      const client = mysql.createConnection({
        ...security,
        stream: plain,
        host,
        port,
        user,
        password,
        connectTimeout,
        allowPublicKeyRetrieval: settings.askForServerKey,
        flags: FLAGS,
      });
      client.on('error', reject);
      client.once('connect', ({ serverVersion }: { serverVersion: string }) => {
        const socket = (client as unknown as { stream: Socket }).stream;
        resolve({ socket: socket.removeAllListeners('data'), id: client.threadId, serverVersion });
      });
    });
  } catch (error) {
    plain.destroy();
    throw signal?.aborted ? closedByCaller() : error;
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}

async function tlsOptions(settings: ConnectionSettings): Promise<Mysql.SslOptions> {
  const ca = await fileOf(settings, 'authorities');
  if (ca && !ca.includes(PEM_START)) {
    throw invalid(
      `option '${connectionOptions.authorities.key}' must name a PEM file; keytool -list -rfc prints a Java key store as one`,
    );
  }
  const store = await fileOf(settings, 'clientStore');
  return {
    ca,
    ...(store?.includes(PEM_START) ? { cert: store, key: store } : { pfx: store }),
    passphrase: settings.clientStorePassword,
    rejectUnauthorized: settings.tlsMode.startsWith('VERIFY'),
    verifyIdentity: settings.tlsMode === 'VERIFY_IDENTITY',
  };
}

async function fileOf(
  settings: ConnectionSettings,
  name: 'authorities' | 'clientStore' | 'serverKey',
): Promise<Buffer | undefined> {
  const place = settings[name];
  if (place === undefined) return undefined;
  try {
    return await readFile(place.startsWith('file:/') ? fileURLToPath(place) : place.replace(/^file:/, ''));
  } catch (cause) {
    throw invalid(`cannot read the file of option '${connectionOptions[name].key}': ${messageOf(cause)}`);
  }
}

/** The client's error is not kept as a cause, so that nothing of its settings can reach a log. */
function explain(settings: ConnectionSettings, error: Failure): LochanError {
  if (error instanceof LochanError) return error;
  const server = serverName(settings);
  const { tlsMode, authorities, serverKey, askForServerKey } = connectionOptions;
  if (error.sqlMessage !== undefined && error.errno) {
    const hint = error.errno === PLUGIN_NOT_LOADED ? "; check 'username', as unknown accounts get this answer too" : '';
    return serverError(server, error.errno, error.sqlMessage + hint);
  }
  if (error.code === 'HANDSHAKE_NO_SSL_SUPPORT') {
    return invalid(
      `${server} does not offer TLS, but '${tlsMode.key}' is ${settings.tlsMode}; turn TLS on in the server, or relax that option`,
    );
  }
  if (error.code === 'PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED') {
    return invalid(
      `${server} needs TLS or its public key to check the password: set '${tlsMode.key}' to REQUIRED, or set ` +
        `'${serverKey.key}', or on a network that you trust set '${askForServerKey.key}' to true`,
    );
  }
  if (error.code === 'HANDSHAKE_SSL_ERROR' && /certificate/i.test(error.message)) {
    return invalid(`TLS with ${server} failed: ${error.message}; check '${authorities.key}' and '${tlsMode.key}'`);
  }
  const code = error.code ?? '';
  const passing = code === 'HANDSHAKE_SSL_ERROR' || (NETWORK_FAILURE.test(code) && !code.startsWith('ERR_'));
  return new LochanError(passing ? 'unavailable' : 'invalid', `cannot connect to ${server}: ${error.message || code}`);
}
