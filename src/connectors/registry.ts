import type { OpenCatalog, SourceCatalogs } from '../catalog/catalogs.ts';
import type { Engine } from '../engine/engine.ts';
import type { Sink, Source } from '../sql/ports.ts';
import type { Environment } from '../types/environment.ts';
import { invalid, unsupported } from '../types/errors.ts';
import { didYouMean } from '../types/suggest.ts';
import type { Connector, ConnectorContext, ConnectorTable } from './connector.ts';

const CONNECTORS = new Map<string, () => Promise<Connector>>([
  ['blackhole', async () => (await import('./blackhole.ts')).blackhole],
  ['datagen', async () => (await import('./datagen.ts')).datagen],
  ['filesystem', async () => (await import('./filesystem/filesystem.ts')).filesystem],
  ['mysql-cdc', async () => (await import('./mysql/mysql-cdc.ts')).mysqlCdc],
  ['mysql', async () => (await import('./mysql/mysql-cdc.ts')).mysqlCdc],
  ['kafka', async () => (await import('./kafka/kafka.ts')).kafka],
  ['upsert-kafka', async () => (await import('./kafka/kafka.ts')).kafka],
  ['print', async () => (await import('./print.ts')).print],
]);

/** Each once, though it may have several names. */
export async function allConnectors(): Promise<Connector[]> {
  return [...new Set(await Promise.all([...CONNECTORS.values()].map((load) => load())))];
}

export interface CatalogHost {
  readonly engine: Engine;
  readonly environment: Environment;
}

export const sourceCatalogs = (host: CatalogHost): SourceCatalogs =>
  new Map<string, OpenCatalog>([
    ['mysql', async (...given) => new (await import('./mysql/catalog.ts')).MysqlCatalog(...given)],
    ['kafka', async (...given) => new (await import('./kafka/catalog.ts')).KafkaCatalog(host, ...given)],
  ]);

async function connectorOf(table: ConnectorTable): Promise<Connector> {
  const name = table.options.connector;
  const known = [...CONNECTORS.keys(), 'paimon'];
  if (name === undefined) throw invalid(`table ${table.name} needs the option 'connector': one of ${known.join(', ')}`);
  const load = CONNECTORS.get(name);
  if (load) return load();
  const suggestion = didYouMean(name, known);
  throw suggestion
    ? invalid(`unknown connector '${name}'${suggestion}`)
    : unsupported(`the connector '${name}'`, { remedy: `use one of ${known.join(', ')}` });
}

export async function connectorSource(table: ConnectorTable, context: ConnectorContext): Promise<Source> {
  const { source } = await connectorOf(table);
  if (!source) throw invalid(`table ${table.name} cannot be read: '${table.options.connector}' is only a sink`);
  return source(table, context);
}

export async function connectorSink(table: ConnectorTable, context: ConnectorContext): Promise<Sink> {
  const { sink } = await connectorOf(table);
  if (!sink) throw invalid(`table ${table.name} cannot be written: '${table.options.connector}' is only a source`);
  return sink(table, context);
}
