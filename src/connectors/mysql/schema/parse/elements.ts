// The items of a table's definition: columns, keys and options.
import { readType } from './column-type.ts';
import type { DdlReader } from './reader.ts';
import type { Alteration, ColumnDefinition, Encoding, TableOptions } from './statement.ts';

const INDEXES = ['INDEX', 'KEY', 'UNIQUE', 'FULLTEXT', 'SPATIAL', 'FOREIGN', 'CHECK'];

/** Each takes one value, and changes nothing that is tracked. */
const PLAIN_OPTIONS = `AUTOEXTEND_SIZE AUTO_INCREMENT AVG_ROW_LENGTH CHECKSUM COMPRESSION CONNECTION DELAY_KEY_WRITE
  ENCRYPTION ENGINE ENGINE_ATTRIBUTE INSERT_METHOD KEY_BLOCK_SIZE MAX_ROWS MIN_ROWS PACK_KEYS PASSWORD ROW_FORMAT
  SECONDARY_ENGINE SECONDARY_ENGINE_ATTRIBUTE STATS_AUTO_RECALC STATS_PERSISTENT STATS_SAMPLE_PAGES STORAGE
  TABLESPACE TABLE_CHECKSUM UNION ALGORITHM LOCK`
  .split(/\s+/)
  .concat('DATA DIRECTORY', 'INDEX DIRECTORY', 'DEFAULT ENCRYPTION', 'READ ONLY');

export const PARTITIONING = ['PARTITION BY', 'REMOVE PARTITIONING'];

/** A column or the primary key; nothing for other keys and constraints. */
export function readElement(reader: DdlReader): Alteration[] {
  if (reader.accept('CONSTRAINT') && !reader.seesAny('PRIMARY', ...INDEXES)) reader.name();
  if (reader.accept('PRIMARY KEY')) {
    while (!reader.sees('(')) reader.skip();
    const columns = reader.tuple(() => {
      const name = reader.name();
      reader.skipItem();
      return name;
    });
    reader.skipItem();
    return [{ kind: 'add-primary-key', columns }];
  }
  if (!reader.seesAny(...INDEXES)) return [{ kind: 'define-column', column: readColumn(reader) }];
  reader.skipItem();
  return [];
}

export function readColumn(reader: DdlReader): ColumnDefinition {
  const column: ColumnDefinition = { name: reader.name(), ...readType(reader) };
  while (!reader.atItemEnd && !reader.seesAny('FIRST', 'AFTER', ...PARTITIONING)) readAttribute(reader, column);
  return column;
}

function readAttribute(reader: DdlReader, column: ColumnDefinition): void {
  if (reader.accept('NOT NULL', 'AUTO_INCREMENT', 'SERIAL DEFAULT VALUE')) column.nullable = false;
  else if (reader.accept('NULL')) column.nullable = true;
  else if (reader.accept('PRIMARY KEY', 'KEY')) column.primaryKey = true;
  else if (reader.accept('DEFAULT')) column.default = readDefault(reader);
  else if (reader.accept('COMMENT')) column.comment = reader.take('string');
  else if (reader.accept('INVISIBLE')) column.invisible = true;
  else if (reader.accept('VISIBLE')) column.invisible = undefined;
  else if (reader.accept('BINARY')) column.binaryCollation = true;
  else if (reader.accept('ASCII')) column.charset = 'latin1';
  else if (reader.accept('UNICODE')) column.charset = 'ucs2';
  else if (reader.accept('BYTE')) column.charset = 'binary';
  else if (reader.accept('GENERATED ALWAYS AS', 'AS')) {
    reader.skip();
    column.generated = reader.accept('STORED', 'VIRTUAL') === 'STORED' ? 'stored' : 'virtual';
  } else if (!readEncoding(reader, column)) skipAttribute(reader);
}

function skipAttribute(reader: DdlReader): void {
  if (reader.accept('CONSTRAINT') && !reader.sees('CHECK')) reader.name();
  if (reader.accept('CHECK', 'COLUMN_FORMAT', 'STORAGE', 'SRID', 'ENGINE_ATTRIBUTE', 'SECONDARY_ENGINE_ATTRIBUTE')) {
    reader.accept('=');
    reader.skip();
  } else if (reader.accept('ON UPDATE')) readDefault(reader);
  else if (reader.accept('REFERENCES')) {
    reader.tableName();
    if (reader.sees('(')) reader.skip();
    while (reader.accept('MATCH', 'ON DELETE', 'ON UPDATE')) {
      reader.accept('SET', 'NO');
      reader.skip();
    }
  } else reader.expect('UNIQUE KEY', 'UNIQUE', 'NOT ENFORCED', 'ENFORCED', 'NOT SECONDARY');
}

/** A literal, the current time, or an expression in brackets. Undefined for NULL. */
export function readDefault(reader: DdlReader): string | undefined {
  if (reader.accept('NULL')) return undefined;
  return reader.textOf(() => {
    reader.accept('+', '-');
    const { kind, key } = reader.token;
    reader.skip();
    if (kind === 'word' && (reader.sees('(') || key.startsWith('_'))) reader.skip();
    // DEFAULT.5 is cut as if it were a name with a dot.
    if (key === '.') reader.skip();
    while (reader.token.kind === 'string') reader.skip();
  });
}

/** Reads a character set or a collation, if one comes next. */
export function readEncoding(reader: DdlReader, encoding: Encoding): boolean {
  const spellings = ['CHARACTER SET', 'CHAR SET', 'CHARSET', 'COLLATE'];
  const found = reader.accept(...spellings.flatMap((spelling) => [spelling, `DEFAULT ${spelling}`]));
  if (found === undefined) return false;
  reader.accept('=');
  const name = reader.take('word', 'name', 'string').toLowerCase();
  if (!found.endsWith('COLLATE')) encoding.charset = name;
  else if (name !== 'default') encoding.collation = name;
  return true;
}

/** Reads the options of a table or a database that come next, as far as a comma. */
export function readOptions(reader: DdlReader, options: TableOptions = {}): TableOptions {
  while (!reader.atItemEnd && !reader.seesAny(...PARTITIONING)) {
    if (readEncoding(reader, options) || reader.accept('START TRANSACTION')) continue;
    const isComment = reader.sees('COMMENT');
    reader.expect('COMMENT', ...PLAIN_OPTIONS);
    reader.accept('=');
    if (isComment) options.comment = reader.take('string');
    else reader.skip();
  }
  return options;
}
