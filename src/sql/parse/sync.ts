// CREATE TABLE … AS TABLE and CREATE DATABASE … AS DATABASE, from after their second TABLE or DATABASE.
import { invalid } from '../../types/errors.ts';
import type { CreateTable, DatabaseSync, PlacedColumn, StatementBody } from './ast.ts';
import type { Cursor } from './cursor.ts';
import { hints } from './options.ts';

/** `addedColumns` reads the list of an ADD COLUMN. */
export function tableSync(cursor: Cursor, table: CreateTable, addedColumns: () => PlacedColumn[]): StatementBody {
  const { name, mode, temporary, columns, watermark } = table;
  const refuse = (problem: string, position = name.at): Error =>
    invalid(`CREATE TABLE … AS TABLE ${problem}`, { position });
  if (mode !== 'create' || temporary) throw refuse('makes a lasting table, and replaces none');
  const declared = columns[0] ?? watermark;
  if (declared)
    throw refuse(
      'takes its columns from the source; only a PRIMARY KEY may be declared, and ADD COLUMN adds more',
      declared.at,
    );
  const [source, hint] = [cursor.name(), hints(cursor)];
  const added = cursor.accept('ADD', 'COLUMN') ? addedColumns() : [];
  const stray = added.find(({ parents, column }) => parents.length > 0 || column.kind === 'physical');
  if (stray) throw refuse("can add only 'name AS expression' and METADATA columns", stray.column.at);
  return { kind: 'sync', parts: [{ ...table, kind: 'table', source, hint, added }] };
}

export function databaseSync(
  cursor: Cursor,
  target: Pick<DatabaseSync, 'name' | 'ifNotExists' | 'options'>,
): StatementBody {
  const [source, early] = [cursor.name(), hints(cursor)];
  const all = !cursor.accept('INCLUDING') || cursor.accept('ALL', 'TABLES');
  if (!all) cursor.expect('TABLE');
  const including = all ? undefined : cursor.string();
  const excluding = cursor.accept('EXCLUDING', 'TABLE') ? cursor.string() : undefined;
  const hint = { ...early, ...hints(cursor) };
  return { kind: 'sync', parts: [{ ...target, kind: 'database', source, including, excluding, hint }] };
}
