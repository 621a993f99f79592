// Tables and views as the compiler reads them.
import type { View } from '../catalog/catalog.ts';
import type { ConnectorContext, ConnectorTable } from '../connectors/connector.ts';
import { connectorSource } from '../connectors/registry.ts';
import type { NamedTable, NamedView, RelationRequest, TableColumn } from '../sql/context.ts';
import { parseType } from '../sql/parse/parse.ts';
import type { Source } from '../sql/ports.ts';
import { showingColumns } from '../sql/view-columns.ts';
import { startOptions } from '../table/history/start-options.ts';
import { withSchemaOfThen } from '../table/history/travel.ts';
import { definitionOf, physicalFields, type TableDefinition } from '../table/schema/definition.ts';
import { systemTable } from '../table/system/index.ts';
import type { Table } from '../table/table.ts';
import { invalid, unsupported } from '../types/errors.ts';
import { kindOf, type Resolved, resolve } from './resolve.ts';
import type { Run } from './run.ts';
import { type FullName, nameText, pathOf } from './session.ts';
import { tableSource } from './table-source.ts';

export async function readRelation(
  run: Run,
  name: FullName,
  request: RelationRequest,
): Promise<NamedTable | NamedView> {
  const travel = request.asOf === undefined ? {} : { [startOptions.timestampMillis.key]: String(request.asOf) };
  const resolved = await resolve(run.session, name, { ...request.options, ...travel });
  const path = pathOf(name);
  if (request.asOf !== undefined && resolved.kind !== 'paimon') {
    throw invalid(`${nameText(name)} is ${kindOf(resolved)}, which has no past for FOR SYSTEM_TIME AS OF`);
  }
  switch (resolved.kind) {
    case 'view':
      return namedView(run, name, resolved);
    case 'global':
      return { kind: 'table', path, source: resolved.source };
    case 'connector': {
      const source = await connectorSource(await connectorTable(run, name, resolved.definition), connectorContext(run));
      return {
        kind: 'table',
        path,
        source,
        columns: columnsOf(resolved.definition),
        primaryKey: resolved.definition.primaryKey,
      };
    }
    case 'paimon':
      return { kind: 'table', path, ...(await paimonRelation(run, resolved, request)) };
  }
}

async function paimonRelation(
  run: Run,
  { table, definition, system }: Resolved & { kind: 'paimon' },
  request: RelationRequest,
): Promise<Pick<NamedTable, 'source' | 'columns'>> {
  const inStream = (source: Source): Source =>
    run.session.settings.streaming
      ? { ...source, scan: () => Promise.reject(notInStreamingMode(`a streaming read of table ${table.name}`)) }
      : source;
  if (system !== undefined) return { source: inStream(systemSource(table, system)) };
  requireNoMetadata(table, definition);
  const read = request.asOf === undefined ? table : await withSchemaOfThen(table);
  const columns = columnsOf(
    read.schema.id === table.schema.id ? definition : definitionOf(await table.schemas.get(read.schema.id)),
  );
  return { source: inStream(tableSource(read)), columns };
}

export function notInStreamingMode(what: string): Error {
  const error = unsupported(what);
  error.message += "; SET 'execution.runtime-mode' = 'batch' to run it on the rows that there are now";
  return error;
}

export function systemSource(table: Table, system: string): Source {
  const source = systemTable(table, system);
  if (!source) throw invalid(`table ${table.name} has no system table '$${system}'`);
  return source;
}

function requireNoMetadata(table: Table, definition: TableDefinition): void {
  const column = definition.columns.find(({ kind }) => kind === 'metadata');
  if (column) throw invalid(`a Paimon table has no metadata for '${column.name}'; drop that column of ${table.name}`);
}

export function namedView(run: Run, name: FullName, view: View): NamedView {
  const { queryText, viewed, columnNames, scope } = view;
  const names = run.namesIn({ catalog: scope.catalog ?? name.catalog, database: scope.database });
  return { kind: 'view', path: pathOf(name), queryText, columnNames, names: showingColumns(names, viewed) };
}

/** Undefined if the columns are just the stored fields. */
export function columnsOf({ columns }: TableDefinition): TableColumn[] | undefined {
  if (columns.every(({ kind }) => kind === 'physical')) return undefined;
  return columns.map((column) =>
    column.kind === 'computed' ? column : { name: column.name, metadata: column.kind === 'metadata' },
  );
}

export async function connectorTable(run: Run, name: FullName, definition: TableDefinition): Promise<ConnectorTable> {
  return {
    name: nameText(name),
    fields: physicalFields(definition),
    metadata: definition.columns.flatMap((column) =>
      column.kind === 'metadata' ? { name: column.name, key: column.key, type: parseType(column.typeText) } : [],
    ),
    partitionKeys: definition.partitionKeys,
    options: await run.session.secrets.resolve(definition.options),
  };
}

export function connectorContext(run: Run): ConnectorContext {
  return { environment: run.session.tableContext.environment, timeZone: run.timeZone, print: run.session.print };
}
