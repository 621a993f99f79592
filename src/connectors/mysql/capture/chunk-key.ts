// The leading columns of a primary key, by which a table is cut into ranges. Only MySQL ever orders their text.
import { INTEGER_TYPES, type MysqlColumn, type MysqlTable } from '../schema/table.ts';
import { columnType, type TypeMapping } from '../schema/types.ts';
import type { MysqlConnection } from '../wire/connection.ts';
import { quoteName, quoteString } from '../wire/quote.ts';
import type { Bound, TableName } from './position.ts';

/** Their text comes back from Unicode as it was. */
const FAITHFUL_CHARSET = /^(utf|ucs2|ascii|latin1|gb18030)/;
const SIDES = ['>', '<='] as const;

export const quoteTable = ({ database, name }: TableName): string => `${quoteName(database)}.${quoteName(name)}`;
export const isWholeNumber = ({ type }: MysqlColumn): boolean => INTEGER_TYPES.some((name) => name === type);
export const isBytes = ({ type }: MysqlColumn): boolean => type === 'binary' || type === 'varbinary';

/** Turns an expression of text into one that compares as the column does. Undefined if none can. */
function typed(column: MysqlColumn, text: string): string | undefined {
  if (isWholeNumber(column)) return `CAST(${text} AS ${column.unsigned ? 'UNSIGNED' : 'SIGNED'})`;
  if (isBytes(column)) return `UNHEX(${text})`;
  switch (column.type) {
    case 'decimal':
      return `CAST(${text} AS DECIMAL(65, ${column.scale}))`;
    case 'date':
    case 'datetime':
    case 'timestamp':
      return `CAST(${text} AS DATETIME(6))`;
    case 'char':
    case 'varchar':
      if (!FAITHFUL_CHARSET.test(column.charset!)) return undefined;
      return `CONVERT(${text} USING ${quoteName(column.charset!)}) COLLATE ${quoteName(column.collation!)}`;
    default:
      return undefined;
  }
}

export class ChunkKey {
  readonly columns: readonly MysqlColumn[];

  constructor(
    private readonly table: MysqlTable,
    readonly names: readonly string[],
  ) {
    this.columns = names.map((name) => table.columns.find((column) => column.name === name)!);
  }

  /** As many columns as the primary index keeps in one order, and the lake holds unchanged. There may be none. */
  static async choose(connection: MysqlConnection, table: MysqlTable, mapping: TypeMapping): Promise<ChunkKey> {
    const parts = await connection.records(`SHOW INDEX FROM ${quoteTable(table)} WHERE Key_name = 'PRIMARY'`);
    const end = new ChunkKey(table, table.primaryKey).columns.findIndex(
      (column, i) =>
        parts[i]?.Sub_part !== null ||
        parts[i]!.Collation !== parts[0]!.Collation ||
        typed(column, '') === undefined ||
        columnType(column, mapping).kind === 'BOOLEAN',
    );
    return new ChunkKey(table, table.primaryKey.slice(0, end < 0 ? undefined : end));
  }

  /** The WHERE clause for the rows after one bound, through another. */
  range(after: Bound | undefined, through: Bound | undefined): string {
    const names = this.names.map(quoteName);
    const sides = [after, through].flatMap((bound, i) => (bound ? [this.compare(names, SIDES[i]!, bound)] : []));
    return sides.length === 0 ? '' : `FORCE INDEX (PRIMARY) WHERE ${sides.join(' AND ')}`;
  }

  /** The key that lies so many rows after a bound. Undefined if the table ends first. */
  async boundAfter(connection: MysqlConnection, after: Bound | undefined, rows: number): Promise<Bound | undefined> {
    if (this.columns.length === 0) return undefined;
    const texts = this.columns.map((column) =>
      isBytes(column) ? `HEX(${quoteName(column.name)})` : quoteName(column.name),
    );
    const [values] = await connection.query(
      `SELECT ${texts.join(', ')} FROM ${quoteTable(this.table)} ${this.range(after, undefined)} ` +
        `ORDER BY ${this.names.map(quoteName).join(', ')} LIMIT 1 OFFSET ${rows - 1}`,
    );
    return values && { columns: this.names, values: values as string[] };
  }

  /** A bound at most so many rows on, found without asking, if the key is one number. */
  boundByAdding(after: Bound, rows: number): Bound | undefined {
    if (this.table.primaryKey.length > 1 || !isWholeNumber(this.columns[0]!)) return undefined;
    const [from, to] = [Number(after.values[0]), Number(after.values[0]) + rows];
    return Number.isSafeInteger(from) && Number.isSafeInteger(to) ? { ...after, values: [String(to)] } : undefined;
  }

  /** For each key, given as text like a bound's: how many of the bounds it lies after. */
  async countPassed(
    connection: MysqlConnection,
    keys: readonly unknown[][],
    bounds: readonly Bound[],
  ): Promise<number[]> {
    const values = this.columns.map((column, i) => typed(column, `k${i}`)!);
    const declared = this.columns.map((_, i) => `k${i} TEXT CHARACTER SET utf8mb4 PATH '$[${i}]' ERROR ON ERROR`);
    const rows = await connection.query(
      `SELECT ${bounds.map((bound) => this.compare(values, '>', bound)).join(' + ')} ` +
        `FROM JSON_TABLE(${quoteString(JSON.stringify(keys))}, '$[*]' COLUMNS (n FOR ORDINALITY, ${declared.join(', ')})) ` +
        'AS given ORDER BY n',
    );
    return rows.map(([count]) => Number(count));
  }

  /** Spelt out column by column, since MySQL uses no index to compare rows. */
  private compare(key: readonly string[], side: (typeof SIDES)[number], bound: Bound, from = 0): string {
    const [left, right] = [key[from]!, typed(this.columns[from]!, quoteString(bound.values[from]!))];
    if (from === key.length - 1) return `(${left} ${side} ${right})`;
    return `(${left} ${side[0]} ${right} OR ${left} = ${right} AND ${this.compare(key, side, bound, from + 1)})`;
  }
}
