// The statements that change rows.

import type { CatalogTable } from '../catalog/catalog.ts';
import { connectorSink } from '../connectors/registry.ts';
import { ALWAYS } from '../expr/predicate.ts';
import { compileInsert, compileModification } from '../sql/compile.ts';
import type { Target } from '../sql/context.ts';
import type { Insert, MergeClause, Modification, Name, Query } from '../sql/parse/ast.ts';
import type { Sink, Source } from '../sql/ports.ts';
import { blobFields } from '../table/blob/spool.ts';
import { mergeEngineOf } from '../table/merge/engines.ts';
import { mergeOptions } from '../table/merge/options.ts';
import { definitionOf, physicalFields, type TableDefinition } from '../table/schema/definition.ts';
import { asQueried } from '../table/schema/vectors.ts';
import { birthOf, type Table } from '../table/table.ts';
import { splitsColumns } from '../table/tracking/options.ts';
import { dropPartitions, modifyTable } from '../table/write/modify.ts';
import { invalid } from '../types/errors.ts';
import { DONE, type Outcome } from './outcome.ts';
import { kindOf, resolve, resolvePaimon } from './resolve.ts';
import { clusterOf, type Run } from './run.ts';
import { type FullName, nameText, pathOf } from './session.ts';
import { columnsOf, connectorContext, connectorTable, identityOf, notInStreamingMode, sourcesOf } from './sources.ts';
import { paimonSink } from './table-sink.ts';
import { tableSource } from './table-source.ts';

/** A statement that is bound, and has read and written nothing yet. */
interface PreparedWrite {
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

export async function prepareModification(run: Run, statement: Modification): Promise<PreparedWrite> {
  const verb = ({ update: 'UPDATE', delete: 'DELETE', merge: 'MERGE' } as const)[statement.kind];
  const name = run.session.qualify(statement.target.name);
  const { table, definition } = await resolvePaimon(run.session, name, `take ${verb}`, statement.target.options);
  const keyed = table.primaryKey.length > 0;
  if (keyed && statement.kind === 'merge') requireClauses(table, statement.clauses);
  const assigned = assignedFields(table, statement);
  const target = {
    ...targetOf(name, definition),
    fields: table.fields.map(asQueried),
    pinsPartitions: keyed ? !movesKeys(table) : splitsColumns(table),
    keptFields: blobFields(table).filter((position) => !assigned.includes(position)),
  };
  const compiled = await compileModification(run.work, statement, target, run);
  return {
    explain: async () => `${verb} ${nameText(name)}\n${await compiled.explain(withoutRowIds(table))}`,
    start: async () => () => modifyTable(run.work, table, verb, (current) => compiled.changes(current), assigned),
  };
}

/** Those that the statement may change in a row that stays. */
function assignedFields(table: Table, statement: Modification): number[] {
  const actions = statement.kind === 'merge' ? statement.clauses.map(({ action }) => action) : [statement];
  const lists = actions.map((action) => (action.kind === 'update' ? action.assignments : []));
  return table.fields.flatMap(({ name }, position) =>
    lists.some((list) => list === '*' || list.some(({ column }) => column.name === name)) ? position : [],
  );
}

/** A clause of MERGE writes the same records as the statement that it is named after. */
function requireClauses(table: Table, clauses: readonly MergeClause[]): void {
  for (const { action } of clauses) {
    if (action.kind !== 'insert') mergeEngineOf(table).requireStatement(action.kind === 'update' ? 'UPDATE' : 'DELETE');
  }
}

/** Elsewhere the old row would stay behind, or would keep the key in its partition. */
function movesKeys(table: Table): boolean {
  return table.bucketMode === 'cross-partition' && mergeOptions.engine.read(table.options) === 'deduplicate';
}

/** Enough for EXPLAIN, which reads no row. */
function withoutRowIds(table: Table): Pick<Source, 'scan'> {
  return {
    scan: (work, { columns, filter }) =>
      tableSource(table).scan(work, { columns: columns.filter((position) => position < table.fields.length), filter }),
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

export async function truncate(run: Run, name: Name): Promise<Outcome> {
  const { table } = await resolvePaimon(run.session, run.session.qualify(name), 'be truncated');
  await dropPartitions(run.work, table, ALWAYS);
  return DONE;
}
