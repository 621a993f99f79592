// Listings come in pages. A page's token is its last key, so entries that come or go meanwhile shift nothing.
import type { ObjectId } from '../../catalog/catalog.ts';
import { identifierOf } from '../../catalog/rest/protocol/names.ts';
import { invalid } from '../../types/errors.ts';
import { optionTypes } from '../../types/options.ts';
import type { Call } from './call.ts';

const LARGEST_PAGE = 1000;
/** How many entries are read from storage at once. */
const BATCH = 32;

/** Answers with the page under `member`. An entry for which `load` gives nothing is left out. */
export async function page(
  { query: { maxResults = '0', pageToken } }: Call,
  member: string,
  keys: readonly string[],
  load: (key: string) => unknown = (key) => key,
): Promise<object> {
  const asked = optionTypes.integer(0).parse(maxResults);
  if (asked === undefined) throw invalid(`'maxResults' must be a whole number, not '${maxResults}'`);
  const size = Math.min(asked || LARGEST_PAGE, LARGEST_PAGE);
  const last = Buffer.from(pageToken ?? '', 'base64url').toString();
  const rest = keys.filter((key) => key > last).sort();
  const entries: unknown[] = [];
  let next = 0;
  // Java takes an empty page for the last, so a page is filled however many entries are left out.
  while (next < rest.length && entries.length < size) {
    const batch = rest.slice(next, next + Math.min(BATCH, size - entries.length));
    entries.push(...(await Promise.all(batch.map(load))).filter((entry) => entry !== undefined));
    next += batch.length;
  }
  // PyPaimon needs the member even on the last page.
  const nextPageToken = next < rest.length ? Buffer.from(rest[next - 1]!).toString('base64url') : null;
  return { [member]: entries, nextPageToken };
}

/** By the query's pattern, which may end in `%`. A backslash makes the next character plain. */
export function nameTest({ query }: Call, parameter: string): (name: string) => boolean {
  const pattern = query[parameter];
  if (!pattern) return () => true;
  const [, escaped, wildcard] = /^((?:[^\\%]|\\.)*)(%*)$/s.exec(pattern) ?? [];
  if (escaped === undefined) throw invalid(`'${parameter}' can have a % only at its end, unlike '${pattern}'`);
  const start = escaped.replace(/\\(.)/gs, '$1');
  return (name) => (wildcard ? name.startsWith(start) : name === start);
}

/** Tables or views of all databases. */
export async function pageAcrossDatabases(
  call: Call,
  kind: 'table' | 'view',
  namesIn: (database: string) => Promise<string[]>,
): Promise<object> {
  const ids = new Map<string, ObjectId>();
  for (const database of (await call.catalog.databases()).filter(nameTest(call, 'databaseNamePattern'))) {
    for (const name of (await namesIn(database)).filter(nameTest(call, `${kind}NamePattern`))) {
      ids.set(`${database}\0${name}`, { database, name });
    }
  }
  return page(call, `${kind}s`, [...ids.keys()], (key) => identifierOf(ids.get(key)!));
}
