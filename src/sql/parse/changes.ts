// INSERT, UPDATE, DELETE and MERGE, from after their first word.
import type {
  Assignment,
  Expression,
  Insert,
  MergeClause,
  Modification,
  PartitionSpec,
  TableReference,
} from './ast.ts';
import type { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';
import { alias, fromItem, tableReference } from './from.ts';
import { query, seesSubquery, valuesRow } from './queries.ts';

export function insert(cursor: Cursor): Insert {
  const overwrite = cursor.oneOf('INTO', 'OVERWRITE') === 'OVERWRITE';
  cursor.accept('TABLE');
  const target = tableReference(cursor);
  const columnList = (): Insert['columns'] =>
    cursor.sees('(') && !seesSubquery(cursor) ? cursor.identifiers() : undefined;
  const early = columnList();
  const partition = cursor.sees('PARTITION') ? partitionSpec(cursor) : [];
  return { kind: 'insert', target, overwrite, partition, columns: early ?? columnList(), query: query(cursor) };
}

export function partitionSpec(cursor: Cursor): PartitionSpec {
  cursor.expect('PARTITION');
  return cursor.tuple(assignment);
}

function assignment(cursor: Cursor): Assignment {
  const column = cursor.identifier();
  cursor.expect('=');
  return { column, value: expression(cursor) };
}

function assignments(cursor: Cursor, target: TableReference): Assignment[] {
  const qualifier = target.alias?.name ?? target.name.parts.at(-1);
  return cursor.list(() => {
    if (cursor.token.text === qualifier && cursor.peek(1).key === '.') cursor.index += 2;
    cursor.refuse([cursor.token.key, '.'], 'assigning to a field of a ROW', 'assign the whole column, with ROW(…)');
    return assignment(cursor);
  });
}

function aliasedTarget(cursor: Cursor): TableReference {
  return { ...tableReference(cursor), alias: alias(cursor) };
}

function where(cursor: Cursor): Expression | undefined {
  return cursor.accept('WHERE') ? expression(cursor) : undefined;
}

export function update(cursor: Cursor): Modification {
  const target = aliasedTarget(cursor);
  cursor.expect('SET');
  return { kind: 'update', target, assignments: assignments(cursor, target), where: where(cursor) };
}

export function deletion(cursor: Cursor): Modification {
  cursor.expect('FROM');
  return { kind: 'delete', target: aliasedTarget(cursor), where: where(cursor) };
}

export function merge(cursor: Cursor): Modification {
  cursor.expect('INTO');
  const target = aliasedTarget(cursor);
  cursor.expect('USING');
  const source = fromItem(cursor);
  cursor.expect('ON');
  const on = expression(cursor);
  const clauses = [mergeClause(cursor, target)];
  while (cursor.sees('WHEN')) clauses.push(mergeClause(cursor, target));
  return { kind: 'merge', target, source, on, clauses };
}

function mergeClause(cursor: Cursor, target: TableReference): MergeClause {
  const { at } = cursor;
  cursor.expect('WHEN');
  const matched = !cursor.accept('NOT');
  cursor.expect('MATCHED');
  const bySource = !matched && cursor.accept('BY') && cursor.oneOf('SOURCE', 'TARGET') === 'SOURCE';
  const when = matched ? 'matched' : bySource ? 'notMatchedBySource' : 'notMatched';
  const condition = cursor.accept('AND') ? expression(cursor) : undefined;
  cursor.expect('THEN');
  return { at, when, condition, action: when === 'notMatched' ? mergeInsert(cursor) : mergeChange(cursor, target) };
}

function mergeChange(cursor: Cursor, target: TableReference): MergeClause['action'] {
  if (cursor.oneOf('UPDATE', 'DELETE') === 'DELETE') return { kind: 'delete' };
  cursor.expect('SET');
  return { kind: 'update', assignments: cursor.accept('*') ? '*' : assignments(cursor, target) };
}

function mergeInsert(cursor: Cursor): MergeClause['action'] {
  cursor.expect('INSERT');
  if (cursor.accept('*')) return { kind: 'insert', columns: undefined, values: '*' };
  const columns = cursor.sees('(') ? cursor.identifiers() : undefined;
  cursor.expect('VALUES');
  return { kind: 'insert', columns, values: valuesRow(cursor) };
}
