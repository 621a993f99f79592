// The statements that change rows.
import type { CatalogTable } from '../catalog/catalog.ts';
import { connectorSink } from '../connectors/registry.ts';
import { ALWAYS } from '../expr/predicate.ts';
import { compileInsert, compileModification } from '../sql/compile.ts';
import type { Target } from '../sql/context.ts';
import type { Insert, MergeClause, Modification, Name } from '../sql/parse/ast.ts';
import type { Sink, Source } from '../sql/ports.ts';
import { mergeEngineOf } from '../table/merge/engines.ts';
import { mergeOptions } from '../table/merge/options.ts';
import { definitionOf, physicalFields, type TableDefinition } from '../table/schema/definition.ts';
import type { Table } from '../table/table.ts';
import { dropPartitions, modifyTable } from '../table/write/modify.ts';
import { writeTable } from '../table/write/write.ts';
import { invalid } from '../types/errors.ts';
import { DONE, type Outcome } from './outcome.ts';
import { kindOf, resolve, resolvePaimon } from './resolve.ts';
import type { Run } from './run.ts';
import { type FullName, nameText, pathOf } from './session.ts';
import { columnsOf, connectorContext, connectorTable } from './sources.ts';
import { tableSource } from './table-source.ts';

/** A statement that is bound, and has read and written nothing yet. */
export interface PreparedWrite {
  explain(): Promise<string>;
  /** Fixes what the statement reads, and gives the function that writes it and counts the rows. */
  start(): Promise<() => Promise<number>>;
}

type Insertion = Pick<Insert, 'query' | 'columns' | 'partition' | 'overwrite'>;

export async function prepareInsert(run: Run, insert: Insert): Promise<PreparedWrite> {
  const name = run.session.qualify(insert.target.name);
  const resolved = await resolve(run.session, name, insert.target.options);
  if (resolved.kind === 'connector' || (resolved.kind === 'paimon' && resolved.system === undefined)) {
    return prepareInsertInto(run, name, resolved, insert);
  }
  throw invalid(`${nameText(name)} is ${kindOf(resolved)}, which cannot be written`, { position: insert.target.at });
}

export async function prepareInsertInto(
  run: Run,
  name: FullName,
  into: CatalogTable,
  insert: Insertion,
): Promise<PreparedWrite> {
  const definition = into.kind === 'paimon' ? definitionOf(into.table.schema) : into.definition;
  const sink =
    into.kind === 'paimon'
      ? tableSink(into.table)
      : await connectorSink(await connectorTable(run, name, definition), connectorContext(run));
  const compiled = await compileInsert(run.work, insert, targetOf(name, definition), run);
  return {
    explain: async () =>
      `${insert.overwrite ? 'Overwrite' : 'Insert into'} ${nameText(name)}\n${await compiled.explain()}`,
    async start() {
      const rows = await compiled.rows();
      return () => sink.write(run.work, rows, { overwrite: insert.overwrite, partition: compiled.partition });
    },
  };
}

function tableSink(table: Table): Sink {
  return { fields: table.fields, write: (work, rows, request) => writeTable(work, table, rows, request) };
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
  const target = { ...targetOf(name, definition), fields: table.fields, pinsPartitions: keyed && !movesKeys(table) };
  const compiled = await compileModification(run.work, statement, target, run);
  return {
    explain: async () => `${verb} ${nameText(name)}\n${await compiled.explain(withoutRowIds(table))}`,
    start: async () => () => modifyTable(run.work, table, verb, (current) => compiled.changes(current)),
  };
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
export async function runWrites(writes: readonly PreparedWrite[]): Promise<Outcome> {
  const started = [];
  for (const write of writes) started.push(await write.start());
  let count = 0;
  for (const finish of started) count += await finish();
  return { kind: 'count', count };
}

export async function truncate(run: Run, name: Name): Promise<Outcome> {
  const { table } = await resolvePaimon(run.session, run.session.qualify(name), 'be truncated');
  await dropPartitions(run.work, table, ALWAYS);
  return DONE;
}
