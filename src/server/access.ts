// Who may use the server: the tokens, and the names under which a browser may reach it.
import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { forbidden, invalid } from '../types/errors.ts';

export type Access = 'full' | 'read-only';

export interface Tokens {
  readonly full: string;
  readonly readOnly?: string | undefined;
}

export function checkTokens({ full, readOnly }: Tokens): void {
  if ([full, readOnly ?? full].some((token) => !/^[!-~]+$/.test(token)))
    throw invalid('a token must be printable ASCII without spaces, since it travels in a header');
  if (full === readOnly) throw invalid('the read-only token must differ from the full one');
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Gives a function that tells what a request's bearer token allows, in a time that does not depend on the token. */
export function bearerCheck({ full, readOnly }: Tokens): (headers: IncomingHttpHeaders) => Access | undefined {
  const [ofFull, ofReadOnly] = [digest(full), readOnly === undefined ? undefined : digest(readOnly)];
  return ({ authorization = '' }) => {
    const given = digest(/^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '');
    if (timingSafeEqual(given, ofFull)) return 'full';
    return ofReadOnly && timingSafeEqual(given, ofReadOnly) ? 'read-only' : undefined;
  };
}

const urlOf = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);

/**
 * Gives a function that refuses what another site's page could make a browser send: a request under a name that the
 * site has pointed at this server, or one from the site's own origin. An address cannot be pointed elsewhere.
 */
export function siteCheck(boundHost: string, allowedHosts: readonly string[]): (headers: IncomingHttpHeaders) => void {
  const allowed = allowedHosts.map((name) => {
    const url = urlOf(`http://${name}`);
    if (url?.hostname !== name.toLowerCase())
      throw invalid(`'${name}' is not a host's name; give it without a scheme or port`);
    return url.hostname;
  });
  const own = new Set(['localhost', hostname().toLowerCase(), boundHost.toLowerCase(), ...allowed]);
  return ({ host = '', origin }) => {
    const name = urlOf(`http://${host}`)?.hostname ?? '';
    if (!own.has(name) && !isIP(name.replace(/^\[(.*)\]$/, '$1')))
      throw forbidden(`this server does not answer to the name '${name}'; start it with --allow-host ${name}`);
    if (origin === undefined) return;
    // Behind a proxy, the page's origin may be another than the Host that reaches the server.
    const from = urlOf(origin);
    if (from && (from.host === host.toLowerCase() || allowed.includes(from.hostname))) return;
    throw forbidden(`a page from ${origin} may not use this server; if it is its own, name it with --allow-host`);
  };
}
