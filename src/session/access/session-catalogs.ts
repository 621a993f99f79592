// The connection's catalogs, as one of its sessions sees them.
import type { Catalog, CatalogTable } from '../../catalog/catalog.ts';
import type { Catalogs } from '../../catalog/catalogs.ts';
import { MemoryCatalog } from '../../catalog/memory-catalog.ts';
import { type Access, isFilesystemCatalog } from './access.ts';
import { overriding } from './overriding.ts';
import { readOnlyCatalog } from './read-only.ts';

/** Catalogs in memory are the session's own. The others are opened once for all sessions. */
export function sessionCatalogs(shared: Catalogs, access: Access): Catalogs {
  const views = new WeakMap<Catalog, Catalog>();
  const viewOf = (catalog: Catalog): Catalog => {
    if (!views.has(catalog)) {
      const isOwn = catalog.type === 'generic_in_memory';
      views.set(
        catalog,
        guarded(isOwn ? new MemoryCatalog(catalog.options, catalog.defaultDatabase) : catalog, access),
      );
    }
    return views.get(catalog)!;
  };
  return overriding(shared, {
    get: async (name) => viewOf(await shared.get(name)),
    async openChecked(options) {
      access.requireWritable('open a catalog that is not saved');
      return viewOf(await shared.openChecked(await access.admit(options)));
    },
    async create(name, definition) {
      access.requireWritable('create a catalog');
      return shared.create(name, { ...definition, options: await access.admit(definition.options) });
    },
    async alter(name, change) {
      access.requireWritable('alter a catalog');
      const changed = change(await shared.definition(name));
      const options = await access.admit(changed.options);
      await shared.alter(name, () => ({ ...changed, options }));
    },
    async drop(name) {
      access.requireWritable('drop a catalog');
      return shared.drop(name);
    },
  });
}

function guarded(catalog: Catalog, access: Access): Catalog {
  if (!access.isRestricted) return catalog;
  const guard = (found: CatalogTable): CatalogTable => {
    if (found.kind !== 'paimon') return found;
    if (!isFilesystemCatalog(catalog.options)) access.requirePath(found.table.path);
    return { ...found, table: access.guard(found.table) };
  };
  const view = overriding(catalog, {
    async findTable(id) {
      const found = await catalog.findTable(id);
      return found && guard(found);
    },
    createTable: (id, definition, { fill, ...creation } = {}) =>
      catalog.createTable(id, definition, { ...creation, fill: fill && ((made) => fill(guard(made))) }),
  });
  return access.readOnly ? readOnlyCatalog(view) : view;
}
