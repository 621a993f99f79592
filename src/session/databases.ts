// The statements about catalogs and databases.
import type { Name, StatementOf } from '../sql/parse/ast.ts';
import { invalid, unsupported } from '../types/errors.ts';
import { applyOptionChange } from './alter-table.ts';
import { SYSTEM_DATABASE } from './resolve.ts';
import type { Scope, Session } from './session.ts';

export function catalogName({ parts, at }: Name): string {
  if (parts.length > 1) throw invalid("a catalog's name has one part; put it in backquotes", { position: at });
  return parts[0]!;
}

export async function createCatalog(session: Session, statement: StatementOf<'createCatalog'>): Promise<void> {
  const name = catalogName(statement.name);
  if ((await session.catalogs.create(name, statement)) || statement.ifNotExists) return;
  throw invalid(`catalog '${name}' already exists, since catalogs are saved; use IF NOT EXISTS, or DROP CATALOG first`);
}

export function alterCatalog(
  session: Session,
  { name, change }: StatementOf<'alterCatalog' | 'alterDatabase'>,
): Promise<void> {
  return session.catalogs.alter(catalogName(name), (definition) =>
    change.kind === 'comment'
      ? { ...definition, comment: change.comment }
      : { ...definition, options: applyOptionChange(definition.options, change) },
  );
}

export async function dropCatalog(session: Session, statement: StatementOf<'dropCatalog'>): Promise<void> {
  const name = catalogName(statement.name);
  if (name === session.current.catalog) throw invalid(`catalog '${name}' is in use; USE CATALOG another first`);
  if (!(await session.catalogs.drop(name)) && !statement.ifExists)
    throw invalid(`catalog '${name}' does not exist; see SHOW CATALOGS`);
}

export async function useCatalog(session: Session, name: Name): Promise<void> {
  const catalog = catalogName(name);
  session.current = { catalog, database: (await session.catalogs.get(catalog)).defaultDatabase };
}

export async function useDatabase(session: Session, name: Name): Promise<void> {
  const scope = session.qualifyDatabase(name);
  if (!(await isSystemDatabase(session, scope))) await session.catalogWith(scope);
  session.current = scope;
}

export async function isSystemDatabase(session: Session, { catalog, database }: Scope): Promise<boolean> {
  return database === SYSTEM_DATABASE && (await session.catalogs.get(catalog)).type === 'paimon';
}

/** As in Java, only a REST catalog keeps a database's comment and options. */
export async function createDatabase(session: Session, statement: StatementOf<'createDatabase'>): Promise<void> {
  const scope = session.qualifyDatabase(statement.name);
  if (await isSystemDatabase(session, scope)) throw invalid(`'${scope.database}' is Paimon's system database`);
  if ('location' in statement.options)
    throw unsupported("a database outside its warehouse (the option 'location')", {
      remedy: 'leave the option out, or create a catalog for that folder',
    });
  const catalog = await session.catalogs.get(scope.catalog);
  const { options, comment } = statement;
  if (
    (await catalog.createDatabase(scope.database, { ...options, ...(comment && { comment }) })) ||
    statement.ifNotExists
  )
    return;
  throw invalid(
    `database '${scope.database}' already exists in catalog '${scope.catalog}'; IF NOT EXISTS passes over it`,
  );
}

export async function alterDatabase(
  session: Session,
  { name, change }: StatementOf<'alterCatalog' | 'alterDatabase'>,
): Promise<void> {
  const scope = session.qualifyDatabase(name);
  const catalog = await session.catalogs.get(scope.catalog);
  if (!catalog.alterDatabase)
    throw unsupported('ALTER DATABASE, as a database here has no options,', { remedy: 'leave the statement out' });
  await catalog.alterDatabase(scope.database, {
    updates: change.kind === 'comment' ? { comment: change.comment } : applyOptionChange({}, change),
    removals: change.kind === 'reset' ? change.keys : [],
  });
}

export async function dropDatabase(session: Session, statement: StatementOf<'dropDatabase'>): Promise<void> {
  const scope = session.qualifyDatabase(statement.name);
  const { database } = scope;
  if (statement.ifExists && !(await (await session.catalogs.get(scope.catalog)).hasDatabase(database))) return;
  const catalog = await session.catalogWith(scope);
  if (scope.catalog === session.current.catalog && database === session.current.database) {
    throw invalid(`database '${database}' is in use; USE another first`);
  }
  const contents = [catalog.tables(database), catalog.views(database).names(), catalog.functions(database).names()];
  const [held] = (await Promise.all(contents)).flat();
  if (held !== undefined && !statement.cascade) {
    throw invalid(`database '${database}' still holds '${held}'; add CASCADE to drop it with all that it holds`);
  }
  await catalog.dropDatabase(database);
}
