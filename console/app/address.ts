import { token } from '../api/client.ts';
import { useWatched, Watched } from '../ui/stored.ts';

/** A page's place, which is the URL's fragment: `#/catalogs/lake/shop/orders/data?snapshot=3`. */
export interface Address {
  readonly path: readonly string[];
  readonly query: URLSearchParams;
}

export function href(path: readonly string[], query: Record<string, string | number | undefined> = {}): string {
  const search = new URLSearchParams(
    Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]])),
  );
  return `#/${path.map(encodeURIComponent).join('/')}${search.size > 0 ? `?${search}` : ''}`;
}

export function go(target: string): void {
  location.hash = target;
}

function current(): Address {
  // The link that the server prints holds the token, which must not stay in the address bar or in bookmarks.
  const offered = /^#token=(.*)/.exec(location.hash)?.[1];
  if (offered !== undefined) {
    if (decoded(offered) !== token.get()) token.set(decoded(offered));
    history.replaceState(null, '', '#/');
  }
  const [path = '', query] = location.hash.slice(2).split('?');
  return { path: path.split('/').filter(Boolean).map(decoded), query: new URLSearchParams(query) };
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

const address = new Watched(current());
addEventListener('hashchange', () => address.set(current()));

export const useAddress = (): Address => useWatched(address);
