import { ALWAYS } from '../expr/predicate.ts';
import { compileModification } from '../sql/compile.ts';
import type { MergeClause, Modification, Name } from '../sql/parse/ast.ts';
import type { Source } from '../sql/ports.ts';
import { blobFields } from '../table/blob/spool.ts';
import { mergeEngineOf } from '../table/merge/engines.ts';
import { mergeOptions } from '../table/merge/options.ts';
import { asQueried } from '../table/schema/vectors.ts';
import type { Table } from '../table/table.ts';
import { splitsColumns } from '../table/tracking/options.ts';
import { dropPartitions, modifyTable } from '../table/write/modify.ts';
import { DONE, type Outcome } from './outcome.ts';
import { resolvePaimon } from './resolve.ts';
import type { Run } from './run.ts';
import { nameText } from './session.ts';
import { tableSource } from './table-source.ts';
import { type PreparedWrite, targetOf } from './writes.ts';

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

export async function truncate(run: Run, name: Name): Promise<Outcome> {
  const { table } = await resolvePaimon(run.session, run.session.qualify(name), 'be truncated');
  await dropPartitions(run.work, table, ALWAYS);
  return DONE;
}
