// How each MySQL column is decoded and stored, whichever way its values arrive.
import { column as columnName } from '../../../engine/relation.ts';
import { quoteText, raise } from '../../../engine/sql-text.ts';
import type { DataType } from '../../../types/data-type.ts';
import { type MysqlColumn, type MysqlTable, type MysqlTypeName, SPATIAL_TYPES } from '../schema/table.ts';
import { FieldType } from '../wire/field-types.ts';
import type { TextDecoding } from './character-sets.ts';
import type { EpochListener } from './epoch-keys.ts';

/** What the decoders switch on. The bundler writes an enum's members as numbers, which makes a switch a jump. */
export enum Form {
  int8,
  uint8,
  int16,
  uint16,
  int24,
  uint24,
  /** Also a FLOAT, whose bits are copied. */
  int32,
  uint32,
  /** Also a DOUBLE. */
  int64,
  uint64,
  /** FLOAT(m, d), which becomes the DOUBLE that the server prints. */
  roundedFloat,
  decimal,
  decimalText,
  year,
  date,
  time,
  datetime,
  timestamp,
  /** Bytes, or text that is UTF-8 already. */
  bytes,
  /** Text that needs decoding unless it is all ASCII. */
  extendedAscii,
  foreignText,
  paddedBytes,
  flag,
  bits,
  enum,
  set,
  json,
  geometry,
}

export interface ColumnPlan {
  readonly source: MysqlColumn;
  readonly type: DataType;
  readonly form: Form;
  /** The `FieldType` that a table map gives it. */
  readonly logged: number;
  readonly decode: TextDecoding | undefined;
  readonly isKey?: boolean;
  readonly onEpoch?: EpochListener | undefined;
}

/** The type in a table map, the form, and the form if the column is unsigned. */
const PLAIN: Partial<Record<MysqlTypeName, readonly [logged: number, form: Form, unsigned?: Form]>> = {
  tinyint: [FieldType.tiny, Form.int8, Form.uint8],
  smallint: [FieldType.short, Form.int16, Form.uint16],
  mediumint: [FieldType.int24, Form.int24, Form.uint24],
  int: [FieldType.long, Form.int32, Form.uint32],
  bigint: [FieldType.longLong, Form.int64, Form.uint64],
  float: [FieldType.float, Form.int32],
  double: [FieldType.double, Form.int64],
  decimal: [FieldType.decimal, Form.decimal],
  bit: [FieldType.bit, Form.bits],
  year: [FieldType.year, Form.year],
  date: [FieldType.date, Form.date],
  time: [FieldType.time2, Form.time],
  datetime: [FieldType.datetime2, Form.datetime],
  timestamp: [FieldType.timestamp2, Form.timestamp],
  char: [FieldType.string, Form.bytes],
  varchar: [FieldType.varchar, Form.bytes],
  binary: [FieldType.string, Form.paddedBytes],
  varbinary: [FieldType.varchar, Form.bytes],
  enum: [FieldType.enum, Form.enum],
  set: [FieldType.set, Form.set],
  json: [FieldType.json, Form.json],
  vector: [FieldType.vector, Form.bytes],
  ...Object.fromEntries(SPATIAL_TYPES.map((name) => [name, [FieldType.geometry, Form.geometry]])),
};

export function planColumn(source: MysqlColumn, type: DataType, decode: TextDecoding | undefined): ColumnPlan {
  const [logged, signed, unsigned = signed] = PLAIN[source.type] ?? [FieldType.blob, Form.bytes];
  let form = source.unsigned ? unsigned : signed;
  if (source.type === 'float' && type.kind === 'DOUBLE') form = Form.roundedFloat;
  else if (form === Form.decimal && type.kind !== 'DECIMAL') form = Form.decimalText;
  else if (form === Form.bits && type.kind === 'BOOLEAN') form = Form.flag;
  else if (form === Form.bytes && decode) form = decode.keepsAscii ? Form.extendedAscii : Form.foreignText;
  return { source, type, form, logged, decode };
}

/** The stored column as a value of exactly `type`. A SET is stored as the server prints it. */
export function storedValue(table: MysqlTable, { source, type, form }: ColumnPlan, index: number): string {
  const name = columnName(index);
  // Two rows would become one if a key lost some of its value.
  const lossy = (value: string, isKept: string, rest: string): string => {
    if (!table.primaryKey.includes(source.name)) return value;
    const place = `' of the key column '${source.name}' of ${table.database}.${table.name} ${rest}`;
    return `CASE WHEN ${isKept} THEN ${value} ELSE ${raise(`'the value ''' || ${name} || ${quoteText(place)}`)} END`;
  };
  if (type.kind === 'BOOLEAN') {
    const remedy = "set 'treat-tinyint1-as-boolean.enabled' to false, and copy it into a new table";
    return lossy(`${name} <> 0`, `${name} IN (0, 1)`, `is no BOOLEAN; ${remedy}`);
  }
  if (form === Form.time && source.scale! > 3) {
    const micros = `microsecond(${name}) % 1000`;
    const problem = 'is finer than the milliseconds that TIME holds; leave the table out, or give it another key';
    return lossy(`${name} - to_microseconds(${micros})`, `${micros} = 0`, problem);
  }
  return type.kind === 'ARRAY' ? `CASE ${name} WHEN '' THEN []::VARCHAR[] ELSE string_split(${name}, ',') END` : name;
}
