// Catalogs in which a script can be tried: they show all that the real ones hold, and keep what it creates aside.
import type { Catalog } from '../catalog/catalog.ts';
import type { CatalogDefinition, Catalogs } from '../catalog/catalogs.ts';
import { type Documents, MemoryDocuments } from '../catalog/documents.ts';
import { catalogOptions, tableDefaults } from '../catalog/options.ts';
import type { Work } from '../engine/work.ts';
import { withoutOptions } from '../types/options.ts';
import { overriding } from './access/overriding.ts';

/** `real` is the client's view. New objects last as long as `work`, in a folder that only the `operator` may open. */
export function draftCatalogs(real: Catalogs, operator: Catalogs, work: Work): Catalogs {
  const created = new Map<string, CatalogDefinition>();
  const opened = new Map<string, Promise<Catalog>>();
  const names = async (): Promise<string[]> => [...(await real.names()), ...created.keys()];
  const withDrafts = async (catalog: Catalog): Promise<Catalog> => {
    if (catalog.type !== 'paimon') return catalog;
    const { type, warehouse } = catalogOptions;
    return overlay(
      catalog,
      await operator.openChecked({ [type.key]: catalog.type, [warehouse.key]: await work.scratchPath() }),
    );
  };
  return overriding(real, {
    names,
    has: async (name) => (await names()).includes(name),
    definition: async (name) => created.get(name) ?? real.definition(name),
    get(name) {
      if (!opened.has(name)) opened.set(name, real.get(name).then(withDrafts));
      return opened.get(name)!;
    },
    async create(name, definition) {
      if ((await names()).includes(name)) return false;
      const catalog = await real.openChecked(definition.options);
      await catalog.check?.();
      created.set(name, definition);
      opened.set(name, Promise.resolve(await withDrafts(catalog)));
      return true;
    },
  });
}

function overlay(real: Catalog, drafts: Catalog): Catalog {
  const newDatabases = new Set<string>();
  const hasDatabase = async (name: string): Promise<boolean> => newDatabases.has(name) || real.hasDatabase(name);
  const layered = <T>(stored: (database: string) => Documents<T>): ((database: string) => Documents<T>) => {
    const byDatabase = new Map<string, Documents<T>>();
    return (database) => {
      if (!byDatabase.has(database))
        byDatabase.set(database, newDatabases.has(database) ? new MemoryDocuments() : withAdditions(stored(database)));
      return byDatabase.get(database)!;
    };
  };
  return overriding(real, {
    // Another metastore's tables have their paths checked, which `real` has done and a draft would not pass.
    options: withoutOptions(real.options, [catalogOptions.metastore.key]),
    hasDatabase,
    databases: async () => [...(await real.databases()), ...newDatabases],
    async createDatabase(name) {
      if (await hasDatabase(name)) return false;
      await drafts.createDatabase(name);
      newDatabases.add(name);
      return true;
    },
    tables: async (database) => [
      ...(newDatabases.has(database) ? [] : await real.tables(database)),
      ...(await drafts.tables(database)),
    ],
    findTable: async (id) =>
      (await drafts.findTable(id)) ?? (newDatabases.has(id.database) ? undefined : real.findTable(id)),
    async createTable(id, definition, creation) {
      await drafts.createDatabase(id.database);
      const options = { ...tableDefaults(real.options), ...definition.options };
      return drafts.createTable(id, { ...definition, options }, creation);
    },
    views: layered((database) => real.views(database)),
    functions: layered((database) => real.functions(database)),
  });
}

function withAdditions<T>(stored: Documents<T>): Documents<T> {
  const added = new MemoryDocuments<T>();
  return overriding(added, {
    names: async () => [...new Set([...(await stored.names()), ...(await added.names())])],
    find: async (name) => (await added.find(name)) ?? stored.find(name),
    create: async (name, value) => !(await stored.find(name)) && added.create(name, value),
  });
}
