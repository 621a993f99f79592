// Definitions from the server's information_schema.

import { LochanError, messageOf } from '../../../types/errors.ts';
import type { TableId } from '../../capture.ts';
import type { SessionState } from '../binlog/events.ts';
import type { MysqlConnection } from '../wire/connection.ts';
import { quoteName, quoteString, stringList } from '../wire/quote.ts';
import { modernName, mostBytesPerCharacter } from './collations.ts';
import { defineColumn, settled } from './define.ts';
import { asHelper, newGhost } from './ghosts.ts';
import { readType } from './parse/column-type.ts';
import { DdlReader } from './parse/reader.ts';
import { type SchemaState, tableKey } from './state.ts';
import type { MysqlColumn, MysqlTable } from './table.ts';

type Connection = Pick<MysqlConnection, 'query'>;
/** It hears of each label that was taken from a row. */
type LabelListener = (column: string, label: number) => void;
type Row = readonly (string | null)[];

/** How the server prints types. */
const PRINTED: SessionState = {
  ansiQuotes: false,
  noBackslashEscapes: false,
  realAsFloat: false,
  serverCharset: undefined,
  explicitDefaultsForTimestamp: true,
};

/** The base tables that the account can see, outside the server's own databases. */
export async function listTables(connection: Connection): Promise<TableId[]> {
  const rows = await connection.query(`
    SELECT table_schema, table_name FROM information_schema.tables
    WHERE table_type = 'BASE TABLE' AND table_schema NOT IN ('mysql', 'sys', 'performance_schema') ORDER BY 1, 2`);
  return rows.map(idOf);
}

export async function readSchemaState(connection: Connection, wanted: (id: TableId) => boolean): Promise<SchemaState> {
  const all = await listTables(connection);
  const captured = new Set(all.filter(wanted).map(tableKey));
  const isCaptured = (id: TableId): boolean => captured.has(tableKey(id));
  const isGhost = (id: TableId): boolean => asHelper(id, isCaptured)?.isGhost === true;
  const tables = await readTables(
    connection,
    all.filter((id) => isCaptured(id) || isGhost(id)),
  );
  const databases = await connection.query(
    'SELECT schema_name, default_collation_name FROM information_schema.schemata',
  );
  const [server] = await connection.query('SELECT @@global.collation_server, @@lower_case_table_names');
  return {
    tables: tables.filter(isCaptured),
    ghosts: tables.filter(isGhost).map(newGhost),
    databases: databases.map(([name, collation]) => ({ name: name!, collation: modernName(collation!) })),
    serverCollation: modernName(server![0]!),
    lowerCaseTableNames: Number(server![1]),
  };
}

/** Tables that do not exist are left out. */
export async function readTables(
  connection: Connection,
  ids: readonly TableId[],
  onLabel?: LabelListener,
): Promise<MysqlTable[]> {
  if (ids.length === 0) return [];
  const [databases, names] = [stringList(ids.map((id) => id.database)), stringList(ids.map((id) => id.name))];
  const select = async (columns: string, view: string, rest: string): Promise<Map<string, Row[]>> => {
    const rows = await connection.query(`
      SELECT table_schema, table_name, ${columns} FROM information_schema.${view}
      WHERE table_schema IN ${databases} AND table_name IN ${names} ${rest}`);
    const byTable = new Map(ids.map((id): [string, Row[]] => [tableKey(id), []]));
    for (const row of rows) byTable.get(tableKey(idOf(row)))?.push(row.slice(2));
    return byTable;
  };
  // A generated primary key is in the binlog even where the server is set to hide it.
  await connection.query('/*!80030 SET show_gipk_in_create_table_and_information_schema = ON */');
  const options = await select('table_collation, table_comment', 'tables', "AND table_type = 'BASE TABLE'");
  const keys = await select('column_name', 'statistics', "AND index_name = 'PRIMARY' ORDER BY seq_in_index");
  const columns = await select(
    'column_name, column_type, is_nullable, collation_name, column_default, column_comment, extra, ordinal_position',
    'columns',
    '',
  );

  const tables: MysqlTable[] = [];
  for (const { database, name } of ids) {
    const key = tableKey({ database, name });
    const [collation, comment] = options.get(key)![0] ?? [];
    const described = columns.get(key)!.sort((left, right) => Number(left.at(-1)) - Number(right.at(-1)));
    if (!collation || described.length === 0) continue;
    const table = describe({ database, name }, () =>
      settled({
        database,
        name,
        columns: described.map(columnOf),
        primaryKey: keys.get(key)!.map(([column]) => column!),
        collation: modernName(collation),
        comment: comment ?? undefined,
      }),
    );
    tables.push(await withTrueLabels(connection, table, onLabel));
  }
  return tables;
}

function describe({ database, name }: TableId, read: () => MysqlTable): MysqlTable {
  try {
    return read();
  } catch (cause) {
    const message = `cannot read the definition of ${database}.${name}, as ${messageOf(cause)}`;
    throw new LochanError('unsupported', message, { cause });
  }
}

function idOf([database, name]: Row): TableId {
  return { database: database!, name: name! };
}

function columnOf([name, type, nullable, collation, initial, comment, extra]: Row): MysqlColumn {
  const written = readType(new DdlReader(type!, '', PRINTED));
  const isSql = extra!.includes('DEFAULT_GENERATED') || /^(bit|binary|varbinary)$/.test(written.type);
  const generated = /(VIRTUAL|STORED) GENERATED/.exec(extra!)?.[1]?.toLowerCase() as MysqlColumn['generated'];
  return defineColumn(
    {
      name: name!,
      ...written,
      nullable: nullable === 'YES',
      default: typeof initial !== 'string' ? undefined : isSql ? initial : quoteString(initial),
      comment: comment ?? undefined,
      generated,
      invisible: extra!.includes('INVISIBLE') || undefined,
    },
    modernName(collation ?? 'binary'),
  );
}

/** The positions of the labels in which a question mark may stand for a character beyond U+FFFF, as the server prints it. */
export function doubtfulLabels({ labels = [], charset }: MysqlColumn): number[] {
  return labels.flatMap((label, at) => (label.includes('?') && mostBytesPerCharacter(charset!) >= 4 ? at : []));
}

/** Only rows tell the true labels. */
async function withTrueLabels(connection: Connection, table: MysqlTable, onLabel?: LabelListener): Promise<MysqlTable> {
  const columns = [...table.columns];
  for (const [index, column] of columns.entries()) {
    if (doubtfulLabels(column).length === 0) continue;
    const [name, labels] = [quoteName(column.name), [...column.labels!]];
    const values = await connection.query(`
      SELECT DISTINCT CAST(${name} AS UNSIGNED), ${name} FROM ${quoteName(table.database)}.${quoteName(table.name)}
      WHERE CAST(${name} AS UNSIGNED) > 0`);
    for (const [number, text] of values) {
      const members = column.type === 'enum' ? [text!] : text!.split(',');
      for (const at of labels.keys()) {
        if (!hasLabel(column, BigInt(number!), at)) continue;
        labels[at] = members.shift() ?? '';
        onLabel?.(column.name, at);
      }
    }
    columns[index] = { ...column, labels };
  }
  return { ...table, columns };
}

/** Whether the stored number of an ENUM or a SET has the label at this position. */
export function hasLabel({ type }: MysqlColumn, number: bigint, at: number): boolean {
  return type === 'enum' ? number === BigInt(at + 1) : ((number >> BigInt(at)) & 1n) === 1n;
}
