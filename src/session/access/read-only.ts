// What a read-only session may run, and the views of stores and catalogs through which it cannot write.
import type { Catalog } from '../../catalog/catalog.ts';
import type { Documents } from '../../catalog/documents.ts';
import type { Statement } from '../../sql/parse/ast.ts';
import type { FileStore } from '../../storage/file-store.ts';
import { forbidden, type LochanError } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { overriding } from './overriding.ts';

/** `action` completes "it cannot …". */
export const notWhenReadOnly = (action: string): LochanError =>
  forbidden(`this session is read-only, so it cannot ${action}`);

const refusing = (action: string) => (): Promise<never> => Promise.reject(notWhenReadOnly(action));

/** True if it changes nothing but the session itself. A new kind of statement is refused until it is listed here. */
export function onlyReads(statement: Statement): boolean {
  switch (statement.kind) {
    case 'query':
    case 'explain':
    case 'useCatalog':
    case 'useDatabase':
    case 'set':
    case 'reset':
    case 'show':
    case 'showCurrent':
    case 'showCreate':
    case 'showPartitions':
    case 'describe':
      return true;
    case 'createTable':
      return statement.temporary && !statement.query;
    case 'createView':
    case 'dropTable':
    case 'dropView':
      return statement.temporary;
    default:
      return false;
  }
}

/** Where to start and stop reading. Any other option might send the catalog's password to another host. */
const HARMLESS_HINT = /^scan\.(startup|bounded)\./;

/** For a connector's table that the session has declared. Only `datagen` reaches nothing. */
export function requireOwnReadable(options: Options): void {
  if ((options.connector ?? 'datagen') !== 'datagen')
    throw notWhenReadOnly(`declare a '${options.connector}' table; read it through a catalog`);
  requireNoSecrets(options);
}

/** For the hint on a connector's table that a catalog describes. */
export function requireHarmlessHint(hint: Options): void {
  const key = Object.keys(hint).find((given) => !HARMLESS_HINT.test(given));
  if (key !== undefined) throw notWhenReadOnly(`change the option '${key}' of a catalog's table`);
  requireNoSecrets(hint);
}

function requireNoSecrets(options: Options): void {
  const key = Object.keys(options).find((given) => options[given]!.includes('${'));
  if (key !== undefined) throw notWhenReadOnly(`use a secret, as in the option '${key}'`);
}

/** One for each store, since tables that share a store share their caches. */
const readOnlyStores = new WeakMap<FileStore, FileStore>();

export function readOnlyStore(store: FileStore): FileStore {
  const refuse = refusing("change a table's files, as a write or a 'consumer-id' does");
  if (!readOnlyStores.has(store)) {
    const view = overriding(store, {
      createIfAbsent: refuse,
      replace: refuse,
      write: refuse,
      makeFolder: refuse,
      move: refuse,
      delete: refuse,
      deleteTree: refuse,
      stagingFolder: refuse,
      adopt: refuse,
    });
    readOnlyStores.set(store, view).set(view, view);
  }
  return readOnlyStores.get(store)!;
}

export function readOnlyCatalog(catalog: Catalog): Catalog {
  const refuse = refusing('change a catalog');
  const closed = <T>(documents: Documents<T>): Documents<T> =>
    overriding(documents, { create: refuse, replace: refuse, delete: refuse });
  return overriding(catalog, {
    createDatabase: refuse,
    alterDatabase: refuse,
    ...(catalog.alterDatabase && { alterDatabase: refuse }),
    dropDatabase: refuse,
    createTable: refuse,
    dropTable: refuse,
    renameTable: refuse,
    views: (database) => closed(catalog.views(database)),
    functions: (database) => closed(catalog.functions(database)),
  });
}
