// From a definition as written to the table that the server makes of it.
import { invalid, unsupported } from '../../../types/errors.ts';
import type { TableId } from '../../capture.ts';
import { charsetOf, collationOf, mostBytesPerCharacter } from './collations.ts';
import type { ColumnDefinition, TableDefinition } from './parse/statement.ts';
import { BLOB_TYPES, type MysqlColumn, type MysqlTable, type MysqlTypeName, TEXT_TYPES } from './table.ts';

/** What TINYTEXT, TEXT, MEDIUMTEXT and LONGTEXT hold, as do the BLOBs. */
const CAPACITY_BYTES = [2 ** 8 - 1, 2 ** 16 - 1, 2 ** 24 - 1, Number.POSITIVE_INFINITY];
const MOST_VARCHAR_BYTES = 65535;
const AS_BYTES = new Map<MysqlTypeName, MysqlTypeName>([
  ['char', 'binary'],
  ['varchar', 'varbinary'],
  ...TEXT_TYPES.map((type, size) => [type, BLOB_TYPES[size]!] as const),
]);

export function defineTable(id: TableId, definition: TableDefinition, databaseCollation: string): MysqlTable {
  const collation = collationOf(definition.options, databaseCollation);
  return settled({
    ...id,
    columns: definition.columns.map((column) => defineColumn(column, collation)),
    primaryKey: [...definition.primaryKey, ...inlineKey(definition.columns)],
    collation,
    comment: definition.options.comment,
  });
}

export function inlineKey(columns: readonly ColumnDefinition[]): string[] {
  return columns.filter((column) => column.primaryKey).map((column) => column.name);
}

/** Gives key columns their own spelling and NOT NULL, and leaves out what is empty. */
export function settled(table: MysqlTable): MysqlTable {
  const key = table.primaryKey.map((name) => table.columns[columnIndex(table.columns, name)]!);
  const twice = table.columns.find((column, index) => columnIndex(table.columns, column.name) !== index);
  if (twice) throw invalid(`the table has a column '${twice.name}' already`);
  const columns = table.columns.map((column) =>
    withoutGaps({ ...column, nullable: column.nullable && !key.includes(column) }),
  );
  return withoutGaps({ ...table, columns, primaryKey: key.map((column) => column.name) });
}

function withoutGaps<T extends MysqlColumn | MysqlTable>(described: T): T {
  const members = Object.entries({ ...described, comment: described.comment || undefined });
  return Object.fromEntries(members.filter(([, value]) => value !== undefined)) as T;
}

export function sameName(left: string, right: string): boolean {
  return left === right || (left.length === right.length && left.toLowerCase() === right.toLowerCase());
}

export function columnIndex(columns: readonly { readonly name: string }[], name: string): number {
  const index = columns.findIndex((column) => sameName(column.name, name));
  if (index < 0) throw invalid(`the table has no column '${name}'`);
  return index;
}

export function defineColumn(definition: ColumnDefinition, tableCollation: string): MysqlColumn {
  const { binaryCollation, rawLabels, primaryKey: _, ...column } = definition;
  if (!isTextual(column)) return sized({ ...column, charset: undefined, collation: undefined });
  let collation = collationOf(column, tableCollation);
  const charset = charsetOf(collation);
  if (binaryCollation && column.collation === undefined && charset !== 'binary') collation = `${charset}_bin`;
  if (rawLabels && !/^(utf8mb.|binary)$/.test(charset) && !isAscii(column.labels!, charset)) {
    throw unsupported(`a hexadecimal label in ${charset}`, { remedy: 'write the label as text' });
  }
  return encoded(column, collation);
}

function isAscii(labels: readonly string[], charset: string): boolean {
  return !/^(ucs2|utf16|utf32)/.test(charset) && /^[ -~]*$/.test(labels.join(''));
}

function isTextual({ type, labels }: MysqlColumn): boolean {
  return AS_BYTES.has(type) || labels !== undefined;
}

/** As CONVERT TO CHARACTER SET leaves a column. The server may also widen a TEXT, which changes nothing in the lake. */
export function converted(column: MysqlColumn, collation: string): MysqlColumn {
  return column.charset === undefined || column.charset === 'binary' ? column : encoded(column, collation);
}

function encoded(column: MysqlColumn, collation: string): MysqlColumn {
  const charset = charsetOf(collation);
  if (column.labels) {
    const labels = charset === 'binary' ? column.labels : column.labels.map((label) => label.replace(/ +$/, ''));
    return { ...column, charset, collation, labels };
  }
  if (charset !== 'binary') return sized({ ...column, charset, collation });
  return sized({ ...column, type: AS_BYTES.get(column.type)!, charset: undefined, collation: undefined });
}

/** TEXT(n), BLOB(n), and a VARCHAR that is too long, become the smallest type that holds them. */
function sized(column: MysqlColumn): MysqlColumn {
  const { type, length, charset } = column;
  if (length === undefined) return column;
  const bytes = length * mostBytesPerCharacter(charset ?? 'binary');
  const isTooLong = (type === 'varchar' || type === 'varbinary') && bytes > MOST_VARCHAR_BYTES;
  if (type !== 'text' && type !== 'blob' && !isTooLong) return column;
  const size = CAPACITY_BYTES.findIndex((capacity) => bytes <= capacity);
  return { ...column, type: (charset === undefined ? BLOB_TYPES : TEXT_TYPES)[size]!, length: undefined };
}
