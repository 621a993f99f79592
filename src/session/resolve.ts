// From a name in a statement to the table or view behind it.
import type { CatalogTable, View } from '../catalog/catalog.ts';
import { ForeignTable } from '../catalog/paimon-catalog.ts';
import type { Source } from '../sql/ports.ts';
import { overrideOptions } from '../table/options/changes.ts';
import { withKeysSettled } from '../table/schema/create.ts';
import { definitionOf, type TableDefinition } from '../table/schema/definition.ts';
import { definitionOptions } from '../table/schema/options.ts';
import { globalTable } from '../table/system/global.ts';
import { openTable, type Table } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { requireHarmlessHint, requireOwnReadable } from './access/read-only.ts';
import { openByPath } from './path-tables.ts';
import { type FullName, nameText, pathOf, type Session } from './session.ts';

export const SYSTEM_DATABASE = 'sys';
const BRANCH_PREFIX = 'branch_';

export type Resolved = Readonly<
  | View
  /** `system` is the name after `$`, if the statement means a system table of this table. */
  | { kind: 'paimon'; table: Table; definition: TableDefinition; system: string | undefined }
  | { kind: 'connector'; definition: TableDefinition }
  | { kind: 'global'; source: Source }
>;

export interface TableName {
  readonly base: FullName;
  readonly branch?: string | undefined;
  readonly system?: string | undefined;
}

/** Splits `t$branch_b$snapshots`. */
export function splitName(name: FullName): TableName {
  const [base = '', ...suffixes] = name.name.split('$');
  const branch = suffixes[0]?.startsWith(BRANCH_PREFIX) ? suffixes.shift()!.slice(BRANCH_PREFIX.length) : undefined;
  return { base: { ...name, name: base }, branch, system: suffixes.length > 0 ? suffixes.join('$') : undefined };
}

/** `hint` and the session's settings override the table's options. */
export async function resolve(session: Session, name: FullName, hint: Options = {}): Promise<Resolved> {
  const builtIn = session.builtInTable(name);
  if (builtIn) return { kind: 'global', source: builtIn };
  const whole = await session.find(name);
  const parts = whole ? { base: name } : splitName(name);
  const { base } = parts;
  const found = whole ?? (base.name !== '' && base.name !== name.name ? await session.find(base) : undefined);
  if (!found) return { kind: 'global', source: await globalSource(session, name) };
  if (found.kind === 'view' && Object.keys(hint).length > 0) {
    throw invalid(`${nameText(name)} is a view, which takes no OPTIONS hint`);
  }
  const resolved = found.kind === 'view' ? found : await openFound(session, parts, found, hint);
  if (whole || resolved.kind === 'paimon') return resolved;
  throw invalid(`${nameText(base)} is no Paimon table, so it has no '${name.name}'`);
}

/** A table that is declared with `'connector' = 'paimon'` becomes the Paimon table at its path. */
export async function openFound(
  session: Session,
  { base, branch, system }: TableName,
  found: CatalogTable,
  hint: Options,
): Promise<Resolved & { kind: CatalogTable['kind'] }> {
  const declared = found.kind === 'connector' ? found.definition : undefined;
  if (declared && session.access.readOnly) {
    if (session.temporaryObjects.get(base)) requireOwnReadable({ ...declared.options, ...hint });
    else requireHarmlessHint(hint);
  }
  if (declared && declared.options.connector !== 'paimon') {
    return { kind: 'connector', definition: { ...declared, options: { ...declared.options, ...hint } } };
  }
  const given = { ...hint, ...session.settings.tableOptions(pathOf(base)) };
  const opened =
    found.kind === 'paimon'
      ? { table: found.table, options: given }
      : await openByPath(session, base, found.definition, given);
  const chosen = branch ?? definitionOptions.branch.read(opened.options);
  const table =
    chosen === undefined ? opened.table : await openTable(opened.table.context, { ...opened.table, branch: chosen });
  table.sighting?.trust();
  const definition = declared?.columns.length ? withKeysSettled(declared) : definitionOf(table.schema);
  return { kind: 'paimon', table: overrideOptions(table, opened.options), definition, system };
}

/** For statements that need a Paimon table itself. `action` completes "only a Paimon table can …". */
export async function resolvePaimon(
  session: Session,
  name: FullName,
  action: string,
  hint?: Options,
): Promise<Resolved & { kind: 'paimon' }> {
  const resolved = await resolve(session, name, hint);
  if (resolved.kind === 'paimon' && resolved.system === undefined) return resolved;
  throw invalid(`${nameText(name)} is ${kindOf(resolved)}, and only a Paimon table can ${action}`);
}

export function kindOf(resolved: Resolved): string {
  if (resolved.kind === 'connector') return `a '${resolved.definition.options.connector}' table`;
  return resolved.kind === 'view' ? 'a view' : 'a system table';
}

async function globalSource(session: Session, name: FullName): Promise<Source> {
  const catalog = await session.catalogs.get(name.catalog);
  const tables = async (): Promise<{ database: string; name: string; table: Table }[]> => {
    const all = [];
    for (const database of await catalog.databases()) {
      for (const name of await catalog.tables(database)) {
        // A remote catalog may list tables that are not Paimon's.
        const found = await catalog.findTable({ database, name }).catch((error) => {
          if (!(error instanceof ForeignTable)) throw error;
        });
        if (found?.kind === 'paimon') all.push({ database, name, table: found.table });
      }
    }
    return all;
  };
  const isGlobal = catalog.type === 'paimon' && name.database === SYSTEM_DATABASE;
  const source = isGlobal && globalTable(name.name, { catalogOptions: catalog.options, tables });
  if (!source) throw await session.missing('table', name);
  return source;
}
