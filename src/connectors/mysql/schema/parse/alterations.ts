// The clauses of ALTER TABLE.
import { PARTITIONING, readColumn, readDefault, readElement, readEncoding, readOptions } from './elements.ts';
import type { DdlReader } from './reader.ts';
import type { Alteration, Encoding, Placement } from './statement.ts';

/** Each of these runs to the end of the statement, and may hold commas. */
const KEEPS_ROWS = [
  ...PARTITIONING,
  ...['ADD', 'ANALYZE', 'CHECK', 'COALESCE', 'DISCARD', 'OPTIMIZE', 'REBUILD', 'REORGANIZE', 'REPAIR'].map(
    (verb) => `${verb} PARTITION`,
  ),
  'DISCARD TABLESPACE',
  'ORDER BY',
];
const REMOVES_ROWS = ['DROP PARTITION', 'TRUNCATE PARTITION'];
const IMPORTS_ROWS = ['IMPORT PARTITION', 'IMPORT TABLESPACE'];

const UNTRACKED = [
  ...['DROP FOREIGN', 'DROP CHECK', 'ALTER INDEX', 'ALTER CHECK', 'ALTER CONSTRAINT', 'RENAME INDEX', 'RENAME KEY'],
  ...['ENABLE KEYS', 'DISABLE KEYS', 'FORCE', 'WITH VALIDATION', 'WITHOUT VALIDATION', 'UPGRADE PARTITIONING'],
  ...['SECONDARY_LOAD', 'SECONDARY_UNLOAD'],
];

/** It reads on after a clause that is not understood, as a later one may name a captured table. */
export function readAlterations(reader: DdlReader): Alteration[] {
  const alterations: Alteration[] = [];
  while (!reader.done) {
    const clause = reader.attempt(() => readWholeClause(reader));
    if (Array.isArray(clause)) alterations.push(...clause);
    else {
      alterations.push(clause);
      while (!reader.done && !reader.sees(',')) reader.skip();
    }
    reader.accept(',');
  }
  return alterations;
}

function readWholeClause(reader: DdlReader): Alteration[] {
  const clause = readClause(reader);
  if (reader.seesAny(...PARTITIONING)) reader.skipRest();
  if (!reader.done && !reader.sees(',')) throw reader.unexpected();
  return clause;
}

function readClause(reader: DdlReader): Alteration[] {
  if (reader.seesAny(...KEEPS_ROWS, ...REMOVES_ROWS, ...IMPORTS_ROWS, 'EXCHANGE PARTITION'))
    return readLastClause(reader);
  if (reader.accept(...UNTRACKED)) {
    reader.skipItem();
    return [];
  }
  if (reader.accept('ADD COLUMN', 'ADD')) return readAdd(reader);
  if (reader.accept('DROP')) return readDrop(reader);
  if (reader.accept('CHANGE COLUMN', 'CHANGE')) return [readChange(reader, reader.name())];
  if (reader.accept('MODIFY COLUMN', 'MODIFY')) return [readChange(reader, reader.token.text)];
  if (reader.accept('ALTER COLUMN', 'ALTER')) return [readEdit(reader)];
  if (reader.accept('RENAME COLUMN')) {
    const name = reader.name();
    reader.expect('TO');
    return [{ kind: 'edit-column', name, edit: { name: reader.name() } }];
  }
  if (reader.accept('RENAME TO', 'RENAME AS', 'RENAME =', 'RENAME'))
    return [{ kind: 'rename', to: reader.tableName() }];
  if (reader.accept('CONVERT TO')) {
    const encoding: Encoding = {};
    if (!readEncoding(reader, encoding)) throw reader.unexpected();
    readEncoding(reader, encoding);
    return [{ kind: 'convert', encoding }];
  }
  return [{ kind: 'options', options: readOptions(reader) }];
}

function readLastClause(reader: DdlReader): Alteration[] {
  const alterations: Alteration[] = [];
  if (reader.accept('EXCHANGE PARTITION')) {
    reader.name();
    reader.expect('WITH TABLE');
    alterations.push({ kind: 'replace-rows', other: reader.tableName(), adds: true });
  } else if (reader.accept(...IMPORTS_ROWS)) alterations.push({ kind: 'replace-rows', adds: true });
  else if (reader.accept(...REMOVES_ROWS)) alterations.push({ kind: 'replace-rows' });
  reader.skipRest();
  return alterations;
}

function readAdd(reader: DdlReader): Alteration[] {
  if (reader.sees('(')) return reader.tuple(() => readElement(reader)).flat();
  return readElement(reader).map((added) =>
    added.kind === 'define-column' ? { ...added, placement: readPlacement(reader) } : added,
  );
}

function readDrop(reader: DdlReader): Alteration[] {
  if (reader.accept('PRIMARY KEY')) return [{ kind: 'drop-primary-key' }];
  if (reader.accept('INDEX', 'KEY', 'CONSTRAINT')) return droppingIndex(reader.name());
  reader.accept('COLUMN');
  const name = reader.name();
  reader.accept('RESTRICT', 'CASCADE');
  return [{ kind: 'drop-column', name }];
}

export function droppingIndex(name: string): Alteration[] {
  return name.toUpperCase() === 'PRIMARY' ? [{ kind: 'drop-primary-key' }] : [];
}

function readChange(reader: DdlReader, replaces: string): Alteration {
  return { kind: 'define-column', replaces, column: readColumn(reader), placement: readPlacement(reader) };
}

function readEdit(reader: DdlReader): Alteration {
  const target = { kind: 'edit-column', name: reader.name() } as const;
  if (reader.accept('SET DEFAULT')) return { ...target, edit: { default: readDefault(reader) } };
  if (reader.accept('DROP DEFAULT')) return { ...target, edit: { default: undefined } };
  if (reader.accept('SET INVISIBLE')) return { ...target, edit: { invisible: true } };
  reader.expect('SET VISIBLE');
  return { ...target, edit: { invisible: undefined } };
}

function readPlacement(reader: DdlReader): Placement {
  if (reader.accept('FIRST')) return 'first';
  return reader.accept('AFTER') ? { after: reader.name() } : undefined;
}
