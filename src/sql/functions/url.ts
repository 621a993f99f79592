import { trimControls } from '../../expr/read-text.ts';

// Java's URL keeps each part as it is written, where the WHATWG parser would normalise and escape it.
const URL_SHAPE = /^(?:url:)?(https?|ftp|file|mailto|jrt):(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;
const AUTHORITY = /^(?:([^@]*)@)?(\[[^\]]*\]|[^:]*)(?::\d*)?$/s;

export function urlPart(url: string, part: string, key?: string): string | null {
  const [, protocol, authority, path = '', query, ref] = URL_SHAPE.exec(trimControls(url)) ?? [];
  const [, user, host] = AUTHORITY.exec(authority ?? '') ?? [];
  if (protocol === undefined || host === undefined) return null;
  if (key !== undefined) {
    const pair = part === 'QUERY' ? query?.split('&').find((candidate) => candidate.startsWith(`${key}=`)) : undefined;
    return pair?.slice(key.length + 1) ?? null;
  }
  const parts = new Map([
    ['PROTOCOL', protocol.toLowerCase()],
    ['AUTHORITY', authority],
    ['USERINFO', user],
    ['HOST', host],
    ['PATH', path],
    ['QUERY', query],
    ['FILE', query === undefined ? path : `${path}?${query}`],
    ['REF', ref],
  ]);
  return parts.get(part) ?? null;
}
