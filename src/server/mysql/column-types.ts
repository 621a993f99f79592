// Each of Lochan's types as the MySQL type that stands for it, in results and in information_schema alike.
import { FieldType } from '../../connectors/mysql/wire/field-types.ts';
import { type DataType, isText, type TypeOf } from '../../types/data-type.ts';

export interface ColumnType {
  readonly code: number;
  /** Such as `decimal`. */
  readonly name: string;
  /** Such as `decimal(10,2)`. */
  readonly declared: string;
  /** The most bytes that a value takes as text. */
  readonly length: number;
  readonly decimals?: number;
  readonly isText?: boolean;
  readonly isLong?: boolean;
  /** Of text and bytes. */
  readonly characters?: number;
  /** Of numbers. */
  readonly precision?: number;
  readonly scale?: number;
  /** Of times. */
  readonly fractionDigits?: number;
}

const LONGEST = 2 ** 32 - 1;
const LONGEST_VARIABLE = 0xffff;
const LONGEST_FIXED = 255;
const BYTES_PER_CHARACTER = 4;
/** A number whose count of decimals is not fixed. */
const FLOATING = 31;
/** Clients take no finer times than microseconds. */
const MOST_FRACTION_DIGITS = 6;

export function columnType(type: DataType): ColumnType {
  switch (type.kind) {
    case 'BOOLEAN':
      return { ...integer(FieldType.tiny, 'tinyint', 3), declared: 'tinyint(1)', length: 1 };
    case 'TINYINT':
      return integer(FieldType.tiny, 'tinyint', 3);
    case 'SMALLINT':
      return integer(FieldType.short, 'smallint', 5);
    case 'INT':
    case 'INTERVAL_MONTHS':
      return integer(FieldType.long, 'int', 10);
    case 'BIGINT':
    case 'INTERVAL_MILLIS':
      return integer(FieldType.longLong, 'bigint', 19);
    case 'FLOAT':
      return { ...named(FieldType.float, 'float', 12), precision: 12, decimals: FLOATING };
    case 'DOUBLE':
      return { ...named(FieldType.double, 'double', 22), precision: 22, decimals: FLOATING };
    case 'DECIMAL': {
      const { precision, scale } = type;
      const length = precision + (scale > 0 ? 2 : 1);
      return {
        ...named(FieldType.decimal, 'decimal', length, `(${precision},${scale})`),
        precision,
        scale,
        decimals: scale,
      };
    }
    case 'CHAR':
    case 'VARCHAR':
    case 'BINARY':
    case 'VARBINARY':
      return string(type);
    case 'DATE':
      return named(FieldType.date, 'date', 10);
    case 'TIME':
      return timed(FieldType.time, 'time', 8, type.precision);
    case 'TIMESTAMP':
      return timed(FieldType.datetime, 'datetime', 19, type.precision);
    case 'TIMESTAMP_LTZ':
      return timed(FieldType.timestamp, 'timestamp', 19, type.precision);
    case 'NULL':
      return named(FieldType.null, 'binary', 0, '(0)');
    default:
      return { ...named(FieldType.json, 'json', LONGEST), isLong: true };
  }
}

function named(code: number, name: string, length: number, suffix = ''): ColumnType {
  return { code, name, declared: name + suffix, length };
}

function integer(code: number, name: string, precision: number): ColumnType {
  return { ...named(code, name, precision + 1), precision, scale: 0 };
}

function timed(code: number, name: string, length: number, precision: number): ColumnType {
  const digits = Math.min(precision, MOST_FRACTION_DIGITS);
  const type = digits > 0 ? named(code, name, length + 1 + digits, `(${digits})`) : named(code, name, length);
  return { ...type, decimals: digits, fractionDigits: digits };
}

function string(type: TypeOf<'CHAR' | 'VARCHAR' | 'BINARY' | 'VARBINARY'>): ColumnType {
  const text = isText(type);
  const characters = type.length;
  const bytes = characters * (text ? BYTES_PER_CHARACTER : 1);
  if (bytes > LONGEST_VARIABLE)
    return {
      ...named(FieldType.blob, text ? 'longtext' : 'longblob', LONGEST),
      isText: text,
      isLong: true,
      characters: LONGEST,
    };
  const isFixed = !type.kind.startsWith('VAR') && characters <= LONGEST_FIXED;
  const name = (isFixed ? '' : 'var') + (text ? 'char' : 'binary');
  return {
    ...named(isFixed ? FieldType.string : FieldType.varString, name, bytes, `(${characters})`),
    isText: text,
    characters,
  };
}
