import { type Asked, REFRESH, useApi, useApis } from '../api/queries.ts';

/** One line of the explorer. Its path is a catalog, database, table and column, as far as it goes. */
export interface TreeLine {
  readonly kind: 'catalog' | 'database' | 'table' | 'view' | 'column' | 'key' | 'note' | 'failure';
  readonly path: readonly string[];
  readonly detail?: string;
}

export const keyOf = (path: readonly string[]): string => JSON.stringify(path);

/** The lines that are in sight. Only what is open is asked for; a search opens the databases of open catalogs. */
export function useTree(open: ReadonlySet<string>, search: string): TreeLine[] {
  const wanted = search.toLowerCase();
  const matches = ({ path }: TreeLine): boolean => path.slice(1).join('.').toLowerCase().includes(wanted);
  const isOpen = ({ kind, path }: TreeLine): boolean => open.has(keyOf(path)) || (wanted !== '' && kind === 'database');
  const children = new Map<string, readonly TreeLine[]>();
  /** Notes the lines under each parent, and gives those that are open. */
  const adopt = <T>(
    parents: readonly (readonly string[])[],
    answers: readonly Asked<T>[],
    linesOf: (answer: T, parent: readonly string[]) => TreeLine[],
  ): (readonly string[])[] =>
    parents.flatMap((parent, i) => {
      const { data, error } = answers[i]!;
      const lines = data === undefined ? [] : linesOf(data, parent);
      const note: TreeLine = {
        kind: error ? 'failure' : 'note',
        path: [...parent, error?.message ?? (data ? 'Empty' : 'Loading…')],
      };
      children.set(keyOf(parent), lines.length > 0 ? lines : [note]);
      return lines.filter(isOpen).map(({ path }) => path);
    });

  // What a catalog in memory holds belongs to one session.
  const catalogs = adopt([[]], [useApi('GET /api/catalogs', {})], (all) =>
    all.flatMap(({ name, type }) =>
      type === 'generic_in_memory' ? [] : { kind: 'catalog', path: [name], detail: type },
    ),
  );
  const databases = adopt(
    catalogs,
    useApis(
      'GET /api/catalogs/:catalog/databases',
      catalogs.map(([catalog = '']) => [{ path: { catalog } }]),
    ),
    (names, parent) => names.map((name) => ({ kind: 'database', path: [...parent, name] })),
  );
  const tables = adopt(
    databases,
    useApis(
      'GET /api/catalogs/:catalog/databases/:database/tables',
      databases.map(([catalog = '', database = '']) => [
        { path: { catalog, database } },
        open.has(keyOf([catalog, database])) ? REFRESH.regularly : REFRESH.never,
      ]),
    ),
    (all, parent) => all.map(({ name, kind }) => ({ kind, path: [...parent, name] })),
  );
  adopt(
    tables,
    useApis(
      'GET /api/catalogs/:catalog/databases/:database/tables/:table',
      tables.map(([catalog = '', database = '', table = '']) => [{ path: { catalog, database, table } }]),
    ),
    ({ columns, primaryKey }, parent) =>
      columns.map(({ name, type }) => ({
        kind: primaryKey.includes(name) ? 'key' : 'column',
        path: [...parent, name],
        detail: type,
      })),
  );

  const under = (parent: readonly string[]): TreeLine[] =>
    (children.get(keyOf(parent)) ?? []).flatMap((line) => {
      const below = under(line.path);
      const kept = !wanted || line.kind === 'catalog' || line.kind === 'failure' || matches(line) || below.length > 0;
      return kept ? [line, ...below] : [];
    });
  return under([]);
}
