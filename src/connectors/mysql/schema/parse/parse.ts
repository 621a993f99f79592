import { invalid } from '../../../../types/errors.ts';
import type { TableId } from '../../../capture.ts';
import type { SessionState, StatementEvent } from '../../binlog/events.ts';
import { droppingIndex, readAlterations } from './alterations.ts';
import { readElement, readOptions } from './elements.ts';
import { DdlReader } from './reader.ts';
import type { DdlStatement, TableDefinition, TableOptions } from './statement.ts';

export type LoggedStatement = Pick<StatementEvent, 'sql' | 'database' | 'session'>;

/** It never fails: what it does not understand is `unreadable`. */
export function parseDdl({ sql, database, session }: LoggedStatement): DdlStatement {
  const reader = new DdlReader(sql, database, session);
  const statement = reader.attempt(() => readStatement(reader));
  return statement.kind === 'create-table' && isMisprinted(sql, session)
    ? { ...statement, body: undefined }
    : statement;
}

/**
 * The server logs some CREATE TABLEs as it would show them, with backslashes whatever the session's mode. It leaves out
 * the character set under sql_mode ANSI, and where the table is LIKE a temporary one.
 */
function isMisprinted(sql: string, session: SessionState): boolean {
  if (!/^CREATE TABLE [^\n]*[`"] \(\n {2}[`"]/.test(sql)) return false;
  if (session.noBackslashEscapes && sql.includes('\\')) return true;
  const options = sql.slice(sql.lastIndexOf('\n)'));
  return !options.includes('CHARSET=') && (session.ansiQuotes || !options.endsWith('START TRANSACTION'));
}

function readStatement(reader: DdlReader): DdlStatement {
  if (reader.accept('CREATE TABLE')) {
    const ifNotExists = reader.accept('IF NOT EXISTS') !== undefined;
    const table = reader.tableName();
    const body = reader.attempt(() =>
      reader.accept('LIKE', '( LIKE') ? { kind: 'like' as const, model: reader.tableName() } : readDefinition(reader),
    );
    return { kind: 'create-table', table, ifNotExists, body };
  }
  if (reader.accept('ALTER TABLE')) {
    return { kind: 'alter-table', table: reader.tableName(), alterations: readAlterations(reader) };
  }
  if (reader.accept('DROP INDEX')) {
    const alterations = droppingIndex(reader.name());
    reader.expect('ON');
    return { kind: 'alter-table', table: reader.tableName(), alterations };
  }
  if (reader.accept('RENAME TABLE', 'RENAME TABLES')) {
    const renames = reader.list(() => {
      const from = reader.tableName();
      reader.expect('TO');
      return { from, to: reader.tableName() };
    });
    return { kind: 'rename-tables', renames };
  }
  if (reader.accept('DROP TABLE', 'DROP TABLES')) {
    reader.accept('IF EXISTS');
    return { kind: 'drop-tables', tables: reader.list(() => reader.tableName()) };
  }
  if (reader.accept('TRUNCATE TABLE', 'TRUNCATE')) return { kind: 'truncate', tables: [reader.tableName()] };
  return readDatabaseStatement(reader) ?? readWrite(reader) ?? { kind: 'other' };
}

function readDefinition(reader: DdlReader): TableDefinition {
  const elements = reader.tuple(() => readElement(reader)).flat();
  const options: TableOptions = {};
  reader.list(() => readOptions(reader, options));
  for (; !reader.done; reader.skip()) {
    if (reader.seesAny('SELECT', '( SELECT', 'AS')) throw invalid('it was logged without its rows');
  }
  return {
    kind: 'columns',
    columns: elements.flatMap((element) => (element.kind === 'define-column' ? element.column : [])),
    primaryKey: elements.flatMap((element) => (element.kind === 'add-primary-key' ? element.columns : [])),
    options,
  };
}

function readDatabaseStatement(reader: DdlReader): DdlStatement | undefined {
  if (reader.accept('CREATE DATABASE', 'CREATE SCHEMA')) {
    const ifNotExists = reader.accept('IF NOT EXISTS') !== undefined;
    return { kind: 'create-database', ifNotExists, database: reader.name(), encoding: readOptions(reader) };
  }
  if (reader.accept('ALTER DATABASE', 'ALTER SCHEMA')) {
    const isUnnamed = reader.seesAny('DEFAULT', 'CHARACTER', 'CHAR', 'CHARSET', 'COLLATE', 'ENCRYPTION', 'READ');
    const database = isUnnamed ? reader.database : reader.name();
    return { kind: 'alter-database', database, encoding: readOptions(reader) };
  }
  if (!reader.accept('DROP DATABASE', 'DROP SCHEMA')) return undefined;
  reader.accept('IF EXISTS');
  return { kind: 'drop-database', database: reader.name() };
}

/** Finds the tables that a write may change. Those that it only reads do not count, or pt-table-checksum would. */
function readWrite(reader: DdlReader): DdlStatement | undefined {
  if (reader.sees('WITH')) while (!reader.done && !reader.seesAny('UPDATE', 'DELETE')) reader.skip();
  const tables: TableId[] = [];
  if (reader.accept('INSERT', 'REPLACE')) {
    while (reader.accept('LOW_PRIORITY', 'HIGH_PRIORITY', 'DELAYED', 'IGNORE', 'INTO'));
    tables.push(reader.tableName());
  } else if (reader.accept('LOAD DATA', 'LOAD XML')) {
    while (!reader.accept('INTO TABLE')) reader.skip();
    tables.push(reader.tableName());
  } else if (reader.accept('UPDATE', 'DELETE')) {
    while (!reader.done && !reader.seesAny('SET', 'WHERE')) {
      const isName = reader.token.kind === 'word' || reader.token.kind === 'name';
      if (isName && reader.peek(2).key !== '*') tables.push(reader.tableName());
      else if (!reader.accept('(')) reader.skip();
    }
  } else return undefined;
  return { kind: 'write-rows', tables };
}
