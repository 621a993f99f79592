// MySQL's SHOW and DESCRIBE, as queries on information_schema.
import type { Cursor } from '../../../sql/parse/cursor.ts';
import { backquote } from '../../../types/data-type.ts';
import { quoteString } from '../../../types/scalar-text.ts';
import type { Client } from '../client.ts';
import { createStatement } from '../schema/create-statement.ts';
import { INFORMATION_SCHEMA, OWN_CATALOG } from '../schema/objects.ts';

interface Listing {
  readonly table: string;
  /** `Heading=COLUMN`, or just the heading where the column has that name. A `+` stands for a space. */
  readonly columns: string;
  readonly where?: string;
  readonly order?: string;
}

const ROUTINES =
  'Db=ROUTINE_SCHEMA Name=ROUTINE_NAME Type=ROUTINE_TYPE Definer Modified=LAST_ALTERED Created Security_type Comment=ROUTINE_COMMENT';
const VARIABLES = 'Variable_name Value=VARIABLE_VALUE';
const DIAGNOSTICS = 'Level Code Message';

/** Those that concern no database, by their keywords. */
const OF_SERVER: Readonly<Record<string, Listing>> = {
  DATABASES: { table: 'SCHEMATA', columns: 'Database=SCHEMA_NAME', order: 'SCHEMA_NAME' },
  VARIABLES: { table: 'SESSION_VARIABLES', columns: VARIABLES, order: 'VARIABLE_NAME' },
  STATUS: { table: 'SESSION_STATUS', columns: VARIABLES, order: 'VARIABLE_NAME' },
  WARNINGS: { table: 'SESSION_DIAGNOSTICS', columns: DIAGNOSTICS },
  ERRORS: { table: 'SESSION_DIAGNOSTICS', columns: DIAGNOSTICS, where: "LEVEL = 'Error'" },
  PROCESSLIST: { table: 'PROCESSLIST', columns: 'Id User Host db Command Time State Info', order: 'ID' },
  ENGINES: { table: 'ENGINES', columns: 'Engine Support Comment Transactions XA Savepoints' },
  PLUGINS: { table: 'PLUGINS', columns: 'Name=PLUGIN_NAME Status=PLUGIN_STATUS Type=PLUGIN_TYPE' },
  COLLATION: {
    table: 'COLLATIONS',
    columns:
      'Collation=COLLATION_NAME Charset=CHARACTER_SET_NAME Id Default=IS_DEFAULT Compiled=IS_COMPILED Sortlen Pad_attribute',
  },
  'CHARACTER SET': {
    table: 'CHARACTER_SETS',
    columns: 'Charset=CHARACTER_SET_NAME Description Default+collation=DEFAULT_COLLATE_NAME Maxlen',
  },
  'PROCEDURE STATUS': { table: 'ROUTINES', columns: ROUTINES },
  'FUNCTION STATUS': { table: 'ROUTINES', columns: ROUTINES },
  TRIGGERS: { table: 'TRIGGERS', columns: 'Trigger=TRIGGER_NAME Event=EVENT_MANIPULATION Table=EVENT_OBJECT_TABLE' },
  EVENTS: { table: 'EVENTS', columns: 'Db=EVENT_SCHEMA Name=EVENT_NAME Status' },
};
const SYNONYMS: Readonly<Record<string, string>> = { SCHEMAS: 'DATABASES', CHARSET: 'CHARACTER SET' };

const TABLE_STATUS = `Name=TABLE_NAME Engine Version Row_format Rows=TABLE_ROWS Avg_row_length Data_length Max_data_length Index_length
  Data_free Auto_increment Create_time Update_time Check_time Collation=TABLE_COLLATION Checksum Create_options Comment=TABLE_COMMENT`;
const COLUMNS = 'Field=COLUMN_NAME Type=COLUMN_TYPE Null=IS_NULLABLE Key=COLUMN_KEY Default=COLUMN_DEFAULT Extra';
const FULL_COLUMNS = `${COLUMNS.replace('Null=', 'Collation=COLLATION_NAME Null=')} Privileges Comment=COLUMN_COMMENT`;
const INDEXES = `Table=TABLE_NAME Non_unique Key_name=INDEX_NAME Seq_in_index Column_name Collation Cardinality Sub_part Packed
  Null=NULLABLE Index_type Comment Index_comment Visible=IS_VISIBLE Expression`;

type Columns = readonly (readonly [heading: string, column: string])[];

function columnsOf(text: string): Columns {
  return text.split(/\s+/).map((entry) => {
    const [heading, column = heading!.toUpperCase()] = entry.split('=');
    return [heading!.replace('+', ' '), column];
  });
}

/** The query that answers the statement; undefined if that is one of Flink's, or neither SHOW nor DESCRIBE. */
export async function showQuery(cursor: Cursor, client: Client): Promise<string | undefined> {
  if (cursor.acceptOneOf('DESCRIBE', 'DESC')) {
    const name = cursor.seesIdentifier() ? cursor.name() : undefined;
    if (!name || name.parts.length > 2 || !cursor.done) return undefined;
    return columnsQuery(cursor, client, name.parts, COLUMNS);
  }
  if (!cursor.accept('SHOW')) return undefined;
  if (cursor.accept('CREATE') && cursor.acceptOneOf('TABLE', 'VIEW')) {
    const row = await createStatement(client, cursor.name());
    return `SELECT ${row.map(([heading, value]) => `CAST(${quoteString(value)} AS STRING) AS ${backquote(heading)}`)}`;
  }
  if (cursor.index > 1) return undefined;
  const isFull = cursor.accept('FULL');
  cursor.acceptOneOf('GLOBAL', 'SESSION', 'LOCAL', 'STORAGE');
  if (cursor.accept('GRANTS')) return grantsQuery(client);
  if (cursor.acceptOneOf('COLUMNS', 'FIELDS'))
    return columnsQuery(cursor, client, tableIn(cursor), isFull ? FULL_COLUMNS : COLUMNS);
  if (cursor.acceptOneOf('INDEX', 'INDEXES', 'KEYS')) {
    const where = await aboutTable(client, tableIn(cursor));
    return select(cursor, { table: 'STATISTICS', where, order: 'SEQ_IN_INDEX' }, columnsOf(INDEXES));
  }
  const isStatus = cursor.accept('TABLE', 'STATUS');
  if (isStatus || cursor.accept('TABLES')) {
    const parts = cursor.acceptOneOf('FROM', 'IN') ? cursor.name().parts : [client.lake.current.database];
    if (parts.length > 1 || cursor.sees('NOT') || cursor.sees('ILIKE')) return undefined;
    const database = await client.requireDatabase(parts[0]!);
    const names: Columns = [[`Tables_in_${database}`, 'TABLE_NAME'], ...(isFull ? columnsOf('Table_type') : [])];
    const listing = { table: 'TABLES', where: `TABLE_SCHEMA = ${quoteString(database)}`, order: 'TABLE_NAME' };
    return select(cursor, listing, isStatus ? columnsOf(TABLE_STATUS) : names);
  }
  const keywords = [...Object.keys(OF_SERVER), ...Object.keys(SYNONYMS)].find((keys) =>
    cursor.accept(...keys.split(' ')),
  );
  if (keywords === undefined) return undefined;
  if (cursor.acceptOneOf('FROM', 'IN')) {
    if (keywords === 'DATABASES') return undefined;
    cursor.name();
  }
  const listing = OF_SERVER[SYNONYMS[keywords] ?? keywords]!;
  return select(cursor, listing, columnsOf(listing.columns));
}

function grantsQuery({ access, account }: Client): string {
  const grant = `GRANT ${access === 'full' ? 'ALL PRIVILEGES' : 'SELECT, SHOW VIEW'} ON *.* TO ${account}`;
  return `SELECT ${quoteString(grant)} AS ${backquote(`Grants for ${account}`)}`;
}

/** `FROM table [FROM database]`. */
function tableIn(cursor: Cursor): readonly string[] {
  cursor.oneOf('FROM', 'IN');
  const { parts } = cursor.name();
  return cursor.acceptOneOf('FROM', 'IN') ? [cursor.identifier().name, parts.at(-1)!] : parts;
}

/** The condition for one table's rows. It must exist. */
async function aboutTable(client: Client, parts: readonly string[]): Promise<string> {
  const name = client.lake.session.qualify({ parts, at: { line: 1, column: 1 } });
  await client.describe(name);
  const catalog = name.catalog === client.lake.current.catalog ? OWN_CATALOG : name.catalog;
  const [inCatalog, database, table] = [
    catalog,
    await client.requireDatabase(name.database, name.catalog),
    name.name,
  ].map(quoteString);
  return `TABLE_CATALOG = ${inCatalog} AND TABLE_SCHEMA = ${database} AND TABLE_NAME = ${table}`;
}

async function columnsQuery(
  cursor: Cursor,
  client: Client,
  parts: readonly string[],
  columns: string,
): Promise<string> {
  return select(
    cursor,
    { table: 'COLUMNS', where: await aboutTable(client, parts), order: 'ORDINAL_POSITION' },
    columnsOf(columns),
  );
}

/** Reads the statement's LIKE, WHERE or LIMIT, whose tokens stay as they are but for the headings. */
function select(cursor: Cursor, { table, where = 'TRUE', order }: Omit<Listing, 'columns'>, columns: Columns): string {
  const keyword = cursor.acceptOneOf('LIKE', 'WHERE', 'LIMIT');
  if (!keyword && !cursor.done) throw cursor.expected('LIKE, WHERE or the end of the statement');
  const rest: string[] = [];
  while (!cursor.done) {
    const { kind, text } = cursor.advance();
    const column =
      kind === 'string' ? undefined : columns.find(([heading]) => heading.toLowerCase() === text.toLowerCase());
    // Variables are in lower case, and MySQL ignores case in their names.
    const value =
      kind === 'string' && table === 'SESSION_VARIABLES' && keyword === 'LIKE'
        ? quoteString(text.toLowerCase())
        : undefined;
    rest.push(
      column && (kind === 'quoted' || text.toUpperCase() !== 'NULL')
        ? backquote(column[1])
        : (value ?? cursor.writtenText(cursor.index - 1)),
    );
  }
  const subject = keyword === 'LIKE' ? `${backquote(columns[0]![1])} LIKE ` : '';
  const condition = keyword === 'LIKE' || keyword === 'WHERE' ? ` AND (${subject}${rest.join(' ')})` : '';
  const items = columns.map(([heading, column]) => `${backquote(column)} AS ${backquote(heading)}`);
  const tail = `${order ? ` ORDER BY ${order}` : ''}${keyword === 'LIMIT' ? ` LIMIT ${rest.join(' ')}` : ''}`;
  return `SELECT ${items} FROM ${INFORMATION_SCHEMA}.${table} WHERE ${where}${condition}${tail}`;
}
