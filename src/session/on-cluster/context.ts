// A session's tables and settings, as the cluster is told of them.
import type { CatalogTable } from '../../catalog/catalog.ts';
import { connectorDefinition } from '../../cluster/connectors.ts';
import { catalogStatement, tableStatement } from '../../cluster/sql/declarations.ts';
import { notOnCluster } from '../../cluster/sql/text.ts';
import type { ClusterTable, TranslationContext } from '../../cluster/translation.ts';
import { binderFor } from '../../sql/compile.ts';
import type { TableReference } from '../../sql/parse/ast.ts';
import { isStoreOption } from '../../storage/open-store.ts';
import { findOption } from '../../table/options/known.ts';
import { definitionOf, type TableDefinition } from '../../table/schema/definition.ts';
import type { Table } from '../../table/table.ts';
import { sha256 } from '../../types/digest.ts';
import type { Options } from '../../types/options.ts';
import { kindOf, resolve, splitName } from '../resolve.ts';
import type { Run } from '../run.ts';
import { type FullName, nameText, pathOf, type Session } from '../session.ts';
import { declaredSettings, FIXED, FOR_TABLES, sessionSettings } from '../settings.ts';
import { type Drafts, isRehearsed } from './drafts.ts';

const draftsOf = ({ script }: Run): Drafts | undefined => (isRehearsed(script) ? script.drafts : undefined);

export async function translationContext(
  run: Run,
  syntax: Parameters<typeof binderFor>[1],
): Promise<TranslationContext> {
  const { resolution } = await binderFor(run.work, syntax, run);
  const tables = new Map<TableReference, ClusterTable>();
  for (const [reference, found] of resolution.relations) {
    draftsOf(run)?.use(reference.name.parts.at(-1)!);
    if (found.kind !== 'table') continue;
    const [catalog, database, name] = found.path as [string, string, string];
    tables.set(reference, await clusterTable(run, { catalog, database, name }, reference.options));
  }
  return { resolution, tables, database: run.database, streaming: run.streaming, settings: clusterSettings(run) };
}

export async function clusterTable(run: Run, name: FullName, hint: Options): Promise<ClusterTable> {
  const { session } = run;
  const drafts = draftsOf(run);
  drafts?.use(name.name);
  const resolved = await resolve(session, name, hint);
  if (resolved.kind === 'connector') return connectorTable(session, name, resolved.definition, hint);
  if (resolved.kind !== 'paimon') throw notOnCluster(`${nameText(name)}, which is ${kindOf(resolved)},`);
  const { table, definition, system } = resolved;
  if (drafts?.holds(table)) {
    if (system === undefined) return pathTable(run, name, table, definition, {});
    drafts.doubt();
  }
  const declared = await session.find(splitName(name).base);
  if (declared?.kind !== 'connector')
    return {
      path: pathOf(name),
      declaration: await catalogDeclaration(session, name.catalog),
      columns: namesIn(definition),
      paimon: { table, system },
    };
  if (system !== undefined) throw notOnCluster(`the system table ${nameText(name)} of a table that no catalog holds`);
  return pathTable(run, name, table, definition, declared.definition.options);
}

/** The table that CREATE TABLE AS is filling, which a filesystem catalog does not list yet. */
export async function newTable(run: Run, name: FullName, created: CatalogTable): Promise<ClusterTable> {
  const { session } = run;
  if (created.kind === 'connector') return connectorTable(session, name, created.definition);
  const { table } = created;
  const { options } = await session.catalogs.definition(name.catalog);
  if (!table.context.authority) {
    const draft = { catalog: 'default_catalog', database: 'lochan', name: nameText(name) };
    return pathTable(run, draft, table, definitionOf(table.schema), options);
  }
  const listed = await clusterTable(run, name, {});
  if (listed.paimon?.table.path === table.path) return listed;
  throw notOnCluster(`replacing ${nameText(name)}, which a metastore lists,`, 'drop it first');
}

export async function catalogDeclaration(session: Session, name: string): Promise<string> {
  return catalogStatement(name, await session.secrets.resolve((await session.catalogs.definition(name)).options));
}

const namesIn = ({ columns }: TableDefinition): string[] => columns.map(({ name }) => name);

async function pathTable(
  run: Run,
  name: FullName,
  table: Table,
  definition: TableDefinition,
  reach: Options,
): Promise<ClusterTable> {
  const ofStore = Object.fromEntries(Object.entries(reach).filter(([key]) => isStoreOption(key)));
  const drafts = draftsOf(run);
  const place = drafts?.holds(table)
    ? { ...definitionOf(table.schema).options, ...drafts.standIns.optionsFor(table) }
    : { ...(await run.session.secrets.resolve(ofStore)), path: table.path };
  const options = { ...place, connector: 'paimon' };
  const path = pathOf(name);
  return {
    path,
    declaration: tableStatement(path, { ...definition, options }),
    columns: namesIn(definition),
    paimon: { table },
  };
}

/** `definition` holds the hint's options. As a hint, they would show their secrets in Flink's plan and job name. */
async function connectorTable(
  session: Session,
  name: FullName,
  definition: TableDefinition,
  hint: Options = {},
): Promise<ClusterTable> {
  const declared = connectorDefinition({ ...definition, options: await session.secrets.resolve(definition.options) });
  const variant = Object.keys(hint).length > 0 ? `#${sha256(JSON.stringify(hint)).slice(0, 8)}` : '';
  const declaredPath = pathOf({ ...name, name: name.name + variant });
  return {
    path: pathOf(name),
    declaredPath,
    declaration: tableStatement(declaredPath, declared),
    columns: namesIn(definition),
    connector: declared.options.connector,
  };
}

/** Lochan's defaults are stated, whatever the cluster's are. Options for tables travel in hints. */
export function clusterSettings({
  settings,
  timeZone,
  streaming,
}: Pick<Run, 'settings' | 'timeZone' | 'streaming'>): Options {
  const defaults = Object.values(declaredSettings).flatMap(({ key, default: value }) =>
    value === undefined ? [] : [[key, value]],
  );
  const given = Object.entries(settings).filter(
    ([key]) => !findOption(key) && !key.startsWith(FOR_TABLES) && key !== sessionSettings.interval.key,
  );
  const fixed = Object.entries(FIXED);
  return {
    // Paimon's writers refuse it.
    'execution.batch.adaptive.auto-parallelism.enabled': 'false',
    ...Object.fromEntries([...defaults, ...given, ...fixed].filter(([, value]) => value !== '')),
    [sessionSettings.mode.key]: streaming ? 'streaming' : 'batch',
    [sessionSettings.timeZone.key]: timeZone,
    [sessionSettings.waitsForJobs.key]: 'true',
  };
}
