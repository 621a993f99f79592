import { createSecureContext } from 'node:tls';
import { invalid, messageOf } from '../types/errors.ts';
import { checkTokens, type Tokens } from './access.ts';

export interface ServerOptions {
  /** 0 takes a free one, as for `mysqlPort`. */
  readonly port: number;
  /** The address to listen on; by default loopback. */
  readonly host?: string | undefined;
  /** Without it, the MySQL protocol is not served. */
  readonly mysqlPort?: number | undefined;
  readonly token: string;
  readonly readOnlyToken?: string | undefined;
  /** PEM, for both ports. */
  readonly tls?: { readonly cert: Buffer; readonly key: Buffer } | undefined;
  /** The names under which clients reach the server, besides its addresses and the machine's own name. */
  readonly allowedHosts?: readonly string[] | undefined;
  /** How the presigned URLs of blobs start, if not with the address that the server listens on. */
  readonly publicUrl?: string | undefined;
  /** The folders outside the warehouse that clients may name. */
  readonly allowedPaths?: readonly string[] | undefined;
  /** The folders from which clients may create functions. */
  readonly allowedModules?: readonly string[] | undefined;
  /** The URLs of the SQL Gateways on which clients may run jobs. */
  readonly allowedClusters?: readonly string[] | undefined;
  /** By default 1 MB for the HTTP API, and 16 MB for the MySQL port. */
  readonly maxRequestBytes?: number | undefined;
  /** The values of `${name}` in clients' SQL and in jobs. */
  readonly variables?: Readonly<Record<string, string>> | undefined;
  /** The console's bundle. */
  readonly consoleFolder?: string | undefined;
  /** Takes the log, a line of JSON at a time. */
  readonly log?: { write(line: string): void } | undefined;
  readonly logLevel?: 'debug' | 'info' | 'warn' | 'error' | undefined;
}

type Defaulted = 'host' | 'allowedHosts' | 'allowedPaths' | 'allowedModules' | 'variables' | 'logLevel';

export type ServerSettings = ServerOptions & { readonly [Key in Defaulted]: NonNullable<ServerOptions[Key]> } & {
  readonly tokens: Tokens;
};

function checkTls(tls: NonNullable<ServerOptions['tls']>): void {
  try {
    createSecureContext(tls);
  } catch (cause) {
    throw invalid(
      `TLS needs a certificate and key in PEM that belong together, the key without a passphrase: ${messageOf(cause)}`,
      { cause },
    );
  }
}

function publicUrlOf(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname) return url;
  throw invalid('the public URL must be like https://lake.example.com, without a user or a query');
}

export function settingsOf(options: ServerOptions): ServerSettings {
  const { host = '127.0.0.1', logLevel = 'info', variables = {} } = options;
  const { allowedHosts = [], allowedPaths = [], allowedModules = [] } = options;
  const tokens = { full: options.token, readOnly: options.readOnlyToken };
  checkTokens(tokens);
  if (options.tls) checkTls(options.tls);
  const url = options.publicUrl === undefined ? undefined : publicUrlOf(options.publicUrl);
  const reached = {
    publicUrl: url?.href.replace(/\/$/, ''),
    allowedHosts: url ? [...allowedHosts, url.hostname] : allowedHosts,
  };
  return { ...options, ...reached, host, logLevel, variables, allowedPaths, allowedModules, tokens };
}
