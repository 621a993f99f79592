// INSERT, and what all statements that write rows have in common.

import type { CatalogTable } from '../catalog/catalog.ts';
import { connectorSink } from '../connectors/registry.ts';
import { compileInsert } from '../sql/compile.ts';
import type { Target } from '../sql/context.ts';
import type { Insert, Query } from '../sql/parse/ast.ts';
import type { Sink } from '../sql/ports.ts';
import { definitionOf, physicalFields, type TableDefinition } from '../table/schema/definition.ts';
import { birthOf } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import type { Outcome } from './outcome.ts';
import { kindOf, resolve } from './resolve.ts';
import { clusterOf, type Run } from './run.ts';
import { type FullName, nameText, pathOf } from './session.ts';
import { columnsOf, connectorContext, connectorTable, identityOf, notInStreamingMode, sourcesOf } from './sources.ts';
import { paimonSink } from './table-sink.ts';

/** A statement that is bound, and has read and written nothing yet. */
export interface PreparedWrite {
  explain(): Promise<string>;
  /** Fixes what the statement reads, and gives the function that writes it and counts the rows. */
  start(): Promise<() => Promise<number>>;
}

/** The writes of one statement. */
export interface Writes {
  explain(): Promise<string>;
  run(): Promise<Outcome>;
}

export type Insertion = Pick<Insert, 'query' | 'columns' | 'partition' | 'overwrite' | 'target'>;

/** In streaming mode, queries need a job unless all their rows are there already, and one commit can take them. */
export async function needJob(run: Run, queries: readonly Query[]): Promise<boolean> {
  return run.streaming && (await sourcesOf(run, queries)).some(({ stream }) => stream);
}

/** `into` stands in for the table that they name. */
export async function prepareInserts(run: Run, inserts: readonly Insertion[], into?: Destination): Promise<Writes> {
  const destinations: Destination[] = [];
  for (const { overwrite, target } of inserts) {
    if (overwrite && run.streaming) throw notInStreamingMode('a streaming INSERT OVERWRITE');
    destinations.push(into ?? (await destinationOf(run, target)));
  }
  if (
    await needJob(
      run,
      inserts.map(({ query }) => query),
    )
  )
    return (await import('./streaming.ts')).prepareJob(run, inserts, destinations);
  const prepared = [];
  for (const [i, insert] of inserts.entries()) prepared.push(await prepareInsert(run, destinations[i]!, insert));
  return (await clusterOf(run))?.clusterInserts(run, inserts, destinations) ?? inOneGo(prepared);
}

/** A table that is to be written. */
export interface Destination {
  readonly name: FullName;
  readonly target: Target;
  readonly sink: Sink;
  /** Set while CREATE TABLE AS fills it, before its name can be looked up. */
  readonly created?: CatalogTable;
  /** Differs for a table that has taken this one's name. */
  identity(): Promise<string>;
}

async function destinationOf(run: Run, { name: written, options, at }: Insert['target']): Promise<Destination> {
  const name = run.session.qualify(written);
  const resolved = await resolve(run.session, name, options);
  if (resolved.kind === 'connector' || (resolved.kind === 'paimon' && resolved.system === undefined)) {
    return destinationIn(run, name, resolved);
  }
  throw invalid(`${nameText(name)} is ${kindOf(resolved)}, which cannot be written`, { position: at });
}

export async function destinationIn(run: Run, name: FullName, into: CatalogTable): Promise<Destination> {
  if (into.kind === 'paimon') {
    const { table } = into;
    const target = targetOf(name, definitionOf(table.schema));
    return { name, target, sink: paimonSink(table), identity: async () => `${await birthOf(table)} ${table.branch}` };
  }
  const { definition } = into;
  const sink = await connectorSink(await connectorTable(run, name, definition), connectorContext(run));
  return {
    name,
    target: { ...targetOf(name, definition), fields: sink.fields },
    sink,
    identity: async () => identityOf(definition.options),
  };
}

async function prepareInsert(run: Run, { name, target, sink }: Destination, insert: Insertion): Promise<PreparedWrite> {
  const compiled = await compileInsert(run.work, insert, target, run);
  return {
    explain: async () =>
      `${insert.overwrite ? 'Overwrite' : 'Insert into'} ${nameText(name)}\n${await compiled.explain()}`,
    async start() {
      const rows = await compiled.rows();
      return () => sink.write(run.work, rows, { overwrite: insert.overwrite, partition: compiled.partition });
    },
  };
}

export function targetOf(name: FullName, definition: TableDefinition): Target {
  const { partitionKeys, primaryKey } = definition;
  return {
    path: pathOf(name),
    fields: physicalFields(definition),
    partitionKeys,
    primaryKey,
    columns: columnsOf(definition),
  };
}

/** All the statements read the tables as they were before the first one wrote. Each commits by itself. */
export function inOneGo(writes: readonly PreparedWrite[]): Writes {
  return {
    explain: async () => (await Promise.all(writes.map((write) => write.explain()))).join('\n'),
    async run() {
      const started = [];
      for (const write of writes) started.push(await write.start());
      let count = 0;
      for (const finish of started) count += await finish();
      return { kind: 'count', count };
    },
  };
}
