// MySQL's types as Flink CDC maps them.
import { type DataType, type Field, types, withNullable } from '../../../types/data-type.ts';
import type { CapturedTable } from '../../capture.ts';
import type { MysqlColumn, MysqlTable } from './table.ts';

export interface TypeMapping {
  /** `treat-tinyint1-as-boolean.enabled` */
  readonly tinyint1AsBoolean: boolean;
  /** `include-comments.enabled` */
  readonly comments: boolean;
}

const MAX_DECIMAL_DIGITS = 38;

export function capturedTable(table: MysqlTable, mapping: TypeMapping): CapturedTable {
  const { database, name, primaryKey, comment } = table;
  const fields = table.columns.map(
    (column): Field => ({
      name: column.name,
      type: columnType(column, mapping),
      ...(mapping.comments && column.comment !== undefined && { description: column.comment }),
    }),
  );
  return { database, name, fields, primaryKey, ...(mapping.comments && comment !== undefined && { comment }) };
}

export function columnType(column: MysqlColumn, mapping: Pick<TypeMapping, 'tinyint1AsBoolean'>): DataType {
  return withNullable(nullableType(column, mapping.tinyint1AsBoolean), column.nullable);
}

function nullableType({ type, length = 0, scale = 0, unsigned }: MysqlColumn, tinyint1AsBoolean: boolean): DataType {
  switch (type) {
    case 'tinyint':
      if (unsigned) return types.smallint;
      return length === 1 && tinyint1AsBoolean ? types.boolean : types.tinyint;
    case 'smallint':
      return unsigned ? types.int : types.smallint;
    case 'mediumint':
    case 'year':
      return types.int;
    case 'int':
      return unsigned ? types.bigint : types.int;
    case 'bigint':
      return unsigned ? types.decimal(20, 0) : types.bigint;
    case 'decimal':
      return length > MAX_DECIMAL_DIGITS ? types.string : types.decimal(length, scale);
    case 'float':
      return length > 0 ? types.double : types.float;
    case 'double':
      return types.double;
    case 'bit':
      return length === 1 ? types.boolean : types.binary(Math.ceil(length / 8));
    case 'date':
      return types.date;
    case 'time':
      return types.time(scale);
    case 'datetime':
      return types.timestamp(scale);
    case 'timestamp':
      return types.timestampLtz(scale);
    // MySQL allows a length of 0, and Paimon does not.
    case 'char':
    case 'varchar':
      return length === 0 ? types.string : types[type](length);
    case 'binary':
    case 'varbinary':
      return length === 0 ? types.bytes : types[type](length);
    case 'tinyblob':
    case 'blob':
    case 'mediumblob':
    case 'longblob':
    case 'vector':
      return types.bytes;
    case 'set':
      return types.array(types.string);
    default:
      return types.string;
  }
}
