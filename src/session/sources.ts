// Tables and views as the compiler reads them.

import type { View } from '../catalog/catalog.ts';
import type { ConnectorContext, ConnectorTable, MetadataField } from '../connectors/connector.ts';
import { connectorSource } from '../connectors/registry.ts';
import { binderFor } from '../sql/compile.ts';
import type { NamedTable, NamedView, RelationRequest, TableColumn } from '../sql/context.ts';
import type { Query } from '../sql/parse/ast.ts';
import { parseType } from '../sql/parse/parse.ts';
import type { Source } from '../sql/ports.ts';
import { showingColumns } from '../sql/view-columns.ts';
import { changeOptions } from '../table/changes/options.ts';
import { startOptions } from '../table/history/start-options.ts';
import { withSchemaOfThen } from '../table/history/travel.ts';
import { definitionOf, type MetadataColumn, physicalFields, type TableDefinition } from '../table/schema/definition.ts';
import { asQueried } from '../table/schema/vectors.ts';
import { systemTable } from '../table/system/index.ts';
import type { Table } from '../table/table.ts';
import { withRowIds } from '../table/tracking/row-ids.ts';
import { invalid, unsupported } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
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
      const identity = identityOf(resolved.definition.options);
      return { kind: 'table', path, source: { ...source, identity }, ...shapeIn(resolved.definition) };
    }
    case 'paimon':
      return { kind: 'table', path, ...(await paimonRelation(run, resolved, request)) };
  }
}

/** Those that the queries read, through views too. */
export async function sourcesOf(run: Run, queries: readonly Query[]): Promise<Source[]> {
  const { resolution } = await binderFor(run.work, queries, run);
  return [...resolution.relations.values()].flatMap((found) => (found.kind === 'table' ? found.source : []));
}

async function paimonRelation(
  run: Run,
  { table, definition, system }: Resolved & { kind: 'paimon' },
  request: RelationRequest,
): Promise<Omit<NamedTable, 'kind' | 'path'>> {
  const streams =
    run.streaming && !request.lookup && !changeOptions.asBatch.read(table.options)
      ? await import('./table-stream.ts')
      : undefined;
  if (system !== undefined) {
    const search = system === 'row_tracking' && { search: tableSource(withRowIds(table)).search! };
    const source = { ...systemSource(table, system), ...search };
    return { source: streams?.withSystemStream(source, table, system) ?? source };
  }
  requireNoMetadata(table, definition);
  const read = request.asOf === undefined ? table : await withSchemaOfThen(table);
  const then = read.schema.id === table.schema.id ? definition : definitionOf(await table.schemas.get(read.schema.id));
  const source = request.lookup ? (await import('./table-dimension.ts')).dimensionSource(read) : tableSource(read);
  return {
    source: { ...source, identity: identityOf(read.options), stream: streams?.tableStream(read) },
    ...shapeIn(then),
  };
}

function shapeIn(definition: TableDefinition): Pick<NamedTable, 'columns' | 'primaryKey' | 'watermark'> {
  return { columns: columnsOf(definition), primaryKey: definition.primaryKey, watermark: definition.watermark };
}

/** Options that name the data. How to reach it, and where to start in it, may change while a job is stopped. */
const IDENTIFYING =
  /^(connector|path|branch|topic(-pattern)?|((key|value)\.)?format|(database|table)-name|scan\.partitions|lookup\.dynamic-partition|fields\..*\.start)$/;

export function identityOf(options: Options): string {
  return JSON.stringify(
    Object.entries(options)
      .filter(([key]) => IDENTIFYING.test(key))
      .sort(),
  );
}

export function notInStreamingMode(what: string): Error {
  return unsupported(what, {
    remedy: "SET 'execution.runtime-mode' = 'batch' to run it on the rows that there are now",
  });
}

export function systemSource(table: Table, system: string): Source {
  const source = systemTable(table, system);
  return { ...source, fields: source.fields.map(asQueried) };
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

/** Metadata that names a row's table, which no change of the row alters. */
const ORIGIN = /^((database|table)_name|value\.(source\.(database|schema|table)|database|table))$/;

/** Undefined if the columns are just the stored fields. */
export function columnsOf({ columns }: TableDefinition): TableColumn[] | undefined {
  if (columns.every(({ kind }) => kind === 'physical')) return undefined;
  return columns.map((column) =>
    column.kind === 'computed'
      ? column
      : { name: column.name, metadata: column.kind === 'metadata' && !ORIGIN.test(column.key) },
  );
}

export async function connectorTable(run: Run, name: FullName, definition: TableDefinition): Promise<ConnectorTable> {
  const metadataField = ({ name, key, typeText }: MetadataColumn): MetadataField => ({
    name,
    key,
    type: parseType(typeText),
  });
  const { access, secrets } = run.session;
  await access.requireOptions(definition.options);
  return {
    name: nameText(name),
    fields: physicalFields(definition),
    metadata: definition.columns.flatMap((column) => (column.kind === 'metadata' ? metadataField(column) : [])),
    persisted: definition.columns.flatMap((column) =>
      column.kind === 'metadata' && !column.virtual ? [metadataField(column)] : physicalFields({ columns: [column] }),
    ),
    primaryKey: definition.primaryKey,
    partitionKeys: definition.partitionKeys,
    options: await secrets.resolve(definition.options),
    checkPath: access.requirePath,
  };
}

export function connectorContext(run: Run): ConnectorContext {
  return { environment: run.session.tableContext.environment, timeZone: run.timeZone, print: run.session.print };
}
