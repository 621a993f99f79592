// The routes that list, test, create and delete catalogs, and browse their names.

import { z } from 'zod';
import { catalogOptions } from '../../catalog/options.ts';
import type { Session } from '../../session/session.ts';
import { hasKind, LochanError } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { maskOptions } from '../../types/secrecy.ts';
import { didYouMean } from '../../types/suggest.ts';
import { Refusal } from '../failure.ts';
import type { Router } from './router.ts';
import type { CatalogSummary, Scope, TableSummary } from './types.ts';

const options = z.record(z.string(), z.string());

export function catalogRoutes(router: Router): void {
  router.on(
    'GET /api/catalog-forms',
    { needs: 'read-only' },
    async () => (await import('./catalog-forms.ts')).CATALOG_FORMS,
  );

  router.on(
    'POST /api/catalog-tests',
    { needs: 'full', input: z.strictObject({ options }) },
    async ({ lake, input }) => {
      const catalog = await lake.session.catalogs.openChecked(input.options);
      await catalog.check?.();
      return { databases: (await catalog.databases()).sort() };
    },
  );

  router.on('GET /api/catalogs', { needs: 'read-only' }, async ({ lake: { session } }) =>
    Promise.all((await session.catalogs.names()).sort().map((name) => summaryOf(session, name))),
  );

  router.on(
    'POST /api/catalogs',
    { needs: 'full', input: z.strictObject({ name: z.string().min(1), options, comment: z.string().optional() }) },
    async ({ lake: { session }, input: { name, ...definition }, reply }) => {
      if (!(await session.catalogs.create(name, definition)))
        throw new LochanError('conflict', `catalog '${name}' already exists; choose another name`);
      reply.code(201);
      return summaryOf(session, name);
    },
  );

  router.on('DELETE /api/catalogs/:catalog', { needs: 'full' }, async ({ lake: { session }, params }) => {
    await requireCatalog(session, params.catalog);
    await session.catalogs.drop(params.catalog);
  });

  router.on('GET /api/catalogs/:catalog/databases', { needs: 'read-only' }, async ({ lake: { session }, params }) => {
    await requireCatalog(session, params.catalog);
    return (await (await session.catalogs.get(params.catalog)).databases()).sort();
  });

  router.on(
    'GET /api/catalogs/:catalog/databases/:database/tables',
    { needs: 'read-only' },
    async ({ lake: { session }, params }) => {
      await requireDatabase(session, params);
      const catalog = await session.catalogs.get(params.catalog);
      const [tables, views] = await Promise.all([
        catalog.tables(params.database),
        catalog.views(params.database).names(),
      ]);
      return [
        ...tables.map((name): TableSummary => ({ name, kind: 'table' })),
        ...views.map((name): TableSummary => ({ name, kind: 'view' })),
      ].sort((left, right) => (left.name < right.name ? -1 : 1));
    },
  );
}

async function summaryOf({ catalogs }: Session, name: string): Promise<CatalogSummary> {
  // A damaged definition must not hide the others, and can still be deleted.
  const { options: declared, comment } = await catalogs.definition(name).catch((error) => {
    if (hasKind(error, 'corrupt')) return { options: {} as Options, comment: error.message };
    throw error;
  });
  const type = catalogOptions.type.read(declared) ?? '';
  return {
    name,
    type,
    metastore: type === 'paimon' ? catalogOptions.metastore.read(declared) : undefined,
    comment,
    builtIn: catalogs.isBuiltIn(name),
    options: maskOptions(declared),
  };
}

async function requireCatalog({ catalogs }: Session, name: string): Promise<void> {
  if (catalogs.isBuiltIn(name)) return;
  const names = await catalogs.names();
  if (!names.includes(name))
    throw new Refusal('not-found', `catalog '${name}' does not exist${didYouMean(name, names)}`);
}

export async function requireDatabase(session: Session, { catalog, database }: Scope): Promise<void> {
  await requireCatalog(session, catalog);
  if (await (await session.catalogs.get(catalog)).hasDatabase(database)) return;
  throw new Refusal('not-found', `database '${database}' does not exist in catalog '${catalog}'`);
}
