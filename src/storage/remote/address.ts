import { invalid, invariant } from '../../types/errors.ts';

/** A location taken apart. Like Java's `Path`, and unlike a URL, it has no escapes, query or fragment. */
export interface Address {
  readonly scheme: string;
  /** A bucket, or a host and port. */
  readonly authority: string;
  /** Without a slash at either end. */
  readonly key: string;
}

export function addressOf(location: string): Address {
  const [, scheme, authority, path = ''] = /^([a-z][a-z\d+.-]*):\/\/([^/]*)(.*)$/is.exec(location) ?? [];
  if (scheme === undefined || authority === undefined) {
    throw invalid(`a remote location looks like s3://bucket/folder, and '${location}' does not`);
  }
  // A secret key may hold slashes, so the `@` may lie beyond the authority.
  if (/^[^/]*@|^[^/]*:(?!\d+(\/|$)).*@/s.test(authority + path)) {
    throw invalid(`a location at ${scheme}:// cannot hold credentials: give them as options of the catalog`);
  }
  const steps = path.split('/').filter((step) => step !== '');
  if (steps.some((step) => step === '.' || step === '..') || /\p{Cs}/u.test(path)) {
    throw invalid(`a remote location cannot hold '.', '..' or broken Unicode: ${location}`);
  }
  return { scheme: scheme.toLowerCase(), authority, key: steps.join('/') };
}

/** The key of a location that a client of `authority` was given. */
export function keyWithin(authority: string, location: string): string {
  const address = addressOf(location);
  invariant(address.authority === authority, `${location} lies in ${authority}`);
  return address.key;
}

/** RFC 3986, as signatures need it. */
export function percentEncode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function encodeKey(key: string): string {
  return percentEncode(key).replaceAll('%2F', '/');
}

export type Query = Readonly<Record<string, string>>;

/** Sorted by name, as signatures need it. */
export function encodeQuery(query: Query): string {
  return Object.keys(query)
    .sort()
    .map((name) => `${percentEncode(name)}=${percentEncode(query[name]!)}`)
    .join('&');
}

/** A host, or a URL without a path. The text stays out of the error, as it may hold a password. */
export function originOf(endpoint: string, optionKey: string, secure: boolean): URL {
  const text = endpoint.trim();
  const url = URL.parse(text.includes('://') ? text : `${secure ? 'https' : 'http'}://${text}`);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url;
  throw invalid(`option '${optionKey}' must be a host, or an http(s) URL without a user, path or query`);
}

/** As Java's `URLDecoder`, for which a plus sign is a space. */
export function formDecode(text = ''): string {
  return new URLSearchParams(`=${text.replaceAll('&', '%26')}`).get('')!;
}
